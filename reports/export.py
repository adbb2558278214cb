"""The tables as Parquet, in Hive-style folders by host and day."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from ..errors import JournalScanError
from ..store.frames import Connection, fetch_value
from .rows import parquet_batches

if TYPE_CHECKING:
    from .redaction import Redactor

_MARKER = "_journal-scan-export"
_ROWS_PER_BATCH = 16_384
_ROWS_PER_GROUP = 131_072
_SOURCES = {
    "entries": ("entries", "ts"),
    "events": ("events", "ts"),
    "occurrences": ("(SELECT o.*, f.host FROM occurrences o JOIN stored.findings f ON f.id = o.finding_id)", "ts"),
    "findings": ("findings", "first"),
    "incidents": ("incidents", "start"),
    "marks": ("marks", "ts"),
}


def check_destination(folder: Path) -> None:
    """An export replaces an earlier one, and nothing else."""
    if folder.exists() and not folder.is_dir():
        raise JournalScanError(f"{folder} is a file. Name the folder for the export first, and the sources after it.")
    if not (folder / _MARKER).exists():
        for table in _SOURCES:
            if (folder / table).exists():
                raise JournalScanError(f"{folder / table} is in the way, and no export made it.")


def export_tables(db: Connection, folder: Path, redactor: "Redactor | None") -> dict[str, int]:
    """Write each table into a folder of its name, and return how many rows each has."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / _MARKER).touch()
        return {table: _export(db, table, folder / table, redactor) for table in _SOURCES}
    except (OSError, pa.ArrowInvalid, duckdb.Error) as error:
        raise JournalScanError(f"Cannot write to {folder}: {getattr(error, 'strerror', None) or error}.") from None


def _export(db: Connection, table: str, folder: Path, redactor: "Redactor | None") -> int:
    source, time = _SOURCES[table]
    query = f"SELECT *, coalesce(strftime(timezone('UTC', {time}), '%Y-%m-%d'), 'unknown') AS day FROM {source}"
    # Readers cannot tell the type of a partition key that is always null.
    has_hosts = fetch_value(db, f"SELECT count(host) > 0 FROM {source}")
    reader = parquet_batches(db.sql(query), _ROWS_PER_BATCH, redactor)
    rows = 0

    def batches() -> Iterator[pa.RecordBatch]:
        nonlocal rows
        for batch in reader:
            rows += batch.num_rows
            yield batch

    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir()
    ds.write_dataset(
        batches(),
        folder,
        schema=reader.schema,
        format="parquet",
        file_options=ds.ParquetFileFormat().make_write_options(compression="zstd"),
        partitioning=["host", "day"] if has_hosts else ["day"],
        partitioning_flavor="hive",
        max_partitions=_ROWS_PER_BATCH,
        max_open_files=64,
        max_rows_per_group=_ROWS_PER_GROUP,
    )
    if not rows:
        # Readers take a folder with no file for an error, not for an empty table.
        pq.write_table(reader.schema.empty_table(), folder / "part-0.parquet")
    return rows
