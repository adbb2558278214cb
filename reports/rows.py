"""A query's result as a table, CSV, JSON or Parquet, in pieces, so that any size streams."""

import io
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, cast

import duckdb
import polars as pl
from duckdb.sqltypes import DuckDBPyType

from ..store.frames import sql_literal, sql_name
from .findings import ISO_TIME
from .safe import json_text, printable
from .terminal import Painter, clip, pad, width
from .words import counted

if TYPE_CHECKING:
    import pyarrow as pa

    from .redaction import Redactor

Relation = duckdb.DuckDBPyRelation
Rows = list[Sequence[Any]]

_ROWS_PER_PIECE = 2048
_ROWS_PER_GROUP = 122_880
_NARROWEST = 12
_WIDEST_PADDING = 60
_NUMERIC = re.compile(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|FLOAT|DOUBLE|DECIMAL\([\d, ]+\)")
_PLAN_COLUMNS = ["explain_key", "explain_value"]
_TIMESTAMP = "TIMESTAMP WITH TIME ZONE"
_NOT_IN_PARQUET = re.compile(r"\b(?:INTERVAL|UNION|VARIANT)\b")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")


def table_pieces(result: Relation, redactor: "Redactor | None", paint: Painter, fit: int | None) -> Iterator[bytes]:
    """Columns are sized by the first rows. With `fit`, the widest are clipped to that many cells in all."""
    if result.columns == _PLAN_COLUMNS:
        yield "".join(
            printable(plan, multiline=True) for rows in _text_rows(result, redactor) for _, plan in rows
        ).encode()
        return
    names, numeric = [printable(name) for name in result.columns], _numeric(result)
    pieces = (
        [["NULL" if cell is None else printable(cell) for cell in row] for row in rows]
        for rows in _text_rows(result, redactor)
    )
    first = next(pieces, [])
    widths = [max(map(width, column)) for column in zip(names, *first, strict=True)]
    widths = _fitted(widths, fit) if fit else [min(cells, _WIDEST_PADDING) for cells in widths]

    def line(row: Sequence[str]) -> str:
        cells = (
            cell.rjust(cells) if right else pad(clip(cell, cells) if fit else cell, cells)
            for cell, cells, right in zip(row, widths, numeric, strict=True)
        )
        return "  ".join(cells).rstrip()

    yield f"{paint(line(names), 'bold')}\n{paint('  '.join('-' * cells for cells in widths), 'dim')}\n".encode()
    count = 0
    for rows in itertools.chain([first], pieces):
        count += len(rows)
        yield "".join(f"{line(row)}\n" for row in rows).encode()
    if fit:
        yield f"{paint(counted(count, 'row'), 'dim')}\n".encode()


def _fitted(widths: list[int], cells: int) -> list[int]:
    room = cells - 2 * (len(widths) - 1)
    limit = next((n for n in range(room, _NARROWEST, -1) if sum(min(n, w) for w in widths) <= room), _NARROWEST)
    return [min(limit, cells) for cells in widths]


def csv_pieces(result: Relation, redactor: "Redactor | None", *, for_terminal: bool) -> Iterator[bytes]:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def inert(cell: str | None) -> str | None:
        if cell and for_terminal:
            cell = printable(cell, multiline=True)
        return f"'{cell}" if cell and _FORMULA.match(cell) else cell

    def piece(rows: Rows) -> bytes:
        return pl.DataFrame(rows, schema=columns, orient="row").write_csv(include_header=False).encode()

    columns = dict.fromkeys(map(str, range(len(result.columns))), pl.String)
    numeric = _numeric(result)
    yield piece([list(map(inert, result.columns))])
    for rows in _text_rows(result, redactor):
        yield piece([[c if number else inert(c) for c, number in zip(row, numeric, strict=True)] for row in rows])


def json_pieces(result: Relation, redactor: "Redactor | None") -> Iterator[bytes]:
    """An array of objects, one to a line. Times are in UTC, as in the report."""
    names = _distinct(result.columns)
    cells = ", ".join(_with_iso_times(f"#{n}", kind) for n, kind in enumerate(result.types, 1))
    opening = "[\n"
    for rows in _pieces(result.project(f"json_array({cells})::VARCHAR")):
        # NaN and the infinities are not JSON.
        values = json.loads(f"[{','.join(row[0] for row in rows)}]", parse_constant=lambda _: None)
        objects = [dict(zip(names, row, strict=True)) for row in values]
        yield (opening + ",\n".join(map(json_text, redactor.value(objects) if redactor else objects))).encode()
        opening = ",\n"
    yield b"[]\n" if opening == "[\n" else b"\n]\n"


def _with_iso_times(value: str, kind: DuckDBPyType) -> str:
    if str(kind) == _TIMESTAMP:
        return f"strftime(timezone('UTC', {value}), {ISO_TIME})"
    if _TIMESTAMP not in str(kind) or kind.id not in ("list", "struct"):
        return value
    parts = cast(list[tuple[str, DuckDBPyType]], kind.children)
    if kind.id == "list":
        return f"list_transform({value}, lambda item: {_with_iso_times('item', parts[0][1])})"
    members = (
        f"{sql_literal(name)}, {_with_iso_times(f'({value})[{sql_literal(name)}]', part)}" for name, part in parts
    )
    return f"if({value} IS NULL, NULL, json_object({', '.join(members)}))"


def parquet_pieces(result: Relation, redactor: "Redactor | None") -> Iterator[bytes]:
    import pyarrow.parquet as pq

    sink = _Drained()
    batches = parquet_batches(result, _ROWS_PER_GROUP, redactor)
    with pq.ParquetWriter(sink, batches.schema, compression="zstd") as writer:
        for batch in batches:
            writer.write_batch(batch)
            yield sink.drain()
    yield sink.drain()


def parquet_batches(result: Relation, rows: int, redactor: "Redactor | None") -> "pa.RecordBatchReader":
    """The result in types that Parquet has: an interval becomes its seconds, and what else it lacks text."""
    import pyarrow as pa

    columns = (
        f"{_for_parquet(f'#{n}', str(kind))} AS {sql_name(name)}"
        for n, (name, kind) in enumerate(zip(_distinct(result.columns), result.types, strict=True), 1)
    )
    reader = result.project(", ".join(columns)).to_arrow_reader(rows)
    batches = _fetched(reader)
    if redactor:
        masked = (redactor.value(batch.to_pylist(maps_as_pydicts="lossy")) for batch in batches)
        batches = (pa.RecordBatch.from_pylist(records, reader.schema) for records in masked)
    return pa.RecordBatchReader.from_batches(reader.schema, batches)


def _for_parquet(column: str, kind: str) -> str:
    if kind == "INTERVAL":
        return f"epoch({column})"
    return f"{column}::VARCHAR" if _NOT_IN_PARQUET.search(kind) else column


class _Drained(io.RawIOBase):
    def __init__(self) -> None:
        self._written: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._written.append(bytes(data))
        return len(self._written[-1])

    def drain(self) -> bytes:
        written, self._written = self._written, []
        return b"".join(written)


def _text_rows(result: Relation, redactor: "Redactor | None") -> Iterator[Rows]:
    names, numeric = _distinct(result.columns), _numeric(result)
    for rows in _pieces(result.project(", ".join(f"#{n}::VARCHAR" for n in range(1, len(names) + 1)))):
        if redactor:
            masked = redactor.value([dict(zip(names, row, strict=True)) for row in rows])
            rows = [
                [plain if number else cell for plain, cell, number in zip(row, cells.values(), numeric, strict=True)]
                for row, cells in zip(rows, masked, strict=True)
            ]
        yield rows


def _pieces(result: Relation) -> Iterator[Rows]:
    # Only Arrow streams: iter_rows() first holds the whole result, outside DuckDB's memory limit.
    for batch in _fetched(result.to_arrow_reader(_ROWS_PER_PIECE)):
        yield list(zip(*(column.to_pylist() for column in batch.columns), strict=True))


def _fetched(reader: "pa.RecordBatchReader") -> Iterator["pa.RecordBatch"]:
    try:
        yield from reader
    except OSError as error:  # What Arrow makes of an error in the query.
        raise duckdb.Error(str(error)) from None


def _numeric(result: Relation) -> list[bool]:
    return [bool(_NUMERIC.fullmatch(str(kind))) for kind in result.types]


def _distinct(names: Sequence[str]) -> list[str]:
    return [f"{name}_{n}" if (n := names[:at].count(name)) else name for at, name in enumerate(names)]
