"""The ordinary diagnosis of one host, written into the fleet's folder."""

import json
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from ...analysis.loading.batches import analyse, load
from ...analysis.rulebook import Given, Rulebook, choose_rules, rules_of
from ...errors import JournalScanError
from ...queries.fleet.profile import fleet_signatures, read_extent, read_templates, read_traits
from ...store.buckets import explained, filesystem
from ...store.database import Store
from ...store.fleet import HOSTS, SCHEMA, Host, layout, table_columns
from ...store.frames import Connection, fetch_value, insert, registered, sql_literal
from ...store.ledger import Ledger
from ...store.share import MOST_FOR_A_SMALL_SHARE
from ...store.sources import SourceRecord, save_sources
from .splitting import Parts, Split

DONE = "done.json"
IDS_PER_SOURCE = 100
"""A source's id has 32 bits, so sources are numbered from this fraction of the host's floor."""
_ROWS_PER_GROUP = 65_536


@dataclass(frozen=True)
class Settings:
    """All that a diagnosis depends on besides the entries."""

    rules: Given
    engine: str
    """Stands for the version, the rules and the schema."""

    @classmethod
    def of(cls, rule_paths: tuple[Path, ...]) -> "Settings":
        given = choose_rules(rule_paths, Given(), adding=True).given
        return cls(given, _engine(given))


@dataclass(frozen=True)
class Job:
    host: Host
    splits: list[Split]
    """Its files, each with only this host's senders."""
    ids: range


def scan_host(job: Job, out: str, settings: Settings) -> Host:
    """Safe to run twice, as Dask does with a result that it lost."""
    if _engine(settings.rules) != settings.engine:
        raise JournalScanError("The worker has another version of journal-scan than this command.")
    done = f"{out}/{HOSTS}/{job.host.folder}/{DONE}"
    # One setting caps both engines, since workers share a machine.
    threads = f"SET threads = {pl.thread_pool_size()}"
    with closing(Store.throwaway(lambda db: db.execute(threads), for_a_log=True)) as store:
        _diagnose(store, job, Rulebook(rules_of(settings.rules), settings.rules))
        with store.writing() as db, explained(f"write to {out}"):
            _profile(db, job.host)
            host = replace(job.host, **read_extent(db), tables=_write_tables(db, job.host, out))
            filesystem(out).pipe_file(done, json.dumps(asdict(host)).encode())
    return host


def _engine(given: Given) -> str:
    return f"{rules_of(given).digest} {layout()}"


def _diagnose(store: Store, job: Job, rulebook: Rulebook) -> None:
    floor, sources = job.ids.start, [Parts(split) for split in job.splits]
    rulebook.apply(store)
    with store.writing() as db:
        Ledger(next_id=floor + 1, next_field_set=floor + 1, id_floor=floor).save(db)
        for number, source in enumerate(sources, floor // IDS_PER_SOURCE + 1):
            save_sources(db, [SourceRecord(number, source.name, source.format, source.name, {"read": {}})])
    loaded = load(store, rulebook.rules, sources, frugal=True)
    store.rewrite(lambda db: analyse(db, rulebook.rules), frugal=loaded.added <= MOST_FOR_A_SMALL_SHARE)
    with store.reading() as db:
        if fetch_value(db, "SELECT count(*) FROM stored.findings") > len(job.ids):
            raise JournalScanError("It has more than twice as many findings as entries, which is past the limit.")


def _profile(db: Connection, host: Host) -> None:
    """Add what lets the host be compared with others."""
    db.execute(SCHEMA)
    insert(db, "stored.traits", read_traits(db))
    insert(db, "stored.templates", read_templates(db, host.aliases))
    with registered(db, shared=fleet_signatures(db, host.aliases)):
        db.execute("UPDATE incidents i SET signature = s.signature FROM shared s WHERE s.id = i.id")


def _write_tables(db: Connection, host: Host, out: str) -> dict[str, int]:
    sizes = {}
    for table, columns in table_columns(db).items():
        if not fetch_value(db, f"SELECT count(*) FROM {table}"):
            continue
        named = f"REPLACE ({sql_literal(host.name)} AS host)" if "host" in columns else ""
        rows = db.sql(f"SELECT * {named} FROM {table}").to_arrow_reader(_ROWS_PER_GROUP)
        with filesystem(out).open(f"{out}/{host.file(table)}", "wb") as file:
            with pq.ParquetWriter(file, rows.schema, compression="zstd") as writer:
                for batch in rows:
                    writer.write_batch(batch)
            sizes[table] = file.tell()
    return sizes
