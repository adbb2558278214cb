"""Ctrl-C for a query that is streaming, during which neither Python nor DuckDB looks for signals."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def cancelled_by_signals(cancel: Callable[[], None]) -> Iterator[None]:
    """Call `cancel` from another thread when a signal comes, so that its handler gets its turn."""
    received, sent = os.pipe()
    os.set_blocking(sent, False)

    def listen() -> None:
        while numbers := os.read(received, 1):
            if numbers[0] in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                cancel()

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    previous = signal.set_wakeup_fd(sent)
    try:
        yield
    finally:
        signal.set_wakeup_fd(previous)
        os.close(sent)
        listener.join()
        os.close(received)
