"""Paths and helpers that tests share."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
FORMATS = ROOT / "tests/fixtures/formats"
RUNBOOK = ROOT / "tests/fixtures/runbook"
CAPTURES = {
    case.parent.name: case.parent
    for folder in (ROOT / "samples", ROOT / "tests/fixtures/captures")
    for case in sorted(folder.glob("*/case.json"))
}


def run(*arguments, stdin=None):
    """Run a command in this process."""
    from typer.testing import CliRunner

    from journal_scan.cli.app import app

    return CliRunner().invoke(app, [str(argument) for argument in arguments], input=stdin, catch_exceptions=False)


def command(*arguments):
    return [str(Path(sys.executable).with_name("journal-scan")), *map(str, arguments)]


def run_process(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, text=True, timeout=120, **options)


def sql(query, *arguments):
    """The rows of `journal-scan sql`."""
    result = run("sql", query, *arguments, "--format", "json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)
