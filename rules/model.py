"""What rule files say, once they are read. docs/rules.md describes each key."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from typing import Any, NamedTuple

CONFIDENCES = ("suspected", "confirmed")
OUTCOMES = ("onset", "giving-up", "excerpt", "stop")
MATCHED_COLUMNS = ("program", "logged_by", "unit", "identifier", "host", "subsystem", "channel", "level")
EVENT_COLUMNS = (*MATCHED_COLUMNS, "text", "pid", "priority", "session", "run_id")
JOIN_PARTS = ("event", "run", "session", "channel", "process", "unit", "host")
OUTAGE = "unit-outage"
WINDOW_PARTS = (*JOIN_PARTS, OUTAGE)
RECOVERY_BASES = JOIN_PARTS[1:]
CAPTURED_IDS = ("unit", "channel", "session", "run_id")
JOURNAL_PREFIX = "field:"


class RuleFile(NamedTuple):
    name: str
    content: bytes
    shipped: bool


class Origin(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Outcome(NamedTuple):
    """What a line that matched means for its finding. None leaves it to the rule."""

    confidence: str | None = None
    severity: str | None = None
    variant: str | None = None
    category: str | None = None
    counted: bool = True
    supporting: bool = False


class LineTest(NamedTuple):
    """What can be judged of one event alone, when it is read."""

    contains: tuple[str, ...]
    pattern: str | None
    vetoes: tuple[str, ...]
    ignore_case: bool
    carriers: tuple[str, ...]
    in_quotes: bool
    columns: Mapping[str, tuple[str | None, ...]]
    """The values or globs allowed in each event column, or in a journal field under JOURNAL_PREFIX."""
    extract: tuple[str, ...]


class Reference(NamedTuple):
    """The lines of other rules, of marks, or of an outcome."""

    kind: str
    ids: tuple[str, ...]


class Query(NamedTuple):
    sql: str
    needs: tuple[str, ...]
    given: tuple[str, ...]


class Alternatives(NamedTuple):
    matches: tuple["Match", ...]


class Window(NamedTuple):
    """Which lines count as being together."""

    same: tuple[str, ...]
    within: timedelta | None
    across_restarts: bool


class Condition(NamedTuple):
    """Another line that must, or must not, stand near a matched one."""

    kind: str
    match: "Match"
    window: Window
    sides: tuple[str, ...]
    having: str | None
    evidence: bool


class Threshold(NamedTuple):
    at_least: int
    window: Window
    distinct: str | None


class Match(NamedTuple):
    term: str
    """Names this match among all that are loaded."""
    origin: Origin
    source: LineTest | Reference | Query | Alternatives
    types: Mapping[str, str] = {}
    where: str | None = None
    fields: Mapping[str, str] = {}
    conditions: tuple[Condition, ...] = ()
    threshold: Threshold | None = None
    outcome: Outcome = Outcome()
    key_origins: Mapping[str, Origin] = {}

    def leaves(self) -> Iterator["Match"]:
        """The matches that supply this one's own lines, in the order written."""
        if isinstance(self.source, Alternatives):
            for match in self.source.matches:
                yield from match.leaves()
        else:
            yield self

    def independent_parts(self) -> Iterator["Match"]:
        """The alternatives that share no condition, and so can be judged apart."""
        if isinstance(self.source, Alternatives) and not (self.conditions or self.threshold or self.where):
            for match in self.source.matches:
                yield from match.independent_parts()
        else:
            yield self

    @property
    def is_plain(self) -> bool:
        """Whether its hits are its lines, with nothing left to judge."""
        complete = isinstance(self.source, LineTest) or (isinstance(self.source, Query) and not self.where)
        return complete and not self.conditions and not self.threshold

    def walk(self) -> Iterator["Match"]:
        """This match and every one within it, those of its conditions too."""
        yield self
        inner = self.source.matches if isinstance(self.source, Alternatives) else ()
        for match in (*inner, *(condition.match for condition in self.conditions)):
            yield from match.walk()


class Key(NamedTuple):
    same: tuple[str, ...]
    gap: timedelta | None = None


class Supersedes(NamedTuple):
    rule: str
    window: Window


class Explains(NamedTuple):
    rule: str
    by: tuple[str, ...]
    within: timedelta | None = None
    lag: timedelta = timedelta()


class Recovery(NamedTuple):
    mark: str
    by: str


class Probe(NamedTuple):
    text: str
    """The probe as it is shown."""
    run: tuple[str, ...] = ()
    """Empty for advice, which is never run."""
    expect: Mapping[str, Any] = {}
    prints: str | None = None
    never_prints: str | None = None
    fork_only: str | None = None
    about: str | None = None
    shipped: bool = False
    stands_in: bool = False
    """It is shown only if the one before it names a value that is unknown."""


class Example(NamedTuple):
    origin: Origin
    fires: bool
    log: str
    columns: Mapping[str, str]
    """Fills in the event columns and journal fields that the lines lack."""
    state: Mapping[str, str]
    expect: Mapping[str, Any]


class Category(NamedTuple):
    icon: str | None
    fatal: bool


