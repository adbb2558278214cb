import json

import pyarrow.dataset as ds
import pytest

import journal_scan
from journal_scan.reports import export
from support import CAPTURES, FORMATS, ingest, run

pytestmark = pytest.mark.slow


def read_back(folder):
    return ds.dataset(folder, partitioning="hive").to_table()


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    ingest(folder / "store", CAPTURES["mixed-a-5.7"] / "journal.json", FORMATS / "v257/json-all.json")
    ingest(folder / "store", "-", stdin="a paste with no host and no time\n")
    assert run("export", folder / "out", "--db", folder / "store").exit_code == 0
    return folder


@pytest.mark.parametrize("table", ["entries", "events", "occurrences", "findings", "incidents", "marks"])
def test_an_export_read_back_equals_the_table(table, exported):
    with journal_scan.open_store(exported / "store") as store:
        expected = store.arrow(f"FROM {table}")

    found = read_back(exported / "out" / table).select(expected.column_names)

    assert expected.num_rows
    assert sorted(map(repr, found.cast(expected.schema).to_pylist())) == sorted(map(repr, expected.to_pylist()))


def test_folders_are_by_host_and_day(exported):
    assert list((exported / "out/events/host=gw1/day=2026-12-25").glob("*.parquet"))


def test_a_host_name_cannot_leave_the_folder(tmp_path):
    entry = '{"__REALTIME_TIMESTAMP":"1778400000000000","_HOSTNAME":"../../x y","MESSAGE":"hello"}\n'

    run("export", tmp_path / "a/out", "-", stdin=entry)

    assert read_back(tmp_path / "a/out/entries")["host"].to_pylist() == ["../../x y"]
    assert read_back(tmp_path / "a/out/findings").num_rows == 0
    assert [path.name for path in (tmp_path / "a").iterdir()] == ["out"]


def test_more_hosts_than_open_files_lose_no_row(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "_ROWS_PER_BATCH", 2048)
    logged = [(f"wéb {number % 100}", f"line {number}") for number in range(5000)]
    entries = (
        {"__REALTIME_TIMESTAMP": "1778400000000000", "_HOSTNAME": host, "MESSAGE": said} for host, said in logged
    )
    (tmp_path / "log.json").write_text("".join(json.dumps(entry) + "\n" for entry in entries))

    run("export", tmp_path, tmp_path / "log.json")

    found = read_back(tmp_path / "entries").sort_by("id")
    assert list(zip(found["host"].to_pylist(), found["message"].to_pylist(), strict=True)) == logged
    assert list(tmp_path.glob("entries/*/*/part-1.parquet"))


def test_an_export_replaces_an_earlier_one_and_nothing_else(tmp_path):
    run("export", tmp_path / "out", "--demo")
    run("export", tmp_path / "out", "-", stdin="one line\n")
    (tmp_path / "mine/events").mkdir(parents=True)

    assert read_back(tmp_path / "out/events").num_rows == 1
    assert run("export", tmp_path / "mine", "--demo").exit_code == 2


def test_a_redacted_export_holds_no_chat_id_or_host(tmp_path):
    assert run("export", tmp_path, "--demo", "--redact").exit_code == 0

    for table in ("entries", "events", "findings", "incidents"):
        text = str(read_back(tmp_path / table).to_pylist())
        assert ("5550001" in text, "gw1" in text, "telegram" in text) == (False, False, True)
