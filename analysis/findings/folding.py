"""Folding old claims into the few that give the same summary. Each has the `weight` of those that it stands for."""

import polars as pl

from ...rules.model import RuleSet
from .grouping import ADDED_COLUMNS
from .lines import INFERABLE_IDS
from .summaries import counter

_SUMMARISED = (
    *("group", "rank", "host", "boot_id", "unit", "manager", "outage", "channel", "session"),
    *(f"{name}_inferred" for name in INFERABLE_IDS),
)


def fold_claims(ruleset: RuleSet, grouped: pl.DataFrame, before: int) -> pl.DataFrame | None:
    """The claims before this time, of the groups that may go on after it. None if one is of a run, and cannot fold.

    A finding with no gap in its key can always go on, but is left out: its stored key shows when it does.
    """
    last, patience = pl.col("at").max().over("group"), pl.col("patience")
    may_go_on = (before - last <= patience.fill_null(0)) | (
        patience.is_null() & pl.col("supporting").all().over("group")
    )
    old = grouped.filter(may_go_on, pl.col("at") < before)
    if old["turn"].is_not_null().any():
        return None
    weight, kind = pl.col("weight"), pl.col("kind")
    kinds = old.select(
        "weight",
        kind=pl.struct(*_SUMMARISED, pl.col("fields").map.keys().hash()).hash(),
        counter=counter(ruleset, old),
    )
    highest = pl.when(pl.col("counter") == pl.col("counter").max().over("kind")).then(kind)
    kept = kinds.select(
        pl.when(kind.is_first_distinct())
        .then(weight.sum().over("kind"))
        .when(kind.is_last_distinct() | (highest.is_first_distinct() & highest.is_not_null()))
        .then(0)
        .cast(kinds["weight"].dtype)
    ).to_series()
    return (
        old.filter(kept.is_not_null())
        .drop(ADDED_COLUMNS)
        .with_columns(
            weight=kept.drop_nulls(),
            is_folded=True,
            evidence=pl.lit([], old["evidence"].dtype),
            ord=pl.col("ord").rle_id(),
            claim=pl.int_range(pl.len()).cast(old["claim"].dtype),
        )
    )
