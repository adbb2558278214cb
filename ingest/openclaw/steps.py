"""The lines that a turn logs, and what each tells beyond its ids."""

from enum import IntEnum, auto

import polars as pl

from .identity import ID, NO_ID


class Step(IntEnum):
    """From FETCH_FAILED on, in the order in which a failing attempt logs them."""

    NAMED = auto()
    """Any other line with a run id."""
    ATTEMPT = auto()
    WORKER_START = auto()
    WORKER_NOTE = auto()
    WORKER_DONE = auto()
    FALLBACK_DONE = auto()
    STUCK = auto()
    FETCH_FAILED = auto()
    WORKER_EXIT = auto()
    WORKER_FAILED = auto()
    RUN_FAILED = auto()
    RETRY = auto()
    IDLE_RETRY = auto()
    OVERFLOW_FORESEEN = auto()
    OVERFLOW = auto()
    COMPACTING = auto()
    COMPACTED = auto()
    OVERFLOW_FINAL = auto()
    FAILOVER = auto()
    GLOBAL_LANE = auto()
    SESSION_LANE = auto()
    FALLBACK = auto()
    CHAIN_STOPPED = auto()
    NO_REPLY = auto()
    DISPATCHED = auto()
    PROCESSED = auto()

    @classmethod
    def ending(cls) -> set["Step"]:
        return {step for step in cls if step >= cls.FETCH_FAILED}

    @classmethod
    def asides(cls) -> set["Step"]:
        """Lines with no run id that a turn may log long before it ends."""
        return {cls.FETCH_FAILED, *(step for step in cls if cls.RETRY <= step <= cls.COMPACTED)}


# The earliest of these in a line decides, so an error that quotes another line does not.
_STEP_OF_WORDS = {
    "[idle-timeout-diag]": Step.ATTEMPT,
    "turn start sessionKey=": Step.WORKER_START,
    "spawning claude ": Step.WORKER_NOTE,
    "first stream line after": Step.WORKER_NOTE,
    "progress sessionKey=": Step.WORKER_NOTE,
    "claude silent for": Step.WORKER_NOTE,
    "[tail-recover]": Step.WORKER_NOTE,
    "-resume] sessionKey=": Step.WORKER_NOTE,
    "turn result sessionKey=": Step.WORKER_DONE,
    "decision=candidate_succeeded": Step.FALLBACK_DONE,
    "[llm-idle-timeout]": Step.IDLE_RETRY,
    "stuck session: ": Step.STUCK,
    "stalled session: ": Step.STUCK,
    "long-running session: ": Step.STUCK,
    "stuck session recovery: ": Step.STUCK,
    "[model-fetch] error": Step.FETCH_FAILED,
    "[model-fetch] response": Step.FETCH_FAILED,
    "claude exit[": Step.WORKER_EXIT,
    "claude-code turn failed": Step.WORKER_FAILED,
    "embedded run agent end": Step.RUN_FAILED,
    "embedded_run_agent_end": Step.RUN_FAILED,
    "embedded run timeout": Step.RUN_FAILED,
    "incomplete turn detected": Step.RUN_FAILED,
    "transient same-model retry": Step.RETRY,
    "transient retry window": Step.RETRY,
    "timed out. Trying next account": Step.RETRY,
    "-precheck] sessionKey=": Step.OVERFLOW_FORESEEN,
    "[context-overflow-diag]": Step.OVERFLOW,
    "context overflow detected": Step.COMPACTING,
    "context overflow persisted": Step.COMPACTING,
    "auto-compaction failed for": Step.COMPACTED,
    "auto-compaction succeeded": Step.COMPACTED,
    "[context-overflow-recovery]": Step.OVERFLOW_FINAL,
    "[idle-timeout-circuit-breaker": Step.OVERFLOW_FINAL,
    "embedded run failover decision": Step.FAILOVER,
    "lane task error": Step.GLOBAL_LANE,
    "decision=candidate_failed": Step.FALLBACK,
    "decision=skip_candidate": Step.FALLBACK,
    "model fallback chain stopped": Step.CHAIN_STOPPED,
    "gent failed before reply": Step.NO_REPLY,
    "provider error before reply": Step.NO_REPLY,
    "Auto-compaction failed": Step.NO_REPLY,
    "message dispatch completed": Step.DISPATCHED,
    "message processed: ": Step.PROCESSED,
}
QUIET_LOGGERS = "agent/embedded|model-fallback|provider-transport|bridge|diag|overflow|idle-timeout"
"""A pattern for the loggers whose lines can be a turn's without being a warning."""


