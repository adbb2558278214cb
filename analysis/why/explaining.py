"""The why of each finding that leads an incident."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import polars as pl

from ...common.marks import BEGUN, EXITED, FINISHED, STARTED
from ...rules.model import OUTCOMES, Rule, RuleSet
from ...store.frames import Connection, registered
from ..incidents.axis import MARKS
from .candidates import (
    Candidate,
    lines_at_onset,
    lines_beside,
    lines_of_excerpt,
    lines_of_next_run,
    lines_of_run,
    own_lines,
)
from .classes import classify
from .complaints import Sender
from .events import Event, fetch_events, ids_around
from .onsets import SECOND
from .ranking import WORTH_SHOWING, Reason, lines_of, rank
from .units import FAILED, Units, any_between
from .wording import sentences

_AT_A_TIME = 200
_EVIDENCE_LINES = 20
_RUNNERS_UP = 3
_FATAL_WITHIN = 120 * SECOND
"""A line that its unit outlived by longer than this was logged in health."""

_EVIDENCE = f"""
    SELECT finding_id, arg_min(event_id, (ts, event_id), {_EVIDENCE_LINES}), max(event_id),
        arg_min(event_id, (ts, event_id), 2)
            FILTER (event_id IN (SELECT event_id FROM ({MARKS}) WHERE mark = '{EXITED}'))
    FROM occurrences WHERE finding_id IN (FROM leads) GROUP BY finding_id
