"""What an analysis of many hits leaves for the next, so that it judges only the latest. docs/store.md has the method.

Times are in microseconds.
"""

from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import Any, NewType

import polars as pl

from ...rules.model import Mark, RuleSet
from ...store.frames import Connection, fetch_value, read_meta, write_meta
from .planning import Plan
from .reach import REACH

LEAST_HITS = 50_000
_MOST_LINES_FOR_A_HIT = 10
"""With more, checking the lines costs what judging their hits would."""
_KEY = "settled"

# Hits follow from the lines and the rules. A text that a later entry went on with is spelled out in `text`.
_INPUT = """
    SELECT concat_ws(' ', (
        SELECT bit_xor(hash(*COLUMNS(* EXCLUDE (message, own_fields)))) FROM (FROM stored.lines WHERE {old}) l
    ), (
        SELECT bit_xor(hash(j)) FROM stored.joined_ids j WHERE event_id IN (SELECT id FROM stored.lines WHERE {old})
    ), (
        SELECT bit_xor(hash(name)) FROM state_files
    ))
"""


class UnsettledError(Exception):
    """The latest lines bear on what was taken as settled, so all hits must be judged."""


@dataclass(frozen=True)
class Cut:
    """The lines before `until` are as they were. Each bound lies far enough before it, or before the bound above."""

    until: int

    @property
    def rows(self) -> int:
        """No later line changes what was stored for an event before this: by a match, a rival, and its evidence."""
        return self.until - 3 * REACH

    @property
    def findings(self) -> int:
        """A finding that ended before this has no part in a later event."""
        return self.rows - REACH

    @property
    def claims(self) -> int:
        """A claim before this has no evidence so late as that."""
        return self.findings - REACH

    @property
    def hits(self) -> int:
        """A hit before this decides no later claim, unless it is the last of a lasting term."""
        return self.claims - 2 * REACH


Packed = NewType("Packed", str)
"""A frame as text. It is small enough to hold beside the lines of a storm."""


def pack(frame: pl.DataFrame) -> Packed:
    return Packed(b64encode(frame.write_ipc(None, compression="zstd").getvalue()).decode())


def unpack(packed: Packed) -> pl.DataFrame:
    return pl.read_ipc(b64decode(packed))


@dataclass(frozen=True)
class Settled:
    cut: Cut
    claims: Packed
    """Those before the cut, folded, of the findings that may go on."""
    runs: Packed
    """The earlier runs of units that fail again and again."""
    verdict: int
    """A hash of what became of those runs, and of where outages began."""


def before(time: int) -> str:
    """An SQL condition on `ts`. A line with no time is before any."""
    return f"(ts < make_timestamptz({time}::BIGINT) OR ts IS NULL)"


def choose_cut(db: Connection, hits: int) -> Cut | None:
    """None where it would not pay. It moves in steps, so that most analyses leave what is settled as it is."""
    if hits < LEAST_HITS:
        return None
    [(lines, latest)] = db.execute("SELECT count(*), epoch_us(max(ts)) FROM stored.lines").fetchall()
    if latest is None or lines > hits * _MOST_LINES_FOR_A_HIT:
        return None
    cut = Cut((latest // REACH - 1) * REACH)
    return cut if cut.hits > 0 else None


def load_settled(db: Connection, ruleset: RuleSet, plan: Plan) -> Settled | None:
    """None unless all that it was derived from is as it was."""
    kept = read_meta(db, _KEY)
    if kept is None or kept["input"] != _input(db, ruleset, plan, cut := Cut(kept["until"])):
        return None
    return Settled(cut, kept["claims"], kept["runs"], kept["verdict"])


def save_settled(db: Connection, ruleset: RuleSet, plan: Plan, settled: Settled) -> None:
    kept = {"until": settled.cut.until, "claims": settled.claims, "runs": settled.runs, "verdict": settled.verdict}
    write_meta(db, _KEY, kept | {"input": _input(db, ruleset, plan, settled.cut)})


def forget_settled(db: Connection) -> None:
    db.execute("DELETE FROM stored.meta WHERE key = $key", {"key": _KEY})


def _input(db: Connection, ruleset: RuleSet, plan: Plan, cut: Cut) -> list[Any]:
    uncopied = sorted(owner.id for owner in plan.as_they_are if isinstance(owner, Mark))
    return [ruleset.digest, pl.__version__, uncopied, fetch_value(db, _INPUT.format(old=before(cut.until)))]
