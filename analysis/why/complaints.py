"""Warnings and errors by template, so that each can be set against its own past."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import polars as pl

from ...common.columns import by_value, compacted
from ...common.levels import SEVERITIES
from ...common.marks import REQUEST_FAILED
from ...rules.expressions import as_fields
from ...store.frames import Connection, fetch_frame, fetch_value
from ...store.templates import cluster, mask, shape
from ..incidents.axis import REALM

COMPLAINT = "#complaint"
"""The term of their hits. A hit is made with its batch, so that no analysis has to read their text again."""

# A login's scope is no service: what logs there is known by its own name.
_UNIT = (
    "CASE WHEN coalesce(l.unit, l.inferred_unit) NOT LIKE 'session-%.scope' THEN coalesce(l.unit, l.inferred_unit) END"
)
_SENDERS = f"""
    SELECT {REALM.format(host="l.host", ts="l.ts")}, {_UNIT} AS unit, coalesce(l.identifier, '') AS identifier,
        l.program IS NOT DISTINCT FROM 'systemd' AS is_manager, l.boot_id,
        coalesce(epoch_us(min(l.ts)), 0) AS first, coalesce(epoch_us(max(l.ts)), 0) AS last, max(l.id) AS last_event
    FROM stored.lines l WHERE part_of IS NULL GROUP BY ALL
"""
_COMPLAINTS = f"""
    SELECT l.id, {REALM.format(host="l.host", ts="l.ts")}, {_UNIT} AS unit, coalesce(l.identifier, '') AS identifier,
        coalesce(epoch_us(l.ts), 0) AS clock, l.level, h.template, x.event_id IS NOT NULL AS explained
    FROM (
        SELECT event_id, captures['template'] AS template FROM stored.hits WHERE term = '{COMPLAINT}'
        UNION ALL SELECT event_id, mark FROM stored.marks WHERE mark = '{REQUEST_FAILED}'
        UNION ALL SELECT event_id, mark FROM stored.plain_marks WHERE mark = '{REQUEST_FAILED}'
    ) h
    JOIN stored.lines l ON l.id = h.event_id
    LEFT JOIN (FROM stored.explained WHERE rule IS NOT NULL) x USING (event_id)
    WHERE h.template IS NOT NULL
"""


def complaint_hits(events: pl.DataFrame) -> pl.DataFrame:
    """A row for `stored.hits` for each warning or worse that is not the manager's."""
    grave = events.filter(pl.col("level").is_in(SEVERITIES[1:]), pl.col("program").ne_missing("systemd"))
    if grave.is_empty():
        return pl.DataFrame()
    template = by_value(grave.select(mask(pl.col("text"))).to_series(), shape)
    return grave.with_columns(template=template).select(
        term=pl.lit(COMPLAINT), event_id="id", captures=as_fields({"template": pl.col("template")})
    )


class Sender(NamedTuple):
    realm: str
    name: str
    """Its unit, or else its identifier."""


@dataclass
class Extent:
    first: int
    last: int
    last_event: int

    def add(self, other: "Extent") -> None:
        self.first, self.last = min(self.first, other.first), max(self.last, other.last)
        self.last_event = max(self.last_event, other.last_event)


@dataclass
class Senders:
    """Who logged, from when to when. Times are in microseconds, and 0 with no clock."""

    units: dict[tuple[str, str], str] = field(default_factory=dict)
    """By realm and identifier, the only unit that it logs under. journald misses the unit of a short-lived process."""
    spoke: dict[Sender, Extent] = field(default_factory=dict)
    managed: dict[Sender, Extent] = field(default_factory=dict)
    """The manager's lines about it."""
    realms: dict[str, Extent] = field(default_factory=dict)
    boots: dict[tuple[str, str], Extent] = field(default_factory=dict)

    def unit_of(self, realm: str, unit: str | None, identifier: str | None) -> str | None:
        return unit or self.units.get((realm, identifier or ""))


class Series(NamedTuple):
    """The lines of one template from one sender that no rule explains, in order."""

    sender: Sender
    clocks: list[int]
    ids: list[int]
    is_error: bool
    is_critical: bool
    of_requests: bool
    """They are an access log's failed requests."""


class Complaints:
    """Read from the store when first asked for."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    @cached_property
    def senders(self) -> Senders:
        rows, found = self._db.execute(_SENDERS).fetchall(), Senders()
        units: dict[tuple[str, str], set[str]] = defaultdict(set)
        for realm, unit, identifier, is_manager, *_ in rows:
            if unit and identifier and not is_manager:
                units[realm, identifier].add(unit)
        found.units = {key: min(names) for key, names in units.items() if len(names) == 1}
        for realm, unit, identifier, is_manager, boot, *span in rows:
            sender = Sender(realm, found.unit_of(realm, unit, identifier) or identifier)
            (found.managed if is_manager else found.spoke).setdefault(sender, Extent(*span)).add(Extent(*span))
            found.realms.setdefault(realm, Extent(*span)).add(Extent(*span))
            if boot:
                found.boots.setdefault((realm, boot), Extent(*span)).add(Extent(*span))
        return found

    @cached_property
    def _lines(self) -> pl.DataFrame:
        lines = fetch_frame(self._db, _COMPLAINTS).sort("clock", "id")
        if lines.is_empty():
            return lines.with_columns(name="unit", kind=pl.lit(0, pl.UInt64))
        names = pl.DataFrame(
            [(*key, unit) for key, unit in self.senders.units.items()],
            dict.fromkeys(("realm", "identifier", "usual_unit"), pl.String),
            orient="row",
        )
        return (
            lines.with_columns(template=cluster(lines["template"]))
            .join(names, on=["realm", "identifier"], how="left", maintain_order="left")
            .with_columns(name=pl.coalesce("unit", "usual_unit", "identifier"))
            .with_columns(kind=pl.struct("realm", "name", "template").hash())
            .drop("unit", "usual_unit", "identifier")
            .pipe(compacted)
        )

    @cached_property
    def unexplained(self) -> list[Series]:
        if not fetch_value(self._db, f"SELECT true FROM ({_COMPLAINTS}) WHERE NOT explained LIMIT 1"):
            return []
        lines = self._lines.filter(~pl.col("explained"))
        level = pl.col("level")
        series = lines.group_by("kind", maintain_order=True).agg(
            pl.col("realm", "name").first(),
            "clock",
            "id",
            error=(level != "warning").any(),
            critical=(level == "critical").any(),
            requests=pl.col("template").first() == REQUEST_FAILED,
        )
        return [Series(Sender(realm, name), *rest) for _, realm, name, *rest in series.iter_rows()]

    def sightings(self, ids: list[int]) -> dict[int, list[int]]:
        """For each of these events that is a complaint, the times of all lines of its template and sender."""
        asked = self._lines.filter(pl.col("id").is_in(ids)).select("id", "kind")
        alike = self._lines.join(asked, on="kind", how="semi", maintain_order="left").group_by("kind").agg("clock")
        times = dict(alike.iter_rows())
        return {event: times[kind] for event, kind in asked.iter_rows()}
