"""An analysis that starts from what is settled stores just what one of all hits does."""

import random
from itertools import pairwise

import pytest
import yaml

from settling_support import assert_same_tables, settle_small_stores

HOUR = 3600
RESTART = {"id": "restart", "restart": True, "match": {"contains": "restart"}}


def rule(name, match, **more):
    return {"id": name, "title": name, "cause": "-", "resolution": "-", "match": match, **more}


@pytest.fixture
def resumed(monkeypatch):
    return settle_small_stores(monkeypatch)


@pytest.fixture
def grow(engine):
    """Adds each batch of lines to both kinds of store, and compares them. Returns the one that settles."""

    def with_rules(rules, *batches, **more):
        text = yaml.safe_dump({"pack": "site", "rules": rules, "marks": [RESTART], **more})
        settling, whole = engine(text, grows=True), engine(text)
        for batch in batches:
            for each in (settling, whole):
                each.execute(batch) if isinstance(batch, str) else each.add(*batch)
            assert_same_tables(settling.rows, whole.rows)
        return settling

    return with_rules


def line(text, at, **columns):
    return {"text": text, "at": at, **columns}


def steady(text, start, end, **columns):
    return [line(text, at, **columns) for at in range(start, end, 60)]


LOOP = rule("loop", {"contains": "down"}, key={"same": "unit", "gap": "5m"}, count="events")
MORE = [line("down", 5 * HOUR)]


def test_a_finding_that_goes_on_keeps_its_start_and_an_exact_count(grow, resumed):
    hours = [steady("down", hour * HOUR, (hour + 1) * HOUR) for hour in range(4, 8)]

    store = grow([LOOP], steady("down", 0, 4 * HOUR), *hours)

    assert store.findings("count, first_event, last_event") == [(480, 1, 480)]
    assert len(set(resumed)) == 4


def test_a_finding_that_has_ceased_is_left_as_it_is(grow, resumed):
    calm = [[line("calm", hour * HOUR)] for hour in (5, 6, 9, 12)]

    store = grow([LOOP], steady("down", 0, 4 * HOUR), *calm, [line("down", 13 * HOUR)])

    assert store.findings("id, count") == [(1, 240), (2, 1)]
    assert len(resumed) == 5


def test_a_process_keeps_the_name_of_a_start_that_is_long_settled(grow, resumed):
    by_process = rule("loop", {"contains": "down"}, key={"same": "process", "gap": "1s"})
    others = [line("restart", at, pid=at) for at in range(100, 5 * HOUR, 600)]

    store = grow([by_process], [line("restart", 1), line("down", 2), *others], MORE)

    assert len(set(store.findings("process"))) == 1
    assert len(resumed) == 1


def test_an_unless_sees_a_line_that_is_long_settled(grow, resumed):
    early = rule("early", {"contains": "down", "unless": {"contains": "ready", "when": "before"}})
    noise = steady("down", 9, 5 * HOUR, unit="other.service")

    store = grow([early], [line("restart", 1), line("ready", 2), *noise], MORE)

    assert set(store.findings("unit")) == {"other.service"}
    assert len(resumed) == 1


@pytest.mark.parametrize(
    ("other", "old", "new"),
    [
        pytest.param(rule("rare", {"contains": "odd"}, key={"same": "process"}), "odd", "odd", id="a key with no gap"),
        pytest.param(
            rule("rare", [{"contains": "odd"}, {"contains": "hint", "supporting": True}], key={"same": "process"}),
            "hint",
            "odd",
            id="support that waits for its finding",
        ),
        pytest.param(
            rule("rare", [{"contains": "odd"}, {"contains": "hint", "supporting": True}], key={"same": "process"}),
            "odd",
            "hint",
            id="support that comes long after its finding",
        ),
        pytest.param(
            rule("rare", {"contains": "odd", "followed_by": {"contains": "fine"}}),
            "odd",
            "fine",
            id="a window with no end",
        ),
        pytest.param(
            rule("rare", {"contains": "odd", "threshold": {"count": 2, "within": "1d"}}),
            "odd",
            "odd",
            id="a long window",
        ),
        pytest.param(
            rule("rare", {"contains": "odd"}, supersedes=[{"rule": "loop", "same": "unit", "within": "1d"}]),
            "calm",
            "odd",
            id="a far rival",
        ),
        pytest.param(
            rule("rare", {"contains": "odd", "not_followed_by": {"contains": "fine", "within": "1m"}}),
            "odd",
            "calm",
            id="an absence",
        ),
        pytest.param(
            rule("rare", {"sql": "SELECT min(id) AS event_id FROM events HAVING bool_or(text = 'odd')"}),
            "calm",
            "odd",
            id="SQL",
        ),
    ],
)
def test_a_new_line_that_bears_on_an_old_one_has_all_hits_judged(other, old, new, grow, resumed):
    store = grow([LOOP, other], [line(old, 1), *steady("down", 2, 5 * HOUR)], [line(new, 5 * HOUR)])

    assert "rare" in store.findings("rule")
    assert not resumed


def test_a_last_resort_yields_by_its_own_severity_whatever_came_before(grow, resumed):
    mild = rule("mild", {"contains": "slow"}, last_resort=True, severity="warning")
    grave = rule("grave", {"contains": "fatal"}, last_resort=True, severity="critical")
    old = [line("slow", 1), *steady("down", 2, 5 * HOUR)]

    store = grow([LOOP, mild, grave], old, [line("fatal down", 5 * HOUR)])

    assert store.findings("rule") == ["mild", "loop", "grave"]
    assert resumed


