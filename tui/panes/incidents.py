"""The list of incidents, and the story of the selected one."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from rich.text import Text
from textual import events
from textual.message import Message

from ...incidents.model import Fold, Recurrence, Step, Story
from ...reports import times
from ...reports.safe import printable
from ...reports.terminal import wrap
from ...reports.words import counted, listed
from .. import look
from ..context import Context
from ..data.incidents import Case
from .pane import ListPane, TextPane

_LABEL = 9
_NO_INCIDENT = "No rule found a failure. 2 lists what no rule explains, and ? what could not be seen."


class IncidentList(ListPane[Fold]):
    """A row for each cause, worst first, as in the report. The selected row stands for the repeat that is open."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._source = context
        self._case: Case | None = None
        self._loaded = False
        self._digits = 1
        self._several_days = False

    def show_folds(self, folds: list[Fold], case: Case | None) -> None:
        if folds is not self.items:
            self._digits = len(str(max((fold.incident.id for fold in folds), default=0)))
            moments = [ts for fold in folds for ts in (fold.first, fold.last) if ts]
            self._several_days = bool(moments) and max(moments) - min(moments) > timedelta(hours=20)
        self._case, self._loaded = case, True
        signatures = [fold.incident.signature for fold in folds]
        signature = case and case.incident.signature
        self.show(folds, signatures.index(signature) if signature in signatures else self.index)

    def draw_head(self, width: int) -> list[Text]:
        total = sum(fold.repeats for fold in self.items)
        note = Text(f"{total:,}, worst first" if total else "", look.MUTED)
        return [look.heading(Text("Incidents", look.BOLD), note, width, focused=self.has_focus)]

    def draw_empty(self, width: int) -> list[Text]:
        return [Text("  None found." if self._loaded else "", look.MUTED)]

    def draw_item(self, item: Fold, width: int) -> Text:
        incident = item.incident
        if self._case and self._case.incident.signature == incident.signature:
            incident = self._case.incident
        left = Text.assemble(
            " ",
            look.severity_glyph(incident.severity),
            (f" #{incident.id:<{self._digits}} ", look.BOLD),
            (f"{self._when(incident.start)} ".lstrip(), look.MUTED),
            self._source.shown(incident.title),
        )
        return look.spread(left, Text(f" ×{item.repeats:,} " if item.repeats > 1 else " ", look.ACCENT), width)

    def _when(self, start: datetime | None) -> str:
        """The time of day, or the day if the list spans several."""
        zone = self._source.zone
        return f"{times.day(start, zone):<6}" if self._several_days else times.clock(start, zone)[:5]


