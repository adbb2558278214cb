"""Questions about the whole store, asked a slice at a time, so that a writer gets its turn in between."""

import asyncio
from functools import partial

import polars as pl

from ...store.frames import Connection
from .axis import Axis
from .events import Events
from .lanes import NO_COUNTS, count_cells
from .reader import Reader
from .search import Hits, add_hits, count_hits

_SLICE = 1_000_000


class Summary:
    """The whole store counted once, by lane and grain. The overview and every wide zoom are sums of it."""

    def __init__(self, read: Reader, grouping: str) -> None:
        self._read = read
        self._grouping = grouping
        self._slices: dict[tuple[int, ...], pl.DataFrame] = {}
        self._lock = asyncio.Lock()

    async def counts(self, events: Events) -> pl.DataFrame:
        """Only slices not seen before are read: after a cancelled call the rest, after new lines the last."""
        axis = events.axis
        wanted = [(first_id, last_id, axis.grain, axis.offset) for first_id, last_id in _slices(axis)]
        async with self._lock:
            for key in wanted:
                if key not in self._slices:
                    self._slices[key] = await self._read(partial(self._count, events, key[0], key[1]))
            self._slices = {key: self._slices[key] for key in wanted}
            return pl.concat([NO_COUNTS, *self._slices.values()], rechunk=False)

    def _count(self, events: Events, first_id: int, last_id: int, db: Connection) -> pl.DataFrame:
        return count_cells(db, events, events.with_ids(first_id, last_id), self._grouping, events.axis.grain)


async def all_hits(read: Reader, events: Events) -> Hits:
    hits = Hits(0, [])
    for first_id, last_id in _slices(events.axis):
        hits = add_hits(hits, await read(partial(count_hits, events=events, first_id=first_id, last_id=last_id)))
    return hits


def _slices(axis: Axis) -> list[tuple[int, int]]:
    starts = range(axis.first_id, axis.last_id + 1, _SLICE)
    return [(start, min(start + _SLICE - 1, axis.last_id)) for start in starts]
