"""Reading the store off the screen's thread, in a way that stops when nobody waits for the answer."""

import asyncio
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from ...errors import StoreBusyError
from ...store.database import Store
from ...store.frames import Connection

T = TypeVar("T")

_WRITERS_PATIENCE_SECONDS = 3


class _Read(Generic[T]):
    def __init__(self, store: Store, query: Callable[[Connection], T]) -> None:
        self._store = store
        self._query = query
        self._lock = threading.Lock()
        self._db: Connection | None = None
        self._cancelled = False
        self._ended = threading.Event()

    @property
    def holds_store(self) -> bool:
        return self._db is not None

    def run(self) -> T:
        with self._store.reading() as db:
            with self._lock:
                if self._cancelled:
                    raise asyncio.CancelledError
                self._db = db
            try:
                return self._query(db)
            finally:
                with self._lock:
                    self._db = None
                self._ended.set()

    def cancel(self) -> None:
        with self._lock:
            self._cancelled = True
            if self._db is not None:
                threading.Thread(target=self._interrupt, daemon=True).start()

    def _interrupt(self) -> None:
        # DuckDB forgets an interrupt that arrives between two statements.
        while not self._ended.is_set():
            with self._lock:
                if self._db is not None:
                    self._db.interrupt()
            self._ended.wait(0.005)


class Reader:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def __call__(self, query: Callable[[Connection], T]) -> T:
        """Run a query in a thread, holding the store for that long only. Cancelling the caller interrupts it."""
        read = _Read(self._store, query)
        answer = asyncio.ensure_future(asyncio.to_thread(read.run))
        try:
            keeping_out = 0
            while not (await asyncio.wait([answer], timeout=1))[0]:
                keeping_out = keeping_out + 1 if read.holds_store and self._store.is_advancing() else 0
                if keeping_out >= _WRITERS_PATIENCE_SECONDS:
                    raise StoreBusyError("Stopped, to let an ingest into the store. Try again when it is done.")
            return answer.result()
        finally:
            answer.cancel()
            read.cancel()
