"""The ids that a gateway line carries itself."""

import polars as pl

from ..columns import by_value, on_rows
from .console import CHANNELS

_PREFIX = r"^\[[A-Za-z][A-Za-z0-9/:_.-]*\]"
_CHANNEL_OF_PREFIX = {channel: channel for channel in CHANNELS} | dict.fromkeys(
    ("wa-debug", "wa-trigger", "wa-pipeline", "DELIVERY-DICHOTOMY"), "whatsapp"
)
# What a paste puts in place of an id, and the ids of no conversation.
NO_ID = r"^(?:(?i-u:unknown|undefined|null|none|redacted|n/a|x+)$|probe-)|\.\.\."
ID = r"[A-Za-z0-9][A-Za-z0-9:_.@-]*"
_SESSION = r"(?-u:\b)agent:[a-z0-9_-]+:[^ \t\n\"',;()\]]+"


def channel_of_session(session: pl.Expr) -> pl.Expr:
    """`agent:main:main` and `agent:main:direct:<peer>` name none: every channel shares them."""
    named = session.str.extract(r"^agent:[^:]+:(?:([a-z0-9-]+):(?:[^:]+:)?(?:direct|dm|group|channel):)")
    kind = session.str.extract(r"^agent:[^:]+:([a-z0-9-]+):")
    kinds = {"dashboard": "webchat", "tinker": "webchat", "cron": "cron"} | {channel: channel for channel in CHANNELS}
    return pl.coalesce(kind.replace_strict(kinds, default=None, return_dtype=pl.String), named)


def ids(events: pl.DataFrame) -> pl.DataFrame:
    """`subsystem`, `channel`, `session` and `run_id`, from each event's `words` and `stated_ids`."""
    words, run_id = pl.col("words"), pl.col("run_id")
    said = on_rows(
        events.select("words", "stated_ids"),
        events["stated_ids"].is_not_null(),
        lambda records: records.select(words + " " + pl.col("stated_ids")),
    )
    found = said.select(
        words,
        subsystem=words.str.extract(_PREFIX, 0),
        **dict.fromkeys(("run_id", "session", "channel"), pl.lit(None, pl.String)),
    )
    found = on_rows(found, said["words"].str.contains("runId", literal=True), _run_ids)
    found = on_rows(found, said["words"].str.contains("agent:", literal=True), _sessions)
    found = on_rows(found, said["words"].str.contains("hannel=|surface="), _named_channels)
    subsystem = by_value(found["subsystem"], lambda prefix: prefix.str.strip_chars("[]"))
    of_web = words.str.starts_with("[ws] webchat ") | words.str.starts_with("[ws] ⇄ res ✓ chat.")
    return found.select(
        "session",
        subsystem=subsystem,
        run_id=pl.when(~run_id.str.contains(NO_ID)).then(run_id),
        channel=pl.coalesce(
            "channel",
            subsystem.replace_strict(_CHANNEL_OF_PREFIX, default=None, return_dtype=pl.String),
            by_value(found["session"], channel_of_session),
            pl.when(of_web).then(pl.lit("webchat")),
        ),
    )


def _run_ids(events: pl.DataFrame) -> pl.DataFrame:
    pair = pl.col("words").str.extract(f'runId(?:=|":"){ID}', 0)
    return events.select(run_id=pair.str.strip_prefix("runId=").str.strip_prefix('runId":"'))


def _sessions(events: pl.DataFrame) -> pl.DataFrame:
    # A liveness warning lists every session at work, and is about none of them.
    words = pl.when(~pl.col("words").str.contains(" work=[", literal=True)).then("words")
    return events.select(session=words.str.extract(_SESSION, 0).str.strip_chars_end(".:"))


def _named_channels(events: pl.DataFrame) -> pl.DataFrame:
    pair = events["words"].str.extract(r" (?:channel|messageChannel|surface)=[a-z][a-z0-9-]*", 0)
    channel = by_value(pair, lambda pair: pair.str.extract("=(.*)").replace("unknown", None))
    # The web UI's message id is the id of the run that answers it.
    message = pl.when(channel == "webchat").then("words").str.extract(f" messageId=({ID})")
    return events.select(channel=channel, run_id=pl.coalesce("run_id", message))
