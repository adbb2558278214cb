"""Where a throwaway store lies, and DuckDB's share of the memory. Neither may change an answer."""

import tempfile
from contextlib import closing

import duckdb
import pytest

import journal_scan
from journal_scan.api.request import Purpose, Request
from journal_scan.api.session import open_session
from journal_scan.store import share, throwaway
from journal_scan.store.database import Store
from journal_scan.store.frames import fetch_frame, fetch_value
from support import CAPTURES, run

MIXED = CAPTURES["mixed-a-5.7"] / "journal.json"


@pytest.mark.parametrize(("least_free", "in_file"), [(0, True), (2**62, False)], ids=["room", "no room"])
def test_it_uses_only_a_disk_with_room_and_leaves_no_name_there(least_free, in_file, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(throwaway, "LEAST_FREE_BYTES", least_free)

    with closing(Store.throwaway(for_a_log=True)) as store:
        with store.writing() as db:
            db.execute("INSERT INTO stored.lines (id, source_id, line) SELECT range, 1, range FROM range(100_000)")
        with store.reading() as db:
            path = fetch_value(db, "SELECT path FROM duckdb_databases() WHERE database_name = 'memory'")
            assert (path is not None, fetch_value(db, "SELECT count(*) FROM entries")) == (in_file, 100_000)
        assert [file for file in tmp_path.rglob("*") if file.is_file()] == []


@pytest.mark.slow
@pytest.mark.parametrize("megabytes", [3, 7, 11])
def test_an_analysis_that_runs_short_of_memory_gets_more_and_finds_the_same(megabytes, monkeypatch):
    expected = journal_scan.scan([MIXED]).to_dict()
    grown, grow = [], share.Share.grow
    monkeypatch.setattr(share.Share, "grow", lambda self: grown.append(self) or grow(self))
    monkeypatch.setattr(share, "SMALL_MEGABYTES", megabytes)

    assert journal_scan.scan([MIXED]).to_dict() == expected
    assert grown


def test_a_query_that_runs_short_after_its_first_rows_says_so_as_any_other():
    db = duckdb.connect(config={"memory_limit": "20MB", "threads": 1})

    with pytest.raises(duckdb.OutOfMemoryException):
        fetch_frame(
            db, "SELECT repeat('x', CASE WHEN range = 2_999_999 THEN 50_000_000 ELSE 1 END) FROM range(3_000_000)"
        )


def test_a_rule_whose_sql_needs_more_than_all_the_memory_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("JOURNAL_SCAN_MEMORY", "100MB")
    rule = tmp_path / "greedy.yaml"
    rule.write_text("id: greedy\nmatch: {sql: 'SELECT len(list(range)) AS n FROM range(100_000_000)'}\n")

    result = run("--demo", "--rules", rule)

    assert result.exit_code == 2
    assert "Out of memory" in result.stderr and "greedy.yaml" in result.stderr


def test_a_query_has_the_whole_share_and_cannot_change_it():
    with journal_scan.diagnose([MIXED]) as diagnosis:
        assert diagnosis.sql("SELECT current_setting('memory_limit')").item() == "305.1 MiB"
    for statement in ("SET memory_limit = '9GB'", "PRAGMA memory_limit = '9GB'", "RESET memory_limit"):
        assert run("sql", statement, "--demo").exit_code == 2
        assert run("sql", f"EXPLAIN ANALYZE {statement}", "--demo").exit_code == 2


@pytest.mark.slow
def test_one_that_is_followed_does_not_keep_what_each_analysis_replaced(tmp_path):
    log, lines = tmp_path / "log.json", MIXED.read_text().splitlines(keepends=True)
    log.write_text("".join(lines))
    failure = next(line for line in lines if "Main process exited" in line)
    held = (
        "SELECT estimated_size / (SELECT count(*) FROM occurrences) FROM duckdb_tables WHERE table_name = 'occurrences'"
    )

    with open_session(Request(sources=(str(log),)), purpose=Purpose.WATCH) as session:
        for number in range(4):
            with log.open("a") as file:
                file.write(failure.replace(";i=", f";i=f{number}"))
            assert session.refresh()
        with session.store.reading() as db:
            assert fetch_value(db, held) < 3
