"""What followed each finding: its recovery and its unit's restarts, and what merely lay near it."""

from collections import defaultdict

import polars as pl

from ..rules.model import RuleSet
from ..store.frames import TIMESTAMP
from .chronicle import PLUGIN_NAME, PLUGINS_LOADED, RESTART_WINDOW, SCHEDULED, SECOND, STARTED, Chronicle, captured

NEARBY_WINDOW = 120 * SECOND
NEARBY_LIMIT = 5

PLUGIN = "plugin"
_COLUMN_OF_BASIS = {
    "run": "turn",
    "session": "session",
    "channel": "channel",
    "process": "pid",
    "unit": "place",
    "host": "realm",
}


def recovery_marks(ruleset: RuleSet, fired: set[str]) -> set[str]:
    return {recovery.mark for name in fired & ruleset.rules.keys() for recovery in ruleset.rules[name].recovered_by}


def find_recoveries(chronicle: Chronicle, ruleset: RuleSet) -> pl.LazyFrame:
    """For each finding that recovered: its `id`, and `recovered_at`, the time of the first mark to show it."""
    rules_of: dict[tuple[str, str], list[str]] = defaultdict(list)
    marked = set(chronicle.marks["mark"].unique())
    for name in ruleset.rules.keys() & set(chronicle.findings["rule"].unique()):
        for recovery in ruleset.rules[name].recovered_by:
            if recovery.mark in marked:
                rules_of[recovery.mark, recovery.by].append(name)
    found = [_next_mark(chronicle, mark, basis, rules) for (mark, basis), rules in rules_of.items()]
    none = pl.LazyFrame(schema={"id": pl.Int64, "ts": TIMESTAMP})
    return pl.concat([none, *found]).group_by("id").agg(recovered=True, recovered_at=pl.col("ts").min())


def _next_mark(chronicle: Chronicle, mark: str, basis: str, rules: list[str]) -> pl.LazyFrame:
    shared = pl.col(_COLUMN_OF_BASIS[basis]).cast(pl.String)
    if basis == "process":
        shared = shared.fill_null("")
    findings = chronicle.findings.lazy().filter(pl.col("rule").is_in(rules)).with_columns(shared=shared)
    marks = chronicle.marks.lazy().filter(mark=mark).with_columns(shared=shared)
    by = ["realm", "shared"]
    if mark == PLUGINS_LOADED:
        # The list mends only the plugins that are on it.
        marks = marks.with_columns(pl.col("plugins").str.extract_all(PLUGIN_NAME).alias(captured(PLUGIN)))
        marks = marks.explode(captured(PLUGIN))
        by.append(captured(PLUGIN))
    return (
        findings.select("id", *by, after=pl.col("last_at") + 1)
        .drop_nulls()
        .sort("after")
        .join_asof(marks, left_on="after", right_on="at", by=by, strategy="forward", check_sortedness=False)
        .filter(pl.col("event_id").is_not_null())
        .select("id", "ts")
    )


def count_restarts(members: pl.DataFrame, marks: pl.DataFrame) -> pl.LazyFrame:
    """For each `group` that ends a process: `restarts` and `restart_period` of the unit that it restarted most."""
    unit = ["realm", "place"]
    # Older systemd and pastes show the start but not the decision to restart.
    scheduled = pl.col("mark") == SCHEDULED
    restarts = (
        marks.lazy()
        .filter(pl.col("mark").is_in([SCHEDULED, STARTED]))
        .filter(scheduled | ~scheduled.any().over(unit))
        .select(*unit, "at", "clock", "ts", number=pl.int_range(pl.len()).over(unit))
    )

    def restart(spans: pl.LazyFrame, name: str, on: str, *, forward: bool) -> pl.LazyFrame:
        named = restarts.select(*unit, pl.col("at", "clock", "ts", "number").name.prefix(name))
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
        .group_by("group", *unit)
        .agg(pl.col("at").min(), pl.col("last_at", "last_clock").max(), ends=(pl.col("exits") | pl.col("loops")).any())
        .filter("ends")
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


def find_nearby(members: pl.DataFrame) -> pl.LazyFrame:
    """For each `group`, findings of groups with another cause, the nearest first and one of each kind."""
    in_order = (
        members.lazy()
        .select("id", "group", "realm", "at", "clock", pl.col("signature").hash())
        .with_columns(cause=pl.col("signature").first().over("group"))
        .sort("realm", "at", "id")
    )
    pairs = pl.concat(
        in_order.select(
            "group",
            pl.col("id", "signature").shift(step),
            gap=(pl.col("clock").shift(step) - pl.col("clock")).abs(),
            steps=abs(step),
            apart=(pl.col("realm").shift(step) == pl.col("realm")) & (pl.col("cause").shift(step) != pl.col("cause")),
        ).filter("apart", pl.col("gap") <= NEARBY_WINDOW)
        for step in range(-NEARBY_LIMIT, NEARBY_LIMIT + 1)
        if step
    )
    return (
        pairs.sort("gap", "steps", "id")
        .unique(["group", "signature"], keep="first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("group") < NEARBY_LIMIT)
        .group_by("group")
        .agg(nearby="id")
    )
