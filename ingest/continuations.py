"""Joining the lines of one message, which the journal stores as one entry each."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

MAX_DISTANCE = 200
"""How many entries of other processes may lie between a line and the next of its message."""
MAX_GAP_MICROS = 5_000_000
MAX_EVENT_BYTES = 128 << 10
"""Past this, the next line starts another event."""
MIN_LINE_BYTES = 256
"""What a short line counts for, which also limits the number of lines."""

# journald cuts a line at 48 KiB. A character cut in two is stored as a replacement character of another length.
_CUT_BY_JOURNALD = pl.col("bytes").is_between(49_152 - 3, 49_152 + 6)
_GAP = pl.col("micros").diff()
# A gap of exactly one second is what a stamp in whole seconds makes of a moment.
AT_ONCE = ((_GAP <= 250_000) | (_GAP == 1_000_000)).fill_null(True)
OPENED_AT = pl.col("opened_at")
"""The inner stamp of the line that opened the block."""

OPEN_SCHEMA = pl.Schema({"last_id": pl.Int64, "weight": pl.Int64, "blocks": pl.List(pl.String)})
"""What is known of the event that a process left open. `blocks` has the OPENED_AT of each block, null if closed."""


@dataclass(frozen=True)
class Block:
    """A message of several lines: one that `opens` it, any that it `holds`, and perhaps a last that `closes` it."""

    opens: pl.Expr
    holds: pl.Expr | None = None
    closes: pl.Expr | None = None


def find_events(lines: pl.DataFrame, blocks: Sequence[Block], continues: pl.Expr) -> pl.DataFrame:
    """Add `event`, the id of each line's first line, `glue`, which precedes its text there, and OPEN_SCHEMA.

    A line goes on from its process's last if a block holds it or if it `continues` whatever came before. Rows that
    already have `blocks` stand for the events that an earlier batch left open.
    """
    resumed = pl.col("blocks").is_not_null()
    near = (
        (pl.col("process") == pl.col("process").shift())
        & (pl.col("id") - pl.col("last_id").shift() <= MAX_DISTANCE)
        & (_GAP.abs() <= MAX_GAP_MICROS).fill_null(True)
        & pl.col("program").ne_missing("systemd")
    )
    found = (
        lines.lazy()
        .sort("process", "id")
        .with_columns(last_id=pl.coalesce("last_id", "id"))
        .with_columns(near=near.fill_null(False), cut=_CUT_BY_JOURNALD.shift(fill_value=False))
        .with_columns(held=(continues | pl.col("cut")).fill_null(False))
    )
    for number, block in enumerate(blocks):
        found = _with_block(found, number, block)
    goes_on = pl.col("near") & pl.col("held")
    weight = pl.coalesce("weight", pl.col("bytes").clip(MIN_LINE_BYTES))
    total, size = pl.col("total"), pl.col("size")
    part = (total - size) // MAX_EVENT_BYTES
    # A resumed row weighs as much as all its lines. It is full if they reach the end of a part.
    starts = ~pl.col("goes_on") | (part != part.shift())
    return (
        found.with_columns(goes_on=goes_on, size=weight, total=weight.cum_sum())
        .with_columns(total=total - pl.when(~pl.col("goes_on")).then(total - size).forward_fill())
        .with_columns(starts=starts, part=part)
        .select(
            "row",
            "process",
            "id",
            "last_id",
            "micros",
            "bytes",
            event=pl.when("starts").then("id").forward_fill(),
            glue=pl.when(pl.col("starts") | pl.col("cut")).then(pl.lit("")).otherwise(pl.lit("\n")),
            weight=total - pl.col("part") * MAX_EVENT_BYTES,
            blocks=pl.concat_list(f"block_{number}" for number in range(len(blocks))),
            resumed=resumed,
        )
        .collect()
    )


def _with_block(lines: pl.LazyFrame, number: int, block: Block) -> pl.LazyFrame:
    """Extend `held` by the block's lines, and add `block_N`: its OPENED_AT after each line."""
    resumed, opens, inside = pl.col("blocks").is_not_null(), pl.col("opens"), pl.col("inside")
    earlier = pl.col("blocks").list.get(number)
    holds, closes = (pl.lit(False) if test is None else test.fill_null(False) for test in (block.holds, block.closes))
    stamp = pl.when(resumed).then(earlier).otherwise(pl.col("stamp").fill_null(""))
    return (
        lines.with_columns(opens=pl.when(resumed).then(earlier.is_not_null()).otherwise(block.opens.fill_null(False)))
        .with_columns(opened_at=pl.when(opens).then(stamp).forward_fill().shift())
        .with_columns(holds=holds & pl.col("near"))
        .with_columns(inside=pl.when(opens).then(True).when(~pl.col("holds")).then(False).forward_fill())
        .with_columns(
            pl.when(inside).then(pl.when(opens).then(stamp).otherwise(OPENED_AT)).alias(f"block_{number}"),
            held=pl.col("held") | (inside.shift(fill_value=False) & (pl.col("holds") | closes)),
        )
    )
