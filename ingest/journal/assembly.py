"""Fields to a batch, alike for every form. What entries share is worked on once, not once per entry."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from ...common.columns import kinds_in
from ..batch import Batch, Wanted, as_entries, concatenate
from .columns import ADDRESS_FIELDS, SENDER_FIELDS, address_columns, sender_columns
from .fields import LEFT_OUT, Fields, spread, valid_names

_COLUMN_FIELDS = ("MESSAGE", *ADDRESS_FIELDS)
_SHARED, _UNWANTED, _OWN = range(len(_COLUMN_FIELDS), len(_COLUMN_FIELDS) + 3)
"""A pair's place: one of these three, or its index in _COLUMN_FIELDS."""
_ALWAYS_OWN = (
    "_SOURCE_REALTIME_TIMESTAMP", "_SOURCE_MONOTONIC_TIMESTAMP", "_SOURCE_BOOTTIME_TIMESTAMP",
    "SYSLOG_TIMESTAMP", "SYSLOG_RAW",
)  # fmt: skip
_FEW_VALUES = 32


def assemble(lines: pl.Series, fields: Fields, addresses: pl.DataFrame | None = None, wanted: Wanted = None) -> Batch:
    """The entries that start at these lines. `addresses` is for a form that holds them apart from the fields."""
    height = len(lines)
    pairs = fields.pairs.with_columns(place=_places(fields.pairs, height, wanted))
    items = fields.items.with_columns(place=pairs["place"].gather(fields.items["pair"]))
    columns, own = _take_columns(pairs, items.filter(~pl.col("place").is_between(_SHARED, _UNWANTED)), height)
    if addresses is None:
        addresses = address_columns(columns)
        odd = addresses.select(value="odd_cursor").with_row_index("row").drop_nulls()
        own = pl.concat([own, odd.with_columns(name=pl.lit("__CURSOR"))], how="diagonal")
    field_set, shared = _share(pairs, items, addresses.select(_BOOT_ID="boot_id", __SEQNUM_ID="seqnum_id"))
    sets = field_set.n_unique()
    senders = sender_columns(_first_values(shared, SENDER_FIELDS, sets))
    entries = addresses.drop("boot_id").with_columns(
        *senders.with_columns(_copied(pl.col(pl.String)))[field_set],
        line=lines,
        message=_copied(pl.lit(columns["MESSAGE"])),
        field_set=field_set,
        own_fields=_as_json(own, height),
    )
    return Batch(as_entries(entries), _as_json(shared, sets).fill_null("{}"), notes=_losses(pairs))


def merge(batches: Sequence[Batch]) -> Batch:
    """One batch, in the order of lines, from batches that each hold some lines of a source."""
    if len(batches) == 1:
        return batches[0]
    batch = concatenate(batches)
    return replace(batch, entries=batch.entries.sort("line", maintain_order=True))


def _copied(texts: pl.Expr) -> pl.Expr:
    """Strings that were picked from others hold on to the memory of them all."""
    return texts + ""


def _losses(pairs: pl.DataFrame) -> tuple[str, ...]:
    names = pairs["value"].filter(pairs["name"] == LEFT_OUT).unique().sort()
    return tuple(
        f"A value of {name} was too large to keep, and was left out of its entry. "
        + ("`coredumpctl dump` writes it." if name == "COREDUMP" else "`journalctl -o export` writes it.")
        for name in names.filter(valid_names(names))
    )


