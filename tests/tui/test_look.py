"""After a change to the look that is meant, run `pytest tests/tui --snapshot-update` and look at the pictures."""

import pytest
from rich.color import Color

from journal_scan.tui.app import TimelineApp
from journal_scan.tui.context import Context


async def settle(pilot):
    await pilot.app.settled()


@pytest.mark.parametrize("size", [(120, 36), (80, 24)], ids=["120x36", "80x24"])
def test_the_first_screen(snap_compare, night, size):
    assert snap_compare(TimelineApp(Context.of(night, redact=False)), terminal_size=size, run_before=settle)


def test_without_colour_the_cursor_and_the_run_still_show(show, night, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    ui = show(night)

    styles = [segment.style for strip in ui.strips for segment in strip]
    assert all(colour is None or colour.is_default for style in styles for colour in (style.color, style.bgcolor))
    assert ui.style_at(ui.place_of("oven went cold", within="▸02:12:00")).reverse
    assert ui.style_at(ui.place_of("·", within=" webchat  ")).reverse


def luminance(colour):
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in colour.get_truecolor().normalized]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("terminal", ["#000000", "#ffffff"], ids=["dark", "light"])
def test_every_colour_reads_on_the_terminals_own_background(ui, terminal):
    ui.enter("/oven")
    styles = {segment.style for strip in ui.strips for segment in strip if segment.text.strip()}
    coloured = [style for style in styles if style.color and not style.color.is_default]

    assert len(coloured) > 5
    for style in coloured:
        background = Color.parse(terminal) if not style.bgcolor or style.bgcolor.is_default else style.bgcolor
        darker, lighter = sorted([luminance(style.color), luminance(background)])
        assert (lighter + 0.05) / (darker + 0.05) >= 2.8, style
