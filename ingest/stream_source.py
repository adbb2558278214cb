"""Reading a text or export stream in chunks, from any earlier position."""

import hashlib
import itertools
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import polars as pl

from ..errors import SourceError
from . import limits
from .batch import Clock, Oversized, Parsed, Parser, State, Wanted
from .journal import forms as journal_forms
from .source import Position, Source, Step
from .streams import HEAD_BYTES, Bytes

CHUNK_BYTES = 8 << 20
_IDENTITY_BYTES = 256

Opener = Callable[[], AbstractContextManager[Bytes]]


class StreamSource:
    """A position is `offset`, where parsing goes on, and `end`, how far the bytes were seen, with a digest of them."""

    def __init__(
        self,
        name: str,
        head: bytes,
        opener: Opener,
        clock: Clock,
        *,
        size: int | None,
        rereadable: bool = True,
        growing: bool = False,
        parser: Parser | None = None,
    ) -> None:
        self.name, self.size = name, size
        self._open, self._rereadable, self._growing = opener, rereadable, growing
        self._clock, self._parser = clock, parser or recognise(head, clock)
        self._identity = head[:_IDENTITY_BYTES].hex()
        self._overrides = f"{clock.zone} {clock.year}" if clock.zone or clock.year else None

    @property
    def format(self) -> str:
        return self._parser.format

    @property
    def opening_in_given_year(self) -> datetime | None:
        return self._parser.opening_in_given_year if self._rereadable else None

    def begin_a_year_later(self) -> None:
        assert self._clock.year
        with self._open() as stream:
            head = stream.read(HEAD_BYTES)[:HEAD_BYTES]
        self._parser = recognise(head, replace(self._clock, year=self._clock.year + 1))

    def may_overlap(self, since: datetime | None, until: datetime | None) -> bool:
        return True

    def continues(self, identity: str, position: Position) -> bool:
        if not (self._rereadable and self._identity.startswith(identity)):
            return False
        with self._open() as stream:
            seen = _Seen.up_to(stream, position["end"])
        return bool(seen.end == position["end"] and seen.digest() == position["digest"])

    def opens_like(self, other: Source) -> bool:
        theirs = other._identity if isinstance(other, StreamSource) else None
        return theirs is not None and (theirs.startswith(self._identity) or self._identity.startswith(theirs))

    def read(self, position: Position, wanted: Wanted = None) -> Iterator[Step]:
        self._parser = self._parser.reading(wanted)
        redated = position and not position["offset"] and self._overrides not in (None, position["overrides"])
        if position and not redated and not self._has_grown(position["end"]):
            return
        steps = self._in_file_order(position)
        if not position.get("offset"):
            # Any batch may be empty, as behind a long title.
            leading = [next(steps)]
            while not leading[-1].batch.entries.height and (step := next(steps, None)):
                leading.append(step)
            steps = itertools.chain(leading, steps)
            if _is_newest_first(leading[-1].batch.entries):
                steps = _backwards(steps)
        yield from steps

    def _has_grown(self, end: int) -> bool:
        with self._open() as stream:
            stream.skip(end)
            more = stream.read(HEAD_BYTES)
        return b"\n" in more or len(more) >= (HEAD_BYTES if self._growing else 1)

    def _parse(self, chunk: bytes, state: State, *, final: bool) -> Parsed:
        try:
            return self._parser.parse(chunk, state, final=final)
        except SourceError as error:
            raise SourceError(f"{self.name}: {error}") from None

    def _position(self, seen: "_Seen", offset: int, state: State) -> Position:
        return {
            "offset": offset,
            "state": state,
            "end": seen.end,
            "digest": seen.digest(),
            "overrides": self._overrides,
        }

    def _in_file_order(self, position: Position) -> Iterator[Step]:
        offset, state = position.get("offset", 0), position.get("state", {})
        identity = self._identity if self._rereadable else None
        with self._open() as stream:
            seen = _Seen.up_to(stream, offset)
            stream.release(offset - HEAD_BYTES)
            pending, more, ended = seen.surplus, b"", False
            counted = 0  # How much of `pending` is seen already: it stands for more, where a value was left out.
            while not ended:
                more += stream.read(CHUNK_BYTES - len(more))
                ended = len(more) < CHUNK_BYTES
                # A short source is never settled: its very form may look different once there is more of it.
                if ended and seen.end + len(pending) + len(more) < HEAD_BYTES:
                    pending += more
                    break
                lines, cut_line = _whole_lines(pending, more)
                parsed = self._parse(lines, state, final=False) if lines else None
                pending, more = lines[parsed.consumed if parsed else 0 :] + cut_line, b""
                if parsed and parsed.consumed:
                    seen.add(lines[counted:], parsed.consumed - counted)
                    offset, state, counted = seen.end, parsed.state, 0
                    yield Step(parsed.batch, self._position(seen, offset, state), identity, stream.share_read())
                if value := self._parser.oversized(pending):
                    more = _pass_over(value, pending, counted, stream, seen)
                    pending = pending[: value.start] + value.stand_in
                    counted, ended = len(pending), False
                if len(pending) > limits.MAX_ENTRY_BYTES:
                    raise SourceError(
                        f"{self.name} has a line or entry of more than {limits.MAX_ENTRY_BYTES >> 20} MiB, "
                        f"at byte {offset:,}. Is it a log?"
                    )
            if self._growing:
                pending = pending[: pending.rfind(b"\n") + 1]
            if pending or not offset or stream.cut_off:
                batch = self._parse(pending, state, final=True).batch
                if stream.cut_off:
                    batch = replace(batch, notes=(*batch.notes, "the compressed data is cut off; read up to the cut"))
                seen.add(pending[counted:], max(0, len(pending) - counted))
                yield Step(
                    batch, self._position(seen, offset, state), identity if seen.end else None, 1.0, provisional=True
                )


