"""Hits as lines that know their place in the log.

Beyond the event's own columns, a line has:

- `term` and `fields`: the match that it passed, and what that captured;
- `ord`: its event's position in the order of (ts, id);
- `at`: its time in microseconds, or 0 with no clock, so that every window holds and order alone counts;
- `place`: its host, or its source where it has no host or no clock. Nothing joins across places;
- `service`: what restarts around it, and `process`: one life of the process that wrote it;
- `outage`: how many outages of its unit had ended before it;
- `evidence`: the `ord` of each line that a condition found for it;
- `identity`: all its values, if it is a row of a rule's SQL. Such a line may have no event.
"""

from collections.abc import Collection, Iterable, Sequence

import polars as pl

from ...common.columns import beside, by_kind, compacted
from ...rules.expressions import captured
from ...rules.model import CAPTURED_IDS, OUTAGE
from ...store.frames import Connection, fetch_frame, registered

SEPARATOR = "|"
QUALIFIER = "\x1f"
"""Sets off what keeps two units of one name apart, or two outages of one unit."""
INFERABLE_IDS = ("run_id", "session", "channel")

EVENT_CONTEXT = ", ".join(
    [
        "e.source_id, e.boot_id, e.unit, e.manager, e.pid, e.program, e.channel, e.session, e.run_id, e.turn",
        "CASE WHEN e.ts IS NULL THEN e.line END AS line",
        *(f"coalesce('{name}' IN e.inferred, false) AS {name}_inferred" for name in INFERABLE_IDS),
    ]
)
_HITS = "FROM stored.hits WHERE term IN $terms::VARCHAR[]"
_EVENTS_OF_HITS = f"""
SELECT e.id AS event_id, epoch_us(e.ts) AS ts, e.host, NULL::VARCHAR AS identity, {EVENT_CONTEXT}
FROM events e SEMI JOIN ({{hits}}) h ON h.event_id = e.id
"""
# The processes that log no more count as one, or a loop would bring a line for each of its turns.
_LATEST_EVENTS = f"""
WITH latest AS (SELECT id, pid FROM stored.lines WHERE ts >= make_timestamptz($since::BIGINT))
SELECT id FROM latest UNION ALL SELECT id FROM stored.lines WHERE ts IS NULL OR ts IN (
    SELECT max(ts) FROM ({_HITS}) JOIN stored.lines ON id = event_id WHERE ts < make_timestamptz($since::BIGINT)
    GROUP BY hash(
        term, host, source_id, boot_id, coalesce(unit, inferred_unit), captures['unit'], manager, program,
        pid IS NULL, CASE WHEN pid IN (SELECT pid FROM latest) THEN pid END
    )
)
"""
_HORIZONS = """
SELECT host, source_id, boot_id, epoch_us(max(ts)) AS ts FROM stored.lines WHERE ts IS NOT NULL GROUP BY ALL
"""


def count_hits(db: Connection) -> dict[str, int]:
    return dict(db.execute("SELECT term, count(*) FROM stored.hits GROUP BY term").fetchall())


def latest_events(db: Connection, since: int, lasting: list[str]) -> pl.DataFrame:
    """The `id` of each event from this time on or with none, and of each writer's last earlier hits of these terms."""
    return fetch_frame(db, _LATEST_EVENTS, {"since": since, "terms": lasting})


def fetch_hits(
    db: Connection, terms: list[str], answers: Sequence[pl.DataFrame], among: pl.DataFrame | None = None
) -> pl.DataFrame:
    """The hits and the rows of SQL, in order. DuckDB is slow to carry maps through a join, so that is done here."""
    chosen = _HITS if among is None else f"{_HITS} AND event_id IN (FROM among)"
    with registered(db) if among is None else registered(db, among=among):
        events = _compact(fetch_frame(db, _EVENTS_OF_HITS.format(hits=chosen), {"terms": terms}))
        hits = _compact(fetch_frame(db, f"SELECT term, captures AS fields, event_id {chosen}", {"terms": terms}))
    rows = (
        hits.select("term", "event_id")
        .with_row_index("hit")
        .join(events.select("event_id", "ts").with_row_index("event"), on="event_id")
        .sort("ts", "event_id", "term")
        .select("hit", "event")
    )
    hits = hits[rows["hit"]]
    hits = beside(hits, events.drop("event_id")[rows["event"]])
    return pl.concat([hits, *map(_compact, answers)]).sort("ts", "event_id", "term", "identity") if answers else hits