class StoryPane(TextPane):
    @dataclass
    class Chosen(Message):
        event_id: int

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._source = context
        self._case: Case | None = None
        self._finding: int | None = None
        self._steps: dict[int, Step] = {}
        self._loaded = False

    def show(self, case: Case | None) -> None:
        if not (case and self._case and case.incident.id == self._case.incident.id):
            self.top = 0
        self._case, self._loaded = self._source.masked(case), True
        self.rewrap()

    def point_at(self, finding: int | None) -> None:
        if finding != self._finding:
            self._finding = finding
            self.rewrap()

    def on_click(self, event: events.Click) -> None:
        step = self._steps.get(self.top + event.y - 1)
        if step and step.first_event is not None:
            self.post_message(self.Chosen(step.first_event))

    def title(self) -> tuple[Text, Text]:
        if not self._case:
            return Text("Incident", look.BOLD), Text()
        incident = self._case.incident
        note = Text.assemble((incident.severity, look.LEVEL_STYLES.get(incident.severity, look.MUTED)))
        if incident.length and incident.length >= timedelta(seconds=1):
            note.append(f", {times.duration(incident.length)}", look.MUTED)
        if incident.status != "unknown":
            note.append(", ", look.MUTED).append(incident.status, look.STATUS_STYLES[incident.status])
        return Text(f"#{incident.id} {printable(incident.title)}", look.BOLD), note

    def lines(self, width: int) -> list[Text]:
        self._steps = {}
        if not self._case:
            words = wrap(_NO_INCIDENT, width - 3) if self._loaded else []
            return [Text(f"  {line}", look.MUTED) for line in words]
        story, lines = self._case.story, []
        if story.incident.root is None:
            lines += _paragraph("Cause", "Unknown: the log shows only what followed.", width)

        def add_step(label: str, step: Step, link: str) -> None:
            self._steps[len(lines)] = step
            lines.append(self._step(label, step, link, story, width))

        for step in story.steps:
            if step.finding == story.incident.root:
                add_step("Cause", step, "")
            elif step.explained_by is None:
                add_step("Seen" if story.incident.root is None else "Also", step, step.link or "")
            else:
                add_step("Effect", step, step.link or "")
        for step in story.nearby:
            add_step("Nearby", step, "no link found")
        lead = story.steps[0]
        for label, text in (
            ("Hit", _who_was_hit(story)),
            ("Do", lead.resolution),
            ("Why", lead.cause),
            ("User saw", story.user_saw),
            ("Before", self._history(self._case.recurrence, story)),
            *(("Check", probe) for probe in lead.probes),
        ):
            lines += _paragraph(label, text or "", width)
        return lines

    def _step(self, label: str, step: Step, link: str, story: Story, width: int) -> Text:
        nearby = label == "Nearby"
        origin = story.steps[0].first
        when = times.clock(step.first, self._source.zone)
        if step is not story.steps[0] and step.first and origin:
            when = ("+" if step.first >= origin else "-") + times.duration(abs(step.first - origin))
        left = Text.assemble(
            (look.POINTER if step.finding == self._finding else " ", look.KEY),
            (f"{label:<{_LABEL}}", look.CAUSE if label == "Cause" else look.MUTED),
            look.CAUSE_GLYPH if label == "Cause" else look.severity_glyph(step.severity),
            (f" {when:>8} " if origin else " ", look.MUTED),
            (f"#{step.incident} " if nearby else "", look.MUTED),
            (f"×{step.count:,} " if step.count > 1 else "", look.KEY),
            ("Suspected: " if step.confidence == "suspected" else "", look.MUTED),
            (printable(step.title), look.MUTED if nearby else look.PLAIN),
        )
        return look.spread(left, Text(f" {printable(link)} ", look.MUTED if nearby else look.RELATED), width)

    def _history(self, history: Recurrence, story: Story) -> str:
        zone, incident, sentences = self._source.zone, story.incident, []
        if incident.restarts and incident.restart_period:
            every = times.duration(incident.restart_period)
            sentences.append(f"{counted(incident.restarts, 'restart')}, one every {every}.")
        if history.earlier:
            same = "symptom" if incident.root is None else "cause"
            latest = f", last on {times.moment(history.previous, zone)}" if history.previous else ""
            sentences.append(f"Same {same} {counted(history.earlier, 'time')} before{latest} (R goes there).")
        elif history.coverage_start:
            sentences.append(f"First time since the log began, {times.moment(history.coverage_start, zone)}.")
        if history.onset:
            sentences.append(
                f"Began after: {history.onset.summary} {times.moment(history.onset.ts, zone)}".strip() + "."
            )
        return " ".join(sentences)


def _who_was_hit(story: Story) -> str:
    incident = story.incident
    hit = []
    if incident.channels:
        hit.append(listed(incident.channels) + (" (inferred)" if "channel" in story.inferred else ""))
    if incident.sessions:
        sessions = incident.sessions[0] if len(incident.sessions) == 1 else counted(len(incident.sessions), "session")
        hit.append(sessions + (" (inferred)" if "session" in story.inferred else ""))
    sentences = [", ".join(hit) or incident.unit or ""]
    if story.working:
        sentences.append(f"{listed([working.channel for working in story.working])} kept working")
    return "; ".join(filter(None, sentences))


def _paragraph(label: str, text: str, width: int) -> list[Text]:
    style = look.GOOD + look.BOLD if label == "Do" else look.MUTED
    return [
        Text.assemble((f" {'' if number else label:<{_LABEL}}", style), line)
        for number, line in enumerate(wrap(printable(" ".join(text.split())), max(10, width - _LABEL - 2)))
    ]
