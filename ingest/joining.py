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
"""How many new lines are joined at once."""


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
    spans = db.execute(
        f"""
        SELECT ts IS NULL, min(place), max(place), list(place) FILTER (id % {WINDOW_LINES} = 0 AND id > 0)
        FROM (SELECT id, ts, coalesce(epoch_us(ts), id) AS place FROM stored.lines
              WHERE id >= {first_new_id} AND program = '{PROGRAM}')
        GROUP BY ALL
        """
    ).fetchall()
    for clockless, first, last, cuts in spans:
        between: Callable[[int, int], str] = _between_ids if clockless else _between_times
        reach = REACH_LINES if clockless else REACH_MICROS
        for start, end in pairwise([first - reach, *sorted(cuts or []), last + reach]):
            yield _Window(between(start, end), between(start - reach, end + reach))


def _between_times(start: int, end: int) -> str:
    return f"ts >= make_timestamptz({start}::BIGINT) AND ts < make_timestamptz({end}::BIGINT)"


def _between_ids(start: int, end: int) -> str:
    return f"ts IS NULL AND id >= {start} AND id < {end}"
