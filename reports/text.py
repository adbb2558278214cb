"""The report for a terminal: 80 columns and one screen."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..incidents.model import Incident
from .narration import UNKNOWN_CAUSE, Beat, Narrator, chain, nearby, user_saw, verdict
from .overview import Account, Cause, Overview
from .safe import printable
from .terminal import WIDTH, Painter, clip, pad, width, wrap
from .times import clock
from .words import counted

SCREEN_LINES = 40
_LABEL = 11
_TEXT = WIDTH - _LABEL
_STEPS = 5
_SHELL_WORD = re.compile(r"""(?:'[^']*'|"'"|\S)+""")


@dataclass(frozen=True)
class Layout:
    """The rows that the report and `show` are made of."""

    say: Narrator
    paint: Painter

    def headline(self, incident: Incident, max_lines: int | None, note: str = "") -> list[str]:
        number, severity = f"#{incident.id}", incident.severity.upper()
        indent = max(len(number) + len(severity) + 2, _LABEL)
        note = clip(printable(note), 30)
        first, *rest = wrap(printable(incident.title), WIDTH - indent - _room_for(note), max_lines) or [""]
        lead = f"{self.paint(number, 'bold')} {self.paint(severity, 'bold', incident.severity)}"
        gap = " " * (indent - len(number) - len(severity) - 1)
        title = self._noted(first, WIDTH - indent, note, "bold")
        return [lead + gap + title, *(" " * indent + self.paint(line, "bold") for line in rest)]

    def row(self, label: str, text: str, max_lines: int | None = None, *styles: str, indent: int = 3) -> list[str]:
        lines = wrap(printable(" ".join(text.split("\n"))), _TEXT, max_lines)
        return self.labelled(label, [self.paint(line, *styles) for line in lines], indent)

    def labelled(self, label: str, lines: Sequence[str], indent: int = 3) -> list[str]:
        margin = " " * indent + self.paint(label, "dim") + " " * (_LABEL - indent - len(label))
        return [(" " * _LABEL if index else margin) + line for index, line in enumerate(lines)]

    def beat(self, beat: Beat, max_lines: int | None) -> list[str]:
        time = clock(beat.ts, self.say.coverage.zone)
        lead = f"{time}  " if time else ""
        cells, note = _TEXT - len(lead), clip(printable(beat.link), 30)
        first, *rest = wrap(printable(beat.text), cells - _room_for(note), max_lines) or [""]
        lines = [lead + self._noted(first, cells, note), *(" " * len(lead) + line for line in rest)]
        return self.labelled(beat.role, lines)

    def quote(self, text: str, max_lines: int | None) -> list[str]:
        return self.labelled(
            "", [self.paint(f"| {line}", "dim") for line in wrap(printable(text), _TEXT - 2, max_lines)]
        )

    def command(self, label: str, command: str, indent: int) -> list[str]:
        return self.labelled(label, [self.paint(part, "command") for part in _fold(command)], indent)

    def closing(self, commands: Sequence[str], masked: str | None) -> list[str]:
        coverage = self.say.coverage
        lines = self.row("Read", coverage.read, 2, indent=0)
        lines += self.labelled("Unchecked", [line for gap in coverage.gaps for line in wrap(printable(gap), _TEXT)], 0)
        for index, command in enumerate(commands):
            lines += self.command("" if index else "Next", command, indent=0)
        return lines + wrap(masked or "", WIDTH)

    def _noted(self, text: str, cells: int, note: str, *styles: str) -> str:
        gap = " " * (cells - width(text) - width(note)) if note else ""
        return self.paint(text, *styles) + gap + self.paint(note, "dim")


def overview_text(overview: Overview, paint: Painter, masked: str | None = None) -> str:
    layout = Layout(Narrator(overview.coverage), paint)
    heading = [clip(printable(overview.coverage.heading), WIDTH)] if overview.coverage.heading else []
    heading += [paint(line, "bold") for line in wrap(verdict(overview), WIDTH)]
    after = [_changes(layout, overview), _patterns(layout, overview), layout.closing(_next(layout, overview), masked)]
    room = SCREEN_LINES - len(heading) - sum(len(section) + 1 for section in after if section)
    return paragraphs([heading, *_incidents(layout, overview, room), *after])


def paragraphs(sections: Sequence[Sequence[str]]) -> str:
    return "\n\n".join("\n".join(section) for section in sections if section) + "\n"


