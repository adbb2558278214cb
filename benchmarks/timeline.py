"""Drive the timeline headless on a lasting store, and print its figures as one JSON object.

Usage: python benchmarks/timeline.py STORE

A key is timed until the lines that it leads to are painted, and a zoom until its lanes are.
"""

import asyncio
import json
import os
import resource
import statistics
import sys
import time
from pathlib import Path

from textual.events import Key

from journal_scan.pipeline.request import Request
from journal_scan.pipeline.session import open_session
from journal_scan.tui.app import TimelineApp
from journal_scan.tui.context import Context

SIZE = (120, 36)
KEYS = [*["j"] * 20, *["space"] * 30, *["k"] * 10, *["b"] * 10]
JUMPS = [*"eeeeEEwwwWWiiIIGg", "right_square_bracket", "left_square_bracket"]
ZOOMS = [*"z" * 8, *"Z" * 20, *"z" * 6, *"llhh"]
# Work that fills in after the screen has answered.
AFTER_A_ZOOM = ("overview", "related", "pages", "case")
AFTER_A_KEY = (*AFTER_A_ZOOM, "lanes")


def seconds_since_process_start() -> float:
    started = int(Path("/proc/self/stat").read_text().rpartition(")")[2].split()[19])
    return time.clock_gettime(time.CLOCK_BOOTTIME) - started / os.sysconf("SC_CLK_TCK")


async def latencies(app: TimelineApp, keys: list[str], later: tuple[str, ...]) -> dict[str, int]:
    milliseconds = []
    for key in keys:
        started = time.perf_counter()
        # Pilot.press would add its own wait for the processor to idle.
        await app.on_event(Key(key, None))
        await app.settled(*later)
        milliseconds.append((time.perf_counter() - started) * 1000)
        await app.settled()
    return {"median": round(statistics.median(milliseconds)), "worst": round(max(milliseconds))}


async def measure(context: Context) -> dict[str, object]:
    app = TimelineApp(context)
    async with app.run_test(size=SIZE):
        await app.settled(*AFTER_A_ZOOM)
        first_screen = seconds_since_process_start()
        await app.settled()
        return {
            "entries": sum(axis.entries for axis in app.timeline.navigator.axes),
            "first_screen_s": round(first_screen, 2),
            "overview_s": round(seconds_since_process_start(), 2),
            "key_ms": await latencies(app, KEYS, AFTER_A_KEY),
            "zoom_ms": await latencies(app, ZOOMS, AFTER_A_ZOOM),
            "jump_ms": await latencies(app, JUMPS, AFTER_A_KEY),
            "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
        }


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with open_session(Request(db=Path(sys.argv[1]))) as session:
        print(json.dumps(asyncio.run(measure(Context.of(session, redact=False)))))
