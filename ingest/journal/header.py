"""The header of a journal file, as systemd's JOURNAL_FILE_FORMAT.md lays it out."""

import struct
from dataclasses import dataclass

MAGIC = b"LPKSHHRH"
_LAYOUT = struct.Struct("<8s4xIB7x16s32x16sQ56xQ16xQQQ8x")
HEADER_BYTES = _LAYOUT.size
_COMPACT = 16
_KNOWN_FLAGS = 31  # xz, lz4, keyed hash, zstd, compact
_OFFLINE, _ARCHIVED = 0, 2


@dataclass(frozen=True)
class Header:
    magic: bytes
    incompatible_flags: int
    state: int
    file_id: bytes
    seqnum_id: bytes
    size: int
    entry_count: int
    first_entry_array: int
    first_realtime: int
    last_realtime: int

    @classmethod
    def unpack(cls, head: bytes) -> "Header":
        return cls(*_LAYOUT.unpack_from(head))

    @property
    def compact(self) -> bool:
        return bool(self.incompatible_flags & _COMPACT)

    @property
    def unknown_flags(self) -> int:
        return self.incompatible_flags & ~_KNOWN_FLAGS

    @property
    def closed(self) -> bool:
        """Its writer synced it and let go, so this header describes all of the file."""
        return self.state in (_OFFLINE, _ARCHIVED)
