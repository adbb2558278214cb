"""Mistakes that show only once every file is read: names that refer to nothing, and expressions that cannot run."""

from collections.abc import Collection, Iterable, Iterator, Mapping

import polars as pl

from ..expressions import CAPTURE_TYPES
from ..model import (
    CAPTURED_IDS,
    EVENT_COLUMNS,
    JOIN_PARTS,
    Alternatives,
    Declared,
    LineTest,
    Match,
    Origin,
    Query,
    Reference,
    Rule,
    RuleSet,
)
from ..syntax import group_names, title_pieces
from .document import suggestion

Problem = tuple[Origin, str]
_TITLE_NAMES = (*CAPTURED_IDS, "host", "count", "variant")
_LINE_COLUMNS = (*CAPTURED_IDS, "host", "pid")
_NUMBERS = {"pid": pl.Int64, "priority": pl.Int64, "elapsed": pl.Float64}


def find_problems(ruleset: RuleSet) -> Iterator[Problem]:
    """Check what users wrote. A shipped pack is checked by loading it as a user's."""
    owners = [*ruleset.rules.values(), *ruleset.marks.values(), *ruleset.benign.values()]
    for owner in owners:
        if (other := ruleset.declared[owner.id]) is not owner:
            origin = (other if owner.shipped else owner).origin
            yield origin, f'"{owner.id}" names two of a rule, a mark and a benign entry. Rename one.'
    own = [owner for owner in owners if not owner.shipped]
    if circular := [owner for owner in own if owner.id in _referred_to(ruleset, owner)]:
        yield from ((owner.origin, f'"{owner.id}" refers to itself through "rule" or "mark".') for owner in circular)
        return
    checker = _Checker(ruleset)
    for owner in own:
        yield from ((origin, f'in "{owner.id}": {problem}') for origin, problem in checker.of_owner(owner))
    for carrier in ruleset.carriers.values():
        for match in carrier.leaves():
            yield from ((match.origin, problem) for problem in checker.of_match(match))


def _referred_to(ruleset: RuleSet, owner: Declared) -> set[str]:
    found: set[str] = set()
    waiting = [owner]
    while waiting:
        sources = (match.source for match in waiting.pop().match.walk())
        names = {name for source in sources if isinstance(source, Reference) for name in source.ids} - found
        found |= names
        waiting += [ruleset.declared[name] for name in names if name in ruleset.declared]
    return found


def _unknown(kind: str, names: Iterable[str | None], known: Collection[str]) -> Iterator[str]:
    for name in names:
        if name is not None and name not in known:
            yield f'unknown {kind} "{name}".{suggestion(name, known)}'


