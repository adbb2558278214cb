"""The tables as Parquet, in Hive-style folders by host and day."""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from ..errors import JournalScanError
from ..queries.export import TABLES, Table

_MARKER = "_journal-scan-export"
_ROWS_PER_BATCH = 16_384
_ROWS_PER_GROUP = 131_072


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
    reader = table.rows.batches(_ROWS_PER_BATCH, for_parquet=True)
    schema, rows = _with_fields_as_map(pa.RecordBatch.from_pylist([], reader.schema)).schema, 0

    def batches() -> Iterator[pa.RecordBatch]:
        nonlocal rows
        for batch in reader:
            rows += batch.num_rows
            yield _with_fields_as_map(batch)

    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir()
    ds.write_dataset(
        batches(),
        folder,
        schema=schema,
        format="parquet",
        # zstd finds the repeats by itself, in less time and room than with dictionaries.
        file_options=ds.ParquetFileFormat().make_write_options(compression="zstd", use_dictionary=False),
        # Readers cannot tell the type of a partition key that is always null.
        partitioning=["host", "day"] if table.has_hosts else ["day"],
        partitioning_flavor="hive",
        max_partitions=_ROWS_PER_BATCH,
        max_open_files=64,
        max_rows_per_group=_ROWS_PER_GROUP,
    )
    if not rows:
        # Readers take a folder with no file for an error, not for an empty table.
        pq.write_table(schema.empty_table(), folder / "part-0.parquet")
    return rows


def _with_fields_as_map(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Arrow holds a list of pairs and a map alike, so nothing is copied."""
    place = batch.schema.get_field_index("fields")
    if place < 0 or not pa.types.is_list((pairs := batch[place]).type):
        return batch
    return batch.set_column(place, "fields", pa.MapArray.from_arrays(pairs.offsets, *pairs.values.flatten()))
