"""Keeping the allocators from holding on to what was freed."""

import ctypes
import os
import platform

_M_ARENA_MAX = -8
_OF_POLARS = f"dirty_decay_ms:300,muzzy_decay_ms:0,background_thread:false,oversize_threshold:{4 << 20}"


def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def configure_allocators() -> None:
    """For a process of our own, before polars is imported. What a thread frees serves only others of its arena."""
    os.environ.setdefault("_RJEM_MALLOC_CONF", f"narenas:{max(1, (os.cpu_count() or 1) // 2)},{_OF_POLARS}")
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if libc := _glibc():
        libc.mallopt(_M_ARENA_MAX, 1)


def release_freed() -> None:
    if libc := _glibc():
        libc.malloc_trim(0)
