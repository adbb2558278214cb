"""Entries become events: one logical line each, with its text, level and ids."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from . import systemd, traces
from .continuations import MAX_DISTANCE, MAX_EVENT_BYTES, OPEN_SCHEMA, find_events
from .levels import with_level
from .openclaw import console
from .openclaw.identity import with_ids
from .openclaw.records import RECORD_SCHEMA, with_console_text
from .units import with_named_units

Carry = dict[str, Any]

MAX_GATEWAYS = 100
"""How many processes are remembered to be the gateway from one batch to the next."""

_COLOUR = r"\x1b(?:\[[0-9;:?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\([A-Z])"
_CLOCK = r"[0-9]{2}:[0-9]{2}:[0-9]{2}(?:[.,][0-9]{1,9})?(?:Z| ?[+-][0-9]{2}:?[0-9]{2}| UTC)?"
_MOMENT = rf"(?:[0-9]{{4}}[-/][0-9]{{2}}[-/][0-9]{{2}}[T ])?{_CLOCK}"
_STAMP = rf"^(?:{_MOMENT}|\[{_MOMENT}\]|\[ {{0,5}}[0-9]{{1,9}}\.[0-9]{{6}}\]) "

_DESCRIPTION = ("level", "subsystem", "channel", "session", "run_id")
_OPEN_EVENT = pl.Schema(
    {
        **{"id": pl.Int64, "process": pl.String, "micros": pl.Int64, "bytes": pl.Int64, "text": pl.String},
        **{"priority": pl.Int8, "program": pl.String},
        **RECORD_SCHEMA,
        **OPEN_SCHEMA,
    }
)
_BLOCKS = (*traces.BLOCKS, *console.BLOCKS)


@dataclass(frozen=True)
class Events:
    lines: pl.DataFrame
    """The entries with the event columns of `stored.lines`, and `event_text` on each that starts an event."""
    amended: pl.DataFrame
    """Events of earlier batches that this one continued: id, text, level, subsystem, channel, session, run_id."""
    carry: Carry
    """JSON to hand to the next call."""


def make_events(entries: pl.DataFrame, carry: Carry) -> Events:
    """Turn a batch of entries, with ascending `id` and their `source_id`, into events. Start with a carry of `{}`."""
    lines, gateways = _with_gateways(_read(entries), carry.get("gateways", []))
    lines, named = with_named_units(lines, carry.get("units", []))
    lines, continued, left_open = _join(lines, pl.DataFrame(carry.get("open", []), _OPEN_EVENT))
    described = _describe(pl.concat([continued, lines], how="diagonal") if continued.height else lines)
    text, starts = pl.col("text"), pl.col("part_of").is_null()
    skipped = pl.col("message").str.len_bytes().cast(pl.Int64) - text.str.len_bytes()
    # What is cut from the front of a plain line is ASCII, so its bytes are characters.
    is_suffix = pl.col("stated_level").is_null() & pl.col("message").str.ends_with(text) & ~pl.col("coloured")
    return Events(
        lines=described.slice(continued.height).select(
            *entries.columns,
            "part_of",
            "program",
            "inferred_unit",
            *_DESCRIPTION,
            text_start=pl.when(starts & is_suffix).then(skipped).otherwise(0).cast(pl.Int16),
            text=pl.when(starts & ~is_suffix).then(text),
            event_text=pl.when(starts).then(text),
        ),
        amended=described.head(continued.height).select("id", "text", *_DESCRIPTION),
        carry={"gateways": gateways, "units": named, "open": left_open.to_dicts()},
    )


def _read(entries: pl.DataFrame) -> pl.DataFrame:
    """Add what each line says by itself: `text`, its inner `stamp`, and `program` for the manager and the kernel."""
    message, text, plain = pl.col("message").fill_null(""), pl.col("text"), pl.col("plain")
    lines = (
        entries.lazy()
        .with_columns(coloured=message.str.contains("\x1b", literal=True), bytes=message.str.len_bytes().cast(pl.Int64))
        .with_columns(plain=pl.coalesce(pl.when("coloured").then(message).str.replace_all(_COLOUR, ""), message))
        .with_columns(stamp=plain.str.extract(_STAMP, 0))
        .with_columns(text=pl.coalesce(plain.str.strip_prefix(pl.col("stamp")), plain).str.strip_chars_end("\r\n"))
        .pipe(systemd.with_program)
        .with_columns(micros=pl.col("ts").dt.epoch("us"), process=_process())
        .collect()
    )
    return with_console_text(lines)


def _process() -> pl.Expr:
    """Lines with no pid or no time can be told to be one process's only within their source."""
    source = pl.when(pl.col("pid").is_null() | pl.col("ts").is_null()).then("source_id")
    parts = (pl.col("host"), pl.col("identifier"), pl.col("pid"), source)
    return pl.concat_str((part.cast(pl.String).fill_null("") for part in parts), separator=" ")


