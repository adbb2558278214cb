"""Keeping `stored.joined_ids` up to date."""

from ..store.frames import Connection


def join_ids(db: Connection, first_new_id: int) -> None:
    """Join ids again wherever the lines from this id on can change them."""
