"""Pages of lines and single lines, found by key, so that the cost does not grow with the store."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from ...store.frames import Connection, fetch_rows
from .axis import Axis, Key
from .events import LANES_SQL, Condition, Events, Weight

_PAGE_EVENTS = (200, 5_000, 100_000)
"""A page grows to the next of these while its events fold into too few rows."""
_FEWEST_ROWS = 60
_FIRST_REACH = 1_000
_LONGEST_TEXT = 4_000
# Two lines repeat each other if they differ only in these: stamps, durations and long ids. A status code counts.
_INCIDENTAL = r"\d\d:\d\d:\d\d[.,\d]*|[\d.]+ ?m?s\b|Ms=[\d.]+|\b[0-9a-f]{8}[0-9a-f…-]*"


@dataclass(frozen=True)
class Row:
    """An event, with the repeats that follow it folded in."""

    key: Key
    last: Key
    count: int
    likeness: int
    ts: datetime | None
    weight: Weight
    level: str | None
    lanes: dict[str, str]
    """Its lane under each grouping."""
    host: str | None
    unit: str | None
    identifier: str | None
    pid: int | None
    subsystem: str | None
    channel: str | None
    session: str | None
    run_id: str | None
    turn: str | None
    inferred: list[str]
    rule: str | None
    finding_id: int | None
    incident_id: int | None
    text: str
    more_lines: int

    def joined(self, repeat: "Row") -> "Row":
        return replace(self, last=repeat.last, count=self.count + repeat.count)


@dataclass(frozen=True)
class Page:
    rows: list[Row]
    """In the log's order, whichever way it was read."""
    exhausted: bool


def just_before(key: Key) -> Key:
    """Reading forward from here takes in the event itself."""
    return Key(key.position, key.id - 1)


def read_page(db: Connection, events: Events, key: Key, *, forward: bool, fold: bool) -> Page:
    """The rows after a key, or before it."""
    keys: list[Key] = []
    # Keys first: to find a few lines far apart, DuckDB then need not read the text of all between them.
    for size in _PAGE_EVENTS:
        keys += _nearest(db, events, keys[-1] if keys else key, forward, size - len(keys))
        rows, exhausted = _rows(db, events.axis, [key.id for key in keys], fold) if keys else [], len(keys) < size
        if exhausted or len(rows) >= _FEWEST_ROWS:
            break
    return Page(rows, exhausted)


def read_around(db: Connection, events: Events, key: Key, *, fold: bool) -> tuple[Page, Page]:
    """The rows before a key, and those from it on. One query fetches both, unless they fold into too few."""
    size = _PAGE_EVENTS[0]
    earlier, later = _nearest(db, events, key, False, size), _nearest(db, events, just_before(key), True, size)
    rows = _rows(db, events.axis, [each.id for each in earlier + later], fold) if earlier or later else []
    before = Page([row for row in rows if row.last < key], len(earlier) < size)
    after = Page(rows[len(before.rows) :], len(later) < size)
    if all(page.exhausted or len(page.rows) >= _FEWEST_ROWS for page in (before, after)):
        return before, after
    return (
        read_page(db, events, key, forward=False, fold=fold),
        read_page(db, events, just_before(key), forward=True, fold=fold),
    )


def seek(db: Connection, events: Events, key: Key, *, forward: bool) -> Key | None:
    """The nearest of these events after a key, or before it."""
    return next(iter(_nearest(db, events, key, forward, 1)), None)


def seek_listed(db: Connection, events: Events, listed: Condition, key: Key, *, forward: bool) -> Key | None:
    """As `seek`, among the events that a query of (ts, id) lists. It skips the log between them."""
    axis = events.axis
    found = db.execute(
        f"""
        SELECT position, id FROM (SELECT *, {axis.position_sql()} AS position FROM ({listed.sql}))
        WHERE {axis.between_sql(axis.first, axis.last)} AND {_beyond(key, forward)} {_order(forward)} LIMIT 1
        """,
        listed.parameters,
    ).fetchall()
    if not found:
        return None
    position, event_id = found[0]
    among = Condition(f"id IN (SELECT id FROM ({listed.sql}))", listed.parameters)
    return seek(db, events.where(among), Key(position, event_id + (-1 if forward else 1)), forward=forward)


