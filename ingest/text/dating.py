"""Settling, from the head of a source, what its stamps leave out."""

from calendar import isleap
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from itertools import pairwise

import polars as pl

from ..batch import Clock
from .calendar import (
    DAY,
    HOUR,
    MINUTE,
    Dating,
    inner_stamp,
    leeway_between,
    locate,
    offset_shown,
    to_instant,
    to_moment,
)
from .stamps import FULL, Hour, read_hour, with_times
from .zones import fixed, meanings, offset_at

_BANNER = rf"^-- (?:Logs|Journal) begins? at .*?({FULL})\. --"


@dataclass(frozen=True)
class _Stamp:
    hour: Hour
    within: int
    inner: str | None = None

    def instant(self, zone: tzinfo | None, beside: int = 0, *, forward: bool = False, leeway: int = 0) -> int:
        return locate(self.hour, self.within, zone, beside=beside, forward=forward, leeway=leeway) + self.within


@dataclass(frozen=True)
class _Witness:
    """A stamp that an inner stamp completes."""

    index: int
    instant: int
    offset: int


@dataclass(frozen=True)
class _Banner:
    """The last time in journalctl's `-- Logs begin at` line."""

    stamp: _Stamp
    is_end: bool


@dataclass(frozen=True)
class _Anchor:
    index: int
    instant: int
    guessed: bool = False


def settle_dating(head: pl.DataFrame, clock: Clock) -> Dating | None:
    """None if no line tells the time of day."""
    written = to_instant(clock.written)
    stamps = _stamps(head)
    if not stamps:
        epochs = head["epoch"].drop_nulls()
        return Dating(epochs[0], written, clock.zone) if len(epochs) else None
    newest_first = _is_newest_first(head)
    banner = _banner(head)
    witness = _witness(stamps)
    shown = _zone_shown(stamps, witness, banner, clock.written)
    zone = clock.zone or shown

    anchor = _anchor(stamps, witness, banner, replace(clock, zone=zone), newest_first=newest_first)
    instant = anchor.instant
    for known, unknown in pairwise(stamps[anchor.index :: -1]):
        instant = unknown.instant(zone, instant, forward=newest_first, leeway=leeway_between(known.hour, unknown.hour))

    opening = to_moment(instant)
    notes = [_date_note(stamps[0].hour, opening.astimezone(zone), clock)] if anchor.guessed else []
    notes += [*_zone_notes(stamps, clock.zone, zone, opening), *_order_notes(head)]
    if shown and not clock.zone and offset_at(shown, opening) == offset_at(None, opening):
        zone = None  # This machine's zone agrees, and also knows when the clocks change.
    return Dating(instant, written, zone, newest_first, witness is not None and not clock.zone, tuple(notes))


def _anchor(
    stamps: list[_Stamp], witness: _Witness | None, banner: _Banner | None, clock: Clock, *, newest_first: bool
) -> _Anchor:
    """One stamp whose instant is known, by the best evidence that there is."""
    zone = clock.zone
    oldest, latest = (len(stamps) - 1, 0) if newest_first else (0, len(stamps) - 1)
    dated = next((index for index, stamp in enumerate(stamps) if stamp.hour.year), None)
    has_day = stamps[oldest].hour.month_day is not None
    if clock.year and not stamps[oldest].hour.year and (has_day or dated is None):
        return _Anchor(oldest, _in_year(stamps[oldest], clock.year, clock.written).instant(zone), guessed=not has_day)
    if witness and (dated is None or witness.index < dated):
        return _Anchor(witness.index, stamps[witness.index].instant(zone, witness.instant, leeway=12 * HOUR))
    if dated is not None:
        return _Anchor(dated, stamps[dated].instant(zone, forward=True))
    if banner:
        index = latest if banner.is_end else oldest
        edge = banner.stamp.instant(zone)
        leeway = DAY if has_day else 5 * MINUTE
        return _Anchor(index, stamps[index].instant(zone, edge, forward=not banner.is_end, leeway=leeway), not has_day)
    # The zone may be a guess too, so a date a little ahead is no reason to go back a whole year.
    leeway = DAY if stamps[latest].hour.month_day else 5 * MINUTE
    return _Anchor(latest, stamps[latest].instant(zone, to_instant(clock.written), leeway=leeway), guessed=True)


def _stamps(lines: pl.DataFrame) -> list[_Stamp]:
    """The stamps that matter: those at either end of an hour or a step back, and the first few with an inner stamp."""
    lines = lines.drop_nulls("hour").select("hour", "within", inner=inner_stamp())
    turns = pl.col("hour").ne_missing(pl.col("hour").shift()) | (pl.col("within").diff().abs() > MINUTE)
    witnesses = pl.col("inner").is_not_null() & (pl.col("inner").cum_count() <= 5)
    rows = lines.filter(turns | turns.shift(-1, fill_value=True) | witnesses).iter_rows()
    return [_Stamp(hour, within, inner) for text, within, inner in rows if (hour := read_hour(text))]


