"""What became of each unit that failed, run by run. docs/incidents.md has the method.

A run lasts from a start to the next end. A fall is a line that tells of a run's failure. Times are in microseconds,
and 0 with no clock.
"""

from collections.abc import Iterable

import polars as pl

from ...common import marks as m
from ...rules.model import Declared, LineTest, RuleSet
from ...store.frames import Connection, fetch_frame, insert, registered
from ..incidents.axis import REALM, SECOND
from ..why.complaints import COMPLAINT

_HELD, _SURELY_UP, _LOOP_WINDOW = 60 * SECOND, 300 * SECOND, 600 * SECOND
_FAR_LONGER = 5

_UP = (m.BEGUN, m.STARTED, m.RUNNING, m.STARTING, m.READY)
_FALLS = (m.FAILED, m.SCHEDULED)
_ENDS = (*_FALLS, m.FINISHED, m.ENDED, m.STOPPED)
_MARK = pl.col("mark")

_HITS = f"""
    SELECT t.mark, l.id AS event_id, l.ts, coalesce(epoch_us(l.ts), l.monotonic, 0) AS clock, l.boot_id, l.host,
        l.source_id, {REALM.format(host="l.host", ts="l.ts")}, coalesce(l.unit, l.inferred_unit) AS name, l.manager,
        hash(realm, name, l.manager) AS service, l.logged_by, h.term, h.captures
    FROM stored.hits h JOIN terms t USING (term) JOIN stored.lines l ON l.id = h.event_id
    WHERE name IS NOT NULL
"""
_FALLEN = f"""
    SELECT service, any_value(realm) AS realm, any_value(host) AS host, min(source_id) AS source_id,
        any_value(name) AS unit, any_value(manager) AS manager
    FROM ({_HITS}) WHERE mark IN {_FALLS} GROUP BY service
"""
_MARKS = f"""
    SELECT service, mark, event_id, ts, clock, hash(boot_id) AS boot,
        captures['_at_load'] IS NOT NULL AS at_load
    FROM ({_HITS}) WHERE service IN (SELECT service FROM fallen)
"""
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
_COMPLAINTS = f"""
    SELECT service, event_id, hash(coalesce(captures['template'], term)) AS said
    FROM ({_HITS}) WHERE logged_by IS DISTINCT FROM 'manager' AND service IN (SELECT service FROM repeating)
"""


def write_lives(db: Connection, ruleset: RuleSet) -> pl.DataFrame | None:
    """Fill `stored.falls` and `stored.fallen_units` from the hits, since findings rest on this.

    Returns the line at which each unit's next outage would begin, or None if no unit failed.
    """
    terms = _terms(ruleset.marks[name] for name in (*_UP, *_ENDS, m.STOPPING) if name in ruleset.marks)
    with registered(db, terms=terms.filter(_MARK.is_in(_FALLS))):
        fallen = fetch_frame(db, _FALLEN)
    if fallen.is_empty():
        return None
    with registered(db, terms=terms, fallen=fallen):
        marks = _in_runs(fetch_frame(db, _MARKS))
    units = fallen.join(fetch_frame(db, _ENDINGS), on="realm").with_columns(
        has_timer=pl.col("timers").list.contains(pl.col("unit").str.replace(r"\.service$", ".timer"))
    )
    runs = _with_recoveries(_with_health(_with_pace(_runs(marks, units))))
    breaks = (
        _with_complaints(db, ruleset, runs).filter(_breaks()).select("service", ts="began_at", event_id="first_event")
    )
    states = _states(runs).join(units, on="service").with_columns(is_down=_is_left_down())
    falls = (
        marks.filter(_MARK.is_in(_FALLS))
        .select("event_id", "run")
        .join(runs.select("run", "service", "recovered", "recovered_at"), on="run")
        .join(states.select("service", "is_down"), on="service")
        .select("event_id", "service", "recovered", "recovered_at", is_down=pl.col("is_down") & ~pl.col("recovered"))
    )
    told = ("service", "host", "unit", "manager", "is_down", "since", "loops", "is_job", "last_success", "failures")
    insert(db, "stored.falls", falls)
    insert(db, "stored.fallen_units", states[told])
    return breaks.join(units["service", "host", "source_id", "unit", "manager"], on="service")


def _terms(owners: Iterable[Declared]) -> pl.DataFrame:
    leaves = ((leaf, owner.id) for owner in owners for leaf in owner.match.leaves())
    rows = [(leaf.term, name) for leaf, name in leaves if isinstance(leaf.source, LineTest)]
    return pl.DataFrame(rows, {"term": pl.String, "mark": pl.String}, orient="row")


