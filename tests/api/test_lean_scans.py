"""A scan that only reports reads less, and small files are read together. Neither may change an answer."""

import json

import pytest

import journal_scan
from journal_scan.analysis.loading import tagging
from journal_scan.common import columns
from journal_scan.ingest import joint
from journal_scan.ingest.journal import json_wanted, slices
from journal_scan.ingest.journal.json_form import JsonParser
from support import CAPTURES, FORMATS, ROOT, dump, ingest

pytestmark = pytest.mark.slow

MIXED = CAPTURES["mixed-a-5.7"]
BY_FIELD = "id: by-field\nmatch: {contains: ready, journal: {_SYSTEMD_INVOCATION_ID: '*'}}\n"
BY_SQL = "id: by-sql\nmatch: {sql: \"SELECT event_id FROM entries WHERE fields['_CMDLINE'] LIKE '%node%' LIMIT 1\"}\n"


def both_ways(source, **options):
    with journal_scan.diagnose([source], **options) as whole:
        return journal_scan.scan([source], **options).to_dict(), whole.report().to_dict()


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (MIXED / "system.journal.zst", {}),
        (MIXED / "system.journal.zst", {"units": "app.slice", "facilities": "daemon"}),
        (MIXED / "journal.json", {}),
        (MIXED / "journal.json", {"units": "app.slice", "facilities": "daemon", "boot": "0"}),
        (ROOT / "samples/web-stack/journal.json", {"matches": "_GID=1000"}),
    ],
)
def test_the_report_is_the_same_with_few_fields_as_with_all(source, options, monkeypatch):
    monkeypatch.setattr(slices, "_LEAST_BY_KIND", 1)
    monkeypatch.setattr(json_wanted, "LEAST_LINES", 1)

    lean, whole = both_ways(source, **options)

    assert lean == whole
    assert lean["incidents"]


@pytest.mark.parametrize("rule", [BY_FIELD, BY_SQL])
def test_a_rule_still_sees_the_fields_that_it_names(rule, tmp_path, monkeypatch):
    monkeypatch.setattr(json_wanted, "LEAST_LINES", 1)
    (tmp_path / "rule.yaml").write_text(rule)

    report = journal_scan.scan([MIXED / "journal.json"], rules=[tmp_path / "rule.yaml"]).to_dict()

    assert [finding for finding in report["findings"] if finding["rule"].startswith("by-")]


@pytest.mark.parametrize("path", sorted([*FORMATS.glob("**/*.journal*"), MIXED / "system.journal.zst"]), ids=str)
def test_entries_read_by_their_kind_have_the_columns_of_those_read_whole(path, tmp_path, monkeypatch):
    import polars as pl
    import zstandard

    from journal_scan.ingest.journal.binary import JournalFile

    monkeypatch.setattr(slices, "_LEAST_BY_KIND", 1)
    plain = tmp_path / "plain.journal"
    with zstandard.open(path) if path.suffix == ".zst" else path.open("rb") as file:
        plain.write_bytes(file.read())

    def entries(wanted):
        with JournalFile(plain) as journal:
            return pl.concat(batch.entries for batch, _ in journal.read({}, wanted)).drop("field_set", "own_fields")

    assert entries(frozenset()).equals(entries(None))


def json_entries(chunk, wanted):
    batch = JsonParser("json").reading(wanted).parse(chunk, {}, final=True).batch
    return batch.entries.drop("field_set", "own_fields").rows(), batch.notes, batch.unparsed


@pytest.mark.parametrize("path", sorted([*FORMATS.glob("*/json.json"), *FORMATS.glob("*/json-all.json")]), ids=str)
def test_json_read_by_its_wanted_fields_has_the_columns_of_that_read_whole(path, monkeypatch):
    read, kinds_in = [], json_wanted.kinds_in
    monkeypatch.setattr(json_wanted, "LEAST_LINES", 1)
    monkeypatch.setattr(json_wanted, "kinds_in", lambda sets: read.append(sets) or kinds_in(sets))

    assert json_entries(path.read_bytes(), frozenset()) == json_entries(path.read_bytes(), None)
    assert read


