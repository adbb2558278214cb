"""Times as reports show them. A source may have no clock, so each accepts None."""

from datetime import UTC, datetime, timedelta, tzinfo
from itertools import pairwise

_UNITS = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))


def iso(ts: datetime | None) -> str | None:
    return None if ts is None else ts.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def clock(ts: datetime | None, zone: tzinfo, *, millis: bool = False) -> str:
    return "" if ts is None else ts.astimezone(zone).time().isoformat("milliseconds" if millis else "seconds")


def day(ts: datetime | None, zone: tzinfo) -> str:
    if ts is None:
        return ""
    local = ts.astimezone(zone)
    return f"{local:%b} {local.day}"


def moment(ts: datetime | None, zone: tzinfo) -> str:
    return f"{day(ts, zone)} {clock(ts, zone)}".strip()


def span(start: datetime | None, end: datetime | None, zone: tzinfo) -> str:
    """A range with its year and zone, such as "2026-05-10 07:00 - 09:01 UTC"."""
    if start is None or end is None:
        return ""
    first, last = start.astimezone(zone), end.astimezone(zone)
    time = "%H:%M:%S" if end - start < timedelta(minutes=2) else "%H:%M"
    until = f"{last:{time}}" if first.date() == last.date() else f"{last:%Y-%m-%d {time}}"
    since = f"{first:%Y-%m-%d {time}}"
    return f"{since} {last:%Z}" if since == f"{last:%Y-%m-%d {time}}" else f"{since} - {until} {last:%Z}"


def duration(length: timedelta) -> str:
    """The two largest units, such as 2m11s or 3d4h."""
    seconds = round(length.total_seconds())
    for (unit, size), (smaller_unit, smaller_size) in pairwise(_UNITS):
        if seconds >= size:
            rest = seconds % size // smaller_size
            return f"{seconds // size}{unit}" + (f"{rest}{smaller_unit}" if rest else "")
    return f"{seconds}s"
