"""Which hits have to be judged.

Most hits in a long log are marks of healthy traffic that no rule asks about. Those stay in DuckDB.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from ...rules.model import Alternatives, Declared, LineTest, Mark, Match, Query, Reference, RuleSet

MANY_HITS = 1000
"""A mark with fewer is copied to a table of its own, where it is quicker to query."""


class Plan(NamedTuple):
    wanted: list[str]
    """The terms whose hits are to be fetched."""
    as_they_are: list[Declared]
    """The marks and benign entries whose hits need no judging. Those that a match asks about are fetched as well."""


def make_plan(ruleset: RuleSet, present: Mapping[str, int]) -> Plan:
    """`present` counts the hits of each term that has any."""

    def is_common(mark: Mark) -> bool:
        return sum(present.get(leaf.term, 0) for leaf in mark.match.leaves()) >= MANY_HITS

    harmless = (*filter(is_common, ruleset.marks.values()), *ruleset.benign.values())
    simple = {owner.id: owner for owner in harmless if _is_simple(owner)}
    judged = (owner for owner in ruleset.declared.values() if owner.id not in simple or _restarts(owner))
    wanted = {term for owner in judged for term in deciding_terms(ruleset, present, owner.match)}
    # SQL learns from the claims whether what it is given has any line.
    matches = (match for owner in ruleset.declared.values() for match in owner.match.walk())
    given = {name for match in matches if isinstance(match.source, Query) for name in match.source.given}
    unjudged = (each for name, each in simple.items() if name not in given)
    return Plan(sorted(wanted), [each for each in unjudged if any(deciding_terms(ruleset, present, each.match))])


def deciding_terms(ruleset: RuleSet, present: Mapping[str, int], match: Match) -> Iterator[str]:
    """The terms that decide this match, or none if it can have no line."""
    source = match.source
    if isinstance(source, LineTest):
        own = [match.term] if match.term in present else []
    else:
        inner = source.matches if isinstance(source, Alternatives) else matches_of(ruleset, _named(source))
        own = [term for each in inner for term in deciding_terms(ruleset, present, each)]
        own += [match.term] * isinstance(source, Query)
    yield from own
    for condition in match.conditions if own else ():
        yield from deciding_terms(ruleset, present, condition.match)


def matches_of(ruleset: RuleSet, names: Collection[str]) -> list[Match]:
    return [ruleset.declared[name].match for name in names if name in ruleset.declared]


def _restarts(owner: Declared) -> bool:
    return isinstance(owner, Mark) and owner.restart


def _named(source: Reference | Query) -> tuple[str, ...]:
    return source.ids if isinstance(source, Reference) else source.given


def _is_simple(owner: Declared) -> bool:
    """Whether tagging gives it at most one hit for an event, and that hit displaces no other."""
    parts = owner.match.independent_parts()
    direct = all(part.is_plain and isinstance(part.source, LineTest) and not part.source.carriers for part in parts)
    return direct and not owner.supersedes
