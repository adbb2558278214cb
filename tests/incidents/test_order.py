import random

import polars as pl
import pytest

from journal_scan.analysis.incidents.grouping import _causes_first


@pytest.mark.parametrize("seed", range(40))
def test_each_finding_comes_as_early_as_its_time_and_its_causes_allow(seed):
    chance = random.Random(seed)
    in_time = chance.sample(range(100), chance.randint(2, 14))
    upstream_first = chance.sample(in_time, len(in_time))
    links = [tuple(sorted(chance.sample(in_time, 2), key=upstream_first.index)) for _ in in_time[1:]]
    expected = []
    for _ in in_time:
        waiting = {effect for cause, effect in links if cause not in expected}
        expected.append(next(finding for finding in in_time if finding not in {*expected, *waiting}))

    ordered = _causes_first(pl.Series(in_time), pl.DataFrame(links, ["cause", "effect"], orient="row"))

    assert ordered.to_list() == expected
