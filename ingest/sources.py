"""From the names that a user gave to sources that can be read."""

import os
import re
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from io import BufferedReader, BytesIO
from pathlib import Path

from ..errors import SourceError
from .archives import ArchiveLimitError, Unpacker, no_room
from .batch import Clock
from .joint import Joints
from .journal.header import MAGIC
from .source import Source
from .stream_source import StreamSource
from .streams import HEAD_BYTES, Stream, open_file, unreadable
from .years import carry_over_new_year

STDIN = "-"
JOURNAL_FORMATS = ("journal", "export", "json", "json-pretty", "json-seq", "json-sse", "verbose")
"""Forms that keep every field. They are read first, so that a line which several sources hold keeps its fields."""

_SEVEN_ZIP = b"7z\xbc\xaf"
_NOT_TEXT = re.compile("[\x01-\x08\x0e-\x1a\x1c\x1d\x1f\ufffd]|(?<=[^\0])\0{1,64}(?=[^\0])")


class NotALogError(SourceError):
    pass


@dataclass
class Found:
    sources: list[Source] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    blind: bool = False
    """A log that was asked for could not be opened."""
    more: bool = False
    """A pipe has more waiting than it offers at once."""


@dataclass(frozen=True)
class Finder:
    clock: Clock
    scratch: ExitStack
    """Holds open pipes and unpacked files until reading is over."""
    store: Path | None = None
    growing: bool = False
    """The files are still being written, so a last line with no newline is left for later."""
    labels: Mapping[Path, str] = field(default_factory=dict)
    unpacker: Unpacker | None = None
    """Set while the files are an archive's."""
    depth: int = 0
    joints: Joints = field(default_factory=Joints)

    def add_named(self, names: Sequence[str], found: Found) -> None:
        """Add what the user named. Each must be readable."""
        sources: list[Source] = []
        for name in dict.fromkeys(names):
            if name == STDIN:
                sources += self._from_pipe("standard input", _standard_input(), found)
            elif Path(name).is_dir():
                sources += self._in_folder(Path(name), found)
            elif self._is_store(Path(name)):
                raise SourceError(f"{name} is the store itself, not a log.")
            else:
                sources += self._from_path(Path(name), found)
        carry_over_new_year(sources)
        found.sources += sorted(sources, key=lambda one: (one.format not in JOURNAL_FORMATS, one.format == "jsonl"))

    def add_files(self, paths: Sequence[Path], found: Found) -> None:
        """Add files that we came upon ourselves. One that cannot be read is a warning."""
        failures: list[SourceError] = []
        found.sources += self._readable(paths, failures, found)
        _warn(failures, found)

    def _in_folder(self, folder: Path, found: Found) -> list[Source]:
        failures: list[SourceError] = []
        return self._logs_among(files_under(folder, failures), str(folder), failures, found)

    def _logs_among(self, paths: Sequence[Path], place: str, failures: list[SourceError], found: Found) -> list[Source]:
        sources = self._readable(paths, failures, found)
        if not sources and not self.growing:
            raise SourceError(f"There is no readable log in {place}." + (f" {failures[0]}" if failures else ""))
        _warn(failures, found)
        return sources

    def _readable(self, paths: Sequence[Path], failures: list[SourceError], found: Found) -> list[Source]:
        sources = []
        for path in paths:
            try:
                if not self._is_store(path):
                    sources += self._from_path(path, found)
            except SourceError as error:
                if self.unpacker and isinstance(error, ArchiveLimitError):
                    raise
                failures.append(error)
        return sources

    def _is_store(self, path: Path) -> bool:
        # By stat alone: closing any descriptor of the store would drop this process's lock on it.
        if not self.store:
            return False
        own = (self.store.with_name(self.store.name + suffix) for suffix in ("", ".wal", ".lock"))
        return path.exists() and any(file.exists() and path.samefile(file) for file in own)

    def _from_path(self, path: Path, found: Found) -> list[Source]:
        name = self.labels.get(path, str(path))
        file = open_file(path)
        if not file.seekable():
            return self._from_pipe(name, self.scratch.enter_context(file), found)
        with file:
            status = os.fstat(file.fileno())
            packed = not file.peek(len(MAGIC)).startswith(MAGIC)
            stream = Stream(name, file)
            head = stream.peek(HEAD_BYTES)[:HEAD_BYTES]
            if head.startswith(MAGIC):
                return [self._packed_journal(name, stream) if packed else _journal(path, name)]
            if stream.is_archive:
                return self._in_archive(name, stream, found, written=status.st_mtime, size=status.st_size)
            if stream.has_hole and not head:
                raise NotALogError(f"{name} holds nothing but zeros.")

        @contextmanager
        def reopen() -> Iterator[Stream]:
            with open_file(path) as file:
                yield Stream(name, file)

        clock = replace(self.clock, written=datetime.fromtimestamp(status.st_mtime, UTC))
        parser = self.joints.parser_for(head, clock) if len(head) < HEAD_BYTES and not stream.cut_off else None
        source = StreamSource(name, head, reopen, clock, size=status.st_size, growing=self.growing, parser=parser)
        return [source if parser else _checked(source, head)]

    def _from_pipe(self, name: str, file: BufferedReader, found: Found) -> list[Source]:
        stream = Stream(name, file)
        head = stream.peek(HEAD_BYTES)
        if head.startswith(MAGIC):
            return [self._packed_journal(name, stream)]
        if stream.is_archive:
            return self._in_archive(name, stream, found, written=self.clock.written.timestamp(), size=None)
        if len(head) < HEAD_BYTES and not stream.cut_off:
            source = StreamSource(
                name, head, lambda: nullcontext(Stream(name, BufferedReader(BytesIO(head)))), self.clock, size=len(head)
            )
        else:
            source = StreamSource(name, head, lambda: nullcontext(stream), self.clock, size=None, rereadable=False)
        return [_checked(source, head)]

    def _packed_journal(self, name: str, stream: Stream) -> Source:
        """A binary journal is read out of order, so it must be a plain file."""
        with self._unpacking(name) as unpacker:
            return _journal(unpacker.save(stream.read), name)

    def _in_archive(self, name: str, stream: Stream, found: Found, *, written: float, size: int | None) -> list[Source]:
        with self._unpacking(name, size) as unpacker:
            contents = unpacker.unpack(name, stream, written, depth=self.depth + 1)
            labels = {member.path: member.name for member in contents.members}
            inside = replace(self, labels=labels, growing=False, unpacker=unpacker, depth=self.depth + 1)
            sources = inside._logs_among(list(labels), name, contents.failures, found)
        if contents.links:
            found.warnings.append(f"{name}: its links and devices were skipped, {contents.links:,} in all.")
        return sources

    @contextmanager
    def _unpacking(self, name: str, size: int | None = None) -> Iterator[Unpacker]:
        """Its folder lasts until reading is over, unless unpacking fails."""
        if self.unpacker:
            yield self.unpacker
            return
        with ExitStack() as until_it_fails:
            try:
                folder = until_it_fails.enter_context(tempfile.TemporaryDirectory(prefix="journal-scan-"))
            except OSError as error:
                raise no_room(name, error) from None
            yield Unpacker(name, Path(folder), size)
            self.scratch.push(until_it_fails.pop_all())


