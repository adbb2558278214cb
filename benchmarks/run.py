"""Run journal-scan and its peers in turn, check the planted counts, and print ratios and peak memory."""

import argparse
import compileall
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from functools import partial
from itertools import islice
from pathlib import Path

from measure import OURS, Run, in_turn, peer, run
from measure_fleet import run_fleet
from storms import cascade, loop

import journal_scan

HERE = Path(__file__).parent
MILLION = 1_000_000
FORMS = {"binary": "journal", "JSON": "journal.json", "text": "journal.txt"}
LNAV_QUERY = ";select count(*) from all_logs where log_body like '%unknown method%'"
STORM_EVERY = 10
"""A planted failure has two lines on average, so this makes one line in five a failure."""
LIBRARIES = "polars, duckdb, typer"
SCREEN_LINES = 50
HOST_ENTRIES = 50_000
LOOP_TURNS = 100_000
MOST_MEGABYTES = 450


class Bench:
    def __init__(self, folder: Path, rounds: int, hosts: int) -> None:
        self.folder, self.rounds, self.hosts = folder, rounds, hosts
        self.misses = 0

    def journal(self, name: str, entries: int, *options: object) -> Path:
        folder = self.folder / name
        if not (folder / "planted.json").exists():
            print(f"Writing {entries:,} entries to {folder}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            arguments = [HERE / "make_journal.py", folder, entries, *options]
            subprocess.run([sys.executable, *map(str, arguments)], check=True)
        return folder

    def text(self, name: str, lines: Iterable[str]) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8") as file:
            file.writelines(lines)
        return path

    def row(self, what: str, ours: Run, other_name: str, other: Run, most: float | None, megabytes: int = 0) -> None:
        ratio = ours.seconds / other.seconds
        missed = (most is not None and ratio > most) or 0 < megabytes < ours.megabytes
        self.misses += missed
        target = ", ".join(filter(None, [most and f"{most}x", megabytes and f"{megabytes} MB"]))
        print(
            f"| {what} | {ours.seconds:.2f} s | {ours.megabytes:.0f} MB | {other_name} | {other.seconds:.2f} s "
            f"| {ratio:.2f}x | {target}{': missed' if missed else ''} |",
            flush=True,
        )

    def peers(self) -> None:
        data = self.journal("1m", MILLION)
        journalctl, rg = peer("journalctl", "Debian's systemd"), peer("rg", "Debian's ripgrep")
        lnav = peer("lnav", "lnav 0.13 from conda-forge")
        printing = [journalctl, "-D", data / "journal", "--no-pager"]
        rivals = {
            "binary": [
                ("`journalctl -D`", printing, None),
                ("`journalctl -g`", [*printing, "-g", "unknown method"], 2.0),
            ],
            "JSON": [("lnav, one query", [lnav, "-n", "-c", LNAV_QUERY, data / "journal.json"], 0.35)],
            "text": [
                ("lnav, one query", [lnav, "-n", "-c", LNAV_QUERY, data / "journal.txt"], 0.3),
                ("lnav, one filter", [lnav, "-n", "-c", ":filter-in unknown method", data / "journal.txt"], None),
                ("`rg -c`", [rg, "-c", "unknown method", data / "journal.txt"], None),
            ],
        }
        for form, name in FORMS.items():
            check_counts(data, name)
            others = [partial(run, command, keep_output=False) for _, command, _ in rivals[form]]
            floor = [sys.executable, HERE / "floor.py", data / name]
            own = (partial(run, command) for command in ([OURS, data / name], floor, [*floor, "--read"]))
            ours, least, read, *theirs = in_turn(self.rounds, *own, *others)
            for (rival, _, most), other in zip(rivals[form], theirs, strict=True):
                self.row(f"1M, {form}", ours, rival, other, most, MOST_MEGABYTES if most else 0)
                if most:
                    self.row("its floor: read and tagged, with nothing stored", least, rival, other, None)
                    self.row("reading alone", read, rival, other, None)

    def storm(self) -> None:
        calm, storm = self.journal("1m", MILLION), self.journal("storm", MILLION, "--failure-every", STORM_EVERY)
        check_counts(storm, "journal")
        ours, usual = in_turn(self.rounds, *(partial(run, [OURS, data / "journal"]) for data in (storm, calm)))
        if ours.output.count("\n") > SCREEN_LINES:
            sys.exit(f"The storm's report is longer than {SCREEN_LINES} lines.")
        self.row("storm, binary", ours, "1M, binary", usual, 2.0)

    def loop(self) -> None:
        log, what = self.text("loop.txt", loop(range(LOOP_TURNS))), f"a loop of {LOOP_TURNS:,} restarts"
        scan, watch, usual = in_turn(
            self.rounds,
            partial(run, [OURS, log]),
            partial(run, ["sh", "-c", 'cat "$1" | "$0" watch -', OURS, log]),
            partial(run, [OURS, self.journal("1m", MILLION) / "journal.txt"]),
        )
        if f"{LOOP_TURNS:,} restarts" not in scan.output:
            sys.exit("The loop's restarts were miscounted.")
        self.row(what, scan, "1M, text", usual, None, MOST_MEGABYTES)
        self.row(f"{what}, piped into `watch`", watch, "its scan", scan, None, MOST_MEGABYTES)
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch, log.open("a", buffering=1) as growing:
            store, later = Path(scratch, "store.duckdb"), loop(range(LOOP_TURNS, 2 * LOOP_TURNS))
            run([OURS, "ingest", log, "--db", store])

            def after(lines: int) -> Run:
                growing.writelines(islice(later, lines))
                return run([OURS, log, "--db", store])

            demo = partial(run, [OURS, "--demo"])
            for what, lines, rounds, most in (("one new line", 1, 3, 2.0), ("20 minutes more", 2000, 1, None)):
                again, usual = in_turn(rounds * self.rounds, partial(after, lines), demo)
                self.row(f"{what} in a store of that loop", again, "`--demo`", usual, most)

    def cascade(self) -> None:
        logs = [self.text(f"cascade-{jobs}.txt", cascade(range(jobs))) for jobs in (20_000, 2_000)]
        large, small = in_turn(self.rounds, *(partial(run, [OURS, log]) for log in logs))
        self.row("a cascade of 20,000 jobs", large, "of 2,000", small, 10.0)

    def files(self) -> None:
        with (self.journal("1m", MILLION) / "journal.txt").open(encoding="utf-8") as whole:
            lines = list(islice(whole, 2000))
        parts = [self.text(f"files/{start:04}.txt", lines[start : start + 10]) for start in range(0, len(lines), 10)]
        joined = self.text("files.txt", lines)
        many, one = in_turn(self.rounds, partial(run, [OURS, *parts]), partial(run, [OURS, joined]))
        self.row(f"{len(parts)} files of 10 lines", many, "the same in one", one, 2.0)

    def export(self) -> None:
        source = self.journal("1m", MILLION) / "journal"
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            stores = (Path(scratch, f"{number}.duckdb") for number in range(self.rounds))
            exporting = partial(run, [OURS, "export", Path(scratch, "tables"), source])
            exported, stored = in_turn(self.rounds, exporting, lambda: run([OURS, source, "--db", next(stores)]))
        self.row("`export` of 1M, binary", exported, "a scan into a lasting store", stored, 1.5)

    def rules(self) -> None:
        source = self.journal("1m", MILLION) / "journal"
        shipped = len(json.loads(run([OURS, "rules", "list", "--format", "json"]).output))
        words = ("queue", "replica", "upload", "worker", "index", "socket", "lease", "backup", "cache", "mount")
        added = [
            {"id": f"extra-{n}", "match": {"contains": f"{words[n % 10]} {n} gave up", "pattern": r"after (?P<n>\d+)"}}
            for n in range(500 - shipped)
        ]
        pack = self.folder / "500-rules.yaml"
        pack.write_text(json.dumps(added))
        many, usual = in_turn(self.rounds, partial(run, [OURS, source, "--rules", pack]), partial(run, [OURS, source]))
        self.row("500 rules, binary", many, f"the {shipped} shipped", usual, 1.3)

    def rescan(self) -> None:
        with (
            (self.journal("1m", MILLION) / "journal.json").open("rb") as whole,
            tempfile.TemporaryDirectory(dir=self.folder) as scratch,
            Path(scratch, "growing.json").open("wb", buffering=0) as growing,
        ):
            rounds, store = 3 * self.rounds, Path(scratch, "store.duckdb")
            growing.writelines(islice(whole, MILLION - 100 * rounds))
            ingest = run([OURS, "ingest", growing.name, "--db", store])
            size = store.stat().st_size / 1e6
            self.misses += size > 200
            print(
                f"| 1M, JSON, into a lasting store of {size:.0f} MB | {ingest.seconds:.2f} s "
                f"| {ingest.megabytes:.0f} MB | | | | a store of 200 MB{': missed' if size > 200 else ''} |"
            )

            def after_growth() -> Run:
                growing.writelines(islice(whole, 100))
                return run([OURS, growing.name, "--db", store])

            again, demo = in_turn(rounds, after_growth, partial(run, [OURS, "--demo"]))
        self.row("rescan, 100 new entries", again, "`--demo`", demo, 2.0)

    def startup(self) -> None:
        one_line = self.text("one-line.txt", islice(loop(range(1)), 1))
        for what, arguments, modules, most in (
            ("`--help`", ["--help"], "typer", 2.0),
            ("`--demo`", ["--demo"], LIBRARIES, 2.5),
            ("its floor: a scan of one healthy line", [one_line], LIBRARIES, None),
        ):
            importing = partial(run, [sys.executable, "-c", f"import {modules}"])
            ours, floor = in_turn(3 * self.rounds, partial(run, [OURS, *arguments]), importing)
            self.row(what, ours, f"`import {modules}`", floor, most)

    def large(self) -> None:
        small, large = self.journal("1m", MILLION), self.journal("10m", 10 * MILLION, "--text-only")
        (usual,) = in_turn(self.rounds, partial(run, [OURS, small / "journal.txt"]))
        check_counts(large, "journal.txt")
        self.row("10M, text", run([OURS, large / "journal.txt"]), "1M, text", usual, 11.0, 1500)

    def fleet(self) -> None:
        """One round, which is hundreds of scans. Half of the single ones come before it, and half after."""
        workers = os.cpu_count() or 1
        large, small = (
            [
                self.journal(f"fleet-{entries}/{n}", entries, "--host", n, "--binary-only")
                for n in range(1, self.hosts + 1)
            ]
            for entries in (HOST_ENTRIES, HOST_ENTRIES // 10)
        )
        singles = [run([OURS, host / "journal"]) for host in large[::2]]
        ours = run_fleet(large, workers, self.folder)
        singles += [run([OURS, host / "journal"]) for host in large[1::2]]
        tenth = run_fleet(small, workers, self.folder)
        what, shared_out = f"{self.hosts} hosts of {HOST_ENTRIES:,}", sum(one.seconds for one in singles) / workers
        self.row(
            f"{what}: a worker",
            Run(ours.seconds, ours.worker, ""),
            f"the single scans ÷ {workers}",
            Run(shared_out, 0, ""),
            1.2,
            500,
        )
        grown = ours.driver > 1.2 * tenth.driver
        self.misses += grown
        print(
            f"| {what}: the driver | | {ours.driver:.0f} MB | a tenth of the entries, {tenth.driver:.0f} MB "
            f"| {tenth.seconds:.2f} s | {ours.driver / tenth.driver:.2f}x | 1.2x its memory{': missed' * grown} |\n"
            f"| {what}: a second run, on {ours.megabytes_written:.0f} MB of Parquet | {ours.again.seconds:.2f} s "
            f"| {ours.again.megabytes:.0f} MB | | | | |"
        )

    def timeline(self) -> None:
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            store = Path(scratch, "store.duckdb")
            run([OURS, "ingest", self.journal("10m", 10 * MILLION, "--text-only") / "journal.txt", "--db", store])
            print(f"\nTimeline on 10M entries: {run([sys.executable, HERE / 'timeline.py', store]).output}")


def check_counts(data: Path, name: str) -> None:
    """By SQL, not from the JSON: once this process had held that, its peak would be reported for every child."""
    counts = "SELECT rule, sum(count)::BIGINT AS failures FROM findings GROUP BY rule"
    scan = run([OURS, "sql", counts, data / name, "--format", "json"])
    found = {row["rule"]: row["failures"] for row in json.loads(scan.output)}
    if found != json.loads((data / "planted.json").read_text()):
        sys.exit(f"{data / name}: found {found}, which is not what was planted.")


def main() -> None:
    parts = (
        *("peers", "storm", "loop", "cascade", "files", "export", "rules", "rescan", "startup", "large", "fleet"),
        "timeline",
    )
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    parser.add_argument("--data", type=Path, default=HERE / "data", help="where the journals go: 14 GB for all parts")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--hosts", type=int, default=200, help="of the fleet")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    # As an installed wheel is, whatever PYTHONDONTWRITEBYTECODE says.
    for package in filter(Path.is_dir, Path(journal_scan.__file__).parent.iterdir()):
        compileall.compile_dir(package, quiet=1)
    bench = Bench(arguments.data, arguments.rounds, arguments.hosts)
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| Run | Time | Peak | Against | Its time | Ratio | At most |\n|---|--:|--:|---|--:|--:|---|")
    for part in arguments.parts or parts:
        getattr(bench, part)()
    sys.exit(f"{bench.misses} missed." if bench.misses else 0)


if __name__ == "__main__":
    main()
