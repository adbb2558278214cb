"""Showing events to the rules: those of a fresh batch, or those in the store when the rules have changed."""

from collections.abc import Sequence

import polars as pl

from ...common.columns import kinds_in
from ...ingest.events import as_logged
from ...rules.model import JOURNAL_PREFIX, RuleSet
from ...rules.tagging import tag
from ...store.frames import Connection, fetch_frame, fetch_value, insert, write_meta
from ...store.ledger import Ledger
from ..why.complaints import complaint_hits

_RETAG_LINES = 50_000
_MOSTLY_DISTINCT = 0.7
_COLUMNS = (
    "id",
    "level",
    "host",
    "identifier",
    "pid",
    "priority",
    "program",
    "logged_by",
    "subsystem",
    "channel",
    "session",
)


def tag_batch(rules: RuleSet, lines: pl.DataFrame, field_sets: pl.Series) -> pl.DataFrame:
    """Hits among lines whose `field_set` is a position in `field_sets`."""
    if lines["part_of"].null_count() < lines.height:
        lines = lines.filter(pl.col("part_of").is_null())
    fields = {JOURNAL_PREFIX + name: _field(lines, field_sets, name) for name in rules.journal_fields}
    events = lines.select(*_COLUMNS, "run_id", text="event_text", unit=pl.coalesce("unit", "inferred_unit"), **fields)
    events = events.with_columns(logged=as_logged(lines))
    # The turns of a loop differ in little but their pids.
    asks_pid = any("pid" in match.where.lower() for match in (*rules.matches.values(), *rules.carried) if match.where)
    firsts, kinds = kinds_in(events.drop("id", *(() if asks_pid else ("pid",))).hash_rows())
    if len(firsts) > _MOSTLY_DISTINCT * events.height:
        return _hits(rules, events)
    alike = events.select("id", event_id=pl.col("id").gather(firsts.gather(kinds)))
    hits = _hits(rules, events[firsts]).rechunk()
    copies = hits.select("event_id").with_row_index("hit").join(alike, on="event_id", maintain_order="left_right")
    return hits[copies["hit"]].with_columns(event_id=copies["id"])


def _hits(rules: RuleSet, events: pl.DataFrame) -> pl.DataFrame:
    hits, complaints = tag(rules, events), complaint_hits(events)
    return pl.concat([hits, complaints]) if complaints.height else hits


def _field(lines: pl.DataFrame, field_sets: pl.Series, name: str) -> pl.Series:
    if name == "MESSAGE":
        return lines["message"]
    path = f'$["{name}"]'
    values = field_sets.str.json_path_match(path).gather(lines["field_set"])
    # Parsing JSON is dear, so only entries that name the field pay for it.
    named = lines["own_fields"].str.contains(f'"{name}"', literal=True).arg_true()
    return values.scatter(named, lines["own_fields"].gather(named).str.json_path_match(path)) if named.len() else values


def retag_events(db: Connection, rules: RuleSet, ids: Sequence[int]) -> None:
    bounds = {"first": min(ids), "ids": list(ids)}
    db.execute("DELETE FROM stored.hits WHERE event_id >= $first AND event_id IN (SELECT unnest($ids))", bounds)
    _tag_stored(db, rules, "id >= $first AND id IN (SELECT unnest($ids))", bounds)


def retag_store(db: Connection, rules: RuleSet) -> None:
    db.execute("DELETE FROM stored.hits")
    first, last = (fetch_value(db, f"SELECT {end}(id) FROM stored.lines") or 0 for end in ("min", "max"))
    for start in range(first, last + 1, _RETAG_LINES) if last else ():
        _tag_stored(db, rules, "id >= $first AND id < $stop", {"first": start, "stop": start + _RETAG_LINES})
    write_meta(db, "rules", rules.digest)
    ledger = Ledger.load(db)
    ledger.touch(ledger.next_id)
    ledger.save(db)


def _tag_stored(db: Connection, rules: RuleSet, condition: str, parameters: dict[str, object]) -> None:
    lines = fetch_frame(
        db,
        "SELECT *, coalesce(text, substr(message, text_start + 1), '') AS event_text "
        f"FROM stored.lines WHERE part_of IS NULL AND {condition}",
        parameters,
    )
    if lines.is_empty():
        return
    sets = fetch_frame(
        db,
        f"FROM stored.field_sets WHERE id IN (SELECT field_set FROM stored.lines WHERE {condition}) ORDER BY id",
        parameters,
    )
    positions = pl.col("field_set").replace_strict(sets["id"], range(sets.height), default=None, return_dtype=pl.UInt32)
    insert(db, "stored.hits", tag_batch(rules, lines.with_columns(positions), sets["fields"]))
