"""Which lines each match holds, once its conditions are judged."""

from collections.abc import Callable, Iterable
from functools import cached_property

import polars as pl

from ...errors import RuleError
from ...rules.expressions import as_fields, holds, merged
from ...rules.model import Alternatives, Condition, Declared, LineTest, Match, Query, RuleSet
from . import temporal


class Evaluation:
    """Judges matches over located lines. One whose terms have no line costs no query."""

    def __init__(self, ruleset: RuleSet, lines: pl.DataFrame, horizons: Callable[[], pl.DataFrame]) -> None:
        self._ruleset = ruleset
        self._lines = lines
        self._horizons = horizons
        self._present = set(lines["term"].unique())
        self._judged: dict[str, pl.DataFrame | None] = {}
        # The others are asked for once, or are quickly found again. In a storm they would fill the memory.
        parts = (part for owner in ruleset.declared.values() for part in owner.match.independent_parts())
        self._worth_keeping = {part.term for part in parts if not part.is_plain}
        self.deadlines: list[int] = []
        """When undecided absences fall due."""

    def held_lines(self, owners: Iterable[Declared]) -> list[pl.DataFrame]:
        """The lines of these rules, marks and benign entries, each under the term of its alternative."""
        parts = [part for owner in owners for part in owner.match.independent_parts()]
        plain = [part.term for part in parts if part.is_plain and part.term in self._present]
        judged = [lines for part in parts if not part.is_plain and (lines := self._judge(part)) is not None]
        return [self._lines.filter(pl.col("term").is_in(plain)), *judged]

    @cached_property
    def _restarts(self) -> pl.DataFrame:
        return self._lines.select("restarts", "service", "ord", "at").filter("restarts")

    def _judge(self, match: Match) -> pl.DataFrame | None:
        if match.term in self._judged:
            return self._judged[match.term]
        try:
            lines = self._meeting_conditions(match)
        except pl.exceptions.PolarsError as error:
            raise RuleError(f"{match.origin}: this match cannot run: {str(error).splitlines()[0]}") from None
        lines = lines if lines is not None and lines.height else None
        if lines is None or match.term in self._worth_keeping:
            self._judged[match.term] = lines
        return lines

    def _meeting_conditions(self, match: Match) -> pl.DataFrame | None:
        lines = self._source_lines(match)
        if lines is not None and isinstance(match.source, Alternatives | Query):
            lines = _where(match, lines)
        for condition in match.conditions:
            if lines is None or lines.is_empty():
                return None
            lines = self._meeting(condition, lines, match)
        if lines is None or match.threshold is None:
            return lines
        enough = lines.height >= match.threshold.at_least
        return temporal.threshold(lines, self._restarts, match.threshold) if enough else None

    def _source_lines(self, match: Match) -> pl.DataFrame | None:
        source = match.source
        if isinstance(source, LineTest | Query):
            return self._lines.filter(pl.col("term") == match.term) if match.term in self._present else None
        if isinstance(source, Alternatives):
            return _in_order([self._judge(alternative) for alternative in source.matches])
        owners = [self._ruleset.declared[name] for name in source.ids if name in self._ruleset.declared]
        parts = (part for owner in owners for part in owner.match.independent_parts())
        return _in_order([self._borrowed(match, part) for part in parts])

    def _borrowed(self, match: Match, part: Match) -> pl.DataFrame | None:
        """The lines that a match takes from one part of the rule or the mark that it names."""
        decisive = [leaf.term for leaf in part.leaves() if not leaf.outcome.supporting]
        if not decisive or (lines := self._judge(part)) is None:
            return None
        lines = lines.filter(pl.col("term").is_in(decisive)).with_columns(term=pl.lit(match.term, pl.Categorical))
        if constants := {name: pl.lit(constant) for name, constant in match.fields.items()}:
            lines = lines.with_columns(fields=merged(pl.col("fields"), as_fields(constants)))
        return _where(match, lines)

    def _meeting(self, condition: Condition, lines: pl.DataFrame, match: Match) -> pl.DataFrame | None:
        others = self._judge(condition.match)
        if condition.kind in ("preceded_by", "followed_by"):
            return None if others is None else temporal.sequence(lines, others, self._restarts, condition, match.types)
        if others is not None:
            lines = temporal.unless(lines, others, self._restarts, condition, match.types)
        if condition.kind == "unless" or lines.is_empty():
            return lines
        absent = temporal.absence(lines, self._restarts, self._horizons(), condition.window)
        self.deadlines += [] if absent.deadline is None else [absent.deadline]
        return absent.lines


def _where(match: Match, lines: pl.DataFrame) -> pl.DataFrame:
    return lines.filter(holds(lines, match.where, match.types, temporal.line_value)) if match.where else lines


def _in_order(frames: list[pl.DataFrame | None]) -> pl.DataFrame | None:
    present = [frame for frame in frames if frame is not None and frame.height]
    return pl.concat(present).sort("ord", maintain_order=True) if len(present) > 1 else next(iter(present), None)
