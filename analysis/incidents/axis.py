"""Findings, their lines and the marks around them, on one axis that works with or without a clock.

Every row has a `realm`, outside which nothing is compared: its host, or its source where the host or the time is
unknown. `clock` is in microseconds, and 0 throughout a source with no time, so that order alone counts there. `at`
orders all rows strictly, also within one tick. `place` is its unit, and `service` tells that from another user's
of the same name. Text forms may name none: there, all lines are taken as one unit's.
"""

from collections.abc import Collection
from dataclasses import dataclass

import polars as pl

from ...common.columns import beside, compacted
from ...common.marks import EXITED, SCHEDULED, STARTED
from ...store.frames import Connection, fetch_frame

SECOND = 1_000_000
RESTART_WINDOW = 300 * SECOND
"""How far apart a failure and the restart that goes with it may be."""

REALM = "CASE WHEN {host} IS NULL OR {ts} IS NULL THEN concat({host}, '/', l.source_id) ELSE {host} END AS realm"

_FINDINGS = """
    SELECT id, key, rule, variant, signature, severity, title, count, first, last, host, unit, process, channel,
        session, run_id, turn, inferred, coalesce(unit, '') AS place, manager,
        concat_ws(' ', unit, manager) AS service, outage,
        fell.id IS NOT NULL AS falls, back_at, is_back, is_left_down {captures}
    FROM stored.findings LEFT JOIN (
        SELECT finding_id AS id, max(recovered_at) AS back_at, bool_and(recovered) AS is_back,
            bool_or(is_down) AS is_left_down
        FROM stored.finding_falls GROUP BY finding_id
    ) fell USING (id)
"""

_FIRST_LINES = f"""
    SELECT f.id, l.pid, l.unit IS NULL AS unit_inferred, f.first IS NOT NULL OR l.monotonic IS NOT NULL AS timed,
        {REALM.format(host="f.host", ts="f.first")}, hash(realm, concat_ws(' ', f.unit, f.manager)) AS service_hash
    FROM stored.findings f
    LEFT JOIN stored.lines l ON l.id = f.first_event
"""

# A finding that only state files show has no line, and stands at its own time.
_LINES = """
    SELECT f.id AS finding, o.event_id, coalesce(epoch_us(coalesce(o.ts, f.first)), l.monotonic, 0) AS clock
    FROM stored.findings f
    LEFT JOIN occurrences o ON o.finding_id = f.id
    LEFT JOIN (SELECT id, monotonic FROM stored.lines WHERE ts IS NULL) l ON l.id = o.event_id
"""

# Not from the view `marks`, which would read the lines a second time.
MARKS = f"""
    SELECT m.mark, m.event_id, coalesce(m.ts, l.ts) AS ts,
        coalesce(epoch_us(coalesce(m.ts, l.ts)), l.monotonic, 0) AS clock,
        {REALM.format(host="l.host", ts="coalesce(m.ts, l.ts)")},
        coalesce(m.unit, l.unit, l.inferred_unit, '') AS place, l.pid, l.channel, l.session, l.run_id,
        concat_ws(' ', coalesce(m.unit, l.unit, l.inferred_unit), l.manager) AS service,
        m.plugins, m.fields
    FROM (
        SELECT mark, event_id, ts, unit, fields, fields['plugins'] AS plugins FROM stored.marks
        UNION ALL SELECT mark, event_id, NULL, unit, fields, fields['plugins'] FROM stored.plain_marks
    ) m
    JOIN stored.lines l ON l.id = m.event_id
"""
_LIFECYCLE = f"""
    SELECT mark::ENUM{SCHEDULED, STARTED, EXITED} AS mark, event_id, ts, clock, hash(realm, service) AS service_hash
    FROM ({MARKS}) m WHERE m.mark IN {SCHEDULED, STARTED, EXITED}
"""


@dataclass(frozen=True)
class Axis:
    findings: pl.DataFrame
    """In order of `at`, with the `at` and `clock` of the first line, and `last_at`, `last_clock` and `last_line`."""
    lines: pl.DataFrame
    marks: pl.DataFrame
    """The starts, exits and scheduled restarts of units. `service_hash` stands for the realm and the service."""


def captured(name: str) -> str:
    """The column of `findings` that holds this capture."""
    return f"field:{name}"


def in_order(clock: str, event: str) -> pl.Expr:
    """One number that orders lines by their time, and within a tick by their id."""
    return pl.col(clock).cast(pl.Int128) * 2**62 + pl.col(event).fill_null(0)


def load_axis(db: Connection, captures: Collection[str]) -> Axis:
    names = {f"capture_{n}": name for n, name in enumerate(captures)}
    columns = "".join(f", fields[${parameter}] AS {parameter}" for parameter in names)
    lines, marks = _on_one_axis(fetch_frame(db, _LINES), compacted(fetch_frame(db, _LIFECYCLE)))
    spans = lines.group_by(id="finding").agg(
        pl.col("at", "clock").first(), pl.col("at", "clock").last().name.prefix("last_"), last_line=pl.last("event_id")
    )
    starts = compacted(fetch_frame(db, _FIRST_LINES)).join(spans, on="id").sort("at", "id")
    findings = compacted(fetch_frame(db, _FINDINGS.format(captures=columns), names))
    findings = findings[
        starts.select("id").join(findings.select("id").with_row_index(), on="id", maintain_order="left")["index"]
    ]
    findings = findings.rename({parameter: captured(name) for parameter, name in names.items()})
    findings = beside(starts, findings.drop("id"))
    return Axis(_with_lifecycle(findings, lines, marks), lines, marks)


def _on_one_axis(lines: pl.DataFrame, marks: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    moment = ["clock", "event_id"]
    both = pl.concat([lines[moment], marks[moment]], rechunk=True)
    at = both.select(in_order(*moment).rank("dense").cast(pl.Int64)).to_series()
    return (
        lines.with_columns(at=at.head(lines.height)).sort("at"),
        marks.with_columns(at=at.slice(lines.height)).sort("at"),
    )


def _with_lifecycle(findings: pl.DataFrame, lines: pl.DataFrame, marks: pl.DataFrame) -> pl.DataFrame:
    """Add `exits`, for a finding that tells of a process's end, and `loops`, for one that goes on across restarts."""
    if marks.is_empty():
        return findings.with_columns(exits=False, loops=False)

    def rests_on(*names: str) -> pl.Expr:
        marked = lines.join(marks.filter(pl.col("mark").is_in(names)), on="event_id", how="semi")
        return pl.col("id").is_in(marked["finding"].implode())

    starts = marks.filter(mark=STARTED).select("service_hash", next_start="at")
    restarted = pl.col("next_start").le(pl.col("last_at")).fill_null(False)
    of_whole_unit = pl.all_horizontal(pl.col("channel", "session").is_null())
    return (
        findings.join_asof(
            starts,
            left_on="at",
            right_on="next_start",
            by="service_hash",
            strategy="forward",
            check_sortedness=False,
        )
        .with_columns(exits=rests_on(EXITED), loops=rests_on(SCHEDULED) | (restarted & of_whole_unit))
        .drop("next_start")
    )
