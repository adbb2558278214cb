"""The rows of a user's query, fetched a piece at a time in the shape that each format needs."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, cast

import duckdb
from duckdb.sqltypes import DuckDBPyType

from ..store.frames import OUT_OF_MEMORY, sql_literal, sql_name
from .masking import Mask, maskable, masked
from .statements import ISO_TIME

if TYPE_CHECKING:
    import pyarrow as pa

Relation = duckdb.DuckDBPyRelation
Rows = list[Sequence[Any]]

_ROWS_PER_PIECE = 2048
_NUMERIC = re.compile(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|FLOAT|DOUBLE|DECIMAL\([\d, ]+\)")
_TIMESTAMP = "TIMESTAMP WITH TIME ZONE"
_NOT_IN_PARQUET = re.compile(r"\b(?:INTERVAL|UNION|VARIANT)\b")


class Result:
    """Every way to fetch goes through `mask`, before a value is spelled."""

    def __init__(self, relation: Relation, mask: Mask | None = None, zone: str = "UTC") -> None:
        """`zone` is that of the relation's connection."""
        self._relation, self._mask, self._zone = relation, mask, zone
        self.columns: list[str] = relation.columns
        self._types = list(map(maskable, relation.types)) if mask else relation.types
        self.numeric = [bool(_NUMERIC.fullmatch(str(kind))) for kind in self._types]
        self._names = _distinct(self.columns)

    def mask_names(self) -> None:
        """A PIVOT makes them of values."""
        if self._mask:
            self.columns = self._mask([{"": self.columns}])[0][""]
            self._names = _distinct(self.columns)

    def texts(self) -> Iterator[Rows]:
        """Each value as DuckDB spells it."""
        return self._pieces(", ".join(f"#{n}::VARCHAR" for n in range(1, len(self._names) + 1)))

    def objects(self) -> Iterator[list[dict[str, Any]]]:
        """Values that JSON has. Times are in UTC, as in the report."""
        cells = ", ".join(_with_iso_times(f"#{n}", kind) for n, kind in enumerate(self._types, 1))
        for rows in self._pieces(f"json_array({cells})::VARCHAR"):
            # NaN and the infinities are not JSON.
            arrays = json.loads(f"[{','.join(row[0] for row in rows)}]", parse_constant=lambda _: None)
            yield [dict(zip(self._names, array, strict=True)) for array in arrays]

    def cut(self, count: int, width: int) -> list[list[str]]:
        """The first rows, each value as the start of its JSON. DuckDB cuts them, so a huge one never reaches Python."""
        cells = (_with_iso_times(f"#{n}", kind) for n, kind in enumerate(self._types, 1))
        columns = ", ".join(f"left(coalesce(to_json({cell})::VARCHAR, 'null'), {width})" for cell in cells)
        rows = (row for part in self._parts(count) for row in part.limit(count).project(columns).fetchall())
        return list(map(list, islice(rows, count)))

    def first(self, count: int) -> Rows:
        """Python's own values."""
        rows = (row for part in self._parts(_ROWS_PER_PIECE) for row in part.limit(count).fetchall())
        return list(islice(rows, count))

    def batches(self, rows: int, *, for_parquet: bool = False) -> "pa.RecordBatchReader":
        """For Parquet an interval becomes its seconds, and what else Parquet lacks becomes text."""
        import pyarrow as pa

        columns = ", ".join(
            f"{_for_parquet(f'#{n}', str(kind)) if for_parquet else f'#{n}'} AS {sql_name(name)}"
            for n, (name, kind) in enumerate(zip(self._names, self._types, strict=True), 1)
        )
        readers = (part.project(columns).to_arrow_reader(rows) for part in self._parts(rows))
        first = next(readers)
        batches = (batch for reader in chain([first], readers) for batch in _fetched(reader))
        return pa.RecordBatchReader.from_batches(first.schema, batches)

    def _pieces(self, columns: str) -> Iterator[Rows]:
        # Only Arrow streams: iter_rows() first holds the whole result, outside DuckDB's memory limit.
        for part in self._parts(_ROWS_PER_PIECE):
            for batch in _fetched(part.project(columns).to_arrow_reader(_ROWS_PER_PIECE)):
                yield list(zip(*(column.to_pylist() for column in batch.columns), strict=True))

    def _parts(self, rows: int) -> Iterator[Relation]:
        """The result as one relation or, masked, as one for each batch."""
        if not self._mask:
            yield self._relation
            return
        typed = ", ".join(
            f"#{n}::{kind} AS {sql_name(name)}"
            for n, (name, kind) in enumerate(zip(self._names, self._types, strict=True), 1)
        )
        reader = self._relation.project(typed).to_arrow_reader(rows)
        # The relation's own connection is busy with the reader.
        with duckdb.connect(config={"threads": 1, "enable_external_access": False}) as aside:
            aside.execute(f"SET TimeZone = {sql_literal(self._zone)}")
            yield aside.from_arrow(reader.schema.empty_table()).project(typed)
            for batch in _fetched(reader):
                yield aside.from_arrow(masked(batch, self._types, self._mask)).project(typed)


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


def _for_parquet(column: str, kind: str) -> str:
    if kind == "INTERVAL":
        return f"epoch({column})"
    return f"{column}::VARCHAR" if _NOT_IN_PARQUET.search(kind) else column


def _fetched(reader: "pa.RecordBatchReader") -> Iterator["pa.RecordBatch"]:
    try:
        yield from reader
    except OSError as error:  # What Arrow makes of an error in the query.
        raise (duckdb.OutOfMemoryException if OUT_OF_MEMORY in str(error) else duckdb.Error)(str(error)) from None


def _distinct(names: Sequence[str]) -> list[str]:
    return [f"{name}_{n}" if (n := names[:at].count(name)) else name for at, name in enumerate(names)]
