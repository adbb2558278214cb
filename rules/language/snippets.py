"""The other languages within a rule file: regexes, expressions, SQL and titles.

Each is checked by the engine that will run it. Shipped packs skip that at start-up, since the tests check them.
"""

import re
from collections.abc import Iterable

from .document import Value

_GROUP = re.compile(r"\(\?P?<([A-Za-z_]\w*)>")
_PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)\}")
_REGEX_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]\\])*\]|\(\?P<quoted>|.", re.DOTALL)
_LEADING_FLAGS = re.compile(r"(?:\(\?[a-zA-Z]+\))*")


def group_names(regexes: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(name for regex in regexes if regex for name in _GROUP.findall(regex)))


def title_pieces(title: str) -> list[str]:
    """Plain text and the names of placeholders by turns, text first."""
    return _PLACEHOLDER.split(title)


def around_quote(pattern: str) -> str | None:
    """The pattern with what precedes and follows its group `quoted` captured, or None if that is not a plain group."""
    flags = _LEADING_FLAGS.match(pattern)
    start = flags.end() if flags else 0
    depth, opens, closes = 0, None, None
    for token in _REGEX_TOKEN.finditer(pattern, start):
        if token[0] == "|" and depth == 0:
            return None
        if token[0] == "(?P<quoted>" and depth == 0:
            opens = token.start()
        depth += token[0].startswith("(") - (token[0] == ")")
        if opens is not None and closes is None and depth == 0:
            closes = token.end()
    if opens is None or closes is None or pattern[closes:].startswith(("?", "*", "+", "{")):
        return None
    return f"{pattern[:start]}(?P<head>{pattern[start:opens]}){pattern[opens:closes]}(?P<tail>{pattern[closes:]})"


def regex(value: Value) -> str | None:
    pattern = value.text()
    if pattern is None or value.document.shipped:
        return pattern
    import polars as pl

    try:
        pl.Series([""]).str.contains(pattern)
    except pl.exceptions.PolarsError as error:
        reasons = re.findall(r"^error: (.*)", str(error), re.MULTILINE) or str(error).splitlines()
        advice = 'Use "except" for what must not match.' if "look-around" in reasons[0] else "Escape ( [ { with \\."
        value.complain(f"is not a valid regex: {reasons[0]}. {advice}")
    return pattern


def regexes(value: Value) -> tuple[str, ...]:
    return tuple(pattern for item in value.items() if (pattern := regex(item)) is not None)


def quoting_regex(value: Value) -> str | None:
    pattern = regex(value)
    if pattern is None or value.document.shipped:
        return pattern
    if around_quote(pattern) is None:
        value.complain("needs a group (?P<quoted>...) that stands in no other group or alternative.")
    try:
        re.compile(pattern)
    except re.error as error:
        value.complain(f"must also suit Python's re, which redacts with it: {error}.")
    return pattern


def select(value: Value) -> str:
    sql = (value.text() or "").strip().removesuffix(";")
    if value.document.shipped:
        return sql
    import duckdb

    try:
        kinds = [statement.type for statement in duckdb.extract_statements(sql)]
    except duckdb.Error as error:
        value.complain(f"is not valid SQL: {str(error).splitlines()[0]}")
        return sql
    if kinds != [duckdb.StatementType.SELECT]:
        value.complain("must be a single SELECT.")
    return sql
