"""Findings as the report's JSON has them."""

import json
from collections.abc import Sequence
from typing import Any

from ..store.frames import Connection, fetch_value
from ..store.scope import Scope

EVIDENCE_LINES = 5
ISO_TIME = "'%Y-%m-%dT%H:%M:%S.%fZ'"

# DuckDB writes the JSON: for a storm of findings, parsing one string is several times quicker than fetching rows.
# Of a long run of evidence, the first lines and the last one are kept.
_FINDINGS = f"""
WITH chosen AS (SELECT * FROM findings f WHERE {{condition}}),
numbered AS (
    SELECT finding_id, event_id, count(*) OVER (PARTITION BY finding_id) AS lines,
        row_number() OVER (PARTITION BY finding_id ORDER BY ts, event_id) AS position
    FROM (SELECT DISTINCT finding_id, event_id, ts FROM occurrences WHERE finding_id IN (SELECT id FROM chosen))
    QUALIFY position < {EVIDENCE_LINES} OR position = lines
),
evidence AS (
    SELECT n.finding_id, any_value(n.lines) AS lines, list(struct_pack(
        ts := strftime(timezone('UTC', e.ts), {ISO_TIME}), message := e.text, source := s.name, line := e.line,
        event_id := e.id
    ) ORDER BY n.position) AS evidence
    FROM numbered n
    JOIN events e ON e.id = n.event_id
    LEFT JOIN sources s ON s.id = e.source_id
    GROUP BY n.finding_id
)
SELECT '[' || coalesce(string_agg(to_json(struct_pack(
    f.id, f.key, f.rule, f.variant, f.severity, f.confidence, f.count, f.category, f.icon, f.fatal,
    first := strftime(timezone('UTC', f.first), {ISO_TIME}), last := strftime(timezone('UTC', f.last), {ISO_TIME}),
    f.host, f.unit, f.channel, f.session, f.run_id, f.inferred, fields := coalesce(f.fields, MAP()),
    lines := coalesce(e.lines, 0), evidence := coalesce(e.evidence, []),
    f.title, cause := coalesce(f.cause, ''), f.symptom, resolution := coalesce(f.resolution, ''),
    probes := coalesce(f.probes, [])
))::VARCHAR, ',' ORDER BY f.id), '') || ']'
FROM chosen f
LEFT JOIN evidence e ON e.finding_id = f.id
"""


def findings_json(db: Connection, condition: str, parameters: dict[str, Any]) -> str:
    """The findings that meet a condition on `f`, as a JSON array."""
    return str(fetch_value(db, _FINDINGS.format(condition=condition), parameters))


def finding_dicts(db: Connection, ids: Sequence[int] | None = None, scope: Scope | None = None) -> list[dict[str, Any]]:
    """The findings with these ids, or all of them, in the order of their ids."""
    condition, parameters = (scope or Scope()).findings("f")
    if ids is not None:
        condition += " AND f.id IN (SELECT unnest($ids::BIGINT[]))"
        parameters["ids"] = list(ids)
    found: list[dict[str, Any]] = json.loads(findings_json(db, condition, parameters))
    return found
