"""What followed each finding: its recovery and its unit's restarts, and what merely lay near it."""

import polars as pl

from ..rules.model import RuleSet
from ..store.frames import TIMESTAMP, Connection, fetch_frame, registered
from .chronicle import (
    MARKS,
    PLUGIN_NAME,
    PLUGINS_LOADED,
    RESTART_WINDOW,
    SCHEDULED,
    SECOND,
    STARTED,
    Chronicle,
    captured,
)

NEARBY_WINDOW = 120 * SECOND
NEARBY_LIMIT = 5

PLUGIN = "plugin"
# What a finding and a mark must share under each basis: as a finding has it, and as a mark `m` has it.
_SHARED = {
    "run": (pl.col("turn"), "coalesce(m.run_id, j.run_id, j.turn)"),
    "session": (pl.col("session"), "coalesce(m.session, j.session)"),
    "channel": (pl.col("channel"), "coalesce(m.channel, j.channel)"),
    "process": (pl.col("pid").cast(pl.String).fill_null(""), "coalesce(m.pid::VARCHAR, '')"),
    "unit": (pl.col("place"), "m.place"),
    "host": (pl.col("realm"), "m.realm"),
}
_WAIT = ("mark", "basis", "realm", "shared", "plugin")
# A healthy log has millions of these marks, so only numbers leave DuckDB.
_AWAITED_MARKS = f"""
    SELECT w.wait, m.clock, m.event_id, m.ts
    FROM (
        SELECT m.*, basis, CASE basis {{shared}} END AS shared
        FROM ({MARKS}) m
        JOIN (SELECT DISTINCT mark, basis FROM waits) USING (mark)
        LEFT JOIN stored.joined_ids j USING (event_id)
        WHERE mark IN $marks
    ) m
    JOIN waits w USING (mark, basis, realm, shared)
    WHERE CASE
        WHEN mark = '{PLUGINS_LOADED}' THEN w.plugin IN regexp_extract_all(m.plugins, '{PLUGIN_NAME}')
        ELSE true
    END
"""


def find_recoveries(db: Connection, chronicle: Chronicle, ruleset: RuleSet) -> pl.LazyFrame:
    """For each finding that recovered: its `id`, and `recovered_at`, the time of the first mark to show it."""
    waiting = _waiting(chronicle.findings, ruleset)
    if waiting.is_empty():
        return pl.LazyFrame(schema={"id": pl.Int64, "recovered": pl.Boolean, "recovered_at": TIMESTAMP})
    shared = " ".join(f"WHEN '{basis}' THEN {_SHARED[basis][1]}" for basis in waiting["basis"].unique())
    with registered(db, waits=waiting.filter(pl.col("wait").is_first_distinct()).select("wait", *_WAIT)):
        marks = fetch_frame(db, _AWAITED_MARKS.format(shared=shared), {"marks": waiting["mark"].unique().to_list()})
    ends = waiting.lazy().select("id", "wait", moment=_moment("last_clock", "last_line"))
    return (
        ends.sort("moment")
        .join_asof(
            marks.lazy().select("wait", "event_id", "ts", moment=_moment("clock", "event_id")).sort("moment"),
            on="moment",
            by="wait",
            strategy="forward",
            allow_exact_matches=False,
            check_sortedness=False,
        )
        .drop_nulls("event_id")
        .group_by("id")
        .agg(recovered=True, recovered_at=pl.col("ts").min())
    )


def _waiting(findings: pl.DataFrame, ruleset: RuleSet) -> pl.DataFrame:
    """A row for each way in which each finding could recover. Those that the same marks would end share a `wait`."""
    ways = [(rule.id, *recovery) for rule in ruleset.rules.values() for recovery in rule.recovered_by]
    shared = (pl.when(basis=basis).then(value) for basis, (value, _) in _SHARED.items())
    return (
        findings.lazy()
        .join(pl.LazyFrame(ways, dict.fromkeys(("rule", "mark", "basis"), pl.String), orient="row"), on="rule")
        .select(
            *("id", "last_clock", "last_line", "mark", "basis", "realm"),
            shared=pl.coalesce(shared),
            # The list of loaded plugins mends only those that are on it.
            plugin=pl.when(mark=PLUGINS_LOADED).then(captured(PLUGIN)).otherwise(pl.lit("")),
        )
        .drop_nulls(_WAIT)
        .with_columns(wait=pl.struct(_WAIT).hash())
        .collect(engine="in-memory")
    )


def _moment(clock: str, event: str) -> pl.Expr:
    """One number that orders lines by their time, and within a tick by their id."""
    return pl.col(clock).cast(pl.Int128) * 2**62 + pl.col(event).fill_null(0)


def count_restarts(members: pl.DataFrame, marks: pl.DataFrame) -> pl.LazyFrame:
    """For each `group` that ends a process: `restarts` and `restart_period` of the unit that it restarted most."""
    if marks.is_empty():
        return pl.LazyFrame(schema={"group": pl.Int64, "restarts": pl.Int64, "restart_period": pl.Float64})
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
        .select(
            "id", "group", "at", "clock", pl.col("realm", "signature").hash(), cause=pl.col("lead_signature").hash()
        )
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
        .filter((pl.col("signature") + pl.col("group").cast(pl.UInt64)).is_first_distinct())
        .group_by("group")
        .agg(nearby="id")
        .with_columns(pl.col("nearby").list.head(NEARBY_LIMIT))
    )
