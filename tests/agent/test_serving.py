"""The server as a client starts it, waits for it and leaves it."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import threading

import pytest
import yaml
from mcp import StdioServerParameters

from agent_support import connected, entries, serving
from journal_scan.agent import desk
from journal_scan.api import session
from support import ROOT, command, run

pytestmark = pytest.mark.slow

SKILL = (ROOT / "skills/journal-scan/SKILL.md").read_text()


def test_a_long_load_reports_progress_and_the_same_call_gets_its_answer_later(monkeypatch):
    loaded, go_on, analyses, told = threading.Event(), threading.Event(), [], []

    def slowly(*arguments, analyse=session.analyse, **how):
        loaded.set()
        go_on.wait(60)
        analyses.append(1)
        return analyse(*arguments, **how)

    async def note(progress, total, message):
        told.append((progress, message))

    monkeypatch.setattr(session, "analyse", slowly)
    monkeypatch.setattr(desk, "PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr(desk, "_PROGRESS_SECONDS", 0.05)
    with serving(demo=True) as agent:
        while not loaded.is_set():
            agent.call("report", {})
        waiting = agent.call("report", {}, progress_callback=note)
        go_on.set()

        assert waiting.is_error
        assert re.search("Read 97 entries.*send the same call again", waiting.content[0].text)
        assert told == sorted(set(told))
        assert "Read 97 entries" in told[0][1]
        assert (agent("report")["incidents"][0]["number"], analyses) == (5, [1])


def test_a_source_that_cannot_be_read_is_told_and_tried_again(tmp_path):
    with serving(tmp_path / "log") as agent:
        assert str(tmp_path / "log") in agent.error("report")
        (tmp_path / "log").write_text(entries("hello"))

        assert agent.ids() == [1]


@pytest.mark.parametrize(
    ("words", "said"), [(["-"], "carries the protocol"), (["no.json"], "Cannot read"), (["--db", "no.db"], "no.db")]
)
def test_a_setup_that_cannot_work_is_refused_at_the_start(words, said):
    result = run("mcp", *words)

    assert (result.exit_code, said in result.stderr) == (2, True)


def test_the_skill_has_its_header_and_its_commands_run():
    header = yaml.safe_load(SKILL.split("---")[1])
    commands = [shlex.split(line, comments=True)[1:] for line in re.findall("(?m)^journal-scan .*", SKILL)]

    assert (header["name"], header["metadata"]["openclaw"]["requires"]["bins"]) == ("journal-scan", ["journal-scan"])
    assert [run(*words, *["--demo"] * ("--redact" in words)).exit_code for words in commands] == [0] * 8


def over_stdio(*arguments):
    program, *words = command("mcp", *arguments)
    return connected(StdioServerParameters(command=program, args=words, env=dict(os.environ)))


@pytest.mark.parametrize(("options", "chat"), [([], "<chat-1>"), (["--no-redact"], "5550001")])
def test_the_official_client_drives_every_tool_over_stdio(options, chat):
    with over_stdio("--demo", *options) as agent:
        number = agent("report")["incidents"][0]["number"]
        event = agent("incident", number=number)["untrusted"][0]["event_id"]

        assert agent.ids(around=event, limit=1) == [event]
        assert agent.rows(f"SELECT sessions FROM incidents WHERE id = {number}") == [
            [[f"agent:main:telegram:direct:{chat}"]]
        ]
        assert all(agent(tool) for tool in ("patterns", "diff", "schema", "runbook"))


@pytest.mark.skipif(sys.platform != "linux", reason="the limit is Linux's")
def test_a_query_cannot_take_the_machines_memory():
    with over_stdio("--demo") as agent:
        assert "too much memory" in agent.error("sql", query="SELECT length(repeat(text, 200000)) FROM events")
        assert agent.rows("SELECT count(*) FROM incidents") == [[8]]


def test_the_handshake_imports_nothing_heavy():
    script = (
        "import sys, journal_scan.cli.app, journal_scan.agent.server as s; s.make_server(s.Request());"
        "print(*{'polars', 'duckdb', 'pyarrow', 'numpy', 'textual'} & {*sys.modules})"
    )

    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout == b"\n"


@pytest.mark.parametrize("ending", [None, signal.SIGTERM])
def test_it_leaves_cleanly_in_the_midst_of_a_query(tmp_path, ending):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    endless = {"name": "sql", "arguments": {"query": "SELECT max(hash(range)) FROM range(1e13::BIGINT)"}}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)

    with subprocess.Popen(command("mcp", "--demo"), env=os.environ | {"TMPDIR": str(tmp_path)}, **pipes) as server:

        def send(method, **rest):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", "method": method, **rest}).encode() + b"\n")
            server.stdin.flush()

        send("initialize", id=1, params=hello)
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "journal-scan"
        send("notifications/initialized")
        send("tools/call", id=2, params=endless | {"_meta": {"progressToken": 1}})
        while not any(tmp_path.iterdir()):
            assert server.stdout.readline()
        server.send_signal(ending) if ending else server.stdin.close()

        assert server.wait(60) == (128 + ending if ending else 0)
        assert (server.stderr.read(), list(tmp_path.iterdir())) == (b"", [])
