"""Each construct against a naive reading of the manual, on seeded random logs.

A log has many short hosts, so that ties, restarts, reboots and the end of the log all fall inside windows. The hosts
overlap in time, so a join across them would show. Ids are shuffled against time, as when sources are merged.
"""

import itertools
import random
from dataclasses import dataclass

import pytest
import yaml

HOSTS = 150
WITHIN = 3
RESTART = {"id": "restart", "restart": True, "match": {"contains": "restart"}}
JOB = r"job=(?P<job>\w+)"


@dataclass(frozen=True)
class Line:
    id: int
    host: str
    at: int | None
    boot: str
    unit: str
    pid: int
    kind: str
    job: str | None
    run: str | None

    def row(self):
        text = f"{self.kind} job={self.job}" if self.job else self.kind
        columns = {"host": self.host, "boot_id": self.boot, "unit": self.unit, "pid": self.pid, "run_id": self.run}
        return {"text": text, "at": self.at, **columns}


class Log:
    """The lines of one host, in order."""

    def __init__(self, lines):
        self.lines = sorted(lines, key=lambda line: (line.at or 0, line.id))

    def of(self, kind):
        return [line for line in self.lines if line.kind == kind]

    def beside(self, line, side):
        """The lines on one side of this one, nearest first."""
        position = self.lines.index(line)
        return self.lines[position + 1 :] if side == "after" else self.lines[:position][::-1]

    def part(self, line, name):
        if name != "process":
            return getattr(line, name)
        restarts = [each for each in self.beside(line, "before") if each.kind == "restart"]
        return line.boot, line.pid, sum((each.boot, each.pid) == (line.boot, line.pid) for each in restarts)

    def shares(self, line, other, same):
        return all(
            self.part(line, name) is not None and self.part(line, name) == self.part(other, name) for name in same
        )

    def near(self, line, candidates, side, window):
        """The nearest candidate that stands in the window."""
        bounded = not window["across_restarts"] and "process" not in window["same"]
        for other in self.beside(line, side):
            if abs((other.at or 0) - (line.at or 0)) > WITHIN:
                return None
            if bounded and (other.boot != line.boot or (other.kind == "restart" and other.unit == line.unit)):
                return None
            if other in candidates and self.shares(line, other, window["same"]):
                return other
        return None


def random_lines(seed):
    chance = random.Random(seed)
    rows = []
    for host in range(HOSTS):
        at, reboot, has_clock = 0, chance.choice([7, 99, 99]), host % 10
        for _ in range(chance.randint(1, 20)):
            at += chance.choice([0, 0, 0, 1, 1, 2, 3])
            kind = chance.choices(["alpha", "beta", "gamma", "restart", "noise"], [5, 4, 3, 1, 1])[0]
            unit, pid = chance.choice(["a", "a", "b"]), chance.choice([7, 7, 8])
            job, run = chance.choice(["x", "x", "x", "x", "y", None]), chance.choice(["r1", "r1", "r1", "r2", None])
            boot = "second" if has_clock and at > reboot else "first"
            rows.append((f"host{host}", at if has_clock else None, boot, unit, pid, kind, job, run))
    chance.shuffle(rows)
    return [Line(number, *row) for number, row in enumerate(rows, 1)]


def logs_of(lines):
    hosts = itertools.groupby(sorted(lines, key=lambda line: line.host), key=lambda line: line.host)
    return [Log(own) for _, own in hosts]


def step(kind, window=None, **more):
    return {"contains": kind, "extract": JOB, **(window or {}), **more}


@pytest.fixture(
    params=[("unit", False), ("host", False), ("process", False), ("run", True), ("unit+job", False)], ids=str
)
def window(request):
    same, across_restarts = request.param
    return {"same": same.split("+"), "within": f"{WITHIN}s", "across_restarts": across_restarts}


@pytest.fixture
def lines(request):
    return random_lines(request.node.name)


@pytest.fixture
def judge(engine, lines):
    def with_rule(now=None, **rule):
        pack = {"marks": [RESTART], "rules": [{"id": "tried", "key": "event", **rule}]}
        return engine(yaml.safe_dump(pack)).add(*(line.row() for line in lines), now=now)

    return with_rule


def assert_same(found, expected):
    assert len(expected) > 5, "the log does not exercise the rule"
    assert sorted(found) == sorted(map(sorted, expected))