class _Checker:
    def __init__(self, ruleset: RuleSet) -> None:
        self._ruleset = ruleset

    def of_owner(self, owner: Declared) -> Iterator[Problem]:
        for match in owner.match.walk():
            yield from ((match.origin, problem) for problem in self.of_match(match))
            variants = owner.variants if isinstance(owner, Rule) else ()
            yield from ((match.origin, problem) for problem in _unknown("variant", [match.outcome.variant], variants))
        for superseded in owner.supersedes:
            others = [name for name in self._ruleset.rules if name != owner.id]
            yield from ((owner.origin, problem) for problem in _unknown("rule to supersede", [superseded.rule], others))
            yield from ((owner.origin, problem) for problem in self._parts(owner.match, superseded.window.same))
        if isinstance(owner, Rule):
            yield from ((owner.origin, problem) for problem in self._of_rule(owner))

    def _of_rule(self, rule: Rule) -> Iterator[str]:
        entries = [rule.entry(variant) for variant in (None, *rule.variants)]
        yield from _unknown("category", (entry.category for entry in entries), self._ruleset.categories)
        yield from _unknown("rule to explain", (link.rule for link in rule.explains), self._ruleset.rules)
        yield from _unknown("mark", (recovery.mark for recovery in rule.recovered_by), self._ruleset.marks)
        yield from self._parts(rule.match, (part for key in rule.keys for part in key.same))
        yield from self._parts(rule.match, (by for link in rule.explains for by in link.by), "dependency")
        if (captures := self._captures(rule.match)) is not None:
            placeholders = (name for entry in entries for title in entry.title for name in title_pieces(title)[1::2])
            yield from _unknown("name in the title", placeholders, [*captures, *_TITLE_NAMES])
            yield from _unknown("name in the signature", rule.signature, [*captures, *_TITLE_NAMES])
            yield from _unknown("way to count", [rule.count], ["once", "events", *captures])

    def of_match(self, match: Match) -> Iterator[str]:
        source = match.source
        yield from _unknown("category", [match.outcome.category], self._ruleset.categories)
        if isinstance(source, LineTest):
            yield from _unknown("carrier", source.carriers, self._ruleset.carriers)
        elif isinstance(source, Reference):
            yield from _unknown(
                source.kind, source.ids, self._ruleset.rules if source.kind == "rule" else self._ruleset.marks
            )
        elif isinstance(source, Query):
            yield from _unknown("rule or mark", source.given, self._ruleset.declared)
        columns = EVENT_COLUMNS if isinstance(source, LineTest) else _LINE_COLUMNS
        yield from _expression("where", match.where, match.types, self._own_captures(match), columns)
        for condition in match.conditions:
            yield from self._parts(match, condition.window.same)
            yield from self._parts(condition.match, condition.window.same)
            types = {**condition.match.types, **match.types}
            ours, theirs = self._captures(match), self._captures(condition.match)
            captures = None if ours is None or theirs is None else ours + theirs
            yield from _expression("having", condition.having, types, captures, (*_LINE_COLUMNS, "elapsed"))
        if match.threshold:
            yield from self._parts(match, (*match.threshold.window.same, match.threshold.distinct))

    def _parts(self, match: Match, parts: Iterable[str | None], *also: str) -> Iterator[str]:
        if (captures := self._captures(match)) is not None:
            yield from _unknown("capture or id to join by", parts, [*JOIN_PARTS, *also, *captures])

    def _captures(self, match: Match) -> list[str] | None:
        """The names that its lines may hold, or None where SQL may add any."""
        lenders = (
            condition.match for condition in match.conditions if condition.kind in ("preceded_by", "followed_by")
        )
        return _together([self._own_captures(match), *map(self._captures, lenders)])

    def _own_captures(self, match: Match) -> list[str] | None:
        source = match.source
        if isinstance(source, Query):
            return None
        own = list(match.fields)
        if isinstance(source, Alternatives):
            inner = list(source.matches)
        elif isinstance(source, Reference):
            inner = [self._ruleset.declared[name].match for name in source.ids if name in self._ruleset.declared]
        else:
            own += group_names((source.pattern, *source.extract))
            carriers = [self._ruleset.carriers[name] for name in source.carriers if name in self._ruleset.carriers]
            inner = [leaf for carrier in carriers for leaf in carrier.leaves() if leaf is not match]
        return _together([own, *map(self._captures, inner)])


def _together(groups: list[list[str] | None]) -> list[str] | None:
    return None if None in groups else list(dict.fromkeys(name for group in groups for name in group or ()))


def _expression(
    key: str, text: str | None, types: Mapping[str, str], captures: list[str] | None, columns: Collection[str]
) -> Iterator[str]:
    if text is None:
        return
    try:
        expression = pl.sql_expr(text)
        names = expression.meta.root_names()
        if captures is not None and (unknown := list(_unknown(f'name in "{key}"', names, [*captures, *columns]))):
            yield from unknown
            return
        schema = {name: pl.String if name in (captures or ()) else _NUMBERS.get(name, pl.String) for name in names}
        typed = {name: CAPTURE_TYPES[kind] for name, kind in types.items()}
        pl.DataFrame(schema={**schema, **typed}).clear(1).filter(expression)
    except pl.exceptions.PolarsError as error:
        advice = "It must be a condition in SQL. Captures are text unless you give types, such as types: {count: int}"
        yield f'"{key}" cannot run: {str(error).splitlines()[0].rstrip(".")}. {advice}'
