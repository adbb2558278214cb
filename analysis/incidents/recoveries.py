"""Whether each finding was over: by the first mark after it to show so, or by what became of its unit."""

import polars as pl

from ...common.columns import TIMESTAMP
from ...common.marks import FINISHED, PLUGIN_NAME, PLUGINS_LOADED, READY, STARTED
from ...rules.model import RuleSet
from ...store.frames import Connection, fetch_frame, registered
from .axis import MARKS, Axis, captured, in_order

PLUGIN = "plugin"
# What a finding and a mark must share under each basis: as a finding has it, and as a mark `m` has it.
_SHARED = {
    "run": (pl.col("turn"), "coalesce(m.run_id, j.run_id, j.turn)"),
    "session": (pl.col("session"), "coalesce(m.session, j.session)"),
    "channel": (pl.col("channel"), "coalesce(m.channel, j.channel)"),
    "process": (pl.col("pid").cast(pl.String).fill_null(""), "coalesce(m.pid::VARCHAR, '')"),
    "unit": (pl.col("service"), "m.service"),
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


def find_recoveries(db: Connection, axis: Axis, ruleset: RuleSet) -> pl.LazyFrame:
    """By `id`: `recovered` and `recovered_at`, and `is_down` for a finding that is judged by its unit's runs."""
    of_runs = {(mark, "unit") for mark in (STARTED, READY, FINISHED)}
    by_runs = [rule.id for rule in ruleset.rules.values() if of_runs.issuperset(rule.recovered_by)]
    fallen = pl.col("falls") & pl.col("rule").is_in(by_runs)
    judged = axis.findings.lazy().filter(fallen)
    judged = judged.select(
        "id", recovered="is_back", recovered_at=pl.when("is_back").then("back_at"), is_down="is_left_down"
    )
    marked = _by_marks(db, axis.findings.filter(~fallen), ruleset).cast({"recovered_at": TIMESTAMP})
    return pl.concat([judged.cast({"recovered_at": TIMESTAMP}), marked], how="diagonal")


def _by_marks(db: Connection, findings: pl.DataFrame, ruleset: RuleSet) -> pl.LazyFrame:
    waiting = _waiting(findings, ruleset)
    if waiting.is_empty():
        return pl.LazyFrame(schema={"id": pl.Int64, "recovered": pl.Boolean, "recovered_at": TIMESTAMP})
    bases = set(waiting["basis"].unique())
    shared = " ".join(f"WHEN '{basis}' THEN {value}" for basis, (_, value) in _SHARED.items() if basis in bases)
    if not bases <= _SHARED.keys():
        shared += " WHEN basis THEN m.fields[basis]"  # Any other is a capture.
    with registered(db, waits=waiting.filter(pl.col("wait").is_first_distinct()).select("wait", *_WAIT)):
        marks = fetch_frame(db, _AWAITED_MARKS.format(shared=shared), {"marks": waiting["mark"].unique().to_list()})
    ends = waiting.lazy().select("id", "wait", moment=in_order("last_clock", "last_line"))
    return (
        ends.sort("moment")
        .join_asof(
            marks.lazy().select("wait", "event_id", "ts", moment=in_order("clock", "event_id")).sort("moment"),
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
    values = {by: pl.col(captured(by)) for *_, by in ways} | {basis: value for basis, (value, _) in _SHARED.items()}
    shared = (pl.when(basis=basis).then(value) for basis, value in values.items())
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
