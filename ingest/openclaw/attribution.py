"""Whose turn it was: run, session and channel for each line of a turn, and which of them are inferred."""

import polars as pl

from ...store.frames import Connection, fetch_frame, registered
from .console import PROGRAM
from .identity import channel_of_session
from .steps import QUIET_LOGGERS, Step, with_steps
from .turns import with_turns

LOOKUP_SECONDS = 1800
"""How far away a line may be that pairs a transcript's id with its session."""
CONNECTION_SECONDS = 2 * 86_400
"""How long after it was opened a connection is still known."""
ARRIVAL_SECONDS = 10
"""How soon after a message arrives its turn starts."""

JOINED_SCHEMA = pl.Schema(
    {
        "event_id": pl.Int64(),
        **dict.fromkeys(("run_id", "session", "channel", "turn"), pl.String()),
        "inferred": pl.List(pl.String),
    }
)

_TEXT = "coalesce(text, substr(message, text_start + 1))"
# Lines with no pid or no time can be told to be one process's only within their source.
_PROCESS = "concat_ws('-', host, pid, CASE WHEN pid IS NULL OR ts IS NULL THEN 's' || source_id END)"
_T = "coalesce(epoch_us(ts) / 1e6, 0)"
_OF_GATEWAY = f"program = '{PROGRAM}' AND part_of IS NULL"
_COLUMNS = f"""
    id, {_PROCESS} AS process, epoch_us(ts) AS micros, {_T} AS t, ts IS NULL AS clockless,
    pid, run_id, session, channel
"""
_RUN = pl.col("run_id")


def joined_ids(db: Connection, window: str) -> pl.DataFrame:
    """Rows for `stored.joined_ids`, from the lines that meet this SQL condition."""
    lines = f"stored.lines WHERE {_OF_GATEWAY} AND {window}"
    clues = _clues(db, lines)
    if clues.is_empty():
        return JOINED_SCHEMA.to_frame()
    clues = _with_clients(db, clues)
    calls = clues.filter(pl.col("of_browser"), _RUN.is_null(), pl.col("channel").is_null())
    hit = calls.select(event_id="id", channel=pl.lit("webchat"), inferred=pl.lit([], pl.List(pl.String)))
    rows = with_steps(clues).filter(pl.col("step").is_not_null()).sort("process", "t", "id").with_row_index("row")
    turns = _attributed(db, lines, with_turns(rows)) if rows.height else JOINED_SCHEMA.to_frame()
    return pl.concat([turns, hit.join(turns, on="event_id", how="anti")], how="diagonal")


def _clues(db: Connection, lines: str) -> pl.DataFrame:
    """Calls that failed, and the lines of each turn that logged more than its arrival and a good end."""
    query = f"""
        WITH clues AS MATERIALIZED (
            SELECT {_COLUMNS}, subsystem IS NOT DISTINCT FROM 'ws' AS is_call, left({_TEXT}, 500) AS text
            FROM {lines} AND CASE
                WHEN level <> 'info' AND level <> 'debug' OR subsystem IS NULL THEN true
                WHEN subsystem = 'ws' THEN false
                WHEN run_id IS NOT NULL THEN true
                WHEN channel IS NULL THEN regexp_matches(subsystem, '{QUIET_LOGGERS}')
            END
        )
        FROM clues
        UNION ALL
        SELECT {_COLUMNS}, true, {_TEXT}
        FROM {lines} AND subsystem = 'ws' AND level IN ('info', 'debug') AND run_id IN (SELECT run_id FROM clues)
    """
    return fetch_frame(db, query)


def _with_clients(db: Connection, clues: pl.DataFrame) -> pl.DataFrame:
    """Add `of_browser`: whether a call came over a connection that the web UI opened."""
    clues = clues.with_columns(connection=pl.when("is_call").then("text").str.extract(" conn=([0-9a-f]{8})"))
    calls = clues.drop_nulls("connection")
    if calls.is_empty():
        return clues.with_columns(of_browser=False)
    query = f"""
        SELECT {_PROCESS} AS process, substr(message, instr(message, ' conn=') + 6, 8) AS connection,
            max({_T}) AS opened
        FROM stored.lines
        WHERE subsystem = 'ws' AND channel = 'webchat' AND run_id IS NULL AND part_of IS NULL
            AND {_opened_for(calls)}
            AND contains(message, 'webchat connected conn=')
        GROUP BY ALL
    """
    return clues.join(fetch_frame(db, query), on=["process", "connection"], how="left").with_columns(
        of_browser=(pl.col("t") - pl.col("opened") <= CONNECTION_SECONDS).fill_null(False)
    )


def _opened_for(calls: pl.DataFrame) -> str:
    """Where the connections of these calls can have been opened, in terms that let DuckDB skip the rest unread."""
    terms = ["true"]
    if not calls["pid"].has_nulls():
        terms.append(f"pid IN ({', '.join(map(str, calls['pid'].unique()))})")
    if not calls["clockless"].any():
        first, last = calls.select(first=pl.col("t").min() - CONNECTION_SECONDS, last=pl.col("t").max() + 1).row(0)
        terms.append(f"ts BETWEEN to_timestamp({first}) AND to_timestamp({last})")
    return " AND ".join(terms)


def _only(values: pl.Expr) -> pl.Expr:
    """The one value of a group, or null where it has none or several."""
    known = values.drop_nulls()
    return pl.when(known.min() == known.max()).then(known.first())


