"""What became of each unit that failed, run by run. docs/incidents.md has the method."""

from typing import NamedTuple

import polars as pl

from ...rules.model import RuleSet
from ...store.frames import Connection, fetch_frame, insert, registered
from ..incidents.axis import REALM, SECOND
from .runs import GAP, LOOP_WINDOW, Runs, settle
from .settling import Cut

_HELD, _SURELY_UP = 60 * SECOND, 300 * SECOND
_FAR_LONGER = 5
_OF_A_FALL = ("service", "recovered", "recovered_at", "is_down")

_ENDINGS = f"""
    WITH seen AS (
        SELECT {REALM.format(host="l.host", ts="l.ts")}, boot_id, count(*) AS lines, max(priority) AS mildest,
            max(coalesce(epoch_us(ts), monotonic, 0)) AS clock,
            CASE WHEN ends_with(coalesce(unit, inferred_unit), '.timer') THEN coalesce(unit, inferred_unit) END AS timer
        FROM stored.lines l GROUP BY ALL
    )
    SELECT realm, max(clock) AS horizon, hash(arg_max(boot_id, clock)) AS last_boot,
        coalesce(max(mildest) <= 4 AND sum(lines) >= 10, false) AS hides_starts, list(DISTINCT timer) AS timers
    FROM seen GROUP BY realm
"""
_CLEAR = """
    DELETE FROM stored.fallen_units;
    DELETE FROM stored.falls WHERE service NOT IN (SELECT service FROM resumed);
    DELETE FROM stored.falls f USING resumed r WHERE r.service = f.service AND event_id >= first_unread
"""


class Lives(NamedTuple):
    breaks: pl.DataFrame | None = None
    """The line at which each unit's next outage would begin. None if no unit failed."""
    runs: pl.DataFrame | None = None
    """Each with what became of it."""

    def settled(self, cut: Cut) -> tuple[pl.DataFrame, int]:
        """The runs that need not be read again, and a hash of what later lines can still change before the cut.

        That is what became of those runs, and where outages began.
        """
        if self.runs is None or self.breaks is None:
            return pl.DataFrame(), 0
        runs = settle(self.runs, cut.rows)
        breaks = self.breaks.filter(pl.col("ts").dt.epoch("us").fill_null(0) < cut.until)
        hashes = pl.concat([runs["first_event", *_OF_A_FALL].hash_rows(), breaks["service", "event_id"].hash_rows()])
        return runs.drop(_OF_A_FALL[1:]), pl.select(pl.lit(hashes).bitwise_xor()).item() or 0


def write_lives(db: Connection, ruleset: RuleSet, earlier: pl.DataFrame | None) -> Lives:
    """Rewrite `stored.falls` and `stored.fallen_units`, which findings rest on. The falls of `earlier` runs stay."""
    reader = Runs(db, ruleset, earlier)
    with registered(db, resumed=reader.resumed):
        db.execute(_CLEAR)
    if reader.fallen.is_empty():
        return Lives()
    told, falls = reader.read()
    units = reader.fallen.join(fetch_frame(db, _ENDINGS), on="realm").with_columns(
        has_timer=pl.col("timers").list.contains(pl.col("unit").str.replace(r"\.service$", ".timer"))
    )
    runs = _with_recoveries(_with_health(_with_pace(_with_lengths(told, units))))
    breaks = runs.filter(_breaks()).select("service", ts="began_at", event_id="first_event")
    states = _states(runs).join(units, on="service").with_columns(is_down=_is_left_down())
    is_down = pl.col("service").is_in(states.filter("is_down")["service"].implode()) & ~pl.col("recovered")
    runs = runs.select(*told.columns, "recovered", "recovered_at", is_down=is_down)
    insert(db, "stored.falls", falls.join(runs["run", *_OF_A_FALL], on="run").drop("run"))
    of_units = ("service", "host", "unit", "manager", "is_down", "since", "loops", "is_job", "last_success", "failures")
    insert(db, "stored.fallen_units", states[of_units])
    return Lives(breaks.join(units["service", "host", "source_id", "unit", "manager"], on="service"), runs)


def _with_lengths(runs: pl.DataFrame, units: pl.DataFrame) -> pl.DataFrame:
    """Add how long each was `up`, how it ended, and whether its unit `is_job`."""
    runs = runs.join(units["service", "unit", "horizon", "has_timer"], on="service", maintain_order="left")
    quit = pl.col("ended") & ~pl.col("stopped") & ~pl.col("failed")
    is_job = pl.col("has_timer") | pl.col("finished").any().over("service") | (quit.sum().over("service") > 1)
    return runs.with_columns(
        up=pl.coalesce("end", pl.col("begin").shift(-1).over("service"), "horizon") - pl.col("begin"),
        asked=(pl.col("stopping") < pl.col("fall")).fill_null(False),
        succeeded=pl.col("finished") | quit,
        is_job=is_job.fill_null(False) & pl.col("unit").str.ends_with(".service"),
    )


def _of_last_failure(name: str | pl.Expr) -> pl.Expr:
    """Its value in the last failed run before this one."""
    return pl.when("failed").then(name).forward_fill().shift().over("service")


