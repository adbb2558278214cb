"""Deriving findings from stored hits and state. The result depends on nothing else, however the log was read."""

from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

import polars as pl

from ...rules.model import RuleSet
from ...store.frames import Connection
from ..why.complaints import Complaints
from ..why.opening import open_outcomes
from ..why.units import Units
from . import tables
from .folding import fold_claims
from .grouping import group_claims, without_mere_support
from .judging import Judge, Judged
from .lives import write_lives
from .resuming import Resumption, Start
from .settling import Settled, UnsettledError, choose_cut, forget_settled, load_settled, pack, save_settled, unpack
from .summaries import summarise


class Derived(NamedTuple):
    deadline: datetime | None
    """When the next undecided absence falls due."""
    answered: set[str]
    """The terms of the SQL matches that returned a row."""
    complaints: Complaints
    units: Units
    """What was read to find the outcomes, which finding their reasons needs again."""


def derive(db: Connection, ruleset: RuleSet, now: datetime | None = None, *, grows: bool = False) -> Derived:
    """Rewrite findings, occurrences, marks and what explains each event.

    `now` lets a watch pass the deadline of an absence though no line came. A store that `grows` is left with what
    spares the next call most of its hits.
    """
    judge, known = Judge(db, ruleset, now), tables.known_findings(db)
    _Deriving(db, ruleset, judge, known, grows=grows).write()
    complaints = Complaints(db)
    units = Units(db, ruleset, complaints)
    open_outcomes(db, ruleset, complaints, units, known)
    return Derived(judge.deadline, judge.answered, complaints, units)


class _Deriving:
    """The findings of the rules."""

    def __init__(self, db: Connection, ruleset: RuleSet, judge: Judge, known: pl.DataFrame, *, grows: bool) -> None:
        self._db, self._ruleset, self._judge, self._known = db, ruleset, judge, known
        self._next_cut = choose_cut(db, judge.hits) if grows and not judge.reach.waits else None

    def write(self) -> None:
        if self._next_cut and (settled := load_settled(self._db, self._ruleset, self._judge.plan)):
            with suppress(UnsettledError):
                return self._write(settled)
        forget_settled(self._db)
        return self._write(None)

    def _write(self, settled: Settled | None) -> None:
        db, ruleset, cut = self._db, self._ruleset, self._next_cut
        if cut and settled and cut.until <= settled.cut.until:
            cut = None
        lives = write_lives(db, ruleset, unpack(settled.runs) if settled else None)
        if settled and lives.settled(settled.cut)[1] != settled.verdict:
            raise UnsettledError
        runs, verdict = lives.settled(cut) if cut else (None, 0)
        breaks, packed_runs = lives.breaks, None if runs is None else pack(runs)
        del lives, runs

        start = Resumption(db, settled) if settled else Start(db)
        judged = self._judge.judge(start, breaks)
        grouped = group_claims(ruleset, judged.standing) if judged.standing.height else None
        evidence = None if grouped is None else self._write_failures(start, judged, grouped)
        tables.write_explained(db, judged.claims, evidence, start.is_cleared)
        tables.write_harmless(db, start.first_cleared)
        del evidence

        if cut and packed_runs and judged.unbounded_at < cut.hits:
            folded = pl.DataFrame() if grouped is None else fold_claims(ruleset, grouped, cut.claims)
            if folded is not None:
                save_settled(db, ruleset, self._judge.plan, Settled(cut, pack(folded), packed_runs, verdict))

    def _write_failures(self, start: Start, judged: Judged, grouped: pl.DataFrame) -> pl.DataFrame | None:
        """Store findings and their occurrences, and return the evidence, if there is any."""
        start.check_groups(grouped)
        if grouped["supporting"].all():
            return None
        grouped = without_mere_support(grouped)
        evidence = _evidence(grouped, judged.events)
        findings = start.rewritten(tables.with_stored_keys(self._db, summarise(self._ruleset, grouped, evidence)))
        ids = tables.write_findings(self._db, findings, self._known)
        del findings
        evidence = evidence.join(ids, on="group", how="left", maintain_order="left")
        tables.write_occurrences(self._db, evidence.filter(start.is_cleared))
        return evidence


def _evidence(grouped: pl.DataFrame, events: pl.DataFrame) -> pl.DataFrame:
    """Each group's lines once, in order: its own claims, and the lines that their conditions found."""
    own = grouped.select("group", "owner", "ord", "event_id", "ts", "fields", "claim", decisive=~pl.col("supporting"))
    found = grouped.select("group", "owner", ord="evidence").explode("ord", empty_as_null=False)
    if found.height:
        lent = found.join(events.filter(pl.col("ord").is_first_distinct()), on="ord").with_columns(decisive=False)
        own = pl.concat([own, lent], how="diagonal").sort("ord", "claim", "group", nulls_last=True)
    return own.filter(pl.struct("group", "ord").is_first_distinct())
