"""Users' text cannot move a terminal's cursor, or reorder what it shows."""

import logging
import re
from collections.abc import Iterable
from typing import Any, TextIO

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# The class comes first, since only then is a long text searched quickly.
_BEYOND_LAYOUT = re.compile(f"{_CONTROL.pattern}(?<![\t\n])(?<!\r(?=\n))")


def printable(text: str) -> str:
    """One line, with a space for each control character."""
    return _CONTROL.sub(" ", text)


def escaped(text: str) -> str:
    """Keeps lines and tabs. The rest are spelt as in JSON, which therefore reads back unchanged."""
    return _BEYOND_LAYOUT.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


class EscapedOutput:
    """Stands in for standard output, so that no command or format has to remember."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return self._stream.write(escaped(text))

    def writelines(self, lines: Iterable[str]) -> None:
        self._stream.writelines(map(escaped, lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class LogFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return escaped(super().format(record))
