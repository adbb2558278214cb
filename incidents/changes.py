"""Upgrades, changes of plugins, restarts and config reloads, as the marks show them."""

from collections.abc import Sequence

from ..store.frames import Connection, fetch_rows
from ..store.scope import Scope
from .model import Change

KINDS = ("upgrade", "plugins", "reload", "restart")

# A version is compared only with one from the same kind of line: a unit's description keeps the version that was
# installed with it, which the program itself may contradict at every start.
# A start is a restart where the unit ran before. The program's own first line counts where systemd's is not in the
# log, and where it restarts in place.
CHANGES = """
    WITH lifecycle AS (
        SELECT m.mark, m.event_id, m.ts, m.host, m.unit, m.fields['version'] AS version, m.fields['paths'] AS paths,
            list_sort(regexp_extract_all(coalesce(m.fields['plugins'], ''), '[^,\\s]+')) AS plugins
        FROM marks m
        WHERE m.mark IN (
            'service-started', 'service-stopped', 'service-exited', 'restart-scheduled', 'program-starting',
            'program-ready', 'version', 'config-reload', 'plugins-loaded'
        )
    ), compared AS (
        SELECT *,
            lag(version IGNORE NULLS) OVER alike AS old_version,
            lag(plugins) OVER alike AS old_plugins,
            lag(CASE WHEN mark NOT IN ('version', 'service-stopped') THEN mark END IGNORE NULLS) OVER life AS last_mark
        FROM lifecycle
        WINDOW alike AS (PARTITION BY host, unit, mark ORDER BY ts, event_id),
            life AS (PARTITION BY host, unit ORDER BY ts, event_id)
    ), changes AS (
        SELECT
            CASE
                WHEN version != old_version THEN 'upgrade'
                WHEN mark = 'plugins-loaded' AND plugins != old_plugins THEN 'plugins'
                WHEN mark = 'config-reload' THEN 'reload'
                WHEN mark = 'service-started' THEN 'restart'
                WHEN mark = 'program-starting' AND coalesce(last_mark, '') NOT IN ('service-started', mark) THEN 'restart'
            END AS kind,
            event_id, ts, host, unit,
            CASE kind WHEN 'upgrade' THEN old_version WHEN 'plugins' THEN len(old_plugins)::VARCHAR END AS before,
            CASE kind WHEN 'upgrade' THEN version WHEN 'plugins' THEN len(plugins)::VARCHAR END AS after,
            list_filter(plugins, lambda name: NOT list_contains(old_plugins, name)) AS added,
            list_filter(coalesce(old_plugins, []), lambda name: NOT list_contains(plugins, name)) AS removed,
            paths,
            coalesce(last_mark = 'restart-scheduled', false) AS after_failure
        FROM compared
        WHERE kind IS NOT NULL
    )
"""

# A log that begins while a program runs has no mark for that life, only its lines.
RAN_BEFORE = """
    (c.kind != 'restart' OR c.event_id > (
        SELECT min(l.id) FROM stored.lines l
        WHERE l.host IS NOT DISTINCT FROM c.host AND coalesce(l.unit, l.inferred_unit) IS NOT DISTINCT FROM c.unit
            AND l.program IS DISTINCT FROM 'systemd'
    ))
"""


def list_changes(
    db: Connection, scope: Scope, kinds: Sequence[str] = ("upgrade", "plugins"), limit: int | None = None
) -> list[Change]:
    """Oldest first. With a limit, the latest."""
    condition, parameters = scope.events("e")
    in_scope = "true" if scope == Scope() else f"c.event_id IN (SELECT e.id FROM events e WHERE {condition})"
    query = f"""
        {CHANGES}
        SELECT * FROM changes c
        WHERE list_contains($kinds, c.kind) AND {in_scope} AND {RAN_BEFORE if "restart" in kinds else "true"}
        ORDER BY c.ts DESC, c.event_id DESC LIMIT $limit
    """
    rows = fetch_rows(db, query, parameters | {"kinds": list(kinds), "limit": limit})
    return [Change(**row) for row in reversed(rows)]
