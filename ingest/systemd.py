"""systemd's dialect: which lines are the manager's, and which unit each is about."""

import polars as pl

from .columns import on_rows

_TYPES = "service|socket|target|mount|automount|swap|timer|path|slice|scope|device"
_UNIT = rf"[A-Za-z0-9:_.@\\-]+\.(?:{_TYPES})"
JOB_RESULT = (
    r"(?:Start(?:ing|ed)|Stop(?:ping|ped)|Reload(?:ing|ed)|Finished|Failed to (?:start|mount|listen on)"
    r"|Reload failed for|Dependency failed for|Timed out (?:starting|stopping|waiting for device)|Mount(?:ing|ed)"
    r"|Unmount(?:ing|ed)|Listening on|Closed|Reached target|Stopped target|Created slice|Removed slice)"
)
_ABOUT = (
    rf"^(?:[●×○*] |Unit |Job |{JOB_RESULT} |[Ss]tart request repeated too quickly for )?"
    rf"({_UNIT})(?:[: /]|\.*$)"
)
_OWN_WORDS = rf"{_ABOUT}|^(?:Main process exited, |Failed with result '|Scheduled restart job)"
_RELAYED = r"^systemd(?:\[[0-9]+\])?: "


def with_program(lines: pl.DataFrame) -> pl.DataFrame:
    """Add `program` for the lines of the manager and the kernel, and `inferred_unit` where the manager names one."""
    identifier = pl.col("identifier")
    lines = lines.with_columns(
        program=pl.when((identifier == "systemd") | (identifier == "init"))
        .then(pl.lit("systemd"))
        .when(identifier == "kernel")
        .then(pl.lit("kernel")),
        inferred_unit=pl.lit(None, pl.String),
    )
    lines = on_rows(lines, lines["identifier"].is_null() | lines["program"].eq_missing("kernel"), _by_words)
    unplaced = lines["program"].eq_missing("systemd") & lines["unit"].is_null()
    return on_rows(lines, unplaced, lambda rows: rows.select(inferred_unit=pl.col("text").str.extract(_ABOUT)))


def _by_words(lines: pl.DataFrame) -> pl.DataFrame:
    """A paste may have lost the identifier or kept it in the message, and early in a boot the kernel relays it."""
    text = pl.col("text")
    program = pl.when(text.str.contains(f"{_RELAYED}|{_OWN_WORDS}")).then(pl.lit("systemd")).otherwise("program")
    return lines.select(text.str.replace(_RELAYED, ""), program=program)
