"""The column `inferred`: which of a row's ids rest on nearness alone."""

from collections.abc import Mapping

import polars as pl


def names_where(flags: Mapping[str, pl.Expr]) -> pl.Expr:
    """A list of the names whose flag is true. The few possible lists are looked up, which is quicker than building."""
    lists = [[name for bit, name in enumerate(flags) if code >> bit & 1] for code in range(2 ** len(flags))]
    code = pl.sum_horizontal(flag.cast(pl.UInt32) * 2**bit for bit, flag in enumerate(flags.values()))
    return pl.lit(pl.Series(lists, dtype=pl.List(pl.String))).gather(code)