def _incidents(layout: Layout, overview: Overview, room: int) -> list[list[str]]:
    """The worst in full. The others get a line each, and then, worst first, as much more as there is room for."""
    if not overview.causes:
        return []
    worst, *others = overview.causes
    told = _tellings(layout, worst)[-1]
    room -= len(told) + 2
    if overview.totals.causes - 1 > min(room, len(others)):
        others = others[: max(room - 1, 3)]
    untold = overview.totals.causes - 1 - len(others)
    tellings = [_tellings(layout, cause) for cause in others]
    chosen = [choices[0] for choices in tellings]
    room -= len(chosen) + bool(untold)
    for fullness in (1, 2, 3):
        for index, choices in enumerate(tellings):
            if fullness < len(choices):
                if len(choices[fullness]) - len(chosen[index]) > room:
                    break
                room -= len(choices[fullness]) - len(chosen[index])
                chosen[index] = choices[fullness]
    rest = [line for telling in chosen for line in telling]
    if untold:
        rest.append(layout.paint(f"and {counted(untold, 'more kind')}: narrow the range, or use -o html", "dim"))
    return [told, rest]


def _tellings(layout: Layout, cause: Cause) -> list[list[str]]:
    """Ways to tell of one cause, from the shortest to the fullest."""
    say, fold, incident = layout.say, cause.fold, cause.fold.incident
    suspected = "suspected" if cause.confidence == "suspected" else ""
    times = max(fold.repeats, incident.occurrences)
    note = " ".join(filter(None, [suspected, f"{times:,}x" if times > 1 else "", say.time(incident.start)]))
    facts = "; ".join(filter(None, [say.when(incident), ", ".join(fold.channels), say.repeats(fold), suspected]))
    brief = layout.headline(incident, 1) + layout.row("When", facts, 1)
    tellings = [layout.headline(incident, 1, note), brief, brief + layout.row("Do", cause.resolution, 2)]
    return [*tellings, _account(layout, cause, cause.account)] if cause.account else tellings


def _account(layout: Layout, cause: Cause, account: Account) -> list[str]:
    say, story = layout.say, account.story
    first, (opening, *effects) = story.steps[0], chain(story)
    lines = layout.headline(story.incident, 2)
    lines += layout.row("When", "; ".join(filter(None, [say.when(story.incident), say.repeats(cause.fold)])), 2)
    lines += layout.row("Hit", say.hit(story), 2)
    if story.incident.root is None:
        lines += layout.row("Cause", UNKNOWN_CAUSE)
    lines += layout.beat(opening, 1)
    for evidence in first.evidence[:1]:
        lines += layout.quote(evidence.text, 2)
    shown = effects if len(effects) <= _STEPS else effects[: _STEPS - 1]
    lines += [line for beat in shown for line in layout.beat(beat, 1)]
    if len(shown) < len(effects):
        lines += layout.row("", f"and {len(effects) - len(shown):,} more", 1, "dim")
    lines += layout.row("Seen as", user_saw(story), 1)
    lines += [line for beat in nearby(story, 1) for line in layout.beat(beat, 1)]
    return lines + layout.row("Before", say.before(account), 3) + layout.row("Do", first.resolution or "", 3)


def _changes(layout: Layout, overview: Overview) -> list[str]:
    changes = [clip(printable(layout.say.change(change)), _TEXT) for change in overview.changes[-2:]]
    return layout.labelled("Changed", changes, 0)


def _patterns(layout: Layout, overview: Overview) -> list[str]:
    rows = []
    for pattern in overview.patterns.top[:3]:
        lead = pad(f"{pattern.count:,}x".rjust(_LABEL - 2), _LABEL)
        time = layout.say.time(pattern.first)
        rows.append(clip(lead + "  ".join(filter(None, [time, printable(pattern.pattern)])), WIDTH))
    return [layout.paint("No rule explains", "bold"), *rows] if rows else []


def _next(layout: Layout, overview: Overview) -> list[str]:
    say = layout.say
    commands = [say.command("show", str(cause.fold.incident.id)) for cause in overview.causes[:1]]
    if overview.coverage.entries:
        commands.append(say.command("tui" if commands else "patterns"))
    return commands


def _fold(command: str) -> list[str]:
    """A command over several lines that still paste as one. A word is never cut, however long."""
    lines = [""]
    for word in _SHELL_WORD.findall(command):
        if lines[-1] and width(lines[-1]) + width(word) + 3 > _TEXT:
            lines[-1] += " \\"
            lines.append(" ")
        lines[-1] += f" {word}" if lines[-1] else word
    return lines


def _room_for(note: str) -> int:
    return width(note) + 2 if note else 0
