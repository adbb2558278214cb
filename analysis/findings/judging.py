"""From hits to claims: every match is judged, and the marks are stored."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from math import inf
from typing import NamedTuple

import polars as pl

from ...rules.model import RuleSet
from ...store.frames import Connection, insert
from . import tables
from .claims import claim_lines
from .evaluation import Evaluation
from .lines import count_hits, fetch_hits, fetch_horizons, locate
from .planning import make_plan
from .reach import find_reach
from .resuming import Start
from .sql_matches import Queries
from .temporal import micros

_EPOCH = datetime.fromtimestamp(0, UTC)


class Judged(NamedTuple):
    """No more of the lines than is still needed, since in a storm they are most of the memory in use."""

    standing: pl.DataFrame
    """The claims of rules that nothing superseded, each with a `weight` and whether it `is_folded`."""
    claims: pl.DataFrame
    """The `event_id`, `claim`, `owner`, `kind` and `superseded_by` of every claim."""
    events: pl.DataFrame
    """The `ord`, `event_id` and `ts` of every line."""
    unbounded_at: float
    """The time of the last line that may bear on any other, however far from it."""


class Judge:
    def __init__(self, db: Connection, ruleset: RuleSet, now: datetime | None) -> None:
        self._db, self._ruleset, self._queries = db, ruleset, Queries(db, ruleset)
        self._horizons = cache(lambda: fetch_horizons(db, micros(now - _EPOCH) if now else None))
        present = count_hits(db)
        self.plan, self.reach = make_plan(ruleset, present), find_reach(ruleset, present)
        self.hits = sum(present.get(term, 0) for term in self.plan.wanted)
        self.deadline: datetime | None = None
        self.answered: set[str] = set()

    def judge(self, start: Start, breaks: pl.DataFrame | None) -> Judged:
        insert(self._db, "not_checked", self._queries.not_checked())
        tables.write_plan(self._db, self.plan)
        events, claims, unbounded_at = self._claims(start, breaks, [])
        if self._queries.runnable(claims):
            start.check_bounded(unbounded_at := inf)
        # SQL reads what the other matches found. Its rows then count as hits like any others.
        if rows := self._queries.hits(claims):
            self._db.execute("DELETE FROM stored.marks")
            events, claims, _ = self._claims(start, breaks, rows)
        self.answered = {answer["term"][0] for answer in rows}
        stands = (claims["kind"] == "rule") & claims["superseded_by"].is_null()
        standing = start.completed(claims.drop("term", "kind").filter(stands).with_columns(weight=1, is_folded=False))
        return Judged(
            standing, claims.select("event_id", "claim", "owner", "kind", "superseded_by"), events, unbounded_at
        )

    def _claims(
        self, start: Start, breaks: pl.DataFrame | None, rows: Sequence[pl.DataFrame]
    ) -> tuple[pl.DataFrame, pl.DataFrame, float]:
        ruleset, among = self._ruleset, start.events(self.reach.lasting)
        lines = locate(fetch_hits(self._db, self.plan.wanted, rows, among), ruleset.restart_terms, breaks)
        is_unbounded = pl.col("turn").is_not_null() | pl.col("term").is_in(self.reach.far)
        start.check_bounded(unbounded_at := lines.select(pl.col("at").filter(is_unbounded).max()).item() or 0)
        lines = start.numbered(lines)
        unjudged = {owner.id for owner in self.plan.as_they_are}
        events, evaluation = lines.select("ord", "event_id", "ts"), Evaluation(ruleset, lines, self._horizons)
        held = evaluation.held_lines(owner for owner in ruleset.declared.values() if owner.id not in unjudged)
        self.deadline = _EPOCH + timedelta(microseconds=min(evaluation.deadlines)) if evaluation.deadlines else None
        del lines, evaluation
        claims = start.trusted(claim_lines(ruleset, held))
        tables.write_marks(self._db, claims, start.is_cleared)
        return events, claims, unbounded_at
