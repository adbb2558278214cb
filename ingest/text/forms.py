"""The parser for every text form. It never refuses a source: at worst, each line is a message."""

from dataclasses import dataclass

import polars as pl

from ..batch import ENTRY_SCHEMA, Batch, Clock, Parsed, Parser, State, as_entries
from .calendar import Calendar
from .decoration import boot_ids, losses
from .folds import OPENS_A_LINE, fold, with_continuations, with_wraps
from .layout import Layout, survey
from .lines import start_of_last
from .stamps import DMESG

_SENDER = ("host", "identifier", "pid", "unit")
_READ_FROM_LINES = (
    *_SENDER,
    *("line", "message", "stamp", "hour", "within", "epoch", "monotonic", "boot_id", "glue"),
    *("leads", "loose", "service", "header", "header_unit"),
)


def recognise(head: bytes, clock: Clock) -> Parser:
    return TextParser(survey(head, clock))


@dataclass(frozen=True)
class TextParser:
    layout: Layout

    @property
    def format(self) -> str:
        return self.layout.format

    def parse(self, chunk: bytes, state: State, *, final: bool) -> Parsed:
        state = dict(state)
        lines = self._with_glue(self.layout.split(chunk))
        done = lines.height if final else _last_opening(lines)
        consumed = len(chunk) if final else start_of_last(chunk, lines.height - done)
        if done == 0:
            return Parsed(Batch(pl.DataFrame(schema=ENTRY_SCHEMA)), consumed, state)
        first_line = state.get("lines", 0) + 1
        state["lines"] = first_line + done - 1
        lines = lines.head(done).with_row_index("line", first_line)
        decoration = lines.filter("decoration")["text"]
        lines = _with_boots(lines, decoration, state)
        entries = fold(lines.select(*_READ_FROM_LINES, "decoration").filter(~pl.col("decoration")))
        notes = losses(decoration, entries["message"])
        if entries.is_empty():
            return Parsed(Batch(pl.DataFrame(schema=ENTRY_SCHEMA), notes=tuple(notes)), consumed, state)
        entries = self._with_ts(entries, state)
        entries = self._with_neighbours(self._with_senders(entries), state)
        dating = self.layout.dating
        batch = Batch(
            as_entries(entries), unparsed=self._unparsed(entries), notes=(*(dating.notes if dating else ()), *notes)
        )
        return Parsed(batch, consumed, state)

    def _with_glue(self, lines: pl.DataFrame) -> pl.DataFrame:
        layout = self.layout
        lines = lines.with_columns(glue=pl.lit(None, pl.String))
        if not (lines["loose"].any() or layout.wrap):
            return lines
        if layout.senders.is_journal:
            lines = with_continuations(lines)
        return with_wraps(lines, layout.wrap, stamped=layout.stamped)

    def _with_ts(self, entries: pl.DataFrame, state: State) -> pl.DataFrame:
        dating = self.layout.dating
        if dating is None:
            return entries
        calendar = Calendar(dating, state.get("calendar"))
        instants = calendar.instants(entries).fill_null(entries["epoch"])
        instants = instants.forward_fill().fill_null(state.get("ts", dating.opening))
        state.update(calendar=calendar.state, ts=instants[-1])
        return entries.with_columns(ts=instants)

    def _with_senders(self, entries: pl.DataFrame) -> pl.DataFrame:
        """Name the sender where something other than a `host identifier[pid]:` tells it."""
        layout = self.layout
        name, leading = pl.col("identifier"), pl.when("leads").then("stamp")
        columns = {}
        if layout.margin.containers:
            name = name.fill_null(pl.col("service"))
        if layout.kernel_stamps:
            name = name.fill_null(pl.when(leading.str.contains(DMESG)).then(pl.lit("kernel")))
        if layout.records.host_key:
            columns["host"] = pl.col("host").fill_null(layout.records.hosts(pl.when(~pl.col("leads")).then("message")))
        if layout.priorities:
            columns["priority"] = leading.str.extract("^<([0-9]+)>").cast(pl.Int16) % 8
        if layout.status:
            in_header = pl.col("header").is_not_null()
            name = pl.when(in_header).then(pl.lit("systemctl")).otherwise(name)
            columns["unit"] = pl.col("unit").fill_null(pl.col("header_unit"))
            columns["message"] = pl.when(in_header).then(pl.col("message").str.strip_chars()).otherwise("message")
        return entries.with_columns(identifier=name, **columns)

    def _with_neighbours(self, entries: pl.DataFrame, state: State) -> pl.DataFrame:
        """Give a loose line the sender of the line that it follows on from, and a source of one machine that host."""
        last = state.get("sender", dict.fromkeys(_SENDER))
        if self.layout.stamped and entries["loose"].any():
            loose = pl.when(pl.col("loose") & pl.col("identifier").is_null()).then("message")
            entries = entries.with_columns(follows=(~loose.str.contains(OPENS_A_LINE)).fill_null(False))
            row = pl.when(~pl.col("follows")).then(pl.int_range(pl.len())).forward_fill()
            above = entries.select(
                pl.when(row.is_null())
                .then(pl.lit(last[name], ENTRY_SCHEMA[name]))
                .otherwise(pl.col(name).gather(row))
                .alias(name)
                for name in _SENDER
            )
            state["sender"] = above.row(-1, named=True)
            # systemd and the kernel say one line at a time: what follows flush left is someone else's.
            is_terse = above["identifier"].str.contains("^(?:systemd|systemctl|kernel)$").fill_null(False)
            inherits = pl.col("follows") & (loose.str.contains(r"^\s") | ~pl.lit(is_terse))
            entries = entries.with_columns(
                pl.when(pl.col("follows") if name == "host" else inherits).then(above[name]).otherwise(name).alias(name)
                for name in _SENDER
            )
        else:
            state["sender"] = entries.select(_SENDER).row(-1, named=True)
        hosts = self.layout.senders.hosts
        return entries.with_columns(pl.col("host").fill_null(hosts[0])) if len(hosts) == 1 else entries

    def _unparsed(self, entries: pl.DataFrame) -> int:
        if not self.layout.stamped:
            return 0
        strays = entries.filter(pl.col("loose") & pl.col("service").is_null() & pl.col("header").is_null())["message"]
        # In a program's own log, an indented line is part of the form: a stack frame or a list.
        return len(strays) - (int(strays.str.contains(r"^\s").sum()) if self.format == "log" else 0)


def _last_opening(lines: pl.DataFrame) -> int:
    """The row of the last entry, which the next chunk may go on with. A status header is held back whole."""
    header = pl.col("header")
    opens = pl.col("glue").is_null() & ~pl.col("decoration") & (header.is_null() | header.ne_missing(header.shift()))
    row: int | None = lines.select(opens.arg_true().last()).item()
    return row or 0


def _with_boots(lines: pl.DataFrame, decoration: pl.Series, state: State) -> pl.DataFrame:
    current = pl.lit(state.get("boot"), pl.String)
    if not decoration.str.starts_with("-- ").any():
        return lines.with_columns(boot_id=current)
    boot = boot_ids(pl.when("decoration").then("text")).forward_fill().fill_null(current)
    lines = lines.with_columns(boot_id=pl.when(boot != "").then(boot))
    state["boot"] = lines["boot_id"][-1]
    return lines
