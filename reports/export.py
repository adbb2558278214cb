"""The tables as Parquet, in Hive-style folders by host and day."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import JournalScanError
from ..queries.export import TABLES, Table

_MARKER = "_journal-scan-export"
_ROWS_PER_BATCH = 16_384
_MOST_OPEN_FILES = 64
_NULL = "__HIVE_DEFAULT_PARTITION__"


def check_destination(folder: Path) -> None:
    """An export replaces an earlier one, and nothing else."""
    if folder.exists() and not folder.is_dir():
        raise JournalScanError(f"{folder} is a file. Name the folder for the export first, and the sources after it.")
    if not (folder / _MARKER).exists():
        for table in TABLES:
            if (folder / table).exists():
                raise JournalScanError(f"{folder / table} is in the way, and no export made it.")


def write_tables(tables: Iterable[Table], folder: Path) -> dict[str, int]:
    """Write each table into a folder of its name, and return how many rows each has."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / _MARKER).touch()
        return {table.name: _write(table, folder / table.name) for table in tables}
    except duckdb.OutOfMemoryException:
        raise
    except (OSError, pa.ArrowInvalid, duckdb.Error) as error:
        raise JournalScanError(f"Cannot write to {folder}: {getattr(error, 'strerror', None) or error}.") from None


def _write(table: Table, folder: Path) -> int:
    reader, rows = table.rows.batches(_ROWS_PER_BATCH, for_parquet=True), 0
    # Readers cannot tell the type of a partition key that is always null.
    keys = ["host", "day"] if table.has_hosts else ["day"]
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir()
    with closing(_Files()) as files:
        for batch in map(_with_fields_as_map, reader):
            rows += batch.num_rows
            for partition, part in _partitioned(batch, keys):
                files.append(folder / partition, part)
    if not rows:
        # Readers take a folder with no file for an error, not for an empty table.
        schema = _with_fields_as_map(pa.RecordBatch.from_pylist([], reader.schema)).schema
        pq.write_table(schema.empty_table(), folder / "part-0.parquet")
    return rows


def _partitioned(batch: pa.RecordBatch, keys: list[str]) -> Iterator[tuple[Path, pa.RecordBatch]]:
    groups = pl.DataFrame(batch.select(keys)).with_row_index().group_by(keys, maintain_order=True).agg("index")
    rest = batch.drop_columns(keys)
    for values, places in zip(groups[keys].iter_rows(), groups["index"], strict=True):
        names = (_NULL if value is None else quote(value, safe="") for value in values)
        yield Path(*map("{}={}".format, keys, names)), rest if groups.height == 1 else rest.take(places.to_arrow())


class _Files:
    """Writes each batch at once. pyarrow's `write_dataset` would queue up to millions of rows."""

    def __init__(self) -> None:
        self._open: dict[Path, pq.ParquetWriter] = {}
        self._begun = Counter[Path]()

    def append(self, folder: Path, batch: pa.RecordBatch) -> None:
        if folder not in self._open:
            if len(self._open) == _MOST_OPEN_FILES:
                self._open.pop(next(iter(self._open))).close()
            folder.mkdir(parents=True, exist_ok=True)
            path = folder / f"part-{self._begun[folder]}.parquet"
            self._begun[folder] += 1
            # zstd finds the repeats by itself, in less time and room than with dictionaries.
            self._open[folder] = pq.ParquetWriter(path, batch.schema, compression="zstd", use_dictionary=False)
        self._open[folder].write_batch(batch)

    def close(self) -> None:
        for writer in self._open.values():
            writer.close()


def _with_fields_as_map(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Arrow holds a list of pairs and a map alike, so nothing is copied."""
    place = batch.schema.get_field_index("fields")
    if place < 0 or not pa.types.is_list((pairs := batch[place]).type):
        return batch
    return batch.set_column(place, "fields", pa.MapArray.from_arrays(pairs.offsets, *pairs.values.flatten()))
