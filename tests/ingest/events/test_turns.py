import pytest

from event_support import Row, entry, journal, log, paste, read, stamped
from support import CAPTURES, RUNBOOK

TELEGRAM, SLACK = "agent:main:telegram:direct:1", "agent:main:slack:direct:2"
AUTH, LIMIT = "401 Incorrect API key provided", "429 Rate limit reached for requests"
IDLE = "[agent/embedded] [llm-idle-timeout] a/m produced no reply before the idle watchdog; retrying same model"


def ended(run: str, error: str = AUTH) -> str:
    return f"[agent/embedded] embedded run agent end: runId={run} isError=true model=m provider=a error={error}"


def failover(run: str, reason: str = "auth") -> str:
    return f"[agent/embedded] embedded run failover decision: runId={run} reason={reason} from=a/m profile=-"


def lanes(session: str, error: str = AUTH) -> list[str]:
    return [
        f'[diagnostic] lane task error: lane={lane} durationMs=3000 error="FailoverError: {error}"'
        for lane in ("main", f"session:{session}")
    ]


def decision(kind: str, candidate: str, following: str) -> str:
    return (
        f"[model-fallback/decision] model fallback decision: decision=candidate_{kind} requested=a/m "
        f"candidate={candidate} reason=auth next={following}"
    )


def at(seconds: float, *lines: str, **more: object) -> list[Row]:
    return [stamped(seconds + number / 100, line, **more) for number, line in enumerate(lines)]


def test_the_lines_of_a_turn_share_its_ids_through_its_fallback() -> None:
    events = log(read(CAPTURES["mixed-a-5.7"] / "journal.json")).events(where="channel = 'telegram' AND turn NOT NULL")

    assert len(events) == 14
    assert {(event["run_id"][:8], event["session"]) for event in events} == {
        ("09a7a547", "agent:main:telegram:direct:5550001")
    }
    assert [event["inferred"] for event in events[:3]] == [
        ["session", "channel"],
        ["run_id", "session", "channel"],
        ["run_id"],
    ]


@pytest.mark.parametrize("name", ["batch-fallback-5.7", "batch-provider-5.7", "batch-provider-9.6"])
@pytest.mark.parametrize("form", ["journal.json", "journal.short.txt"])
def test_each_inferred_run_is_the_one_that_the_file_log_states(name: str, form: str) -> None:
    decisions = "contains(text, 'fallback decision')"

    stated = log(read(CAPTURES[name] / "gateway.jsonl")).column("run_id", decisions)

    assert len(stated) > 2
    assert log(read(CAPTURES[name] / form)).column("run_id", decisions) == stated


def test_a_turn_that_is_retried_whole_stays_one() -> None:
    events = log(read(CAPTURES["batch-transient-5.7"] / "journal.json"))

    turns = events.column("turn", "contains(text, 'HTTP 500')")

    assert len(turns) > 10
    assert {turn and turn[:8] for turn in turns} == {"6feb74e3"}


def test_a_run_is_the_web_uis_for_sure_only_over_a_connection_that_it_opened() -> None:
    sent = "[ws] ⇄ res ✓ chat.send 60ms runId={} conn={}…0001 id=1"
    rows = [
        *at(0, "[ws] webchat connected conn=aaaaaaaa-0000-0000-0000-000000000001 client=webchat-ui"),
        *at(90_000, sent.format("r1", "aaaaaaaa"), sent.format("r2", "bbbbbbbb"), ended("r1"), ended("r2")),
        *at(90_009, "[ws] ⇄ res ✗ a.b 1ms errorCode=X conn=aaaaaaaa…0001", "[ws] ⇄ res ✗ a.b 1ms conn=bbbbbbbb…0001"),
    ]

    events = log(journal(*rows)).events("channel, inferred", "level <> 'info'")

    assert [tuple(event.values()) for event in events] == [
        *(("webchat", []), ("webchat", ["channel"]), ("webchat", []), (None, []))
    ]


