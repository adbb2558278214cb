"""Month names in any language, as the C library abbreviates them."""

from collections.abc import Iterator
from functools import cache, lru_cache

_ENGLISH = "january february march april may june july august september october november december"
# Loading a language takes milliseconds and there are hundreds, so the likeliest go first. They also win a clash.
_LIKELIEST = ("de", "fr", "es", "pt", "it", "ru", "zh", "ja", "ko", "pl", "nl", "tr", "uk", "cs", "sv", "de_AT")
_SHORTEST = 3


@lru_cache(maxsize=1024)
def month_number(word: str) -> int | None:
    name = word.casefold().rstrip(".")
    for months in _languages():
        if name in months:
            return months[name]
    return None


def _languages() -> Iterator[dict[str, int]]:
    yield _by_abbreviation(list(enumerate(_ENGLISH.split(), 1)))
    yield from map(_months_of, _LIKELIEST)
    yield from map(_months_of, _system_languages())


@cache
def _system_languages() -> list[str]:
    from locale import locale_alias

    from babel.localedata import exists

    return sorted(filter(exists, {name.partition("_")[0] for name in locale_alias.values() if "_" in name}))


@cache
def _months_of(language: str) -> dict[str, int]:
    from babel.dates import get_month_names

    return _by_abbreviation(
        [
            (number, name.casefold().rstrip("."))
            for context in ("format", "stand-alone")
            for width in ("abbreviated", "wide")
            for number, name in get_month_names(width, context, language).items()
        ]
    )


def _by_abbreviation(names: list[tuple[int, str]]) -> dict[str, int]:
    """Each name, and each beginning that only one month has: glibc and CLDR cut names at different lengths."""
    meanings: dict[str, set[int]] = {}
    for number, name in names:
        for length in range(_SHORTEST, len(name)):
            meanings.setdefault(name[:length], set()).add(number)
    beginnings = {beginning: numbers.pop() for beginning, numbers in meanings.items() if len(numbers) == 1}
    return beginnings | {name: number for number, name in names}