_WITH_ERROR = (Step.RUN_FAILED, Step.GLOBAL_LANE, Step.SESSION_LANE)


def _gist(error: pl.Expr) -> pl.Expr:
    """The start of an error, less the class that only some lines print."""
    return error.str.replace(r"^(?:[A-Za-z]*Error: )+", "").str.extract(r'[0-9A-Za-z][^"\n]{15}', 0)


def with_steps(lines: pl.DataFrame) -> pl.DataFrame:
    """Add `step`, null where a line is no part of a turn, and the columns that link it to others."""
    text, step, found = pl.col("text"), pl.col("step"), pl.col("found")

    def of(*steps: Step) -> pl.Expr:
        return pl.when(step.is_in(steps)).then(text)

    def says(words: str) -> pl.Expr:
        return text.str.contains(words, literal=True)

    first_words = text.str.extract_many(list(_STEP_OF_WORDS)).list.first()
    healthy = says("isError=false") | says("outcome=completed") | says("outcome=skipped") | says(" status=200")
    decision = of(Step.FALLBACK, Step.FALLBACK_DONE)
    ended = of(Step.RUN_FAILED).str.extract
    return (
        lines.with_columns(found=first_words.replace_strict(_STEP_OF_WORDS, default=None, return_dtype=pl.Int32))
        .with_columns(
            step=pl.when((found == Step.GLOBAL_LANE) & says("lane=session:"))
            .then(Step.SESSION_LANE.value)
            .when((found == Step.WORKER_DONE) & says("is_error=true"))
            .then(Step.WORKER_FAILED.value)
            .when(found.is_not_null() & ~healthy)
            .then(found)
            .when(pl.col("run_id").is_not_null())
            .then(Step.NAMED.value)
        )
        .with_columns(
            worker=pl.when(says("-sp-")).then(text).str.extract(r"(?:sessionKey=|exit\[)([a-z]+-sp-[0-9a-f]+)"),
            model=pl.coalesce(
                decision.str.extract(" candidate=([^ ]+)"),
                of(Step.FAILOVER).str.extract(" from=([^ ]+)"),
                of(Step.IDLE_RETRY).str.extract(r"timeout\] ([^ ]+)"),
                ended(" provider=([^ ]+)") + "/" + ended(" model=([^ ]+)"),
            ),
            next_model=decision.str.extract(" next=([^ ]+/[^ ]+)"),
            requested=decision.str.extract(" requested=([^ ]+)"),
            error=_gist(
                pl.coalesce(of(*_WITH_ERROR).str.extract(' error="?(.*)'), of(Step.NO_REPLY).str.extract("reply: (.*)"))
            ),
            timed_out=says(" reason=timeout "),
            lasted=pl.coalesce(
                of(Step.STUCK).str.extract(" age=([0-9]{1,9})s").cast(pl.Float64),
                of(Step.GLOBAL_LANE, Step.SESSION_LANE).str.extract(" durationMs=([0-9]{1,12})").cast(pl.Float64)
                / 1000,
            ),
            transcript=text.str.extract(f" sessionId={ID}", 0).str.slice(len(" sessionId=")),
        )
        .with_columns(
            is_fallback=pl.col("model") != pl.col("requested"),
            transcript=pl.when(~pl.col("transcript").str.contains(NO_ID)).then("transcript"),
        )
        .drop("text", "found", "requested")
    )
