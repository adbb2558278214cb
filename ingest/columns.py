"""Working on the few rows, or the few distinct values, that need it."""

from collections.abc import Callable

import polars as pl


def on_rows(frame: pl.DataFrame, wanted: pl.Series, change: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
    """Replace the wanted rows' values in the columns that `change` returns for them. With none, it is not called."""
    rows = wanted.arg_true()
    if rows.is_empty():
        return frame
    changed = change(frame.filter(wanted))
    return frame.with_columns(frame[column.name].scatter(rows, column) for column in changed)


def by_value(values: pl.Series, derive: Callable[[pl.Expr], pl.Expr]) -> pl.Series:
    """Derive something from a column, once for each distinct value. Null gives null."""
    distinct = values.drop_nulls().unique()
    derived = distinct.to_frame().select(derive(pl.first())).to_series()
    if derived.null_count() == derived.len():
        return derived.clear(values.len())
    return values.replace_strict(distinct, derived, default=None)


def evaluate(frame: pl.DataFrame, expression: pl.Expr) -> pl.Series:
    return frame.select(expression).to_series()
