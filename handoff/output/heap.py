"""Left to itself, glibc never gives back what a server's large downloads took."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
# One heap, not one for each thread. With lower thresholds, a page's arrays would each be fetched
# from the system anew.
_LIMITS = {"M_ARENA_MAX": (-8, 1), "M_MMAP_THRESHOLD": (-3, 2**22), "M_TRIM_THRESHOLD": (-1, 2**25)}


def limit() -> None:
    if _GLIBC:
        for option in _LIMITS.values():
            _GLIBC.mallopt(*option)


def give_back() -> None:
    """Also the holes that large texts leave between things that stay."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
