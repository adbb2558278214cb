"""Which claims make one finding."""

from collections import defaultdict

import polars as pl

from ..model import Key, RuleSet
from .lines import SEPARATOR, join_key, moment
from .temporal import micros


def group_claims(ruleset: RuleSet, claims: pl.DataFrame) -> pl.DataFrame:
    """Add `key`, which names the finding in any store, and `group`, its first claim. Support alone is dropped."""
    sharing: dict[tuple[Key, ...], list[str]] = defaultdict(list)
    for owner in claims["owner"].unique():
        sharing[ruleset.rules[owner].keys].append(owner)
    declared = [
        claims.lazy().filter(pl.col("owner").is_in(owners)).select("claim", *_declared_key(keys))
        for keys, owners in sharing.items()
    ]
    keys = pl.concat(declared).collect(engine="in-memory").sort("claim")
    return (
        claims.hstack(keys.drop("claim"))
        .lazy()
        .with_columns(key=_extended("owner", pl.coalesce("key", _event_key())))
        .with_columns(group=_first_claim("key"))
        .with_columns(episode=_episode_start())
        .with_columns(group=_first_claim("group", "episode"))
        .with_columns(later_run=_later_run())
        .with_columns(group=_first_claim("group", "later_run"), key=_extended("key", "episode", "later_run"))
        .filter(~pl.col("supporting").all().over("group"))
        .collect(engine="in-memory")
    )


def _declared_key(keys: tuple[Key, ...]) -> tuple[pl.Expr, pl.Expr]:
    """The first key whose parts are all known, and its gap."""
    key, gap = pl.lit(None, pl.String), pl.lit(None, pl.Int64)
    for number, choice in reversed(list(enumerate(keys))):
        if "event" in choice.same:
            key, gap = pl.lit(None, pl.String), pl.lit(None, pl.Int64)
            continue
        value = pl.concat_str(pl.lit(number), join_key(choice.same), separator=SEPARATOR)
        key = pl.coalesce(value, key)
        gap = pl.when(value.is_not_null()).then(pl.lit(choice.gap and micros(choice.gap), pl.Int64)).otherwise(gap)
    return key.alias("key"), gap.alias("gap")


def _event_key() -> pl.Expr:
    """Ids differ between stores, so an event is named by its moment, and its turn among those that share it."""
    turn = pl.int_range(pl.len()).over("owner", "place", "ts", pl.when(pl.col("ts").is_null()).then("line"))
    return _extended(pl.lit("event"), "place", pl.coalesce("identity", _extended(moment(), turn)))


def _episode_start() -> pl.Expr:
    begins = (pl.col("at").diff() > pl.col("gap")).fill_null(pl.col("gap").is_not_null())
    return pl.when(begins).then(pl.col("at")).forward_fill().over("group")


def _later_run() -> pl.Expr:
    """The run that sets a claim apart from the start of its group. A run that is only inferred splits nothing."""
    run = pl.when(~pl.col("inferred").list.contains("run_id")).then("run_id")
    return pl.when(run.forward_fill() != run.drop_nulls().first()).then(run.forward_fill()).over("group")


def _first_claim(*by: str) -> pl.Expr:
    return pl.col("claim").min().over(*by)


def _extended(*parts: str | pl.Expr) -> pl.Expr:
    return pl.concat_str(*parts, separator=SEPARATOR, ignore_nulls=True)
