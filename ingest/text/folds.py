"""Lines that belong to the entry above: the rest of a message of several lines, or of a line that was wrapped."""

import re
from dataclasses import dataclass

import polars as pl

from .lines import indentation
from .senders import UNIT_NAME

_LEAST_INDENT = 16
"""journalctl indents by the width of the prefix. A paste whose host was edited no longer lines up exactly."""
_TERMINAL_WIDTHS = (80, 100, 120, 132, 160)
_WRAP_WIDTHS = range(60, 260)
OPENS_A_LINE = rf'^(?:\[[^ \]]+\]:? |\{{"|{UNIT_NAME}: )'
_NOT_A_REMAINDER = rf"{OPENS_A_LINE}|^\s*(?:at |- |File \"|Require stack:|Caused by:|Traceback |[│├└◇╭╰])"
_FIELDS = r"^\s*[a-z][A-Za-z_.]*=[^ =]"
_LEVEL_ALONE = ["trace", "debug", "info", "warn", "error", "fatal"]
_SAMPLE_LINES = 300


@dataclass(frozen=True)
class Wrap:
    width: int
    hard: bool
    """Broken at the last column as by a terminal, and not between words."""


def find_wrap(head: pl.DataFrame) -> Wrap | None:
    """Lines were wrapped if none passes some width, and those that reach it are followed by a loose remainder."""
    rows = head.head(_SAMPLE_LINES).filter(~pl.col("decoration"))
    given = rows["as_given"].to_list()
    width = max(map(len, given), default=0)
    if width not in _WRAP_WIDTHS:
        return None
    texts, loose = rows["text"].to_list(), rows["loose"].to_list()
    remainder = [is_loose and not re.match(_NOT_A_REMAINDER, text) for text, is_loose in zip(texts, loose, strict=True)]
    full = [index for index, line in enumerate(given[:-1]) if len(line) == width and line[-1] not in "│╮╯"]
    broken = [index for index in full if remainder[index + 1] and texts[index][:8] != texts[index + 1][:8]]
    endings = {re.sub(r"\d", "0", given[index][-12:]) for index in broken}
    followers = [index for index in range(1, len(given)) if remainder[index] and not texts[index][:1].isspace()]
    reaching = sum(len(given[index - 1]) >= width - 1 for index in followers)
    crowded = sum(len(given[index - 1]) + 1 + len(texts[index].partition(" ")[0]) > width for index in followers)
    sure = len(endings) > 1 or width in _TERMINAL_WIDTHS
    if broken and sure and 4 * len(broken) >= 3 * len(full) and 4 * reaching >= 3 * crowded:
        return Wrap(width, hard=True)
    # Among lines that all start alike, a long one followed by another is no sign of anything.
    has_openers = not all(loose) or re.match(OPENS_A_LINE, texts[0])
    if has_openers and crowded >= 2 and 4 * crowded >= 3 * len(followers):
        return Wrap(width, hard=False)
    return None


def with_continuations(lines: pl.DataFrame) -> pl.DataFrame:
    """Set `glue` to a newline where journalctl indented the rest of a message, and take that indentation off."""
    loose = pl.when("loose").then("text")
    indent = indentation(loose)
    prefix = pl.col("text").str.len_bytes() - pl.col("message").str.len_bytes()
    lines = lines.with_columns(
        margin=pl.when(pl.col("leads") & pl.col("sender").is_not_null())
        .then(prefix)
        .when(~pl.col("loose") | ((indent < _LEAST_INDENT) & (loose != "")))
        .then(0)
        .forward_fill(),
        indent=indent,
    )
    continues = ((pl.col("margin") > 0) & (pl.col("indent") >= _LEAST_INDENT)).fill_null(False)
    return lines.with_columns(
        glue=pl.when(continues).then(pl.lit("\n")),
        message=pl.when(continues).then(loose.str.slice(pl.min_horizontal("margin", "indent"))).otherwise("message"),
        decoration=pl.col("decoration") & ~continues,
    ).drop("margin", "indent")


def with_wraps(lines: pl.DataFrame, wrap: Wrap | None, *, stamped: bool) -> pl.DataFrame:
    """Set `glue` to what stood between a wrapped line and the line above."""
    text = pl.col("text")
    free = pl.col("glue").is_null() & ~pl.col("decoration").shift(fill_value=True)
    loose = pl.when(free & pl.col("loose") & ~pl.col("decoration")).then(text)
    above = pl.when(loose.is_not_null() & pl.col("header").is_null()).then(text.shift())
    remainder = ~loose.str.contains(_NOT_A_REMAINDER)
    indented = loose.str.contains(r"^\s")
    by_hand = (
        (pl.col("unnumbered") & loose.is_not_null())
        | (above.str.contains("[^ :] $") & remainder & ~indented & stamped)
        | (above.str.contains(r" [a-z][\w.]*=[^ ]+ ?$") & loose.str.contains(_FIELDS) & (indented | stamped))
        | _in_a_copied_table(loose)
    )
    hard = pl.lit(False)
    if wrap:
        width_above = pl.col("as_given").str.len_chars().shift()
        if wrap.hard:
            hard = (width_above == wrap.width) & free & pl.col("loose") & (text != "")
            hard &= ~text.str.contains(r'^(?:\[[^ \]]+\] |\{")')
            # The space that fell in the last column may have been trimmed.
            by_hand |= (width_above == wrap.width - 1) & remainder & ~indented
        else:
            crowded = width_above + 1 + text.str.extract("^[^ ]*", 0).str.len_chars() > wrap.width
            # The break may fall between the sender and the program's own stamp.
            inner = free & pl.col("sender").is_null() & (pl.col("message").shift() == "") & ~pl.col("decoration")
            by_hand |= crowded & ((remainder & ~indented) | inner)
    lines = lines.with_columns(hard=hard.fill_null(False), by_hand=by_hand.fill_null(False))
    space = pl.when(text.shift().str.ends_with(" ") | (pl.col("message").shift() == "")).then(pl.lit(""))
    return lines.with_columns(
        glue=pl.when("hard").then(pl.lit("")).when("by_hand").then(space.otherwise(pl.lit(" "))).otherwise("glue"),
        message=pl.when("hard").then(text).when("by_hand").then(text.str.strip_chars_start()).otherwise("message"),
        decoration=pl.col("decoration") & ~pl.col("hard"),
    ).drop("hard", "by_hand")


def _in_a_copied_table(loose: pl.Expr) -> pl.Expr:
    """A row copied from a web page puts each cell on a line: the time, the level, the subsystem and the text."""
    level = loose.is_in(_LEVEL_ALONE) & (pl.col("leads") & (pl.col("message") == "")).shift()
    subsystem = level.shift() & ~loose.str.contains(" ", literal=True)
    return (level | level.shift() | subsystem.shift()) & loose.is_not_null()


def fold(lines: pl.DataFrame) -> pl.DataFrame:
    """The lines that open an entry, each with its whole message."""
    glued = pl.col("glue").is_not_null()
    if lines["glue"].null_count() == lines.height:
        return lines
    rests = (
        lines.select(row=(~glued).cum_sum() - 1, piece=pl.col("glue") + pl.when(glued).then("message"))
        .drop_nulls()
        .group_by("row")
        .agg(pl.col("piece").str.join(""))
    )
    entries = lines.filter(~glued)
    messages = entries["message"]
    whole = messages.gather(rests["row"]) + rests["piece"]
    return entries.with_columns(messages.scatter(rests["row"], whole))
