"""The gateway's structured styles, rewritten as the compact console line that it prints for the same call."""

import polars as pl

from ..columns import on_rows
from ..levels import LEVEL, named_level
from .console import CHANNELS, OWN_WORDS, SUBSYSTEM

_LEVEL = "(?i-u:trace|debug|info|warn|error|fatal)"
_BINDING = r'\{"(?:subsystem|module)":"[^"]+"[^{}]*\}'
_FILE_LOG = r'^\{ ?"0": ?(?:"\{\\"(?:subsystem|module)\\"|.*"_meta": ?\{.*"(?:openclaw|clawdbot|moltbot)")'
_LOGS_JSON = r'^\{"type":"log",'
_CONSOLE_JSON = r'^\{"time":"[^"]+","level":"[a-z]+","subsystem":"[^"]+","message":'
_LOGS_TEXT = rf"^(?:(?:{_LEVEL} +(?:[a-z0-9/:_-]+ )?)?{_BINDING} |{_LEVEL} +(?:{SUBSYSTEM} |{OWN_WORDS[1:]}))"
_ANY_STYLE = "|".join((_FILE_LOG, _LOGS_JSON, _CONSOLE_JSON, _LOGS_TEXT))

RECORD_SCHEMA = pl.Schema({"stated_level": LEVEL, "stated_ids": pl.String})
"""`stated_ids` holds the ids among a record's fields, spelled as the console would."""


def with_console_text(lines: pl.DataFrame) -> pl.DataFrame:
    """Rewrite `text` where it is a structured record, and add RECORD_SCHEMA."""
    lines = lines.with_columns(pl.lit(None, kind).alias(name) for name, kind in RECORD_SCHEMA.items())
    return on_rows(lines, lines["text"].str.contains(_ANY_STYLE), lambda rows: _rendered(_parts(rows.select("text"))))


def _path(source: str, path: str) -> pl.Expr:
    return pl.col(source).str.json_path_match(path)


def _parts(records: pl.DataFrame) -> pl.DataFrame:
    """Split each style into `level`, `logger`, `fields` (JSON) and what was `said`."""
    text = pl.col("text")

    def styled(pattern: str) -> pl.Expr:
        return pl.when(text.str.contains(pattern)).then(text)

    tailed = styled(_LOGS_JSON).str.json_path_match
    # `_meta` is most of a line, and where a paste cuts it.
    arguments = styled(r'^\{ ?"0"').str.replace(r', ?"_meta": ?\{.*', "}")
    joined = pl.concat_str((_path("arguments", f"$['{n}']") for n in range(4)), separator=" ", ignore_nulls=True)
    spoken = rf"(?s)^(?:(?P<level>{_LEVEL}) +)?(?:(?:[a-z0-9/:_-]+ )?(?P<binding>{_BINDING}) ?|(?P<name>{SUBSYSTEM}) )?"
    return (
        records.with_columns(
            text=pl.coalesce(
                tailed("$.raw"), pl.concat_str(tailed("$.level"), tailed("$.message"), separator=" "), text
            )
        )
        .with_columns(arguments=arguments, console=styled(_CONSOLE_JSON))
        .with_columns(joined=joined, file_level=text.str.extract(r'"logLevelName": ?"([A-Z]+)"'))
        # `openclaw logs` prints a record's arguments joined by spaces, so the file log is read as that text.
        .with_columns(spoken=pl.when(pl.col("joined") != "").then(pl.lit("info ") + pl.col("joined")).otherwise(text))
        .with_columns(
            pl.col("spoken").str.extract_groups(spoken).struct.unnest(), rest=pl.col("spoken").str.replace(spoken, "")
        )
        .with_columns(
            leading=pl.col("rest").str.extract(r'(?s)^(\{".*\}) [^{}]*$'),
            trailing=pl.col("rest").str.extract(r'(?s)^[^{}]*[^{}:] (\{".*\})$'),
        )
        .select(
            level=named_level(pl.coalesce("file_level", _path("console", "$.level"), "level", pl.lit("info"))),
            logger=pl.coalesce(_path("console", "$.subsystem"), pl.col("binding").str.extract(r'":"([^"]+)'), "name"),
            file_only=pl.col("binding").str.starts_with('{"module"').fill_null(False),
            fields=pl.coalesce(
                pl.col("console").str.replace(r'^\{"time".*?"message":"(?:[^"\\]|\\.)*",?', "{"), "leading", "trailing"
            ),
            said=pl.coalesce(
                _path("console", "$.message"),
                pl.col("rest").str.strip_prefix(pl.col("leading")).str.strip_chars_start(),
                pl.col("rest").str.strip_suffix(pl.col("trailing")).str.strip_chars_end(),
                "rest",
            ),
        )
    )


def _field(name: str) -> pl.Expr:
    return _path("fields", f"$.{name}")


def _model(provider: str, model: str) -> pl.Expr:
    return pl.format("{}/{}", _field(provider), _field(model))