def heaviest(db: Connection, events: Events, low: int, high: int) -> Key | None:
    """The event that a cell's glyph stands for."""
    found = db.execute(
        f"SELECT position, id FROM {events.between(db, low, high)} ORDER BY weight DESC, position, id LIMIT 1",
        events.parameters,
    ).fetchall()
    return Key(*found[0]) if found else None


def includes(db: Connection, events: Events, key: Key) -> bool:
    return bool(db.execute(f"SELECT id FROM {events.with_ids(key.id, key.id)}", events.parameters).fetchall())


def locate(db: Connection, entry_id: int) -> tuple[bool, Key] | None:
    """Whether the event that holds this entry has a time, and its key."""
    found = db.execute("SELECT epoch_us(ts), id, part_of FROM stored.lines WHERE id = $id", {"id": entry_id}).fetchall()
    if not found:
        return None
    micros, event_id, part_of = found[0]
    if part_of is not None:
        return locate(db, part_of)
    return micros is not None, Key(event_id if micros is None else micros, event_id)


def _stretches(events: Events, key: Key, forward: bool, entries: int) -> Iterator[tuple[int, int]]:
    """Ever longer stretches from a key to one end of the axis."""
    axis = events.axis
    reach = axis.reach(entries)
    edge = max(key.position, axis.first) if forward else min(key.position, axis.last)
    while axis.last >= edge if forward else axis.first <= edge:
        low, high = (edge, min(edge + reach, axis.last)) if forward else (max(edge - reach, axis.first), edge)
        yield low, high
        edge = high + 1 if forward else low - 1
        reach *= 8


def _beyond(key: Key, forward: bool) -> str:
    beyond = ">" if forward else "<"
    return f"(position {beyond} {key.position:d} OR position = {key.position:d} AND id {beyond} {key.id:d})"


def _order(forward: bool) -> str:
    return "ORDER BY position, id" if forward else "ORDER BY position DESC, id DESC"


def _nearest(db: Connection, events: Events, key: Key, forward: bool, wanted: int) -> list[Key]:
    keys: list[Key] = []
    for low, high in _stretches(events, key, forward, _FIRST_REACH + 2 * wanted):
        query = f"""
            SELECT position, id FROM {events.between(db, low, high)}
            WHERE {_beyond(key, forward)} {_order(forward)} LIMIT {wanted - len(keys):d}
        """
        keys += map(Key._make, db.execute(query, events.parameters).fetchall())
        if len(keys) == wanted:
            break
    return keys


def _rows(db: Connection, axis: Axis, ids: list[int], fold: bool) -> list[Row]:
    listed = Condition("id IN (SELECT unnest($ids::JSON::BIGINT[]))", {"ids": json.dumps(ids)})
    page = Events(axis, listed).with_ids(min(ids), max(ids))
    alike = (
        "hash(host, unit, identifier, channel, session, turn, rule, level, regexp_replace(text, $incidental, '', 'g'))"
    )
    records = fetch_rows(
        db,
        f"""
        WITH page AS (SELECT *, if($fold, {alike}, id) AS likeness FROM {page}),
        neighbours AS (
            SELECT *, row_number() OVER log AS number, count(*) OVER () AS total,
                lag(likeness) OVER log IS DISTINCT FROM likeness AS opens,
                lag([position, id]) OVER log AS before, max([position, id]) OVER () AS final
            FROM page WINDOW log AS (ORDER BY position, id)
        )
        SELECT [position, id] AS key, coalesce(lead(before) OVER log, final) AS last,
            coalesce(lead(number) OVER log, total + 1) - number AS count,
            likeness, ts, weight, level, {LANES_SQL} AS lanes, host, unit, identifier, pid,
            subsystem, channel, session, run_id, turn, inferred, rule, finding_id,
            (SELECT incident_id FROM stored.incident_findings f WHERE f.finding_id = n.finding_id) AS incident_id,
            left(text, {_LONGEST_TEXT}) AS text, len(string_split(rtrim(text, chr(10)), chr(10))) - 1 AS more_lines
        FROM neighbours n WHERE opens WINDOW log AS (ORDER BY number) ORDER BY number
        """,
        listed.parameters | {"fold": fold, "incidental": _INCIDENTAL},
    )
    for record in records:
        record["key"], record["last"] = Key(*record["key"]), Key(*record["last"])
        record["weight"] = Weight(record["weight"])
    return [Row(**record) for record in records]
