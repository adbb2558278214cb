"""Runs rules over hand-made events, with no reader in between."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import polars as pl
import pytest

from journal_scan.analysis.findings.advice import write_advice
from journal_scan.analysis.findings.deriving import derive
from journal_scan.common.columns import TIMESTAMP
from journal_scan.rules.loading import read_rules
from journal_scan.rules.model import RuleSet
from journal_scan.rules.tagging import tag
from journal_scan.store.database import Store
from journal_scan.store.frames import fetch_rows, insert

START = datetime(2026, 5, 10, 7, tzinfo=UTC)
TEXT_COLUMNS = (
    "text",
    "level",
    "host",
    "boot_id",
    "unit",
    "identifier",
    "program",
    "logged_by",
    "manager",
    "subsystem",
)
COLUMNS = {
    **dict.fromkeys((*TEXT_COLUMNS, "channel", "session", "run_id"), pl.String),
    **dict.fromkeys(("id", "line", "source_id", "pid", "priority"), pl.Int64),
    "ts": TIMESTAMP,
}
DEFAULTS = {"host": "gw1", "unit": "app.service", "pid": 7, "source_id": 1, "level": "info"}


class Engine:
    """A store and rules. A line is its text, or a mapping of columns in which `at` is seconds, or None for no clock."""

    def __init__(self, ruleset: RuleSet, *, grows: bool = False) -> None:
        self.ruleset, self._grows = ruleset, grows
        self.store = Store.throwaway()
        self.deadline: float | None = None
        self._count = 0

    def add(self, *lines: str | dict[str, Any], now: float | None = None) -> "Engine":
        rows = []
        for line in lines:
            self._count += 1
            row = DEFAULTS | {"at": self._count} | ({"text": line} if isinstance(line, str) else line)
            ts = None if row["at"] is None else START + timedelta(seconds=row["at"])
            rows.append(row | {"id": self._count, "line": self._count, "ts": ts})
        journal = {f"field:{name}": pl.String for name in self.ruleset.journal_fields}
        events = pl.DataFrame(rows, schema=COLUMNS | journal)
        with self.store.writing() as db:
            insert(db, "stored.lines", events.select(*COLUMNS))
            insert(db, "stored.hits", tag(self.ruleset, events))
            moment = None if now is None else START + timedelta(seconds=now)
            deadline = derive(db, self.ruleset, moment, grows=self._grows).deadline
            write_advice(db, self.ruleset)
        self.deadline = deadline and (deadline - START).total_seconds()
        return self

    def execute(self, sql: str) -> "Engine":
        with self.store.writing() as db:
            db.execute(sql)
        return self

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        with self.store.reading() as db:
            return [tuple(row.values()) for row in fetch_rows(db, sql)]

    def findings(self, columns: str) -> list[Any]:
        """These columns of each finding: a tuple, or the bare value where one column is asked for."""
        return [row if len(row) > 1 else row[0] for row in self.rows(f"SELECT {columns} FROM findings ORDER BY id")]

    def evidence(self) -> list[list[int]]:
        """The ids of each finding's events, which are the lines' positions from 1."""
        query = "SELECT list(event_id ORDER BY event_id) FROM occurrences GROUP BY finding_id ORDER BY finding_id"
        return [events for (events,) in self.rows(query)]


@pytest.fixture
def load(tmp_path: Path) -> Callable[[str], RuleSet]:
    """Load one rule file, site.yaml, and no shipped pack."""

    def from_text(text: str) -> RuleSet:
        (tmp_path / "site.yaml").write_text(text)
        return read_rules([tmp_path / "site.yaml"])

    return from_text


@pytest.fixture
def engine(load: Callable[[str], RuleSet]) -> Iterator[Callable[..., Engine]]:
    engines: list[Engine] = []

    def with_rules(text: str, *, grows: bool = False) -> Engine:
        engines.append(Engine(load(text), grows=grows))
        return engines[-1]

    yield with_rules
    for each in engines:
        each.store.close()
