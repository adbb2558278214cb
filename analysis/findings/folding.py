"""Folding old claims into the few that give the same summary. Each has the `weight` of those that it stands for."""

import polars as pl

from ...common.columns import evaluate
from ...rules.model import RuleSet
from .grouping import ADDED_COLUMNS
from .lines import INFERABLE_IDS
from .summaries import counter

_AT_A_TIME = 50_000
_SUMMARISED = (
    *("group", "rank", "host", "boot_id", "unit", "manager", "outage", "channel", "session"),
    *(f"{name}_inferred" for name in INFERABLE_IDS),
)


def fold_claims(ruleset: RuleSet, grouped: pl.DataFrame, before: int) -> pl.DataFrame | None:
    """The claims before this time, of the groups that may go on after it. None if one is of a run, and cannot fold.

    A finding with no gap in its key can always go on, but is left out: its stored key shows when it does.
    """
    last, patience = pl.col("at").max().over("group"), pl.col("patience")
    awaits_finding = patience.is_null() & pl.col("supporting").all().over("group")
    is_old = evaluate(grouped, (pl.col("at") < before) & ((before - last <= patience.fill_null(0)) | awaits_finding))
    if (is_old & grouped["turn"].is_not_null()).any():
        return None
    kind = pl.struct(*_SUMMARISED, pl.col("fields").map.keys().hash()).hash()
    columns = ("weight", kind.alias("kind"), counter(ruleset, grouped).alias("counter"))
    kinds = pl.concat(part.select(columns) for part in grouped.iter_slices(_AT_A_TIME)).with_row_index("row")
    row = pl.col("row")
    of_kinds = (
        kinds.filter(is_old)
        .group_by("kind")
        .agg(pl.col("weight").sum(), first=row.min(), last=row.max(), highest=row.max_by("counter"))
    )
    kept = (
        of_kinds.unpivot(["first", "last", "highest"], index="weight", value_name="row")
        .drop_nulls("row")
        .group_by("row")
        .agg(pl.col("weight").filter(pl.col("variable") == "first").sum())
        .sort("row")
    )
    return grouped.drop(ADDED_COLUMNS)[kept["row"]].with_columns(
        kept["weight"],
        is_folded=True,
        evidence=pl.lit([], grouped["evidence"].dtype),
        ord=pl.col("ord").rle_id(),
        claim=pl.int_range(pl.len()).cast(grouped["claim"].dtype),
    )
