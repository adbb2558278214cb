"""Findings to incidents."""

from datetime import timedelta

import polars as pl

from ...common.columns import compacted
from ...common.levels import SEVERITIES
from ...rules.model import RuleSet
from ...store.frames import Connection, fetch_frame, fetch_value, insert, read_meta, write_meta
from ...store.ledger import Ledger
from ..why.complaints import Complaints
from ..why.telling import Teller
from ..why.units import Units
from .axis import captured, load_axis
from .candidates import find_candidates, linking_captures
from .grouping import group_findings
from .nearby import find_nearby
from .recoveries import PLUGIN, find_recoveries
from .restarts import count_restarts

# A passing failure is over when its lines stop. A later success shows that it is, but does not lengthen it.
PROMPT_RECOVERY = timedelta(minutes=10)
_CEASED = "ceased"
_LAST_ID = "last_incident_id"


def link_incidents(db: Connection, ruleset: RuleSet, units: Units | None = None) -> None:
    """Rewrite `incidents` from the findings."""
    known = fetch_frame(db, "SELECT key, id AS incident_id, host, unit, manager, start FROM incidents")
    if known.height:
        db.execute("DELETE FROM incidents; DELETE FROM stored.incident_findings")
    if not fetch_value(db, "SELECT count(*) FROM stored.findings"):
        return
    summaries, members, teller = _link(db, ruleset, units or Units(db, ruleset, Complaints(db)))
    incidents = _numbered(db, teller.told(summaries, members), members, known)
    insert(db, "incidents", incidents.drop("group"))
    places = members.select("group", "position", "cause_id", "basis", finding_id="id", inferred="link_inferred")
    places = places.join(incidents.select("group", incident_id="id"), on="group", how="left")
    insert(db, "stored.incident_findings", places.drop("group"))


def _link(db: Connection, ruleset: RuleSet, units: Units) -> tuple[pl.DataFrame, pl.DataFrame, Teller]:
    """A row for each incident and one for each finding, and what knows their reasons."""
    axis = load_axis(db, {PLUGIN, _CEASED, *linking_captures(ruleset)})
    candidates = find_candidates(axis, ruleset)
    # Errors that have ceased are their own recovery.
    ceased = (
        axis.findings.lazy()
        .filter(pl.col(captured(_CEASED)) == "true")
        .select("id", recovered=True, recovered_at="last")
    )
    recoveries = (
        pl.concat([find_recoveries(db, axis, ruleset), ceased], how="diagonal")
        .unique("id")
        .collect(engine="in-memory")
        .lazy()
    )
    findings, marks = axis.findings, axis.marks
    del axis
    # What only shares a machine with its cause is first given a why of its own, which may speak against the link.
    by_host = candidates["tie"] == "host"
    links, groups = group_findings(findings, candidates.filter(~by_host))
    members = _members(findings, groups, links, recoveries, ruleset)
    teller = Teller(db, ruleset, units, members, candidates["effect"].filter(by_host))
    if (chains := teller.links()).height or by_host.any():
        possible = pl.concat([teller.uncontradicted(candidates), chains.select(candidates.columns)])
        links, groups = group_findings(findings, possible)
        members = _members(findings, groups, links, recoveries, ruleset)
    del findings
    return _summarise(members, links, marks), members, teller


def _members(
    findings: pl.DataFrame, groups: pl.DataFrame, links: pl.DataFrame, recoveries: pl.LazyFrame, ruleset: RuleSet
) -> pl.DataFrame:
    """The findings group by group, each with its place there and what its rule says of it. The lead comes first."""
    traits = pl.LazyFrame(
        [(rule.id, rule.never_root, rule.lasting, bool(rule.recovered_by)) for rule in ruleset.rules.values()],
        {"rule": pl.String, "never_root": pl.Boolean, "lasting": pl.Boolean, "can_recover": pl.Boolean},
        orient="row",
    )
    tie = [pl.col("basis"), pl.col("inferred").alias("link_inferred")]
    reasons = pl.concat(
        [
            links.lazy().select(*tie, id="effect", cause_id="cause"),
            links.lazy().select(*tie, id="cause", cause_id=pl.lit(None, pl.Int64)),
        ]
    ).unique("id", keep="first")
    cannot_lead = pl.col("cause_id").is_not_null() | pl.col("never_root")
    lead = pl.col("order") == pl.coalesce(
        pl.when(~cannot_lead).then("order").min().over("group"), pl.col("order").min().over("group")
    )
    return (
        findings.lazy()
        .join(groups.lazy(), on="id", how="left")
        .join(traits, on="rule", how="left")
        .join(reasons, on="id", how="left")
        .join(recoveries, on="id", how="left")
        .with_columns(pl.col("never_root", "lasting", "can_recover", "recovered").fill_null(False))
        .with_columns(leads=lead)
        .sort("group", ~pl.col("leads"), "order")
        .with_columns(lead_signature=_of_lead(pl.col("signature")))
        .with_columns(
            position=pl.int_range(pl.len()) - _of_lead(pl.int_range(pl.len())),
            as_lead=pl.col("signature") == pl.col("lead_signature"),
            basis=pl.when(~pl.col("leads")).then("basis"),
            link_inferred=~pl.col("leads") & pl.col("link_inferred"),
        )
        .collect(engine="in-memory")
        .pipe(compacted)
    )


