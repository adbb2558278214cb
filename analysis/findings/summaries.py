"""One row for each group of claims: what failed, when, to whom and how often."""

from collections.abc import Iterator

import polars as pl

from ...common.columns import names_where
from ...common.levels import SEVERITIES
from ...rules.expressions import captured
from ...rules.model import RuleSet
from ...rules.syntax import title_pieces
from .lines import INFERABLE_IDS, stated

_LONGEST_VALUE_IN_TITLE = 120
_CATEGORIES = pl.Schema({"category": pl.String, "icon": pl.String, "fatal": pl.Boolean})


def summarise(ruleset: RuleSet, claims: pl.DataFrame, evidence: pl.DataFrame) -> pl.DataFrame:
    """The findings in time order, with `group` in place of an id. `evidence` has each group's lines, in order."""
    findings = _extent(evidence).sort("first_ord", ~pl.col("comes_first"), "group")
    for part in (_grades(ruleset, claims), _ids(claims), _fields(ruleset, claims)):
        findings = findings.join(part, on="group", how="left", maintain_order="left")
    plain = findings.with_columns(pl.col("fields").fill_null([]).list.to_map()).collect(engine="in-memory")
    worded = pl.concat(_worded(ruleset, alike) for alike in plain.with_row_index("row").partition_by("rule", "variant"))
    categories = [(name, *category) for name, category in ruleset.categories.items()]
    return (
        plain.lazy()
        .with_columns(*worded.sort("row").drop("row").collect(engine="in-memory"))
        .join(
            pl.LazyFrame(categories, schema=_CATEGORIES, orient="row"), on="category", how="left", maintain_order="left"
        )
        .with_columns(_labels())
        .collect(engine="in-memory")
    )


def counter(ruleset: RuleSet, claims: pl.DataFrame) -> pl.Expr:
    """The count that each claim states, under a rule that takes it from a capture."""
    rules = [ruleset.rules[owner] for owner in claims["owner"].unique()]
    counting = [rule for rule in rules if rule.count not in ("once", "events")]
    stating = (pl.when(pl.col("owner") == rule.id).then(captured(rule.count)) for rule in counting)
    return pl.coalesce(*stating, pl.lit(None, pl.String)).cast(pl.Int64, strict=False)


def _grades(ruleset: RuleSet, claims: pl.DataFrame) -> pl.LazyFrame:
    decisive = ~pl.col("supporting")
    return (
        claims.lazy()
        .with_columns(
            pl.when(decisive).then(pl.col("gravity", "confirmed", "process")),
            *(
                pl.when(pl.col(name).is_not_null()).then("rank").alias(f"{name}_rank")
                for name in ("variant", "category")
            ),
            counted=(decisive & pl.col("counted")) * pl.col("weight"),
            counter=counter(ruleset, claims),
        )
        .group_by("group")
        .agg(
            pl.col("key").first(),
            pl.col("owner").first().alias("rule"),
            pl.col("host", "boot_id", "process", "unit", "manager").first(ignore_nulls=True),
            pl.col("gravity", "confirmed", "counter", "outage").max(),
            pl.col("counted").sum(),
            *(pl.col(name).min_by(f"{name}_rank") for name in ("variant", "category")),
        )
    )


def _ids(claims: pl.DataFrame) -> pl.LazyFrame:
    """The ids that the lines agree on. Where they differ, it is unknown. Where some state one, the rest have no say."""
    # Where two runs failed alike, a line may be filed under one with no claim to be its own.
    is_filed = pl.col("run_id").is_null() & pl.col("turn").is_in(pl.col("run_id").implode()).fill_null(False)
    names = (*INFERABLE_IDS, "turn")
    return (
        claims.lazy()
        .with_columns(pl.when(~is_filed).then(pl.col("session", "channel")))
        .with_columns(stated(name).is_not_null().alias(f"{name}_stated") for name in INFERABLE_IDS)
        .with_columns(
            pl.when(pl.col(f"{name}_stated") == pl.col(f"{name}_stated").any().over("group")).then(name)
            for name in INFERABLE_IDS
        )
        .with_columns(
            pl.when(pl.col(name).is_not_null()).then(pl.col(name).hash()).alias(f"{name}_hash") for name in names
        )
        .group_by("group")
        .agg(
            pl.col(names).first(ignore_nulls=True),
            pl.col("^.*_stated$").any(),
            pl.col("^.*_hash$").min().name.suffix("_least"),
            pl.col("^.*_hash$").max(),
        )
        .with_columns(pl.when(pl.col(f"{name}_hash") == pl.col(f"{name}_hash_least")).then(name) for name in names)
        .select(
            "group",
            *INFERABLE_IDS,
            turn=pl.coalesce("run_id", "turn"),
            inferred=names_where(
                {name: ~pl.col(f"{name}_stated") & pl.col(name).is_not_null() for name in INFERABLE_IDS}
            ),
        )
    )