def _is_newest_first(head: pl.DataFrame) -> bool:
    """Whether more steps go back than forward. A long step back is midnight or New Year."""
    back = forward = 0
    rows = head.select("hour", "within").drop_nulls().iter_rows()
    stamps = [(hour, within) for text, within in rows if (hour := read_hour(text))]
    for (earlier, earlier_within), (later, later_within) in pairwise(stamps):
        if (bool(earlier.year), bool(earlier.month_day)) != (bool(later.year), bool(later.month_day)):
            continue
        step = _rough_instant(later) + later_within - _rough_instant(earlier) - earlier_within
        if not later.year:
            cycle = 372 * DAY if later.month_day else DAY
            step = (step + cycle // 4) % cycle - cycle // 4
        back += step < 0
        forward += step > 0
    return back > forward and (back > 1 or stamps[0][0].month_day is not None)


def _rough_instant(hour: Hour) -> int:
    month, day = hour.month_day or (0, 0)
    return (((hour.year or 0) * 12 + month) * 31 + day) * DAY + hour.hour * HOUR


def _banner(head: pl.DataFrame) -> _Banner | None:
    banners = head.filter(pl.col("text").str.contains_any(["-- Logs begin at ", "-- Journal begins at "]))
    if banners.is_empty():
        return None
    banners = with_times(banners.select("text", stamp=pl.col("text").str.extract(_BANNER))).drop_nulls("hour")
    for text, hour_text, within in banners.select("text", "hour", "within").iter_rows():
        if hour := read_hour(hour_text):
            return _Banner(_Stamp(hour, within), is_end=", end" in text)
    return None


def _witness(stamps: list[_Stamp]) -> _Witness | None:
    for index, stamp in enumerate(stamps):
        if stamp.inner and not (stamp.hour.zone and stamp.hour.year):
            offset = offset_shown(stamp.hour, stamp.within, stamp.inner)
            if offset is not None:
                return _Witness(index, to_instant(datetime.fromisoformat(stamp.inner)), offset)
    return None


def _zone_shown(
    stamps: list[_Stamp], witness: _Witness | None, banner: _Banner | None, written: datetime
) -> tzinfo | None:
    """The local zone, as other stamps show it. Z and +00:00 name none: programs print those anywhere."""
    if witness and not stamps[witness.index].hour.zone:
        return fixed(witness.offset)
    for stamp in [banner.stamp, *stamps] if banner else stamps:
        if stamp.hour.zone and stamp.hour.zone not in ("Z", "+00:00", "+0000"):
            return next(iter(meanings(stamp.hour.zone, _wall(stamp.hour, written), None)), None)
    return None


def _wall(hour: Hour, near: datetime) -> datetime:
    if hour.year and hour.month_day:
        return datetime(hour.year, *hour.month_day, hour.hour)
    return near.replace(tzinfo=None)


def _in_year(stamp: _Stamp, year: int, written: datetime) -> _Stamp:
    month_day = stamp.hour.month_day or (written.month, written.day)
    while month_day == (2, 29) and not isleap(year):
        year -= 1
    return replace(stamp, hour=replace(stamp.hour, year=year, month_day=month_day))


def _date_note(first: Hour, opening: datetime, clock: Clock) -> str:
    if first.month_day:
        return f"Its stamps have no year, so {opening:%Y} was assumed. Set it with --year."
    remedy = "" if clock.year else " Set the year with --year."
    return f"Its stamps have no date, so {opening:%Y-%m-%d} was assumed.{remedy}"


def _zone_notes(stamps: list[_Stamp], given: tzinfo | None, zone: tzinfo | None, opening: datetime) -> list[str]:
    notes = []
    for spelling, hour in {stamp.hour.zone: stamp.hour for stamp in stamps}.items():
        wall = _wall(hour, opening)
        if spelling is None and zone is None:
            name = opening.astimezone().tzname()
            notes.append(f"Its stamps have no zone, so this machine's ({name}) was assumed. Set it with --tz.")
        elif spelling and len(named := meanings(spelling, wall, given)) != 1:
            taken = opening.astimezone(named[0] if named else zone)
            notes.append(f"The zone {spelling} is not certain, so {taken:%z} was assumed. Set it with --tz.")
    return notes


def _order_notes(head: pl.DataFrame) -> list[str]:
    if head["hour"].str.contains(r"^\W*(?:0?[1-9]|1[0-2])/(?:0?[1-9]|1[0-2])/").any():
        return ["A date such as 03/04/2026 was read month first."]
    return []
