"""One row for each group of claims: what failed, when, to whom and how often."""

from collections.abc import Iterator

import polars as pl

from ...store.scope import SEVERITIES
from ..expressions import captured
from ..model import Rule, RuleSet
from ..syntax import title_pieces

_LONGEST_VALUE_IN_TITLE = 120
_IDS = ("run_id", "session", "channel")
_NAMED_COLUMNS = ("unit", "host", "count", "variant", *_IDS)
_ENTRIES = pl.Schema(
    {"rule": pl.String, "variant": pl.String, "entry": pl.Int32, "usual": pl.String, "counter": pl.String}
)
_PIECES = pl.Schema({"entry": pl.Int32, "choice": pl.Int32, "piece": pl.Int32, "text": pl.String, "name": pl.String})
_CATEGORIES = pl.Schema({"category": pl.String, "icon": pl.String, "fatal": pl.Boolean})
_SIGNATURE = -1


def summarise(ruleset: RuleSet, claims: pl.DataFrame, evidence: pl.DataFrame) -> pl.DataFrame:
    """The findings in time order, with `group` in place of an id. `evidence` has each group's lines, in order."""
    findings = _from_claims(claims).join(_extent(evidence), on="group")
    values = _field_values(claims)
    entries = [
        (ruleset.rules[rule], variant) for rule, variant in findings.select("rule", "variant").unique().iter_rows()
    ]
    rows = [
        (rule.id, variant, n, rule.entry(variant).category, rule.count) for n, (rule, variant) in enumerate(entries)
    ]
    categories = [(name, *category) for name, category in ruleset.categories.items()]
    counters = values.lazy().select("group", counter="key", top=pl.col("value").cast(pl.Int64, strict=False))
    fields = values.unique(["group", "key"], keep="first", maintain_order=True)
    kept = fields.lazy().filter(~pl.col("key").str.starts_with("_"))
    findings = (
        findings.lazy()
        .join(pl.LazyFrame(rows, schema=_ENTRIES, orient="row"), on=["rule", "variant"], nulls_equal=True)
        .with_columns(category=pl.coalesce("category", "usual"))
        .join(pl.LazyFrame(categories, schema=_CATEGORIES, orient="row"), on="category", how="left")
        .join(counters.drop_nulls().group_by("group", "counter").max(), on=["group", "counter"], how="left")
        .join(kept.group_by("group").agg(fields=pl.struct("key", "value")), on="group", how="left")
        .with_columns(fields=pl.col("fields").fill_null([]).list.to_map())
        .with_columns(_judgements())
        .collect(engine="in-memory")
    )
    pieces = pl.DataFrame(list(_pieces(entries)), schema=_PIECES, orient="row")
    return findings.join(_wording(findings, fields, pieces), on="group").sort("first_ord", "group")


def _from_claims(claims: pl.DataFrame) -> pl.DataFrame:
    decisive = ~pl.col("supporting")
    # Where lines state an id, those that only infer one have no say.
    stated = {name: ~pl.col("inferred").list.contains(name) | captured(name).is_not_null() for name in _IDS}
    # Where two runs failed alike, a line may be filed under one with no claim to be its own.
    is_filed = pl.col("run_id").is_null() & pl.col("turn").is_in(pl.col("run_id").implode()).fill_null(False)
    known = claims.lazy().with_columns(pl.when(~is_filed).then(pl.col("session", "channel")))
    prepared = known.with_columns(
        *(pl.when(stated[name]).then(name).alias(f"stated_{name}") for name in _IDS),
        *(pl.when(pl.col(name).is_not_null()).then("rank").alias(f"{name}_rank") for name in ("variant", "category")),
        *(pl.when(decisive).then(name).alias(name) for name in ("gravity", "confirmed", "process")),
        counted=decisive & pl.col("counted"),
        captured_unit=captured("unit"),
    )
    candidates = (*_IDS, *(f"stated_{name}" for name in _IDS), "turn")
    grouped = prepared.group_by("group").agg(
        pl.col("key").first(),
        pl.col("owner").first().alias("rule"),
        pl.col("host", "boot_id", "process", "unit", "captured_unit").first(ignore_nulls=True),
        pl.col("gravity", "confirmed").max(),
        pl.col("counted").sum(),
        *(pl.col(name).min_by(f"{name}_rank") for name in ("variant", "category")),
        *(pl.col(name).min().alias(f"least_{name}") for name in candidates),
        *(pl.col(name).max().alias(f"most_{name}") for name in candidates),
    )
    is_stated = {name: pl.col(f"least_stated_{name}").is_not_null() for name in _IDS}
    ids = {name: pl.when(is_stated[name]).then(_sole(f"stated_{name}")).otherwise(_sole(name)) for name in _IDS}
    inferred = (pl.when(~is_stated[name], ids[name].is_not_null()).then(pl.lit(name)) for name in _IDS)
    return grouped.select(
        pl.exclude("^(least|most|captured)_.*$", "unit"),
        **ids,
        unit=pl.coalesce("captured_unit", "unit"),
        turn=pl.coalesce(ids["run_id"], _sole("turn")),
        inferred=pl.concat_list(inferred).list.drop_nulls(),
    ).collect(engine="in-memory")


