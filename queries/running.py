"""Running a user's SQL: reading only, within the scope, with errors that point at the place."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, tzinfo

import duckdb

from ..errors import QueryError
from ..store.frames import Connection, Parameters, fetch_value, sql_literal, sql_name
from .masking import Mask
from .results import Relation, Result
from .scope import Condition, Reading, Scope

# MULTI is a PIVOT.
_READING = [getattr(duckdb.StatementType, name) for name in ("SELECT", "EXPLAIN", "PRAGMA", "MULTI")]
_ACTS = re.compile(r"\b(?:copy|export|attach)\b|^explain (?:(?!select|from|with|values)\w+ )*?(?:set|reset|pragma)\b")


def reading_statement(sql: str) -> str:
    """The one statement in the text, if it only reads. It needs no store, so a slip can be told before a long load."""
    with _explained_errors(sql):
        statements = duckdb.extract_statements(sql)
    if len(statements) != 1:
        raise QueryError("Give one query." if statements else "The query is empty.")
    if statements[0].type not in _READING or (statements[0].type != duckdb.StatementType.SELECT and _has_effects(sql)):
        raise QueryError("Only queries that read are allowed. To save a result, use --output-file.")
    # A relation is a subquery, which cannot hold the final semicolon, and DuckDB drops that only if no comment follows.
    code = sql.encode()
    starts = [start for start, kind in duckdb.tokenize(sql) if kind != duckdb.token_type.comment]
    while code[starts[-1]] == ord(";"):
        code = code[: starts.pop()]
    return code.decode()


def _has_effects(sql: str) -> bool:
    """EXPLAIN ANALYZE runs what follows it, which could lift the memory limit, or write to a file of a fleet's."""
    code = sql.encode()
    starts = [start for start, kind in duckdb.tokenize(sql) if kind == duckdb.token_type.keyword]
    words = (re.split(rb"\W", code[start : start + 20])[0] for start in starts)
    return bool(_ACTS.search(b" ".join(words).decode().lower()))


@contextmanager
def answered(db: Connection, reading: Reading, sql: str, parameters: Parameters, mask: Mask | None) -> Iterator[Result]:
    """The one way to run a user's SQL. Fetch inside, where errors are explained. The connection is spent afterwards."""
    with _explained_errors(sql, mask):
        narrow_to(db, reading)
        zone = _zone_name(db, reading.zone)
        result = Result(_run(db, sql, parameters), mask, zone)
        result.mask_names()
        yield result


def _run(db: Connection, sql: str, parameters: Parameters = None) -> Relation:
    sql = reading_statement(sql)
    # The type alone would let EXPLAIN ANALYZE DELETE through. Files and extensions are shut off by the store.
    db.execute("BEGIN TRANSACTION READ ONLY")
    try:
        relation = db.sql(sql, params=parameters or None)
    except (duckdb.BinderException, duckdb.CatalogException):
        # Only execute() points at the place. It fails in the same way, before it runs anything.
        db.execute("ROLLBACK; BEGIN TRANSACTION READ ONLY")
        db.execute(sql, parameters or None)
        raise
    if relation is None:
        raise QueryError("That statement gives no rows.")
    return relation


@contextmanager
def _explained_errors(sql: str, mask: Mask | None = None) -> Iterator[None]:
    try:
        yield
    except duckdb.InterruptException:
        raise
    except duckdb.Error as error:
        said = _without_bad_advice(_as_typed(str(error), sql))
        # A failed conversion quotes the value.
        raise QueryError(mask([{"": said}])[0][""] if mask else said) from None


def _as_typed(message: str, sql: str) -> str:
    """An error that comes up as rows are fetched counts the lines that DuckDB put around the query."""

    def renumbered(place: re.Match[str]) -> str:
        lines = sql.split("\n")[: int(place[1])]
        found = [n for n, line in enumerate(lines, 1) if place[2].strip(". ") in line]
        return f"LINE {found[-1]:>{len(place[1])}}: {place[2]}" if found else place[0]

    return re.sub(r"(?m)^LINE (\d+): (.*)$", renumbered, message)


def _without_bad_advice(message: str) -> str:
    message = re.sub(
        r"Please try installing.*?(?=LINE \d|\Z)", "journal-scan loads no extension.\n", message, flags=re.S
    )
    return re.sub(r"\n{2,}", "\n", message).rstrip()


def narrow_to(db: Connection, reading: Reading) -> None:
    """Make this connection use the reading's zone, and see only its scope under the tables' usual names."""
    db.execute(f"SET SESSION TimeZone = {sql_literal(_zone_name(db, reading.zone))}")
    scope = reading.scope
    if scope == Scope():
        return
    whole = sql_name(fetch_value(db, "SELECT current_database()")) + ".main"
    # The store's own views see the narrowed tables too, so a condition that named one that is made of them would be
    # circular.
    events, findings = _spelled(scope.events("t")), _spelled(scope.findings("t", f"{whole}."))
    finding_ids = f"(SELECT id FROM stored.findings t WHERE {findings})"
    of_events = f"t.event_id IN (SELECT id FROM {whole}.events t WHERE {events})"
    in_scope = {
        "events": events,
        "entries": events if scope == scope.period else of_events,
        "findings": findings,
        "occurrences": f"t.finding_id IN {finding_ids}",
        "incidents": f"t.id IN (SELECT id FROM (SELECT id, unnest(findings) AS finding FROM {whole}.incidents) "
        f"WHERE finding IN {finding_ids})",
        "marks": f"t.event_id IN (SELECT id FROM stored.lines t WHERE {_spelled(scope.lines('t'))})",
    }
    for table, condition in in_scope.items():
        db.execute(f"CREATE TEMP VIEW {table} AS FROM {whole}.{table} t WHERE {condition}")


def _spelled(condition: Condition) -> str:
    """A view takes no parameters."""
    sql, values = condition
    return re.sub(r"\$(\w+)", lambda name: sql_literal(str(values[name[1]])), sql)


def _zone_name(db: Connection, zone: tzinfo) -> str:
    """DuckDB drops the minutes of a bare offset, so take a zone that has this one."""
    query = "SELECT name FROM pg_timezone_names() WHERE utc_offset = $offset ORDER BY name NOT LIKE 'Etc/%', name"
    return getattr(zone, "key", None) or fetch_value(db, query, {"offset": datetime.now(zone).utcoffset()}) or "UTC"
