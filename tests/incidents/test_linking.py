"""Which findings make one incident, and why."""

import random

import pytest


def bases(incident):
    return [(link["from"], link["to"], link["basis"], link["inferred"]) for link in incident["links"]]


def test_findings_that_no_rule_links_are_nearby_and_not_one_incident(bench):
    first, second = bench.finding("a", 0, run_id="r"), bench.finding("b", 0.001, run_id="r")
    far = bench.finding("c", 600)

    assert [(i["findings"], i["nearby"]) for i in bench.link()] == [
        ([first], [second]),
        ([second], [first]),
        ([far], []),
    ]


@pytest.mark.parametrize(
    ("basis", "same", "other"),
    [
        ("run", {"run_id": "r1"}, {"run_id": "r2"}),
        ("session", {"session": "s1"}, {"session": "s2"}),
        ("channel", {"channel": "slack"}, {"channel": "irc"}),
        ("process", {"pid": 7}, {"pid": 8}),
        ("unit", {"unit": "a.service"}, {"unit": "b.service"}),
        ("host", {"host": "gw1"}, {"host": "gw2"}),
        ("device", {"fields": {"device": "sda"}}, {"fields": {"device": "sdb"}}),
    ],
)
def test_a_link_needs_the_basis_that_its_rule_names(bench, basis, same, other):
    bench.explains("cause", "effect", basis, within=60)
    cause = bench.finding("cause", 0, **same)
    stranger, effect = bench.finding("effect", 1, **other), bench.finding("effect", 2, **same)
    late = bench.finding("effect", 61, **same)

    linked, *others = bench.link()

    assert bases(linked) == [(cause, effect, basis, False)]
    assert [incident["findings"] for incident in others] == [[stranger], [late]]


def test_a_repeat_of_an_incident_is_not_nearby_it(bench):
    bench.finding("a", 0)
    bench.finding("a", 1)

    assert [incident["nearby"] for incident in bench.link()] == [[], []]


def test_nothing_links_or_is_nearby_across_hosts(bench):
    bench.explains("cause", "effect", "run")
    bench.finding("cause", 0, run_id="r", host="gw1")
    bench.finding("effect", 1, run_id="r", host="gw2")

    assert [(incident["findings"], incident["nearby"]) for incident in bench.link()] == [([1], []), ([2], [])]


def test_a_cause_may_be_logged_after_its_effect_only_within_its_lag(bench):
    bench.explains("cause", "effect", "unit", within=60, lag=5)
    too_early, effect, cause = bench.finding("effect", 0), bench.finding("effect", 8), bench.finding("cause", 10)

    assert bench.groups() == [[too_early], [cause, effect]]


def test_within_one_tick_of_the_clock_the_order_of_lines_decides(bench):
    bench.explains("cause", "effect", "unit", within=60)
    before, cause, after = bench.finding("effect", 0), bench.finding("cause", 0), bench.finding("effect", 0)

    assert bench.groups() == [[before], [cause, after]]


def test_the_window_runs_from_the_nearest_line_of_a_cause_and_not_across_its_silences(bench):
    bench.explains("cause", "effect", "host", within=60)
    cause = bench.finding("cause", 0, 10_000)
    between, after = bench.finding("effect", 5_000), bench.finding("effect", 10_030)

    assert bench.groups() == [[cause, after], [between]]


def test_the_strongest_basis_wins_over_the_nearest_cause(bench):
    bench.explains("exact", "effect", "run")
    bench.explains("vague", "effect", "host", within=60)
    exact, vague = bench.finding("exact", 0, run_id="r"), bench.finding("vague", 9)
    effect = bench.finding("effect", 10, run_id="r")

    assert bench.groups() == [[exact, effect], [vague]]


def test_two_causes_of_one_effect_in_one_run_are_one_incident_rooted_in_the_first(bench):
    for cause in ("limit", "billing"):
        bench.explains(cause, "exhausted", "run")
    found = [bench.finding(rule, second, run_id="r") for second, rule in enumerate(("limit", "billing", "exhausted"))]

    [incident] = bench.link()

    assert (incident["root"], incident["findings"]) == (found[0], found)


def test_the_process_does_not_stand_in_for_runs_that_are_known_to_differ(bench):
    bench.explains("cause", "effect", "run", "process", within=60)
    cause = bench.finding("cause", 0, run_id="r1")
    other_run, unknown_run = bench.finding("effect", 1, run_id="r2"), bench.finding("effect", 2)

    assert bench.groups() == [[cause, unknown_run], [other_run]]


def test_a_link_on_an_inferred_run_id_is_inferred(bench):
    bench.explains("cause", "effect", "run")
    bench.finding("cause", 0, run_id="r")
    bench.finding("effect", 1, run_id="r", inferred=["run_id"])

    assert bases(bench.link()[0]) == [(1, 2, "run", True)]


def test_a_paste_with_no_ids_or_times_is_one_process_and_two_pastes_are_two(bench):
    bench.explains("cause", "effect", "run")
    paste = {"host": None, "unit": None, "pid": None}
    bench.finding("cause", None, **paste)
    bench.finding("effect", None, **paste)
    bench.finding("effect", None, **paste, source_id=2)

    linked, alone = bench.link()

    assert bases(linked) == [(1, 2, "process", True)]
    assert (alone["findings"], alone["nearby"]) == ([3], [])


def test_a_journal_is_not_taken_for_a_paste_when_it_lacks_a_run_id(bench):
    bench.explains("cause", "effect", "run")
    bench.finding("cause", 0)
    bench.finding("effect", 1)

    assert bench.groups() == [[1], [2]]


