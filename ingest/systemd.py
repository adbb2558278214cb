"""systemd's dialect: which lines are the manager's, and which unit each is about."""

import polars as pl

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
# A paste may have lost the identifier, or kept it in the message.
_OWN_WORDS = rf"{_ABOUT}|^(?:Main process exited, |Failed with result '|Scheduled restart job)"
RELAYED = r"^systemd(?:\[[0-9]+\])?: "


def with_program(lines: pl.LazyFrame) -> pl.LazyFrame:
    """Add `program` for the lines of the manager and the kernel, and `inferred_unit` where the manager names one."""
    identifier, text = pl.col("identifier"), pl.col("text")
    nameless = pl.when(identifier.is_null() | (identifier == "kernel")).then(text)
    relayed = pl.col("relayed")
    of_manager = identifier.is_in(["systemd", "init"]) | relayed | nameless.str.contains(_OWN_WORDS)
    unplaced = (pl.col("program") == "systemd") & pl.col("unit").is_null()
    return (
        lines.with_columns(relayed=nameless.str.contains(RELAYED))
        .with_columns(
            text=pl.coalesce(pl.when(relayed).then(text).str.replace(RELAYED, ""), text),
            program=pl.when(of_manager).then(pl.lit("systemd")).when(identifier == "kernel").then(pl.lit("kernel")),
        )
        .with_columns(inferred_unit=pl.when(unplaced).then(text).str.extract(_ABOUT))
        .drop("relayed")
    )
