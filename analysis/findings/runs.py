"""The runs of each unit that failed, as its marks tell them.

A run lasts from a start to the next end. A fall is a line that tells of a run's failure. Times are in microseconds,
and 0 with no clock.
"""

from collections.abc import Iterable

import polars as pl

from ...common import marks as m
from ...rules.model import Declared, LineTest, RuleSet
from ...store.frames import Connection, fetch_frame, registered
from ..incidents.axis import REALM, SECOND
from ..why.complaints import COMPLAINT

LOOP_WINDOW = 600 * SECOND
GAP = pl.col("fell") - pl.col("fell").shift().over("service")
"""From the fall of the run before."""

_UP = (m.BEGUN, m.STARTED, m.RUNNING, m.STARTING, m.READY)
_FALLS = (m.FAILED, m.SCHEDULED)
_ENDS = (*_FALLS, m.FINISHED, m.ENDED, m.STOPPED)
_MARK = pl.col("mark")
_RESUMED = pl.Schema({"service": pl.UInt64, "first_unread": pl.Int64})

_HITS = f"""
    SELECT t.mark, l.*, h.term, h.captures
    FROM stored.hits h JOIN terms t USING (term) JOIN (
        SELECT l.* FROM (
            SELECT l.id AS event_id, l.ts, coalesce(epoch_us(l.ts), l.monotonic, 0) AS clock, l.boot_id, l.host,
                l.source_id, {REALM.format(host="l.host", ts="l.ts")}, coalesce(l.unit, l.inferred_unit) AS name,
                l.manager, hash(realm, name, l.manager) AS service, l.logged_by
            FROM stored.lines l WHERE name IS NOT NULL
        ) l {{unread}}
    ) l USING (event_id)
"""
_UNREAD = "LEFT JOIN resumed USING (service) WHERE event_id >= coalesce(first_unread, 0)"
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
_COMPLAINTS = f"""
    SELECT service, event_id, hash(coalesce(captures['template'], term)) AS said
    FROM ({_HITS}) WHERE logged_by IS DISTINCT FROM 'manager' AND service IN (SELECT service FROM repeating)
"""


