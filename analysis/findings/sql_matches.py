"""Matches written in SQL, and the rules that cannot run for want of a state file."""

import duckdb
import polars as pl

from ...common.columns import TIMESTAMP
from ...errors import RuleError
from ...rules.expressions import as_fields
from ...rules.language.snippets import settings_read
from ...rules.model import Match, Query, Rule, RuleSet
from ...store.frames import Connection, fetch_frame, fetch_value, registered
from .lines import EVENT_CONTEXT

_MATCHES_VIEW = ("event_id", "host", "unit", "process", "channel", "session", "run_id", "turn", "fields")
_NOT_FIELDS = ("event_id", "ts", "host")
# State files belong to one machine, so a row that names none is of the only one in the log.
_ANSWER_AS_HITS = f"""
WITH only_host AS (SELECT min(host) FROM stored.lines HAVING min(host) = max(host))
SELECT a.term, a.captures AS fields, e.id AS event_id, epoch_us(coalesce(a.ts::TIMESTAMPTZ, e.ts)) AS ts,
    CASE WHEN e.id IS NULL THEN coalesce(a.host, (FROM only_host)) ELSE e.host END AS host,
    a.identity, {EVENT_CONTEXT}
FROM answer a LEFT JOIN events e ON e.id = a.event_id::BIGINT
"""


class Queries:
    def __init__(self, db: Connection, ruleset: RuleSet) -> None:
        self._db = db
        self._settings = ruleset.settings
        self._all = [
            (owner, match, match.source)
            for owner in ruleset.declared.values()
            for match in owner.match.walk()
            if isinstance(match.source, Query)
        ]
        wants_state = any(query.needs for _, _, query in self._all)
        self._state = (
            {name for (name,) in db.execute("SELECT name FROM state_files").fetchall()} if wants_state else set()
        )

    def not_checked(self) -> pl.DataFrame:
        """Rules that lack a file, where the log holds the program that their pack is about."""
        lacking = [
            (rule, name)
            for rule, _, query in self._all
            for name in query.needs
            if isinstance(rule, Rule) and name not in self._state
        ]
        absent = {program for program in {rule.program for rule, _ in lacking} if program and not self._logs(program)}
        rows = sorted({(rule.id, name) for rule, name in lacking if rule.program not in absent})
        return pl.DataFrame(rows, schema={"rule": pl.String, "needs": pl.String}, orient="row")

    def _logs(self, program: str) -> bool:
        return bool(fetch_value(self._db, "SELECT true FROM stored.lines WHERE program = $p LIMIT 1", {"p": program}))

    def runnable(self, claims: pl.DataFrame) -> list[tuple[Match, Query]]:
        owners = set(claims["owner"].unique())
        return [
            (match, query)
            for _, match, query in self._all
            if self._state.issuperset(query.needs) and (not query.given or not owners.isdisjoint(query.given))
        ]

    def hits(self, claims: pl.DataFrame) -> list[pl.DataFrame]:
        """The rows of each query that can run and has any, in the shape of hits."""
        if not (runnable := self.runnable(claims)):
            return []
        standing = claims.filter(pl.col("kind") == "rule", pl.col("superseded_by").is_null(), ~pl.col("supporting"))
        matches = standing.select(*_MATCHES_VIEW, rule="owner", ts=pl.col("ts").cast(TIMESTAMP))
        with registered(self._db, matches=matches):
            answers = [(match, self._answer(match, query)) for match, query in runnable]
        return [self._as_hits(match, rows) for match, rows in answers if rows.height]

    def _answer(self, match: Match, query: Query) -> pl.DataFrame:
        # As a subquery, nothing but a SELECT parses.
        rows = f"SELECT COLUMNS(*)::VARCHAR FROM (\n{query.sql}\n)"
        settings = {name: list(self._settings[name].values) for name in settings_read(query.sql)}
        try:
            return fetch_frame(self._db, rows, settings)
        except duckdb.OutOfMemoryException:
            # Of this type still, so that the analysis begins again with more.
            raise duckdb.OutOfMemoryException(f"{match.origin}: this SQL needs more") from None
        except duckdb.Error as error:
            raise RuleError(f"{match.origin}: this SQL cannot run: {str(error).splitlines()[0]}") from None

    def _as_hits(self, match: Match, rows: pl.DataFrame) -> pl.DataFrame:
        given = {name: pl.col(name) if name in rows.columns else pl.lit(None, pl.String) for name in _NOT_FIELDS}
        fields = {name: pl.lit(constant) for name, constant in match.fields.items()}
        fields |= {name: pl.col(name) for name in rows.columns if name not in _NOT_FIELDS}
        identity = pl.concat_str(pl.lit(match.term), pl.all(), separator=" ", ignore_nulls=True)
        answer = rows.with_columns(
            **given, term=pl.lit(match.term), captures=as_fields(fields), identity=identity
        ).unique("identity")
        with registered(self._db, answer=answer.select(*_NOT_FIELDS, "term", "captures", "identity").sort("identity")):
            try:
                return fetch_frame(self._db, _ANSWER_AS_HITS)
            except duckdb.ConversionException as error:
                raise RuleError(
                    f"{match.origin}: event_id or ts is of the wrong type: {str(error).splitlines()[0]}"
                ) from None
