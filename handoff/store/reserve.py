"""A little disk space, held back so that a job can still record that the disk is full."""

from contextlib import suppress
from pathlib import Path

from django.conf import settings

BYTES = 2**19


def hold() -> None:
    with suppress(OSError):
        if not _file().exists() or _file().stat().st_size < BYTES:
            _file().write_bytes(bytes(BYTES))


def release() -> None:
    _file().unlink(missing_ok=True)


def _file() -> Path:
    return Path(settings.HANDOFF_HOME, "reserved-space")