def _console_messages() -> dict[str, dict[str, pl.Expr]]:
    """The calls that print another text on the console than they write to the file, and that text's keys."""
    source = pl.coalesce(_model("sourceProvider", "sourceModel"), _model("provider", "model"))
    return {
        "embedded run agent end": {
            **{name: _field(name) for name in ("runId", "isError", "model", "provider", "error")},
            "rawError": _field("rawErrorPreview"),
        },
        "embedded run failover decision": {
            **{name: _field(name) for name in ("runId", "stage", "decision")},
            "reason": _field("failoverReason").fill_null("none"),
            "attempt": _field("attemptCount"),
            "retry": _field("retryCount"),
            "rotations": _field("profileRotationCount"),
            "from": source,
            "to": pl.when(_model("provider", "model") != source).then(_model("provider", "model")),
            "profile": _field("profileId").fill_null("-"),
            "rawError": _field("rawErrorPreview"),
        },
        "model fallback decision": {
            "decision": _field("decision"),
            "requested": _model("requestedProvider", "requestedModel"),
            "candidate": _model("candidateProvider", "candidateModel"),
            "reason": _field("reason").fill_null("unknown"),
            "providerErrorType": _field("providerErrorType"),
            "next": _model("nextCandidateProvider", "nextCandidateModel").fill_null("none"),
            "detail": pl.coalesce(_field("providerErrorMessagePreview"), _field("errorPreview")),
        },
        "auth profile failure state updated": {
            "runId": _field("runId"),
            "profile": _field("profileId"),
            "provider": _field("provider"),
            "reason": _field("reason"),
            "window": _field("windowType"),
            "reused": _field("windowReused"),
        },
    }


def _rendered(parts: pl.DataFrame) -> pl.DataFrame:
    said, prefix = pl.col("said"), pl.col("prefix")
    parts = parts.with_row_index("row")
    with_fields = parts.filter(pl.col("fields").is_not_null())
    messages = _console_messages()
    spelled = [
        calls.select(
            "row",
            spelled=pl.concat_str(
                pl.lit(f"{name}:"),
                *(f"{key}=" + value for key, value in keys.items()),
                separator=" ",
                ignore_nulls=True,
            ),
        )
        for name, keys in messages.items()
        if (calls := with_fields.filter(said == name)).height
    ]
    spelled.append(_with_tail(with_fields.filter(~said.is_in(list(messages)))))
    prefixes = {logger: _prefix(logger) for logger in parts["logger"].drop_nulls().unique()}
    ids = pl.col("fields").str.extract_all(r'"(?:runId|sessionKey|channel)":"[^"]+"').list.join(" ")
    return (
        parts.join(pl.concat(spelled), on="row", how="left", maintain_order="left")
        .with_columns(
            said=pl.coalesce("spelled", said),
            prefix=pl.col("logger").replace_strict(prefixes, default=None, return_dtype=pl.String),
        )
        .select(
            text=pl.coalesce(pl.format("[{}] {}", prefix, _without_repeat(said, prefix)), said),
            stated_level="level",
            stated_ids=ids.str.replace_all('":"', "=", literal=True).str.replace_all('"', "", literal=True),
        )
    )


def _with_tail(calls: pl.DataFrame) -> pl.DataFrame:
    """Newer releases print the fields of a warning or an error as ` key=value`."""
    pair = pl.col("pair")
    return (
        calls.filter((pl.col("level") >= "warning") | pl.col("file_only"))
        .select("row", "said", pair=pl.col("fields").str.extract_all(r'"[A-Za-z_]+":(?:"(?:[^"\\]|\\.)*"|[a-z0-9.-]+)'))
        .explode("pair")
        .with_columns(pair.str.replace(r'^"([A-Za-z_]+)":(?:"([^ "\\]+)"$)?', "${1}=${2}"))
        .filter(~pl.col("said").str.contains(pair.str.extract("^[^=]+=", 0), literal=True))
        .group_by("row")
        .agg(spelled=pl.col("said").first() + " " + pair.str.join(" "))
    )


def _prefix(logger: str) -> str:
    """What the console shows of a logger's name."""
    segments = logger.split("/")
    while len(segments) > 1 and segments[0] in ("gateway", "channels", "providers"):
        del segments[0]
    return segments[0] if segments[0] in CHANNELS else "/".join(segments[-2:])


def _without_repeat(said: pl.Expr, prefix: pl.Expr) -> pl.Expr:
    """The console does not repeat its prefix, be it `[name]`, `name:` or `name `."""
    lower, length = said.str.head(64).str.to_lowercase(), prefix.str.len_chars()
    return (
        pl.when(lower.str.starts_with("[" + prefix + "]"))
        .then(said.str.slice(length + 2).str.strip_chars_start())
        .when(lower.str.starts_with(prefix + ":") | lower.str.starts_with(prefix + " "))
        .then(said.str.slice(length + 1).str.strip_chars_start())
        .otherwise(said)
    )
