"""Read a source, make its events and show them to the rules, but store nothing and derive nothing.

A scan that kept fewer lines could be no quicker than this. With `--read`, it only reads the entries.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime

from journal_scan.common.memory import configure_allocators


def main(name: str, *options: str) -> None:
    configure_allocators()
    import polars as pl

    from journal_scan.analysis.loading.batches import ahead, in_large_steps
    from journal_scan.analysis.loading.tagging import tag_batch
    from journal_scan.dialects import all_dialects
    from journal_scan.ingest.batch import Clock
    from journal_scan.ingest.events import Carry, make_events
    from journal_scan.ingest.feeds import NamedFeed
    from journal_scan.rules.loading import load_rules

    rules, carry, count, hits = load_rules(), Carry(), 0, []
    with ExitStack() as scratch, ThreadPoolExecutor(1) as tagger:
        sources = NamedFeed((name,), Clock(datetime.now(UTC)), None, {}, live=False).find(scratch, None).sources
        reads = (in_large_steps(source.read({}, frozenset(rules.journal_fields))) for source in sources)
        for step in ahead(step for read in reads for steps in read for step in steps):
            entries = step.batch.entries.with_columns(id=pl.int_range(pl.len()) + count, source_id=1)
            count += entries.height
            if entries.height and "--read" not in options:
                events = make_events(entries, carry, all_dialects())
                carry = events.carry
                hits.append(tagger.submit(tag_batch, rules, events.lines, step.batch.field_sets))
    print(count, "entries,", sum(each.result().height for each in hits), "hits")


if __name__ == "__main__":
    main(*sys.argv[1:])
