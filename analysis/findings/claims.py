"""Claims: lines under the rule, mark or benign entry that holds them, less those that a more exact one supersedes.

A claim is a line with `owner`, `kind`, `rank` (its alternative's position), that alternative's outcome, a unique
`claim`, and `superseded_by`: the claim that displaced it, if one did.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

import polars as pl

from ...common.columns import beside, compacted
from ...common.levels import SEVERITIES
from ...rules.model import Declared, Match, Rule, RuleSet, Window
from .lines import join_hash
from .temporal import with_nearest

_RANKS = 1 << 16
_FOR_CONDITIONS = ("source_id", "pid", "service", "restarts")
_OUTCOMES = pl.Schema(
    {
        "term": pl.Categorical(),
        "owner": pl.Categorical(),
        "kind": pl.Categorical(),
        "rank": pl.Int32(),
        "counted": pl.Boolean(),
        "supporting": pl.Boolean(),
        "variant": pl.String(),
        "category": pl.String(),
        "confirmed": pl.Boolean(),
        "gravity": pl.Int8(),
    }
)


def claim_lines(ruleset: RuleSet, held: list[pl.DataFrame]) -> pl.DataFrame:
    """It empties `held`. In a storm, copies of the lines would be most of the memory in use."""
    rows = pl.concat(lines.select("term", "ord", "identity") for lines in held).rechunk()
    present = set(rows["term"].unique())
    outcomes = [
        _outcome(owner, leaf, rank)
        for owner in ruleset.declared.values()
        for rank, leaf in enumerate(sorted(owner.match.leaves(), key=lambda leaf: leaf.outcome.supporting))
        if leaf.term in present
    ]
    table = pl.DataFrame(outcomes, schema=_OUTCOMES, orient="row")
    kept = _are_first_alternatives(rows, table)
    del rows
    for number, start in enumerate(accumulate([lines.height for lines in held[:-1]], initial=0)):
        held[number] = held[number].drop(_FOR_CONDITIONS).filter(kept.slice(start, len(held[number])))
    fields = pl.concat(lines.select("ord", "fields") for lines in held)
    held[:] = [lines.drop("fields") for lines in held]
    fields = fields.rechunk()
    fields = fields.sort("ord", maintain_order=True).drop("ord")
    claims = compacted(pl.concat(held))
    held.clear()
    claims = beside(claims.sort("ord", maintain_order=True), fields)
    claims = beside(claims, compacted(claims.select("term").join(table, on="term", maintain_order="left").drop("term")))
    return _supersede(ruleset, claims.with_row_index("claim"))


def _are_first_alternatives(rows: pl.DataFrame, outcomes: pl.DataFrame) -> pl.Series:
    """One claim is kept for each owner and event, or the rows of one query."""
    turns = outcomes.select(
        "term", turn=pl.col("owner").rank("dense").cast(pl.UInt64) * _RANKS + pl.col("rank").cast(pl.UInt64)
    )
    turn = pl.col("term").replace_strict(turns["term"], turns["turn"], default=0, return_dtype=pl.UInt64)
    key = pl.col("key")
    in_turn = rows.select("identity", key=pl.col("ord").cast(pl.UInt64) * _RANKS**2 + turn).with_row_index("row")
    in_turn = in_turn.sort("key", maintain_order=True)
    begins = (key // _RANKS).ne_missing((key // _RANKS).shift())
    best = in_turn.with_columns(begins=begins).filter(key == pl.when(begins).then(key).forward_fill())
    if not best["begins"].all():
        best = best.filter(pl.struct("key", "identity").is_first_distinct())
    return pl.repeat(False, rows.height, eager=True).scatter(best["row"].sort(), True)


def _outcome(owner: Declared, leaf: Match, rank: int) -> tuple[object, ...]:
    outcome = leaf.outcome
    common = (leaf.term, owner.id, type(owner).__name__.lower(), rank, outcome.counted, outcome.supporting)
    if not isinstance(owner, Rule):
        return (*common, None, None, None, None)
    severity = outcome.severity or owner.entry(outcome.variant).severity
    confirmed = (outcome.confidence or owner.confidence) == "confirmed"
    return (*common, outcome.variant, outcome.category, confirmed, SEVERITIES.index(severity))


def _supersede(ruleset: RuleSet, claims: pl.DataFrame) -> pl.DataFrame:
    owners = set(claims["owner"].unique())
    pairs: dict[Window, list[tuple[str, str]]] = defaultdict(list)
    for owner in sorted(owners):
        for vaguer in ruleset.declared[owner].supersedes:
            if vaguer.rule in owners:
                pairs[vaguer.window].append((owner, vaguer.rule))
    displaced = [_displaced(claims, window, among) for window, among in pairs.items()]
    if last_resorts := [rule.id for rule in ruleset.rules.values() if rule.last_resort and rule.id in owners]:
        displaced += _yielded(claims, last_resorts)
    if not displaced:
        return claims.with_columns(superseded_by=pl.lit(None, pl.UInt32))
    nearest = pl.concat(displaced).sort("distance", "superseded_by").unique("claim", keep="first").drop("distance")
    return claims.hstack(
        claims.select("claim").join(nearest, on="claim", how="left", maintain_order="left").drop("claim")
    )


def _yielded(claims: pl.DataFrame, last_resorts: list[str]) -> Iterator[pl.DataFrame]:
    yields = pl.col("owner").is_in(last_resorts)
    for (gravity,), vague in claims.filter(yields).partition_by("gravity", as_dict=True).items():
        exact = claims.filter(~yields, ~pl.col("supporting"), pl.col("gravity") >= gravity)
        for same, side in (("event", "before"), ("run", "before"), ("run", "after")):
            window = Window((same,), None, across_restarts=True)
            yield _with_distance(with_nearest(vague, exact, window, side, "claim", same_event=True))


def _with_distance(paired: pl.DataFrame) -> pl.DataFrame:
    distance = (pl.col("other_at") - pl.col("at")).abs()
    return paired.filter("near").select("claim", superseded_by="other_claim", distance=distance)


def _displaced(claims: pl.DataFrame, window: Window, pairs: list[tuple[str, str]]) -> pl.DataFrame:
    table = pl.DataFrame(pairs, schema=dict.fromkeys(("owner", "vaguer"), pl.Categorical), orient="row")
    # In a storm, copies of the other columns would be most of the memory in use.
    claims = claims.select(*{"claim", "owner", "supporting", "ord", "at", *join_hash(window.same).meta.root_names()})
    exact = claims.filter(~pl.col("supporting")).join(table, on="owner", maintain_order="left")
    vague = claims.filter(pl.col("owner").is_in([vaguer for _, vaguer in pairs]))
    # The vaguer rule's id joins the place, so that one join serves every pair.
    exact = exact.with_columns(place=pl.struct(rule="vaguer", place="place").hash())
    vague = vague.with_columns(place=pl.struct(rule="owner", place="place").hash())
    sides = ("before",) if "event" in window.same else ("before", "after")
    return pl.concat(
        _with_distance(with_nearest(vague, exact, window, side, "claim", same_event=True)) for side in sides
    )
