"""The `journal-scan` command."""

import difflib
import gc
import io
import os
import signal
import sys
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from ..common.memory import configure_allocators
from ..errors import JournalScanError
from ..reports.safe import printable
from . import diff, export, fleet, ingest, mcp, patterns, probe, rules, scan, sql, tui, watch
from .journalctl import Reworded, reworded
from .output import warn

BAD_INPUT = 2
_KILLED_BY = 128
_OWN_OPTIONS = ("--help", "-h", "--version", "--install-completion", "--show-completion")
_OF_JOURNALCTL = "journalctl's other options, such as -D, -f and -xe, are taken too."


def _fail(message: str) -> NoReturn:
    print(f"journal-scan: {printable(message, multiline=True)}", file=sys.stderr)
    raise typer.Exit(BAD_INPUT)


class _ReadsSources(TyperCommand):
    """A command that takes journalctl's command line too."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.flags: dict[str, bool] = {}
        """Whether each takes a value."""
        for option in (parameter for parameter in self.params if isinstance(parameter, TyperOption)):
            # The command's own options come first, and keep a letter that a shared one has too.
            option.opts = [flag for flag in option.opts if flag not in self.flags]
            self.flags |= dict.fromkeys([*option.opts, *option.secondary_opts], not option.is_flag)

    def reword(self, words: list[str]) -> Reworded:
        try:
            return reworded(words, self.flags | {"-h": False, "--help": False})
        except JournalScanError as error:
            _fail(str(error))


class _ScanByDefault(TyperGroup):
    """Runs `scan` unless the first word names a command, and turns our errors into a message and a status."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        completing_a_command = ctx.resilient_parsing and not args
        if not completing_a_command and not (args and (args[0] in self.commands or args[0] in _OWN_OPTIONS)):
            self._refuse_a_misspelt_command(ctx, args)
            args = ["scan", *args]
        # SQL that opens with a comment is no option.
        args = [f" {word}" if word.startswith("-- ") else word for word in args]
        return super().parse_args(ctx, args if ctx.resilient_parsing else self._in_our_words(*args))

    def _in_our_words(self, name: str, *words: str) -> list[str]:
        command = self.commands.get(name)
        if not isinstance(command, _ReadsSources):
            return [name, *words]
        line = command.reword(list(words))
        if line.follows and name not in ("scan", "watch"):
            _fail(f"{name} cannot follow a log. Type: journal-scan watch")
        for note in line.notes:
            warn(note)
        return ["watch" if line.follows else name, *line.words]

    def _refuse_a_misspelt_command(self, ctx: Any, args: list[str]) -> None:
        if args and args[0].isalpha() and not (ctx.resilient_parsing or os.path.lexists(args[0])):
            for close in difflib.get_close_matches(args[0], self.commands, 1, 0.7):
                _fail(f"There is no file {args[0]}. Did you mean the command {close}?")

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except JournalScanError as error:
            _fail(str(error))
        except BrokenPipeError:
            # Like any filter, end quietly when the reader has gone. Python would flush stdout again, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(_KILLED_BY + signal.SIGPIPE) from None
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # What DuckDB makes of Ctrl-C.
                raise KeyboardInterrupt from None
            raise

    def shell_complete(self, ctx: Any, incomplete: str) -> list[Any]:
        of_scan = self.commands["scan"].shell_complete(ctx, incomplete) if incomplete.startswith("-") else []
        return list({item.value: item for item in (*super().shell_complete(ctx, incomplete), *of_scan)}.values())


app = typer.Typer(
    cls=_ScanByDefault,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"journal-scan {version('journal-scan')}")
        raise typer.Exit


@app.callback()
def _journal_scan(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Say what broke, what came first, who was hit and what to do.

    With no command this is `scan`, and with no SOURCE it reads this machine's journal. Its options are under
    `journal-scan scan --help`. To see a report now, run `journal-scan --demo`.
    """


for _command in (
    scan.scan,
    scan.show,
    tui.tui,
    sql.sql,
    sql.query,
    patterns.patterns,
    diff.diff,
    watch.watch,
    ingest.ingest,
    export.export,
    fleet.fleet,
    mcp.mcp,
):
    app.command(cls=_ReadsSources, epilog=_OF_JOURNALCTL)(_command)
app.command()(probe.probe)
app.add_typer(rules.app, name="rules")


def _unwind(number: int, _frame: object) -> None:
    """Exit by way of the clean-ups, which remove temporary folders of log text. A second signal does not wait."""
    signal.signal(number, signal.SIG_DFL)
    sys.exit(_KILLED_BY + number)


def main() -> None:
    # Start-up makes many objects and no garbage, which the default threshold would have it look for over and over.
    gc.set_threshold(200_000)
    configure_allocators()
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, _unwind)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="journal-scan")
    finally:
        gc.freeze()  # Spares the interpreter's last collections, too.
