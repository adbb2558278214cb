"""Helpers for the tests of the structured journal readers."""

import base64
import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import polars as pl
import zstandard

from journal_scan.ingest.batch import Batch
from journal_scan.ingest.journal.assembly import merge
from journal_scan.ingest.journal.binary import JournalFile
from journal_scan.ingest.journal.forms import recognise
from support import FORMATS

EXPECTED = json.loads((FORMATS / "expected.json").read_text())
BINARY_FIXTURES = sorted(path.name.removesuffix(".journal.zst") for path in (FORMATS / "journal").iterdir())
Fields = dict[str, str]


def parse(data: bytes, cuts: Iterable[int] = ()) -> Batch:
    """Read as the pipeline does, ending a chunk at the first newline from each cut on."""
    parser = recognise(data[: 256 << 10])
    assert parser
    batches, state, start = [], {}, 0
    for end in sorted({data.find(b"\n", cut) + 1 for cut in cuts} - {0}):
        parsed = parser.parse(data[start:end], state, final=False)
        batches.append(parsed.batch)
        state, start = json.loads(json.dumps(parsed.state)), start + parsed.consumed
    parsed = parser.parse(data[start:], state, final=True)
    assert start + parsed.consumed == len(data)
    return merge([*batches, parsed.batch])


def unpacked(fixture: str) -> bytes:
    with zstandard.open(FORMATS / f"journal/{fixture}.journal.zst", "rb") as file:
        return file.read()


def read_journal(path: Path, position: dict | None = None) -> tuple[Batch, dict]:
    batches, position = [], position or {}
    with JournalFile(path) as journal:
        for batch, after in journal.read(position):
            batches.append(batch)
            position = json.loads(json.dumps(after))
    return merge(batches), position


def fields_of(batch: Batch) -> list[Fields]:
    """Each entry's fields, as the view `entries` rebuilds them."""
    rebuilt = []
    for entry in batch.entries.with_columns(pl.col("ts").to_physical()).iter_rows(named=True):
        fields = {} if entry["field_set"] is None else json.loads(batch.field_sets[entry["field_set"]])
        fields |= json.loads(entry["own_fields"] or "{}")
        columns = {"MESSAGE": "message", "__REALTIME_TIMESTAMP": "ts", "__MONOTONIC_TIMESTAMP": "monotonic"}
        fields |= {name: str(entry[column]) for name, column in columns.items() if entry[column] is not None}
        if entry["xor_hash"] is not None:
            cursor = "i={seqnum:x};b={boot_id};m={monotonic:x};t={ts:x};x={xor_hash:x}".format(**entry)
            fields["__CURSOR"] = f"s={fields.pop('__SEQNUM_ID')};{cursor}"
        rebuilt.append(fields)
    return rebuilt


def exported_fields(export: bytes) -> list[Fields]:
    """The same from `journalctl -o export`, by the plainest reading of that format."""
    entries, fields, seen, at = [], {}, Counter(), 0
    while at < len(export):
        end = export.index(b"\n", at)
        raw_name, equals, value = export[at:end].partition(b"=")
        if not raw_name:
            entries.append({name: text for name, text in fields.items() if not name.startswith("__SEQNUM")})
            fields, seen, at = {}, Counter(), end + 1
            continue
        if not equals:
            size = int.from_bytes(export[end + 1 : end + 9], "little")
            value, end = export[end + 9 : end + 9 + size], end + 9 + size
        name, at = raw_name.decode(), end + 1
        seen[name] += 1
        key = name if seen[name] == 1 else f"{name}#{seen[name]}"
        text = value.decode(errors="replace")
        if text.encode() != value:
            fields[f"{key}#base64"] = base64.b64encode(value).decode()
        if text.encode() == value or key == "MESSAGE":
            fields[key] = text
    return entries


def assert_true_entries(batch: Batch, messages_lost: Iterable[int] = ()) -> None:
    """The batch holds the 64 entries of expected.json, but for the messages that its form cannot hold."""
    found = batch.entries.with_columns(pl.col("ts").to_physical()).to_dicts()
    assert batch.unparsed == 0
    for entry, true in zip(found, EXPECTED["entries"], strict=True):
        assert (entry["ts"], entry["monotonic"]) == (true["realtime_us"], true["monotonic_us"])
        for column in ("boot_id", "host", "pid", "priority"):
            assert entry[column] == true[column]
        assert entry["identifier"] == true["identifier"] or true["identifier"] is None
        assert (entry["message"] != true["message"]) == (true["n"] in messages_lost)


def json_lines(*entries: dict) -> bytes:
    """Entries as `journalctl -o json` writes them, a second apart."""
    stamped = ({"__REALTIME_TIMESTAMP": f"{1_800_000_000 + n}000000"} | entry for n, entry in enumerate(entries))
    return "".join(json.dumps(entry, separators=(",", ":"), ensure_ascii=False) + "\n" for entry in stamped).encode()