"""


class Lead(NamedTuple):
    id: int
    rule: Rule
    unit: str | None
    ends_process: bool
    """Its incident has the end of a process in it."""
    only_for: Collection[str] = ()
    """If any, its lines are ranked only where one of them is of one of these classes."""

    @property
    def wraps(self) -> bool:
        """A symptom says no more of why than a wrapper does."""
        return self.rule.wraps or self.rule.never_root


@dataclass(frozen=True)
class Why:
    reason: Reason
    unit: str | None
    is_confirmed: bool
    basis: list[str]
    others: list[Reason]


class _Case(NamedTuple):
    lead: Lead
    evidence: list[int]
    anchors: list[int]


class Explainer:
    def __init__(self, db: Connection, ruleset: RuleSet, units: Units) -> None:
        self._db, self._ruleset, self._units = db, ruleset, units
        self._outcomes = {rule.id: kind for kind in OUTCOMES if (rule := ruleset.rule_of(kind))}

    def explain(self, leads: Sequence[Lead]) -> dict[int, Why]:
        """By finding. One for which the log gives no reason is left out."""
        with registered(self._db, leads=pl.DataFrame({"id": [lead.id for lead in leads]}, {"id": pl.Int64})):
            lines = {finding: rest for finding, *rest in self._db.execute(_EVIDENCE).fetchall()}
        cases = iter([self._case(lead, *lines[lead.id]) for lead in leads if lead.id in lines])
        whys: dict[int, Why] = {}
        while some := list(islice(cases, _AT_A_TIME)):
            whys.update(self._explain(some))
        return whys

    def _case(self, lead: Lead, evidence: list[int], last: int, exits: list[int] | None) -> _Case:
        if self._outcomes.get(lead.rule.id) in ("excerpt", "giving-up"):
            return _Case(lead, evidence, [last])
        return _Case(
            lead,
            evidence,
            list(dict.fromkeys([evidence[0], *(exits or (evidence[1:2] if lead.unit else ()))])) if lead.wraps else [],
        )

    def _explain(self, cases: Sequence[_Case]) -> Iterator[tuple[int, Why]]:
        around = ids_around(self._db, [(anchor, case.lead.unit) for case in cases for anchor in case.anchors])
        wanted = {event for case in cases for event in (*case.evidence, *case.anchors)}.union(*around.values())
        events = fetch_events(self._db, self._ruleset, wanted)
        cases = self._worth_ranking(cases, events, around)
        lines = [lines_of(self._candidates(case, events, around)) for case in cases]
        classed = classify(self._ruleset, {line for own in lines for _, line in own})
        asked = [each.event.id for case, own in zip(cases, lines, strict=True) if case.anchors for each, _ in own]
        sightings = self._units.complaints.sightings(asked) if asked else {}
        for case, own in zip(cases, lines, strict=True):
            lead = case.lead
            usual = {each.event.id for each, _ in own if self._is_usual(each, lead, sightings.get(each.event.id))}
            ranked = rank(own, classed, usual, wraps=lead.wraps)
            if best := _best(ranked, lead):
                others = [
                    reason for reason in ranked if reason.event.id != best.event.id and reason.score >= WORTH_SHOWING
                ]
                failure = events[case.anchors[0]] if case.anchors else best.event
                is_confirmed = not lead.wraps and lead.rule.confidence == "confirmed"
                basis = list(self._basis(best, lead, failure, sightings.get(best.event.id), best.event.id in usual))
                yield lead.id, Why(best, self._unit_of(best, lead), is_confirmed, basis, others[:_RUNNERS_UP])

    def _worth_ranking(
        self, cases: Sequence[_Case], events: Mapping[int, Event], around: Mapping[int, list[int]]
    ) -> Sequence[_Case]:
        if not any(case.lead.only_for for case in cases):
            return cases
        lines = [(event.id, line) for event in events.values() for line in sentences(event.unquoted)]
        classed = classify(self._ruleset, {line for _, line in lines})
        of_class = defaultdict(set)
        for event, line in lines:
            if line in classed:
                of_class[classed[line].kind.id].add(event)

        def has_one(case: _Case) -> bool:
            near = set(case.evidence).union(*(around[anchor] for anchor in case.anchors))
            return any(of_class[kind] & near for kind in case.lead.only_for)

        return [case for case in cases if not case.lead.only_for or has_one(case)]

    def _candidates(self, case: _Case, events: Mapping[int, Event], around: Mapping[int, list[int]]) -> list[Candidate]:
        lead, outcome = case.lead, self._outcomes.get(case.lead.rule.id)
        evidence = [events[event] for event in case.evidence if event in events]
        if not evidence:
            return []
        found = {
            each.event.id: each
            for each in own_lines(evidence, 1 if outcome or evidence[0].is_managers else 2 * lead.wraps)
        }
        for number, anchor in enumerate(events[anchor] for anchor in case.anchors if anchor in events):
            near, senders = [events[event] for event in around[anchor.id]], self._units.complaints.senders
            if outcome == "onset":
                more = list(lines_at_onset(anchor, near, senders))
            elif (outcome and not anchor.clock) or outcome == "excerpt":
                more = list(lines_of_excerpt(anchor, near))
                found |= {each.event.id: each._replace(is_own=True) for each in more if each.event.id in found}
            elif anchor.is_managers or not (anchor.identifier or anchor.program or anchor.clock or not lead.unit):
                more = lines_of_next_run(anchor, lead.unit, near, senders)
                more += lines_of_run(anchor, lead.unit, near, senders)
            else:
                whole = lead.ends_process or bool(outcome) or lead.rule.severity == "critical"
                more = list(lines_beside(anchor, near, whole_process=whole))
            # The first failure is the one that began it.
            found = {each.event.id: each._replace(standing=each.standing - 0.3 * number) for each in more[::-1]} | found
        return [found[event] for event in sorted(found)]

    def _is_usual(self, candidate: Candidate, lead: Lead, times: list[int] | None) -> bool:
        """Whether its like was seen at a time when the unit went on to do well."""
        event = candidate.event
        if candidate.is_own or event.finding or not (times and event.clock):
            return False
        unit = Sender(event.realm, lead.unit or "")
        failures, starts = self._units.times(unit, FAILED), self._units.times(unit, BEGUN, FINISHED)
        starts = starts or self._units.times(unit, STARTED)
        for time in (time for time in (*times[:5], *times[-5:]) if abs(time - event.clock) > 10 * SECOND):
            failure = next(iter(failures[bisect_left(failures, time - 2 * SECOND) :][:1]), None)
            if not failures:
                return event.clock - time > (0 if self._outcomes.get(lead.rule.id) == "onset" else _FATAL_WITHIN)
            if failure is None:
                if self._units.complaints.senders.realms[event.realm].last - time > _FATAL_WITHIN:
                    return True
            elif failure - time > _FATAL_WITHIN or any_between(starts, time + 2 * SECOND, failure - SECOND // 100):
                return True
        return False

    def _unit_of(self, reason: Reason, lead: Lead) -> str | None:
        event = reason.event
        known = event.unit or self._units.complaints.senders.unit_of(event.realm, None, event.identifier)
        return known or lead.unit

    def _basis(
        self, reason: Reason, lead: Lead, failure: Event, times: list[int] | None, is_usual: bool
    ) -> Iterator[str]:
        event, outcome = reason.event, self._outcomes.get(lead.rule.id)
        if not lead.wraps:
            yield f"the rule {lead.rule.id} knows this line"
            return
        if reason.candidate.is_borrowed:
            yield "logged at the next start, as the log begins too late for this one"
        elif failure.is_managers and event.id != failure.id:
            lead_time = (failure.clock - event.clock) / SECOND if failure.clock and event.clock else None
            is_first = bool(times and event.clock and times[0] >= event.clock) and not is_usual
            when = "in the run that failed" if lead_time is None else f"{_seconds(lead_time)} the failure"
            yield f"{'first seen' if is_first and lead_time is not None else 'logged'} {when}"
            exits = self._units.times(Sender(failure.realm, lead.unit or ""), EXITED)
            if times and failure.clock and (runs := _runs_with(times, exits, failure.clock)) > 1:
                yield f"in {runs:,} failed runs in a row"
        elif outcome == "onset" and times and reason.candidate.is_own:
            watched = (times[0] - self._units.complaints.senders.realms[event.realm].first) / SECOND
            is_new = event.clock is not None and event.clock - times[0] < _FATAL_WITHIN
            yield (
                f"not seen in the {_span(watched)} before, then {_times(len(times))}"
                if is_new
                else f"seen {_times(len(times))}"
            )
        elif not reason.candidate.is_own:
            yield "logged just before the errors began" if outcome == "onset" else "logged beside the failure"
        elif not outcome:
            yield "the line that tells of the failure"
        if reason.classed and not reason.classed.kind.vague:
            yield f"names a reason ({reason.classed.kind.id})"
        elif reason.said.raises:
            yield "names an exception"
        elif reason.score < WORTH_SHOWING and not reason.candidate.is_own:
            yield "its last words, though they name no error"
        elif not reason.candidate.is_own or outcome:
            yield "the most specific complaint"
        if reason.is_first:
            yield "the first of several"
        if reason.candidate.is_guess:
            yield f"taken to be the unit's, though {event.identifier or 'a nameless program'} logged it"


def _best(ranked: Sequence[Reason], lead: Lead) -> Reason | None:
    if ranked and (ranked[0].score >= WORTH_SHOWING or not lead.wraps):
        return ranked[0]
    if own := next((reason for reason in ranked if reason.candidate.is_own), None):
        return own if own.said.complains or not lead.rule.never_root else None
    # Many a reason has no word of error in it. Last words that are no routine step are then the best there is.
    last = [r for r in ranked if r.score > 0.5 and not (r.said.routine or r.said.hollow or r.candidate.is_guess)]
    return max(last, key=lambda reason: (round(reason.score, 1), reason.event.id), default=None)


def _runs_with(times: Sequence[int], exits: Sequence[int], first_failure: int) -> int:
    """How many exits in a row, from this failure on, have such a line before them."""
    start = bisect_left(exits, first_failure - SECOND)
    for number in range(start, len(exits)):
        since = max(exits[number - 1] + 1 if number else 0, exits[number] - _FATAL_WITHIN)
        if not any_between(times, since, exits[number] + SECOND // 10):
            return number - start
    return len(exits) - start


def _seconds(lead_time: float) -> str:
    return f"{_span(lead_time)} before" if lead_time >= 1 else "just before" if lead_time >= 0 else "at"


def _span(seconds: float) -> str:
    return next(f"{seconds / size:.0f} {unit}" for unit, size in _SPANS if seconds >= 2 * size or size == 1)


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


_SPANS = (("days", 86400), ("h", 3600), ("min", 60), ("s", 1))