@pytest.mark.parametrize(
    "member",
    [
        *(
            b'"MESSAGE":%b' % value
            for value in (b"[104,105]", b'["a","b"]', b"77.0", b"\t[104]", b"-0", b"null", b"true", b"7", b'{"a":1}')
        ),
        *(b'"MESSAGE":"%b"' % text for text in (b"\\ud800", b"\\ud83d\\ude00", b"a\tb", b"\xff", b"\\u0000", b"")),
        b'"MESSAGE" : [104,105]',
        b'"MESSAGE":"a","MESSAGE":"b"',
        b'"MESSAGE":"a","OTHER":null',
        b'"MESSAGE":"a"}{"MESSAGE":"b"',
        b'"MESSAGE":"cut off',
        b'"PRIORITY":"3"',
    ],
    ids=repr,
)
def test_an_odd_record_is_read_alike_with_few_fields_and_with_all(member, monkeypatch):
    monkeypatch.setattr(json_wanted, "LEAST_LINES", 1)
    usual = (MIXED / "journal.json").read_bytes().partition(b"\n")[0] + b"\n"
    chunk = usual + b'{"__REALTIME_TIMESTAMP":"1778400000000000",%b}\n' % member + usual

    assert json_entries(chunk, frozenset()) == json_entries(chunk, None)


@pytest.mark.parametrize("source", [MIXED / "journal.json", MIXED / "journal.short.txt", ROOT / "samples/web-stack"])
def test_what_saves_memory_in_a_storm_changes_no_table(source, tmp_path, monkeypatch):
    monkeypatch.setattr(tagging, "_MOSTLY_DISTINCT", 0)
    ingest(tmp_path / "plain", source)
    monkeypatch.setattr(tagging, "_MOSTLY_DISTINCT", 1)
    monkeypatch.setattr(columns, "_WORTH_COMPACTING", 1)
    ingest(tmp_path / "saving", source)

    assert dump(tmp_path / "saving") == dump(tmp_path / "plain")


def test_a_rule_that_asks_for_the_pid_tells_equal_lines_apart(tmp_path):
    (tmp_path / "rule.yaml").write_text("id: by-pid\nmatch: {contains: tick, where: pid = 107}\n")
    log = "".join(f"2026-05-10T07:00:{n:02}+00:00 gw1 shop[{100 + n}]: tick\n" for n in range(20))
    (tmp_path / "log").write_text(log)

    with journal_scan.diagnose([tmp_path / "log"], rules=[tmp_path / "rule.yaml"]) as diagnosis:
        assert diagnosis.sql("SELECT pid FROM events WHERE rule = 'by-pid'").rows() == [(107,)]


def cut_up(source, folder, size):
    folder.mkdir()
    lines = source.read_text().splitlines(keepends=True)
    for number, start in enumerate(range(0, len(lines), size)):
        (folder / f"{number:03}.log").write_text("".join(lines[start : start + size]))
    return folder


@pytest.mark.parametrize("name", ["journal.json", "journal.short-iso-precise.txt", "journal.short.txt"])
def test_many_small_files_give_what_one_does_and_are_parsed_together(name, tmp_path, monkeypatch):
    recognised, recognise = [], joint.recognise
    monkeypatch.setattr(joint, "recognise", lambda *given: recognised.append(given) or recognise(*given))
    whole = tmp_path / "whole.log"
    whole.write_text("".join(line for line in (MIXED / name).read_text().splitlines(True) if line[0] != " "))
    folder = cut_up(whole, tmp_path / "parts", 7)

    ingest(tmp_path / "many", folder)
    assert len(recognised) == 1
    ingest(tmp_path / "one", whole)

    assert dump(tmp_path / "many") == dump(tmp_path / "one")
    with journal_scan.open_store(tmp_path / "many") as store:
        assert store.sql("SELECT max(line), count(DISTINCT source_id) > 10 FROM entries").rows() == [(7, True)]


def test_small_files_that_repeat_each_other_or_grow_are_stored_once(tmp_path):
    lines = (MIXED / "journal.json").read_text().splitlines(keepends=True)
    folder = tmp_path / "parts"
    folder.mkdir()
    for name, (start, stop) in {"a": (0, 20), "b": (15, 30), "c": (30, 40), "d": (50, 60)}.items():
        (folder / f"{name}.json").write_text("".join(lines[start:stop]))
    assert "50 " in ingest(tmp_path / "store", folder).stdout

    (folder / "c.json").write_text("".join(lines[30:50]))
    ingest(tmp_path / "store", folder)

    with journal_scan.open_store(tmp_path / "store") as store:
        stored = store.sql("SELECT fields['__CURSOR'] AS cursor FROM entries")["cursor"].sort().to_list()
    assert stored == sorted(json.loads(line)["__CURSOR"] for line in lines[:60])
