"""Short names for tasks and conditions that a log gives only as long text or as settings."""

from hashlib import sha256
from typing import Any

from scoring.values import as_text, clean, excerpt

_LENGTH = 60


def label(text: str | None) -> str | None:
    """The text on one line. A long one is cut and ends in a digest, so that two stay apart."""
    line = " ".join((text or "").split())
    if len(line) <= _LENGTH:
        return line or None
    digest = sha256(line.encode(errors="replace")).hexdigest()[:6]
    return f"{excerpt(line, _LENGTH - 8)} #{digest}"


def settings_text(settings: dict[str, Any]) -> str:
    """`a=1, b=x`, in one order however the log had them, and without credentials."""
    pairs = sorted(clean(settings, mask=True).items())
    return ", ".join(f"{name}={as_text(value)}" for name, value in pairs if value is not None)
