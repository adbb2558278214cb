"""Where the database of a throwaway store lies."""

import shutil
from contextlib import suppress
from pathlib import Path

import duckdb

from .frames import Connection, sql_literal

LEAST_FREE_BYTES = 1 << 30
"""A disk with less room may be the very incident, and is written to only once memory is used up."""

# Only a database that is attached takes options, and SQL knows this one as `memory`.
_MAKE_WAY = "ATTACH ':memory:' AS aside; USE aside; DETACH memory"
_IN_MEMORY = "ATTACH IF NOT EXISTS ':memory:' AS memory (COMPRESS); USE memory; DETACH aside"
# A batch that fills a row group is compressed and written once. A checkpoint would rewrite it.
_IN_A_FILE = """
    ATTACH {path} AS memory (ROW_GROUP_SIZE 32768, RECOVERY_MODE no_wal_writes, STORAGE_VERSION 'latest');
    SET checkpoint_threshold = '1TB';
    SET max_vacuum_tasks = 4;
    PRAGMA disable_checkpoint_on_shutdown;
"""


def attach_database(db: Connection, folder: Path | None) -> bool:
    """In a nameless file in this folder, if it has room, and else in memory. Says whether it is in a file."""
    db.execute(_MAKE_WAY)
    in_file = False
    if folder:
        with suppress(OSError, duckdb.IOException):
            if shutil.disk_usage(folder).free >= LEAST_FREE_BYTES:
                db.execute(_IN_A_FILE.format(path=sql_literal(f"duckdb:{folder}/store")))
                # Not even a kill can then leave the log's text behind.
                (folder / "store").unlink()
                in_file = True
    db.execute(_IN_MEMORY)
    return in_file
