"""A growing log of real failures, under the shipped rules: settling its old hits changes nothing that is stored."""

import random
import re
from datetime import UTC, datetime, timedelta

import pytest

import journal_scan
from journal_scan.analysis.findings import settling
from journal_scan.analysis.loading import units
from journal_scan.ingest import stream_source
from settling_support import assert_same_tables, settle_small_stores
from support import CAPTURES, ingest, sql

pytestmark = pytest.mark.slow

HOUR = 3600
START = datetime(2026, 10, 1, tzinfo=UTC)
SCENES = ("crash-loop-5.7", "port-in-use-5.7", "config-invalid-5.7", "heap-oom-5.7", "provider-429-5.7")


def turn(number, lasts, says):
    """One life of a service that is restarted when it fails, as offsets in seconds and lines."""
    yield 0, "systemd[1]: Started shop.service - Shop."
    yield lasts, f"shop[{number + 1000}]: {says}"
    yield lasts, "systemd[1]: shop.service: Main process exited, code=exited, status=1/FAILURE"
    yield lasts, "systemd[1]: shop.service: Failed with result 'exit-code'."
    yield lasts + 40, f"systemd[1]: shop.service: Scheduled restart job, restart counter is at {number + 1}."


def loop(chance, until):
    reasons = ["Error: listen EADDRINUSE: address already in use :::3000", "FATAL: role shop does not exist"]
    at, number = 0, 0
    while at < until:
        if chance.random() < 0.004:
            reasons.reverse()
        lasts = chance.choice([400, 2000]) if chance.random() < 0.01 else chance.choice([1, 2])
        yield from ((at + offset, text) for offset, text in turn(number, lasts, reasons[0]))
        at, number = at + lasts + 41, number + 1


def scene(name, at):
    lines = (CAPTURES[name] / "journal.short-iso-precise.txt").read_text("utf-8")
    entries = [
        (datetime.fromisoformat(stamp), text)
        for stamp, text in re.findall(r"^(\d{4}-\S+) \S+ (.*(?:\n .*)*)", lines, re.MULTILINE)
    ]
    return [(at + (time - entries[0][0]).total_seconds(), text) for time, text in entries]


def rows_of(reader):
    return lambda query: reader.sql(query).rows()


def grow_and_compare(folder, monkeypatch, entries, ends):
    log, stores = folder / "journal.txt", {1: folder / "settling.duckdb", 10**9: folder / "whole.duckdb"}
    entries = sorted(entries, key=lambda entry: entry[0])
    for end in ends:
        stamped = ((START + timedelta(seconds=at), text) for at, text in entries if at <= end)
        log.write_text("".join(f"{time.isoformat(timespec='microseconds')} gw1 {text}\n" for time, text in stamped))
        for least_hits, store in stores.items():
            monkeypatch.setattr(settling, "LEAST_HITS", least_hits)
            ingest(store, log)
        with journal_scan.open_store(stores[1]) as one, journal_scan.open_store(stores[10**9]) as other:
            assert_same_tables(rows_of(one), rows_of(other))


def test_a_loop_that_goes_on_is_mended_and_stays_well(tmp_path, monkeypatch):
    resumed = settle_small_stores(monkeypatch)
    turns = [(n * 42 + offset, text) for n in range(500) for offset, text in turn(n, 1, "FATAL: no such role")]
    mended = [(21_000, "systemd[1]: Started shop.service - Shop.")]
    well = [(at, "shop[9]: order placed") for at in range(21_060, 40_000, 60)]

    grow_and_compare(tmp_path, monkeypatch, turns + mended + well, [15_000, 15_050, 20_000, 22_000, 23_000, 40_000])

    with journal_scan.open_store(tmp_path / "settling.duckdb") as store:
        assert store.sql("SELECT status, restarts FROM incidents").rows() == [("recovered", 500)]
    # All but the first analysis, and the one that saw it mended.
    assert len(resumed) == 4


@pytest.mark.parametrize("seed", range(2))
def test_an_uneven_loop_beside_a_gateway_that_fails(seed, tmp_path, monkeypatch):
    resumed, chance = settle_small_stores(monkeypatch), random.Random(seed)
    ends = [4 * HOUR]
    for _ in range(7):
        ends.append(ends[-1] + chance.choice([20, 600, HOUR, 3 * HOUR]))
    entries = list(loop(chance, ends[-1]))
    for _ in range(3):
        entries += scene(chance.choice(SCENES), chance.randrange(ends[-1]))

    grow_and_compare(tmp_path, monkeypatch, entries, ends)

    assert resumed


@pytest.mark.parametrize(
    ("old", "new", "unit"),
    [
        ("gw1 api[7]: listening", ["gw1 systemd[1]: api.service: Failed with result 'exit-code'."], "api.service"),
        (
            "gw1 systemd[1]: Started Web API.",
            ["gw1 systemd[1]: shop.service: Deactivated successfully.", "gw1 systemd[1]: Stopped Web API."],
            "shop.service",
        ),
        (
            "gw2 systemd[1]: Failed with result 'exit-code'.",
            ["gw2 systemd[1]: data.mount: Deactivated successfully."],
            "data.mount",
        ),
    ],
    ids=["a service that is named at last", "a description that is paired at last", "a host that speaks again"],
)
def test_an_old_line_gets_its_unit_from_one_that_comes_far_later(old, new, unit, tmp_path, monkeypatch):
    monkeypatch.setattr(units, "_RECENT_LINES", 10)
    monkeypatch.setattr(stream_source, "HEAD_BYTES", 1024)  # Or the file would be read again whole.
    log, store = tmp_path / "journal.txt", tmp_path / "store.duckdb"
    lines = [old, *(f"gw1 {text}" for number in range(19) for _, text in turn(number, 1, "FATAL: no such role"))]
    for texts in (lines, lines + new):
        log.write_text("".join(f"2026-10-01T00:00:00+00:00 {text}\n" for text in texts))
        ingest(store, log)

    assert sql("SELECT unit FROM events WHERE id = 1", "--db", store) == [{"unit": unit}]