def _sole(name: str) -> pl.Expr:
    """The value that the lines agree on. Where they differ it is unknown."""
    return pl.when(pl.col(f"least_{name}") == pl.col(f"most_{name}")).then(f"least_{name}")


def _extent(evidence: pl.DataFrame) -> pl.DataFrame:
    return evidence.group_by("group").agg(
        first=pl.col("ts").min(),
        last=pl.col("ts").max(),
        first_ord=pl.col("ord").min(),
        first_event=pl.col("event_id").first(ignore_nulls=True),
        last_event=pl.col("event_id").last(ignore_nulls=True),
    )


def _field_values(claims: pl.DataFrame) -> pl.DataFrame:
    """`group`, `key` and `value` for every capture, in the order of the lines."""
    entries = claims.select("group", pl.col("fields").map.entries())
    return entries.explode("fields", empty_as_null=False, keep_nulls=False).unnest("fields")


def _judgements() -> Iterator[pl.Expr]:
    counted = pl.when(pl.col("counter") != "once").then(pl.max_horizontal("counted", "top"))
    has_category = pl.col("category").is_not_null()
    own_fatal = pl.when(has_category).then(captured("fatal") == "true")
    yield pl.max_horizontal(counted, 1).alias("count")
    yield pl.lit(pl.Series(SEVERITIES)).gather(pl.col("gravity")).alias("severity")
    yield pl.when("confirmed").then(pl.lit("confirmed")).otherwise(pl.lit("suspected")).alias("confidence")
    yield pl.coalesce(pl.when(has_category).then(captured("icon")), "icon").alias("icon")
    yield pl.coalesce(own_fatal, "fatal", False).alias("fatal")


def _pieces(entries: list[tuple[Rule, str | None]]) -> Iterator[tuple[int, int, int, str, str | None]]:
    """Each title and signature as pieces: some text, and then the name of a value or nothing."""
    for number, (rule, variant) in enumerate(entries):
        for choice, title in enumerate(rule.entry(variant).title):
            pieces = title_pieces(title)
            for piece, (text, name) in enumerate(zip(pieces[::2], [*pieces[1::2], None], strict=True)):
                yield number, choice, piece, text, name
        yield number, _SIGNATURE, 0, rule.id, None
        for piece, name in enumerate(rule.signature, 1):
            yield number, _SIGNATURE, piece, f" {name}=", name


def _wording(findings: pl.DataFrame, fields: pl.DataFrame, pieces: pl.DataFrame) -> pl.DataFrame:
    """Each finding's `signature`, and as its `title` the first whose values are all known, or else the last."""
    name, value = pl.col("name"), pl.col("value")
    column = pl.coalesce(pl.when(name == each).then(pl.col(each).cast(pl.String)) for each in _NAMED_COLUMNS)
    missing = name.is_not_null() & value.is_null()
    is_title = pl.col("choice") != _SIGNATURE
    shown = value.str.extract(r"^\s*([^\n]*)").str.strip_chars_end()
    too_long = shown.str.len_chars() > _LONGEST_VALUE_IN_TITLE
    shown = pl.when(too_long).then(shown.str.head(_LONGEST_VALUE_IN_TITLE - 1) + "…").otherwise(shown)
    filled = pl.when(~is_title).then(value).when(missing).then(pl.lit("(unknown)")).otherwise(shown)
    text = pl.when(is_title | ~missing).then(pl.concat_str("text", filled, ignore_nulls=True))
    wordings = (
        findings.lazy()
        .select("group", "entry", *_NAMED_COLUMNS)
        .join(pieces.lazy(), on="entry")
        .join(fields.lazy(), left_on=["group", "name"], right_on=["group", "key"], how="left")
        .with_columns(value=pl.coalesce(pl.when(name.is_in(("count", "variant"))).then(column), value, column))
        .select("group", "choice", "piece", text=text, missing=missing)
        .sort("group", "choice", "piece")
        .group_by("group", "choice")
        .agg("text", pl.col("missing").any())
        .with_columns(pl.col("text").list.join(""))
        .collect(engine="in-memory")
    )
    preference = pl.when("missing").then(-pl.col("choice")).otherwise("choice")
    titles = wordings.filter(is_title).sort("missing", preference).unique("group", keep="first")
    return titles.select("group", title="text").join(
        wordings.filter(~is_title).select("group", signature="text"), on="group"
    )
