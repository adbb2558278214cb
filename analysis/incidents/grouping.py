"""Choosing among candidate links, and the groups of findings that the chosen ones make."""

import heapq
from collections import Counter, defaultdict

import polars as pl

from .axis import RESTART_WINDOW

# Ties that put two findings in one run, and the one that only takes them to be.
_ONE_RUN = {"event": "shown", "run": "shown", "line": "shown", "paste": "assumed"}


class _Groups:
    """Disjoint sets of findings. A link only ever joins two sets, so links form no cycle."""

    def __init__(self) -> None:
        self._above: dict[int, int] = {}

    def name(self, finding: int) -> int:
        while (above := self._above.get(finding)) is not None:
            self._above[finding] = finding = self._above.get(above, above)
        return finding

    def names(self) -> dict[int, int]:
        """The group of each finding that does not name its own."""
        return {finding: self.name(finding) for finding in self._above}

    def join(self, one: int, other: int) -> bool:
        """False if they were together already."""
        one, other = self.name(one), self.name(other)
        if one != other:
            self._above[other] = one
        return one != other


def group_findings(findings: pl.DataFrame, candidates: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The links that stand, and each finding's `id`, `group` and `order`, which puts causes before effects."""
    groups = _Groups()
    best = _best_causes(candidates, groups)
    further = pl.concat([_second_causes(candidates, best), _repeats(findings, best), _retries(findings, best)])
    # A cause with no other link closes no cycle. In a long loop nearly all are such, and need no step of their own.
    ends = pl.concat([further["cause"], further["effect"], best["cause"], best["effect"]])
    is_lone = ends.is_unique().head(further.height)
    lone, others = further.filter(is_lone), further.filter(~is_lone)
    joins = [groups.join(cause, effect) for cause, effect in others.select("cause", "effect").iter_rows()]
    links = pl.concat(
        [best, further.filter(is_lone.clone().scatter((~is_lone).arg_true(), pl.Series(joins, dtype=pl.Boolean)))]
    )
    members = pl.DataFrame({"id": _causes_first(findings["id"], links)}).with_row_index("order")
    return links, members.with_columns(
        group=pl.col("id").replace(lone["cause"], lone["effect"]).replace(groups.names())
    )


def _best_causes(candidates: pl.DataFrame, groups: _Groups) -> pl.DataFrame:
    """For each effect, its best link that closes no cycle."""
    explained: set[int] = set()
    chosen = []
    for row, (cause, effect) in enumerate(candidates.select("cause", "effect").iter_rows()):
        if effect not in explained and groups.join(cause, effect):
            explained.add(effect)
            chosen.append(row)
    return candidates[chosen]


def _second_causes(candidates: pl.DataFrame, best: pl.DataFrame) -> pl.DataFrame:
    """Further causes of an effect within one run: each model that failed is why all models failed."""
    run = pl.col("tie").replace_strict(_ONE_RUN, default=None, return_dtype=pl.String)
    return candidates.join(best, on=["effect", run], how="semi", maintain_order="left")


def _repeats(findings: pl.DataFrame, best: pl.DataFrame) -> pl.DataFrame:
    """Links to a loop from every other time that its cause struck, from just before it to just after."""
    findings = findings.with_columns(pl.col("outage").fill_null(0))
    loops = best.filter("loops", pl.col("basis").is_in(["event", "process", "unit", "host"]))
    if loops.is_empty():
        return loops
    same = ["realm", "service", "outage", "rule"]
    loops = (
        loops.join(findings.select(*same, cause="id"), on="cause")
        .join(
            findings.select(
                effect="id", since=pl.col("clock") - RESTART_WINDOW, until=pl.col("last_clock") + RESTART_WINDOW
            ),
            on="effect",
        )
        .drop("cause", "inferred")
        .sort("since", "effect")
    )
    basis = pl.when(basis="host").then("basis").otherwise(pl.lit("unit"))
    return (
        findings.select(*same, "clock", cause="id", inferred=pl.col("unit_inferred") | ~pl.col("timed"))
        .join_asof(loops, left_on="clock", right_on="since", by=same, check_sortedness=False)
        .filter(pl.col("clock") <= pl.col("until"))
        .with_columns(tie=basis, basis=basis)
        .select(best.columns)
    )


def _retries(findings: pl.DataFrame, best: pl.DataFrame) -> pl.DataFrame:
    """Links from a cause to the failure that its like had just brought about, where the unit never worked between."""
    falls = findings.filter("falls").select("realm", "service", "outage", "back_at", "clock", effect="id")
    same = ["realm", "service", "outage", "back_at", "signature"]
    return (
        best.join(falls, on="effect")
        .join(findings.select("signature", cause="id"), on="cause")
        .sort("clock", "effect")
        .with_columns(pl.col("effect").shift().over(same), gap=pl.col("clock").diff().over(same))
        .filter(pl.col("gap") <= RESTART_WINDOW)
        .with_columns(tie=pl.lit("unit"), basis=pl.lit("unit"))
        .select(best.columns)
    )


def _causes_first(in_time_order: pl.Series, links: pl.DataFrame) -> pl.Series:
    """The findings in time order, but each after all of its causes."""
    turns = links.select(
        pl.col("cause", "effect").replace_strict(in_time_order, pl.int_range(len(in_time_order), eager=True))
    )
    if (turns["cause"] < turns["effect"]).all():
        return in_time_order
    # Of an effect's causes that wait for nothing themselves, only the last holds it up.
    cause = pl.col("cause")
    waits = cause.is_in(pl.col("effect").implode())
    linked = _sorted_after_causes(turns.filter(waits | (cause == pl.when(~waits).then(cause).max().over("effect"))))
    rest = pl.int_range(len(in_time_order), eager=True)
    rest = rest.filter(~rest.is_in(linked.implode()))
    placed = pl.DataFrame({"turn": pl.concat([linked, rest]), "place": pl.concat([linked.cum_max(), rest])})
    return in_time_order.gather(placed.sort("place", maintain_order=True)["turn"])


def _sorted_after_causes(links: pl.DataFrame) -> pl.Series:
    """The numbers at either end of the links, each as early as its causes allow."""
    waits_for = Counter(links["effect"])
    effects = defaultdict(list)
    for cause, effect in links.iter_rows():
        effects[cause].append(effect)
    ready = sorted(effects.keys() - waits_for.keys())
    ordered = []
    while ready:
        ordered.append(next_up := heapq.heappop(ready))
        for effect in effects.get(next_up, ()):
            waits_for[effect] -= 1
            if not waits_for[effect]:
                heapq.heappush(ready, effect)
    return pl.Series(ordered, dtype=pl.Int64)
