"""For comparing a store that settles its old hits with one that judges them all each time."""

from collections import Counter

from journal_scan.analysis.findings import deriving, settling

DERIVED = (
    *("stored.findings", "occurrences", "stored.explained", "stored.marks", "stored.plain_terms", "stored.advice"),
    *("stored.falls", "stored.fallen_units", "not_checked", "incidents", "stored.incident_findings"),
)


def settle_small_stores(monkeypatch):
    """Returns a list that gains an item whenever an analysis got by with the latest hits."""
    monkeypatch.setattr(settling, "LEAST_HITS", 1)
    resumed, write = [], deriving._Deriving._write

    def counted(self, settled):
        write(self, settled)
        resumed.extend([settled.cut] if settled else [])

    monkeypatch.setattr(deriving._Deriving, "_write", counted)
    return resumed


def assert_same_tables(rows_of_one, rows_of_other):
    for table in DERIVED:
        query = f"SELECT t::VARCHAR FROM {table} t"
        one, other = Counter(rows_of_one(query)), Counter(rows_of_other(query))
        assert not (differ := [*(one - other), "against", *(other - one)])[1:], f"{table}: {differ}"
