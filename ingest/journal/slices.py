"""Entries of a journal file to batches, a bounded slice at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import pyarrow as pa

from ...common.columns import TIMESTAMP
from ...errors import SourceError
from ..batch import Batch, Wanted
from ..limits import MAX_VALUE_BYTES
from .assembly import assemble
from .fields import Fields, as_text, decode_values, overwrite, spread, valid_names
from .likeness import kinds_of
from .objects import SLICE_ENTRIES, Objects, Offsets
from .payloads import OverBudgetError, read_payloads

_LEAST_BY_KIND = 1000
_SLICE_FIELDS = 640_000
"""Where all are decoded."""
_SLICE_BYTES = 2 * MAX_VALUE_BYTES
"""Of all fields, decompressed, and counted again for each entry that has them."""


@dataclass(frozen=True)
class Slice:
    batch: Batch
    """Its lines count from 1."""
    last_offset: int
    incomplete: int
    """How many of its entries lack a field that was damaged."""


def read_slices(objects: Objects, runs: Iterable[Offsets], wanted: Wanted) -> Iterator[Slice]:
    """The entries at runs of offsets. Short runs are joined: a file opens with many, and each batch has its price."""
    waiting = np.empty(0, np.int64)
    for run in runs:
        waiting = np.concatenate([waiting, run])
        if len(waiting) >= SLICE_ENTRIES:
            yield from _read_within_budget(objects, waiting[:SLICE_ENTRIES], wanted)
            waiting = waiting[SLICE_ENTRIES:]
    yield from _read_within_budget(objects, waiting, wanted)


def _read_within_budget(objects: Objects, offsets: Offsets, wanted: Wanted) -> Iterator[Slice]:
    fields = _SLICE_FIELDS if wanted is None else 3 * _SLICE_FIELDS
    size = max(1, int(np.searchsorted(np.cumsum(objects.field_counts(offsets)), fields, "right")))
    while len(offsets):
        try:
            done = _read_by_kind(objects, offsets[:size], wanted) or _read_slice(objects, offsets[:size], wanted)
        except OverBudgetError:
            if size == 1:
                raise SourceError(f"an entry is larger than the limit of {_SLICE_BYTES >> 20} MiB") from None
            size = max(1, min(size, len(offsets)) // 4)
            continue
        finally:
            objects.release()
        offsets = offsets[size:]
        if done:
            yield done


def _read_by_kind(objects: Objects, offsets: Offsets, wanted: Wanted) -> Slice | None:
    """None where that would save nothing, or where there is damage to account for."""
    if wanted is None or len(offsets) < _LEAST_BY_KIND:
        return None
    found = kinds_of(objects, offsets, wanted)
    examples = _read_slice(objects, offsets[found.examples], wanted) if 2 * len(found.examples) < len(offsets) else None
    if not examples or examples.incomplete or examples.batch.entries.height < len(found.examples):
        return None
    distinct, indices = _distinct(found.messages)
    payloads = read_payloads(objects, distinct, _SLICE_BYTES)
    if not payloads.bin.starts_with(b"MESSAGE=").all():
        return None
    told = as_text(payloads).str.strip_prefix("MESSAGE=").gather(indices)
    entries = examples.batch.entries[found.kinds].with_columns(
        *_addresses(objects, offsets).select("seqnum", "ts", "monotonic", "xor_hash"),
        line=pl.int_range(1, pl.len() + 1),
        message=pl.coalesce(spread(told, pl.Series(np.flatnonzero(found.told)), len(offsets)), "message"),
    )
    if entries["message"].str.len_bytes().cast(pl.Int64).sum() > _SLICE_BYTES:
        raise OverBudgetError
    return Slice(replace(examples.batch, entries=entries), int(offsets[-1]), 0)


def _read_slice(objects: Objects, offsets: Offsets, wanted: Wanted) -> Slice | None:
    counts = objects.field_counts(offsets)
    distinct, indices = _distinct(objects.fields(offsets, counts))
    payloads = read_payloads(objects, distinct, _SLICE_BYTES)
    if payloads.bin.size().to_numpy()[indices].sum() > _SLICE_BYTES:
        raise OverBudgetError
    pairs = _pairs(payloads)
    incomplete = 0
    if pairs["value"].has_nulls():
        readable = pairs["value"].is_not_null().to_numpy()[indices]
        left = np.add.reduceat(readable, np.cumsum(counts) - counts, dtype=np.int64)
        # With most of its fields gone it is a ruin, or was never an entry.
        kept = 2 * left > counts
        incomplete = int((kept & (left < counts)).sum())
        indices, offsets, counts = indices[readable & np.repeat(kept, counts)], offsets[kept], left[kept]
    if not len(offsets):
        return None
    items = pl.DataFrame({"row": np.repeat(np.arange(len(offsets), dtype=np.uint32), counts), "pair": indices})
    lines = pl.int_range(1, len(offsets) + 1, eager=True)
    batch = assemble(lines, Fields(pairs, items), _addresses(objects, offsets), wanted)
    return Slice(batch, int(offsets[-1]), incomplete)


def _distinct(offsets: Offsets) -> tuple[Offsets, Offsets]:
    """As `np.unique` with its inverse, but it sorts only the distinct ones."""
    encoded = pa.array(offsets).dictionary_encode()
    distinct = encoded.dictionary.to_numpy().astype(np.int64)
    order = np.argsort(distinct, kind="stable")
    ranks = np.empty(len(order), np.uint32)
    ranks[order] = np.arange(len(order))
    return distinct[order], ranks[encoded.indices.to_numpy()]


def _pairs(payloads: pl.Series) -> pl.DataFrame:
    """The value is null where a payload is no field."""
    text = as_text(payloads)
    pairs = text.str.splitn("=", 2).struct.rename_fields(["name", "value"]).struct.unnest()
    named = valid_names(pairs["name"])
    pairs = pairs.with_columns(pl.when(named).then("value"), base64=pl.lit(None, pl.String))
    altered = (named & pairs["value"].is_not_null() & (text.cast(pl.Binary) != payloads)).arg_true()
    if not len(altered):
        return pairs
    raw = [payload.partition(b"=")[2] for payload in payloads.gather(altered).to_list()]
    return overwrite(pairs, altered, decode_values(pl.Series(raw, dtype=pl.Binary)))


def _addresses(objects: Objects, offsets: Offsets) -> pl.DataFrame:
    boots = np.stack([objects.word(offsets, 5), objects.word(offsets, 6)], axis=1)
    changes = np.concatenate([[True], (boots[1:] != boots[:-1]).any(axis=1)])
    boot_ids = pl.Series([boot.tobytes().hex() for boot in boots[changes]])
    return pl.DataFrame(
        {
            "seqnum": objects.word(offsets, 2).view(np.uint64),
            "ts": pl.Series(objects.word(offsets, 3)).cast(TIMESTAMP),
            "monotonic": objects.word(offsets, 4),
            "boot_id": boot_ids.gather(np.cumsum(changes) - 1),
            "xor_hash": objects.word(offsets, 7).view(np.uint64),
        }
    ).with_columns(seqnum_id=pl.lit(objects.header.seqnum_id.hex()))
