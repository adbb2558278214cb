import io
import json
import shlex
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from journal_scan.reports.safe import json_text, printable
from journal_scan.reports.terminal import Painter, clip, width, wrap
from journal_scan.reports.times import duration
from journal_scan.reports.words import command


class Terminal(io.StringIO):
    def isatty(self) -> bool:
        return True


def test_control_codes_are_spelled_out_and_colour_is_dropped() -> None:
    assert printable("\x1b[31mred\x1b[0m\x1b]0;x\x07\r\u202e\x9b\nü") == "red\\x1b]0;x\\x07\\r\\u202e\\x9b ⏎ ü"


def test_json_keeps_its_value_and_holds_no_control_code() -> None:
    value = "\x1b\x9b\u202e\udc80ü"

    assert json_text(value).isprintable()
    assert json.loads(json_text(value)) == value


@settings(derandomize=True, deadline=None)
@given(st.text("ab 日本🔐é", max_size=80), st.integers(3, 20), st.integers(1, 3))
def test_wrapping_keeps_every_letter_within_the_width(text: str, cells: int, max_lines: int) -> None:
    whole, cut = wrap(text, cells), wrap(text, cells, max_lines)

    assert "".join(whole).replace(" ", "") == text.replace(" ", "")
    assert all(width(line) <= cells for line in [*whole, *cut, clip(text, cells)])
    assert cut == whole if len(whole) <= max_lines else (len(cut) == max_lines and cut[-1].endswith("…"))


@pytest.mark.parametrize(
    ("stream", "environment", "coloured"),
    [
        (Terminal(), {}, True),
        (io.StringIO(), {}, False),
        (Terminal(), {"NO_COLOR": "1"}, False),
        (Terminal(), {"TERM": "dumb"}, False),
        (io.StringIO(), {"FORCE_COLOR": "1"}, True),
    ],
)
def test_colour_is_for_terminals(
    monkeypatch: pytest.MonkeyPatch, stream: io.StringIO, environment: dict[str, str], coloured: bool
) -> None:
    for name in ("NO_COLOR", "FORCE_COLOR", "TERM"):
        monkeypatch.setenv(name, environment.get(name, ""))

    assert (Painter.of(stream)("x", "error") != "x") is coloured


def test_a_suggested_command_quotes_its_words() -> None:
    assert shlex.split(command("show", "1", "it's $(a) b.log")) == ["journal-scan", "show", "1", "it's $(a) b.log"]


@pytest.mark.parametrize(("seconds", "shown"), [(0.2, "0s"), (59.7, "1m"), (131, "2m11s"), (273700, "3d4h")])
def test_a_duration_shows_its_two_largest_units(seconds: float, shown: str) -> None:
    assert duration(timedelta(seconds=seconds)) == shown