class Runs:
    """Reads on from the `earlier` runs, which `settle` gave."""

    def __init__(self, db: Connection, ruleset: RuleSet, earlier: pl.DataFrame | None) -> None:
        self._db, self._ruleset = db, ruleset
        self._earlier = earlier if earlier is not None and earlier.height else None
        self._terms = _terms(ruleset.marks[name] for name in (*_UP, *_ENDS, m.STOPPING) if name in ruleset.marks)
        self.resumed = _RESUMED.to_frame() if self._earlier is None else self._earlier[_RESUMED.names()].unique()
        """The units that have earlier runs, and the event at which the next began."""
        self.fallen = self._fetch(_FALLEN, terms=self._terms.filter(_MARK.is_in(_FALLS)))

    def read(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """All runs, in order within each `service`; and the `event_id` and `run` of each fall that was read."""
        marks = _in_runs(self._fetch(_MARKS, terms=self._terms, fallen=self.fallen))
        runs = _each_run(marks)
        if self._earlier is not None:
            earlier = self._earlier.drop("first_unread").with_columns(run=pl.int_range(-self._earlier.height, 0))
            runs = pl.concat([earlier, runs], how="diagonal").sort("service", "run")
        runs = runs.with_columns(repeats=(GAP <= LOOP_WINDOW).any().over("service"))
        return self._with_complaints(runs), marks.filter(_MARK.is_in(_FALLS)).select("event_id", "run")

    def _with_complaints(self, runs: pl.DataFrame) -> pl.DataFrame:
        """Fill `said`, for a unit that repeats: what the run complained of, by template or rule, as a number."""
        repeating = runs.filter("repeats", pl.col("run") > 0)
        if repeating.height:
            terms = _terms(self._ruleset.rules.values()).vstack(pl.DataFrame({"term": COMPLAINT, "mark": COMPLAINT}))
            lines = self._fetch(_COMPLAINTS, terms=terms, repeating=repeating.select("service").unique())
            begun = repeating.select("run", "service", event_id="first_event").sort("event_id")
            said = lines.sort("event_id").join_asof(begun, on="event_id", by="service", check_sortedness=False)
            said = said["run", "said"].unique().group_by("run").agg(told=pl.col("said").bitwise_xor())
            told = runs.select("run").join(said, on="run", how="left", maintain_order="left")["told"]
            runs = runs.with_columns(said=pl.coalesce("said", told))
        return runs.with_columns(said=pl.when("repeats").then("said"))

    def _fetch(self, query: str, **frames: pl.DataFrame) -> pl.DataFrame:
        with registered(self._db, resumed=self.resumed, **frames):
            return fetch_frame(self._db, query.format(unread=_UNREAD if self.resumed.height else ""))


def settle(runs: pl.DataFrame, before: int) -> pl.DataFrame:
    """Of each unit that repeats, the runs before its last one to have failed by this time. Reading can go on there."""
    can_resume = pl.col("repeats") & pl.col("opens") & (pl.col("fell_at").dt.epoch("us") < before)
    resumes = runs.group_by("service").agg(
        pl.col("is_ordered").all(), first_unread=pl.when(can_resume).then("first_event").max()
    )
    return runs.join(resumes.filter("is_ordered").drop("is_ordered"), on="service", maintain_order="left").filter(
        pl.col("first_event") < pl.col("first_unread")
    )


def _terms(owners: Iterable[Declared]) -> pl.DataFrame:
    leaves = ((leaf, owner.id) for owner in owners for leaf in owner.match.leaves())
    rows = [(leaf.term, name) for leaf, name in leaves if isinstance(leaf.source, LineTest)]
    return pl.DataFrame(rows, {"term": pl.String, "mark": pl.String}, orient="row")


def _in_runs(marks: pl.DataFrame) -> pl.DataFrame:
    goes_on, event = pl.col("service") == pl.col("service").shift(), pl.col("event_id")
    is_same = goes_on & (pl.col("boot") == pl.col("boot").shift())
    # A unit file is judged whenever it is loaded, which does not stop a unit that runs.
    last_step = pl.when(~pl.col("at_load")).then(_MARK).forward_fill().over("service", "boot")
    last_end = pl.when(_MARK != m.STOPPING).then(_MARK).forward_fill().shift().over("service")
    begins = (_MARK.is_in(_UP) & last_end.is_in(_ENDS)) | (
        (_MARK == m.FINISHED) & last_end.is_in([*_FALLS, m.FINISHED, m.STOPPED])
    )
    return (
        marks.sort("service", "clock", "event_id", "mark")
        .filter(pl.struct("event_id", "mark", "at_load").is_first_distinct())
        .with_columns(
            is_ordered=~(goes_on & (event < event.shift())).any().over("service"),
            opens=_MARK.is_in(_UP) & event.ne_missing(event.shift()),
        )
        .filter(~(pl.col("at_load") & last_step.is_in(_UP).fill_null(False)))
        .with_columns(run=(~is_same | begins).fill_null(True).cum_sum().cast(pl.Int64))
    )


def _each_run(marks: pl.DataFrame) -> pl.DataFrame:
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
    return (
        marks.lazy()
        .with_columns(**firsts, **{name: _MARK.is_in(of) for name, of in has.items()})
        .group_by("run")
        .agg(
            pl.col("service", "boot", "is_ordered", "opens").first(),
            pl.col(firsts).min(),
            pl.col(has).any(),
            begin=pl.col("clock").first(),
            began_at=pl.col("ts").first(),
            first_event=pl.col("event_id").first(),
        )
        .with_columns(said=pl.lit(None, pl.UInt64))
        .sort("run")
        .collect(engine="in-memory")
    )
