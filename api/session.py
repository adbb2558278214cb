"""From a request to a store that is loaded and diagnosed, and keeping it so."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, ExitStack
from copy import copy
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from ..analysis.loading.batches import Loaded, Progress, analyse, load
from ..analysis.loading.pruning import prune
from ..analysis.loading.state import clear_state, load_state
from ..analysis.rulebook import Given, Rulebook, choose_rules, remembered
from ..errors import StoreWriteError
from ..ingest.feeds import Feed, LocalFeed, NamedFeed
from ..ingest.sources import Found
from ..queries.coverage import stored_hosts
from ..queries.scope import Reading
from ..rules.model import RuleSet
from ..store.database import Store
from ..store.fleet import names_a_fleet
from ..store.frames import Connection, read_meta, write_meta
from ..store.ledger import Ledger
from ..store.share import MOST_FOR_A_SMALL_SHARE
from ..store.sources import source_records
from . import scoping, summary
from .plan import Plan, make_plan, wanted_fields
from .request import Purpose, Request
from .retention import pruning_cutoff, range_to_read, refill_since
from .schedule import Schedule

if TYPE_CHECKING:
    from ..reports.redaction import Redactor

_CLOCK_MARGIN = timedelta(seconds=2)
"""File times are coarser than the clock, so a read is dated a little early."""


class Session:
    is_fleet = False

    def __init__(self, plan: Plan, store: Store, rulebook: Rulebook, feed: Feed | None) -> None:
        self.plan, self.store, self.rules = plan, store, rulebook.rules
        self.reading = Reading(plan.scope, UTC if plan.request.utc else plan.zone)
        self.added = 0
        """Entries that this session stored."""
        self.pruned = 0
        self._rulebook, self._feed, self._schedule = rulebook, feed, Schedule()
        self._named: dict[str, int] = {}
        self._warnings: dict[str, None] = {}
        self._blind = False
        self._described_id = 0
        self._grows = bool(plan.store) or plan.purpose is Purpose.WATCH
        self._read_at_key = "local_read_at" if plan.local else "named_read_at"
        with store.reading() as db:
            moment = read_meta(db, self._read_at_key)
        self._read_at = datetime.fromisoformat(moment) if moment else None

    @property
    def ended(self) -> bool:
        """Every source is a pipe that has been closed, and all that came has been judged."""
        return bool(self._feed and self._feed.ended and not self._schedule.put_off_until)

    def start(self, progress: Progress | None) -> None:
        """The first read. The clock and the state files may have moved on, though no line came."""
        now = datetime.now(UTC) if self.plan.local else None
        try:
            self._catch_up(now, progress, due=bool(now or self.plan.state_dir), first=True)
        except StoreWriteError as error:
            if self._feed or self.plan.request.rules or self.plan.state_dir:
                raise
            self._warnings[f"{error} It is read as it stands, so its findings may be behind its entries."] = None
            self._blind = True
        self._describe(check_filters=True)

    def refresh(self, now: datetime | None = None, progress: Progress | None = None) -> bool:
        """Take in what is new, and say whether anything was. Cheap when nothing is.

        With `now`, a line that should have come by then counts as absent, though the log has not got there.
        """
        self._grows = True
        due = self._schedule.is_due(now, ended=bool(self._feed and self._feed.ended))
        if changed := self._catch_up(now, progress, due=due, first=False):
            self._describe(check_filters=self.plan.purpose is not Purpose.WATCH)
        return changed

    def seen_with(self, **filters: Any) -> Self:
        """The same store with these filters of its request changed. It is for reading, and is not to be closed."""
        view, request = copy(self), replace(self.plan.request, **filters)
        scope = scoping.requested_scope(request, self.plan.zone, local=self.plan.local)
        view.plan, view.reading = replace(self.plan, request=request), replace(self.reading, scope=scope)
        view._describe(check_filters=True)
        return view

    def redactor(self) -> "Redactor":
        with self.store.reading() as db:
            return redactor(self.rules, self.hosts(db))

    def holding(self, incident: int) -> AbstractContextManager[Connection]:
        """A connection that sees all of this incident."""
        return self.store.reading()

    def hosts(self, db: Connection) -> list[str]:
        """The names that redaction must know."""
        return stored_hosts(db)

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _catch_up(self, now: datetime | None, progress: Progress | None, *, due: bool, first: bool) -> bool:
        started = datetime.now(UTC) - _CLOCK_MARGIN
        with ExitStack() as scratch:
            found = self._feed.find(scratch, self._read_at) if self._feed else Found()
            self._warnings |= dict.fromkeys(found.warnings)
            self._blind |= found.blind
            # With nothing to write, no lock is taken: the store may be on a read-only disk, or being filled.
            if not (due or ((first or found.sources) if self._feed else self._is_behind())):
                changed = not self._feed and self._has_grown()
            else:
                with self.store.advancing():
                    due |= self._rulebook.apply(self.store)
                    # Other threads may be asking questions of a store that is refreshed, but not of a watch's.
                    alone = first or self.plan.purpose is Purpose.WATCH
                    loaded = self._load(found, progress, frugal=alone)
                    can_wait = not due and (found.more or not (first or loaded.eventful))
                    if self.plan.purpose is Purpose.WATCH and can_wait and loaded.changed and self._schedule.put_off():
                        changed = False
                    else:
                        changed = self._analyse(now, started, due=due, loaded=loaded, alone=alone)
                        if changed and not first:
                            self.store.tidy()
                        changed = changed or (self._has_grown() and not self._schedule.put_off_until)
        if self._feed:
            self._feed.acknowledge()
        return changed

    def _is_behind(self) -> bool:
        with self.store.reading() as db:
            unfinished = Ledger.load(db).unanalysed_from is not None and not self.store.is_advancing()
            return unfinished or not self._rulebook.is_applied(db)

    def _has_grown(self) -> bool:
        """As it does when another process adds to it."""
        with self.store.reading() as db:
            return Ledger.load(db).next_id != self._described_id

    def _load(self, found: Found, progress: Progress | None, *, frugal: bool) -> Loaded:
        since, until = range_to_read(self.plan, self._read_at)
        sources = [source for source in found.sources if source.may_overlap(since, until)]
        wanted = wanted_fields(self.plan, self.rules)
        loaded = load(
            self.store,
            self.rules,
            sources,
            refill_since=refill_since(self.plan),
            progress=progress,
            wanted=wanted,
            frugal=frugal,
        )
        self._named |= loaded.records
        self.added += loaded.added
        return loaded

    def _analyse(self, now: datetime | None, started: datetime, *, due: bool, loaded: Loaded, alone: bool) -> bool:
        """False if there was nothing to do."""
        if not (due or loaded.changed):
            with self.store.reading() as db:
                if not pruning_cutoff(db, self.plan) and Ledger.load(db).unanalysed_from is None:
                    return False
        rewrite = partial(self._rewrite, now, started, has_news=loaded.changed)
        self.pruned += self.store.rewrite(rewrite, frugal=alone and loaded.held <= MOST_FOR_A_SMALL_SHARE)
        self._read_at = started
        return True

    def _rewrite(self, now: datetime | None, started: datetime, db: Connection, *, has_news: bool) -> int:
        """Returns how many entries were pruned."""
        plan = self.plan
        pruned = prune(db, cutoff) if (cutoff := pruning_cutoff(db, plan)) else 0
        if plan.state_dir:
            self._warnings |= dict.fromkeys(load_state(db, plan.state_dir))
        elif has_news and plan.store:
            clear_state(db)  # A snapshot that is older than the log would contradict it.
        self._schedule = Schedule(deadline=analyse(db, self.rules, now, grows=self._grows))
        if self._feed and plan.store:
            write_meta(db, self._read_at_key, started.isoformat())
        return pruned

    def _describe(self, *, check_filters: bool) -> None:
        plan, scope = self.plan, self.reading.scope
        with self.store.reading() as db:
            self._described_id = Ledger.load(db).next_id
            scope = scoping.resolved(db, plan.request, scope)
            records = summary.sources_in_view(source_records(db), self._named, scope)
            unmatched = scoping.unmatched(db, plan.request, scope) if check_filters else []
            empty = [] if plan.purpose is Purpose.WATCH else scoping.emptiness(db, scope)
        # In a watch, names change at each rotation, which would make old notes new.
        notes = summary.source_warnings(records, plan.clock, named=plan.purpose is not Purpose.WATCH)
        self.reading = Reading(
            scope=scope,
            zone=self.reading.zone,
            sources=summary.summaries(records),
            warnings=[*plan.warnings, *self._warnings, *notes, *unmatched],
            blind=self._blind,
            unmatched=empty or unmatched,
            arguments=scoping.arguments(plan.request, scope),
            lasting=plan.store is not None,
        )


def redactor(rules: RuleSet, hosts: Iterable[str]) -> "Redactor":
    from .redacting import redactor_for

    return redactor_for(rules, hosts)


def open_session(
    request: Request,
    *,
    purpose: Purpose = Purpose.READ,
    keep: timedelta | None = None,
    progress: Progress | None = None,
    rules: RuleSet | None = None,
) -> Session:
    """`rules` is for a throwaway store that must be judged as another was."""
    plan = make_plan(request, purpose, keep)
    if any(map(names_a_fleet, plan.names)):
        from .fleet.reading import open_fleet

        return open_fleet(plan)
    try:
        return _started(plan, rules, progress)
    except StoreWriteError as error:
        # A full disk may be the very incident, and must not stop its diagnosis.
        if not (plan.uses_default_store and purpose is Purpose.READ):
            raise
        warning = f"{error} This scan went into a throwaway store, so it knows no earlier one."
        return _started(replace(plan, store=None, warnings=(warning,)), rules, progress)


def _started(plan: Plan, rules: RuleSet | None, progress: Progress | None) -> Session:
    feed: Feed | None = None
    if plan.local:
        feed = LocalFeed(plan.clock)
    elif plan.names:
        feed = NamedFeed(plan.names, plan.clock, plan.store, plan.labels, live=plan.purpose is Purpose.WATCH)
    store = Store.lasting(plan.store, create=feed is not None) if plan.store else Store.throwaway(for_a_log=True)
    try:
        with store.reading() as db:
            paths = plan.request.rules
            rulebook = Rulebook(rules, Given()) if rules else choose_rules(paths, remembered(db), adding=bool(feed))
            if plan.store and (unknown := rulebook.unknown_to(db)):
                lost = (
                    f"The store had findings of {', '.join(unknown)}, but not the rules. Name them once with --rules."
                )
                plan = replace(plan, warnings=(*plan.warnings, lost))
            session = Session(plan, store, rulebook, feed)
        session.start(progress)
    except BaseException:
        store.close()
        raise
    return session
