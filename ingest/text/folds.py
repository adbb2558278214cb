"""Joining the lines of one entry. A line with `glue` goes on from the line above, with that text between them."""

import polars as pl

_LEAST_INDENT = 16
"""journalctl indents by the width of the prefix. A paste whose host was edited no longer lines up exactly."""


def with_continuations(lines: pl.DataFrame) -> pl.DataFrame:
    """Set `glue` to a newline where journalctl indented the rest of a message, and take that indentation off."""
    loose = pl.when("loose").then("text")
    indent = loose.str.len_bytes() - loose.str.strip_chars_start(" \t").str.len_bytes()
    prefix = pl.col("text").str.len_bytes() - pl.col("message").str.len_bytes()
    lines = lines.with_columns(
        margin=pl.when(pl.col("leads") & pl.col("sender").is_not_null())
        .then(prefix)
        .when(~pl.col("loose") | ((indent < _LEAST_INDENT) & (loose != "")))
        .then(0)
        .forward_fill(),
        indent=indent,
    )
    continues = ((pl.col("margin") > 0) & (pl.col("indent") >= _LEAST_INDENT)).fill_null(False)
    return lines.with_columns(
        glue=pl.when(continues).then(pl.lit("\n")),
        message=pl.when(continues).then(loose.str.slice(pl.min_horizontal("margin", "indent"))).otherwise("message"),
        decoration=pl.col("decoration") & ~continues,
    ).drop("margin", "indent")


def fold(lines: pl.DataFrame) -> pl.DataFrame:
    """The lines that open an entry, each with its whole message."""
    glued = pl.col("glue").is_not_null()
    if lines["glue"].null_count() == lines.height:
        return lines
    rests = (
        lines.select(row=(~glued).cum_sum() - 1, piece=pl.col("glue") + pl.when(glued).then("message"))
        .drop_nulls()
        .group_by("row")
        .agg(pl.col("piece").str.join(""))
    )
    entries = lines.filter(~glued)
    messages = entries["message"]
    whole = messages.gather(rests["row"]) + rests["piece"]
    return entries.with_columns(messages.scatter(rests["row"], whole))
