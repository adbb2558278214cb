"""A run of transactions, each committed while the caller prepares the next."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Self

from .database import Store
from .frames import Connection

Begin = Callable[[], Connection]
"""The transaction's connection. The first call begins it, once the one before is committed."""


class Transactions:
    """A commit compresses its rows, which takes as long as inserting them, and leaves the other core idle."""

    def __init__(self, store: Store, *, frugal: bool) -> None:
        """`frugal` is for a store that no other thread uses."""
        self._store, self._frugal = store, frugal
        self._committer = ThreadPoolExecutor(1)
        self._commit: Future[None] | None = None

    @contextmanager
    def next(self) -> Iterator[Begin]:
        with ExitStack() as transaction:

            @cache
            def begin() -> Connection:
                self._wait()
                if self._frugal:
                    self._store.shed()
                return transaction.enter_context(self._store.writing())

            yield begin
            self._wait()
            self._commit = self._committer.submit(transaction.pop_all().close)

    def _wait(self) -> None:
        commit, self._commit = self._commit, None
        if commit:
            commit.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._committer.shutdown()
        self._wait()
