"""What the lanes show: events counted by cell in DuckDB, and the life of one service."""

from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from ...store.frames import Connection, fetch_frame, fetch_value
from .axis import Window
from .events import KERNEL, LANE_SQL, SERVICE, Condition, Events, Weight

OTHERS = ""
"""The lane that stands for all those with no room."""
STARTS = ("service-started", "program-starting")
_ENDS = ("service-stopped", "service-exited")
_LIFE = ", ".join(f"'{mark}'" for mark in (*STARTS, *_ENDS))
NO_COUNTS = pl.DataFrame(
    schema={"lane": pl.Categorical, "position": pl.Int64, "events": pl.Int32, "failures": pl.Int32, "weight": pl.Int8}
)
_TOTALS = (pl.col("events").sum(), pl.col("failures").sum(), pl.col("weight").max())


class Cell(NamedTuple):
    events: int
    failures: int
    weight: Weight


@dataclass(frozen=True)
class Lane:
    name: str
    cells: dict[int, Cell]
    merged: int = 1

    @property
    def events(self) -> int:
        return sum(cell.events for cell in self.cells.values())


@dataclass(frozen=True)
class Service:
    host: str | None
    unit: str | None

    def marks(self, kinds: str = _LIFE) -> Condition:
        """A query for the marks of its life."""
        return Condition(
            f"""
            SELECT ts, event_id AS id, mark FROM marks
            WHERE host IS NOT DISTINCT FROM $service_host AND unit IS NOT DISTINCT FROM $service_unit
                AND mark IN ({kinds})
                -- A program's own word for its start counts only until systemd's is in the log.
                AND (mark != 'program-starting' OR (ts < (
                    SELECT min(ts) FROM marks
                    WHERE mark = 'service-started' AND host = $service_host AND unit = $service_unit
                )) IS NOT FALSE)
            """,
            {"service_host": self.host, "service_unit": self.unit},
        )

    def starts(self) -> Condition:
        return self.marks(", ".join(f"'{mark}'" for mark in STARTS))


@dataclass(frozen=True)
class Life:
    """A service in one window."""

    running_before: bool
    marks: dict[int, list[str]]
    """By cell, each kind of mark in it once, in the order of their last lines."""


def count_cells(db: Connection, events: Events, subquery: str, grouping: str, step: int) -> pl.DataFrame:
    """A row for each lane and stretch of `step` that has events."""
    query = f"""
        SELECT {LANE_SQL[grouping]} AS lane, position - (position + {events.axis.offset:d}) % {step:d} AS position,
            count(*) AS events, count(*) FILTER (weight = {Weight.FAILURE:d}) AS failures, max(weight) AS weight
        FROM {subquery} GROUP BY 1, 2
    """
    return fetch_frame(db, query, events.parameters).cast(NO_COUNTS.schema)


def arrange(counts: pl.DataFrame, window: Window, room: int, pinned: list[str], known: list[str]) -> list[Lane]:
    """The pinned lanes, then the worst and busiest that fit. A known lane stays even if the window has none of its."""
    cells = counts.filter(pl.col("position").is_between(window.start, window.end)).with_columns(
        pl.col("lane").cast(pl.String), cell=(pl.col("position") - window.start) // window.step
    )
    ranked = cells.group_by("lane").agg(_TOTALS).sort("weight", "events", "lane", descending=[True, True, False])
    names = list(dict.fromkeys([*pinned, *ranked["lane"], *known]))
    kept = names if len(names) <= room else names[: room - 1]
    lanes = {name: Lane(name, {}) for name in sorted(kept, key=_place)}
    if len(kept) < len(names):
        lanes[OTHERS] = Lane(OTHERS, {}, merged=len(names) - len(kept))
    shown = pl.when(pl.col("lane").is_in(kept)).then("lane").otherwise(pl.lit(OTHERS))
    for name, cell, events, failures, weight in cells.group_by(shown, "cell").agg(_TOTALS).iter_rows():
        lanes[name].cells[cell] = Cell(events, failures, Weight(weight))
    return list(lanes.values())


def overview(counts: pl.DataFrame, first: int, span: int, cells: int) -> dict[int, Cell]:
    cell = ((pl.col("position") - first) / span * cells).floor().cast(pl.Int64).clip(0, cells - 1)
    totals = counts.group_by(cell).agg(_TOTALS)
    return {cell: Cell(events, failures, Weight(weight)) for cell, events, failures, weight in totals.iter_rows()}


def related_cells(
    db: Connection, events: Events, window: Window, grouping: str, turn: str | None, session: str | None
) -> dict[tuple[str, int], bool]:
    """The lanes and cells that hold this run or session, and whether it is the run."""
    related = events.where(Condition("turn = $turn OR session = $session", {"turn": turn, "session": session}))
    rows = db.execute(
        f"""
        SELECT {LANE_SQL[grouping]}, (position - {window.start:d}) // {window.step:d}, bool_or(turn = $turn)
        FROM {related.between(db, window.start, window.end)} GROUP BY 1, 2
        """,
        related.parameters,
    ).fetchall()
    return {(lane, cell): bool(same_run) for lane, cell, same_run in rows}


def main_service(db: Connection, preferred: Service | None) -> Service | None:
    """The preferred service if the log shows its life; else one that reports its own, or has ended most often."""
    rows = db.execute(
        f"""
        SELECT host, unit FROM marks WHERE mark IN ({_LIFE}) GROUP BY host, unit
        ORDER BY host IS NOT DISTINCT FROM $host AND unit IS NOT DISTINCT FROM $unit DESC,
            host IS NOT DISTINCT FROM $host DESC, bool_or(mark = 'program-starting') DESC,
            count(*) FILTER (mark = 'service-exited') DESC, count(*) DESC, host, unit
        LIMIT 1
        """,
        {"host": preferred and preferred.host, "unit": preferred and preferred.unit},
    ).fetchall()
    return Service(*rows[0]) if rows else None


def read_life(db: Connection, service: Service, window: Window) -> Life:
    axis, marks = window.axis, service.marks()
    placed = f"""(
        SELECT mark, id, {axis.position_sql()} AS position FROM ({marks.sql})
        WHERE {axis.between_sql(axis.first, axis.last)}
    )"""
    # Before its first mark a service ran if that mark is an end.
    running = fetch_value(
        db,
        f"""
        SELECT coalesce(
            arg_max(mark, [position, id]) FILTER (position < {window.start:d}) IN $starts,
            arg_min(mark, [position, id]) NOT IN $starts
        ) FROM {placed}
        """,
        marks.parameters | {"starts": list(STARTS)},
    )
    rows = db.execute(
        f"""
        SELECT (position - {window.start:d}) // {window.step:d}, mark FROM {placed}
        WHERE position BETWEEN {window.start:d} AND {window.end:d} GROUP BY 1, 2 ORDER BY max([position, id])
        """,
        marks.parameters,
    ).fetchall()
    life = Life(bool(running), {})
    for cell, mark in rows:
        life.marks.setdefault(cell, []).append(mark)
    return life


def _place(name: str) -> tuple[bool, bool, bool, str]:
    return name != SERVICE, name == KERNEL, name.startswith("no "), name
