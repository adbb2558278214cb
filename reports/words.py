"""Counts, lists and commands as a sentence has them."""

import shlex
from collections.abc import Sequence

from .safe import printable


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def how_often(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def listed(names: Sequence[str], limit: int | None = None) -> str:
    """Such as "a, b and c", or past the limit "a, b and 5 more"."""
    if limit and len(names) > limit:
        names = [*names[:limit], f"{len(names) - limit:,} more"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def command(*words: str) -> str:
    """A journal-scan command that can be pasted into a shell."""
    return shlex.join(["journal-scan", *map(printable, words)])