def _attributed(db: Connection, lines: str, rows: pl.DataFrame) -> pl.DataFrame:
    session, channel, named = pl.col("session"), pl.col("channel"), _RUN.is_not_null()
    rows = _with_sessions_of_transcripts(db, lines, rows)
    began = pl.coalesce(pl.col("t") - pl.col("lasted"), pl.when(pl.col("step") == Step.ATTEMPT).then("t"))
    turns = (
        rows.group_by("group")
        .agg(
            pl.col("process", "micros", "id", "clockless").first(),
            turn_run=_RUN.drop_nulls().first(),
            turn_session=_only(pl.col("known_session")),
            turn_channel=_only(channel),
            sure_session=(named & pl.col("known_session").is_not_null()).any(),
            sure_channel=(named & channel.is_not_null() & (~pl.col("is_call") | pl.col("of_browser"))).any(),
            began=began.min(),
        )
        .with_columns(of_session=channel_of_session(pl.col("turn_session")))
        .with_columns(
            turn_channel=pl.coalesce("of_session", "turn_channel"),
            sure_channel=pl.col("sure_channel") | (pl.col("sure_session") & pl.col("of_session").is_not_null()),
        )
        .sort("process", "micros", "id")
        .with_columns(turn=pl.when(pl.col("turn_run").is_null()).then(_made_up_id()))
    )
    turns = _with_channels_of_arrivals(db, lines, turns)
    gained = {
        "run_id": pl.when(~named).then("turn_run"),
        "session": pl.when(session.is_null()).then(pl.coalesce("known_session", "turn_session")),
        "channel": pl.when(channel.is_null()).then("turn_channel"),
    }
    by_transcript = session.is_null() & pl.col("known_session").is_not_null()
    sure = {
        "run_id": pl.lit(False),
        "session": by_transcript | (named & pl.col("sure_session")),
        "channel": (by_transcript & pl.col("of_session").is_not_null()) | (named & pl.col("sure_channel")),
    }
    inferred = [pl.when(value.is_not_null() & ~sure[name]).then(pl.lit(name)) for name, value in gained.items()]
    return (
        rows.join(turns, on="group")
        .join(turns.select(counts_with="group", shared=pl.coalesce("turn_run", "turn")), on="counts_with", how="left")
        .select(
            event_id="id",
            **gained,
            turn=pl.when(pl.col("turn_run").is_null()).then("shared"),
            inferred=pl.concat_list(inferred).list.drop_nulls(),
        )
        .filter(pl.any_horizontal(pl.col(*gained, "turn").is_not_null()))
    )


def _made_up_id() -> pl.Expr:
    """Names a turn by its process and its first line's time, which are the same in any store."""
    moment = pl.coalesce("micros", "id")
    nth = pl.col("turn_run").is_null().cum_sum().over("process", moment)
    return pl.format("turn-{}-{}-{}", "process", moment, nth)


def _with_sessions_of_transcripts(db: Connection, lines: str, rows: pl.DataFrame) -> pl.DataFrame:
    """Add `known_session`: the line's own, or the one that another line pairs with its `sessionId`."""
    wanted = rows.filter(pl.col("session").is_null() & pl.col("transcript").is_not_null())
    if wanted.is_empty():
        return rows.with_columns(known_session="session")
    query = f"""
        SELECT {_PROCESS} AS process, {_T} AS t, session AS paired,
            regexp_extract(message, ' sessionId=([^ ]+)', 1) AS transcript
        FROM {lines} AND session IS NOT NULL AND transcript IN (SELECT transcript FROM wanted)
        ORDER BY t, id
    """
    with registered(db, wanted=wanted.select("transcript")):
        pairs = fetch_frame(db, query)
    paired = wanted.join_asof(
        pairs,
        on="t",
        by=["process", "transcript"],
        strategy="nearest",
        tolerance=LOOKUP_SECONDS,
        check_sortedness=False,
    )
    return rows.join(paired.select("row", "paired"), on="row", how="left", maintain_order="left").with_columns(
        known_session=pl.coalesce("session", "paired")
    )


def _with_channels_of_arrivals(db: Connection, lines: str, turns: pl.DataFrame) -> pl.DataFrame:
    """A turn whose session names no channel takes that of the messages that arrived as it began, if they agree."""
    unplaced = turns.filter(
        pl.col("turn_channel").is_null() & pl.col("began").is_not_null() & ~pl.col("clockless"),
        # Any other key is some client's or some job's own.
        pl.col("turn_session").str.contains(r"^agent:[^:]+:(?:main$|direct:)").fill_null(True),
    )
    if unplaced.is_empty():
        return turns
    query = f"""
        SELECT "group", any_value(channel) AS arrived
        FROM (SELECT *, unnest(generate_series(since // 10, until // 10)) AS slot FROM wanted) w
        JOIN (
            SELECT {_COLUMNS} FROM {lines} AND channel IS NOT NULL
                AND (contains(message, 'Inbound message') OR subsystem = 'ws' AND run_id IS NOT NULL)
        ) a ON a.process = w.process AND a.micros // 10_000_000 = w.slot
        WHERE a.micros // 1_000_000 BETWEEN since AND until AND (a.run_id IS NULL OR w.turn_run IS NULL)
        GROUP BY ALL HAVING count(DISTINCT channel) = 1
    """
    began = pl.col("began").cast(pl.Int64)
    # A stamp may be in whole seconds, and the web UI's call is logged only once it has started the turn.
    wanted = unplaced.select("group", "process", "turn_run", since=began - ARRIVAL_SECONDS, until=began + 1)
    with registered(db, wanted=wanted):
        arrivals = fetch_frame(db, query)
    return turns.join(arrivals, on="group", how="left").with_columns(
        turn_channel=pl.coalesce("turn_channel", "arrived")
    )
