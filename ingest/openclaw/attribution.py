"""Whose turn it was: run, session and channel for each line of a turn, and which of them are inferred."""

import polars as pl

from ...store.frames import Connection, fetch_frame, registered
from .console import PROGRAM
from .identity import channel_of_session
from .steps import QUIET_LOGGERS, Step, with_steps
from .turns import with_turns

LOOKUP_SECONDS = 1800
"""How far away a line may be that pairs a transcript's id with its session."""
ARRIVAL_SECONDS = 10
"""How soon after a message arrives its turn starts."""

JOINED_SCHEMA = pl.Schema(
    {
        "event_id": pl.Int64,
        **dict.fromkeys(("run_id", "session", "channel", "turn"), pl.String),
        "inferred": pl.List(pl.String),
    }
)

_TEXT = "coalesce(text, substr(message, text_start + 1))"
# Lines with no pid or no time can be told to be one process's only within their source.
_PROCESS = "concat_ws('-', host, pid, CASE WHEN pid IS NULL OR ts IS NULL THEN 's' || source_id END)"
_OF_GATEWAY = f"program = '{PROGRAM}' AND part_of IS NULL"
_COLUMNS = f"""
    id, {_PROCESS} AS process, epoch_us(ts) AS micros, coalesce(epoch_us(ts) / 1e6, 0) AS t, ts IS NULL AS clockless,
    run_id, session, channel
"""
_GROUP, _RUN = pl.col("group"), pl.col("run_id")


def joined_ids(db: Connection, window: str) -> pl.DataFrame:
    """Rows for `stored.joined_ids`, from the lines that meet this SQL condition."""
    lines = f"stored.lines WHERE {_OF_GATEWAY} AND {window}"
    clues = _clues(db, lines)
    turns = _attributed(db, lines, with_turns(clues)) if clues.height else JOINED_SCHEMA.to_frame()
    return pl.concat([turns, _failed_calls(db, lines).join(turns, on="event_id", how="anti")], how="diagonal")


def _clues(db: Connection, lines: str) -> pl.DataFrame:
    """The lines of the turns that logged more than their arrival and a good end."""
    query = f"""
        WITH clues AS (
            SELECT {_COLUMNS}, left({_TEXT}, 500) AS text
            FROM {lines} AND subsystem IS DISTINCT FROM 'ws' AND (
                level NOT IN ('info', 'debug') OR subsystem IS NULL OR run_id IS NOT NULL
                OR regexp_matches(subsystem, '{QUIET_LOGGERS}')
                    AND (subsystem <> 'diagnostic' OR channel IS NULL OR NOT contains(message, 'outcome=completed'))
            )
        )
        SELECT *, false AS sent FROM clues
        UNION ALL
        SELECT {_COLUMNS}, '', true FROM {lines} AND subsystem = 'ws' AND run_id IN (SELECT run_id FROM clues)
    """
    found = fetch_frame(db, query)
    if found.is_empty():
        return found
    steps = with_steps(found).filter(pl.col("step").is_not_null())
    return steps.sort("process", "t", "id").with_row_index("row")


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
            sure_channel=(named & channel.is_not_null() & ~pl.col("sent")).any(),
            sent=pl.when("sent").then("id").min(),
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
    if (sent := turns["sent"].drop_nulls()).len():
        from_browser = pl.col("sent").is_in(_from_browsers(db, lines, sent).implode()).fill_null(False)
        turns = turns.with_columns(pl.col("sure_channel") | from_browser)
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
        .select(event_id="id", **gained, turn="turn", inferred=pl.concat_list(inferred).list.drop_nulls())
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
        SELECT {_PROCESS} AS process, coalesce(epoch_us(ts) / 1e6, 0) AS t, session AS paired,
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


def _from_browsers(db: Connection, lines: str, calls: pl.Series) -> pl.Series:
    """Those of these `[ws]` lines whose connection was opened by the web UI, however long ago."""
    query = f"""
        WITH calls AS (
            SELECT id, coalesce(pid, 0) AS pid, {_PROCESS} AS process,
                regexp_extract(message, 'conn=([0-9a-f]{{8}})', 1) AS connection
            FROM {lines} AND id IN (SELECT id FROM wanted)
        )
        SELECT id FROM calls SEMI JOIN (
            SELECT {_PROCESS} AS process, left(split_part(message, 'webchat connected conn=', 2), 8) AS connection
            FROM stored.lines
            WHERE {_OF_GATEWAY} AND subsystem = 'ws' AND channel = 'webchat' AND run_id IS NULL
                AND id < (SELECT max(id) FROM calls) AND coalesce(pid, 0) IN (SELECT pid FROM calls)
        ) USING (process, connection)
        WHERE connection <> ''
    """
    with registered(db, wanted=calls.to_frame("id")):
        return fetch_frame(db, query)["id"]


def _failed_calls(db: Connection, lines: str) -> pl.DataFrame:
    """A call that failed hit the web UI if that opened its connection."""
    query = f"SELECT id FROM {lines} AND subsystem = 'ws' AND level NOT IN ('info', 'debug') AND channel IS NULL"
    calls = fetch_frame(db, query)["id"]
    hit = _from_browsers(db, lines, calls) if calls.len() else calls
    return hit.to_frame("event_id").with_columns(channel=pl.lit("webchat"), inferred=pl.lit([], pl.List(pl.String)))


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
