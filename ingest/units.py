"""Units for the text forms, which name one only in the words of the manager's lines."""

import polars as pl

from .openclaw.console import PROGRAM, UNIT

MAX_NAMED = 1000
"""How many services are remembered from one batch to the next."""

_SERVICE = pl.col("inferred_unit")
_HOST = pl.col("host").fill_null("")
# A service is known by its unit's stem, but the gateway, which logs as `node`, by its dialect.
_NAME_OF_UNIT = (
    pl.when(_SERVICE.str.contains(UNIT))
    .then(pl.lit(PROGRAM))
    .otherwise(_SERVICE.str.strip_suffix(".service").str.to_lowercase())
)
_NAME_OF_LINE = pl.when(pl.col("program") == PROGRAM).then("program").otherwise(pl.col("identifier").str.to_lowercase())
_NAMED_SCHEMA = pl.Schema({"id": pl.Int64, "host": pl.String, "name": pl.String, "named": pl.String})


def with_named_units(lines: pl.DataFrame, earlier: list[list[object]]) -> tuple[pl.DataFrame, list[list[object]]]:
    """Give a service's own lines the unit that the manager last named for it, and say what it has named so far."""
    if not earlier and lines["inferred_unit"].null_count() == lines.height:
        return lines, earlier
    named = pl.concat(
        [
            pl.DataFrame(earlier, _NAMED_SCHEMA, orient="row"),
            lines.lazy()
            .filter(_SERVICE.str.ends_with(".service"))
            .select("id", _HOST, name=_NAME_OF_UNIT, named=_SERVICE)
            .collect(),
        ]
    )
    unplaced = pl.col("unit").is_null() & pl.col("program").ne_missing("systemd")
    units = lines.select("id", _HOST, name=pl.when(unplaced).then(_NAME_OF_LINE)).join_asof(
        named, on="id", by=["host", "name"], check_sortedness=False
    )
    latest = named.unique(["host", "name"], keep="last", maintain_order=True).tail(MAX_NAMED)
    return lines.with_columns(_SERVICE.fill_null(units["named"])), [list(row) for row in latest.rows()]
