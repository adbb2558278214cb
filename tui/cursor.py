"""The one cursor that drives all panes, and the lines loaded around it."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from ..store.frames import Connection
from .data.axis import Key
from .data.events import Events
from .data.incidents import Case
from .data.pages import Page, Row, includes, read_around, read_page
from .data.reader import Reader
from .data.search import Filter

_MARGIN = 100
"""The next page is fetched when fewer rows than this are left."""
_MOST_ROWS = 2_000


@dataclass(frozen=True)
class Listing:
    """Which lines are listed, and how."""

    events: Events
    filters: tuple[Filter, ...] = ()
    narrowing: Case | None = None
    """To one incident. Unlike a filter, it gives way when the reader goes elsewhere."""
    fold: bool = True

    @property
    def filtered(self) -> Events:
        events = self.events
        for each in self.filters:
            events = events.where(each.condition)
        return events

    @property
    def listed(self) -> Events:
        return self.narrowing.narrow(self.filtered) if self.narrowing else self.filtered

    def showing(self, db: Connection, key: Key) -> "Listing":
        """This listing, less whatever hides the event."""
        listing = self
        if listing.filters and not includes(db, listing.filtered, key):
            listing = replace(listing, filters=())
        if listing.narrowing and not includes(db, listing.listed, key):
            listing = replace(listing, narrowing=None)
        return listing


class Cursor:
    """Its state changes only when a read has succeeded, so a cancelled or failed move leaves it where it was."""

    def __init__(self, read: Reader) -> None:
        self._read = read
        self.listing: Listing | None = None
        self.rows: list[Row] = []
        self.index = 0
        self.key = Key(0, 0)
        """Where it is, also while a filter leaves no row there."""
        self._exhausted = {True: True, False: True}

    @property
    def row(self) -> Row | None:
        return self.rows[self.index] if self.rows else None

    @property
    def at_end(self) -> bool:
        return self._exhausted[True] and self.index >= len(self.rows) - 1

    async def place(self, listing: Listing, key: Key, *, reveal: bool = False) -> None:
        """Go to the first listed row at or after a key. To `reveal` is to lift what hides that very event."""
        if self._holds(listing, key):
            self._select(self._index_of(key))
        else:
            await self.load(listing, key, reveal=reveal)

    async def load(self, listing: Listing, key: Key, *, reveal: bool = False) -> None:
        """The same, with the rows read afresh."""
        self._adopt(key, *await self._read(partial(_around, listing, key, reveal)))

    async def seek(self, listing: Listing, find: Callable[[Connection], Key | None]) -> bool:
        """Go to the event that a query finds, if it finds one. One read does both: opening a store takes a while."""

        def read(db: Connection) -> tuple[Key | None, tuple[Listing, Page, Page] | None]:
            key = find(db)
            return key, _around(listing, key, True, db) if key and not self._holds(listing, key) else None

        key, pages = await self._read(read)
        if key and pages:
            self._adopt(key, *pages)
        elif key:
            await self.place(listing, key, reveal=True)
        return key is not None

    async def step(self, rows: int) -> None:
        while not 0 <= self.index + rows < len(self.rows) and not self._exhausted[rows > 0]:
            await self._extend(forward=rows > 0)
        self.step_among_loaded(rows)

    def step_among_loaded(self, rows: int) -> None:
        self._select(self.index + rows)

    @property
    def running_out(self) -> list[bool]:
        """The ways, True for forward, in which few rows are loaded and more exist."""
        left = {True: len(self.rows) - self.index, False: self.index}
        return [forward for forward in left if left[forward] < _MARGIN and not self._exhausted[forward]]

    async def read_ahead(self) -> None:
        while self.running_out:
            await self._extend(forward=self.running_out[0])

    async def _extend(self, *, forward: bool) -> None:
        listing, rows = self.listing, self.rows
        assert listing
        edge = rows[-1].last if forward else rows[0].key
        page = await self._read(lambda db: read_page(db, listing.listed, edge, forward=forward, fold=listing.fold))
        if self.rows is not rows:
            return
        self._exhausted[forward] = page.exhausted
        self.rows = _joined(rows, page.rows) if forward else _joined(page.rows, rows)
        index = self._index_of(self.key)
        if index > _MOST_ROWS // 2:
            self.rows, self._exhausted[False] = self.rows[index - _MOST_ROWS // 2 :], False
        if len(self.rows) > _MOST_ROWS:
            self.rows, self._exhausted[True] = self.rows[:_MOST_ROWS], False
        self.index = self._index_of(self.key)

    def _adopt(self, key: Key, listing: Listing, before: Page, after: Page) -> None:
        self.listing, self.rows, self.key = listing, _joined(before.rows, after.rows), key
        self._exhausted = {True: after.exhausted, False: before.exhausted}
        self._select(self._index_of(after.rows[0].key) if after.rows else len(self.rows) - 1)

    def _holds(self, listing: Listing, key: Key) -> bool:
        return listing == self.listing and any(key in (row.key, row.last) for row in self.rows)

    def _index_of(self, key: Key) -> int:
        return max(0, bisect_right(self.rows, key, key=lambda row: row.key) - 1)

    def _select(self, index: int) -> None:
        self.index = max(0, min(index, len(self.rows) - 1))
        if self.row:
            self.key = self.row.key


def _around(listing: Listing, key: Key, reveal: bool, db: Connection) -> tuple[Listing, Page, Page]:
    if reveal:
        listing = listing.showing(db, key)
    return listing, *read_around(db, listing.listed, key, fold=listing.fold)


def _joined(earlier: list[Row], later: list[Row]) -> list[Row]:
    """Repeats that lie across the seam of two pages are one row."""
    if earlier and later and earlier[-1].likeness == later[0].likeness:
        return [*earlier[:-1], earlier[-1].joined(later[0]), *later[1:]]
    return earlier + later
