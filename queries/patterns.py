"""What no rule explains, as templates, the most telling first."""

import re
from dataclasses import dataclass, fields
from datetime import datetime, timedelta

import polars as pl

from ..common.columns import TIMESTAMP
from ..common.levels import SEVERITIES
from ..store.frames import Connection, fetch_rows
from ..store.templates import WILDCARD, shown
from .changes import list_changes
from .model import Pattern, Patterns
from .scope import Scope
from .statements import read_column, statement
from .tally import BATCH_IDS, Selection, tally, templates

READ_WHOLE = 30_000
"""A report reads every line of a store with no more entries than this."""
_SAMPLE = 2_000
_RECENT_INCIDENTS = 10
_MOST_RARE = 20
_TELLING_LENGTH = 8
# A line is new only against a log that had the chance to show it.
_HISTORY = 200
_SINCE_HISTORY = timedelta(minutes=30)
_MISSED = 5
"""A line has begun if at its pace it would have been logged this often before its first time."""

_GRAVE = SEVERITIES[1:]
# By id, so that no text is decompressed for the grave lines that rules explain, which are most of them.
_IS_GRAVE = f"""l.id IN (
    SELECT id FROM stored.lines g
    ANTI JOIN (FROM stored.explained WHERE event_id BETWEEN $low AND $high AND rule IS NOT NULL) ON event_id = id
    WHERE g.level IN {_GRAVE} AND id BETWEEN $low AND $high
)"""


@dataclass(frozen=True)
class Coverage:
    ids: range
    first: datetime | None
    last: datetime | None


def coverage(db: Connection) -> Coverage:
    query = "SELECT coalesce(min(id), 0), coalesce(max(id) + 1, 0), min(ts), max(ts) FROM stored.lines"
    [(low, high, first, last)] = db.execute(query).fetchall()
    return Coverage(range(low, high), first, last)


def find_patterns(db: Connection, scope: Scope, limit: int | None = None) -> Patterns:
    """Every unexplained event in the scope. What the store holds outside it decides only what is new."""
    covered = coverage(db)
    return rank_patterns(db, scope, covered, tally_all(db, scope, covered.ids), limit)


def tally_all(db: Connection, scope: Scope, ids: range, earlier: pl.DataFrame | None = None) -> pl.DataFrame:
    return tally(db, Selection("true", *scope.unexplained("l")), ids, earlier=earlier)


def rank_patterns(
    db: Connection, scope: Scope, covered: Coverage, tallied: pl.DataFrame, limit: int | None
) -> Patterns:
    return _top(_ranked(db, scope, covered, tallied), limit)


def notable_patterns(db: Connection, scope: Scope, limit: int = 5) -> Patterns:
    """Warnings and worse, and new lines near an incident or from a unit that had one. None that an incident tells.

    In a large store it reads only the warnings and the lines that are rare near a recent incident.
    """
    covered = coverage(db)
    inside, parameters = scope.unexplained("l")
    if len(covered.ids) <= _HISTORY:
        # Building the masks costs more than all else that so small a log needs.
        everywhere = {"low": covered.ids.start, "high": covered.ids.stop}
        if not fetch_rows(db, f"SELECT 1 FROM stored.lines l WHERE {_IS_GRAVE} LIMIT 1", everywhere):
            return Patterns([], 0, 0)
        wanted = _IS_GRAVE
    elif len(covered.ids) <= READ_WHOLE:
        wanted = "true"
    else:
        words = {f"words_{n}": text for n, text in enumerate(_rare_near_incidents(db, scope, covered))}
        wanted = " OR ".join([_IS_GRAVE, *(f"contains(l.message, ${name})" for name in words)])
        parameters |= words
    ranked = _ranked(db, scope, covered, tally(db, Selection(wanted, inside, parameters), covered.ids, 5 * BATCH_IDS))
    notable = pl.col("grave")
    if wanted != _IS_GRAVE:
        troubled = [unit for (unit,) in db.execute("SELECT DISTINCT unit FROM incidents").fetchall() if unit]
        notable |= pl.col("new") & (pl.col("near").is_not_null() | pl.col("unit").is_in(troubled))
    told = read_column(db, "told-events", {"ids": ranked["event_id"].to_list()}) if ranked.height else []
    return _top(ranked.filter(notable, ~pl.col("event_id").is_in(told)), limit)


