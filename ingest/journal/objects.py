"""Finding the entries of a journal file. Nothing that the file says is trusted before it is checked."""

import mmap
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .columns import LAST_MICROSECOND
from .header import HEADER_BYTES, Header

Offsets = NDArray[np.int64]
Mask = NDArray[np.bool_]

DATA, ENTRY, ENTRY_ARRAY = 1, 3, 6
_OBJECT_HEADER, _ARRAY_HEADER, _ENTRY_HEADER = 16, 24, 64
_MOST_FIELDS = 1 << 16  # journald takes 1,024.
SLICE_ENTRIES = 40_000
_SCAN_BYTES = 32 << 20
_MOST_OBJECTS_OF_AN_ENTRY = 4096


class Objects:
    """Every object starts on 8 bytes, with a word of type and flags and a word of size."""

    def __init__(self, mapped: mmap.mmap, header: Header) -> None:
        self.mapped = mapped
        self.header = header
        self.size = len(mapped)
        self.words = np.frombuffer(mapped, "<i8", self.size // 8)
        self._half_words = np.frombuffer(mapped, "<u4", self.size // 4)
        self.data_header = 72 if header.compact else 64
        self._item_bytes = 4 if header.compact else 16

    def release(self) -> None:
        """Mapped pages count as this process's memory until they are given back."""
        self.mapped.madvise(mmap.MADV_DONTNEED)

    def word(self, offsets: Offsets, index: int) -> Offsets:
        return self.words[(offsets >> 3) + index]

    def ends(self, offsets: Offsets, kind: int, least_size: int) -> Offsets:
        """Where each object ends, or 0 if there is no whole object of this kind."""
        inside = (offsets >= HEADER_BYTES) & (offsets <= self.size - least_size) & (offsets & 7 == 0)
        offsets = np.where(inside, offsets, 0)
        sizes = self.word(offsets, 1)
        whole = inside & (self.word(offsets, 0) & ~0x700 == kind) & (sizes >= least_size)
        return np.where(whole & (sizes <= self.size - offsets), offsets + sizes, 0)

    def listed_entries(self, after: int) -> Iterator[Offsets]:
        """The entries that the chain of entry arrays lists past an offset, up to the chain's end or first fault."""
        for listed in self._entry_arrays():
            for start in range(0, len(listed), SLICE_ENTRIES):
                part = listed[start : start + SLICE_ENTRIES]
                if 0 < part[-1] <= after:
                    continue
                offsets = part[np.argmax((part > after) | (part == 0)) :].astype(np.int64)
                sound = self._are_entries(offsets) & (np.diff(offsets, prepend=after) > 0)
                count = len(offsets) if sound.all() else int(np.argmin(sound))
                if count:
                    yield offsets[:count]
                if count < len(offsets):
                    return
                after = int(offsets[-1])

    def found_entries(self, after: int) -> Iterator[Offsets]:
        """Whatever looks like an entry past an offset. A logged value can imitate one, so this is for damage only."""
        for start in range(after + 8 & ~7, self.size, _SCAN_BYTES):
            offsets = start + 8 * np.flatnonzero(self.words[start // 8 : (start + _SCAN_BYTES) // 8] == ENTRY)
            offsets = offsets[self._are_entries(offsets)]
            self.release()
            for first in range(0, len(offsets), SLICE_ENTRIES):
                yield offsets[first : first + SLICE_ENTRIES]

    def has_unlisted_entry(self, after: int) -> bool:
        """Whether the objects past the last listed entry lead to another, as they may after a crash."""
        # journald shortens a file that it archives, and touching a mapped page past the end kills the process.
        last_start = min(self.size, self.mapped.size()) - _OBJECT_HEADER
        offset = after or self.header.size
        for _ in range(_MOST_OBJECTS_OF_AN_ENTRY):
            if not HEADER_BYTES <= offset <= last_start or self.words[offset // 8 + 1] < _OBJECT_HEADER:
                return False
            if offset > after and self.words[offset // 8] == ENTRY:
                # In an active file it has been listed in the meantime, and waits for the next read.
                return next(self.listed_entries(after), None) is None
            offset += int(self.words[offset // 8 + 1]) + 7 & ~7
        return False

    def field_counts(self, offsets: Offsets) -> Offsets:
        return (self.word(offsets, 1) - _ENTRY_HEADER) // self._item_bytes

    def fields(self, offsets: Offsets, counts: Offsets) -> Offsets:
        """The offset of each field's data object, entry after entry."""
        starts = np.cumsum(counts) - counts
        source, unit = (self._half_words, 4) if self.header.compact else (self.words, 8)
        step = self._item_bytes // unit
        places = np.repeat((offsets + _ENTRY_HEADER) // unit - step * starts, counts)
        places += np.arange(0, step * len(places), step)
        return source[places]

    def openings(self, offsets: Offsets) -> Offsets:
        """The first 8 bytes of each field, or 0 where its object is compressed or is no data object."""
        places = offsets >> 3
        openings: Offsets = self.words.take(places + self.data_header // 8, mode="clip")
        openings[self.words.take(places, mode="clip") != DATA] = 0
        return openings

    def _are_entries(self, offsets: Offsets) -> Mask:
        ends = self.ends(offsets, ENTRY, _ENTRY_HEADER + self._item_bytes)
        sound: Mask = (ends > 0) & (ends - offsets <= _ENTRY_HEADER + _MOST_FIELDS * self._item_bytes)
        realtime = self.word(np.where(sound, offsets, 0), 3)
        sound &= (realtime > 0) & (realtime <= LAST_MICROSECOND)
        # An entry is written in order, so a last item of zero is a write that did not finish.
        last_item = np.where(sound, ends - self._item_bytes, 0)
        sound &= self._half_words[last_item >> 2] != 0
        return without_overlaps(offsets, ends, sound)

    def _entry_arrays(self) -> Iterator[NDArray[np.integer]]:
        offset, end = self.header.first_entry_array, 0
        while end <= offset < self.size and (end := int(self.ends(np.array([offset]), ENTRY_ARRAY, _ARRAY_HEADER)[0])):
            start = offset + _ARRAY_HEADER
            yield self._half_words[start // 4 : end // 4] if self.header.compact else self.words[start // 8 : end // 8]
            offset = int(self.words[offset // 8 + 2])


def without_overlaps(offsets: Offsets, ends: Offsets, sound: Mask) -> Mask:
    """`sound` less each object that runs into the next sound one. This keeps all work within the file's size."""
    kept = np.flatnonzero(sound)
    sound[kept[:-1][ends[kept[:-1]] > offsets[kept[1:]]]] = False
    return sound
