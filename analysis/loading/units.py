"""Units that a stored line of a text form gets only from later lines, or from a pair of lines."""

import polars as pl

from ...dialects import all_dialects
from ...ingest.systemd import JOB_RESULT, UNIT_CUT_OFF
from ...ingest.units import name_of_description, name_of_unit, programs_with_units
from ...store.frames import Connection, fetch_frame, registered, sql_literal

WINDOW_LINES = 500_000
"""How many lines away the manager's words are looked for."""
_RECENT_LINES = 10_000
"""New lines tell nothing of older ones if all state their units, and so many lines before them named those services."""

# In a journal's own forms an entry lacks a unit only where it is about none.
_MANAGER_IN_TEXT = "program = 'systemd' AND unit IS NULL AND seqnum IS NULL AND part_of IS NULL"
_NO_NAME = "|node(js)?|bun|deno|p?npm|yarn|env|(ba)?sh|python[0-9.]*|java|ruby|perl|php[0-9.]*|dotnet|.*[.](sh|py|js)"
# Only a description, which follows a dash, can name a service otherwise than its unit does.
_KINDS = """
    SELECT min(id) AS id, host, source_id, inferred_unit, is_stated,
        CASE WHEN contains(text, ' - ') THEN text END AS text,
        bool_or(CASE WHEN NOT is_stated THEN regexp_matches(text, $lacking) END) AS may_lack_unit
    FROM (SELECT *, coalesce(contains(text, inferred_unit), false) AS is_stated FROM ({lines})) GROUP BY ALL
"""
_SERVICE = pl.col("inferred_unit")
_TEXT, _STATED = pl.col("text"), pl.col("stated")


def complete_units(db: Connection, first_new_id: int) -> None:
    """Give stored lines the units that only later lines, or only a pair of lines, tell."""
    touched = db.execute(f"""
        SELECT source_id, max(id) FROM stored.lines
        WHERE {_MANAGER_IN_TEXT} AND source_id IN (
            SELECT source_id FROM stored.lines WHERE id >= {first_new_id} AND unit IS NULL AND seqnum IS NULL
        )
        GROUP BY ALL
    """).fetchall()
    for start in range(first_new_id, max((last_id + 1 for _, last_id in touched), default=0), WINDOW_LINES):
        _complete_window(db, start)
    for source, _ in touched:
        _complete_lone_service(db, source)


def _is_known_by_dialect() -> str:
    return f"program IN [{', '.join(map(sql_literal, programs_with_units(all_dialects())))}]"


def _complete_lone_service(db: Connection, source: int) -> None:
    """`journalctl -u` prints one service and the manager, and the service may log under its interpreter's name."""
    is_service = "program = 'systemd' AND ends_with(inferred_unit, '.service')"
    is_sender = "program IS DISTINCT FROM 'systemd' AND coalesce(identifier, '') NOT SIMILAR TO 'system.*|kernel'"
    nameless = f"""
        source_id = {source} AND unit IS NULL AND coalesce(identifier, '') SIMILAR TO '{_NO_NAME}'
        AND (program IS NULL OR ({_is_known_by_dialect()} AND inferred_unit IS NULL))
        AND inferred_unit IS DISTINCT FROM concat(identifier, '.service')
    """
    # Decided anew each time, since a source that grows may show a second service.
    db.execute(f"""
        UPDATE stored.lines SET inferred_unit = named
        FROM (
            SELECT CASE
                WHEN count(DISTINCT inferred_unit) FILTER ({is_service}) = 1
                    AND count(DISTINCT concat(host, ' ', identifier)) FILTER ({is_sender}) = 1
                THEN min(inferred_unit) FILTER ({is_service})
            END AS named
            FROM (SELECT DISTINCT host, identifier, program, inferred_unit FROM stored.lines WHERE source_id = {source})
        )
        WHERE {nameless} AND inferred_unit IS DISTINCT FROM named
    """)


def _manager_lines(start: int, back: int) -> str:
    # Login sessions are most of what a manager logs, and none of them is a service.
    return f"""
        SELECT id, source_id, coalesce(host, '') AS host, pid, epoch(ts) AS t, inferred_unit,
            left(coalesce(text, substr(message, text_start + 1)), 300) AS text
        FROM stored.lines
        WHERE {_MANAGER_IN_TEXT} AND id BETWEEN {start - back} AND {start + WINDOW_LINES}
            AND NOT regexp_matches(message, 'Session [0-9c]+ of|session-[0-9c]+[.]scope')
    """