def _compact(lines: pl.DataFrame) -> pl.DataFrame:
    """A line's names are mostly those of its neighbours, and take a quarter of the room as numbers."""
    return compacted(lines.cast({pl.String: pl.Categorical}))


def fetch_horizons(db: Connection, now: int | None) -> pl.DataFrame:
    """For each `place` and `boot_id`: its `last` time, whether it is `current`, and the place's `latest` time."""
    boots = fetch_frame(db, _HORIZONS).group_by(place().alias("place"), "boot_id").agg(last=pl.col("ts").max())
    last = pl.col("last")
    return boots.with_columns(
        current=last == last.filter(pl.col("boot_id").is_not_null()).max().over("place"),
        latest=pl.max_horizontal(last.max().over("place"), pl.lit(now, pl.Int64)),
    )


def locate(hits: pl.DataFrame, restart_terms: Collection[str], breaks: pl.DataFrame | None) -> pl.DataFrame:
    """Hits that are in order, as lines."""
    lines = compacted(with_captured_ids(hits.lazy()).collect(engine="in-memory")).with_columns(
        ord=pl.coalesce(pl.col("event_id"), -pl.int_range(1, pl.len() + 1)).rle_id(),
        at=pl.col("ts").fill_null(0),
        restarts=pl.col("term").is_in(restart_terms) & pl.col("event_id").is_not_null(),
        evidence=pl.lit([], pl.List(pl.UInt32)),
    )
    told_by = ("host", "source_id", "boot_id", "unit", "manager", "pid", "program")
    lines = beside(lines, by_kind(lines.select(*told_by, ts=pl.when(pl.col("ts").is_not_null()).then(0)), _writers))
    lines = lines.with_columns(process=pl.when(pl.col("event_id").is_not_null()).then(_processes(lines)))
    return compacted(_with_outages(lines.drop("writer", "program"), breaks))


def _writers(lines: pl.DataFrame) -> pl.DataFrame:
    program, pid = pl.col("program"), pl.col("pid")
    # systemd writes for every unit under one pid, so its lines about each unit count as a process of their own.
    speaks_for = pl.when(program == "kernel").then(program).when(program == "systemd", pid.is_not_null()).then("unit")
    writer = joined(place(), "boot_id", pl.when(program.ne_missing("kernel")).then(pid), speaks_for)
    service = pl.concat_str(place(), _qualified(pl.col("unit")), separator=SEPARATOR)
    return lines.select(place=place(), writer=writer, service=pl.coalesce(service, writer)).cast(pl.Categorical)


def _processes(lines: pl.DataFrame) -> pl.Series:
    """A life of each line's writer is named by the moment of its start, and its turn among those of that moment."""
    births = lines.select("writer", "ord", "restarts", "ts", "line").filter("restarts").with_columns(born=moment())
    births = births.with_columns(life=pl.col("ord").rank("dense").over("writer", "born")).with_row_index("birth")
    lives = lines.select("writer", "ord").join_asof(
        births.select("writer", "ord", "birth"), on="ord", by="writer", check_sortedness=False
    )

    def named(each: pl.DataFrame) -> pl.DataFrame:
        each = beside(each, births.select("born", "life")[each["birth"]])
        return each.select(joined("writer", "born", pl.col("life").fill_null(0)).cast(pl.Categorical))

    return by_kind(lives.drop("ord"), named).to_series()


