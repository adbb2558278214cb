"""The ids that a gateway line carries itself."""

from collections.abc import Callable

import polars as pl

from .console import CHANNELS, PROGRAM

_PREFIX = r"^\[[A-Za-z][A-Za-z0-9/:_.-]*\]"
_CHANNEL_OF_PREFIX = {channel: channel for channel in CHANNELS} | dict.fromkeys(
    ("wa-debug", "wa-trigger", "wa-pipeline", "DELIVERY-DICHOTOMY"), "whatsapp"
)
# What a paste puts in place of an id, and the ids of no conversation.
NO_ID = r"^(?:(?i-u:unknown|undefined|null|none|redacted|n/a|x+)$|probe-)|\.\.\."
ID = r"[A-Za-z0-9][A-Za-z0-9:_.@-]*"
_SESSION = r"(?-u:\b)agent:[a-z0-9_-]+:[^\s\"',;)\]]+"


def channel_of_session(session: pl.Expr) -> pl.Expr:
    """`agent:main:main` and `agent:main:direct:<peer>` name none: every channel shares them."""
    named = session.str.extract(r"^agent:[^:]+:(?:([a-z0-9-]+):(?:[^:]+:)?(?:direct|dm|group|channel):)")
    kind = session.str.extract(r"^agent:[^:]+:([a-z0-9-]+):")
    kinds = {"dashboard": "webchat", "tinker": "webchat", "cron": "cron"} | {channel: channel for channel in CHANNELS}
    return pl.coalesce(kind.replace_strict(kinds, default=None, return_dtype=pl.String), named)


def with_ids(events: pl.DataFrame, words: pl.Expr) -> pl.DataFrame:
    """Add `subsystem`, `channel`, `session` and `run_id`, from `words`: the text less any chat that it quotes."""
    said = pl.col("said")

    of_gateway = pl.when(pl.col("program") == PROGRAM).then(words)
    # The web UI's message id is the id of the run that answers it.
    web_message = (
        pl.when(said.str.contains("(?:channel|surface)=webchat ")).then(said).str.extract(f" messageId=({ID})")
    )
    found = (
        events.lazy()
        .select(said=pl.coalesce(of_gateway + " " + pl.col("stated_ids"), of_gateway))
        .select(
            subsystem=said.str.extract(_PREFIX, 0).str.strip_chars("[]"),
            run_id=pl.coalesce(
                said.str.extract(f'runId(?:=|":"){ID}', 0).str.slice(6).str.strip_chars_start(':"'), web_message
            ),
            session=said.str.extract(_SESSION, 0).str.strip_chars_end(".:"),
            named=said.str.extract(r" (?:channel|messageChannel|surface)=[a-z][a-z0-9-]*", 0),
            web=said.str.contains(r"^\[ws\] (?:webchat |⇄ res . chat\.)"),
        )
        .collect()
    )
    run_id = pl.col("run_id")
    return events.hstack(
        found.select(
            "subsystem",
            channel=pl.coalesce(
                _by_value(found["named"], lambda named: named.str.extract("=(.*)").replace("unknown", None)),
                _by_value(
                    found["subsystem"],
                    lambda name: name.replace_strict(_CHANNEL_OF_PREFIX, default=None, return_dtype=pl.String),
                ),
                _by_value(found["session"], channel_of_session),
                pl.when("web").then(pl.lit("webchat")),
            ),
            session="session",
            run_id=pl.when(~run_id.str.contains(NO_ID)).then(run_id),
        )
    )


def _by_value(values: pl.Series, derive: Callable[[pl.Expr], pl.Expr]) -> pl.Expr:
    """Derive something from a column, once for each distinct value."""
    distinct = values.drop_nulls().unique()
    derived = distinct.to_frame().select(derive(pl.first())).to_series()
    return pl.col(values.name).replace_strict(distinct, derived, default=None, return_dtype=pl.String)