def test_a_symptom_alone_has_no_root(bench):
    bench.rule("symptom", never_root=True)
    bench.finding("symptom", 0)

    assert [(incident["root"], incident["lead"]) for incident in bench.link()] == [(None, 1)]


def loop(bench, turns, *, begins_with_restart=False):
    bench.explains("bad-config", "loop", "unit", within=300)
    restarts = [bench.mark("restart-scheduled", -1)] if begins_with_restart else []
    errors = []
    for turn in range(turns):
        errors.append(bench.finding("bad-config", turn * 10, pid=100 + turn))
        restarts.append(bench.mark("restart-scheduled", turn * 10 + 9))
    errors.append(bench.finding("bad-config", turns * 10, pid=99))
    return errors, bench.finding("loop", *(restarts if begins_with_restart else restarts[2:]))


def test_every_repeat_of_the_cause_of_a_loop_is_one_incident_with_its_count_and_period(bench):
    errors, looping = loop(bench, 50)
    much_later = bench.finding("bad-config", 5_000)

    incident, later = bench.link()

    assert (incident["root"], incident["findings"]) == (errors[0], [*errors, looping])
    assert (incident["occurrences"], incident["restarts"], incident["restart_period"]) == (51, 50, 10)
    assert later["findings"] == [much_later]


def test_a_log_that_begins_in_the_middle_of_a_loop_still_has_its_root(bench):
    errors, _ = loop(bench, 5, begins_with_restart=True)

    assert [incident["root"] for incident in bench.link()] == [errors[0]]


def test_a_loop_is_rooted_in_what_set_it_off_and_not_in_a_later_line_that_it_shares(bench):
    errors, looping = loop(bench, 5)
    bench.explains("killed", "loop", "event")
    shared = bench.mark("restart-scheduled", 70)
    bench.add_line(looping, shared)
    killed = bench.finding("killed", shared)

    assert bench.groups() == [[*errors, looping], [killed]]


def test_a_lasting_fault_is_open_until_a_mark_after_its_last_line_mends_it(bench):
    bench.recovered_by("down", "connected", "channel", lasting=True)
    bench.mark("connected", 5, channel="slack")
    bench.finding("down", 0, 10, channel="slack")
    bench.mark("connected", 20, channel="irc")
    assert [incident["status"] for incident in bench.link()] == ["open"]

    bench.mark("connected", 7200, channel="slack")
    [incident] = bench.link()

    assert (incident["status"], incident["length"]) == ("recovered", 7200)


def test_a_passing_failure_is_unknown_until_a_success_and_no_longer_for_a_late_one(bench):
    bench.recovered_by("timeout", "turn-succeeded", "session")
    bench.finding("timeout", 0, 3, session="s")
    assert [incident["status"] for incident in bench.link()] == ["unknown"]

    bench.mark("turn-succeeded", 7200, session="s")
    [incident] = bench.link()

    assert (incident["status"], incident["length"]) == ("recovered", 3)


def test_a_list_of_plugins_mends_only_those_on_it(bench):
    bench.recovered_by("unloaded", "plugins-loaded", "unit", lasting=True)
    bench.finding("unloaded", 0, fields={"plugin": "memo"})
    bench.finding("unloaded", 1, fields={"plugin": "memory"})
    bench.mark("plugins-loaded", 60, {"plugins": "memory, telegram"})

    assert [incident["status"] for incident in bench.link()] == ["open", "recovered"]


def test_an_incident_keeps_its_id_when_its_cause_turns_up_and_a_withdrawn_id_is_not_reused(bench):
    bench.explains("cause", "effect", "unit", within=60, lag=5)
    bench.finding("effect", 0)
    bench.finding("withdrawn", 1)
    bench.link()

    bench.clear()
    bench.finding("effect", 0)
    bench.finding("cause", 2)
    bench.finding("newcomer", 3)

    assert [(incident["id"], incident["title"]) for incident in bench.link()] == [(1, "cause"), (3, "newcomer")]


@pytest.mark.parametrize("seed", range(8))
def test_any_rules_give_a_partition_whose_links_are_lawful_and_free_of_cycles(bench, seed):
    chance = random.Random(seed)
    allowed = {(chance.choice("abcd"), chance.choice("abcd")): chance.choice(["run", "unit"]) for _ in range(9)}
    for (cause, effect), basis in allowed.items():
        bench.explains(cause, effect, basis, within=5, lag=3)
    facts = {}
    for second in sorted(chance.randrange(60) for _ in range(80)):
        rule = chance.choice("abcd")
        ids = {"host": chance.choice("gh"), "run_id": chance.choice("rst"), "unit": chance.choice("uv")}
        facts[bench.finding(rule, second, **ids)] = ids | {"rule": rule, "second": second}

    incidents = bench.link()

    assert sorted(finding for incident in incidents for finding in incident["findings"]) == list(facts)
    assert any(incident["links"] for incident in incidents)
    for incident in incidents:
        assert len(incident["links"]) == len(incident["findings"]) - 1
        assert incident["root"] == incident["findings"][0]
        assert len(incident["nearby"]) <= 5
        assert not set(incident["nearby"]) & set(incident["findings"])
        for link in incident["links"]:
            cause, effect = facts[link["from"]], facts[link["to"]]
            shared = {"run": "run_id", "unit": "unit"}[link["basis"]]
            assert allowed[cause["rule"], effect["rule"]] == link["basis"]
            assert (cause["host"], cause[shared]) == (effect["host"], effect[shared])
            assert -3 <= effect["second"] - cause["second"] <= 5
            assert incident["findings"].index(link["from"]) < incident["findings"].index(link["to"])