def _in_runs(marks: pl.DataFrame) -> pl.DataFrame:
    is_same = (pl.col("service") == pl.col("service").shift()) & (pl.col("boot") == pl.col("boot").shift())
    # A unit file is judged whenever it is loaded, which does not stop a unit that runs.
    last_step = pl.when(~pl.col("at_load")).then(_MARK).forward_fill().over("service", "boot")
    last_end = pl.when(_MARK != m.STOPPING).then(_MARK).forward_fill().shift()
    begins = (_MARK.is_in(_UP) & last_end.is_in(_ENDS)) | (
        (_MARK == m.FINISHED) & last_end.is_in([*_FALLS, m.FINISHED, m.STOPPED])
    )
    return (
        marks.sort("service", "clock", "event_id", "mark")
        .filter(pl.struct("event_id", "mark", "at_load").is_first_distinct())
        .filter(~(pl.col("at_load") & last_step.is_in(_UP).fill_null(False)))
        .with_columns(run=(~is_same | begins).fill_null(True).cum_sum())
    )


def _runs(marks: pl.DataFrame, units: pl.DataFrame) -> pl.DataFrame:
    def first(name: str, *of: str) -> pl.Expr:
        return pl.when(_MARK.is_in(of)).then(name)

    has = {
        "seen_begin": _UP,
        "started": (m.STARTED, m.RUNNING),
        "ready": (m.READY,),
        "finished": (m.FINISHED,),
        "ended": (m.ENDED,),
        "stopped": (m.STOPPING, m.STOPPED),
        "failed": _FALLS,
        "scheduled": (m.SCHEDULED,),
    }
    firsts = {
        "end": first("clock", *_ENDS),
        "fell": first("clock", *_FALLS),
        "fell_at": first("ts", *_FALLS),
        "fall": first("event_id", *_FALLS),
        "stopping": first("event_id", m.STOPPING),
        "started_at": first("ts", m.STARTED, m.RUNNING),
        "ready_at": first("ts", m.READY),
        "finished_at": first("ts", m.FINISHED),
        "ended_at": first("ts", m.ENDED),
    }
    runs = (
        marks.lazy()
        .with_columns(**firsts, **{name: _MARK.is_in(of) for name, of in has.items()})
        .group_by("run")
        .agg(
            pl.col("service", "boot").first(),
            pl.col(firsts).min(),
            pl.col(has).any(),
            begin=pl.col("clock").first(),
            began_at=pl.col("ts").first(),
            first_event=pl.col("event_id").first(),
        )
        .join(units.lazy().select("service", "unit", "horizon", "has_timer"), on="service")
        .sort("run")
    )
    quit = pl.col("ended") & ~pl.col("stopped") & ~pl.col("failed")
    is_job = pl.col("has_timer") | pl.col("finished").any().over("service") | (quit.sum().over("service") > 1)
    return runs.with_columns(
        up=pl.coalesce("end", pl.col("begin").shift(-1).over("service"), "horizon") - pl.col("begin"),
        asked=(pl.col("stopping") < pl.col("fall")).fill_null(False),
        succeeded=pl.col("finished") | quit,
        is_job=is_job.fill_null(False) & pl.col("unit").str.ends_with(".service"),
    ).collect(engine="in-memory")


def _of_last_failure(name: str | pl.Expr) -> pl.Expr:
    """Its value in the last failed run before this one."""
    return pl.when("failed").then(name).forward_fill().shift().over("service")


def _with_pace(runs: pl.DataFrame) -> pl.DataFrame:
    """Add `period`, to a failure that is one of a loop: the second within a minute, or the third within ten."""
    gap = pl.col("gap")
    is_loop = (gap <= _HELD) | (gap + gap.shift().over("service") <= _LOOP_WINDOW)
    return runs.with_columns(gap=pl.col("fell") - pl.col("fell").shift().over("service")).with_columns(
        period=pl.when(is_loop & ~pl.col("is_job")).then(gap)
    )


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


def _with_complaints(db: Connection, ruleset: RuleSet, runs: pl.DataFrame) -> pl.DataFrame:
    """Add `said`, for the units that fail again soon: what the run complained of, by template or rule, as a number."""
    repeating = runs.filter((pl.col("gap") <= _LOOP_WINDOW).any().over("service"))
    if repeating.is_empty():
        return runs.with_columns(said=pl.lit(None, pl.UInt64))
    terms = _terms(ruleset.rules.values()).vstack(pl.DataFrame({"term": [COMPLAINT], "mark": [COMPLAINT]}))
    with registered(db, terms=terms, repeating=repeating.select("service").unique()):
        complaints = fetch_frame(db, _COMPLAINTS).sort("event_id")
    begun = repeating.select("run", "service", event_id="first_event").sort("event_id")
    of_runs = complaints.join_asof(begun, on="event_id", by="service", check_sortedness=False)["run", "said"].unique()
    return runs.join(
        of_runs.group_by("run").agg(pl.col("said").bitwise_xor()), on="run", how="left", maintain_order="left"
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
    is_news = pl.struct("service", "said", (pl.col("gap") > _LOOP_WINDOW).fill_null(True).cum_sum()).is_first_distinct()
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
