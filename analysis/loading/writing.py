"""Advancing the store by one batch: entries, events, hits and each source's position, together."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from typing import Any, cast

import polars as pl

from ...dialects import all_dialects
from ...ingest.batch import Batch, concatenate
from ...ingest.dialect import IDS
from ...ingest.events import Carry, make_events, with_nothing_open
from ...ingest.source import Step
from ...ingest.sources import JOURNAL_FORMATS
from ...rules.model import RuleSet
from ...store.frames import Connection, fetch_rows, insert, registered
from ...store.ledger import Ledger
from ...store.sources import SourceRecord, save_sources
from ...store.transactions import Begin
from .copies import fold_copies
from .dedupe import without_known
from .tagging import retag_events, tag_batch

_AMENDED = ("text", "level", *IDS)
_COPY_MARGIN = timedelta(seconds=10)

Span = tuple[datetime | None, datetime | None]


@dataclass
class _Provisional:
    """What a provisional step did, so that it can be taken back."""

    ids: list[int]
    amended: list[dict[str, Any]]
    entries: int
    unparsed: int
    notes: list[str]


@dataclass
class _Part:
    """A step whose entries have their ids, and are yet to be stored."""

    record: SourceRecord
    batch: Batch
    ids: pl.Series
    undo: _Provisional | None
    may_have_copies: bool


class Writer:
    """Stores steps. A record's position holds `read`, the reader's own, beside the writer's.

    Every batch has a fixed cost, so the steps of several new sources may be stored as one.
    """

    def __init__(self, records: Sequence[SourceRecord], ledger: Ledger, rules: RuleSet) -> None:
        self._records, self._ledger, self._rules = records, ledger, rules
        self._parts: list[_Part] = []
        self._waiting_lines: set[int] = set()
        self._tagger = ThreadPoolExecutor(1)
        self.added = 0
        self.eventful = False
        """Some line met a pattern, or came from a program whose lines lend ids to others."""

    def write(self, begin: Begin, steps: Sequence[tuple[SourceRecord, Step]]) -> None:
        are_several = steps[0][0] is not steps[-1][0]
        for record, step in steps:
            lines = set(step.batch.entries["ts", "message"].hash_rows().to_list() if are_several else ())
            # A repeat is found only among what is stored.
            if record.position or not lines.isdisjoint(self._waiting_lines):
                self._store(begin)
            self._parts.append(part := self._prepare(begin, record, step))
            self._waiting_lines |= lines
            if part.may_have_copies or "carry" in record.position:
                self._store(begin)
        self._store(begin)
        save_sources(begin(), list({record.id: record for record, _ in steps}.values()))
        self._ledger.save(begin())

    def close(self) -> None:
        self._tagger.shutdown()

    def _prepare(self, begin: Begin, record: SourceRecord, step: Step) -> _Part:
        position, batch, span = record.position, step.batch, _span(step.batch.entries)
        if saved := position.pop("provisional", None):
            self._take_back(begin(), record, _Provisional(**saved))
        entries, paired = batch.entries, position.get("paired", [])
        if entries.height and self._may_repeat(record, entries, span):
            entries, paired_after = without_known(begin(), batch, record.id, paired)
            paired = paired if step.provisional else paired_after
        position |= {"read": step.position, "paired": paired}
        undo = _Provisional([], [], batch.entries.height, batch.unparsed, list(record.notes))
        _count(record, step, span)
        beside = self._overlapping(record, span, _COPY_MARGIN) if entries.height else []
        return _Part(
            record,
            replace(batch, entries=entries),
            self._take_ids(record, entries.height),
            undo if step.provisional else None,
            may_have_copies=any(not _same_kind(other.format, record.format) for other in beside),
        )

    def _may_repeat(self, record: SourceRecord, entries: pl.DataFrame, span: Span) -> bool:
        """Whether to look for repeats at all. One source read forwards has none."""
        if span[0] and entries["seqnum"].count():
            sequence = entries["seqnum"].drop_nulls()
            if (sequence.diff() == 0).any() or not sequence.is_sorted() or (record.last and span[0] <= record.last):
                return True
        waiting = {part.record.id for part in self._parts}
        return any(other.id not in waiting for other in self._overlapping(record, span, timedelta()))

    def _overlapping(self, record: SourceRecord, span: Span, margin: timedelta) -> list[SourceRecord]:
        first, last = span
        others = [other for other in self._records if other.position and other is not record]
        if not (first and last):
            return [other for other in others if not other.first]
        first, last = first - margin, last + margin
        return [other for other in others if other.first and other.last and other.first <= last and first <= other.last]

    def _store(self, begin: Begin) -> None:
        parts, self._parts, self._waiting_lines = self._parts, [], set()
        if not parts:
            return
        before = parts[0].record.position.get("carry", self._ledger.carry)
        after = self._ledger.carry = self._append(begin, parts, before)
        for part in parts:
            # Where a source lay within the batch, what was open at that point is no longer known.
            exact = part is (parts[0] if part.undo else parts[-1])
            part.record.position["carry"] = (before if part.undo else after) if exact else with_nothing_open(after)
            if part.undo:
                part.record.position["provisional"] = asdict(replace(part.undo, ids=part.ids.to_list()))

    def _append(self, begin: Begin, parts: Sequence[_Part], carry: Carry) -> Carry:
        batch = concatenate([part.batch for part in parts]) if parts[1:] else parts[0].batch
        if batch.entries.is_empty():
            return carry
        ids = pl.concat([part.ids for part in parts], rechunk=True)
        sources = [pl.repeat(part.record.id, len(part.ids), dtype=pl.Int32, eager=True) for part in parts]
        numbered = batch.entries.with_columns(id=ids, source_id=pl.concat(sources, rechunk=True))
        events = make_events(numbered, carry, all_dialects())
        hits = self._tagger.submit(tag_batch, self._rules, events.lines, batch.field_sets)
        db = begin()
        self._insert_lines(db, events.lines, batch.field_sets)
        insert(db, "stored.hits", hits.result())
        self.eventful |= bool(hits.result().height or events.amended.height or events.lines["program"].count())
        self._ledger.touch(ids[0])
        if events.amended.height:
            if undo := parts[0].undo:
                query = f"SELECT id, {', '.join(_AMENDED)} FROM stored.lines WHERE id IN (SELECT unnest($ids))"
                undo.amended = fetch_rows(db, query, {"ids": events.amended["id"].to_list()})
            self._amend(db, events.amended)
        if (last := parts[-1]).may_have_copies:
            fold_copies(db, last.ids[0], last.ids[-1])
        return events.carry

    def _insert_lines(self, db: Connection, lines: pl.DataFrame, field_sets: pl.Series) -> None:
        first_set, used = self._ledger.next_field_set, lines["field_set"].drop_nulls().unique().sort()
        sets = pl.DataFrame({"id": used.cast(pl.Int64) + first_set, "fields": field_sets.gather(used)})
        insert(db, "stored.field_sets", sets)
        insert(
            db, "stored.lines", lines.drop("event_text").with_columns(pl.col("field_set").cast(pl.Int64) + first_set)
        )
        self._ledger.next_field_set += field_sets.len()

    def _take_ids(self, record: SourceRecord, count: int) -> pl.Series:
        """Ids for new entries. Those that were taken back come first, so that an entry keeps its id."""
        spare = record.position.get("spare_ids", [])
        reused, record.position["spare_ids"] = spare[:count], spare[count:]
        fresh = count - len(reused)
        self._ledger.next_id += fresh
        self.added += fresh
        new = pl.int_range(self._ledger.next_id - fresh, self._ledger.next_id, eager=True)
        return pl.concat([pl.Series(reused, dtype=pl.Int64), new], rechunk=True) if reused else new

    def _amend(self, db: Connection, amended: pl.DataFrame) -> None:
        first = cast(int, amended["id"].min())
        with registered(db, amended=amended):
            assignments = ", ".join(f"{name} = a.{name}" for name in _AMENDED)
            db.execute(
                f"UPDATE stored.lines l SET {assignments} FROM amended a WHERE l.id = a.id AND l.id >= $first",
                {"first": first},
            )
        retag_events(db, self._rules, amended["id"].to_list())
        self._ledger.touch(first)

    def _take_back(self, db: Connection, record: SourceRecord, undo: _Provisional) -> None:
        record.entries -= undo.entries
        record.unparsed -= undo.unparsed
        record.notes = undo.notes
        if undo.ids:
            bounds = {"ids": undo.ids, "first": undo.ids[0]}
            db.execute("DELETE FROM stored.lines WHERE id >= $first AND id IN (SELECT unnest($ids))", bounds)
            db.execute("DELETE FROM stored.hits WHERE event_id >= $first AND event_id IN (SELECT unnest($ids))", bounds)
            record.position["spare_ids"] = undo.ids + record.position.get("spare_ids", [])
            self._ledger.touch(undo.ids[0])
        if undo.amended:
            self._amend(db, pl.DataFrame(undo.amended, schema={"id": pl.Int64} | dict.fromkeys(_AMENDED, pl.String)))


def _count(record: SourceRecord, step: Step, span: Span) -> None:
    record.identity = step.identity
    record.entries += step.batch.entries.height
    record.unparsed += step.batch.unparsed
    record.notes = list(dict.fromkeys([*record.notes, *step.batch.notes]))
    if times := [time for time in (*span, record.first, record.last) if time]:
        record.first, record.last = min(times), max(times)


def _span(entries: pl.DataFrame) -> Span:
    return cast(datetime | None, entries["ts"].min()), cast(datetime | None, entries["ts"].max())


def _same_kind(one: str, other: str) -> bool:
    """Whether a line that both forms hold is spelled alike, so that deduplication finds it."""
    return one == other or (one in JOURNAL_FORMATS and other in JOURNAL_FORMATS)
