import json
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from typer.testing import CliRunner, Result

from journal_scan.cli.app import app

START = datetime(2026, 5, 10, 7, tzinfo=UTC)


@pytest.fixture
def journal_scan(monkeypatch: pytest.MonkeyPatch) -> Callable[..., Result]:
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def run(*arguments: object) -> Result:
        words = [str(argument) for argument in arguments]
        return CliRunner().invoke(app, words if "--tz" in words else [*words, "--tz", "UTC"], catch_exceptions=False)

    return run


@pytest.fixture
def write_journal(tmp_path: Path) -> Callable[..., Path]:
    """Write messages as `journalctl -o json` does, a fixed number of seconds apart."""

    def write(messages: Iterable[str], name: str = "journal.json", every: float = 1, **fields: str) -> Path:
        common = {"_HOSTNAME": "gw1", "_PID": "7", "_SYSTEMD_UNIT": "app.service", "PRIORITY": "6", **fields}
        stamps = (int((START + timedelta(seconds=n * every)).timestamp() * 1e6) for n in range(10**9))
        entries = (
            {"__REALTIME_TIMESTAMP": str(stamp), "MESSAGE": message, **common}
            for stamp, message in zip(stamps, messages, strict=False)
        )
        path = tmp_path / name
        path.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
        return path

    return write


@pytest.fixture
def rules(tmp_path: Path) -> Path:
    """Rules that copy log text into titles, fields, keys and ids."""
    path = tmp_path / "rules.yaml"
    path.write_text(
        """
rules:
  - id: job-failed
    title: "Job {job} failed: {why}"
    match:
      contains: "job failed"
      pattern: 'job failed: job=(?P<job>\\S+)(?: via=(?P<channel>\\S+) in=(?P<session>\\S+))? why=(?P<why>.*)'
    key: [{same: [job, why], gap: 1m}]
    signature: [job]
    cause: The job could not run.
    resolution: Run `job --again`.
    explains: [{rule: job-given-up, by: job}]
  - id: job-given-up
    title: "Job {job} was given up"
    severity: warning
    never_root: true
    match: {contains: "job given up", pattern: 'job given up: job=(?P<job>\\S+)'}
    cause: Every try failed.
    resolution: Mend what failed first.
"""
    )
    return path
