"""Finding this machine's journal files, and saying which of them this user may not read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...errors import SourceError

ROOTS = (Path("/var/log/journal"), Path("/run/log/journal"))
MACHINE_ID_FILE = Path("/etc/machine-id")
_REMEDY = "Run with sudo, or join the group systemd-journal (sudo usermod -aG systemd-journal $USER) and log in again."


@dataclass(frozen=True)
class LocalJournal:
    files: tuple[Path, ...]
    warnings: tuple[str, ...]
    blind: bool
    """Part of the journal could not be read, so finding nothing does not mean that nothing failed."""


def find_local_journal(roots: Sequence[Path] = ROOTS, machine_id_file: Path = MACHINE_ID_FILE) -> LocalJournal:
    """The system's and the users' files that journalctl would read."""
    files: list[Path] = []
    denied: list[Path] = []
    for root in roots:
        for folder in (root, *_machine_folders(root, machine_id_file, denied)):
            for file in _children(folder, denied):
                if file.name.endswith((".journal", ".journal~")):
                    _sort_by_access(file, files, denied)
    denied = list(dict.fromkeys(denied))
    if not denied and not files:
        raise SourceError(
            f"This machine has no journal in {' or '.join(map(str, roots))}. "
            "Name a log file or folder, or try journal-scan --demo."
        )
    if not denied:
        return LocalJournal(tuple(files), (), blind=False)
    example = f"{denied[0]}{f' and {len(denied) - 1} more' if denied[1:] else ''}"
    if not files:
        raise SourceError(f"No permission to read this machine's journal ({example}). {_REMEDY}")
    warning = f"No permission to read part of this machine's journal ({example}), so failures may be missed. {_REMEDY}"
    return LocalJournal(tuple(files), (warning,), blind=True)


def _machine_folders(root: Path, machine_id_file: Path, denied: list[Path]) -> Iterator[Path]:
    """Other folders hold containers, remote hosts and namespaces, which journalctl leaves out too."""
    try:
        machine_id = machine_id_file.read_text(errors="replace").strip()
    except OSError:
        machine_id = ""
    # What is under /run was written in this boot, even if the machine id has been set since.
    any_machine = not machine_id or root.is_relative_to("/run")
    for folder in _children(root, denied):
        if folder.name == machine_id or (any_machine and len(folder.name) == 32):
            yield folder


def _children(folder: Path, denied: list[Path]) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except PermissionError:
        denied.append(folder)
    except (FileNotFoundError, NotADirectoryError):
        pass
    return []


def _sort_by_access(file: Path, readable: list[Path], denied: list[Path]) -> None:
    """A file that is empty or gone is neither: journald is creating or deleting it."""
    try:
        with file.open("rb") as opened:
            if opened.read(1):
                readable.append(file)
    except PermissionError:
        denied.append(file)
    except (FileNotFoundError, IsADirectoryError):
        pass
