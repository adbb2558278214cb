"""Upgrades, changes of plugins, restarts and config reloads, as the marks show them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import chain
from typing import Any, NamedTuple

from ..common.marks import (
    EXITED,
    PLUGIN_NAME,
    PLUGINS_LOADED,
    READY,
    RELOADED,
    SCHEDULED,
    STARTED,
    STARTING,
    STOPPED,
    VERSION,
)
from ..store.frames import Connection, Parameters
from .model import Change
from .scope import Scope
from .statements import read_column, statement

_PHASES = (STARTED, EXITED, SCHEDULED, STARTING, READY)
_MARKS = (*_PHASES, PLUGINS_LOADED, STOPPED, VERSION, RELOADED)
# A program that starts this far into a log which has no mark of an earlier life was running when the log began.
_WELL_UNDER_WAY = timedelta(minutes=2)
_AT_A_TIME = 5000

# Most starts on a machine are those of timers and logins, which name neither a version nor plugins.
_TELLS_VERSIONS = f"""
    coalesce(unit, '') IN (
        SELECT coalesce(unit, '') FROM marks
        WHERE mark IN {_MARKS} AND (mark = '{PLUGINS_LOADED}' OR fields['version'] IS NOT NULL)
    )
"""


class _Mark(NamedTuple):
    name: str
    event_id: int
    ts: datetime | None
    host: str | None
    unit: str | None
    manager: str | None
    fields: dict[str, str] | None
    log_begins: datetime | None

    def change(self, kind: str, **what: Any) -> Change:
        return Change(kind, self.event_id, self.ts, self.host, self.unit, **what)


@dataclass
class _Service:
    """What one unit's marks have shown so far."""

    ran: bool = False
    phases: tuple[str, ...] = ()
    """The last two."""
    restart: Change | None = None
    versions: dict[str, tuple[str, Change | None]] = field(default_factory=dict)
    """By mark, with the restart that it followed: a unit's description may keep a version that is long gone."""
    upgraded_to: str | None = None
    plugins: list[str] | None = None

    def read(self, mark: _Mark) -> Iterator[Change]:
        fields = mark.fields or {}
        if self._restarts(mark):
            self.restart = mark.change("restart", after_failure=self.phases == (EXITED, SCHEDULED))
            yield self.restart
        if mark.name in _PHASES:
            self.phases = (*self.phases[-1:], mark.name)
        self.ran = self.ran or mark.name != VERSION
        if version := fields.get("version"):
            yield from self._upgrade(mark, version)
        if mark.name == PLUGINS_LOADED:
            yield from self._plugins(mark, plugin_names(fields.get("plugins")))
        if mark.name == RELOADED:
            yield mark.change("reload", paths=fields.get("paths"))

    def _restarts(self, mark: _Mark) -> bool:
        """The program's own lines count where systemd's are not in the log, and where it restarts in place."""
        if mark.name == STARTING and self.phases:
            return self.phases[-1] not in (STARTED, STARTING)
        if mark.name == STARTING:
            return bool(mark.ts and mark.log_begins and mark.ts - mark.log_begins > _WELL_UNDER_WAY)
        return self.ran if mark.name == STARTED else mark.name == READY and self.phases[-1:] == (READY,)

    def _upgrade(self, mark: _Mark, version: str) -> Iterator[Change]:
        old, its_restart = self.versions.get(mark.name, (version, None))
        self.versions[mark.name] = version, self.restart
        if version not in (old, self.upgraded_to):
            self.upgraded_to = version
            # A version may be logged long after the start that brought it.
            began = self.restart if self.restart and self.restart is not its_restart else mark.change("restart")
            yield replace(began, kind="upgrade", before=old, after=version)

    def _plugins(self, mark: _Mark, new: list[str]) -> Iterator[Change]:
        old, self.plugins = self.plugins, new
        if old is not None and old != new:
            added, removed = sorted({*new} - {*old}), sorted({*old} - {*new})
            yield mark.change("plugins", before=str(len(old)), after=str(len(new)), added=added, removed=removed)


def plugin_names(listed: str | None) -> list[str]:
    return sorted(re.findall(PLUGIN_NAME, listed or ""))


def list_changes(
    db: Connection, scope: Scope, kinds: Sequence[str] = ("upgrade", "plugins"), limit: int | None = None
) -> list[Change]:
    """Oldest first. With a limit, the latest."""
    units = "true" if {"restart", "reload"} & {*kinds} else _TELLS_VERSIONS
    found = [change for change in _changes(db, units) if change.kind in kinds]
    if found and scope != Scope():
        condition, parameters = scope.lines("l")
        parameters["ids"] = [change.event_id for change in found]
        inside = set(read_column(db, "events-in-scope", parameters, condition=condition))
        found = [change for change in found if change.event_id in inside]
    return found if limit is None else found[max(len(found) - limit, 0) :]


def changes_until(
    db: Connection, host: str | None, unit: str | None, manager: str | None, moment: datetime
) -> list[Change]:
    """Those of one unit, oldest first."""
    condition = "".join(f"{name} IS NOT DISTINCT FROM ${name} AND " for name in ("host", "unit", "manager"))
    return _changes(db, f"{condition}ts <= $moment", {"host": host, "unit": unit, "manager": manager, "moment": moment})


def _changes(db: Connection, condition: str, parameters: Parameters = None) -> list[Change]:
    result = db.execute(statement("lifecycle", marks=_MARKS, condition=condition), parameters)
    rows = chain.from_iterable(iter(lambda: result.fetchmany(_AT_A_TIME), []))
    services: dict[tuple[str | None, ...], _Service] = defaultdict(_Service)
    marks = map(_Mark._make, rows)
    found = [change for mark in marks for change in services[mark.host, mark.unit, mark.manager].read(mark)]
    return sorted(found, key=lambda change: (change.ts.timestamp() if change.ts else 0, change.event_id))
