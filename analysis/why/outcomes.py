"""Failures that no rule has a wording for: errors that are news, a program that gives up, a paste that ends badly."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from ...common.marks import BEGUN, BOOTED, STARTED, STOPPED
from ...rules.model import RuleSet
from ...store.frames import Connection
from .classes import classify
from .complaints import Complaints, Sender, Series
from .events import Event, fetch_events
from .onsets import SECOND, episodes_of_news, strikes
from .units import FAILED, TROUBLED, Units, any_between
from .wording import gives_up, is_trace, sentences, tells_of_death

_LEAST_STRIKES, _LEAST_GRAVE_STRIKES = 3, 2
_OUTAGE_STRIKES, _OUTAGE_REQUESTS = 10, 3
"""So many within `_OUTAGE` make an error, where fewer are a warning."""
_OUTAGE = 120 * SECOND
_TOGETHER = 30 * SECOND
_DYING = 10 * SECOND
"""What a unit logs this shortly before it fails is part of that failure."""
_AT_ONCE = 2 * SECOND
_SETTLING, _BOOTING = 30 * SECOND, 180 * SECOND
_QUIET = 10 * SECOND
_CLASSED_LINES = 5


@dataclass
class Outcome:
    kind: str
    sender: Sender
    ids: list[int]
    """Its lines. The first one names it."""
    start: int
    end: int
    severity: str | None = None
    """None leaves it to the rule."""
    count: int = 1
    variant: str | None = None
    fields: dict[str, str] = field(default_factory=dict)


class _News(NamedTuple):
    """One episode of one error."""

    series: Series
    clocks: list[int]
    ids: list[int]
    rose: bool
    example: Event

    @property
    def is_grave(self) -> bool:
        return self.series.is_critical or gives_up(self.example.unquoted)


class Detector:
    def __init__(self, db: Connection, ruleset: RuleSet, complaints: Complaints, units: Units) -> None:
        self._db, self._ruleset, self._complaints, self._units = db, ruleset, complaints, units

    def outcomes(self) -> list[Outcome]:
        episodes = [
            (series, episode)
            for series in self._complaints.unexplained
            if series.clocks[0]
            for episode in episodes_of_news(series.clocks, self._watched_from(series))
        ]
        examples = fetch_events(self._db, self._ruleset, [series.ids[episode.start] for series, episode in episodes])
        news = [
            self._unaccounted(_News(series, series.clocks[start:stop], series.ids[start:stop], rose, example))
            for series, (start, stop, rose) in episodes
            if (example := examples.get(series.ids[start]))
        ]
        news = sorted((each for each in news if each.ids), key=lambda each: (each.clocks[0], each.ids[0]))
        found = self._onsets(news)
        return found + list(self._deaths(news, {event for outcome in found for event in outcome.ids}))

    def _watched_from(self, series: Series) -> int:
        """A unit that the log shows starting had no earlier chance to log it. Any other was there all along."""
        senders, sender = self._complaints.senders, series.sender
        starts, stops = self._units.times(sender, BEGUN, STARTED), self._units.times(sender, STOPPED)
        spoke = senders.spoke[sender].first
        if starts and spoke >= starts[0] - _AT_ONCE and not (stops and stops[0] <= starts[0]):
            return starts[0]
        return senders.realms[sender.realm].first

    def _unaccounted(self, news: _News) -> _News:
        """Without the lines that go with a failure which the manager or a rule tells of."""
        sender = news.series.sender
        # In a text form, a program that logs under its own name may be that of any unit.
        failed = (
            self._units.times(sender, FAILED) if news.example.unit else self._units.times_anywhere(sender.realm, FAILED)
        )
        troubled = self._units.times(sender, TROUBLED)
        if not (failed or troubled) or news.series.of_requests:
            return news
        kept = [
            number
            for number, time in enumerate(news.clocks)
            if not any_between(failed, time - _AT_ONCE, time + _DYING)
            and not any_between(troubled, time - _AT_ONCE, time + _AT_ONCE)
        ]
        return news._replace(clocks=[news.clocks[n] for n in kept], ids=[news.ids[n] for n in kept])

    def _onsets(self, news: Sequence[_News]) -> list[Outcome]:
        opening = [each for each in self._telling(news) if not self._is_settling(each)]
        requests = [each for each in opening if each.series.of_requests]
        groups: dict[Sender, list[list[_News]]] = defaultdict(list)
        for each in (each for each in opening if not (each.series.of_requests and self._only_mirrors(each, opening))):
            own = groups[each.series.sender]
            if own and each.clocks[0] - own[-1][0].clocks[0] <= 2 * _TOGETHER:
                own[-1].append(each)
            else:
                own.append([each])
        by_sender: dict[Sender, list[_News]] = defaultdict(list)
        for each in (each for each in news if not each.series.of_requests):
            by_sender[each.series.sender].append(each)
        onsets = [group for own in groups.values() for group in own]
        taken = {each.ids[0] for each in opening}
        return [
            self._onset(group, _companions(group, by_sender[group[0].series.sender], taken), requests)
            for group in onsets
        ]

    def _telling(self, news: Sequence[_News]) -> Iterator[_News]:
        """An error that repeats or tells of a killed process, and warnings that repeat one reason in any words."""
        lines = {each.ids[0]: list(sentences(each.example.unquoted))[:_CLASSED_LINES] for each in news}
        classed = classify(self._ruleset, {*chain(*lines.values())}) if lines else {}
        kinds = {id: next((classed[line].kind for line in own if line in classed), None) for id, own in lines.items()}
        of_reason: dict[tuple[Sender, str], list[int]] = defaultdict(list)
        for each in news:
            if (kind := kinds[each.ids[0]]) and not kind.vague:
                of_reason[each.series.sender, kind.id] += each.clocks
        for times in of_reason.values():
            times.sort()
        for each in news:
            kind, times = kinds[each.ids[0]], each.clocks
            if each.series.is_error:
                least = 1 if kind and kind.id == "killed" else _LEAST_GRAVE_STRIKES if each.is_grave else _LEAST_STRIKES
            else:
                least = _LEAST_STRIKES
                if not each.series.of_requests:
                    kin = of_reason.get((each.series.sender, kind.id if kind else ""), [])
                    times = kin[bisect_left(kin, times[0] - _TOGETHER) : bisect_right(kin, times[-1] + _TOGETHER)]
            if times and strikes(times) >= least:
                yield each

    def _is_settling(self, news: _News) -> bool:
        """Whether it came and went with a start, a stop or a boot. A trace is never that."""
        sender, first, last = news.series.sender, news.clocks[0], news.clocks[-1]
        if is_trace(news.example.unquoted) or self._goes_on(news):
            return False
        boots = [extent.first for (realm, _), extent in self._complaints.senders.boots.items() if realm == sender.realm]
        boots = sorted([*sorted(boots)[1:], *self._units.times_anywhere(sender.realm, BOOTED)])
        return (
            any_between(boots, last - _BOOTING, first + _SETTLING)
            or any_between(self._units.times(sender, BEGUN, STARTED), last - _SETTLING, first + _AT_ONCE)
            or any_between(self._units.times(sender, STOPPED), last - _AT_ONCE, first + _DYING)
        )

    def _goes_on(self, news: _News) -> bool:
        pace = (news.clocks[-1] - news.clocks[0]) / max(strikes(news.clocks) - 1, 1)
        return self._complaints.senders.realms[news.series.sender.realm].last - news.clocks[-1] <= max(4 * pace, _QUIET)

    def _only_mirrors(self, requests: _News, opening: Sequence[_News]) -> bool:
        """Failed requests are an outcome only where nothing else tells of a failure."""
        realm, start = requests.series.sender.realm, requests.clocks[0]
        others: list[Sequence[int]]
        others = [each.clocks for each in opening if each.series.sender.realm == realm and not each.series.of_requests]
        others += [self._units.times_anywhere(realm, mark) for mark in (FAILED, TROUBLED)]
        return any(any_between(times, start - _TOGETHER, start + _TOGETHER) for times in others)

    def _onset(self, group: Sequence[_News], companions: Sequence[_News], requests: Sequence[_News]) -> Outcome:
        sender = group[0].series.sender
        told = sorted([*group, *companions], key=lambda each: (each.series.of_requests, each.clocks[0], each.ids[0]))
        start, end = min(each.clocks[0] for each in told), max(each.clocks[-1] for each in told)
        hit = any(
            each.series.sender.realm == sender.realm
            and abs(each.clocks[0] - start) <= _TOGETHER
            and _busiest(each.clocks) >= _OUTAGE_REQUESTS
            for each in requests
        )
        is_outage = hit or any(
            each.series.is_error
            and _busiest(each.clocks) >= (_OUTAGE_STRIKES // 2 if each.is_grave else _OUTAGE_STRIKES)
            and (each.is_grave or self._goes_on(each) or each.clocks[-1] - each.clocks[0] >= _TOGETHER)
            for each in group
        )
        return Outcome(
            "onset",
            sender,
            [event for each in told for event in each.ids],
            start,
            end,
            severity=None if is_outage else "warning",
            count=max(len(each.ids) for each in group),
            variant="rise" if all(each.rose for each in group) else None,
            fields={} if any(map(self._goes_on, group)) else {"ceased": "true"},
        )

    def _deaths(self, news: Sequence[_News], taken: set[int]) -> Iterator[Outcome]:
        """One line is enough if it says that the process ends, or is the grave last word of one with no unit."""
        senders, latest = self._complaints.senders, dict[Sender, Outcome]()
        for each in news:
            sender, text = each.series.sender, each.example.unquoted
            if not each.series.is_error or each.ids[0] in taken or each.series.of_requests or each.rose:
                continue
            # systemd would tell of a service's end.
            is_held = bool(each.example.unit) and (sender in senders.managed or each.example.field_set is not None)
            is_last = senders.spoke[sender].last - each.clocks[-1] <= _AT_ONCE
            dies = tells_of_death(text)
            if not (
                dies or (is_last and not is_held and ((each.series.is_critical and gives_up(text)) or is_trace(text)))
            ):
                continue
            if (earlier := latest.get(sender)) and each.clocks[0] - earlier.end <= _DYING:
                earlier.ids += each.ids
                continue
            severity = None if is_last or (dies and not is_held) else "warning"
            latest[sender] = Outcome("giving-up", sender, [*each.ids], each.clocks[0], each.clocks[-1], severity)
            yield latest[sender]


def _companions(group: Sequence[_News], of_sender: Sequence[_News], taken: set[int]) -> list[_News]:
    """The sender's other news of that time, too little to open anything. Each goes with one onset only."""
    first, last = group[0].clocks[0] - _DYING, min(max(each.clocks[-1] for each in group), group[0].clocks[0] + _OUTAGE)
    found = [each for each in of_sender if first <= each.clocks[0] <= last + _AT_ONCE and each.ids[0] not in taken]
    taken.update(each.ids[0] for each in found)
    return found


def _busiest(times: Sequence[int]) -> int:
    """The most strikes within `_OUTAGE`, judged at a few places of a long series."""
    starts = times[:: max(len(times) // 50, 1)]
    return max(
        strikes(times[bisect_left(times, start) : bisect_right(times, start + _OUTAGE)][:1000]) for start in starts
    )
