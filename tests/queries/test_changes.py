"""Leaving out the turns of a loop changes no upgrade, no change of plugins, and no unit's last change."""

import random
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

from journal_scan.common import marks as m
from journal_scan.queries.changes import _changes, _eventful, _Mark

START = datetime(2026, 10, 1, tzinfo=UTC)
NAMES = (m.STARTED, m.STARTED, m.EXITED, m.SCHEDULED, m.STARTING, m.READY, m.PLUGINS_LOADED, m.STOPPED, m.VERSION)


def random_marks(chance):
    version, plugins, rows = 1, "a", []
    for number in range(600):
        version += chance.choice([0] * 60 + [1, -1])
        plugins = chance.choice([plugins] * 80 + ["a", "a, b"])
        name = chance.choice([*NAMES, m.RELOADED])
        says = (str(version) if name in (m.STARTED, m.VERSION) else None, plugins if name == m.PLUGINS_LOADED else None)
        unit = chance.choice(["gateway.service", None])
        rows.append((name, number, START + timedelta(minutes=number), "gw1", unit, None, *says, None, START))
    return pl.DataFrame(rows, _Mark._fields, orient="row", infer_schema_length=None)


def telling(changes):
    last = {change.unit: change for change in changes if change.kind != "plugins"}
    return [change for change in changes if change.kind in ("upgrade", "plugins")], last


@pytest.mark.parametrize("seed", range(20))
def test_the_eventful_lives_tell_what_all_do(seed):
    marks = random_marks(random.Random(seed))

    eventful = _eventful(marks)

    assert telling(_changes(eventful)) == telling(_changes(marks))
    assert eventful.height < marks.height
