"""Reading only the wanted fields of JSON lines. Knowing their names, a JSON reader need not build the others."""

import polars as pl

from ...common.columns import beside, kinds_in
from ..batch import Batch, as_entries
from .columns import ADDRESS_FIELDS, SENDER_FIELDS, address_columns, sender_columns

LEAST_LINES = 1000
_MAY_NOT_BE_PLAIN = r':\[|:\{|null|":[ \t0-9tf-]|"[ \t]:|\\u[dD]'
"""Values that are no strings, any spelling but journalctl's, and surrogates, which may lack a half."""
_LONGEST_LINE = 4096
"""The reader recurses into whatever is nested, and a line this short cannot nest too deep for it."""


def read_wanted(chunk: bytes, lines: pl.DataFrame, wanted: frozenset[str]) -> tuple[list[Batch], pl.DataFrame]:
    """The entries that are plain objects of strings, among a chunk's lines of one object each, and the other lines."""
    text = lines["text"]
    plain = ~text.str.contains(_MAY_NOT_BE_PLAIN) & (text.str.len_bytes() <= _LONGEST_LINE)
    if plain.sum() < LEAST_LINES:
        return [], lines
    if not plain.all():
        chunk = text.filter(plain).str.join("\n").cast(pl.Binary).item()
    shared = sorted({*SENDER_FIELDS, *wanted} - {"MESSAGE", *ADDRESS_FIELDS})
    try:
        fields = pl.read_ndjson(chunk, schema=dict.fromkeys(("MESSAGE", *ADDRESS_FIELDS, *shared), pl.String))
    except pl.exceptions.ComputeError:
        return [], lines
    addresses = address_columns(fields)
    if fields.height != plain.sum() or addresses["ts"].has_nulls():
        return [], lines
    sets = fields.select(shared).with_columns(
        pl.col("_BOOT_ID").fill_null(addresses["boot_id"]), __SEQNUM_ID=addresses["seqnum_id"]
    )
    firsts, field_set = kinds_in(sets.hash_rows())
    entries = beside(addresses.drop("boot_id"), sender_columns(sets[firsts])[field_set]).with_columns(
        lines["line"].filter(plain), message=fields["MESSAGE"], field_set=field_set
    )
    return [Batch(as_entries(entries), sets[firsts].to_struct().struct.json_encode())], lines.filter(~plain)
