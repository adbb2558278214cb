"""Drafting a rule from one log line."""

import re
from collections.abc import Collection
from itertools import count

import yaml

from ..errors import JournalScanError
from .model import CAPTURED_IDS

# What is likely to differ the next time: the value of a key, a quoted string, a path, or any word with a digit in it.
_VARIABLE = re.compile(
    r"""(?<=\w=)(?P<value>[^\s,;"')\]]+)
    | (?<=")(?<!\w")(?P<quoted>[^"\s][^"]*)(?=") | (?<=')(?<!\w')(?P<apostrophes>[^'\s][^']*)(?=')
    | (?<![\w/])(?P<path>/[^\s,;:"')\]]+)
    | (?<![\w.])(?P<number>\d+(?:\.\d+)?)(?![\w-]|[.:]\w)
    | (?<![\w])(?=[\w.:@-]*\d)(?P<word>\w+(?:[.:@-]+\w+)*)""",
    re.VERBOSE,
)
_REGEXES = {"quoted": '[^"]*', "apostrophes": "[^']*", "number": r"[\d.]+"}
_ANY_WORD = r"\S+"
_WORD = re.compile(r"[A-Za-z]{2,}")
_SPECIAL = re.compile(r"[\\.+*?()|\[\]{}^$]")
_LONGEST_LINE = 300
_ID_WORDS = 4


def draft_rule(
    log: str, text: str, identifier: str | None, level: str, name: str | None, taken: Collection[str]
) -> str:
    """YAML for a rule that fires on `log`, whose event has this text."""
    line = text.strip().partition("\n")[0][:_LONGEST_LINE].strip()
    pattern, title, constants = _generalised(line)
    literal = max((constant.strip(" :,=\"'") for constant in constants), key=len)
    words = _WORD.findall(" ".join(constants))
    if not _WORD.search(literal):
        raise JournalScanError("That line has no words for a rule to look for. Give a line that says what failed.")
    match = {"identifier": identifier, "contains": literal, "pattern": pattern if len(constants) > 1 else None}
    rule = {
        "id": name or _free_id("-".join(words[:_ID_WORDS]).lower(), taken),
        "title": title,
        "severity": level if level in ("warning", "critical") else "error",
        "match": {key: value for key, value in match.items() if value},
        "cause": "Say why this usually happens.",
        "symptom": "Say what a user sees.",
        "resolution": "Say what to do.",
        "examples": {"fires": [log.strip("\n")], "quiet": []},
    }
    return yaml.safe_dump(rule, sort_keys=False, allow_unicode=True, width=float("inf"))


def _generalised(line: str) -> tuple[str, str, list[str]]:
    """A regex that captures the line's variable parts, a title that names them, and the text between them."""
    pattern, title, constants, names, end = "", "", [], set[str](), 0
    for variable in _VARIABLE.finditer(line):
        constant, end = line[end : variable.start()], variable.end()
        kind = str(variable.lastgroup)
        name = _capture_name(kind, constant, names)
        pattern += _escaped(constant) + f"(?P<{name}>{_REGEXES.get(kind, _ANY_WORD)})"
        title += _unbraced(constant) + f"{{{name}}}"
        constants.append(constant)
        names.add(name)
    return pattern + _escaped(line[end:]), title + _unbraced(line[end:]), [*constants, line[end:]]


def _capture_name(kind: str, before: str, taken: Collection[str]) -> str:
    words = _WORD.findall(before)
    name = "path" if kind == "path" else words[-1].lower() if words else "value"
    # Captures with these names would stand in for the finding's own values.
    return _free_id(name, {*taken, *CAPTURED_IDS, "count", "variant"}).replace("-", "_")


def _free_id(name: str, taken: Collection[str]) -> str:
    candidates = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(each for each in candidates if each not in taken and each.replace("-", "_") not in taken)


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _unbraced(text: str) -> str:
    return text.replace("{", "(").replace("}", ")")
