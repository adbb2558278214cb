"""What the marks say of each unit: when it started, stopped and failed, and where it listens."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

import polars as pl

from ...common.marks import BEGUN, BOOTED, EXITED, FINISHED, LISTENING, READY, STARTED, STOPPED
from ...rules.model import RuleSet
from ...store.frames import Connection, fetch_frame
from ..incidents.axis import MARKS, REALM
from .complaints import Complaints, Sender

FAILED, TROUBLED = "#failed", "#troubled"
"""Beside the marks: the manager's lines that tell of a failure, and a program's own that a rule takes for one."""

_MOMENTS = f"""
    SELECT realm, place, mark, list(clock) AS times FROM (
        SELECT realm, place, mark, clock FROM ({MARKS})
        WHERE mark IN {BEGUN, STARTED, READY, FINISHED, STOPPED, EXITED, BOOTED}
        UNION ALL
        SELECT {REALM.format(host="l.host", ts="l.ts")}, coalesce(l.unit, l.inferred_unit, l.identifier, ''),
            CASE WHEN l.program = 'systemd' THEN '{FAILED}' ELSE '{TROUBLED}' END, coalesce(epoch_us(l.ts), 0)
        FROM stored.explained x JOIN stored.lines l ON l.id = x.event_id
        WHERE x.level IN ('error', 'critical') AND x.rule IS NOT NULL
    ) GROUP BY ALL
"""
_LISTENERS = f"""
    SELECT realm, place, l.identifier, m.fields['port'], m.fields['socket'], m.fields['address'], min(clock)
    FROM ({MARKS}) m JOIN stored.lines l ON l.id = m.event_id WHERE mark = '{LISTENING}' GROUP BY ALL
"""
_LOOPBACK = re.compile(r"127\..*|localhost|\[::1?\]|0\.0\.0\.0")


class Owner(NamedTuple):
    """A unit that a line points to, and by what."""

    name: str
    basis: str
    inferred: bool


def stem(unit: str) -> str:
    return re.sub(r"\.(?:service|mount|socket|scope)$", "", unit)


def is_named(unit: str, pattern: str) -> bool:
    return fnmatchcase(unit, pattern) or fnmatchcase(stem(unit), pattern) or stem(unit).partition("@")[0] == pattern


def any_between(times: Sequence[int], first: int, last: int) -> bool:
    return bisect_left(times, first) < bisect_right(times, last)


class Units:
    """Read from the store when first asked for. Times are in microseconds."""

    def __init__(self, db: Connection, ruleset: RuleSet, complaints: Complaints) -> None:
        self._db, self._ruleset, self.complaints = db, ruleset, complaints
        self._times: dict[tuple[str, str | None, tuple[str, ...]], Sequence[int]] = {}

    @cached_property
    def _moments(self) -> pl.DataFrame:
        return fetch_frame(self._db, _MOMENTS).rechunk()

    @cached_property
    def _rows(self) -> dict[tuple[str, str | None, str], list[int]]:
        """Where in `_moments` each unit's marks are, and under None those of all units."""
        rows = defaultdict(list)
        for row, (realm, name, mark) in enumerate(self._moments.drop("times").iter_rows()):
            rows[realm, name, mark].append(row)
            rows[realm, None, mark].append(row)
        return rows

    def _sorted(self, realm: str, name: str | None, marks: tuple[str, ...]) -> Sequence[int]:
        if (realm, name, marks) not in self._times:
            rows = [row for mark in marks for row in self._rows.get((realm, name, mark), ())]
            times = self._moments["times"].gather(rows).explode().sort().to_list() if rows else ()
            self._times[realm, name, marks] = array("q", times)
        return self._times[realm, name, marks]

    def times(self, sender: Sender, *marks: str) -> Sequence[int]:
        return self._sorted(*sender, marks)

    def times_anywhere(self, realm: str, mark: str) -> Sequence[int]:
        return self._sorted(realm, None, (mark,))

    def starting_since(self, sender: Sender, time: int) -> int:
        begun = self.times(sender, BEGUN)
        return next(reversed(begun[: bisect_left(begun, time)]), time)

    @cached_property
    def _listeners(self) -> dict[tuple[str, str], list[tuple[str, str | None]]]:
        """By realm and port or socket, each unit that said that it listens there, and on which address."""
        found = defaultdict(list)
        for realm, unit, identifier, port, socket, address, _ in self._db.execute(_LISTENERS).fetchall():
            if name := self.complaints.senders.unit_of(realm, unit, identifier) or identifier:
                for place in filter(None, (port, socket)):
                    found[realm, place].append((name, address))
        return found

    def serves(self, sender: Sender) -> bool:
        said = (name for (realm, _), units in self._listeners.items() if realm == sender.realm for name, _ in units)
        usual = (pattern for patterns in self._ruleset.ports.values() for pattern in patterns)
        return sender.name in said or any(is_named(sender.name, pattern) for pattern in usual)

    def owners(self, realm: str, named: Mapping[str, str]) -> Iterator[Owner]:
        """Who listens on the port or the socket that a line names, if that is on this machine."""
        port, address = named.get("port", ""), named.get("address")
        is_local = address is None or bool(_LOOPBACK.fullmatch(address))
        # A name may stand for any machine, and a number for none but the one that listens under it.
        may_be_local = is_local or not re.fullmatch(r"[\d.]+|\[.*", address or "")
        for name, _ in self._listeners.get((realm, named.get("socket") or named.get("path", "")), ()):
            yield Owner(name, "socket", False)
        for name, bound in (listeners := self._listeners.get((realm, port), ())):
            if may_be_local or bound == address:
                yield Owner(name, "port", not is_local and bound != address)
        if is_local and not listeners and (usual := self._ruleset.ports.get(port)):
            senders = self.complaints.senders
            for sender in {*senders.managed, *senders.spoke}:
                if sender.realm == realm and any(is_named(sender.name, pattern) for pattern in usual):
                    yield Owner(sender.name, "port", True)

    def depends(self, unit: str, other: str) -> bool:
        needs = (need for name, needs in self._ruleset.depends.items() if is_named(unit, name) for need in needs)
        return any(is_named(other, need) for need in needs)
