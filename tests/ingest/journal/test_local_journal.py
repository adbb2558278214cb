import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from journal_scan.errors import SourceError
from journal_scan.ingest.journal.local import LocalJournal, find_local_journal

MACHINE, OTHER = "a" * 32, "b" * 32
NOBODY = 65534


@pytest.fixture
def machine() -> Iterator[Path]:
    """Not under tmp_path, which only its owner may enter."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "machine-id").write_text(MACHINE + "\n")
        names = ["system.journal", "system@1.journal~", "user-1000.journal", "fss"]
        for file in [*(f"var/{MACHINE}/{name}" for name in names), f"var/{OTHER}/system.journal"]:
            (root / file).parent.mkdir(parents=True, exist_ok=True)
            (root / file).write_bytes(b"LPKSHHRH")
        for path in (root, *root.rglob("*")):
            path.chmod(0o755)
        yield root


@contextmanager
def unprivileged() -> Iterator[None]:
    user = os.geteuid()
    os.seteuid(user or NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)


def find(machine: Path) -> LocalJournal:
    with unprivileged():
        return find_local_journal([machine / "var", machine / "run"], machine / "machine-id")


def test_it_finds_the_system_and_user_files_of_this_machine_alone(machine):
    (machine / "var" / MACHINE / "just-created.journal").touch(0o644)
    names = ["system.journal", "system@1.journal~", "user-1000.journal"]

    assert find(machine) == LocalJournal(tuple(machine / "var" / MACHINE / name for name in names), (), blind=False)


def test_an_unreadable_file_is_said_with_the_remedy(machine):
    (machine / "var" / MACHINE / "system.journal").chmod(0)
    found = find(machine)

    assert found.blind
    assert len(found.files) == 2
    assert "system.journal" in found.warnings[0]
    assert "sudo" in found.warnings[0]


def test_an_unreadable_folder_is_said_too(machine):
    (machine / "run").mkdir(mode=0)

    assert find(machine).blind


def test_with_nothing_readable_it_refuses(machine):
    (machine / "var" / MACHINE).chmod(0)

    with pytest.raises(SourceError, match=r"No permission.*systemd-journal"):
        find(machine)


def test_with_no_journal_it_points_to_the_demo(tmp_path):
    with pytest.raises(SourceError, match=r"no journal.*--demo"):
        find_local_journal([tmp_path, tmp_path / "missing"])
