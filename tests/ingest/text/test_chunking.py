"""Where a source is cut into chunks changes nothing."""

import random
import re
from zoneinfo import ZoneInfo

import pytest

from support import CAPTURES, FORMATS

FILES = [
    *(FORMATS / f"v252/{name}.txt" for name in ("short-catalog", "short-reverse", "short-fr", "short-delta", "cat")),
    *(CAPTURES["config-invalid-5.7"] / name for name in ("journal.short.txt", "gateway.jsonl")),
]
PIECES = [
    "Oct 26 02:{m}:00 web1 api[812]: tick",
    "Oct 26 02:{m}:00 web1 node[4242]: 2025-10-26T00:{m}:00.000Z ready",
    "Oct 26 02:{m}:00 web1 node[4242]: 2025-10-26T01:{m}:00.000Z ready",
    "Dec 31 23:{m}:00 web1 systemd[1]: Stopped.",
    "Jan 01 00:{m}:00 db1 postgres[5]: two\n" + " " * 33 + "lines",
    "23:{m}:00 [shop] stalled: job=7\n  state=waiting",
    "00:{m}:00 the quota \nis used up",
    "2025-10-26T00:{m}:00Z mail relay: closed",
    '{{"ts":17614386{m},"hostname":"gw1"}}',
    "[ {m}.250000] Out of memory",
    "9:{m}:02 AM\ninfo\nshop\nemptied",
    "● api.service - Shop\n  Loaded: loaded (/a)\n  Active: failed since Sun 2025-10-26 02:{m}:00 CET; 1s ago",
    "Oct 26 02:{m}:00 web1 api[812]: " + "x" * 49 + "\nwrapped",
    "-- Boot " + "{m}" * 16 + " --",
    "-- Reboot --",
    "░░ Subject: none",
    "kernel: oops",
    "    at main (a.js:{m})",
    "Require stack:",
    "...",
    "",
]


def check_any_cuts(read, data, chance, **options):
    ends = [found.end() for found in re.finditer(b"\n", data)]
    cuts = sorted(chance.sample(ends, min(len(ends), chance.randint(1, 8))))

    whole, chunked = read(data, **options), read(data, cuts=cuts, **options)

    assert chunked.entries.rows() == whole.entries.rows()
    assert (chunked.unparsed, chunked.notes) == (whole.unparsed, whole.notes)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_real_logs_may_be_cut_anywhere(read, path):
    check_any_cuts(read, path.read_bytes(), random.Random(path.name))


def mixture(chance):
    kinds = chance.sample(PIECES, chance.randint(2, 7))
    return "".join(chance.choice(kinds).format(m=f"{chance.randrange(60):02}") + "\n" for _ in range(12)).encode()


@pytest.mark.parametrize("seed", range(30))
def test_any_mixture_of_forms_may_be_cut_anywhere(read, seed):
    chance = random.Random(seed)

    check_any_cuts(read, mixture(chance), chance, zone=chance.choice([None, ZoneInfo("Europe/Berlin")]))


@pytest.mark.parametrize("seed", range(20))
def test_damaged_text_is_read_and_may_be_cut_anywhere(read, seed):
    chance = random.Random(seed)
    data = bytearray(mixture(chance))
    for _ in range(15):
        start = chance.randrange(len(data))
        data[start : start + chance.randrange(4)] = chance.choices(
            b"0169:.,[]<>+-|x \t\r\n\0\x1b\xe2", k=chance.randrange(3)
        )

    check_any_cuts(read, bytes(data), chance)
