"""Deriving findings from stored hits and state. The result depends on nothing else, however the log was read."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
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
from .grouping import group_claims
from .lines import count_hits, fetch_hits, fetch_horizons, locate
from .lives import write_lives
from .planning import make_plan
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


def derive(db: Connection, ruleset: RuleSet, now: datetime | None = None) -> Derived:
    """Rewrite findings, occurrences, marks and what explains each event.

    `now` lets a watch pass the deadline of an absence though no line came.
    """
    known = tables.clear(db)
    judged, deadline, answered = _judge(db, ruleset, now)
    tables.write_explained(db, judged.claims, _write_failures(db, ruleset, judged, known))
    del judged
    complaints = Complaints(db)
    units = Units(db, ruleset, complaints)
    open_outcomes(db, ruleset, complaints, units, known)
    return Derived(deadline, answered, complaints, units)


def _judge(db: Connection, ruleset: RuleSet, now: datetime | None) -> tuple[_Judged, datetime | None, set[str]]:
    """Judge every match, and store the marks."""
    queries = Queries(db, ruleset)
    insert(db, "not_checked", queries.not_checked())
    horizons = cache(lambda: fetch_horizons(db, micros(now - _EPOCH) if now else None))
    restart_terms = [leaf.term for mark in ruleset.marks.values() if mark.restart for leaf in mark.match.leaves()]

    breaks = write_lives(db, ruleset)

    plan = make_plan(ruleset, count_hits(db))
    tables.write_plan(db, plan)
    unjudged = {owner.id for owner in plan.as_they_are}
    owners = [owner for owner in ruleset.declared.values() if owner.id not in unjudged]

    def hold(rows: Sequence[pl.DataFrame]) -> tuple[pl.DataFrame, list[pl.DataFrame], list[int]]:
        lines = locate(fetch_hits(db, plan.wanted, rows), restart_terms, breaks)
        evaluation = Evaluation(ruleset, lines, horizons)
        return lines.select("ord", "event_id", "ts"), evaluation.held_lines(owners), evaluation.deadlines

    def judge(rows: Sequence[pl.DataFrame]) -> tuple[pl.DataFrame, pl.DataFrame, list[int]]:
        events, held, deadlines = hold(rows)
        claims = claim_lines(ruleset, held)
        tables.write_marks(db, claims)
        return events, claims, deadlines

    events, claims, deadlines = judge([])
    # SQL reads what the other matches found. Its rows then count as hits like any others.
    if rows := queries.hits(claims):
        db.execute("DELETE FROM stored.marks")
        events, claims, deadlines = judge(rows)
    stands = (claims["kind"] == "rule") & claims["superseded_by"].is_null()
    standing = claims.drop("term", "kind").filter(stands)
    judged = _Judged(standing, claims.select("event_id", "claim", "owner", "kind", "superseded_by"), events)
    deadline = _EPOCH + timedelta(microseconds=min(deadlines)) if deadlines else None
    return judged, deadline, {answer["term"][0] for answer in rows}


def _write_failures(db: Connection, ruleset: RuleSet, judged: _Judged, known: pl.DataFrame) -> pl.DataFrame | None:
    """Store findings and their occurrences, and return the evidence, if there is any."""
    if judged.standing["supporting"].all():
        return None
    grouped = group_claims(ruleset, judged.standing)
    evidence = _evidence(grouped, judged.events)
    ids = tables.write_findings(db, summarise(ruleset, grouped, evidence), known)
    evidence = evidence.join(ids, on="group", how="left", maintain_order="left")
    tables.write_occurrences(db, evidence)
    return evidence


def _evidence(grouped: pl.DataFrame, events: pl.DataFrame) -> pl.DataFrame:
    """Each group's lines once, in order: its own claims, and the lines that their conditions found."""
    own = grouped.select("group", "owner", "ord", "event_id", "ts", "fields", "claim", decisive=~pl.col("supporting"))
    found = grouped.select("group", "owner", ord="evidence").explode("ord", empty_as_null=False)
    if found.height:
        lent = found.join(events.filter(pl.col("ord").is_first_distinct()), on="ord").with_columns(decisive=False)
        own = pl.concat([own, lent], how="diagonal").sort("ord", "claim", "group", nulls_last=True)
    return own.filter(pl.struct("group", "ord").is_first_distinct())