def files_under(folder: Path, failures: list[SourceError]) -> list[Path]:
    """Regular files at any depth, but for hidden ones. Oldest first, as rotation leaves them."""
    files: list[tuple[float, Path]] = []
    for parent, folders, names in os.walk(folder, onerror=lambda e: failures.append(unreadable(e.filename, e))):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (Path(parent, name) for name in names if not name.startswith(".")):
            try:
                if path.is_file() and (status := path.stat()).st_size:
                    files.append((status.st_mtime, path))
            except OSError as error:
                failures.append(unreadable(str(path), error))
    return [path for _, path in sorted(files)]


def _warn(failures: list[SourceError], found: Found) -> None:
    not_logs: list[SourceError] = [error for error in failures if isinstance(error, NotALogError)]
    unread = [error for error in failures if not isinstance(error, NotALogError)]
    found.blind |= bool(unread)
    for errors in (errors for errors in (unread, not_logs) if errors):
        others = f", as were {len(errors) - 1} more" if errors[1:] else ""
        found.warnings.append(f"{errors[0]} It was skipped{others}.")


def _journal(path: Path, name: str) -> Source:
    from .journal_source import JournalSource

    return JournalSource(path, name)


def _standard_input() -> BufferedReader:
    if sys.stdin is None:
        raise SourceError("Cannot read standard input: it is closed.")
    buffer = sys.stdin.buffer
    return buffer if isinstance(buffer, BufferedReader) else BufferedReader(BytesIO(buffer.read()))


def _checked(source: Source, head: bytes) -> Source:
    if head.startswith(_SEVEN_ZIP):
        raise NotALogError(f"{source.name} is a 7z archive. Unpack it and name the folder.")
    if source.format in JOURNAL_FORMATS:
        return source
    if head[8:12] == b"DUCK":
        raise NotALogError(f"{source.name} is a DuckDB file, not a log. Name a store with --db.")
    # A long run of NULs does not count: a crash leaves one in a real log.
    sample = head[:8192].decode(errors="replace")
    odd = sum(map(len, _NOT_TEXT.findall(sample)))
    if odd > 3 + len(sample.replace("\0", "")) // 10:
        raise NotALogError(f"{source.name} is neither text nor a journal.")
    return source
