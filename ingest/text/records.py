"""Lines that carry their time inside: JSON, logfmt, or a level and then a stamp. The whole line is the message."""

import json
import re
from dataclasses import dataclass

import polars as pl

from .stamps import DATED

_TIME_KEYS = ("time", "ts", "timestamp", "@timestamp", "date", "datetime", "asctime", "@t", "t")
_HOST_KEYS = ("hostname", "host")
_TIME = rf"(?:{DATED}|1[0-9]{{9}}(?:[0-9]{{3}}){{0,3}}(?:\.[0-9]+)?)"
_STRING = r'"(?:[^"\\]|\\.)*"'
_DEEPEST = 4
_OPENS_OBJECT = r'^ {0,8}\{ ?"'
_LEAD = (
    r'^(?:(?:level=[a-z]+ )?(?:time|ts|t|timestamp)="?'
    r"|\[?(?:TRACE|DEBUG|DEBU|INFO|NOTICE|WARN|WARNING|ERROR|ERRO|FATAL|FATA|CRITICAL) *[\]:]? *\[?"
    r"|[0-9]+:[MSCX] )"  # Redis
)
_SAMPLE_LINES = 50


@dataclass(frozen=True)
class Records:
    json: bool = False
    host_key: str | None = None
    led: bool = False
    """Whether some lines have a level or a key before their stamp."""

    def stamps(self, loose: pl.Expr) -> pl.Expr:
        found = [pl.lit(None, pl.String)]
        if self.json:
            found.append(_top_level(loose, _TIME_KEYS))
            # tslog writes its date first and `time` last, so a line that was cut short still has this one.
            found.append(_after(loose, r'^ {0,8}\{.*"_meta":\{.*?"date":"'))
        if self.led:
            found.append(_after(loose, _LEAD))
        return pl.coalesce(value.str.extract(f"^{_TIME}", 0) for value in found)

    def hosts(self, loose: pl.Expr) -> pl.Expr:
        if self.host_key is None:
            return pl.lit(None, pl.String)
        return (
            _top_level(loose, (self.host_key,))
            .str.extract(r'^[\w.-]+"', 0)
            .str.strip_suffix('"')
            .replace("unknown", None)
        )


def find_records(head: pl.Series) -> Records:
    objects = head.filter(head.str.contains(_OPENS_OBJECT)).head(_SAMPLE_LINES)
    led = any(re.match(_LEAD + r"[0-9]{2}", line) for line in head.head(_SAMPLE_LINES))
    return Records(len(objects) > 0, _host_key(objects.to_list()), led)


def _host_key(lines: list[str]) -> str | None:
    """The key that names the logging machine. One that comes and goes, or varies, names a peer."""
    records = []
    for line in lines:
        try:
            records.append(json.loads(line))
        except (ValueError, RecursionError):
            continue
    for key in _HOST_KEYS:
        hosts = [record[key] for record in records if isinstance(record.get(key), str)]
        if 2 * len(hosts) > len(records) and (key == "hostname" or len(set(hosts)) == 1):
            return key
    return None


def _top_level(line: pl.Expr, keys: tuple[str, ...]) -> pl.Expr:
    """The line from the value of one of the object's own keys on. Unlike a parser, this reads a cut line too."""
    member = rf'[^{{}}"]|{_STRING}'
    inside = member
    for _ in range(_DEEPEST):
        inside = rf"{member}|\{{(?:{inside})*\}}"
    return _after(line, rf'^ {{0,8}}\{{(?:{inside})*?"(?:{"|".join(keys)})": ?"?')


def _after(line: pl.Expr, pattern: str) -> pl.Expr:
    return line.str.strip_prefix(line.str.extract(pattern, 0))
