"""Adding the why to the incidents: the links that it shows, and the columns that it fills."""

import json
import re
import textwrap
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from ...common.columns import TIMESTAMP
from ...rules.model import RuleSet
from ...store.frames import Connection, fetch_frame, registered
from .chains import Trouble, find_chains
from .complaints import Sender
from .explaining import Explainer, Lead, Why
from .preceding import find_preceding
from .ranking import Reason
from .units import Units
from .wording import LONGEST_LINE, is_complaint, own_frame

MOST_RANKED = 3000
"""In a storm, the lines of so many incidents are ranked: the latest of each kind first. The rest get their own line."""
_MOST_FOLLOWERS = 50
"""Of the followers, so many are ranked, and any other that may have a fault of its own."""
_LONGEST_IN_TITLE = 90
_HUNG_START = "start-timeout"
"""Its unit was down, for those that need it, long before the line that says so."""
_OWN_FAULTS = (
    *("missing-module", "missing-variable", "missing-command", "unknown-user", "database-schema", "wrong-version"),
    *("bad-argument", "authentication", "permission", "tls"),
)
_NO_REASON = (
    "Look for its last lines with `journalctl -u UNIT -n 50`, or in a log file of its own. "
    "If it wrote none, run the command that `systemctl cat UNIT` shows by hand."
)
_OF_MEMBERS = (
    *("id", "group", "leads", "rule", "variant", "realm", "place", "manager"),
    *("clock", "last_clock", "last_at", "exits", "loops", "lasting", "recovered_at"),
)
_WHY = pl.Struct(
    {
        "text": pl.String,
        "ts": TIMESTAMP,
        "unit": pl.String,
        "source": pl.String,
        "line": pl.Int64,
        "event_id": pl.Int64,
        "class": pl.String,
        "confidence": pl.String,
        "basis": pl.List(pl.String),
        "others": pl.List(pl.Struct({"text": pl.String, "event_id": pl.Int64})),
        "frame": pl.String,
    }
)
_FIRST_LINES = f"""
    SELECT f.id AS lead, struct_pack(
        text := left(split_part(coalesce(l.text, substr(l.message, l.text_start + 1), ''), chr(10), 1), {LONGEST_LINE}),
        l.ts, f.unit, source := s.name, l.line, event_id := l.id, class := NULL::VARCHAR,
        confidence := CASE WHEN u.wraps OR f.confidence <> 'confirmed' THEN 'likely' ELSE 'confirmed' END,
        basis := ['the first line of the rule ' || f.rule], others := []::STRUCT(text VARCHAR, event_id BIGINT)[],
        frame := NULL::VARCHAR
    ) AS why
    FROM unranked u JOIN stored.findings f USING (id) JOIN stored.lines l ON l.id = f.first_event
    JOIN stored.sources s ON s.id = l.source_id
"""


