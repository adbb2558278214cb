"""When findings are next worked out, if no new line calls for it."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

_ROUTINE_DELAY = timedelta(seconds=10)
"""How long a watch puts off the analysis, while it catches up, or for lines that only SQL could care about."""


@dataclass
class Schedule:
    deadline: datetime | None = None
    """When the next absence falls due, by the log's clock."""
    put_off_until: datetime | None = None
    """By our clock."""

    def is_due(self, log_time: datetime | None, *, ended: bool) -> bool:
        if self.put_off_until and (ended or datetime.now(UTC) >= self.put_off_until):
            return True
        return bool(log_time and self.deadline and log_time >= self.deadline)

    def put_off(self) -> bool:
        """False where it cannot wait, since any line may pass an absence's deadline."""
        if not self.deadline:
            self.put_off_until = self.put_off_until or datetime.now(UTC) + _ROUTINE_DELAY
        return not self.deadline
