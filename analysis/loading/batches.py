"""Bringing a store up to date with its sources, and its findings up to date with the store."""

import queue
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import islice
from typing import TypeVar

from ...common.memory import release_freed
from ...errors import SourceError
from ...ingest.batch import Wanted, concatenate
from ...ingest.source import Source, Step
from ...rules.model import RuleSet
from ...store.database import Store
from ...store.frames import Connection
from ...store.ledger import Ledger
from ...store.sources import SourceRecord, source_records
from ...store.transactions import Transactions
from ..findings.advice import write_advice
from ..findings.deriving import derive
from ..incidents.linking import link_incidents
from .joining import join_ids
from .posers import judge_posers
from .tagging import retag_events
from .writing import Writer

T = TypeVar("T")
Progress = Callable[[str, float | None, int], None]
"""Told the source being read, the share of all sources that is done (if known), and the entries read so far."""

BATCH_ENTRIES = 40_000
_BATCH_BYTES = 12 << 20
_LASTING_SIZE = 2.4
"""A lasting store is closed after each batch, and DuckDB then rewrites small ones to join them."""
_SHARED_FILL, _MOST_TOGETHER = 0.2, 500

_Run = tuple[Source, list[Step]]


@dataclass
class Loaded:
    records: dict[str, int] = field(default_factory=dict)
    """The record that each source, by name, was read into."""
    added: int = 0
    held: int = 0
    """All the entries of the store."""
    changed: bool = False
    eventful: bool = False


def load(
    store: Store,
    rules: RuleSet,
    sources: Sequence[Source],
    *,
    refill_since: datetime | None = None,
    progress: Progress | None = None,
    wanted: Wanted = None,
    frugal: bool = False,
) -> Loaded:
    """Store what is new in the sources. One that was pruned past `refill_since` is read again from its start."""
    with store.reading() as db:
        records, ledger = source_records(db), Ledger.load(db)
    loaded, meter = Loaded(), _Meter(sources, progress)
    with closing(Writer(records, ledger, rules)) as writer:
        for group in _read_together(sources):
            own: dict[Source, SourceRecord] = {}
            for source in group:
                own[source] = _record_of(source, records, {record.id for record in own.values()}, refill_since)
            loaded.changed |= _store_batches(store, writer, own, meter, wanted, frugal=frugal)
            for source, record in own.items():
                if record.position:
                    loaded.records[source.name] = record.id
                else:
                    records.remove(record)
    release_freed()
    return replace(loaded, added=writer.added, held=sum(record.entries for record in records), eventful=writer.eventful)


class _Meter:
    def __init__(self, sources: Sequence[Source], progress: Progress | None) -> None:
        self._progress = progress
        self._entries = 0
        self._bytes_read: dict[Source, float] = {}
        sizes = [source.size for source in sources]
        self._bytes = None if None in sizes else sum(filter(None, sizes))

    def count(self, source: Source, steps: list[Step]) -> None:
        self._entries += sum(step.batch.entries.height for step in steps)
        self._bytes_read[source] = (steps[-1].share_read or 0) * (source.size or 0)
        if self._progress:
            share = sum(self._bytes_read.values()) / self._bytes if self._bytes else None
            self._progress(source.name, share, self._entries)


def _store_batches(
    store: Store, writer: Writer, records: dict[Source, SourceRecord], meter: _Meter, wanted: Wanted, *, frugal: bool
) -> bool:
    """Read each source on from its position, and say whether any had something new."""
    starts = [(source, record.position.get("read", {})) for source, record in records.items()]
    size = _LASTING_SIZE if store.path else 1
    runs = ((source, steps) for source, at in starts for steps in in_large_steps(source.read(at, wanted), size))
    changed = False
    with Transactions(store, frugal=frugal) as transactions:
        for batch in ahead(_small_ones_joined(runs)):
            changed = True
            for source, _ in batch:
                records[source].name, records[source].format = source.name, source.format
            with transactions.next() as begin:
                writer.write(begin, [(records[source], step) for source, steps in batch for step in steps])
            for source, steps in batch:
                meter.count(source, steps)
    return changed