def _of_lead(value: pl.Expr) -> pl.Expr:
    return pl.when("leads").then(value).forward_fill()


def _summarise(members: pl.DataFrame, links: pl.DataFrame, marks: pl.DataFrame) -> pl.DataFrame:
    """A row for each group, in time order, with the columns of `incidents` but for its id."""
    # The cause decides whether it is over. Where no mark can show that, the effects do.
    decides = pl.when(_of_lead(pl.col("can_recover"))).then("as_lead").otherwise("can_recover")
    # Where units fell, it is over when they work again.
    fell = pl.col("is_down").is_not_null()
    decides = pl.when(fell.any().over("group")).then(fell).otherwise(decides)
    described = (
        members.lazy()
        .with_columns(
            decides=decides | pl.col("lasting"), severity=pl.col("severity").cast(pl.Enum(SEVERITIES)).to_physical()
        )
        .with_columns(
            still_broken=(pl.col("lasting") & ~pl.col("recovered")) | pl.col("is_down").fill_null(False),
            lasting=pl.col("lasting") | fell,
            undecided=pl.col("decides") & ~pl.col("recovered"),
            recovered_at=pl.when("decides").then("recovered_at"),
            occurrences=pl.col("count") * pl.col("as_lead"),
        )
        .group_by("group")
        .agg(
            pl.col("key", "title", "signature", "host", "unit", "manager", "never_root").first(),
            pl.col("decides", "lasting", "still_broken", "undecided").any(),
            pl.col("severity", "recovered_at").max(),
            pl.col("occurrences").sum(),
            pl.col("at").min(),
            lead=pl.col("id").first(),
            last_finding=pl.col("id").last(),
            findings="id",
            channels=pl.col("channel").drop_nulls().unique(maintain_order=True),
            sessions=pl.col("session").drop_nulls().unique(maintain_order=True),
            start=pl.col("first").min(),
            end=pl.col("last").max(),
        )
    )
    linked = (
        links.lazy()
        .join(members.lazy().select("group", "position", effect="id"), on="effect")
        .sort("position", "cause")
        .group_by("group")
        .agg(links=pl.struct(pl.col("cause").alias("from"), pl.col("effect").alias("to"), "basis", "inferred"))
    )
    recovered = pl.col("decides") & ~pl.col("undecided")
    recovered_at = pl.when(recovered).then("recovered_at")
    lasted_until = pl.when(pl.col("lasting") | (recovered_at - pl.col("end") <= PROMPT_RECOVERY)).then(recovered_at)
    status = pl.when("still_broken").then(pl.lit("open")).when(recovered).then(pl.lit("recovered"))
    return (
        described.join(linked, on="group", how="left")
        .join(find_nearby(members), on="group", how="left")
        .join(count_restarts(members, marks), on="group", how="left")
        .sort("at", "lead")
        .with_columns(
            pl.col("links", "nearby").fill_null([]),
            pl.col("restarts").fill_null(0),
            root=pl.when(~pl.col("never_root")).then("lead"),
            severity=pl.lit(pl.Series(SEVERITIES)).gather(pl.col("severity")),
            status=status.otherwise(pl.lit("unknown")),
            recovered_at=recovered_at,
            length=(pl.max_horizontal("end", lasted_until) - pl.col("start")).dt.total_seconds(fractional=True),
        )
        .drop("at", "never_root", "decides", "lasting", "still_broken", "undecided")
        .collect(engine="in-memory")
    )


def _numbered(db: Connection, incidents: pl.DataFrame, members: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """Add `id`. One that was withdrawn is never given again, so that a saved `show N` cannot mislead.

    An incident keeps its id while its first finding is part of it, or gives way to one of the same unit and start,
    as a failure does to the loop that it began.
    """
    kept = members.select("key", "group").join(known, on="key").group_by("group").agg(id=pl.col("incident_id").min())
    if (left := known.join(kept, left_on="incident_id", right_on="id", how="anti")).height:
        same = ["host", "unit", "manager", "start"]
        heirs = incidents.drop_nulls(["unit", "start"]).join(kept, on="group", how="anti").unique(same, keep="first")
        left = left.cast({"start": heirs.schema["start"]}).group_by(same).agg(id=pl.col("incident_id").min())
        kept = pl.concat([kept, heirs.join(left, on=same, nulls_equal=True).select("group", "id")])
    incidents = incidents.join(kept, on="group", how="left", maintain_order="left")
    if not (new := incidents["id"].null_count()):
        return incidents
    last_id = read_meta(db, _LAST_ID, Ledger.load(db).id_floor)
    write_meta(db, _LAST_ID, last_id + new)
    return incidents.with_columns(pl.col("id").fill_null(last_id + pl.col("id").is_null().cum_sum().cast(pl.Int64)))