def test_findings_of_two_units_of_one_name_keep_their_keys_apart(grow, resumed):
    rare = rule("rare", {"contains": "odd"}, key="unit", count="events")
    old = [line("odd", 1, manager="user@1000"), line("odd", 2), *steady("down", 3, 5 * HOUR)]

    store = grow([LOOP, rare], old, [line("odd", 5 * HOUR)])

    assert store.findings("rule, count") == [("rare", 1), ("rare", 2), ("loop", 300)]
    assert len(set(store.findings("key"))) == 3
    assert not resumed


def test_an_old_line_with_no_time_still_counts(grow, resumed):
    early = rule("early", {"contains": "odd", "unless": {"contains": "ready", "when": "before"}})
    old = [line("ready", None, host=None), *steady("down", 2, 5 * HOUR)]

    store = grow([LOOP, early], old, [line("odd", 5 * HOUR, host=None)])

    assert store.findings("rule") == ["loop"]
    assert resumed


def test_a_run_is_judged_whole_however_long_it_lasts(grow, resumed):
    cut_short = rule("rare", {"contains": "odd", "followed_by": {"contains": "fine", "same": "run"}})
    old = [line("odd", 1, run_id="a"), *steady("down", 2, 5 * HOUR)]

    store = grow([LOOP, cut_short], old, [line("fine", 5 * HOUR, run_id="a")])

    assert "rare" in store.findings("rule")
    assert not resumed


def test_old_lines_take_the_severity_that_their_finding_rises_to(grow, resumed):
    rising = LOOP | {
        "severity": "warning",
        "match": [{"contains": "down"}, {"contains": "out", "severity": "critical"}],
    }

    store = grow([rising], steady("down", 0, 5 * HOUR), [line("out", 5 * HOUR)])

    assert store.rows("SELECT DISTINCT level FROM events") == [("critical",)]
    assert not resumed


@pytest.mark.parametrize(
    "change",
    [
        pytest.param([line("down", 30)], id="a late line"),
        pytest.param([line("down", None)], id="a line with no time"),
        pytest.param("DELETE FROM stored.lines WHERE id = 1; DELETE FROM stored.hits WHERE event_id = 1", id="pruning"),
        pytest.param("UPDATE stored.lines SET unit = 'other.service' WHERE id = 1", id="a unit that is learned late"),
        pytest.param("INSERT INTO stored.joined_ids VALUES (1, NULL, 's', NULL, NULL, [])", id="a joined id"),
    ],
)
def test_a_change_among_the_old_lines_has_all_hits_judged(change, grow, resumed):
    if isinstance(change, str):
        grow([LOOP], steady("down", 0, 5 * HOUR), change, MORE)
    else:
        grow([LOOP], steady("down", 0, 5 * HOUR), change + MORE)

    assert not resumed


def random_rules(chance):
    def span():
        same = chance.choice(["unit", "process", "host", ["unit", "job"]])
        return {"same": same, "within": chance.choice(["5s", "2m", "7m"])}

    def window():
        return span() | {"across_restarts": chance.random() < 0.5}

    def words(letters):
        return {"contains": f"kind-{chance.choice(letters)}", "extract": [r"job=(?P<job>\w+)", r"n=(?P<n>\d+)"]}

    def alternative(letters):
        match = words(letters)
        if kind := chance.choice([None, "preceded_by", "followed_by", "unless"]):
            match[kind] = words("abcdef") | window()
        elif chance.random() < 0.3:
            match["unless"] = words("ef") | {"when": "before"}
        if chance.random() < 0.3:
            match["threshold"] = {"count": 2, **window()}
        return match

    rules = []
    for number, letters in enumerate(("ab", "bc", "cd", "da")):
        key = {"same": chance.choice(["unit", "process", "host", "job", "event"])}
        key |= {"gap": chance.choice(["1m", "20m", "3h"])} if chance.random() < 0.85 else {}
        matches = [
            alternative(letters),
            alternative("abcd") | {"supporting": True},
            alternative(letters) | {"counted": False},
        ]
        more = {"key": key, "count": chance.choice(["events", "events", "n", "once"])}
        if number and chance.random() < 0.6:
            more["supersedes"] = [{"rule": f"rule-{chance.randrange(number)}", **span()}]
        rules.append(rule(f"rule-{number}", matches, severity=chance.choice(["warning", "error"]), **more))
    return rules


def random_lines(chance, start, end):
    at, lines = start, []
    while (at := at + chance.choice([0, 0, 3, 50, 200, 400])) < end:
        text = chance.choice(["restart", *(f"kind-{letter}" for letter in "aabbccddef")])
        text += chance.choice(["", " job=x", " job=y", f" n={chance.randrange(500)}"])
        unit, pid = chance.choice([("a.service", 7), ("a.service", 8), ("b.service", 9 + at // (3 * HOUR))])
        lines.append(line(text, at, unit=unit, pid=pid, channel=chance.choice([None] * 30 + ["sms", "irc"])))
    return [*lines, line("calm", end)]


@pytest.mark.parametrize("seed", range(3))
def test_random_rules_and_logs(seed, grow, resumed):
    chance = random.Random(seed)
    ends = [0, 4 * HOUR]
    for _ in range(6):
        ends.append(ends[-1] + chance.choice([1, 300, 1000, HOUR, 3 * HOUR]))
    batches = [random_lines(chance, start, end) for start, end in pairwise(ends)]

    grow(random_rules(chance), *batches, benign=[{"id": "fine", "match": {"contains": "kind-e"}}])

    assert resumed
