"""The header that `systemctl status` prints above a unit's last lines."""

import polars as pl

from .senders import UNIT_NAME
from .stamps import FULL, with_times

_TITLE = rf"^\s*(?:[^\w\s] |x )?({UNIT_NAME})(?: - .*)?\s*$"
_FIELD = (
    r"^\s*(?:Loaded: (?:loaded|not-found|masked|bad-setting|error)"
    r"|Active: (?:active|inactive|failed|activating|deactivating|reloading)"
    r"|Process: [0-9]+ Exec|Main PID: [0-9]+)"
)
_GOES_ON = r"^(?:\s|[├└│|`]|[A-Z][A-Za-z -]{1,12}: )"
_NARROWEST_WRAP = 70


def has_status(head: pl.Series) -> bool:
    return bool(head.str.contains(_FIELD).any())


def with_status(lines: pl.DataFrame) -> pl.DataFrame:
    """Number each header in `header`, and give its lines their `header_unit` and the time of the unit's last change."""
    text = pl.when(pl.col("stamp").is_null()).then("text")
    lines = lines.with_columns(header_unit=text.str.extract(_TITLE))
    titled = pl.col("header_unit").is_not_null()
    wrapped = pl.col("text").shift(fill_value="").str.len_chars() >= _NARROWEST_WRAP
    ends = text.is_null() | (text.str.strip_chars() == "") | ~(text.str.contains(_GOES_ON) | wrapped)
    inside = pl.when(titled | text.str.contains(_FIELD)).then(True).when(ends).then(False).forward_fill()
    lines = lines.with_columns(inside=inside.fill_null(False))
    opens = titled | ~pl.col("inside").shift(fill_value=False)
    lines = lines.with_columns(header=pl.when("inside").then((pl.col("inside") & opens).cum_sum()))
    since = text.str.extract(rf"^\s*Active: .* since ({FULL})").drop_nulls().first().over("header")
    lines = lines.with_columns(
        header_unit=pl.when("inside").then(pl.col("header_unit").first().over("header")),
        stamp=pl.when("inside").then(since).otherwise("stamp"),
    )
    return with_times(lines.drop("inside", "hour", "within", "epoch", "monotonic"))
