"""The questions that every front end asks."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import copy
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Self, cast

import polars as pl

from ..errors import JournalScanError
from ..queries.coverage import count_entries, stored_hosts
from ..queries.findings import Records, reaches_severity, records_in, records_of
from ..queries.lanes import lanes_around, read_lanes
from ..queries.masking import Mask
from ..queries.overview import DATA, DOCUMENT, EVERYTHING, SCREEN, read_detail, read_overview
from ..queries.patterns import find_patterns
from ..queries.results import Result
from ..queries.statements import read_rows, statement
from ..reports.answers import DiffReport, IncidentReport, PatternsReport, Report
from ..reports.words import command
from ..store.frames import Connection
from .session import Session, open_session, redactor
from .times import parse_time

if TYPE_CHECKING:
    import pyarrow as pa

    from ..reports.redaction import Redactor

Cancellable = Callable[[Callable[[], None]], AbstractContextManager[None]]
"""Is given the call that stops a query, and is in force while the query runs."""

_DEPTHS = {"text": SCREEN, "json": DATA, "markdown": DOCUMENT, "html": DOCUMENT}
_ROWS_PER_BATCH = 122_880


class Diagnosis:
    """A loaded store to ask. It holds a lasting one only while it answers, so it never keeps an ingest waiting."""

    def __init__(self, session: Session) -> None:
        self.session = session

    def report(self, format: str | None = None) -> Report:
        """What failed, worst first. With a `format`, it gathers only what that one shows."""
        if self.session.is_fleet:
            from .fleet.reading import fleet_report

            return fleet_report(self.session, format)
        reading = self.session.reading
        with self.session.store.reading() as db:
            return Report(
                self._redacting(db),
                reading.zone,
                records_in(db, reading.scope) if format in (None, "json") else Records([], []),
                read_lanes(db, reading.scope) if format in (None, "html") else None,
                read_overview(db, reading, _DEPTHS[format] if format else EVERYTHING),
            )

    def incident(self, number: int) -> IncidentReport:
        reading = self.session.reading
        with self.session.holding(number) as db:
            if not (detail := read_detail(db, reading, number)):
                raise JournalScanError(f"There is no incident {number}. To list them: {command(*reading.arguments)}")
            lanes = lanes_around(db, detail.account.story.incident)
            return IncidentReport(self._redacting(db), reading.zone, records_of(db, number), lanes, detail)

    def patterns(self, limit: int | None = None) -> PatternsReport:
        """The lines that no rule explains, as templates."""
        reading = self.session.reading
        with self.session.store.reading() as db:
            return PatternsReport(self._redacting(db), reading.zone, find_patterns(db, reading.scope, limit or None))

    def diff(self, *, at: str | datetime | None = None, baseline: str | PathLike[str] | None = None) -> DiffReport:
        """What changed with the last restart or upgrade, at a time, or since the log `baseline`."""
        from ..queries.before_after import find_cut, split, whole
        from ..queries.comparison import compare
        from ..reports.diff import Diff

        if at is not None and baseline is not None:
            raise JournalScanError("Give --at or --baseline, not both.")
        reading, asked = self.session.reading, self.session.plan.request
        lasting = {rule.id for rule in self.session.rules.rules.values() if rule.lasting}
        if baseline is None:
            with self.session.store.reading() as db:
                cut = (
                    find_cut(db, reading.scope)
                    if at is None
                    else parse_time(at, self.session.plan.zone, year=asked.year)
                )
                diff = Diff(cut, compare(*split(db, reading.scope, cut), lasting).at_least(reading.scope.severity))
                return DiffReport(self._redacting(db), reading.zone, diff)
        # The baseline has a store of its own, so that lines which both logs hold count on both sides.
        alone = asked.for_baseline(fspath(baseline))
        with open_session(alone, rules=self.session.rules) as other, other.store.reading() as db:
            earlier, its_hosts = whole(db, other.reading.scope), stored_hosts(db)
        with self.session.store.reading() as db:
            comparison = compare(earlier, whole(db, reading.scope), lasting).at_least(reading.scope.severity)
            diff = Diff(fspath(baseline), comparison, other.reading.warnings)
            return DiffReport(self._redacting(db, its_hosts), reading.zone, diff)

    def within(
        self,
        *,
        since: str | datetime | None = None,
        until: str | datetime | None = None,
        unit: Collection[str] | str = (),
        level: str | None = None,
    ) -> "Diagnosis":
        """The same log under other filters, without loading it again. Only the first diagnosis is to be closed."""
        units = (unit,) if isinstance(unit, str) else tuple(unit)
        filters = {"since": since, "until": until, "units": units, "priority": level}
        given = {name: value for name, value in filters.items() if value} | ({"user_units": ()} if units else {})
        return Diagnosis(self.session.seen_with(**given)) if given else self

    def lines(
        self,
        *,
        around: int | None = None,
        after: int | None = None,
        before: int | None = None,
        text: str = "",
        limit: int = 50,
    ) -> pl.DataFrame:
        """Events around, after or before the one of that id. With none, the first since `since`, or else the last."""
        asked, (event, *more) = self.session.plan.request, [n for n in (around, after, before) if n is not None] or [0]
        if more:
            raise JournalScanError("Give one of `around`, `after` and `before`.")
        earlier = limit // 2 if around else 0 if after or (asked.since and not before) else limit
        seen = copy(self.session)
        if event and not (text or asked.since or asked.until):  # An event may be older than the default range.
            seen.reading = replace(seen.reading, scope=replace(seen.reading.scope, since=None))
        with seen.store.reading() as db:
            if [around, after, before] != [None] * 3 and not read_rows(db, "event", {"id": event}):
                raise JournalScanError(f"There is no event {event}. Leave it out to get lines with their ids.")
        place = {"event": event or None, "past": int(bool(after)), "earlier": earlier, "later": limit - earlier}
        return Diagnosis(seen).sql(statement("excerpt"), text=text, **place)

    def reaches(self, severity: str) -> bool:
        """Whether a finding is at least this grave."""
        with self.session.store.reading() as db:
            return reaches_severity(db, self.session.reading.scope, severity)

    def entries(self) -> int:
        """How many entries the store holds."""
        with self.session.store.reading() as db:
            return count_entries(db)

    def sql(self, query: str, /, **parameters: object) -> pl.DataFrame:
        """The rows of a reading query, in which `$name` stands for the keyword argument `name`."""
        return cast(pl.DataFrame, pl.from_arrow(self.arrow(query, **parameters)))

    def arrow(self, query: str, /, **parameters: object) -> "pa.Table":
        """The same rows as an Arrow table."""
        with self.rows(query, parameters) as result:
            return result.batches(_ROWS_PER_BATCH).read_all()

    def query(self, name: str, /, **parameters: object) -> pl.DataFrame:
        """The rows of a named query."""
        from ..queries.catalogue import find_query

        named = find_query(name)
        return self.sql(named.sql, **named.bind({key: str(value) for key, value in parameters.items()}))

    @contextmanager
    def rows(
        self, query: str, parameters: Mapping[str, object], cancellable: Cancellable | None = None
    ) -> Iterator[Result]:
        """The same rows, to be fetched a piece at a time. The store is held until the exit."""
        from ..queries.running import answered

        self.session.store.describe()
        with (
            self.session.store.reading() as db,
            cancellable(db.interrupt) if cancellable else nullcontext(),
            answered(db, self.session.reading, query, parameters, self._mask(db)) as result,
        ):
            yield result

    def export(self, folder: str | PathLike[str]) -> dict[str, int]:
        """Write the tables as Parquet, and return how many rows each has."""
        from ..queries.export import exported_tables
        from ..queries.running import narrow_to
        from ..reports.export import check_destination, write_tables

        check_destination(Path(folder))
        with self.session.store.reading() as db:
            narrow_to(db, replace(self.session.reading, zone=UTC))
            return write_tables(exported_tables(db, self._mask(db)), Path(folder))

    def close(self) -> None:
        self.session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _mask(self, db: Connection) -> Mask | None:
        return self._redacting(db)().rows if self.session.plan.request.redact else None

    def _redacting(self, db: Connection, more_hosts: Collection[str] = ()) -> Callable[[], "Redactor"]:
        return partial(redactor, self.session.rules, [*self.session.hosts(db), *more_hosts])
