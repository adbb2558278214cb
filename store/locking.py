"""Waiting for a store that another process holds."""

import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from ..errors import StoreBusyError, StoreWriteError

T = TypeVar("T")

WAIT_SECONDS = 10.0
RETRY_SECONDS = 0.02


class HeldError(Exception):
    def __init__(self, pid: str | None) -> None:
        self.pid = pid


def wait_for(path: Path, attempt: Callable[[], T]) -> T:
    """Repeat an attempt that raises HeldError for a short while, then say who holds the store."""
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            return attempt()
        except HeldError as held:
            if time.monotonic() > deadline:
                raise StoreBusyError(f"{path} is held by {_holder(held.pid)}. Try again when it is done.") from None
            time.sleep(RETRY_SECONDS)


def _holder(pid: str | None) -> str:
    if not pid:
        return "another connection"
    try:
        command = Path(f"/proc/{pid}/cmdline").read_text(errors="replace").replace("\0", " ")
    except OSError:
        return f"process {pid}"
    return f"process {pid} ({' '.join(command.split())[:200]})"


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Keep other writers out across transactions. DuckDB's own lock is let go between them, for readers."""
    try:
        descriptor = os.open(_lock_path(path), os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        raise StoreWriteError(f"Cannot write to {path}: {error.strerror}.") from None

    def take() -> None:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise HeldError(os.pread(descriptor, 10, 0).decode().strip()) from None

    try:
        wait_for(path, take)
        with suppress(OSError):  # The pid only serves a message, and a full disk is reported by the write that matters.
            os.pwrite(descriptor, b"%10d" % os.getpid(), 0)
        yield
    finally:
        os.close(descriptor)


def has_writer(path: Path) -> bool:
    try:
        with _lock_path(path).open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _lock_path(path: Path) -> Path:
    return path.with_name(path.name + ".lock")
