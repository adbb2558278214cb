import subprocess
import sys
from importlib.metadata import version

import pytest

from support import run, run_process


def test_the_version_is_printed():
    assert run("--version").stdout == f"journal-scan {version('journal-scan')}\n"


def test_with_no_command_it_scans():
    assert run("--demo").stdout == run("scan", "--demo").stdout != ""


def test_help_loads_no_heavy_library():
    script = (
        "import sys, journal_scan.cli.app; print(*{'polars', 'duckdb', 'pyarrow', 'textual', 'yaml'} & {*sys.modules})"
    )

    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--demo", "a.json"], "takes no SOURCE"),
        (["--demo", "--since", "last night"], "Cannot read the time"),
        (["--demo", "--since", "today", "--until", "yesterday"], "later than --until"),
        (["--demo", "--tz", "Berlin"], "Unknown zone"),
        (["--demo", "--state-dir", "nowhere"], "is not a folder"),
        (["--demo", "--output-file", "nowhere/report.txt"], "Cannot write"),
        (["pattern", "--demo"], "Did you mean the command patterns?"),
        (["sql", "--demo"], "Give a query"),
        (["query", "restart", "--demo"], "Did you mean restarts?"),
    ],
)
def test_bad_usage_gets_its_cause_and_status_2(arguments, said):
    result = run(*arguments)

    assert (result.exit_code, said in result.stderr, result.stdout) == (2, True, ""), result.stderr


@pytest.mark.parametrize(
    ("typed", "offered"), [("pat", "patterns"), ("query fall", "fallbacks"), ("--sta", "--state-dir")]
)
def test_the_shell_completes_commands_queries_and_options(typed, offered):
    words = {"COMP_WORDS": f"journal-scan {typed}", "COMP_CWORD": str(len(typed.split()))}

    result = run_process(env=words | {"_JOURNAL_SCAN_COMPLETE": "complete_bash", "HOME": "/nonexistent"})

    assert offered in result.stdout.split()