class _Seen:
    """The first and last bytes read so far, which tell a grown file from another that starts alike."""

    def __init__(self) -> None:
        self.end = 0
        self.surplus = b""
        """Bytes that were read past the end."""
        self._head = self._tail = b""

    @classmethod
    def up_to(cls, stream: Bytes, end: int) -> "_Seen":
        seen = cls()
        data = stream.read(min(end, HEAD_BYTES))
        gap = end - HEAD_BYTES - len(data)
        if gap > 0:
            seen.add(data, len(data))
            stream.skip(gap)
            seen.end, data = seen.end + gap, b""
        data += stream.read(end - seen.end - len(data))
        wanted = min(len(data), end - seen.end)
        seen.add(data, wanted)
        seen.surplus = data[wanted:]
        return seen

    def add(self, data: bytes, size: int) -> None:
        self._head += data[: min(size, HEAD_BYTES - len(self._head))]
        self._tail = (self._tail + data[max(0, size - HEAD_BYTES) : size])[-HEAD_BYTES:]
        self.end += size

    def digest(self) -> str:
        return hashlib.sha256(self._head + self._tail).hexdigest()


def _pass_over(value: Oversized, data: bytes, counted: int, stream: Bytes, seen: _Seen) -> bytes:
    """Read to the end of a value that starts in `data`, and return what was read past it."""
    seen.add(data[counted:], value.start - counted)
    data, passed = data[value.start :], value.start
    while data:
        end = value.end - passed if isinstance(value.end, int) else data.find(value.end) + 1
        if 0 < end <= len(data):
            seen.add(data, end)
            return data[end:]
        seen.add(data, len(data))
        passed, data = passed + len(data), stream.read(CHUNK_BYTES)
    return b""


def _whole_lines(pending: bytes, more: bytes) -> tuple[bytes, bytes]:
    """Both, cut after the last newline of `more`, which is copied only once."""
    end = more.rfind(b"\n") + 1
    return (pending + memoryview(more)[:end], more[end:]) if end else (b"", pending + more)


def recognise(head: bytes, clock: Clock) -> Parser:
    if parser := journal_forms.recognise(head):
        return parser
    from .text import forms as text_forms

    return text_forms.recognise(head, clock)


def _is_newest_first(entries: pl.DataFrame) -> bool:
    if entries["ts"].count() == entries.height and entries["ts"].is_sorted():
        return False
    # The heading of `systemctl status` stands first, yet carries the latest time.
    entries = entries.filter(pl.col("identifier").ne_missing("systemctl"))
    steps = pl.coalesce(pl.col("ts").dt.epoch(), "monotonic").diff()
    falls, rises, all_prefixed = entries.select(
        falls=(steps < 0).sum(), rises=(steps > 0).sum(), prefixed=pl.col("identifier").is_not_null().all()
    ).row(0)
    # One fall in a bare paste is more likely two excerpts in the wrong order, each with its own continuation lines.
    return bool(falls > 2 * rises and (falls > 1 or all_prefixed))


def _backwards(steps: Iterator[Step]) -> Iterator[Step]:
    """Replay oldest first, by way of the temporary folder. Such a source grows at its start, so it is read whole."""
    with tempfile.TemporaryDirectory(prefix="journal-scan-") as folder:
        spilled: list[tuple[Step, Path]] = []
        for number, step in enumerate(steps):
            path = Path(folder, str(number))
            step.batch.entries.reverse().write_ipc(path, compression="lz4")
            spilled.append((replace(step, batch=replace(step.batch, entries=pl.DataFrame())), path))
        for count, (step, path) in enumerate(reversed(spilled), 1):
            yield Step(replace(step.batch, entries=pl.read_ipc(path.read_bytes())), {}, None, count / len(spilled))
