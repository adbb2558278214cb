"""Upgrades, changes of plugins, restarts and config reloads, as the marks show them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import polars as pl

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
from ..store.frames import Connection, Parameters, fetch_frame
from .model import Change
from .scope import Scope
from .statements import read_column, statement

_PHASES = (STARTED, EXITED, SCHEDULED, STARTING, READY)
_MARKS = (*_PHASES, PLUGINS_LOADED, STOPPED, VERSION, RELOADED)
# A program that starts this far into a log which has no mark of an earlier life was running when the log began.
_WELL_UNDER_WAY = timedelta(minutes=2)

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
    version: str | None
    plugins: str | None
    paths: str | None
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
        if self._restarts(mark):
            self.restart = mark.change("restart", after_failure=self.phases == (EXITED, SCHEDULED))
            yield self.restart
        if mark.name in _PHASES:
            self.phases = (*self.phases[-1:], mark.name)
        self.ran = self.ran or mark.name != VERSION
        if mark.version:
            yield from self._upgrade(mark, mark.version)
        if mark.name == PLUGINS_LOADED:
            yield from self._plugins(mark, plugin_names(mark.plugins))
        if mark.name == RELOADED:
            yield mark.change("reload", paths=mark.paths)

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
    marks = _marks(db, "true") if {"restart", "reload"} & {*kinds} else _eventful(_marks(db, _TELLS_VERSIONS))
    found = [change for change in _changes(marks) if change.kind in kinds]
    if found and scope != Scope():
        condition, parameters = scope.lines("l")
        parameters["ids"] = [change.event_id for change in found]
        inside = set(read_column(db, "events-in-scope", parameters, condition=condition))
        found = [change for change in found if change.event_id in inside]
    return found if limit is None else found[max(len(found) - limit, 0) :]


def changes_until(
    db: Connection, host: str | None, unit: str | None, manager: str | None, moment: datetime
) -> list[Change]:
    """One unit's last change and its upgrades, among others, oldest first."""
    condition = "".join(f"{name} IS NOT DISTINCT FROM ${name} AND " for name in ("host", "unit", "manager"))
    parameters = {"host": host, "unit": unit, "manager": manager, "moment": moment}
    return _changes(_eventful(_marks(db, f"{condition}ts <= $moment", parameters)))


def _marks(db: Connection, condition: str, parameters: Parameters = None) -> pl.DataFrame:
    marks = fetch_frame(db, statement("lifecycle", marks=_MARKS, condition=condition), parameters)
    return marks[marks.select(pl.arg_sort_by("ts", "event_id", "name", nulls_last=True)).to_series()]


def _eventful(marks: pl.DataFrame) -> pl.DataFrame:
    """Without the turns of a loop. A life is kept if it is the last or says something new, and so is the one before."""
    name, life, says = pl.col("name"), pl.col("life"), pl.col("says")
    lives = marks.select(
        "name", service=pl.struct("host", "unit", "manager").hash(), says=pl.struct("version", "plugins").hash()
    ).with_columns(life=(name == STARTED).cum_sum().over("service"))
    tells = says.ne_missing(says.shift()).over("service", "name") | (life == life.max().over("service"))
    kept = lives.filter(tells).select("service", life=pl.concat_list(life, life.clip(1) - 1)).explode("life")
    return marks[lives.with_row_index().join(kept, on=["service", "life"], how="semi")["index"].sort()]


def _changes(marks: pl.DataFrame) -> list[Change]:
    services: dict[tuple[str | None, ...], _Service] = defaultdict(_Service)
    each = map(_Mark._make, marks.iter_rows())
    found = [change for mark in each for change in services[mark.host, mark.unit, mark.manager].read(mark)]
    return sorted(found, key=lambda change: (change.ts.timestamp() if change.ts else 0, change.event_id))
