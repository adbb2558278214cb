"""How often each incident had its unit restarted."""

import polars as pl

from ...common.marks import SCHEDULED, STARTED
from .axis import RESTART_WINDOW


def count_restarts(members: pl.DataFrame, marks: pl.DataFrame) -> pl.LazyFrame:
    """For each `group` that ends a process: `restarts` and `restart_period`.

    They are those of the lead's unit if its process ended, and else of the unit that was restarted most.
    """
    if marks.is_empty():
        return pl.LazyFrame(schema={"group": pl.Int64, "restarts": pl.Int64, "restart_period": pl.Float64})
    unit = "service_hash"
    # Older systemd and pastes show the start but not the decision to restart.
    scheduled = pl.col("mark") == SCHEDULED
    restarts = (
        marks.lazy()
        .filter(pl.col("mark").is_in([SCHEDULED, STARTED]))
        .filter(scheduled | ~scheduled.any().over(unit))
        .select(unit, "at", "clock", "ts", number=pl.int_range(pl.len()).over(unit))
    )

    def restart(spans: pl.LazyFrame, name: str, on: str, *, forward: bool) -> pl.LazyFrame:
        named = restarts.select(unit, pl.col("at", "clock", "ts", "number").name.prefix(name))
        return spans.sort(on).join_asof(
            named,
            left_on=on,
            right_on=f"{name}at",
            by=unit,
            strategy="forward" if forward else "backward",
            check_sortedness=False,
        )

    spans = (
        members.lazy()
        .group_by("group", unit)
        .agg(
            pl.col("at").min(),
            pl.col("last_at", "last_clock").max(),
            ends=(pl.col("exits") | pl.col("loops")).any(),
            leads=(pl.col("leads") & pl.col("unit").is_not_null()).any(),
        )
        .filter("ends")
        .filter(pl.col("leads") | ~pl.col("leads").any().over("group"))
    )
    spans = restart(spans, "first_", "at", forward=True)
    spans = restart(spans, "inner_", "last_at", forward=False)
    spans = restart(spans, "next_", "last_at", forward=True)
    followed = pl.col("next_clock") - pl.col("last_clock") <= RESTART_WINDOW

    def last(name: str) -> pl.Expr:
        return pl.when(followed).then(f"next_{name}").otherwise(f"inner_{name}")

    gaps = last("number") - pl.col("first_number")
    return (
        spans.filter(gaps >= 0)
        .select(
            "group",
            restarts=gaps + 1,
            restart_period=pl.when(gaps > 0).then(
                (last("ts") - pl.col("first_ts")).dt.total_seconds(fractional=True) / gaps
            ),
        )
        .sort("restarts", "restart_period")
        .unique("group", keep="last")
    )
