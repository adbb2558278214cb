"""Upgrades, changes of plugins, restarts and config reloads, as the marks show them."""

from collections.abc import Sequence

from ..store.frames import Connection, fetch_rows
from ..store.scope import Scope
from .model import Change

PLUGIN_NAMES = r"list_sort(regexp_extract_all(coalesce(fields['plugins'], ''), '[^,\s]+'))"

CHANGES = f"""
    WITH lifecycle AS (
        SELECT mark, event_id, ts, host, unit, fields['version'] AS version, fields['paths'] AS paths,
            {PLUGIN_NAMES} AS plugins,
            CASE WHEN mark IN (
                'service-started', 'service-exited', 'restart-scheduled', 'program-starting', 'program-ready'
            ) THEN mark END AS phase
        FROM marks
        WHERE phase IS NOT NULL OR mark IN ('service-stopped', 'version', 'config-reload', 'plugins-loaded')
    ), compared AS (
        SELECT *,
            -- Only the same kind of line is compared: a unit's description may keep a version that is long gone.
            lag(version IGNORE NULLS) OVER alike AS old_version,
            lag(plugins) OVER alike AS old_plugins,
            lag(event_id) OVER alike AS old_event,
            lag(phase IGNORE NULLS) OVER life AS last_phase,
            (lag(phase, 2 IGNORE NULLS) OVER life = 'service-exited' AND last_phase = 'restart-scheduled') IS TRUE
                AS after_failure,
            -- The program's own lines count where systemd's are not in the log, and where it restarts in place.
            CASE mark
                WHEN 'service-started' THEN min(event_id) OVER life != event_id
                WHEN 'program-starting' THEN coalesce(
                    last_phase NOT IN ('service-started', 'program-starting'),
                    ts > (SELECT min(first) FROM sources) + INTERVAL 2 MINUTES
                )
                WHEN 'program-ready' THEN last_phase = 'program-ready'
            END AS restarts
        FROM lifecycle
        WINDOW alike AS (PARTITION BY host, unit, mark ORDER BY ts, event_id),
            life AS (PARTITION BY host, unit ORDER BY ts, event_id, mark)
    ), classified AS (
        SELECT *,
            CASE
                WHEN version != old_version THEN 'upgrade'
                WHEN mark = 'plugins-loaded' AND plugins != old_plugins THEN 'plugins'
                WHEN mark = 'config-reload' THEN 'reload'
                WHEN restarts THEN 'restart'
            END AS kind,
            max(CASE WHEN restarts THEN {{'ts': ts, 'event_id': event_id}} END)
                OVER (PARTITION BY host, unit ORDER BY ts, event_id) AS began,
            -- A version may be logged long after the start that brought it.
            kind = 'upgrade' AND began['event_id'] > old_event AS backdated
        FROM compared
    ), changes AS (
        SELECT kind, if(backdated, began.event_id, event_id) AS event_id, if(backdated, began.ts, ts) AS ts, host, unit,
            CASE kind WHEN 'upgrade' THEN old_version WHEN 'plugins' THEN len(old_plugins)::VARCHAR END AS before,
            CASE kind WHEN 'upgrade' THEN version WHEN 'plugins' THEN len(plugins)::VARCHAR END AS after,
            list_filter(plugins, lambda name: NOT list_contains(old_plugins, name)) AS added,
            list_filter(coalesce(old_plugins, []), lambda name: NOT list_contains(plugins, name)) AS removed,
            paths, after_failure
        FROM classified c
        WHERE kind IS NOT NULL
        -- Several kinds of line may tell of one upgrade.
        QUALIFY kind != 'upgrade'
            OR version IS DISTINCT FROM lag(version) OVER (PARTITION BY host, unit, kind ORDER BY c.ts, c.event_id)
    )
"""


def list_changes(
    db: Connection, scope: Scope, kinds: Sequence[str] = ("upgrade", "plugins"), limit: int | None = None
) -> list[Change]:
    """Oldest first. With a limit, the latest."""
    condition, parameters = scope.lines("l")
    in_scope = "true" if scope == Scope() else f"c.event_id IN (SELECT l.id FROM stored.lines l WHERE {condition})"
    query = f"""
        {CHANGES}
        SELECT * FROM changes c
        WHERE list_contains($kinds, c.kind) AND {in_scope}
        ORDER BY c.ts DESC, c.event_id DESC, c.kind DESC LIMIT $limit
    """
    rows = fetch_rows(db, query, parameters | {"kinds": list(kinds), "limit": limit})
    return [Change(**row) for row in reversed(rows)]
