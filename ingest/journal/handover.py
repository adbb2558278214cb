"""Letting journalctl read a journal file that is newer than our reader."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO

import polars as pl

from ...errors import SourceError
from ..batch import Batch, State
from .assembly import merge
from .field_lines import ExportParser
from .header import Header

_CHUNK_BYTES = 16 << 20


def read_with_journalctl(path: Path, header: Header, position: State) -> Iterator[tuple[Batch, State]]:
    cause = f"it uses journal features that journal-scan does not know (flags {header.unknown_flags:#x})"
    remedy = "run `journalctl --file FILE -o export --all` where it was written, and scan the output"
    journalctl = shutil.which("journalctl")
    if not journalctl:
        raise SourceError(f"{cause}, and journalctl is not installed; {remedy}")
    # An open file, because --file takes a pattern and a name may hold `[` or `*`.
    command = [journalctl, "--file=-", "--output=export", "--all", "--no-pager"]
    if "cursor" in position:
        command.append(f"--after-cursor={position['cursor']}")
    with path.open("rb") as file, tempfile.TemporaryFile() as errors:
        with subprocess.Popen(command, stdin=file, stdout=subprocess.PIPE, stderr=errors) as process:
            assert process.stdout
            for batch in _export_batches(process.stdout):
                count = position.get("entries", 0)
                entries = batch.entries.with_columns(line=pl.int_range(pl.len()) + count + 1)
                position = {"entries": count + entries.height, "cursor": _last_cursor(entries, header)}
                yield replace(batch, entries=entries), position
        errors.seek(0)
        complaint = " ".join(errors.read().decode(errors="replace").split())
    if process.returncode and not position:
        raise SourceError(f"{cause}, and journalctl cannot read it either ({complaint}); {remedy}")
    if complaint or process.returncode:
        yield replace(merge([]), notes=(f"journalctl may not have read all of it: {complaint}",)), position


def _export_batches(stream: IO[bytes]) -> Iterator[Batch]:
    parser, rest, final = ExportParser("export"), b"", False
    state: State = {}
    while not final:
        more = stream.read(_CHUNK_BYTES) + stream.readline()
        chunk, final = rest + more, not more.endswith(b"\n")
        parsed = parser.parse(chunk, state, final=final)
        rest, state = chunk[parsed.consumed :], parsed.state
        if parsed.batch.entries.height:
            yield parsed.batch


def _last_cursor(entries: pl.DataFrame, header: Header) -> str:
    return f"s={header.seqnum_id.hex()};i={entries['seqnum'][-1]:x}"
