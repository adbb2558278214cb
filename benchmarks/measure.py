"""Timing one command, and finding the programs that we are measured against."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

Command = Sequence[object]
OURS = str(Path(sys.executable).with_name("journal-scan"))
_HOME = tempfile.TemporaryDirectory()
"""Starts empty, so that the user's configuration plays no part. What a program caches there, it keeps."""


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str


def run(command: Command, *, keep_output: bool = True) -> Run:
    """Wall time and peak resident memory."""
    with tempfile.TemporaryFile() as output:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        started = time.perf_counter()
        process = subprocess.Popen(
            [str(word) for word in command],
            stdin=subprocess.DEVNULL,
            stdout=output if keep_output else subprocess.DEVNULL,
            env=environment | {"HOME": _HOME.name},
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"{command} exited with status {process.returncode}")
        output.seek(0)
        return Run(seconds, usage.ru_maxrss / 1024, output.read().decode())


def in_turn(rounds: int, *contenders: Callable[[], Run]) -> list[Run]:
    """Each one's median time and highest peak. They alternate, so that a busy moment hits them all."""
    runs = [[contender() for contender in contenders] for _ in range(rounds)]
    return [
        Run(median(one.seconds for one in own), max(one.megabytes for one in own), own[-1].output)
        for own in zip(*runs, strict=True)
    ]


def peer(name: str, package: str) -> str:
    found = shutil.which(name)
    if not found:
        sys.exit(f"The benchmark needs {name} on PATH: {package}.")
    return found
