"""Keeping the window's memory near what it uses. glibc would hold on to what each thread has freed."""

import ctypes
import platform

M_ARENA_MAX = -8
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_one_heap() -> None:
    """Before any thread starts."""
    if _GLIBC:
        _GLIBC.mallopt(M_ARENA_MAX, 1)


def give_back() -> None:
    if _GLIBC:
        _GLIBC.malloc_trim(0)
