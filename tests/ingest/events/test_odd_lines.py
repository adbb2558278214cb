import random

import pytest

from event_support import Log, entry, journal, read
from support import CAPTURES, RUNBOOK

ODD = [
    *("", " ", "\n", "\x1b[", "\x00", "{", '{"0":"{\\"subsystem\\"', '{"type":"log","time":', "warn gateway "),
    '{"0":"{\\"subsystem\\":\\"/\\"}","1":{},"2":null,"_meta":{"logLevelName":"SILLY"}}',
    '{"time":"x","level":"loud","subsystem":"gateway","message":7}',
    "[diagnostic] stuck session: sessionKey=agent:a:main age=999999999s",
    "[diagnostic] lane task error: lane=main durationMs=99999999999999999999999",
    "[ws] ⇄ res ✗ x conn=aaaaaaaa'; DROP TABLE stored.lines; --",
    "systemd[1]: Stopped .",
]


@pytest.mark.parametrize("seed", range(4))
def test_lines_that_are_cut_shuffled_or_odd_each_end_in_an_event_with_a_level(seed: int) -> None:
    chance = random.Random(seed)
    logs = [CAPTURES["mixed-a-5.7"] / "gateway.jsonl", CAPTURES["batch-provider-9.6"] / "journal.json"]
    real = [line for path in (*logs, RUNBOOK / "m1-same-model-retry/input.log") for line in read(path)["message"]]
    lines = [*ODD, *real, *(line[: chance.randrange(len(line))] for line in real)]
    chance.shuffle(lines)
    rows = [entry(n / 3, line, chance.choice(["node", "systemd", None])) for n, line in enumerate(lines)]
    if seed % 2:
        rows = [{"message": line} for line in lines]

    with Log().add(journal(*rows), cuts=[1, 2, 300]).store.reading() as db:
        placed = db.execute("SELECT count(level) FROM entries JOIN events ON events.id = event_id").fetchall()

    assert placed == [(len(lines),)]
