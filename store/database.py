"""Opening a store: for one command, or in a file that other processes share."""

import os
import re
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TypeVar

import duckdb

from ..errors import StoreError, StoreMemoryError, StoreWriteError
from . import versions
from .descriptions import describe_schema
from .frames import Connection, sql_literal
from .locking import RETRY_SECONDS, HeldError, has_writer, sole_writer, wait_for
from .share import Share
from .throwaway import attach_database

T = TypeVar("T")

_CONFINEMENT = """
    SET GLOBAL TimeZone = 'UTC';
    SET enable_external_access = false;
    SET allowed_configs = ['TimeZone', 'memory_limit'];
    SET lock_configuration = true;
"""
_STORAGE_FAILURES = (duckdb.IOException, duckdb.FatalException, duckdb.TransactionException)


class Store:
    """One writer or many readers, never both: that is DuckDB's lock. So a file is open only while it is in use."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._spill = _spill_folder()
        self._turn = threading.Condition()
        self._write_lock = threading.Lock()
        self._database: Connection | None = None
        self._writable = False
        self._users = 0
        self._released_at = 0.0
        self._described = path is not None
        self.in_file = path is not None
        self._share = Share(self._limit)

    @classmethod
    def throwaway(cls, configure: Callable[[Connection], object] | None = None, *, for_a_log: bool = False) -> "Store":
        """`configure` gets the database before its settings are locked. One for a log may be large."""
        store = cls(None)

        def prepare(db: Connection) -> None:
            store.in_file = attach_database(db, Path(store._spill.name) if for_a_log and store._spill else None)
            if configure:
                configure(db)

        store._database, store._writable = store._connect(None, writable=True, configure=prepare), True
        with store.writing() as db:
            versions.create_schema(db, lasting=False)
        return store

    @classmethod
    def lasting(cls, path: Path, *, create: bool) -> "Store":
        store = cls(path.expanduser().resolve())
        try:
            store._prepare(create)
        except BaseException:
            store.close()
            raise
        return store

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A connection for this thread. Keep it briefly: on a lasting store it keeps writers out."""
        try:
            with self._opened(writable=False) as db:
                yield db
        except duckdb.IOException as error:
            raise StoreError(f"Cannot read {self._name}: {_reason(error)}.") from None

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction."""
        try:
            with self._write_lock, self._private_files(), self._opened(writable=True) as db:
                db.begin()
                yield db
                db.commit()
        except _STORAGE_FAILURES as error:
            kept = " What was committed is safe, and the next run completes it." if self.path else ""
            raise StoreWriteError(f"Cannot write to {self._name}: {_reason(error)}.{kept}") from None

    def describe(self) -> None:
        """Give the tables their comments. A throwaway store puts that off, since only a user's SQL reads them."""
        if not self._described:
            with self.writing() as db:
                describe_schema(db)
            self._described = True

    def advancing(self) -> AbstractContextManager[None]:
        """Be the only writer for a run of transactions."""
        return sole_writer(self.path) if self.path else nullcontext()

    def rewrite(self, work: Callable[[Connection], T], *, frugal: bool) -> T:
        """One transaction. A frugal one has DuckDB's smaller share, and begins again with more if that runs short."""
        frugal &= self.in_file  # What has no file to go to would only be spilt.
        while True:
            try:
                with self.writing() as db, self._share.small() if frugal else nullcontext():
                    return work(db)
            except StoreMemoryError:
                if not (frugal and self._share.grow()):
                    raise

    def shed(self) -> None:
        """Have DuckDB let go of what it holds beyond its smaller share."""
        if self.in_file:
            self._share.shed()

    def tidy(self) -> None:
        """Free what was rewritten in a throwaway store. A lasting one does so whenever it is closed."""
        if self.in_file and not self.path:
            # DuckDB declines while a query still reads what was there before.
            with self._write_lock, self._opened(writable=True) as db, suppress(duckdb.TransactionException):
                db.execute("CHECKPOINT")

    def _limit(self, limit: str) -> None:
        with self._turn:
            if self._database:
                # It refuses a limit that is below what is in use, and any call once a write has failed.
                with suppress(duckdb.Error), self._database.cursor() as db:
                    db.execute(f"SET memory_limit = {sql_literal(limit)}")

    def is_advancing(self) -> bool:
        return bool(self.path and has_writer(self.path))

    def close(self) -> None:
        with self._turn:
            if self._database:
                self._database.close()
                self._database = None
        if self._spill:
            self._spill.cleanup()

    @property
    def _name(self) -> str:
        return str(self.path or "the temporary folder")

    def _prepare(self, create: bool) -> None:
        assert self.path
        if self.path.name.partition(".")[0].lower() == "stored":
            # DuckDB names a database after its file, and could not tell it from the schema.
            raise StoreError(f"A store cannot be named {self.path.name}. Choose any name but 'stored'.")
        try:
            if not self.path.exists() and not create:
                raise StoreError(f"There is no store at {self.path}. Name a SOURCE to make one.")
            if create and _is_vacant(self.path):
                self._create(self.path)
        except OSError as error:
            raise StoreWriteError(f"Cannot open {self.path}: {error.strerror}.") from None
        with self.reading() as db:
            version = versions.stored_version(db)
        if version is None:
            raise StoreError(f"{self.path} is a DuckDB file, but not a journal-scan store. It was left as it is.")
        if version > versions.current_version():
            raise StoreError(
                f"{self.path} has format {version}, and this journal-scan reads up to {versions.current_version()}. "
                "Upgrade journal-scan."
            )
        if version < versions.current_version():
            with self.advancing(), self.writing() as db:
                versions.migrate(db)
                describe_schema(db)

    def _create(self, path: Path) -> None:
        """Build the file under another name, so that a kill leaves a whole store or none."""
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self.advancing(), self._private_files():
            if not _is_vacant(path):
                return
            draft = path.with_name(path.name + ".new")
            for leftover in (draft, *(file.with_name(file.name + ".wal") for file in (draft, path))):
                leftover.unlink(missing_ok=True)
            try:
                with self._connect(draft, writable=True) as db:
                    db.begin()
                    versions.create_schema(db)
                    describe_schema(db)
                    db.commit()
                    db.checkpoint()
            except _STORAGE_FAILURES as error:
                raise StoreWriteError(f"Cannot create {path}: {_reason(error)}.") from None
            draft.replace(path)

    @contextmanager
    def _private_files(self) -> Iterator[None]:
        """DuckDB takes the mode of a database and of its write-ahead log from the umask."""
        if not self.path:
            yield
            return
        umask = os.umask(0o077)
        try:
            yield
        finally:
            os.umask(umask)

    @contextmanager
    def _opened(self, *, writable: bool) -> Iterator[Connection]:
        # Within one process DuckDB allows a file one mode at a time, so threads share whichever is open.
        with self._turn:
            self._turn.wait_for(lambda: not (writable and self._database and not self._writable))
            if not self._database:
                self._database, self._writable = self._open_file(writable), writable
            db = self._database.cursor()
            self._users += 1
        try:
            yield db
        except duckdb.OutOfMemoryException as error:
            advice = "Raise JOURNAL_SCAN_MEMORY, or point TMPDIR at more space"
            raise StoreMemoryError(f"Out of memory: {_reason(error)}. {advice}.") from None
        finally:
            db.close()
            with self._turn:
                self._users -= 1
                if self.path and self._database and not self._users:
                    database, self._database = self._database, None
                    self._turn.notify_all()
                    database.close()
                    if self._writable:
                        self._released_at = time.monotonic()

    def _open_file(self, writable: bool) -> Connection:
        if not self.path:
            raise StoreError("The store is closed.")
        if writable:
            # Leave a gap between transactions, in which a waiting reader gets its turn.
            time.sleep(max(0.0, self._released_at + 2 * RETRY_SECONDS - time.monotonic()))
        return wait_for(self.path, lambda: self._connect(self.path, writable=writable))

    def _connect(
        self, path: Path | None, *, writable: bool, configure: Callable[[Connection], object] | None = None
    ) -> Connection:
        config: dict[str, str | bool | int | float | list[str]] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "memory_limit": self._share.limit,
            "allocator_flush_threshold": "4MB",
            "allocator_bulk_deallocation_flush_threshold": "4MB",
            "temp_directory": f"{self._spill.name}/spill" if self._spill else "",
        }
        try:
            # Without the prefix, DuckDB opens a path that ends in .json or .csv as a table.
            db = duckdb.connect(f"duckdb:{path}" if path else ":memory:", read_only=not writable, config=config)
        except duckdb.ConnectionException:
            raise HeldError(str(os.getpid())) from None
        except duckdb.Error as error:
            if "Could not set lock" in str(error):
                holder = re.search(r"PID (\d+)", str(error))
                raise HeldError(holder and holder[1]) from None
            if "not a valid DuckDB database" in str(error):
                raise StoreError(f"{path} is not a journal-scan store. A log goes before --db, as a SOURCE.") from None
            raise StoreError(f"Cannot open {self._name}: {_reason(error)}.") from None
        if configure:
            configure(db)
        db.execute(_CONFINEMENT)
        return db


def _spill_folder() -> tempfile.TemporaryDirectory[str] | None:
    """None on a full disk, which may be the very incident: a scan that fits in memory still runs."""
    try:
        return tempfile.TemporaryDirectory(prefix="journal-scan-")
    except OSError:
        return None


def _is_vacant(path: Path) -> bool:
    return not path.exists() or (path.is_file() and not path.stat().st_size)


def _reason(error: duckdb.Error) -> str:
    return str(error).splitlines()[0].split(" Error: ", 1)[-1].rstrip(". ")
