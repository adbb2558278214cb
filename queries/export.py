"""The tables of an export, each with the day that it is partitioned by."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..store.frames import Connection, fetch_value
from .masking import Mask
from .results import Result
from .statements import statement

TABLES = {
    "entries": ("entries", "ts"),
    "events": ("events", "ts"),
    "occurrences": ("(SELECT o.*, f.host FROM occurrences o JOIN stored.findings f ON f.id = o.finding_id)", "ts"),
    "findings": ("findings", "first"),
    "incidents": ("incidents", "start"),
    "marks": ("marks", "ts"),
}


@dataclass(frozen=True)
class Table:
    name: str
    rows: Result
    has_hosts: bool


def exported_tables(db: Connection, mask: Mask | None) -> Iterator[Table]:
    for name, (source, time) in TABLES.items():
        has_hosts = fetch_value(db, f"SELECT count(host) > 0 FROM {source}")
        # A mask knows a secret by its key in a map.
        source = f"({statement('export-entries')})" if name == "entries" and not mask else source
        query = f"SELECT *, coalesce(strftime(timezone('UTC', {time}), '%Y-%m-%d'), 'unknown') AS day FROM {source}"
        yield Table(name, Result(db.sql(query), mask), has_hosts)