def _fields(ruleset: RuleSet, claims: pl.DataFrame) -> pl.LazyFrame:
    """The first value of each capture, as a list of entries, for each group that has any."""
    name = pl.col("fields").struct.field("key")
    is_kept = ~name.str.starts_with("_") | name.is_in(list(set().union(*ruleset.journal_captures.values())))
    return (
        claims.lazy()
        .select("group", pl.col("fields").map.entries())
        .explode("fields", empty_as_null=True)
        .filter((name.hash() + pl.col("group")).is_first_distinct() & is_kept)
        .group_by("group")
        .agg("fields")
    )


def _extent(evidence: pl.DataFrame) -> pl.LazyFrame:
    return (
        evidence.lazy()
        .with_columns(comes_first=captured("_first").is_not_null())
        .group_by("group")
        .agg(
            pl.col("comes_first").any(),
            first=pl.col("ts").min(),
            last=pl.col("ts").max(),
            first_ord=pl.col("ord").min(),
            first_event=pl.col("event_id").first(ignore_nulls=True),
            last_event=pl.col("event_id").last(ignore_nulls=True),
        )
    )


def _labels() -> Iterator[pl.Expr]:
    has_category = pl.col("category").is_not_null()
    yield pl.lit(pl.Series(SEVERITIES)).gather(pl.col("gravity")).alias("severity")
    yield pl.when("confirmed").then(pl.lit("confirmed")).otherwise(pl.lit("suspected")).alias("confidence")
    yield pl.coalesce(pl.when(has_category).then(captured("icon")), "icon").alias("icon")
    yield pl.coalesce(pl.when(has_category).then(captured("fatal") == "true"), "fatal", False).alias("fatal")


def _worded(ruleset: RuleSet, alike: pl.DataFrame) -> pl.LazyFrame:
    """What its runbook entry makes of each `row` of findings of one rule and variant."""
    rule = ruleset.rules[alike["rule"][0]]
    entry = rule.entry(alike["variant"][0])
    count = pl.lit(1) if rule.count == "once" else pl.max_horizontal("counted", "counter", 1)
    titles = [_title(title, None) for title in entry.title[:-1]] + [_title(entry.title[-1], "(unknown)")]
    signature = (pl.lit(f" {name}=") + _value(name) for name in rule.signature)
    counted = alike.lazy().with_columns(count=count.cast(pl.Int64))
    return counted.select(
        "row",
        "count",
        title=pl.coalesce(titles),
        signature=pl.concat_str(pl.lit(rule.id), *signature, ignore_nulls=True),
        category=pl.coalesce("category", pl.lit(entry.category, pl.String)),
        unit=_value("unit"),
    )


def _title(title: str, missing: str | None) -> pl.Expr:
    """The title filled in, or null if it lacks a value and nothing stands in."""
    pieces = title_pieces(title)
    shown = (
        _one_short_line(_value(piece)).fill_null(pl.lit(missing, pl.String)) if number % 2 else pl.lit(piece)
        for number, piece in enumerate(pieces)
    )
    return pl.concat_str(shown)


def _one_short_line(value: pl.Expr) -> pl.Expr:
    line = value.str.strip_chars().str.split_exact("\n", 0).struct.field("field_0")
    cut = line.str.head(_LONGEST_VALUE_IN_TITLE - 1) + "…"
    return pl.when(line.str.len_chars() > _LONGEST_VALUE_IN_TITLE).then(cut).otherwise(line)


def _value(name: str) -> pl.Expr:
    if name == "unit_stem":
        return _value("unit").str.strip_suffix(".service")
    if name in ("count", "variant", *INFERABLE_IDS):
        return pl.col(name).cast(pl.String)
    return pl.coalesce(captured(name), name) if name in ("unit", "host") else captured(name)
