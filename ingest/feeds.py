"""Where a session's entries come from, on its first read and on each later one."""

import math
import os
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Protocol

from .batch import Clock
from .journal import local
from .pipes import LivePipe
from .source import Source
from .sources import STDIN, Finder, Found, files_under
from .stream_source import StreamSource
from .streams import HEAD_BYTES, open_file, unreadable

Fingerprint = tuple[int, int, int]


class Feed(Protocol):
    @property
    def ended(self) -> bool:
        """Nothing more can come."""
        ...

    def find(self, scratch: ExitStack, read_at: datetime | None) -> Found:
        """The sources that may hold something new. `read_at` is when this store last read from the feed."""
        ...

    def acknowledge(self) -> None:
        """What was found has been stored. Until then it is found again."""
        ...


class _Changes:
    """Tells by stat alone which files are worth opening again."""

    def __init__(self) -> None:
        self._seen: dict[Path, Fingerprint] = {}
        self._stored: dict[Path, Fingerprint] = {}

    def acknowledge(self) -> None:
        self._stored = self._seen

    @property
    def inodes(self) -> set[int]:
        return {inode for inode, _, _ in self._stored.values()}

    def among(self, paths: Sequence[Path]) -> list[Path]:
        self._seen = {}
        for path in paths:
            with suppress(OSError):  # Rotated away since it was listed: it turns up under its new name.
                status = path.stat()
                self._seen[path] = (status.st_ino, status.st_size, status.st_mtime_ns)
        return [path for path, fingerprint in self._seen.items() if self._stored.get(path) != fingerprint]


class LocalFeed:
    """This machine's journal."""

    ended = False

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._changes = _Changes()
        local.find_local_journal()  # Raises where there is none, before a store is made for it.

    def find(self, scratch: ExitStack, read_at: datetime | None) -> Found:
        journal = local.find_local_journal()
        found = Found(warnings=list(journal.warnings), blind=journal.blind)
        Finder(self._clock, scratch).add_files(self._changes.among(journal.files), found)
        return found

    def acknowledge(self) -> None:
        self._changes.acknowledge()


class NamedFeed:
    """Files, folders and pipes. When `live`, they are still being written, and files may be rotated."""

    def __init__(
        self, names: Sequence[str], clock: Clock, store: Path | None, labels: Mapping[Path, str], *, live: bool
    ) -> None:
        self._labels = labels
        self._names, self._clock, self._store, self._live = list(names), clock, store, live
        self._changes = _Changes()
        self._started = False
        for name in set(names) - {STDIN}:
            try:
                Path(name).stat()
            except OSError as error:
                raise unreadable(name, error) from None
        self._pipes = {name: _PipeFollower(name) for name in names if live and _is_pipe(name)}

    @property
    def ended(self) -> bool:
        return len(self._pipes) == len(set(self._names)) and all(pipe.drained for pipe in self._pipes.values())

    def find(self, scratch: ExitStack, read_at: datetime | None) -> Found:
        clock = replace(self._clock, written=datetime.now(UTC))
        finder = Finder(clock, scratch, self._store, growing=self._live or self._started, labels=self._labels)
        names = [name for name in self._names if name not in self._pipes]
        files = [Path(name) for name in names if not _is_pipe(name)]
        rotated = (
            [old for file in files for old in _rotated(file, read_at, self._changes.inodes)] if finder.growing else []
        )
        present = [path for file in files for path in (files_under(file, []) if file.is_dir() else [file])]
        changed = self._changes.among(rotated + present)
        found = Found()
        finder.add_files(changed if self._started else rotated, found)
        if not self._started:
            finder.add_named(names, found)
        self._started = True
        found.more = any(pipe.is_full for pipe in self._pipes.values())
        found.sources += [source for pipe in self._pipes.values() if (source := pipe.source(clock))]
        return found

    def acknowledge(self) -> None:
        self._changes.acknowledge()
        for pipe in self._pipes.values():
            pipe.acknowledge()


class _PipeFollower:
    def __init__(self, name: str) -> None:
        self._name = "standard input" if name == STDIN else name
        self._file = sys.stdin if name == STDIN else open_file(Path(name))
        self._pipe = LivePipe(self._file.fileno())
        self._offered = self._stored = (0, False)

    @property
    def drained(self) -> bool:
        return self._stored[1]

    @property
    def is_full(self) -> bool:
        return self._pipe.is_full

    def acknowledge(self) -> None:
        self._stored = self._offered

    def source(self, clock: Clock) -> Source | None:
        ended, size = self._pipe.ended, self._pipe.size
        self._offered = (size, ended)
        if self._offered == self._stored:
            return None
        head = self._pipe.slice(0, min(size, HEAD_BYTES))
        opener = partial(self._pipe.snapshot, size)
        return StreamSource(self._name, head, opener, clock, size=None, growing=not ended) if size else None


def _is_pipe(name: str) -> bool:
    return name == STDIN or Path(name).is_fifo() or Path(name).is_char_device()


def _rotated(file: Path, read_at: datetime | None, followed: set[int]) -> list[Path]:
    """Older names of a log that were written since it was read.

    That is any that it was seen to move to, and the usual ones: app.log.1, app.log-20260510.gz, app.1.log.
    """
    if not read_at or file.is_dir():
        return []
    name, stem, suffix = map(re.escape, (file.name, file.stem, file.suffix))
    older = re.compile(rf"({name}[.-][\d-]+|{stem}\.\d+{suffix})(\.(gz|zst|xz|bz2))?")
    written: dict[Path, float] = {}
    with suppress(OSError), os.scandir(file.parent) as siblings:
        for sibling in siblings:
            moved = sibling.inode() in followed and sibling.name.startswith(file.stem) and sibling.name != file.name
            if moved or older.fullmatch(sibling.name):
                written[Path(sibling)] = math.inf if moved else sibling.stat().st_mtime
    return sorted((path for path, time in written.items() if time >= read_at.timestamp()), key=written.__getitem__)