def _with_gateways(lines: pl.DataFrame, earlier: list[str]) -> tuple[pl.DataFrame, list[str]]:
    """A process is the gateway from the first line that shows it."""
    process = pl.col("process")
    first = (
        lines.lazy()
        .filter(pl.col("program").is_null() & console.is_evident())
        .group_by("process")
        .agg(first=pl.col("id").min(), last=pl.col("id").max())
        .sort("last")
        .collect()
    )
    since = dict(zip(first["process"], first["first"], strict=True)) | dict.fromkeys(earlier, 0)
    shown = process.replace_strict(since, default=None, return_dtype=pl.Int64) if since else pl.lit(None)
    program = pl.col("program").fill_null(pl.when(pl.col("id") >= shown).then(pl.lit(console.PROGRAM)))
    seen = first["process"].to_list()
    return lines.with_columns(program), [*(name for name in earlier if name not in seen), *seen][-MAX_GATEWAYS:]


def _join(lines: pl.DataFrame, earlier: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The lines with `part_of` and whole texts, the earlier events that they continue, and the events left open."""
    process, event = pl.col("process"), pl.col("event")
    both = pl.concat([earlier, lines], how="diagonal").with_row_index("row")
    in_block = pl.col("blocks").list.drop_nulls().list.len() > 0
    hinted = both.filter(traces.HINT | console.HINT | in_block | (pl.col("bytes") > 40_000))["process"].unique()
    newest = pl.coalesce("last_id", "id")
    recent = both.filter(newest > newest.max() - MAX_DISTANCE).unique("process", keep="last")["row"]
    found = find_events(
        both.filter(process.is_in(hinted.implode()) | pl.col("row").is_in(recent.implode())), _BLOCKS, traces.CONTINUES
    )
    parts = found.filter(pl.len().over("event") > 1)
    whole = (
        parts.with_columns(text=both["text"].gather(parts["row"]))
        .group_by("event")
        .agg(pl.col("row").first(), text=(pl.col("glue") + pl.col("text")).str.join(""))
    )
    following = parts.filter(event != pl.col("id"))
    both = both.with_columns(part_of=pl.lit(None, pl.Int64))
    if whole.height:
        whole, following = whole.sort("row"), following.sort("row")
        both = both.with_columns(
            both["text"].scatter(whole["row"], whole["text"]),
            both["part_of"].scatter(following["row"], following["event"]),
        )
    last = found.with_columns(first_row=pl.col("row").first().over("event")).filter(
        pl.col("row").is_in(recent.implode())
    )
    left_open = (
        both[last["first_row"]]
        .with_columns(last.select("micros", "bytes", *OPEN_SCHEMA))
        .with_columns(pl.col("text").str.head(MAX_EVENT_BYTES))
        .select(_OPEN_EVENT.names())
        .sort("last_id")
    )
    continued = both.head(earlier.height).filter(pl.col("row").is_in(whole["row"].implode()))
    return both.slice(earlier.height), continued, left_open


def _describe(events: pl.DataFrame) -> pl.DataFrame:
    words = pl.col("words")
    events = (
        events.lazy()
        .with_columns(words=console.own_words(pl.col("text")))
        .with_columns(
            stated=pl.col("stated_level"), stated_level=pl.coalesce("stated_level", console.template_level(words))
        )
        .pipe(with_level, words)
        .with_columns(stated_level="stated")
        .collect()
    )
    return with_ids(events, words)
