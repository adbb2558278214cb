"""Keeping parsed rules between runs, since parsing them takes longer than scanning a short log."""

import os
import pickle
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from .model import RuleSet

_WRITABLE_BY_OTHERS = 0o022


def cached(slot: str, key: bytes, parse: Callable[[], RuleSet]) -> RuleSet:
    """What `parse` gave when this slot last had this key. A cache that cannot be read or written is passed over."""
    path = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "journal-scan", f"{slot}.pickle")
    with suppress(OSError, EOFError, pickle.UnpicklingError), path.open("rb") as file:
        # Unpickling runs code, so under sudo the file of the calling user must not be trusted.
        status = os.fstat(file.fileno())
        if status.st_uid == os.geteuid() and not status.st_mode & _WRITABLE_BY_OTHERS and file.read(len(key)) == key:
            ruleset: RuleSet = pickle.load(file)
            return ruleset
    ruleset = parse()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            draft.touch(mode=0o600)
            draft.write_bytes(key + pickle.dumps(ruleset))
            draft.replace(path)
    return ruleset