class Variant(NamedTuple):
    """A rule's runbook entry, or a finer one under its id, with the rule's own filling any gaps."""

    title: tuple[str, ...]
    severity: str = "error"
    category: str | None = None
    cause: str = ""
    symptom: str | None = None
    resolutions: tuple[str, ...] = ()
    """Alternatives, the most general last."""
    probes: tuple[Probe, ...] = ()
    aliases: tuple[str, ...] = ()
    wraps: bool = False


@dataclass(frozen=True, kw_only=True)
class Declared:
    """What rules, marks and benign entries share."""

    id: str
    origin: Origin
    shipped: bool
    match: Match
    supersedes: tuple[Supersedes, ...] = ()
    examples: tuple[Example, ...] = ()
    key_origins: Mapping[str, Origin] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Mark(Declared):
    restart: bool


@dataclass(frozen=True, kw_only=True)
class Benign(Declared):
    why: str | None


@dataclass(frozen=True, kw_only=True)
class Rule(Declared):
    pack: str
    program: str | None
    aliases: tuple[str, ...]
    title: tuple[str, ...]
    severity: str
    confidence: str
    category: str | None
    cause: str
    symptom: str | None
    resolutions: tuple[str, ...]
    probes: tuple[Probe, ...]
    variants: Mapping[str, Variant]
    keys: tuple[Key, ...]
    count: str
    signature: tuple[str, ...]
    explains: tuple[Explains, ...]
    recovered_by: tuple[Recovery, ...]
    never_root: bool
    lasting: bool
    wraps: bool = False
    last_resort: bool = False

    def entry(self, variant: str | None) -> "Rule | Variant":
        return self.variants[variant] if variant else self

    @property
    def all_aliases(self) -> tuple[str, ...]:
        return (*self.aliases, *(alias for variant in self.variants.values() for alias in variant.aliases))


@dataclass(frozen=True, kw_only=True)
class ReasonClass(Declared):
    """A kind of reason, known by wordings that belong to no one program."""

    title: tuple[str, ...]
    advice: tuple[str, ...]
    vague: bool
    lines: tuple[str, ...]
    """Examples."""


class Quote(NamedTuple):
    contains: tuple[str, ...]
    pattern: str


class Setting(NamedTuple):
    """What differs between installations. A match in SQL reads it as `$name`."""

    values: tuple[str, ...]
    default: tuple[str, ...]
    """As the first file to name it gave it."""
    origin: Origin
    shipped: bool


@dataclass(frozen=True)
class RuleSet:
    rules: dict[str, Rule] = field(default_factory=dict)
    marks: dict[str, Mark] = field(default_factory=dict)
    benign: dict[str, Benign] = field(default_factory=dict)
    carriers: dict[str, Match] = field(default_factory=dict)
    categories: dict[str, Category] = field(default_factory=dict)
    quotes: tuple[Quote, ...] = ()
    digest: str = ""
    """Changes with any rule file, and with each release."""
    settings: dict[str, Setting] = field(default_factory=dict)
    classes: dict[str, ReasonClass] = field(default_factory=dict)
    """A line is of the first that it fits."""
    depends: dict[str, tuple[str, ...]] = field(default_factory=dict)
    ports: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def quoting(self) -> tuple[str, ...]:
        """Regexes whose group `quoted` is chat text."""
        return tuple(quote.pattern for quote in self.quotes)

    @cached_property
    def declared(self) -> dict[str, Declared]:
        return {**self.rules, **self.marks, **self.benign}

    @cached_property
    def matches(self) -> dict[str, Match]:
        """Every match of a rule, mark or benign entry, by its term."""
        return {match.term: match for owner in self.declared.values() for match in owner.match.walk()}

    @cached_property
    def restart_terms(self) -> list[str]:
        return [leaf.term for mark in self.marks.values() if mark.restart for leaf in mark.match.leaves()]

    @cached_property
    def carried(self) -> list[Match]:
        """Every match of a carrier."""
        return [match for carrier in self.carriers.values() for match in carrier.leaves()]

    @cached_property
    def journal_captures(self) -> dict[str, list[str]]:
        """The journal fields that are named where a capture may be, by the term that has to capture them."""
        from .captures import journal_captures

        return journal_captures(self)

    @cached_property
    def journal_fields(self) -> tuple[str, ...]:
        """The journal fields that some match tests or captures."""
        tests = (each.source for each in (*self.matches.values(), *self.carried) if isinstance(each.source, LineTest))
        columns = {column for test in tests for column in test.columns if column.startswith(JOURNAL_PREFIX)}
        tested = {column.removeprefix(JOURNAL_PREFIX) for column in columns}
        return tuple(sorted(tested.union(*self.journal_captures.values())))

    def rule_of(self, outcome: str) -> Rule | None:
        """The rule that words this outcome. With none, it is not looked for."""
        wanted = Reference("outcome", (outcome,))
        return next((r for r in self.rules.values() if any(leaf.source == wanted for leaf in r.match.leaves())), None)

    def named(self, name: str) -> list[Rule]:
        """The rule with this id, or else those with this alias, in any case."""
        if name in self.rules:
            return [self.rules[name]]
        return [rule for rule in self.rules.values() if name.lower() in map(str.lower, rule.all_aliases)]
