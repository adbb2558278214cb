"""What was unusual just before each incident. It is told as a fact, and never as its cause."""

from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

import polars as pl

from ...common.columns import TIMESTAMP
from ...common.marks import BEGUN, BOOTED, EXITED, FINISHED, RELOADED, SCHEDULED, STARTED, STOPPED, UNIT_RELOADED
from ...store.frames import Connection, fetch_value
from ..incidents.axis import MARKS
from .onsets import LEAST_HISTORY, SECOND
from .units import Units

_JUST_BEFORE, _BEFORE_ON_ITS_UNIT = 120 * SECOND, 600 * SECOND
_RESTART, _BOOTING = 30 * SECOND, 120 * SECOND
_MOST, _ROUTINE_RUNS = 3, 3

# The runs of a timer's job and the turns of a loop are routine from the third on. Logins are no change to the machine.
_MARKS = f"""
    WITH told AS (
        SELECT realm, place, mark, clock, ts, event_id, fields['paths'] AS paths FROM ({MARKS})
        WHERE mark IN {BEGUN, STARTED, FINISHED, STOPPED, EXITED, SCHEDULED, UNIT_RELOADED, RELOADED}
            AND ts IS NOT NULL AND (place <> '' OR mark = '{RELOADED}')
            AND (clock <= $until OR mark = '{FINISHED}') AND (event_id <= $last OR mark = '{FINISHED}')
            AND NOT regexp_matches(place, '^(user|session|run|getty)[@-]|^dbus')
    ), routine AS (
        SELECT realm, place FROM told WHERE mark = '{FINISHED}' GROUP BY ALL HAVING count(*) >= {_ROUTINE_RUNS}
    )
    SELECT told.* FROM told LEFT JOIN routine USING (realm, place)
    WHERE routine.place IS NULL OR mark IN {RELOADED, UNIT_RELOADED}
    WINDOW in_order AS (PARTITION BY realm, told.place ORDER BY clock, event_id)
    QUALIFY CASE
        WHEN mark IN {BEGUN, STARTED} THEN coalesce(lag(mark) OVER in_order, '') IN ('', '{STOPPED}')
            AND lag(mark, 2) OVER in_order IS DISTINCT FROM '{SCHEDULED}'
        WHEN mark = '{STOPPED}' THEN lag(mark) OVER in_order IS DISTINCT FROM '{SCHEDULED}'
        ELSE mark IN {FINISHED, RELOADED, UNIT_RELOADED}
    END
    ORDER BY realm, told.place, clock, event_id
"""
_CHANGES = pl.Schema(
    {
        "realm": pl.String(),
        "unit": pl.String(),
        "clock": pl.Int64(),
        "ts": TIMESTAMP,
        "event_id": pl.Int64(),
        "what": pl.String(),
    }
)


class _Mark(NamedTuple):
    realm: str
    unit: str
    name: str
    clock: int
    ts: datetime
    event_id: int
    paths: str | None


def find_preceding(db: Connection, units: Units, onsets: pl.DataFrame) -> pl.DataFrame:
    """For each `group`, given with its `realm`, `unit` and `onset`: `preceded_by`, the nearest first."""
    until = onsets.select(pl.col("onset").max().fill_null(0)).item() + _RESTART
    # By its id, a later mark is dropped before its line is looked up.
    last = fetch_value(db, "SELECT max(id) FROM stored.lines WHERE epoch_us(ts) <= $until", {"until": until})
    marks = map(_Mark._make, db.execute(_MARKS, {"until": until, "last": last}).fetchall())
    rows = [
        (mark.realm, mark.unit or None, mark.clock, mark.ts, mark.event_id, what)
        for _, own in groupby(marks, key=lambda mark: mark[:2])
        for mark, what in _changes(list(own), units)
    ]
    changes = pl.DataFrame(rows, _CHANGES, orient="row").sort("realm", "clock", "event_id").with_row_index("place")
    latest = onsets.sort("onset").join_asof(
        changes.select("realm", "place", onset="clock").sort("onset"), on="onset", by="realm", check_sortedness=False
    )
    window = pl.when(pl.col("unit") == pl.col("own_unit")).then(_BEFORE_ON_ITS_UNIT).otherwise(_JUST_BEFORE)
    return (
        latest.drop_nulls("place")
        .select(
            "group",
            "realm",
            "onset",
            own_unit="unit",
            place=pl.int_ranges(pl.col("place").cast(pl.Int64), pl.col("place").cast(pl.Int64) - 10, -1),
        )
        .explode("place")
        .join(changes.cast({"place": pl.Int64}), on=["realm", "place"])
        .filter(pl.col("onset") - pl.col("clock") <= window)
        .sort("place", descending=True)
        .group_by("group")
        .agg(preceded_by=pl.struct("ts", "unit", "what", "event_id").head(_MOST))
    )


def _changes(marks: list[_Mark], units: Units) -> Iterator[tuple[_Mark, str]]:
    runs = sum(mark.name == FINISHED for mark in marks)
    for number, mark in enumerate(marks):
        before, after = marks[max(number - 1, 0) : number], marks[number + 1 : number + 2]
        if mark.name == RELOADED:
            yield mark, f"had its config edited ({mark.paths})" if mark.paths else "had its config edited"
        elif mark.name == UNIT_RELOADED:
            yield mark, "was reloaded"
        elif mark.name == STOPPED:
            restarts = any(each.name in (BEGUN, STARTED) and each.clock - mark.clock <= _RESTART for each in after)
            yield mark, "was restarted" if restarts else "was stopped"
        elif mark.name in (BEGUN, STARTED) and not before and not _is_booting(mark, units):
            yield mark, "ran for the first time" if runs else "was started for the first time"
        elif mark.name in (BEGUN, STARTED) and before and mark.clock - before[0].clock > _RESTART:
            yield mark, "was started again"


def _is_booting(mark: _Mark, units: Units) -> bool:
    """Where a log or a boot begins, everything starts for the first time."""
    senders = units.complaints.senders
    if mark.clock - senders.realms[mark.realm].first < LEAST_HISTORY:
        return True
    boots = sorted(extent.first for (realm, _), extent in senders.boots.items() if realm == mark.realm)[1:]
    return any(0 <= mark.clock - boot <= _BOOTING for boot in (*boots, *units.times_anywhere(mark.realm, BOOTED)))
