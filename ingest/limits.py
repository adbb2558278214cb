"""Limits on input, each far above what journald writes. docs/sources.md states them."""

MAX_ENTRY_BYTES = 64 << 20
"""One line, or one entry of a form that spans lines."""
MAX_VALUE_BYTES = 64 << 20
"""One value of a binary journal, decompressed."""
MAX_JSON_DEPTH = 100
