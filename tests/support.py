"""Paths and helpers that tests share."""

from pathlib import Path

ROOT = Path(__file__).parent.parent
FORMATS = ROOT / "tests/fixtures/formats"
RUNBOOK = ROOT / "tests/fixtures/runbook"
CAPTURES = {
    case.parent.name: case.parent
    for folder in (ROOT / "samples", ROOT / "tests/fixtures/captures")
    for case in sorted(folder.glob("*/case.json"))
}
