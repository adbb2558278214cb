"""Which claims make one finding."""

from collections import defaultdict

import polars as pl

from ...rules.model import Key, RuleSet
from .lines import QUALIFIER, SEPARATOR, join_key, joined, moment, stated
from .temporal import micros

ADDED_COLUMNS = ("group", "key", "patience")


def group_claims(ruleset: RuleSet, claims: pl.DataFrame) -> pl.DataFrame:
    """Add `group`, a finding's first claim, and on it `key`, its name in any store.

    `patience` is how long after a claim another may join it. It is null for no limit, and 0 where only its run can.
    """
    keys = _with_runs_apart(_with_episodes_apart(_keys(ruleset, claims)))
    firsts = keys.lazy().filter(pl.col("claim") == pl.col("group"))
    whole = joined("owner", "key", "episode", "later_run")
    # A finding keeps its name when later lines show whose unit it is.
    bare = whole.str.replace_all(f"{QUALIFIER}[^{SEPARATOR}]*", "")
    apart = pl.when(whole == bare).then(whole + QUALIFIER).otherwise(whole)
    names = firsts.select("claim", key=pl.when(bare.is_first_distinct()).then(bare).otherwise(apart))
    named = keys.lazy().select("claim", "group", "patience").sort("claim")
    named = named.join(names, on="claim", how="left", maintain_order="left")
    return claims.hstack(named.drop("claim").collect(engine="in-memory"))


def without_mere_support(grouped: pl.DataFrame) -> pl.DataFrame:
    if not grouped["supporting"].any():
        return grouped
    return grouped.filter(pl.col("group").is_in(pl.col("group").filter(~pl.col("supporting")).implode()))


def _keys(ruleset: RuleSet, claims: pl.DataFrame) -> pl.DataFrame:
    """The declared `key` and `gap` of each claim, in order within each `group`."""
    sharing: dict[tuple[Key, ...], list[str]] = defaultdict(list)
    for owner in claims["owner"].unique():
        sharing[ruleset.rules[owner].keys].append(owner)
    carried = pl.col("claim", "owner", "place", "identity", "at", "is_folded")
    told = (moment().alias("moment"), stated("run_id").alias("run"))
    declared = pl.concat(
        claims.lazy().filter(pl.col("owner").is_in(owners)).select(carried, *told, *_declared_key(keys))
        for keys, owners in sharing.items()
    ).collect(engine="in-memory")
    # Ids differ between stores, so an event is named by its moment, and by its turn among those that share it.
    turn = pl.col("claim").rank("ordinal").over("owner", "place", "moment")
    event = joined(pl.lit("event"), "place", pl.coalesce("identity", joined("moment", turn)))
    keyless = pl.col("key").is_null()
    return (
        pl.concat([declared.lazy().filter(~keyless), declared.lazy().filter(keyless).with_columns(key=event)])
        .drop("place", "identity", "moment")
        .with_columns(group=pl.col("claim").min().over("owner", "key"))
        .sort("group", "claim")
        .collect(engine="in-memory")
    )


def _declared_key(keys: tuple[Key, ...]) -> tuple[pl.Expr, pl.Expr, pl.Expr]:
    """The first key whose parts are all known, its gap and its patience."""
    keyless = pl.lit(None, pl.String), pl.lit(None, pl.Int64), pl.lit(0, pl.Int64)
    key, gap, patience = keyless
    for number, choice in reversed(list(enumerate(keys))):
        if "event" in choice.same:
            key, gap, patience = keyless
            continue
        value = pl.concat_str(pl.lit(number), join_key(choice.same), separator=SEPARATOR)
        own_gap, is_known = pl.lit(None if choice.gap is None else micros(choice.gap), pl.Int64), value.is_not_null()
        key, gap = pl.coalesce(value, key), pl.when(is_known).then(own_gap).otherwise(gap)
        patience = pl.when(is_known).then(0 if "run" in choice.same else own_gap).otherwise(patience)
    return key.alias("key"), gap.alias("gap"), patience.alias("patience")


def _with_episodes_apart(keys: pl.DataFrame) -> pl.DataFrame:
    begins = pl.col("group").is_first_distinct() | ((pl.col("at").diff() > pl.col("gap")) & ~pl.col("is_folded"))
    start = pl.when(pl.col("gap").is_not_null()).then(pl.when(begins).then("at").forward_fill())
    return keys.with_columns(group=pl.when(begins).then("claim").forward_fill(), episode=start)


def _with_runs_apart(keys: pl.DataFrame) -> pl.DataFrame:
    """Split a group that states several runs. A claim that states none goes with the one before it, or the first."""
    states = pl.col("run").is_not_null()
    owner_of_run = pl.when(states).then("group").forward_fill()
    run = pl.when(owner_of_run == pl.col("group")).then(pl.col("run").forward_fill())
    opens = states & owner_of_run.ne_missing(owner_of_run.shift())
    later_run = pl.when(run != pl.when(opens).then("run").forward_fill()).then(run)
    keys = keys.with_columns(later_run=later_run)
    if keys["later_run"].null_count() == keys.height:
        return keys
    return keys.with_columns(group=pl.col("claim").min().over("group", "later_run"))
