"""Helpers for frames. Most work on the few rows, or the few distinct values, that need it."""

from collections.abc import Callable, Mapping

import polars as pl

TIMESTAMP = pl.Datetime("us", "UTC")
_WORTH_COMPACTING = 10_000


def on_rows(frame: pl.DataFrame, wanted: pl.Series, change: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
    """Replace the wanted rows' values in the columns that `change` returns for them. With none, it is not called."""
    if not wanted.any():
        return frame
    if wanted.all(ignore_nulls=False):
        return frame.with_columns(change(frame))
    # Quicker than `scatter`, which copies every string.
    changed = change(frame.filter(wanted))[evaluate(frame, pl.when(wanted).then(wanted.cum_sum() - 1))]
    return frame.with_columns(
        column.zip_with(wanted, frame[column.name]) if frame[column.name].null_count() < frame.height else column
        for column in changed
    )


def by_value(values: pl.Series, derive: Callable[[pl.Expr], pl.Expr]) -> pl.Series:
    """Derive something from a column, once for each distinct value. Null gives null."""
    distinct = values.drop_nulls().unique()
    derived = distinct.to_frame().select(derive(pl.first())).to_series()
    if derived.null_count() == derived.len():
        return derived.clear(values.len())
    return values.replace_strict(distinct, derived, default=None)


def kinds_in(keys: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Where each distinct key first stands, and for every key which of those it equals."""
    firsts = keys.arg_unique()
    numbers = pl.int_range(len(firsts), dtype=pl.UInt32, eager=True)
    return firsts, keys.replace_strict(keys.gather(firsts), numbers, return_dtype=pl.UInt32)


def by_kind(frame: pl.DataFrame, derive: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
    """Derive a row from each row, once for each distinct one."""
    firsts, kinds = kinds_in(frame.hash_rows())
    return derive(frame[firsts])[kinds]


def compacted(frame: pl.DataFrame) -> pl.DataFrame:
    """With each column that has one value throughout held as that value, which takes no room.

    `hstack` would spell it out again. `beside` does not.
    """
    if frame.height < _WORTH_COMPACTING:
        return frame.rechunk()
    flat = [name for name, kind in frame.schema.items() if not kind.is_nested()]
    alike = frame.select(pl.col(flat).eq_missing(pl.col(flat).first()).all()).row(0, named=True)
    return frame.with_columns(pl.col([name for name in flat if alike[name]]).first()).rechunk()


def beside(*frames: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(frames, how="horizontal")


def matches(values: pl.Series, pattern: str) -> pl.Series:
    """Which values of a column with few distinct ones match."""
    distinct = values.unique()
    return values.is_in(distinct.filter(distinct.str.contains(pattern)).implode())


def evaluate(frame: pl.DataFrame, expression: pl.Expr) -> pl.Series:
    return frame.select(expression).to_series()


def names_where(flags: Mapping[str, pl.Expr]) -> pl.Expr:
    """A list of the names whose flag is true. The few possible lists are looked up, which is quicker than building."""
    lists = [[name for bit, name in enumerate(flags) if code >> bit & 1] for code in range(2 ** len(flags))]
    code = pl.sum_horizontal(flag.cast(pl.UInt32) * 2**bit for bit, flag in enumerate(flags.values()))
    return pl.lit(pl.Series(lists, dtype=pl.List(pl.String))).gather(code)
