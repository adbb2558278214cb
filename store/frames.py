"""Moving rows between polars, Python and DuckDB."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import duckdb
import polars as pl

Connection = duckdb.DuckDBPyConnection
Parameters = Mapping[str, Any] | None
OUT_OF_MEMORY = "Out of Memory Error"
"""All that is left of the kind of an error once it has passed through Arrow."""


class _ArrowStream:
    """Offers a frame by the Arrow C interface alone. Given the frame itself, DuckDB imports pyarrow and copies."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._frame.__arrow_c_stream__(requested_schema)

    def release(self) -> None:
        """DuckDB holds on to what was registered until the transaction ends, unregistered or not."""
        del self._frame


@contextmanager
def registered(db: Connection, **frames: pl.DataFrame) -> Iterator[None]:
    """Let SQL read each frame under its keyword."""
    streams = {name: _ArrowStream(frame) for name, frame in frames.items()}
    for name, stream in streams.items():
        db.register(name, stream)
    yield
    # Not in a `finally`: after an error the transaction is void, and unregistering would raise over the cause.
    for name, stream in streams.items():
        db.unregister(name)
        stream.release()


def insert(db: Connection, table: str, frame: pl.DataFrame) -> None:
    """Append a frame, matching columns by name."""
    if frame.height:
        with registered(db, inserted_rows=frame):
            db.execute(f"INSERT INTO {table} BY NAME FROM inserted_rows")


def fetch_frame(db: Connection, query: str, parameters: Parameters = None) -> pl.DataFrame:
    try:
        return pl.DataFrame(db.sql(query, params=parameters or None))
    except pl.exceptions.ComputeError as error:
        # What polars makes of an error that comes after the first rows.
        if (said := str(error).removeprefix("got external error: ")).startswith(OUT_OF_MEMORY):
            raise duckdb.OutOfMemoryException(said) from None
        raise


def fetch_rows(db: Connection, query: str, parameters: Parameters = None) -> list[dict[str, Any]]:
    result = db.execute(query, parameters or None)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def fetch_value(db: Connection, query: str, parameters: Parameters = None) -> Any:
    """The first column of the first row, or None."""
    rows = db.execute(query, parameters or None).fetchall()
    return rows[0][0] if rows else None


def read_meta(db: Connection, key: str, default: Any = None) -> Any:
    value = fetch_value(db, "SELECT value FROM stored.meta WHERE key = $key", {"key": key})
    return default if value is None else json.loads(value)


def write_meta(db: Connection, key: str, value: Any) -> None:
    db.execute(
        "MERGE INTO stored.meta m USING (SELECT $key AS key, $value AS value) n ON m.key = n.key "
        "WHEN MATCHED THEN UPDATE WHEN NOT MATCHED THEN INSERT",
        {"key": key, "value": json.dumps(value)},
    )


def sql_literal(text: str) -> str:
    """A string for a statement that takes no parameters, such as CREATE VIEW."""
    return "'" + text.replace("'", "''") + "'"


def sql_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