def test_a_connection_that_opens_later_is_not_that_of_an_earlier_call() -> None:
    opened = "[ws] webchat connected conn={}-0000-0000-0000-000000000001 client=webchat-ui"
    failed = "[ws] ⇄ res ✗ a.b 1ms errorCode=X conn={}…0001"
    rows = [
        *at(0, failed.format("aaaaaaaa")),
        *at(60, opened.format("aaaaaaaa"), opened.format("bbbbbbbb")),
        *at(120, failed.format("bbbbbbbb")),
    ]

    assert log(journal(*rows)).column("channel", "level <> 'info'") == [None, "webchat"]


def test_a_transcript_id_leads_from_a_run_to_its_session() -> None:
    rows = [
        *at(0, f"[diagnostic] message processed: channel=slack sessionId=s1 sessionKey={SLACK} outcome=completed"),
        *at(60, "[agent/embedded] incomplete turn detected: runId=r1 sessionId=s1"),
        *at(70, "[agent/embedded] incomplete turn detected: runId=r2 sessionId=unknown"),
    ]

    assert log(journal(*rows)).events("session, channel, inferred", "run_id NOT NULL") == [
        {"session": SLACK, "channel": "slack", "inferred": []},
        {"session": None, "channel": None, "inferred": []},
    ]


def test_a_worker_stays_with_its_run_while_another_turn_starts() -> None:
    events = log(read(RUNBOOK / "m4-coincidence-not-bleed/input.log"))

    assert set(events.column("channel", "contains(text, 'cc-sp-3fe5194a') OR level = 'error'")) == {"whatsapp"}
    assert set(events.column("channel", "contains(text, 'cc-sp-7323a919')")) == {"webchat"}


@pytest.mark.parametrize(("arrivals", "channel"), [(["telegram"], "telegram"), (["telegram", "whatsapp"], None)])
def test_the_shared_session_takes_the_channel_of_the_only_message_that_arrived(
    arrivals: list[str], channel: str | None
) -> None:
    rows = [*at(0, *(f"[{name}] Inbound message a -> b" for name in arrivals)), *at(4, *lanes("agent:main:main"))]

    assert log(journal(*rows)).column("channel", "level = 'error'") == [channel] * 2


def test_turns_that_logged_no_run_have_one_made_up_id_each_in_any_store() -> None:
    turn = [*lanes(TELEGRAM), decision("failed", "a/m", "b/n")]
    rows = [*at(0, *turn), *at(30, decision("succeeded", "b/n", "none")), *at(30.5, *turn)]

    turns = log(journal(*rows)).column("turn")

    assert turns == [turns[0]] * 4 + [turns[4]] * 3
    assert turns[0] != turns[4]
    assert log(paste("another source")).add(journal(*rows)).column("turn", "ts NOT NULL") == turns


def test_a_paste_with_no_clock_is_joined_by_order() -> None:
    lines = [ended("r1"), *lanes(TELEGRAM), "Embedded agent failed before reply: 401", *lanes(SLACK)]

    assert log(paste(*lines)).column("run_id") == ["r1"] * 4 + [None] * 2


@pytest.mark.parametrize("other", [{"pid": 8}, {"host": "gw2"}])
def test_nothing_is_joined_across_processes_or_hosts(other: dict) -> None:
    rows = [*at(0, ended("r1"), failover("r1")), *at(0.1, *lanes(TELEGRAM), **other)]

    assert log(journal(*rows)).column("session", "run_id = 'r1'") == [None, None]


@pytest.mark.parametrize("in_step", [False, True])
def test_turns_that_fail_together_and_alike_are_unknown_but_still_two(in_step: bool) -> None:
    ends = [[*lanes(session), decision("failed", "a/m", "none")] for session in (TELEGRAM, SLACK)]
    last = [line for lines in (zip(*ends, strict=True) if in_step else ends) for line in lines]
    lines = [ended("r1"), ended("r2"), failover("r1"), failover("r2"), *last]

    events = log(journal(*at(0, *lines)))

    assert events.column("session", "run_id NOT NULL") == [None] * 4
    assert set(events.column("turn")) == {"r1", "r2"}


