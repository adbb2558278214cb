"""How far in time one line can bear on another under the rules, and so what must be judged beside the latest hits."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from math import inf
from typing import NamedTuple

from ...rules.model import OUTAGE, Alternatives, Condition, Key, LineTest, Match, Reference, Rule, RuleSet, Window
from .planning import deciding_terms, matches_of
from .temporal import micros

REACH = micros(timedelta(minutes=15))
"""Of a match with all its conditions, and again of one rule superseding another."""


class Reach(NamedTuple):
    far: set[str]
    """The terms whose hits may bear on lines beyond REACH."""
    lasting: list[str]
    """The terms whose last hit counts, however old: restarts, and what an `unless` looks back for."""
    waits: bool
    """Some absence depends on where the log ends."""


def find_reach(ruleset: RuleSet, present: Mapping[str, int]) -> Reach:
    """`present` counts the hits of each term that has any."""
    far: set[str] = set()
    lasting = {term for term in ruleset.restart_terms if term in present}
    waits = False
    for owner in ruleset.declared.values():
        if not (terms := set(deciding_terms(ruleset, present, owner.match))):
            continue
        if _of_match(ruleset, owner.match) > REACH or (isinstance(owner, Rule) and any(map(_is_contested, owner.keys))):
            far |= terms
        for vaguer in matches_of(ruleset, [each.rule for each in owner.supersedes if _of_window(each.window) > REACH]):
            far |= {*terms, *deciding_terms(ruleset, present, vaguer)}
        for condition in (condition for match in owner.match.walk() for condition in match.conditions):
            waits |= condition.kind == "not_followed_by"
            if _needs_only_the_last(ruleset, condition):
                lasting.update(deciding_terms(ruleset, present, condition.match))
    return Reach(far, sorted(lasting), waits)


def _of_match(ruleset: RuleSet, match: Match) -> float:
    windows = [each.window for each in match.conditions if not _needs_only_the_last(ruleset, each)]
    windows += [match.threshold.window] if match.threshold else []
    return (
        max((_of_match(ruleset, each) for each in _sources(ruleset, match)), default=0)
        + max((_of_match(ruleset, each.match) for each in match.conditions), default=0)
        + sum(map(_of_window, windows))
    )


def _of_window(window: Window) -> float:
    """A run has no length here, since all hits are judged while one is among the latest."""
    if "event" in window.same or "run" in window.same:
        return 0
    return inf if window.within is None else micros(window.within)


def _is_contested(key: Key) -> bool:
    """Of findings that differ only in whose unit or which outage it is, the first takes the plain name."""
    return key.gap is None and not {"unit", OUTAGE}.isdisjoint(key.same)


def _needs_only_the_last(ruleset: RuleSet, condition: Condition) -> bool:
    looks_back = condition.kind == "unless" and condition.sides == ("before",)
    return looks_back and condition.window.same == ("unit",) and _is_unjudged(ruleset, condition.match)


def _is_unjudged(ruleset: RuleSet, match: Match) -> bool:
    if isinstance(match.source, LineTest):
        return match.is_plain
    judged = match.where or match.fields or match.conditions or match.threshold
    return not judged and all(_is_unjudged(ruleset, each) for each in _sources(ruleset, match))


def _sources(ruleset: RuleSet, match: Match) -> Iterator[Match]:
    if isinstance(match.source, Alternatives):
        yield from match.source.matches
    elif isinstance(match.source, Reference):
        yield from matches_of(ruleset, match.source.ids)