def _survey(db: Connection, lines: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Where these lines first name each service, and the first `id` of each kind of line."""
    kinds = fetch_frame(db, _KINDS.format(lines=lines), {"lacking": f"^{JOB_RESULT} |{UNIT_CUT_OFF}"})
    services = (
        kinds.filter(_SERVICE.str.ends_with(".service"), "is_stated")
        .select("id", "host", name=name_of_unit(all_dialects()), named=_SERVICE)
        .sort("id")
        .unique(["host", "name"], keep="first")
    )
    return services, kinds


def _tell_nothing_new(db: Connection, start: int) -> bool:
    services, kinds = _survey(db, _manager_lines(start, _RECENT_LINES))
    speakers = kinds.filter("is_stated").group_by("host", "source_id").agg(pl.col("id").min())
    return not kinds["may_lack_unit"].any() and (pl.concat([services["id"], speakers["id"]]) < start).all()


def _complete_window(db: Connection, start: int) -> None:
    if start > _RECENT_LINES and _tell_nothing_new(db, start):
        return
    lines = _manager_lines(start, WINDOW_LINES)
    services, kinds = _survey(db, lines)
    described = services.clear()
    if kinds["may_lack_unit"].any():
        described = _described_units(fetch_frame(db, lines).sort("host", "pid", "id"), services)
    with registered(db, first_named=services, described=described):
        if described.height:
            db.execute("UPDATE stored.lines l SET inferred_unit = d.named FROM described d WHERE l.id = d.id")
        db.execute(f"""
            UPDATE stored.lines l SET inferred_unit = n.named FROM first_named n
            WHERE l.unit IS NULL AND l.inferred_unit IS NULL AND l.program IS DISTINCT FROM 'systemd'
                AND n.id >= {start} AND l.id < n.id AND coalesce(l.host, '') = n.host
                AND CASE WHEN {_is_known_by_dialect()} THEN l.program ELSE lower(l.identifier) END = n.name
        """)


def _described_units(lines: pl.DataFrame, services: pl.DataFrame) -> pl.DataFrame:
    """Units for the manager's lines that name none. An older one says only `Stopped Web Server.`"""
    description, paired = pl.col("description"), pl.col("paired")
    named = pl.when(_TEXT.str.contains(_SERVICE, literal=True)).then(_SERVICE)
    lines = lines.with_columns(stated=named).with_columns(
        description=pl.when(_STATED.is_null()).then(_TEXT).str.extract(rf"^{JOB_RESULT} (.+?)\.*$"),
        cut_off=_TEXT.str.contains(UNIT_CUT_OFF),
    )
    name = name_of_description(description, all_dialects())
    known = pl.when(description.is_not_null()).then(paired.drop_nulls().first().over("host", description))
    return (
        lines.with_columns(name=name, paired=pl.coalesce(_beside_its_reason(), _between_its_lines()))
        .join(_failed_dependencies(lines), on="id", how="left")
        .join(services.drop("id"), on=["host", "name"], how="left")
        .with_columns(paired=pl.coalesce(paired, "dependent"))
        .sort("id")
        .select("id", _SERVICE, named=pl.coalesce(paired, known, "named"))
        .filter(pl.col("named").is_not_null() & pl.col("named").ne_missing(_SERVICE))
        .select("id", "named")
    )


def _beside_its_reason() -> pl.Expr:
    """The manager logs a job's result next to the reason for it, which names the unit."""

    def beside(steps: int, words: str) -> pl.Expr:
        same = (pl.col("host") == pl.col("host").shift(steps)) & pl.col("pid").eq_missing(pl.col("pid").shift(steps))
        at_once = (pl.col("t").diff(steps).abs() <= 1).fill_null(True)
        return pl.when(same & at_once & _TEXT.shift(steps).str.contains(words)).then(_STATED.shift(steps))

    failed = beside(1, "Failed with result|repeated too quickly|exited,? .*status=[1-9]|asserts failed")
    return (
        pl.when(_TEXT.str.contains("^(?:Failed to (?:start|mount|listen on)|(?:Reload|Assertion) failed for) "))
        .then(pl.coalesce(failed, beside(-1, "entered failed state")))
        .when(_TEXT.str.starts_with("Stopped ") & _STATED.is_null())
        .then(beside(1, r"cheduled restart job|scheduling restart|Failed with result|Succeeded\.|Deactivated succ"))
    )


def _between_its_lines() -> pl.Expr:
    """A line that lost its unit's name in a paste is about the unit of the lines around it, if they agree."""
    above, below = _STATED.forward_fill().over("host", "source_id"), _STATED.backward_fill().over("host", "source_id")
    return pl.when(pl.col("cut_off") & (above == below).fill_null(True)).then(pl.coalesce(above, below))


def _failed_dependencies(lines: pl.DataFrame) -> pl.DataFrame:
    """`Dependency failed for X` and `x: Job x/start failed` nest like brackets around those of X's dependants."""
    opens, depth = pl.col("opens"), pl.col("depth")
    return (
        lines.with_columns(opens=_TEXT.str.starts_with("Dependency failed for "))
        .filter(opens | _TEXT.str.contains("failed with result 'dependency'", literal=True))
        .with_columns(depth=(2 * opens.cast(pl.Int64) - 1).cum_sum() + ~opens)
        .sort("host", "pid", depth, "id")
        .select(
            "id",
            dependent=pl.when(
                opens & _STATED.is_null() & ~opens.shift(-1) & (depth == depth.shift(-1)),
                (pl.col("host") == pl.col("host").shift(-1)) & (pl.col("t").diff(-1).abs() <= 1).fill_null(True),
            ).then(_STATED.shift(-1)),
        )
    )
