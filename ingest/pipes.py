"""A pipe that is followed while it is still being written."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from .streams import HEAD_BYTES, Bytes

_BACKLOG_BYTES = 16 << 20


class LivePipe:
    """Looks like a growing file, but keeps only what a reader can still ask for: the head and the recent end."""

    def __init__(self, descriptor: int) -> None:
        self.ended = False
        self.size = 0
        self._head = b""
        self._recent = bytearray()
        self._delivered = 0
        self._changed = threading.Condition()
        threading.Thread(target=self._fill, args=(descriptor,), daemon=True).start()

    def _fill(self, descriptor: int) -> None:
        while data := os.read(descriptor, 1 << 20):
            with self._changed:
                self._head += data[: HEAD_BYTES - len(self._head)]
                self._recent += data
                self.size += len(data)
                self._changed.wait_for(lambda: not self.is_full)
        self.ended = True

    @property
    def is_full(self) -> bool:
        return self.size - self._delivered >= _BACKLOG_BYTES

    def forget_before(self, offset: int) -> None:
        with self._changed:
            del self._recent[: max(0, len(self._recent) - (self.size - offset))]

    @contextmanager
    def snapshot(self, size: int) -> Iterator[Bytes]:
        yield _Snapshot(self, size)

    def slice(self, start: int, stop: int) -> bytes:
        with self._changed:
            if stop <= len(self._head):
                return self._head[start:stop]
            self._delivered = max(self._delivered, stop)
            self._changed.notify()
            first = self.size - len(self._recent)
            return self._head[start:first] + self._recent[max(0, start - first) : stop - first]


class _Snapshot:
    cut_off = False

    def __init__(self, pipe: LivePipe, size: int) -> None:
        self._pipe, self._size, self._offset = pipe, size, 0

    def read(self, size: int) -> bytes:
        start, self._offset = self._offset, min(self._size, self._offset + max(0, size))
        return self._pipe.slice(start, self._offset)

    def skip(self, size: int) -> None:
        self._offset = min(self._size, self._offset + size)

    def release(self, offset: int) -> None:
        self._pipe.forget_before(offset)

    def share_read(self) -> None:
        return None
