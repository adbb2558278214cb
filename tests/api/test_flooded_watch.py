import os
import threading
import time

import pytest

from journal_scan.api import session as sessions
from journal_scan.api.request import Purpose, Request
from journal_scan.ingest import pipes
from journal_scan.store.frames import fetch_value
from support import journal_json

pytestmark = pytest.mark.slow


def test_a_watch_catches_up_with_a_full_pipe_before_it_analyses_again(tmp_path, monkeypatch):
    analyses, analyse = [], sessions.analyse
    monkeypatch.setattr(sessions, "analyse", lambda *given, **how: analyses.append(given) or analyse(*given, **how))
    monkeypatch.setattr(pipes, "_BACKLOG_BYTES", 300_000)
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=(journal_json(6000),), daemon=True).start()

    with sessions.open_session(Request(sources=(str(pipe),)), purpose=Purpose.WATCH) as session:
        reads = 0
        while not session.ended:
            time.sleep(0.25)
            session.refresh()
            reads += 1
        with session.store.reading() as db:
            assert fetch_value(db, "SELECT sum(count) FROM findings") == 24

    assert len(analyses) <= 4 < reads
