"""Writing what was derived."""

from collections.abc import Sequence

import polars as pl

from ...store.frames import TIMESTAMP, Connection, fetch_frame, insert, registered
from ...store.scope import SEVERITIES
from ..model import Benign, Declared, Mark, RuleSet
from .planning import Plan

_FINDING_COLUMNS = (
    *("id", "key", "rule", "variant", "severity", "confidence", "count", "category", "icon", "fatal", "first", "last"),
    *("first_event", "last_event", "host", "boot_id", "unit", "process", "channel", "session", "run_id", "turn"),
    *("inferred", "fields", "signature", "title"),
)
_ADVICE = pl.Schema(
    dict.fromkeys(("rule", "variant", "cause", "symptom", "resolution"), pl.String) | {"probes": pl.List(pl.String)}
)
# The key is hashed because its parts may be personal, as a session key is.
_STORED_KEYS = """SELECT "group", rule || ':' || left(md5(key), 16) AS key FROM long_keys"""
_MARKS_FROM_HITS = """
INSERT INTO marks (mark, event_id, ts, host, unit, fields)
SELECT t.owner, l.id, l.ts, l.host, coalesce(h.captures['unit'], l.unit, l.inferred_unit), h.captures
FROM stored.hits h JOIN terms t USING (term) JOIN stored.lines l ON l.id = h.event_id
WHERE l.part_of IS NULL
"""
_BENIGN_FROM_HITS = """
INSERT INTO stored.explained (event_id, rule, level)
SELECT event_id, min(owner), 'info' FROM stored.hits JOIN terms USING (term) ANTI JOIN stored.explained USING (event_id)
GROUP BY event_id
"""
_EXPLAINED_BY_MARKS = """
INSERT INTO stored.explained (event_id, rule)
SELECT event_id, min(mark) FROM marks ANTI JOIN stored.explained USING (event_id) GROUP BY event_id
"""


def clear(db: Connection) -> pl.DataFrame:
    """Empty every derived table, and return the `key` and `id` of the findings that there were."""
    known = fetch_frame(db, "SELECT key, id FROM stored.findings")
    tables = ("occurrences", "marks", "not_checked", "stored.findings", "stored.advice", "stored.explained")
    db.execute(";".join(f"DELETE FROM {table}" for table in tables))
    return known


def write_marks(db: Connection, claims: pl.DataFrame, plan: Plan) -> None:
    marks = claims.filter(pl.col("kind") == "mark", pl.col("event_id").is_not_null())
    judged = marks.select("event_id", "host", "unit", "fields", pl.col("ts").cast(TIMESTAMP), mark="owner")
    insert(db, "marks", judged)
    _run_over_terms(db, _MARKS_FROM_HITS, [owner for owner in plan.as_they_are if isinstance(owner, Mark)])


def _run_over_terms(db: Connection, statement: str, owners: Sequence[Declared]) -> None:
    if pairs := [(leaf.term, owner.id) for owner in owners for leaf in owner.match.leaves()]:
        with registered(db, terms=pl.DataFrame(pairs, schema=["term", "owner"], orient="row")):
            db.execute(statement)


def write_findings(db: Connection, ruleset: RuleSet, findings: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """Store the findings, and return the `group`, `finding_id` and `gravity` of each."""
    with registered(db, long_keys=findings.select("group", "rule", "key")):
        keys = fetch_frame(db, _STORED_KEYS)
    highest = known.select(pl.col("id").max().fill_null(0)).item()
    numbered = (
        findings.drop("key")
        .join(keys, on="group", maintain_order="left")
        .join(known, on="key", how="left", maintain_order="left")
        .with_columns(
            pl.col("id").fill_null(pl.col("id").is_null().cum_sum().cast(pl.Int64) + highest),
            pl.col("first", "last").cast(TIMESTAMP),
        )
    )
    insert(db, "stored.findings", numbered.select(_FINDING_COLUMNS).sort("id"))
    advice = []
    for rule, variant in numbered.select("rule", "variant").unique(maintain_order=True).iter_rows():
        entry = ruleset.rules[rule].entry(variant)
        advice.append(
            (rule, variant, entry.cause, entry.symptom, entry.resolution, [probe.text for probe in entry.probes])
        )
    insert(db, "stored.advice", pl.DataFrame(advice, schema=_ADVICE, orient="row"))
    return numbered.select("group", "gravity", finding_id="id")


def write_occurrences(db: Connection, evidence: pl.DataFrame) -> None:
    lines = evidence.drop_nulls("event_id")
    insert(
        db, "occurrences", lines.select("event_id", "finding_id", "fields", pl.col("ts").cast(TIMESTAMP), rule="owner")
    )


def write_explained(db: Connection, claims: pl.DataFrame, evidence: pl.DataFrame | None, plan: Plan) -> None:
    """Give each event its best account: a failure, else a line beside one, else a benign entry, else a mark."""
    benign = claims.filter(pl.col("kind") == "benign")
    accounts = [benign.select("event_id", "claim", rule="owner", level=pl.lit("info"), standing=pl.lit(0, pl.Int8))]
    if evidence is not None:
        level = pl.when("decisive").then(pl.lit(pl.Series(SEVERITIES)).gather(pl.col("gravity")))
        standing = pl.when("decisive").then(pl.col("gravity") + 2).otherwise(1).cast(pl.Int8)
        failures = evidence.select("event_id", "claim", "finding_id", rule="owner", level=level, standing=standing)
        displaced = claims.select("event_id", claim="superseded_by").join(
            failures.drop("event_id", "level"), on="claim"
        )
        accounts += [failures, displaced.with_columns(standing=pl.lit(1, pl.Int8))]
    every = pl.concat(accounts, how="diagonal").drop_nulls("event_id")
    best = every.sort("event_id", "standing", "claim", descending=[False, True, False], nulls_last=True)
    insert(db, "stored.explained", best.filter(pl.col("event_id").is_first_distinct()).drop("claim", "standing"))
    _run_over_terms(db, _BENIGN_FROM_HITS, [owner for owner in plan.as_they_are if isinstance(owner, Benign)])
    db.execute(_EXPLAINED_BY_MARKS)
