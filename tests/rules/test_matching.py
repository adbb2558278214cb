"""What one line must hold to match."""

import pytest

DESIGN_EXAMPLE = r"""
id: idle-timeout-overlay-broken
aliases: [M1]
title: The claude-code provider runs without its 600 s timeout
severity: warning
match:
  contains: "[idle-timeout-diag]"            # a literal, so that one pass over the text serves every rule
  pattern: 'model=claude-code/\S+ model\.requestTimeoutMs=(?P<timeout>\S+)'
  where: timeout != '600000'
explains: [{rule: idle-timeout, by: run_id}]
cause: The overlay is gone.
resolution: Restore it.
probes: [Look at the overlay.]
examples: {fires: [a line], quiet: [another]}
---
{id: idle-timeout, match: {contains: idle watchdog}}
"""


def test_a_condition_on_a_capture_tells_a_wrong_value_from_a_healthy_one(engine):
    line = "[idle-timeout-diag] model=claude-code/opus model.requestTimeoutMs="

    found = engine(DESIGN_EXAMPLE).add(line + "600000", line + "undefined")

    assert found.findings("severity, fields, cause") == [("warning", {"timeout": "undefined"}, "The overlay is gone.")]
    assert found.ruleset.rules["idle-timeout-overlay-broken"].explains[0].by == ("run",)


@pytest.mark.parametrize(
    ("match", "fires", "quiet"),
    [
        ("{contains: Disk full}", "Disk full again", "disk full"),
        ("{contains: Disk full, ignore_case: true}", "DISK FULL", "disk fine"),
        ("{contains: Échec, ignore_case: true}", "éCHEC", "echec"),
        ("{contains: [余额不足, no credit], ignore_case: true}", "账户余额不足", "余额"),
        ("{contains: 'a.b ('}", "a.b (", "axb ("),
        ("{pattern: '^exit [1-9]'}", "exit 3", "exit 0"),
        ("{contains: failed, except: [retrying, '^test']}", "failed", "failed, retrying"),
        ("{pattern: '^caf\\w$'}", "café", "caf⇄"),
        ("{pattern: '^[\\w-]+\\W\\\\d\\d$'}", "a-b⇄\\d1", "a-b⇄11"),
        ("{contains: no}", "no", "false"),
        (
            "{contains: x, unit: 'db-*.service'}",
            {"text": "x", "unit": "db-1.service"},
            {"text": "x", "unit": "db-1xservice"},
        ),
        ("{contains: x, identifier: [kernel, null]}", "x", {"text": "x", "identifier": "sshd"}),
        (
            "{identifier: kernel, level: error}",
            {"identifier": "kernel", "level": "error", "text": ""},
            {"identifier": "kernel", "text": ""},
        ),
        ("{journal: {MESSAGE_ID: [ab12, cd34]}}", {"text": "x", "field:MESSAGE_ID": "cd34"}, "cd34"),
        ("{pattern: 'n=(?P<n>\\S+)', types: {n: int}, where: n > 9}", "n=10", "n=many"),
        (
            "{pattern: 'n=(?P<n>\\S+)', types: {n: float}, where: n > 1.5 AND pid = 7}",
            "n=1.6",
            {"text": "n=2", "pid": 8},
        ),
        ("{where: priority <= 3}", {"text": "x", "priority": 2}, "x"),
    ],
)
def test_a_match_takes_its_line_and_leaves_the_near_miss(engine, match, fires, quiet):
    assert engine(f"{{id: tried, match: {match}}}").add(quiet, fires, quiet).evidence() == [[2]]


def test_literals_that_overlap_each_find_their_rule(engine):
    rules = """
    - {id: long, match: {contains: failed to load plugin}}
    - {id: inner, match: {contains: to load}}
    - {id: cased, match: {contains: FAILED TO, ignore_case: true}}
    """

    assert sorted(engine(rules).add("failed to load plugin").findings("rule")) == ["cased", "inner", "long"]


def test_a_field_comes_from_the_pattern_then_a_constant_then_an_extract(engine):
    rule = r"""
    id: tried
    extract: ['port=(?P<port>\d+)', 'phase=(?P<phase>\w+)']
    match: {contains: failed, pattern: '(?P<_who>\w+) failed(?: on (?P<port>\d+))?(?P<empty>)', fields: {phase: load}}
    """

    found = engine(rule).add("a failed on 1 port=2 phase=x", "b failed port=2", "c failed")

    assert found.findings("fields") == [
        {"port": "1", "phase": "load"},
        {"port": "2", "phase": "load"},
        {"phase": "load"},
    ]


CARRIED = r"""
carriers:
  errors:
    - {contains: run ended, pattern: 'provider=(?P<provider>\w+) error=(?P<error>.*)'}
    - {contains: Gave up}
  lanes: {contains: lane, pattern: 'lane (?P<error>.*)'}
rules:
  - {id: refused, count: events, match: {in: [errors, lanes], contains: '401', pattern: '^\D*401'}}
"""


def test_a_rule_looks_only_at_the_error_that_a_carrier_holds(engine):
    found = engine(CARRIED).add(
        "run ended after 7ms provider=acme error=401",
        "run ended after 401ms provider=acme error=timeout",
        "GET /401",
        "Gave up: 401",
    )

    assert found.evidence() == [[1], [4]]
    assert found.findings("fields['provider']") == ["acme", None]


def test_a_line_in_two_carriers_counts_once(engine):
    assert engine(CARRIED).add("Gave up on lane 401").findings("count") == [1]


QUOTING = r"""
quoting: {contains: said, pattern: '(?s)said "(?P<quoted>[^"]*)"'}
rules:
  - {id: full, match: {contains: disk full}}
  - {id: envelope, match: {contains: ERR_ENV, in_quotes: true}}
"""


def test_a_quoting_pattern_applies_only_to_lines_with_its_literal(engine):
    rules = """
    quoting: [{contains: chat, pattern: ': (?P<quoted>.*)'}, {contains: said, pattern: 'said (?P<quoted>\\w+)'}]
    rules: {id: full, match: {contains: disk full}}
    """

    assert engine(rules).add("chat: disk full", "said hello: disk full").evidence() == [[2]]


def test_quoted_chat_text_fires_only_a_rule_that_asks_to_see_it(engine):
    found = engine(QUOTING).add('said "a\ndisk full" and said "disk full"', 'said "ERR_ENV"', 'said "d" disk full')

    assert found.findings("rule, first_event") == [("envelope", 2), ("full", 3)]
