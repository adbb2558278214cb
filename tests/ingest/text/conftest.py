"""Reading text as the pipeline does, on a machine whose zone is UTC."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Any

import polars as pl
import pytest

from journal_scan.ingest.batch import Clock
from journal_scan.ingest.text.forms import recognise

WRITTEN = datetime(2026, 6, 15, 12, tzinfo=UTC)


@dataclass(frozen=True)
class Read:
    format: str
    entries: pl.DataFrame
    unparsed: int
    notes: list[str]

    def __getitem__(self, column: str) -> list[Any]:
        return self.entries[column].to_list()

    @property
    def times(self) -> list[str]:
        return self.entries["ts"].dt.strftime("%Y-%m-%d %H:%M:%S%.f").to_list()

    @property
    def texts(self) -> list[str]:
        """The messages less the program's own stamp."""
        return self.entries["message"].str.replace(r"^[\d/T -]*\d\d:\d\d:\d\d\S* ", "").to_list()

    @property
    def senders(self) -> list[tuple[str | None, str | None, int | None]]:
        return self.entries.select("host", "identifier", "pid").rows()


def _read(
    text: str | bytes,
    *,
    written: datetime = WRITTEN,
    zone: tzinfo | None = None,
    year: int | None = None,
    cuts: Sequence[int] = (),
) -> Read:
    data = text.encode() if isinstance(text, str) else text
    state, batches, start = {}, [], 0
    parser = recognise(data[: 256 << 10], Clock(written, zone, year))
    for end, final in [*((cut, False) for cut in cuts), (len(data), True)]:
        parsed = parser.parse(data[start:end], state, final=final)
        state = json.loads(json.dumps(parsed.state))
        batches.append(parsed.batch)
        start += parsed.consumed
    assert start == len(data)
    notes = sorted({note for batch in batches for note in batch.notes})
    return Read(parser.format, pl.concat(b.entries for b in batches), sum(b.unparsed for b in batches), notes)


@pytest.fixture(scope="session")
def read() -> Callable[..., Read]:
    return _read


@pytest.fixture(autouse=True)
def set_machine_zone() -> Iterator[Callable[[str], None]]:
    with pytest.MonkeyPatch.context() as patch:

        def set_zone(name: str) -> None:
            patch.setenv("TZ", name)
            time.tzset()

        set_zone("UTC")
        yield set_zone
    time.tzset()