def _small_ones_joined(runs: Iterator[_Run]) -> Iterator[list[_Run]]:
    joined: list[_Run] = []
    fill = 0.0
    try:
        for source, steps in runs:
            joined.append((source, steps))
            fill += _fill(steps[0])
            if len(steps) > 1 or fill >= _SHARED_FILL:
                yield joined
                joined, fill = [], 0
    except SourceError:
        if joined:
            yield joined
        raise
    if joined:
        yield joined


def analyse(db: Connection, rules: RuleSet, now: datetime | None = None, *, grows: bool = False) -> datetime | None:
    """Work out findings and incidents anew. Returns when the next absence falls due."""
    ledger = Ledger.load(db)
    if ledger.unanalysed_from is not None:
        if misjudged := judge_posers(db, ledger.unanalysed_from):
            retag_events(db, rules, misjudged)
        join_ids(db, ledger.unanalysed_from)
        ledger.unanalysed_from = None
        ledger.save(db)
    derived = derive(db, rules, now, grows=grows)
    link_incidents(db, rules, derived.units)
    write_advice(db, rules)
    return derived.deadline


def _read_together(sources: Sequence[Source]) -> Iterator[list[Source]]:
    """Reading runs ahead from one source into the next. One that may be an earlier one, grown, waits for that."""
    together: list[Source] = []
    for source in sources:
        if len(together) == _MOST_TOGETHER or any(source.opens_like(other) for other in together):
            yield together
            together = []
        together.append(source)
    yield together


def _record_of(
    source: Source, records: list[SourceRecord], taken: set[int], refill_since: datetime | None
) -> SourceRecord:
    for record in reversed(records):
        if (
            record.id not in taken
            and record.identity is not None
            and source.continues(record.identity, record.position["read"])
        ):
            if not (refill_since and record.pruned_before and refill_since < record.pruned_before):
                return record
            break
    records.append(SourceRecord(max((record.id for record in records), default=0) + 1, source.name, source.format))
    return records[-1]


def in_large_steps(steps: Iterable[Step], size: float = 1) -> Iterator[list[Step]]:
    """Steps joined into large ones, since every batch has a fixed cost, and so has opening a lasting store."""
    gathered: list[Step] = []
    fill = 0.0
    try:
        for step in steps:
            gathered.append(step)
            fill += _fill(step)
            if fill >= size:
                gathered = _joined(gathered)
                yield gathered
                gathered, fill = [], 0
    except SourceError:
        if gathered:
            yield _joined(gathered)
        raise
    if gathered:
        yield _joined(gathered)


def _fill(step: Step) -> float:
    """The share of a batch that it takes."""
    texts = (step.batch.entries["message"], step.batch.entries["own_fields"], step.batch.field_sets)
    size = sum(int(column.str.len_bytes().sum()) for column in texts)
    return max(step.batch.entries.height / BATCH_ENTRIES, size / _BATCH_BYTES)


def _joined(steps: list[Step]) -> list[Step]:
    """Only the last step of a source can be provisional, and it must stay apart."""
    settled = [step for step in steps if not step.provisional]
    if len(settled) < 2:
        return steps
    return [replace(settled[-1], batch=concatenate([step.batch for step in settled])), *steps[len(settled) :]]


def ahead(items: Iterator[T]) -> Iterator[T]:
    """Fetch the next item in a thread while the caller works on this one.

    It is one thread throughout, since polars keeps compiled patterns by thread.
    """
    asked: queue.SimpleQueue[bool] = queue.SimpleQueue()
    handed: queue.SimpleQueue[list[T] | BaseException] = queue.SimpleQueue()

    def fetch() -> None:
        while asked.get():
            try:
                handed.put(list(islice(items, 1)))
            except BaseException as error:
                handed.put(error)

    # Daemon threads, unlike an executor's, let Ctrl-C end a process that is blocked on a pipe.
    threading.Thread(target=fetch, daemon=True).start()
    try:
        asked.put(True)
        while result := handed.get():
            if isinstance(result, BaseException):
                raise result
            asked.put(True)
            yield result.pop()
    finally:
        asked.put(False)
