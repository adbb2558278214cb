"""The report, or one incident, in the format that was asked for."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from ..store.database import Store
from ..store.frames import fetch_value
from ..store.scope import SEVERITIES, Reading, Scope
from .html import detail_html, overview_html
from .lanes import read_lanes
from .markdown import detail_markdown, overview_markdown
from .overview import DOCUMENT, SCREEN, read_detail, read_overview
from .redaction import Redactor
from .report import build_report, detail_dict, redacted
from .safe import json_text
from .terminal import Painter
from .text import overview_text
from .text_detail import detail_text

if TYPE_CHECKING:
    from ..rules.model import RuleSet

T = TypeVar("T")


@dataclass(frozen=True)
class Reporter:
    store: Store
    ruleset: "RuleSet"
    reading: Reading
    format: str
    redact: bool
    paint: Painter

    def overview(self) -> str:
        if self.format == "json":
            return _json(build_report(self.store, self.ruleset, self.reading).to_dict(redact=self.redact))
        with self.store.reading() as db:
            overview = read_overview(db, self.reading, SCREEN if self.format == "text" else DOCUMENT)
            lanes = read_lanes(db, self.reading.scope) if self.format == "html" else None
        (overview, lanes), masked = self._masked((overview, lanes))
        if self.format == "html":
            return overview_html(overview, lanes, masked)
        if self.format == "markdown":
            return overview_markdown(overview, masked)
        return overview_text(overview, self.paint, masked)

    def incident(self, incident_id: int) -> str:
        with self.store.reading() as db:
            detail = read_detail(db, self.reading, incident_id)
            if self.format == "json":
                data = detail_dict(db, detail)
                return _json(redacted(data, Redactor.for_store(db, self.ruleset)) if self.redact else data)
            lanes = read_lanes(db, Scope(), detail.account.story.incident) if self.format == "html" else None
        (detail, lanes), masked = self._masked((detail, lanes))
        if self.format == "html":
            return detail_html(detail, lanes, masked)
        if self.format == "markdown":
            return detail_markdown(detail, masked)
        return detail_text(detail, self.paint, masked)

    def _masked(self, content: T) -> tuple[T, str | None]:
        """The content as it may be shown, and the closing line that says what was masked."""
        if not self.redact:
            return content, None
        with self.store.reading() as db:
            redactor = Redactor.for_store(db, self.ruleset)
        return redactor.value(content), redactor.summary()


def reaches_severity(store: Store, scope: Scope, severity: str) -> bool:
    """Whether a finding within the scope is at least this grave."""
    condition, parameters = scope.findings("f")
    query = f"SELECT count(*) FROM stored.findings f WHERE list_contains($grave, f.severity) AND {condition}"
    with store.reading() as db:
        return bool(fetch_value(db, query, {"grave": list(SEVERITIES[SEVERITIES.index(severity) :]), **parameters}))


def _json(report: object) -> str:
    return json_text(report, indent=2) + "\n"