def _rare_near_incidents(db: Connection, scope: Scope, covered: Coverage) -> list[str]:
    """The longest fixed words of each template that shows near a recent incident and not in the log's beginning."""
    query = f"""
        SELECT since, until FROM ({statement("near-windows")})
        WHERE until >= coalesce($since, until) AND since <= coalesce($until, since)
        ORDER BY since DESC LIMIT {_RECENT_INCIDENTS}
    """
    windows = fetch_rows(db, query, {"since": scope.since, "until": scope.until})
    if not windows:
        return []
    bounds = {f"{name}_{n}": time for n, window in enumerate(windows) for name, time in window.items()}
    near = " OR ".join(f"l.ts BETWEEN $since_{n} AND $until_{n}" for n in range(len(windows)))
    sampled = f"""l.id IN (
        (SELECT l.id FROM stored.lines l WHERE {near} ORDER BY l.id DESC LIMIT {_SAMPLE * 2})
        UNION ALL FROM range({covered.ids.start}, {covered.ids.start + _SAMPLE})
    )"""
    later = f"l.id >= {covered.ids.start + _SAMPLE}"
    found = templates(tally(db, Selection(sampled, later, bounds), covered.ids, len(covered.ids)))
    rare = found.filter(pl.col("inside").all().over("template")).sort("count", "event_id").head(_MOST_RARE)
    texts = rare.select(shown(pl.col("template"))).to_series()
    longest = (max(re.split(f"{re.escape(WILDCARD)}| … ", text), key=len) for text in texts)
    return [words for words in longest if len(words) >= _TELLING_LENGTH]


def _ranked(db: Connection, scope: Scope, covered: Coverage, tallied: pl.DataFrame) -> pl.DataFrame:
    found = templates(tallied)
    is_new = _is_new(db, scope, covered) if found.height else pl.lit(False)
    # Everyday traffic is near every incident, and far from them too.
    near = pl.when(pl.col("near_count") * 2 > pl.col("count")).then("near")
    # Of two warnings the more frequent matters more, and of two ordinary lines the rarer.
    volume = pl.when("grave").then("count").otherwise(-pl.col("count"))
    weight = pl.col("level").to_physical() * 2 + pl.col("began") * 3 + pl.col("near").is_not_null() * 2
    return (
        found.lazy()
        .with_columns(new=is_new, near=near, grave=pl.col("level").is_in(_GRAVE))
        .with_columns(began=pl.col("new") | pl.col("outcome") | (pl.col("near").is_not_null() & _is_sudden(covered)))
        .filter("inside")
        .sort("grave", weight, volume, "last", "event_id", descending=True, nulls_last=True)
        .collect(engine="in-memory")
    )


def _is_sudden(covered: Coverage) -> pl.Expr:
    """For a log too short for anything to be new."""
    pace = (pl.col("last") - pl.col("first")) / (pl.col("count") - 1).clip(1)
    silence = pl.col("first").min().over("template") - pl.lit(covered.first, TIMESTAMP)
    return ((pace > timedelta(milliseconds=100)) & (silence > pace * _MISSED)).fill_null(False)


def _is_new(db: Connection, scope: Scope, covered: Coverage) -> pl.Expr:
    """First seen in the later half of the log, since the last upgrade or within the range asked for."""
    if covered.first is None or covered.last is None or len(covered.ids) <= _HISTORY:
        return pl.lit(False)
    upgrades = [change.ts for change in list_changes(db, Scope(), ["upgrade"], limit=1)]
    asked = scope.since if scope.since and scope.since >= covered.first + _SINCE_HISTORY else None
    middle = covered.first + (covered.last - covered.first) / 2
    recent = min(time for time in (middle, asked, *upgrades) if time)
    first, first_event = pl.col("first").min().over("template"), pl.col("event_id").min().over("template")
    after_history = first_event >= covered.ids.start + _HISTORY
    return ((first >= pl.lit(recent, TIMESTAMP)) & after_history).fill_null(False)


def _top(ranked: pl.DataFrame, limit: int | None) -> Patterns:
    """The rank decides which are shown. Of those, what began at some point comes first, in the order that it began."""
    onset = pl.when("began").then("first")
    top = ranked.slice(0, limit).sort(~pl.col("grave"), onset, nulls_last=True, maintain_order=True)
    rows = top.select(field.name for field in fields(Pattern)).iter_rows()
    return Patterns([Pattern(*row) for row in rows], ranked.height, int(ranked["count"].sum()))
