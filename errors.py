"""Errors written for the operator. Library code raises them; only the command line prints them."""


class JournalScanError(Exception):
    """Bad usage or unreadable input. The message names the cause and, where there is one, the remedy."""


class SourceError(JournalScanError):
    """A source is missing, unreadable, not a log, or past a limit."""


class StoreError(JournalScanError):
    """A store cannot be used: it is absent, damaged, too new or not ours."""


class StoreBusyError(StoreError):
    """Another process held the store for longer than we wait."""


class StoreWriteError(StoreError):
    """A store could not be written: its disk is full or read-only."""


class RuleError(JournalScanError):
    """Rule files are invalid. The message lists every problem, one to a line."""


class QueryError(JournalScanError):
    """A user's SQL failed."""


class StoreMemoryError(StoreError):
    """A query needed more than DuckDB's share of memory."""
