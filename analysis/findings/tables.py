"""Writing what was derived."""

import polars as pl

from ...common.columns import TIMESTAMP
from ...common.levels import SEVERITIES
from ...common.marks import REQUEST_FAILED
from ...rules.model import Mark
from ...store.frames import Connection, fetch_frame, insert, registered
from ...store.ledger import Ledger
from .planning import Plan
from .settling import Cut, before

_FINDING_COLUMNS = (
    *("id", "key", "rule", "variant", "severity", "confidence", "count", "category", "icon", "fatal", "first", "last"),
    *("first_event", "last_event", "host", "boot_id", "unit", "process", "channel", "session", "run_id", "turn"),
    *("inferred", "fields", "signature", "title", "manager", "outage"),
)
_TS = pl.col("ts").cast(TIMESTAMP)
# The key is hashed because its parts may be personal, as a session key is.
_STORED_KEYS = "SELECT rule || ':' || left(md5(key), 16) AS key FROM long_keys"
_PLAIN_TERMS = pl.Schema({"term": pl.String, "owner": pl.String, "is_mark": pl.Boolean})
_ALWAYS_REWRITTEN = ("not_checked", "stored.plain_terms", "stored.advice")
_OF_HITS = ("occurrences", "stored.marks", "stored.findings", "stored.explained")
# An outcome's finding has no process, and a line that only an outcome explains has no rule.
_CLEAR_LATEST = """
DELETE FROM occurrences WHERE NOT {old_rows} OR finding_id IN (SELECT id FROM stored.findings WHERE process IS NULL);
DELETE FROM stored.marks WHERE NOT {old_rows};
DELETE FROM stored.findings WHERE epoch_us(last) >= {findings} OR process IS NULL;
DELETE FROM stored.explained WHERE rule IS NULL OR event_id NOT IN (SELECT id FROM stored.lines WHERE {old_rows});
UPDATE stored.findings SET resolution = NULL WHERE resolution IS NOT NULL
"""
# A failed request is marked to be counted, and stays unexplained.
_EXPLAINED_AS_HARMLESS = f"""
INSERT INTO stored.explained (event_id, rule, level)
SELECT event_id, coalesce(min(owner) FILTER (NOT is_mark), min(owner)), CASE WHEN NOT bool_and(is_mark) THEN 'info' END
FROM (
    SELECT event_id, owner, is_mark FROM stored.hits JOIN stored.plain_terms USING (term)
    UNION ALL SELECT event_id, mark, true FROM stored.marks
) ANTI JOIN stored.explained USING (event_id)
WHERE owner <> '{REQUEST_FAILED}' AND event_id >= $first
GROUP BY event_id
"""


def known_findings(db: Connection) -> pl.DataFrame:
    return fetch_frame(db, "SELECT key, id FROM stored.findings")


def clear(db: Connection, cut: Cut | None) -> None:
    """Delete what was derived from the hits: all of it, or what lines from the cut on can change."""
    db.execute(";".join(f"DELETE FROM {table}" for table in (*_ALWAYS_REWRITTEN, *(() if cut else _OF_HITS))))
    if cut:
        db.execute(_CLEAR_LATEST.format(old_rows=before(cut.rows), findings=cut.findings))


def write_plan(db: Connection, plan: Plan) -> None:
    terms = [
        (leaf.term, owner.id, isinstance(owner, Mark)) for owner in plan.as_they_are for leaf in owner.match.leaves()
    ]
    insert(db, "stored.plain_terms", pl.DataFrame(terms, schema=_PLAIN_TERMS, orient="row"))


def write_marks(db: Connection, claims: pl.DataFrame, is_cleared: pl.Expr) -> None:
    marks = claims.filter(pl.col("kind") == "mark", pl.col("event_id").is_not_null(), is_cleared)
    insert(db, "stored.marks", marks.select("event_id", "host", "unit", "manager", "fields", _TS, mark="owner"))


def with_stored_keys(db: Connection, findings: pl.DataFrame) -> pl.DataFrame:
    with registered(db, long_keys=findings.select("rule", "key")):
        return findings.with_columns(fetch_frame(db, _STORED_KEYS))


def write_findings(db: Connection, findings: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """Store the findings, and return the `group`, `finding_id` and `gravity` of each."""
    keys = findings.select("key").join(known, on="key", how="left", maintain_order="left")
    highest = known.select(pl.col("id").max().fill_null(Ledger.load(db).id_floor)).item()
    numbered = findings.with_columns(
        keys["id"].fill_null(keys["id"].is_null().cum_sum().cast(pl.Int64) + highest),
        pl.col("first", "last").cast(TIMESTAMP),
    )
    insert(db, "stored.findings", numbered.select(_FINDING_COLUMNS))
    return numbered.select("group", "gravity", finding_id="id")


def write_occurrences(db: Connection, evidence: pl.DataFrame) -> None:
    lines = evidence.drop_nulls("event_id")
    insert(db, "occurrences", lines.select("event_id", "finding_id", "fields", _TS, rule="owner"))


def write_explained(db: Connection, claims: pl.DataFrame, evidence: pl.DataFrame | None, is_cleared: pl.Expr) -> None:
    """Give each event its best account: a failure, else a line beside one, else a benign entry."""
    accounts = [
        claims.lazy()
        .filter(kind="benign")
        .select("event_id", "claim", rule="owner", level=pl.lit("info"), standing=pl.lit(0, pl.Int8))
    ]
    if evidence is not None:
        failures = evidence.lazy().select(
            *("event_id", "claim", "finding_id"),
            rule="owner",
            level=pl.when("decisive").then(pl.lit(pl.Series(SEVERITIES)).gather(pl.col("gravity"))),
            standing=pl.when("decisive").then(pl.col("gravity") + 2).otherwise(1).cast(pl.Int8),
        )
        displaced = claims.lazy().select("event_id", claim="superseded_by").drop_nulls()
        displaced = displaced.join(failures.drop("event_id", "level"), on="claim")
        accounts += [failures, displaced.with_columns(standing=pl.lit(1, pl.Int8))]
    best = (
        pl.concat(accounts, how="diagonal")
        .drop_nulls("event_id")
        .filter(is_cleared)
        .sort("event_id", "standing", "claim", descending=[False, True, False], nulls_last=True)
        .filter(pl.col("event_id").ne_missing(pl.col("event_id").shift()))
        .drop("claim", "standing")
    )
    insert(db, "stored.explained", best.collect(engine="in-memory"))


def write_harmless(db: Connection, first_event: int) -> None:
    """Account for the other events from this one on, by a mark or a benign entry that needed no judging."""
    db.execute(_EXPLAINED_AS_HARMLESS, {"first": first_event})
