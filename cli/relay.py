"""Passing a result to a slow reader, such as a pager, without keeping an ingest out of the store."""

import os
import select
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import BinaryIO

_PATIENCE_SECONDS = 0.5


@contextmanager
def relay(output: BinaryIO, store_is_wanted: Callable[[], bool] | None) -> Iterator[Callable[[bytes], object]]:
    """Yield a write function. Once it would block while the store is wanted, it sets the rest aside until the exit."""
    if store_is_wanted is None or output.seekable():
        yield output.write
        return
    with ExitStack() as stack:
        aside: BinaryIO | None = None

        def write(data: bytes) -> None:
            nonlocal aside
            rest = memoryview(data)
            while rest and not aside:
                if select.select([], [output], [], _PATIENCE_SECONDS)[1]:
                    rest = rest[os.write(output.fileno(), rest[: select.PIPE_BUF]) :]
                elif store_is_wanted():
                    aside = stack.enter_context(tempfile.TemporaryFile())
            if aside:
                aside.write(rest)

        yield write
        if aside:
            aside.seek(0)
            shutil.copyfileobj(aside, output)
