"""Where an analysis starts: from the first hit, or from what is settled."""

import polars as pl

from ...store.frames import Connection, fetch_frame, fetch_value, registered
from . import tables
from .lines import latest_events
from .settling import Settled, UnsettledError, before, unpack

_SPANNING = """
    SELECT key, severity, epoch_us(first) AS first, first_event FROM stored.findings
    WHERE process IS NOT NULL AND epoch_us(last) >= $findings AND epoch_us(first) < $rows
"""


class Start:
    """From the first hit. Making one clears what is to be derived again."""

    def __init__(self, db: Connection) -> None:
        tables.clear(db, None)
        self.is_cleared = pl.lit(value=True)
        """Of a row with an `event_id`."""
        self.first_cleared = 0

    def events(self, lasting: list[str]) -> pl.DataFrame | None:
        """The `id` of those whose hits are to be judged. None is all."""
        return None

    def check_bounded(self, unbounded_at: float) -> None:
        pass

    def numbered(self, lines: pl.DataFrame) -> pl.DataFrame:
        return lines

    def trusted(self, claims: pl.DataFrame) -> pl.DataFrame:
        return claims

    def completed(self, standing: pl.DataFrame) -> pl.DataFrame:
        return standing

    def check_groups(self, grouped: pl.DataFrame) -> None:
        pass

    def rewritten(self, findings: pl.DataFrame) -> pl.DataFrame:
        return findings


class Resumption(Start):
    """From the latest hits. Its steps raise UnsettledError where those reach back."""

    def __init__(self, db: Connection, settled: Settled) -> None:
        self._db, self._cut, self._folded = db, settled.cut, unpack(settled.claims)
        self._spanning = fetch_frame(db, _SPANNING, {"findings": self._cut.findings, "rows": self._cut.rows})
        tables.clear(db, self._cut)
        cleared = fetch_frame(db, f"SELECT id FROM stored.lines WHERE NOT {before(self._cut.rows)} ORDER BY id")["id"]
        self.is_cleared = pl.col("event_id").is_in(cleared.implode())
        self.first_cleared = next(iter(cleared), 0)

    def events(self, lasting: list[str]) -> pl.DataFrame:
        return latest_events(self._db, self._cut.hits, lasting)

    def check_bounded(self, unbounded_at: float) -> None:
        if unbounded_at >= self._cut.hits:
            raise UnsettledError

    def numbered(self, lines: pl.DataFrame) -> pl.DataFrame:
        """On from the folded claims."""
        return lines.with_columns(pl.col("ord") + self._folded.height)

    def trusted(self, claims: pl.DataFrame) -> pl.DataFrame:
        """Those that had all their context, numbered on from the folded ones."""
        later = claims.slice(int((claims["at"] < self._cut.claims).sum()))
        return later.with_columns(pl.col("claim", "superseded_by") + self._folded.height)

    def completed(self, standing: pl.DataFrame) -> pl.DataFrame:
        """With the folded claims."""
        if self._spanning.height and not self._folded.height + standing.height:
            raise UnsettledError
        return pl.concat([self._folded, standing]) if self._folded.height else standing

    def check_groups(self, grouped: pl.DataFrame) -> None:
        """Even mere support may belong to a settled finding, and a finding may be left with nothing else."""
        is_late = pl.col("at").max().over("group") >= self._cut.rows
        late = grouped.lazy().filter(is_late, pl.col("key").is_not_null()).select("key", rule="owner")
        self._check_none_is_settled(tables.with_stored_keys(self._db, late.collect(engine="in-memory")))
        if self._spanning.height and grouped["supporting"].all():
            raise UnsettledError

    def rewritten(self, findings: pl.DataFrame) -> pl.DataFrame:
        """Those that were cleared. Any that began among the settled rows must be the same, and as grave."""
        later = findings.filter(pl.col("last") >= self._cut.findings)
        self._check_none_is_settled(later)
        spanning = later.filter(pl.col("first") < self._cut.rows)
        if set(spanning["key", "severity"].rows()) != set(self._spanning["key", "severity"].rows()):
            raise UnsettledError
        # A folded claim has lost its evidence, which may have been the first line.
        return later.update(self._spanning["key", "first", "first_event"], on="key")

    def _check_none_is_settled(self, findings: pl.DataFrame) -> None:
        with registered(self._db, later=findings.select("key")):
            goes_on = fetch_value(self._db, "SELECT true FROM stored.findings SEMI JOIN later USING (key) LIMIT 1")
        if goes_on:
            raise UnsettledError