def _with_outages(lines: pl.DataFrame, breaks: pl.DataFrame | None) -> pl.DataFrame:
    if breaks is None or breaks.is_empty():
        return lines.with_columns(outage=pl.when(pl.col("unit").is_not_null()).then(pl.lit(0, pl.Int64)))
    order = (pl.col("ts").cast(pl.Int64).fill_null(0).cast(pl.Int128) * 2**62 + pl.col("event_id")).alias("order")
    service = pl.concat_str(place(), _qualified(pl.col("unit")), separator=SEPARATOR).alias("service")
    begun = breaks.select(order, service.cast(pl.Categorical)).sort("order")
    found = lines.select("service", order.forward_fill().fill_null(0)).join_asof(
        begun.with_columns(outage=pl.int_range(1, pl.len() + 1).over("service")),
        on="order",
        by="service",
        check_sortedness=False,
    )
    return lines.with_columns(outage=pl.when(pl.col("unit").is_not_null()).then(found["outage"].fill_null(0)))


def place() -> pl.Expr:
    alone = pl.when(pl.col("host").is_null() | pl.col("ts").is_null()).then("source_id")
    return pl.concat_str("host", alone, separator=" source ", ignore_nulls=True)


def moment() -> pl.Expr:
    """When a line came, in terms that hold in any store."""
    return pl.coalesce("ts", "line").cast(pl.String)


def with_captured_ids(lines: pl.LazyFrame) -> pl.LazyFrame:
    """Let a captured unit, channel, session or run id replace the event's own."""
    return lines.with_columns_seq(
        *(pl.coalesce(captured(name).cast(pl.Categorical), name).alias(name) for name in CAPTURED_IDS),
        *(pl.col(f"{name}_inferred") & captured(name).is_null() for name in INFERABLE_IDS),
        turn=pl.coalesce(captured("run_id").cast(pl.Categorical), "turn"),
    )


def stated(name: str) -> pl.Expr:
    """A line's run id, session or channel, unless that is only inferred."""
    return pl.when(~pl.col(f"{name}_inferred")).then(name)


def join_part(part: str) -> pl.Expr:
    """The value of one part of a `same`. Null where it is unknown, and so equal to nothing."""
    match part:
        case "event":
            return pl.col("ord").cast(pl.String)
        case "run":
            return pl.col("turn")
        case "host":
            return pl.col("place")
        case "unit":
            return _qualified(pl.col("unit").fill_null(""))
        case _ if part == OUTAGE:
            return join_part("unit") + QUALIFIER + pl.col("outage").fill_null(0).cast(pl.String)
        case "session" | "channel" | "process":
            return pl.col(part)
        case _:
            return captured(part)


def _qualified(unit: pl.Expr) -> pl.Expr:
    return unit.cast(pl.String) + (QUALIFIER + pl.col("manager").cast(pl.String)).fill_null("")


def join_key(same: Iterable[str]) -> pl.Expr:
    return pl.concat_str("place", *map(join_part, same), separator=SEPARATOR)


def join_hash(same: Collection[str]) -> pl.Expr:
    """A number that is equal, and null, where `join_key` is. It takes a fifth of the room."""
    of_unit = [pl.col("unit").cast(pl.String).fill_null(""), pl.col("manager")]
    known = {"event": [pl.col("ord")], "unit": of_unit, OUTAGE: [*of_unit, pl.col("outage").fill_null(0)]}
    needed = [pl.col("place"), *(join_part(part) for part in same if part not in known)]
    parts = [*needed, *(column for part in same for column in known.get(part, ()))]
    digest = pl.struct(part.alias(str(number)) for number, part in enumerate(parts)).hash()
    return pl.when(part.is_not_null() for part in needed).then(digest)


def joined(*parts: str | pl.Expr) -> pl.Expr:
    return pl.concat_str(*parts, separator=SEPARATOR, ignore_nulls=True)
