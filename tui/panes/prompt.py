"""One line to type in."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input, Label

from .. import look


class Prompt(Horizontal):
    def __init__(self) -> None:
        super().__init__()
        self._label = Label()
        self.field = Input(compact=True, select_on_focus=False)
        self.field.cursor_blink = False

    def compose(self) -> ComposeResult:
        yield self._label
        yield self.field

    def ask(self, label: str, hint: str, value: str = "") -> None:
        self._label.update(Text(f" {label}", look.KEY))
        self.field.placeholder, self.display = hint, True
        self.enter(value)

    def enter(self, value: str) -> None:
        self.field.value = value
        self.field.cursor_position = len(value)
        self.screen.set_focus(self.field)
