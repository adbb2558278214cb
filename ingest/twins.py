"""One logical line that two sources of different forms both hold becomes one event."""

from ..store.frames import Connection


def fold_twins(db: Connection, first_id: int, last_id: int) -> None:
    """Fold each event among these lines into its twin from an earlier source."""
