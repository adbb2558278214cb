"""Opening a store."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from .frames import Connection


class Store:
    def __init__(self) -> None:
        self.path: Path | None = None
        self._db = duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})
        self._db.execute("SET GLOBAL TimeZone = 'UTC'")
        self._lock = threading.Lock()
        for script in sorted(Path(__file__).with_name("schema").glob("*.sql")):
            self._db.execute(script.read_text())

    @classmethod
    def throwaway(cls) -> "Store":
        return cls()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A connection for this thread. Keep it briefly: on a lasting store it keeps writers out."""
        with self._db.cursor() as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction."""
        with self._lock, self._db.cursor() as db:
            db.begin()
            yield db
            db.commit()

    def close(self) -> None:
        self._db.close()
