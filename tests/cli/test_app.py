import os
import subprocess
import sys
from importlib.metadata import version

import pytest

from support import command, run, run_process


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
        (["a.log", "--output-file", "./a.log"], "would overwrite a.log"),
        (["--demo", "--db", "stored.duckdb"], "Choose any name but"),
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


def test_warnings_are_redacted_with_the_report(tmp_path):
    log = tmp_path / "home/alice/app.log"
    log.parent.mkdir(parents=True)
    log.write_text("May 10 07:00:01 web1 app[1]: one\n")

    assert "alice" in run(log).stderr
    assert "app.log" in (redacted := run(log, "--redact").stderr)
    assert "alice" not in redacted


@pytest.mark.parametrize(
    "stop", [lambda process: process.stdout.close(), subprocess.Popen.terminate], ids=["pipe", "TERM"]
)
def test_a_command_that_is_cut_short_leaves_no_temporary_folder(stop, tmp_path):
    endless = command("sql", "FROM range(1000000000000)", "--demo", "-o", "csv")
    with subprocess.Popen(endless, stdout=subprocess.PIPE, env=os.environ | {"TMPDIR": str(tmp_path)}) as process:
        process.stdout.readline()
        assert list(tmp_path.iterdir())
        stop(process)
        if not process.stdout.closed:
            process.stdout.read()

    assert (process.returncode > 128, list(tmp_path.iterdir())) == (True, [])
