"""DuckDB's share of the memory. Past it, a throwaway store and large queries spill to the temporary folder."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

WHOLE_MEGABYTES = 320
SMALL_MEGABYTES = max(64, 32 * (os.cpu_count() or 1))
"""Between batches, and beside an analysis. DuckDB would fill a larger share with what it has just written."""
MOST_FOR_A_SMALL_SHARE = 3_000_000
"""With more entries, an analysis in DuckDB's smaller share would only run short and start again."""


class Share:
    def __init__(self, apply: Callable[[str], None]) -> None:
        self._apply = apply
        self._given = os.environ.get("JOURNAL_SCAN_MEMORY")
        self._small, self._is_small = SMALL_MEGABYTES, False

    @property
    def limit(self) -> str:
        return self._given or f"{self._small if self._is_small else WHOLE_MEGABYTES}MB"

    @contextmanager
    def small(self) -> Iterator[None]:
        self._set(is_small=True)
        try:
            yield
        finally:
            self._set(is_small=False)

    def shed(self) -> None:
        self._set(is_small=True)
        self._set(is_small=False)

    def grow(self) -> bool:
        """The small share proved too small, and stays larger. False if there is no more to give."""
        if self._given or self._small >= WHOLE_MEGABYTES:
            return False
        self._small = self._small * 5 // 2
        return True

    def _set(self, *, is_small: bool) -> None:
        before, self._is_small = self.limit, is_small and self._small < WHOLE_MEGABYTES
        if self.limit != before:
            self._apply(self.limit)
