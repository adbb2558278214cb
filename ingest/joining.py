"""Keeping `stored.joined_ids` up to date, at a cost that follows the new lines and not the store."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from ..store.frames import Connection, registered
from .openclaw.attribution import joined_ids
from .openclaw.console import PROGRAM
from .units import complete_units

REACH_MICROS = 3600 * 1_000_000
"""How far apart two lines of one turn may be."""
REACH_LINES = 20_000
"""The same, for a source with no clock."""
WINDOW_LINES = 1_000_000
"""About how many lines are joined at once."""


@dataclass(frozen=True)
class _Window:
    """SQL conditions on `stored.lines`."""

    rewritten: str
    read: str


def join_ids(db: Connection, first_new_id: int) -> None:
    """Join ids again wherever the lines from this id on can change them."""
    complete_units(db, first_new_id)
    for window in _windows(db, first_new_id):
        rewritten = f"event_id IN (SELECT id FROM stored.lines WHERE {window.rewritten})"
        with registered(db, joined=joined_ids(db, window.read)):
            db.execute(f"DELETE FROM stored.joined_ids WHERE {rewritten}")
            db.execute(f"INSERT INTO stored.joined_ids BY NAME FROM joined WHERE {rewritten}")


def _windows(db: Connection, first_new_id: int) -> Iterator[_Window]:
    spans = db.execute(f"""
        SELECT epoch_us(min(ts)), epoch_us(max(ts)), count(ts) < count(*), max(id)
        FROM stored.lines WHERE id >= {first_new_id} AND program = '{PROGRAM}'
    """).fetchall()
    first, last, has_clockless, last_id = spans[0]
    if first is not None:
        start, end = first - REACH_MICROS, last + REACH_MICROS
        yield from _split([start, *_cuts(db, start, end, last_id), end], REACH_MICROS, _between_times)
    if has_clockless:
        end = last_id + REACH_LINES
        yield from _split([*range(first_new_id - REACH_LINES, end, WINDOW_LINES), end], REACH_LINES, _between_ids)


def _cuts(db: Connection, start: int, end: int, last_id: int) -> list[int]:
    if last_id <= WINDOW_LINES:
        return []
    query = f"SELECT epoch_us(ts) FROM stored.lines WHERE {_between_times(start, end)} AND id % {WINDOW_LINES} = 0"
    return sorted(micros for (micros,) in db.execute(query).fetchall())


def _split(bounds: list[int], reach: int, between: Callable[[int, int], str]) -> Iterator[_Window]:
    for start, end in pairwise(bounds):
        yield _Window(between(start, end), between(start - reach, end + reach))


def _between_times(start: int, end: int) -> str:
    return f"ts >= make_timestamptz({start}::BIGINT) AND ts < make_timestamptz({end}::BIGINT)"


def _between_ids(start: int, end: int) -> str:
    return f"ts IS NULL AND id >= {start} AND id < {end}"
