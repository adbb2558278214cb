"""Captures as polars sees them, and the conditions that rules put on them."""

from collections.abc import Callable, Mapping

import polars as pl

FIELDS = pl.Map(pl.String, pl.String)
CAPTURE_TYPES = {"int": pl.Int64, "float": pl.Float64}


def captured(name: str) -> pl.Expr:
    return pl.col("fields").map.get(name)


def merged(*fields: pl.Expr) -> pl.Expr:
    """One map of several. The first to hold a name wins."""
    return pl.concat_list(each.map.entries().fill_null([]) for each in reversed(fields)).list.to_map()


def as_fields(values: Mapping[str, pl.Expr]) -> pl.Expr:
    """A map of the values that are neither null nor empty."""
    if not values:
        return pl.lit(None, FIELDS)
    entries = pl.concat_list(pl.struct(key=pl.lit(name), value=value.cast(pl.String)) for name, value in values.items())
    return entries.list.filter(pl.element().struct.field("value") != "").list.to_map()


def holds(frame: pl.DataFrame, condition: str, types: Mapping[str, str], value: Callable[[str], pl.Expr]) -> pl.Series:
    """Whether each row meets a `where` or `having`, given the value of each name. Unknown is not met."""
    expression = pl.sql_expr(condition)
    operands = frame.with_columns(
        (value(name).cast(CAPTURE_TYPES[types[name]], strict=False) if name in types else value(name)).alias(name)
        for name in set(expression.meta.root_names())
    )
    return operands.with_columns(expression.fill_null(False).alias("#holds"))["#holds"]