def _with_pace(runs: pl.DataFrame) -> pl.DataFrame:
    """Add `period`, to a failure that is one of a loop: the second within a minute, or the third within ten."""
    gap = pl.col("gap")
    is_loop = (gap <= _HELD) | (gap + gap.shift().over("service") <= LOOP_WINDOW)
    return runs.with_columns(gap=GAP).with_columns(period=pl.when(is_loop & ~pl.col("is_job")).then(gap))


def _with_health(runs: pl.DataFrame) -> pl.DataFrame:
    """Add `serves`, for a run that shows the unit working again."""
    lent = ("up", "fell", "ready", "started", "seen_begin", "scheduled")
    runs = runs.with_columns(
        *(_of_last_failure(name).alias(f"last_{name}") for name in lent),
        last_period=_of_last_failure(pl.col("period").fill_null(-1)),
    )
    up, last_up, ready = pl.col("up"), pl.col("last_up"), pl.col("ready")
    # A program that says when it is ready is not up before, unless it has long run without saying so.
    is_up = ready | (pl.col("started") & (~ready.any().over("service") | (up >= _SURELY_UP)))
    got_further = (ready & ~pl.col("last_ready")) | (pl.col("started") & ~pl.col("last_started"))
    holds = pl.when("is_job").then(up > last_up).otherwise(got_further | (up > pl.col("last_period")))
    # What is started seldom, and each time fails after about as long, is a job.
    is_alike = (up <= 3 * last_up) & (last_up <= 3 * up) & (pl.col("begin") - pl.col("last_fell") > up)
    worked_first = ~pl.col("is_job") & (ready | ((up >= _HELD) & ~is_alike))
    serves = pl.col("succeeded") | (is_up & pl.when("failed").then(worked_first).otherwise(holds))
    return runs.with_columns(serves=serves.fill_null(is_up & ~pl.col("failed")))


def _with_recoveries(runs: pl.DataFrame) -> pl.DataFrame:
    """Add whether a later run serves, and from when."""
    of_job = pl.coalesce("finished_at", pl.when("succeeded").then("ended_at"), "started_at")
    since = pl.when("is_job").then(of_job).otherwise(pl.coalesce("ready_at", "started_at", "finished_at", "ended_at"))
    return runs.with_columns(serves_at=pl.when("serves").then(since)).with_columns(
        recovered=pl.when("serves").then(True).backward_fill().shift(-1).over("service").fill_null(False),
        recovered_at=pl.col("serves_at").backward_fill().shift(-1).over("service"),
    )


def _breaks() -> pl.Expr:
    """Whether what fails from this run on is another outage than the last failure."""

    def other(name: str, steps: int) -> pl.Expr:
        return pl.when("failed").then(name).shift(steps).over("service")

    up, said, last_up = pl.col("up"), pl.col("said"), pl.col("last_up")
    by_hand = ~pl.col("last_scheduled") & pl.col("last_seen_begin")
    got_ready = pl.col("ready") & ~pl.col("last_ready") & (by_hand | (up > 2 * last_up))
    outlasts = (up >= _HELD) & (up >= _FAR_LONGER * pl.min_horizontal(last_up, other("up", -1)))
    was_well = pl.col("serves") & (~pl.col("failed") | (pl.col("last_seen_begin") & (got_ready | outlasts)))
    # A crash may leave a trace that fails the next starts, so in a loop both reasons must have shown twice.
    is_settled = (other("said", 1) == other("said", 2)) & (said == other("said", -1))
    is_news = pl.struct("service", "said", (pl.col("gap") > LOOP_WINDOW).fill_null(True).cum_sum()).is_first_distinct()
    has_another_why = pl.col("failed") & (said != other("said", 1)) & is_news & (by_hand | is_settled)
    return pl.col("last_fell").is_not_null() & (was_well | has_another_why)


def _states(runs: pl.DataFrame) -> pl.DataFrame:
    """Each unit as the log leaves it. Its failures are those since it last worked."""
    unmended = pl.col("failed") & ~pl.col("recovered")
    return runs.group_by("service").agg(
        pl.col("is_job").first(),
        boot=pl.col("boot").filter("failed").last(),
        broken=(unmended & ~pl.col("asked")).any(),
        since=pl.col("fell_at").filter(unmended).min(),
        failures=unmended.sum().cast(pl.Int64),
        loops=(pl.col("last_period").last() >= 0).fill_null(False) & pl.col("end").last().is_null(),
        last_success=pl.when("succeeded").then(pl.coalesce("finished_at", "ended_at")).max(),
    )


def _is_left_down() -> pl.Expr:
    """Some units are never started twice, a boot forgets what failed, and `journalctl -p` hides every start."""
    unit = pl.col("unit")
    lasts = unit.str.contains(r"\.(?:service|socket|mount|automount|swap|timer|path)$") & ~unit.str.contains(
        r"^run-[ru][0-9a-f]+\.|^run-p\d+-|^[0-9a-f]{64}|@\d+-|@[0-9a-f]{32}"
    )
    return pl.col("broken") & lasts & (pl.col("boot") == pl.col("last_boot")) & ~pl.col("hides_starts")
