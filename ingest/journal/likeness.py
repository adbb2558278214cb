"""Which entries of a journal file have the same wanted fields, told by their offsets alone.

A file stores each value once. So one entry of each kind is decoded, and of the others only the message.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from ...common.columns import kinds_in
from .columns import SENDER_FIELDS
from .objects import Mask, Objects, Offsets

_MESSAGE = int.from_bytes(b"MESSAGE=", "little")
_MIXER = -0x61C8864680B583EB
_TABLE_BITS = 16
_SHORTEST_NAME = 3
_BLOCK = 2048
"""The fields of so many entries stay in the processor's cache from one step to the next."""


class Kinds(NamedTuple):
    examples: Offsets
    """The position of the first entry of each kind, ascending."""
    kinds: Offsets
    """For each entry, the index of its kind's example."""
    told: Mask
    """The entries whose message is in `messages`. Any other has that of its example."""
    messages: Offsets


def kinds_of(objects: Objects, offsets: Offsets, wanted: frozenset[str]) -> Kinds:
    blocks = (_keys(objects, offsets[start : start + _BLOCK], wanted) for start in range(0, len(offsets), _BLOCK))
    sums, told, messages = map(np.concatenate, zip(*blocks, strict=True))
    examples, kinds = kinds_in(pl.Series(sums))
    return Kinds(examples.to_numpy(), kinds.to_numpy(), told, messages)


def _keys(objects: Objects, offsets: Offsets, wanted: frozenset[str]) -> tuple[Offsets, Mask, Offsets]:
    """A number for each entry that is equal within a kind, and the `told` and `messages` of Kinds."""
    counts = objects.field_counts(offsets)
    starts, items = np.cumsum(counts) - counts, objects.fields(offsets, counts)
    openings = objects.openings(items)
    messages = np.flatnonzero(openings == _MESSAGE)
    owners = np.searchsorted(starts, messages, "right") - 1
    told = np.bincount(owners, minlength=len(offsets)) == 1
    messages = messages[told[owners]]
    by_name, by_start = _tables(wanted)
    telling = by_name[_slot(openings)] | by_start[_slot(openings << 32)]
    telling[messages] = False
    weights = items.astype(np.int64) * _MIXER
    weights *= weights >> 29
    weights *= telling
    boots = objects.word(offsets, 5)
    # The sums wrap around.
    return np.add.reduceat(weights, starts) + boots + told, told, items[messages]


def _slot(words: Offsets) -> Offsets:
    return (words * _MIXER >> 64 - _TABLE_BITS) & (1 << _TABLE_BITS) - 1


@cache
def _tables(wanted: frozenset[str]) -> tuple[Mask, Mask]:
    """Whether a field may be wanted, by its first 8 bytes, or for a short name its first 4. One that is unread may."""
    by_name, by_start = np.zeros((2, 1 << _TABLE_BITS), bool)
    by_name[0] = True
    for name in (*SENDER_FIELDS, "MESSAGE", *wanted):
        opening = f"{name}=".encode()[:8]
        word = np.frombuffer(opening.ljust(8), "<i8")
        if len(name) < _SHORTEST_NAME:
            by_name[:] = True
        elif len(opening) < 8:
            by_start[_slot(word << 32)] = True
        else:
            by_name[_slot(word)] = True
    return by_name, by_start