@pytest.mark.parametrize(("construct", "side"), [("preceded_by", "before"), ("followed_by", "after")])
def test_a_sequence_of_three_holds_where_a_chain_of_nearest_lines_does(judge, lines, window, construct, side):
    found = judge(match=step("alpha", **{construct: step("beta", window, **{construct: step("gamma", window)})}))

    expected = []
    for log in logs_of(lines):
        chained = {line: last for line in log.of("beta") if (last := log.near(line, log.of("gamma"), side, window))}
        for line in log.of("alpha"):
            if middle := log.near(line, chained, side, window):
                expected.append([line.id, middle.id, chained[middle].id])
    assert_same(found.evidence(), expected)


@pytest.mark.parametrize("when", ["after", None])
def test_unless_withdraws_exactly_the_lines_that_have_another_near(judge, lines, window, when):
    found = judge(match=step("alpha"), unless={"any": [step("alpha"), step("beta")], **window, "when": when})

    sides = [when] if when else ["before", "after"]
    expected = [
        [line.id]
        for log in logs_of(lines)
        for line in log.of("alpha")
        if not any(log.near(line, log.of("alpha") + log.of("beta"), side, window) for side in sides)
    ]
    assert_same(found.evidence(), expected)


@pytest.mark.parametrize("now", [None, 9])
def test_an_absence_fires_only_once_the_log_has_passed_its_deadline(judge, lines, window, now):
    found = judge(now, match=step("alpha"), not_followed_by=step("beta", window))

    expected, undecided = [], []
    for log in logs_of(lines):
        for line in log.of("alpha"):
            if (
                line.at is None
                or not log.shares(line, line, window["same"])
                or log.near(line, log.of("beta"), "after", window)
            ):
                continue
            deadline = line.at + WITHIN
            later = log.beside(line, "after")
            restarted = any(each.kind == "restart" and each.unit == line.unit and each.at <= deadline for each in later)
            ongoing = window["across_restarts"] or line.boot == log.lines[-1].boot
            seen = [each.at for each in log.lines if ongoing or each.boot == line.boot]
            if restarted and not window["across_restarts"]:
                continue
            if max(*seen, now if ongoing and now else 0) > deadline:
                expected.append([line.id])
            elif ongoing:
                undecided.append(deadline)
    assert_same(found.evidence(), expected)
    assert found.deadline == min(undecided)


@pytest.mark.parametrize(("count", "distinct"), [(3, None), (2, "kind")])
def test_a_threshold_takes_the_lines_of_every_window_that_holds_enough(judge, lines, window, count, distinct):
    match = {"contains": ["alpha", "beta", "gamma"], "pattern": r"(?P<kind>\w+)", "extract": JOB}
    found = judge(match=match, threshold={"count": count, "distinct": distinct, **window})

    expected = set()
    for log in logs_of(lines):
        counted = log.of("alpha") + log.of("beta") + log.of("gamma")
        for last in (line for line in counted if log.shares(line, line, window["same"])):
            held = [last]
            while (earlier := log.near(held[-1], counted, "before", window)) and (last.at or 0) - (
                earlier.at or 0
            ) <= WITHIN:
                held.append(earlier)
            if len({line.kind if distinct else line.id for line in held}) >= count:
                expected |= {line.id for line in held}
    assert_same(found.evidence(), [[each] for each in expected])


@pytest.mark.parametrize("same", ["unit", "process", "job"])
def test_a_key_gathers_lines_until_a_gap_and_never_across_runs(judge, lines, same):
    found = judge(match={"contains": ["alpha", "beta"], "extract": JOB}, key={"same": same, "gap": "2s"})

    expected = []
    for log in logs_of(lines):
        episodes = []
        for line in (line for line in log.lines if line.kind in ("alpha", "beta")):
            fitting = (
                each
                for each in episodes
                if log.shares(line, each[-1], [same]) and (line.at or 0) - (each[-1].at or 0) <= 2
            )
            if episode := next(fitting, None):
                episode.append(line)
            else:
                episodes.append([line])
        for episode in episodes:
            run = next((line.run for line in episode if line.run), None)
            by_run = {}
            for line in episode:
                by_run.setdefault(run := line.run or run, []).append(line.id)
            expected += by_run.values()
    assert_same(found.evidence(), expected)
