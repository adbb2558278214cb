"""`journalctl -o json`, `json-pretty`, `json-seq` and `json-sse`, and what jq makes of them: cut into records."""

import re
from dataclasses import dataclass

import polars as pl

from ..batch import Oversized
from ..limits import MAX_ENTRY_BYTES
from .fields import FIELD_NAME, LEFT_OUT
from .json_records import read_records
from .json_wanted import read_wanted
from .lines import LineParser, Read, check_entry_size, numbered_lines

_OPENS = r'^\[?\s*\{\s*(?:"|$)'
_CLOSES = r'(?:^|["\]\dle}]\s*)\}\s*[,\]]?\s*$'
_BYTE_ARRAY = re.compile(rb'"(%b)"\s*:\s*\[[\s0-9,]*+\Z' % FIELD_NAME.encode())
_NEARLY_TOO_LONG = MAX_ENTRY_BYTES * 3 // 4
"""The next chunk could take an entry past the limit."""


@dataclass(frozen=True)
class JsonParser(LineParser):
    def oversized(self, unconsumed: bytes) -> Oversized | None:
        found = _BYTE_ARRAY.search(unconsumed) if len(unconsumed) > _NEARLY_TOO_LONG else None
        return Oversized(found.start(), b"]", b'"%b":"%b"' % (LEFT_OUT.encode(), found[1])) if found else None

    def read(self, chunk: bytes, *, final: bool) -> Read:
        lines = numbered_lines(chunk)
        text = lines["text"]
        if (text.str.starts_with('{"') & text.str.ends_with("}")).all():
            quick, left = ([], lines) if self.wanted is None else read_wanted(chunk, lines, self.wanted)
            batches, rejected = read_records(left, self.wanted)
            return Read(quick + batches, lines.filter(pl.col("line").is_in(rejected.implode())), lines.height)
        done = _with_records(lines, final=final)
        records = done.drop_nulls("record").group_by("record", maintain_order=True).agg("part")
        records = records.select(line="record", text=pl.col("part").list.join("").str.strip_chars_end(", \t"))
        check_entry_size(records.select(pl.col("text").str.len_bytes().max()).item() or 0)
        batches, rejected = read_records(records, self.wanted)
        strays = done.filter(pl.col("record").is_null() | pl.col("record").is_in(rejected.implode()))
        return Read(batches, strays.select("line", "text"), done.height, lines.height - done.height)


def _with_records(lines: pl.DataFrame, *, final: bool) -> pl.DataFrame:
    """The lines that are done with, each with the line at which its `record` opens and its `part` of that record."""
    bare = pl.col("bare")
    opened = pl.when("opens").then("line").forward_fill()
    closed = pl.when("closes").then("line").forward_fill().shift().fill_null(0)
    # A line that a terminal wrapped may go on with a space. Pretty JSON has its brace alone on a line.
    wrapped = pl.when("opens").then(bare.str.contains('"', literal=True)).forward_fill()
    lines = (
        lines.with_columns(bare=pl.col("text").str.strip_chars_start(" \t>\x1e").str.strip_prefix("data: "))
        .with_columns(opens=bare.str.contains(_OPENS), closes=bare.str.contains(_CLOSES))
        .with_columns(
            opened=opened, closed=closed, part=pl.when(wrapped & ~pl.col("opens")).then("text").otherwise(bare)
        )
        .with_columns(record=pl.when(pl.col("opened") > pl.col("closed")).then("opened"))
    )
    last = lines.row(-1, named=True)
    if final or last["closes"] or last["record"] is None:
        return lines
    return lines.head(last["record"] - 1)