def _places(pairs: pl.DataFrame, height: int, wanted: Wanted) -> pl.Series:
    """A field with far more values than there are processes, such as a request id, would make every set unique."""
    name, places = pl.col("name"), {name: index for index, name in enumerate(_COLUMN_FIELDS)}
    if wanted is None:
        places |= dict.fromkeys(_ALWAYS_OWN, _OWN)
        others = pairs.filter(~name.is_in(list(places)))
    else:
        places = dict.fromkeys([*SENDER_FIELDS, *wanted], _SHARED) | places
        others = pairs.filter(name.is_in([*wanted - {*_COLUMN_FIELDS}, "_PID"])) if wanted else pairs.clear()
    values = dict(others.group_by("name").agg(pl.col("value").n_unique()).iter_rows()) if others.height else {}
    many = max(_FEW_VALUES, height // 100, 2 * values.get("_PID", 0))
    places |= {name: _OWN for name, count in values.items() if count > many and name not in SENDER_FIELDS}
    return pairs["name"].replace_strict(places, default=_SHARED if wanted is None else _UNWANTED, return_dtype=pl.UInt8)


def _take_columns(pairs: pl.DataFrame, items: pl.DataFrame, height: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A column for each of _COLUMN_FIELDS, and the fields that are left to each entry as its own."""
    columns = {}
    has_bytes = pairs["base64"].count() > 0
    by_place = items.partition_by("place", as_dict=True)
    left = [_looked_up(pairs, by_place.get((_OWN,), items.clear()))]
    for place, name in enumerate(_COLUMN_FIELDS):
        found = by_place.get((place,), items.clear())
        if has_bytes or found["row"].set_sorted().n_unique() < found.height:
            row = pl.col("row")
            beyond_column = (row == row.shift()) | pairs["base64"].is_not_null().gather(found["pair"])
            left.append(_looked_up(pairs, found.filter(row.is_in(row.filter(beyond_column).implode()))))
            found = found.filter(row.ne_missing(row.shift()))
        columns[name] = spread(pairs["value"].gather(found["pair"]), found["row"], height)
    own = _with_repeats_numbered(pl.concat(left))
    return pl.DataFrame(columns), own.filter(~pl.col("name").is_in(_COLUMN_FIELDS) | pl.col("base64").is_not_null())


def _share(pairs: pl.DataFrame, items: pl.DataFrame, implied: pl.DataFrame) -> tuple[pl.Series, pl.DataFrame]:
    """Each entry's set, and the fields of the sets, whose `row` is the set.

    `implied` has a column for each field that an entry's address gives it.
    """
    # JSON lists fields in a new order on each line, so a set is known by a sum. Sums wrap around.
    weights = pairs.select(
        pl.when(pl.col("place") == _SHARED).then(pl.struct("name", "value", "base64").hash()).otherwise(0)
    ).to_series()
    sums = _sums(items.select("row", weight=weights.gather(items["pair"])), implied.height)
    keys = implied.with_columns(weight=sums).hash_rows()
    field_set, shared = _sets_by_key(pairs, items, keys)
    repeated = shared.filter(_is_repeated())["name"].unique()
    if len(repeated):
        # The sum is blind to the order of a repeated field's values.
        values = items.filter(pairs["name"].is_in(repeated.implode()).gather(items["pair"]))
        values = values.select("row", name=pairs["name"].gather(values["pair"]), weight=weights.gather(values["pair"]))
        ordered = pl.struct("weight", pl.col("name").cum_count().over("row", "name")).hash()
        keys += _sums(values.with_columns(weight=ordered), implied.height).fill_null(0)
        field_set, shared = _sets_by_key(pairs, items, keys)
        shared = _with_repeats_numbered(shared)
    from_address = implied[keys.arg_unique()].with_row_index("row").unpivot(index="row", variable_name="name")
    stated = shared.filter(pl.col("name").is_in(implied.columns))
    missing = from_address.drop_nulls().join(stated, on=["row", "name"], how="anti")
    return field_set, pl.concat([shared, missing], how="diagonal")


def _sums(items: pl.DataFrame, height: int) -> pl.Series:
    sums = items.select(pl.col("row").set_sorted(), "weight").group_by("row", maintain_order=True).sum()
    return spread(sums["weight"], sums["row"], height)


def _sets_by_key(pairs: pl.DataFrame, items: pl.DataFrame, keys: pl.Series) -> tuple[pl.Series, pl.DataFrame]:
    firsts, field_set = kinds_in(keys)
    starts, ends = items["row"].search_sorted(firsts, "left"), items["row"].search_sorted(firsts, "right")
    examples = items[pl.int_ranges(starts, ends, dtype=pl.UInt32, eager=True).explode().drop_nulls()]
    shared = _looked_up(pairs, examples.filter(pl.col("place") == _SHARED))
    return field_set, shared.with_columns(row=field_set.gather(shared["row"]))


def _looked_up(pairs: pl.DataFrame, items: pl.DataFrame) -> pl.DataFrame:
    return pairs.select("name", "value", "base64")[items["pair"]].with_columns(items["row"])


def _is_repeated() -> pl.Expr:
    return ~(pl.col("name").hash() + pl.col("row")).is_first_distinct()


def _with_repeats_numbered(fields: pl.DataFrame) -> pl.DataFrame:
    if not fields.select(_is_repeated().any()).item():
        return fields
    nth = pl.col("name").cum_count().over("row", "name")
    return fields.with_columns(name=pl.when(nth > 1).then(pl.format("{}#{}", "name", nth)).otherwise("name"))


def _first_values(fields: pl.DataFrame, names: Sequence[str], height: int) -> pl.DataFrame:
    wide = fields.filter(pl.col("name").is_in(names)).pivot(
        "name", on_columns=names, index="row", values="value", maintain_order=True
    )
    return wide[spread(pl.int_range(wide.height, dtype=pl.UInt32, eager=True), wide["row"], height)]


def _as_json(fields: pl.DataFrame, height: int) -> pl.Series:
    """A JSON object for each row, its keys in order. Null where a row has no fields."""
    if fields.is_empty():
        return pl.Series(dtype=pl.String).clear(height)
    key = pl.when(pl.col("base64").is_null()).then("name").otherwise(pl.col("name") + "#base64")
    members = fields.select("row", key=key, value=pl.coalesce("base64", "value"))
    rank = members["key"].cast(pl.Enum(members["key"].unique().sort())).to_physical().cast(pl.UInt64)
    members = members[(members["row"].cast(pl.UInt64) * 2**32 + rank).arg_sort()]
    objects = (
        members.select(
            pl.col("row").set_sorted(),
            member=pl.concat_str(pl.lit(_escaped(members["key"])), pl.lit(_escaped(members["value"])), separator='":"'),
        )
        .group_by("row", maintain_order=True)
        .agg("member")
    )
    return spread('{"' + objects["member"].list.join('","') + '"}', objects["row"], height)


def _escaped(texts: pl.Series) -> pl.Series:
    """As they stand between the quotes of a JSON string."""
    rows = texts.str.contains(r'["\\\x00-\x1f]').arg_true()
    if not len(rows):
        return texts
    encoded = texts.gather(rows).to_frame("v").to_struct().struct.json_encode()
    return texts.clone().scatter(rows, encoded.str.strip_prefix('{"v":"').str.strip_suffix('"}'))
