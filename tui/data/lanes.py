"""What the lanes show: events counted by cell in DuckDB, and the life of one service."""

from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from ...store.frames import Connection, fetch_frame
from .axis import Window
from .events import KERNEL, LANE_SQL, SERVICE, Condition, Events, Weight

OTHERS = ""
"""The lane that stands for all those with no room."""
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
        cell=(pl.col("position") - window.start) // window.step
    )
    cells = cells.group_by("lane", "cell").agg(_TOTALS).cast({"lane": pl.String})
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


def _place(name: str) -> tuple[bool, bool, bool, str]:
    return name != SERVICE, name == KERNEL, name.startswith("no "), name