class Teller:
    """Works on `members`: the findings, each with its `group`, its place there and its recovery.

    `followers` are those that a trouble of the machine explains, unless their reason speaks against it.
    """

    def __init__(
        self, db: Connection, ruleset: RuleSet, units: Units, members: pl.DataFrame, followers: pl.Series
    ) -> None:
        self._db, self._units = db, units
        entries = ((rule, variant) for rule in ruleset.rules.values() for variant in (None, *rule.variants))
        wrappers = [f"{rule.id} {variant or ''}" for rule, variant in entries if rule.entry(variant).wraps]
        self._wraps = (pl.col("rule") + " " + pl.col("variant").fill_null("")).is_in(wrappers)
        self._is_shipped = pl.col("rule").is_in([rule.id for rule in ruleset.rules.values() if rule.shipped])
        leads = members.with_columns(ends=(pl.col("exits") | pl.col("loops")).any().over("group")).filter("leads")
        kind = pl.col("signature").str.replace(r"@\S+\.service", "@.service")
        turn = pl.col("at").rank("ordinal", descending=True).over(kind)
        follows = pl.col("id").is_in(followers.implode())
        ranked = (
            leads.sort(turn, -pl.col("at"))
            .head(MOST_RANKED)
            .with_columns(wraps=self._wraps, is_spare=follows & (follows.cum_sum() > _MOST_FOLLOWERS))
            .sort("at")
        )
        self._whys = Explainer(db, ruleset, units).explain(
            [
                Lead(id, replace(ruleset.rules[rule], wraps=wraps), unit, ends, _OWN_FAULTS if is_spare else ())
                for id, rule, unit, ends, wraps, is_spare in ranked[
                    "id", "rule", "unit", "ends", "wraps", "is_spare"
                ].rows()
            ]
        )
        self._members = members.select(_OF_MEMBERS).filter(pl.col("group").is_in(ranked["group"].implode()))
        self._ranked = ranked.filter(~pl.col("is_spare") | pl.col("id").is_in(list(self._whys)))["id"]

    def links(self) -> pl.DataFrame:
        """Candidate links, the best first for each effect."""
        troubles = self._troubles() if self._members.select(self._wraps.any()).item() else []
        links = list(find_chains(troubles, self._whys, self._units)) if troubles[1:] else []
        schema = {"cause": pl.Int64, "effect": pl.Int64, "basis": pl.String, "inferred": pl.Boolean}
        return pl.DataFrame(links, pl.Schema(schema), orient="row").with_columns(tie=pl.lit("why"), loops=False)

    def uncontradicted(self, candidates: pl.DataFrame) -> pl.DataFrame:
        """Without the shipped links by machine to a failure whose reason no trouble of the machine brings about."""
        reasons = ((lead, why.reason.classed) for lead, why in self._whys.items())
        own = [lead for lead, classed in reasons if classed and classed.kind.id in _OWN_FAULTS]
        causes = self._members.filter(self._is_shipped)["id"].implode()
        by_host = pl.col("tie") == "host"
        return candidates.filter(~(by_host & pl.col("effect").is_in(own) & pl.col("cause").is_in(causes)))

    def _troubles(self) -> list[Trouble]:
        rows = (
            self._members.lazy()
            .group_by("group", "realm", "place")
            .agg(
                pl.col("id", "leads").first(),
                wraps=self._wraps.first(),
                start=pl.col("clock").min(),
                end=pl.col("last_clock").max(),
                is_down=(pl.col("exits") | pl.col("loops") | pl.col("lasting")).any(),
                recovered=pl.col("recovered_at").dt.epoch("us").sort_by("last_at").last(),
                manager=pl.col("manager").first(),
                hung=pl.col("rule").first() == _HUNG_START,
            )
            .collect(engine="in-memory")
        )
        troubles = [
            Trouble(
                id,
                group,
                Sender(realm, place or self._speaker(id)),
                self._units.starting_since(Sender(realm, place), start) if hung and place and start else start,
                end,
                is_down,
                recovered,
                leads,
                wraps,
                manager,
            )
            for group, realm, place, id, leads, wraps, start, end, is_down, recovered, manager, hung in rows.iter_rows()
        ]
        return sorted(troubles, key=lambda trouble: (trouble.start, trouble.finding))

    def _speaker(self, finding: int) -> str:
        why = self._whys.get(finding)
        return (why.unit or why.reason.event.identifier) if why else ""

    def told(self, incidents: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
        """The incidents with `why` and `preceded_by`. A wrapper's title and signature gain the reason."""
        leads = members.filter("leads").select("id", "realm", "clock", wraps=self._wraps)
        wrappers = set(leads.filter("wraps")["id"])
        sources = dict(self._db.execute("SELECT id, name FROM stored.sources").fetchall())
        titles = dict(incidents.filter(pl.col("lead").is_in(self._ranked.implode()))["lead", "title"].iter_rows())
        rows = [
            (lead, _as_struct(why, sources), *(_with_reason(titles[lead], why) if lead in wrappers else (None, None)))
            for lead, why in self._whys.items()
            if lead in titles
        ]
        schema = pl.Schema({"lead": pl.Int64(), "why": _WHY, "fuller": pl.String(), "reason": pl.String()})
        whys = pl.DataFrame([dict(zip(schema, row, strict=True)) for row in rows], schema)
        if (unranked := leads.filter(~pl.col("id").is_in(self._ranked.implode()))).height:
            with registered(self._db, unranked=unranked["id", "wraps"]):
                whys = pl.concat([whys, fetch_frame(self._db, _FIRST_LINES).cast({"why": _WHY})], how="diagonal")
        self._advise(wrappers, members)
        incidents = incidents.join(whys, on="lead", how="left", maintain_order="left")
        onset = pl.min_horizontal("start", pl.col("why").struct.field("ts")).dt.epoch("us")
        onsets = incidents.join(leads, left_on="lead", right_on="id").select("group", "realm", "unit", onset=onset)
        return (
            incidents.join(
                find_preceding(self._db, self._units, onsets.drop_nulls("onset")),
                on="group",
                how="left",
                maintain_order="left",
            )
            .with_columns(
                pl.col("preceded_by").fill_null([]),
                title=pl.coalesce("fuller", "title"),
                signature=pl.concat_str("signature", "reason", separator=" why=", ignore_nulls=True),
            )
            .drop("fuller", "reason")
        )

    def _advise(self, wrappers: set[int], members: pl.DataFrame) -> None:
        """In place of a wrapper's stock advice, put that of its reason's class, or how to find a reason."""
        classed = {lead: why for lead, why in self._whys.items() if lead in wrappers and why.reason.classed}
        silent = members.filter(
            pl.col("id").is_in(list(wrappers.intersection(self._ranked) - self._whys.keys())),
            self._is_shipped,
            pl.col("exits") | pl.col("loops"),
            pl.col("variant").is_null() & pl.col("unit").str.ends_with(".service"),
        )
        if not (classed or silent.height):
            return
        units = dict(members.filter(pl.col("id").is_in(list(classed)))["id", "unit"].iter_rows())
        sets = [why.reason.event.field_set for why in classed.values() if not why.reason.event.is_managers]
        query = "SELECT id, fields FROM stored.field_sets WHERE id IN (SELECT unnest($ids::BIGINT[]))"
        uids = {id: json.loads(fields).get("_UID") for id, fields in self._db.execute(query, {"ids": sets}).fetchall()}
        advice = [(lead, _NO_REASON) for lead in silent["id"]] + [
            (lead, text)
            for lead, why in classed.items()
            if why.reason.classed
            and (text := why.reason.classed.advice(units[lead], uids.get(why.reason.event.field_set)))
        ]
        with registered(self._db, advice=pl.DataFrame(advice, {"id": pl.Int64, "text": pl.String}, orient="row")):
            self._db.execute("UPDATE stored.findings f SET resolution = a.text FROM advice a WHERE a.id = f.id")


def _whole(reason: Reason) -> str:
    """A line is ranked without the chat that it quotes, and shown as it was logged."""
    event = reason.event
    first, unquoted = (text.strip().partition("\n")[0].strip() for text in (event.text, event.unquoted))
    return first[:LONGEST_LINE] if reason.text == unquoted else reason.text


def _as_struct(why: Why, sources: Mapping[int, str]) -> dict[str, Any]:
    reason, event = why.reason, why.reason.event
    return {
        "text": _whole(reason),
        "ts": event.ts,
        "unit": why.unit,
        "source": sources.get(event.source_id),
        "line": event.line,
        "event_id": event.id,
        "class": reason.classed.kind.id if reason.classed else None,
        "confidence": "confirmed" if why.is_confirmed else "likely",
        "basis": why.basis,
        "others": [{"text": _whole(other), "event_id": other.event.id} for other in why.others],
        "frame": own_frame(event.unquoted),
    }


def _with_reason(title: str, why: Why) -> tuple[str | None, str | None]:
    """The title with the reason, if that adds to it and fits; and what stays the same when the reason comes again."""
    reason = why.reason
    if reason.event.is_managers and reason.candidate.is_own:
        return None, None
    is_told = reason.candidate.is_own and reason.event.finding is not None and ": " in title
    return None if is_told else f"{title}: {_in_short(reason)}", re.sub(r"\S*\d\S*", "#", reason.said.gist)[:200]


def _in_short(reason: Reason) -> str:
    """The line itself, what its class calls it, its last clauses, or as much of it as fits."""
    gist, classed = reason.said.gist.rstrip("."), reason.classed
    if len(gist) <= _LONGEST_IN_TITLE:
        return gist
    if classed and classed.title and not classed.kind.vague:
        return classed.title
    clauses = gist.split(": ")
    endings = (": ".join(clauses[start:]) for start in range(len(clauses)))
    fitting = (text for text in endings if len(text) <= _LONGEST_IN_TITLE and text.count(" ") > 1)
    return next(filter(is_complaint, fitting), None) or textwrap.shorten(gist, _LONGEST_IN_TITLE, placeholder=" …")
