"""The Python API: `journal_scan.scan` and `journal_scan.open_store`."""

from collections.abc import Iterable
from datetime import datetime
from os import PathLike, fspath
from pathlib import Path

from ..reports.report import Report, build_report
from .request import Request
from .session import open_session

StrPath = str | PathLike[str]


def scan(
    sources: Iterable[StrPath] | StrPath = (),
    *,
    state_dir: StrPath | None = None,
    db: StrPath | None = None,
    since: str | datetime | None = None,
    until: str | datetime | None = None,
    units: Iterable[str] | str = (),
    boot: str | int | None = None,
    tz: str | None = None,
    year: int | None = None,
    rules: Iterable[StrPath] | StrPath = (),
) -> Report:
    """Diagnose the sources, as `journal-scan` does. With none, this machine's journal, or the store `db` alone."""
    request = Request(
        sources=tuple(map(fspath, _several(sources))),
        db=Path(db) if db else None,
        since=since,
        until=until,
        units=tuple(map(str, _several(units))),
        boot=None if boot is None else str(boot),
        tz=tz,
        year=year,
        state_dir=Path(state_dir) if state_dir else None,
        rules=tuple(map(Path, _several(rules))),
    )
    with open_session(request) as session:
        return build_report(session.store, session.rules, session.reading)


def _several(values: Iterable[StrPath] | StrPath) -> Iterable[StrPath]:
    return [values] if isinstance(values, str | PathLike) else values