def test_turns_that_fail_together_are_told_apart_by_their_errors() -> None:
    lines = [ended("r1"), ended("r2", LIMIT), failover("r1"), failover("r2"), *lanes(TELEGRAM), *lanes(SLACK, LIMIT)]

    events = log(journal(*at(0, *lines))).events("run_id, channel")

    assert {tuple(event.values()) for event in events} == {("r1", "telegram"), ("r2", "slack")}


def test_a_retry_of_another_run_does_not_split_a_turn() -> None:
    first, second = lanes(TELEGRAM)
    lines = [ended("r1"), failover("r1"), first, ended("r2"), second, decision("failed", "a/m", "none")]

    assert log(journal(*at(0, *lines))).column("run_id") == ["r1", "r1", "r1", "r2", "r1", "r1"]


def test_a_lane_error_is_not_given_to_a_run_that_has_just_failed_in_another_way() -> None:
    lines = [ended("r1"), *lanes(TELEGRAM, "session file locked (timeout 10000ms)")]

    assert log(journal(*at(0, *lines))).column("run_id") == ["r1", None, None]


def test_a_fallback_that_two_turns_wait_for_is_neither_ones() -> None:
    rows = [
        *at(0, failover("r1"), decision("failed", "a/m", "b/n")),
        *at(5, failover("r2"), decision("failed", "a/m", "b/n")),
        *at(9, decision("succeeded", "b/n", "none")),
    ]

    assert log(journal(*rows)).column("run_id") == ["r1", "r1", "r2", "r2", None]


def test_lone_idle_timeouts_are_each_a_turn_of_their_own() -> None:
    sent = "[ws] ⇄ res ✓ chat.send 60ms runId=r0 conn=aaaaaaaa…0001 id=1"
    lines = [sent, IDLE, IDLE, ended("r1"), failover("r1"), *lanes(TELEGRAM), IDLE, *lanes(SLACK)]

    events = log(journal(*at(0, *lines))).events("turn, run_id, channel", "contains(text, 'idle')")

    assert len({event["turn"] for event in events}) == 3
    assert {(event["run_id"], event["channel"]) for event in events} == {(None, None)}


def test_an_idle_retry_belongs_to_the_run_that_then_times_out() -> None:
    assert log(journal(*at(0, IDLE), *at(120, failover("r1", "timeout")))).column("run_id") == ["r1", "r1"]


@pytest.mark.parametrize(("runs", "owner"), [(["r1"], "r1"), (["r1", "r2"], None)])
def test_a_retry_belongs_to_the_only_turn_in_flight(runs: list[str], owner: str | None) -> None:
    retry = "[agent/embedded] transient same-model retry 1/8 for a/m reason=timeout: delayMs=5"
    rows = [*at(0, *map(ended, runs)), *at(30, retry), entry(31, "[tools] read failed"), *at(60, *map(ended, runs))]

    assert log(journal(*rows)).column("run_id", "NOT contains(text, 'runId')") == [owner, None]


@pytest.mark.parametrize(("age", "owner"), [(125, "r1"), (4000, None)])
def test_a_stuck_session_is_the_turn_of_its_age(age: int, owner: str | None) -> None:
    attempt = "[agent/embedded] [idle-timeout-diag] resolved idleTimeoutMs=600000 for runId=r1"
    stuck = f"[diagnostic] stuck session: sessionId=s sessionKey={SLACK} state=processing age={age}s"

    events = log(journal(*at(0, attempt), *at(127, stuck), *at(200, ended("r1"))))

    assert events.column("run_id") == ["r1", owner, "r1"]
