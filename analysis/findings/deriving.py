"""Deriving findings from stored hits and state. The result depends on nothing else, however the log was read."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from math import inf
from typing import NamedTuple

import polars as pl

from ...rules.model import RuleSet
from ...store.frames import Connection, insert
from ..why.complaints import Complaints
from ..why.opening import open_outcomes
from ..why.units import Units
from . import tables
from .claims import claim_lines
from .evaluation import Evaluation
from .folding import fold_claims
from .grouping import group_claims, without_mere_support
from .lines import count_hits, fetch_hits, fetch_horizons, latest_events, locate
from .lives import write_lives
from .planning import make_plan
from .reach import find_reach
from .resuming import Resumed
from .settling import Settled, UnsettledError, choose_cut, forget_settled, load_settled, pack, save_settled, unpack
from .sql_matches import Queries
from .summaries import summarise
from .temporal import micros

_EPOCH = datetime.fromtimestamp(0, UTC)


class Derived(NamedTuple):
    deadline: datetime | None
    """When the next undecided absence falls due."""
    answered: set[str]
    """The terms of the SQL matches that returned a row."""
    complaints: Complaints
    units: Units
    """What was read to find the outcomes, which finding their reasons needs again."""


class _Judged(NamedTuple):
    """No more of the lines than is still needed, since in a storm they are most of the memory in use."""

    standing: pl.DataFrame
    """The claims of rules that nothing superseded."""
    claims: pl.DataFrame
    """The `event_id`, `claim`, `owner`, `kind` and `superseded_by` of every claim."""
    events: pl.DataFrame
    """The `ord`, `event_id` and `ts` of every line."""
    unbounded_at: float
    """The time of the last line that may bear on any other, however far from it."""


def derive(db: Connection, ruleset: RuleSet, now: datetime | None = None, *, grows: bool = False) -> Derived:
    """Rewrite findings, occurrences, marks and what explains each event.

    `now` lets a watch pass the deadline of an absence though no line came. A store that `grows` is left with what
    spares the next call most of its hits.
    """
    deriving = _Deriving(db, ruleset, now, grows=grows)
    deriving.write()
    complaints = Complaints(db)
    units = Units(db, ruleset, complaints)
    open_outcomes(db, ruleset, complaints, units, deriving.known)
    return Derived(deriving.deadline, deriving.answered, complaints, units)


class _Deriving:
    """The findings of the rules."""

    def __init__(self, db: Connection, ruleset: RuleSet, now: datetime | None, *, grows: bool) -> None:
        self._db, self._ruleset = db, ruleset
        self._horizons = cache(lambda: fetch_horizons(db, micros(now - _EPOCH) if now else None))
        self._queries = Queries(db, ruleset)
        present = count_hits(db)
        self._plan, self._reach = make_plan(ruleset, present), find_reach(ruleset, present)
        hits = sum(present.get(term, 0) for term in self._plan.wanted)
        self._next_cut = choose_cut(db, hits) if grows and not self._reach.waits else None
        self.known = tables.known_findings(db)
        self.deadline: datetime | None = None
        self.answered: set[str] = set()

    def write(self) -> None:
        if self._next_cut and (settled := load_settled(self._db, self._ruleset, self._plan)):
            with suppress(UnsettledError):
                return self._write(settled)
        forget_settled(self._db)
        return self._write(None)

    def _write(self, settled: Settled | None) -> None:
        db, ruleset, cut = self._db, self._ruleset, self._next_cut
        if cut and settled and cut.until <= settled.cut.until:
            cut = None
        lives = write_lives(db, ruleset, unpack(settled.runs) if settled else None)
        if settled and lives.verdict(settled.cut) != settled.verdict:
            raise UnsettledError
        settled_lives = (pack(lives.settled_runs(cut)), lives.verdict(cut)) if cut else None
        breaks, resumed = lives.breaks, Resumed(db, settled) if settled else None
        del lives

        tables.clear(db, resumed.cut if resumed else None)
        insert(db, "not_checked", self._queries.not_checked())
        tables.write_plan(db, self._plan)
        judged = self._judge(breaks, resumed)
        grouped = group_claims(ruleset, judged.standing) if judged.standing.height else None
        self._write_failures(judged, grouped, resumed)

        if cut and settled_lives and judged.unbounded_at < cut.hits:
            folded = pl.DataFrame() if grouped is None else fold_claims(ruleset, grouped, cut.claims)
            if folded is not None:
                save_settled(db, ruleset, self._plan, Settled(cut, pack(folded), *settled_lives))

    def _judge(self, breaks: pl.DataFrame | None, resumed: Resumed | None) -> _Judged:
        """Judge every match, and store the marks."""
        events, claims, unbounded_at = self._claims([], breaks, resumed)
        if self._queries.runnable(claims):
            unbounded_at = inf
        if resumed and unbounded_at >= resumed.cut.hits:
            raise UnsettledError
        tables.write_marks(self._db, claims.filter(pl.col("at") >= resumed.cut.rows) if resumed else claims)
        # SQL reads what the other matches found. Its rows then count as hits like any others.
        if rows := self._queries.hits(claims):
            self._db.execute("DELETE FROM stored.marks")
            events, claims, _ = self._claims(rows, breaks, None)
            tables.write_marks(self._db, claims)
        self.answered = {answer["term"][0] for answer in rows}
        stands = (claims["kind"] == "rule") & claims["superseded_by"].is_null()
        standing = claims.drop("term", "kind").filter(stands).with_columns(weight=1, is_folded=False)
        return _Judged(
            resumed.with_the_folded(standing) if resumed else standing,
            claims.select("event_id", "claim", "owner", "kind", "superseded_by"),
            events,
            unbounded_at,
        )

    def _claims(
        self, rows: Sequence[pl.DataFrame], breaks: pl.DataFrame | None, resumed: Resumed | None
    ) -> tuple[pl.DataFrame, pl.DataFrame, float]:
        db, ruleset = self._db, self._ruleset
        among = latest_events(db, resumed.cut.hits, self._reach.lasting) if resumed else None
        lines = locate(fetch_hits(db, self._plan.wanted, rows, among), ruleset.restart_terms, breaks)
        lines = resumed.after_the_folded(lines) if resumed else lines
        is_unbounded = pl.col("turn").is_not_null() | pl.col("term").is_in(self._reach.far)
        events = lines.select("ord", "event_id", "ts")
        unbounded_at = lines.select(pl.col("at").filter(is_unbounded).max()).item() or 0
        unjudged = {owner.id for owner in self._plan.as_they_are}
        evaluation = Evaluation(ruleset, lines, self._horizons)
        held = evaluation.held_lines(owner for owner in ruleset.declared.values() if owner.id not in unjudged)
        self.deadline = _EPOCH + timedelta(microseconds=min(evaluation.deadlines)) if evaluation.deadlines else None
        del lines, evaluation
        claims = claim_lines(ruleset, held)
        return events, resumed.trusted(claims) if resumed else claims, unbounded_at

    def _write_failures(self, judged: _Judged, grouped: pl.DataFrame | None, resumed: Resumed | None) -> None:
        """Store the findings, their occurrences, and the account of each event."""
        db, evidence, findings = self._db, None, None
        if resumed and grouped is not None:
            resumed.check_support(grouped)
        if grouped is not None and not grouped["supporting"].all():
            grouped = without_mere_support(grouped)
            evidence = _evidence(grouped, judged.events)
            findings = tables.with_stored_keys(db, summarise(self._ruleset, grouped, evidence))
        cleared = pl.lit(value=True)
        if resumed:
            findings = resumed.rewritten(findings)
            cleared = pl.col("event_id").is_in(
                judged.events.filter(pl.col("ts") >= resumed.cut.rows)["event_id"].implode()
            )
        if evidence is not None and findings is not None:
            ids = tables.write_findings(db, findings, self.known)
            del findings
            evidence = evidence.join(ids, on="group", how="left", maintain_order="left")
            tables.write_occurrences(db, evidence.filter(cleared))
        tables.write_explained(db, judged.claims, evidence, cleared)


def _evidence(grouped: pl.DataFrame, events: pl.DataFrame) -> pl.DataFrame:
    """Each group's lines once, in order: its own claims, and the lines that their conditions found."""
    own = grouped.select("group", "owner", "ord", "event_id", "ts", "fields", "claim", decisive=~pl.col("supporting"))
    found = grouped.select("group", "owner", ord="evidence").explode("ord", empty_as_null=False)
    if found.height:
        lent = found.join(events.filter(pl.col("ord").is_first_distinct()), on="ord").with_columns(decisive=False)
        own = pl.concat([own, lent], how="diagonal").sort("ord", "claim", "group", nulls_last=True)
    return own.filter(pl.struct("group", "ord").is_first_distinct())
