"""Sequence, `unless`, absence and threshold, as as-of joins and windows over lines that are in order."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Literal, NamedTuple

import polars as pl

from ...rules.expressions import captured, holds, merged
from ...rules.model import Condition, Threshold, Window
from .lines import join_hash, join_part, with_captured_ids

_FOREVER = 2**62
_STRATEGIES: dict[str, Literal["backward", "forward"]] = {"before": "backward", "after": "forward"}
_OTHER_BOOT = (pl.col("boot_id") != pl.col("other_boot_id")).fill_null(False)


class Absent(NamedTuple):
    lines: pl.DataFrame
    deadline: int | None
    """When the first of the undecided lines falls due."""


def micros(span: timedelta | None) -> int:
    return _FOREVER if span is None else min(span // timedelta(microseconds=1), _FOREVER)


def with_nearest(
    lines: pl.DataFrame, others: pl.DataFrame, window: Window, side: str, *wanted: str, same_event: bool
) -> pl.DataFrame:
    """Add `other_ord`, `other_at` and each wanted column of the nearest other line on this side, and `near`."""
    columns = (pl.col(name).alias(f"other_{name}") for name in ("ord", "at", *wanted))
    candidates = others.select("ord", *columns, join=join_hash(window.same)).drop_nulls("join")
    # Ordinals, not times: many lines may share a microsecond.
    paired = lines.with_columns(join=join_hash(window.same)).join_asof(
        candidates,
        on="ord",
        by="join",
        strategy=_STRATEGIES[side],
        allow_exact_matches=same_event,
        check_sortedness=False,
    )
    distance = (pl.col("other_at") - pl.col("at")).abs()
    return paired.with_columns(near=(distance <= micros(window.within)).fill_null(False))


def _with_restart(lines: pl.DataFrame, restarts: pl.DataFrame, side: str) -> pl.DataFrame:
    """Add `restart_ord` and `restart_at`: where the life of each line's service began, or where it ended."""
    return lines.join_asof(
        restarts.select("service", "ord", restart_ord="ord", restart_at="at"),
        on="ord",
        by="service",
        strategy=_STRATEGIES[side],
        allow_exact_matches=side == "before",
        check_sortedness=False,
    )


def _ends_at_restarts(window: Window) -> bool:
    # A process is one life already, and systemd may report its start only after its first lines.
    return not window.across_restarts and "process" not in window.same


def _paired(
    lines: pl.DataFrame,
    others: pl.DataFrame,
    restarts: pl.DataFrame,
    condition: Condition,
    side: str,
    types: Mapping[str, str],
) -> pl.DataFrame:
    """The lines with their nearest other line, and `near`: whether that one meets the condition."""
    same_event = "event" in condition.window.same
    paired = with_nearest(lines, others, condition.window, side, "boot_id", "fields", "evidence", same_event=same_event)
    near = pl.col("near")
    if _ends_at_restarts(condition.window):
        paired = _with_restart(paired, restarts, side)
        other, restart = pl.col("other_ord"), pl.col("restart_ord")
        near &= ~_OTHER_BOOT & (other >= restart if side == "before" else other <= restart).fill_null(True)
    if condition.having:
        near &= holds(paired, condition.having, {**condition.match.types, **types}, _operand)
    return paired.with_columns(near=near)


def _operand(name: str) -> pl.Expr:
    if name == "elapsed":
        return pl.when(pl.col("ts").is_not_null()).then((pl.col("other_at") - pl.col("at")).abs() / 1e6)
    return pl.coalesce(line_value(name), pl.col("other_fields").map.get(name))


def line_value(name: str) -> pl.Expr:
    if name in ("unit", "channel", "session", "run_id", "host"):
        return pl.col(name).cast(pl.String)
    return pl.col(name) if name == "pid" else captured(name)


def sequence(
    lines: pl.DataFrame, others: pl.DataFrame, restarts: pl.DataFrame, condition: Condition, types: Mapping[str, str]
) -> pl.DataFrame:
    """The lines that another precedes or follows, each with that one's captures and with it as evidence."""
    paired = _paired(lines, others, restarts, condition, condition.sides[0], types).filter("near")
    evidence = pl.concat_list("evidence", "other_ord", "other_evidence") if condition.evidence else pl.col("evidence")
    lent = paired.lazy().with_columns(fields=merged(pl.col("fields"), pl.col("other_fields")), evidence=evidence)
    return with_captured_ids(lent).select(lines.columns).collect(engine="in-memory")


def unless(
    lines: pl.DataFrame, others: pl.DataFrame, restarts: pl.DataFrame, condition: Condition, types: Mapping[str, str]
) -> pl.DataFrame:
    for side in condition.sides:
        lines = lines.filter(~_paired(lines, others, restarts, condition, side, types)["near"])
    return lines


def absence(lines: pl.DataFrame, restarts: pl.DataFrame, horizons: pl.DataFrame, window: Window) -> Absent:
    """Of lines that nothing followed, those whose deadline the log has passed."""
    waiting = lines.filter(pl.col("ts").is_not_null(), join_hash(window.same).is_not_null())
    waiting = waiting.with_columns(deadline=pl.col("at") + micros(window.within)).join(
        horizons.cast({pl.String: pl.Categorical}), on=["place", "boot_id"], nulls_equal=True, maintain_order="left"
    )
    ongoing = pl.col("current") | pl.col("boot_id").is_null() | window.across_restarts
    passed = pl.when(ongoing).then("latest").otherwise("last") > pl.col("deadline")
    if not window.across_restarts:
        waiting = _with_restart(waiting, restarts, "after")
        waiting = waiting.filter((pl.col("restart_at") > pl.col("deadline")).fill_null(True))
    undecided = waiting.filter(~passed & ongoing).select(pl.col("deadline").min())
    return Absent(waiting.filter(passed).select(lines.columns), undecided.item())


def threshold(lines: pl.DataFrame, restarts: pl.DataFrame, limit: Threshold) -> pl.DataFrame:
    """The lines of every window that holds enough events, or enough distinct values."""
    window = limit.window
    value = pl.col("ord") if limit.distinct in (None, "event") else join_part(limit.distinct or "")
    runs = lines.select("ord", "at", "service", "boot_id", join=join_hash(window.same), value=value)
    runs = runs.with_row_index("line").drop_nulls(["join", "value"])
    runs = _with_restart(runs, restarts, "before") if _ends_at_restarts(window) else runs
    runs = runs.sort("join", "ord", maintain_order=True).with_row_index("row")
    begins = pl.col("join") != pl.col("join").shift()
    if _ends_at_restarts(window):
        restarted, rebooted = (
            pl.col("restart_ord") > pl.col("ord").shift(),
            pl.col("boot_id") != pl.col("boot_id").shift(),
        )
        begins = begins | restarted | rebooted
    runs = runs.with_columns(run=begins.fill_null(False).cum_sum(), until=pl.col("at") + micros(window.within))
    runs = runs.join_asof(
        runs.select("run", until="at", reach="row"), on="until", by="run", strategy="backward", check_sortedness=False
    )
    # A line counts in each window that ends between it and its reach, until its value comes again.
    row = pl.col("row")
    is_always_new = runs["value"].n_unique() == runs.height
    comes_again = pl.lit(None, pl.UInt32) if is_always_new else row.shift(-1).over("run", "value")
    counts_until = pl.min_horizontal("reach", comes_again - 1)
    held = row + 1 - counts_until.sort().search_sorted(row, side="left")
    next_full_window = pl.when(held >= limit.at_least).then(row).backward_fill()
    return lines[runs.filter(next_full_window <= pl.col("reach"))["line"].sort()]
