"""What the store remembers of each source."""

import json
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from .frames import Connection, fetch_rows


@dataclass
class SourceRecord:
    id: int
    name: str
    format: str
    identity: str | None = None
    position: dict[str, Any] = field(default_factory=dict)
    entries: int = 0
    unparsed: int = 0
    notes: list[str] = field(default_factory=list)
    first: datetime | None = None
    last: datetime | None = None
    pruned_before: datetime | None = None

    def save(self, db: Connection) -> None:
        values = asdict(self) | {"position": json.dumps(self.position)}
        db.execute("DELETE FROM stored.sources WHERE id = $id", {"id": self.id})
        db.execute(
            f"INSERT INTO stored.sources ({', '.join(values)}) VALUES ({', '.join(f'${name}' for name in values)})",
            values,
        )


def source_records(db: Connection) -> list[SourceRecord]:
    rows = fetch_rows(db, "FROM stored.sources ORDER BY id")
    return [SourceRecord(**row | {"position": json.loads(row["position"])}) for row in rows]
