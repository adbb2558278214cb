"""Joining what the latest hits give to what is settled."""

import polars as pl

from ...store.frames import Connection, fetch_frame, fetch_value, registered
from .settling import Settled, UnsettledError, unpack
from .tables import with_stored_keys

_SPANNING = """
    SELECT key, severity, epoch_us(first) AS first, first_event FROM stored.findings
    WHERE process IS NOT NULL AND epoch_us(last) >= $findings AND epoch_us(first) < $rows
"""


class Resumed:
    """To be made before anything is cleared."""

    def __init__(self, db: Connection, settled: Settled) -> None:
        self._db, self.cut, self._folded = db, settled.cut, unpack(settled.claims)
        self._spanning = fetch_frame(db, _SPANNING, {"findings": self.cut.findings, "rows": self.cut.rows})

    def after_the_folded(self, lines: pl.DataFrame) -> pl.DataFrame:
        return lines.with_columns(pl.col("ord") + self._folded.height)

    def trusted(self, claims: pl.DataFrame) -> pl.DataFrame:
        """Those that had all their context, numbered on from the folded ones."""
        later = claims.filter(pl.col("at") >= self.cut.claims)
        return later.with_columns(pl.col("claim", "superseded_by") + self._folded.height)

    def with_the_folded(self, standing: pl.DataFrame) -> pl.DataFrame:
        return pl.concat([self._folded, standing]) if self._folded.height else standing

    def check_support(self, grouped: pl.DataFrame) -> None:
        """Support that seems to stand alone may belong to a settled finding."""
        is_late = pl.col("at").max().over("group") >= self.cut.rows
        self._check_none_is_settled(
            with_stored_keys(self._db, grouped.filter(is_late).drop_nulls("key").select("key", rule="owner"))
        )

    def rewritten(self, findings: pl.DataFrame | None) -> pl.DataFrame | None:
        """The findings that were cleared. Those that began among the settled rows must be the same, and as grave."""
        if findings is None:
            if self._spanning.height:
                raise UnsettledError
            return None
        later = findings.filter(pl.col("last") >= self.cut.findings)
        self._check_none_is_settled(later)
        spanning = later.filter(pl.col("first") < self.cut.rows)
        if set(spanning["key", "severity"].rows()) != set(self._spanning["key", "severity"].rows()):
            raise UnsettledError
        # A folded claim has lost its evidence, which may have been the first line.
        return later.update(self._spanning["key", "first", "first_event"], on="key")

    def _check_none_is_settled(self, findings: pl.DataFrame) -> None:
        with registered(self._db, later=findings.select("key")):
            goes_on = fetch_value(self._db, "SELECT true FROM stored.findings SEMI JOIN later USING (key) LIMIT 1")
        if goes_on:
            raise UnsettledError
