"""Results go to standard output; progress and messages to standard error."""

import json
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from handoff.output.terminal import printable

if TYPE_CHECKING:
    from handoff.output.table import Table

REFUSED, WRONG_USAGE = 1, 2


class Refused(Exception):
    """Input that the command cannot take. It ends with status 1 and this message."""


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def show(result: dict[str, Any], lay_out: Callable[[Any], "Table"], form: str | None) -> None:
    from handoff.output import writers

    if form == "json":
        print(json.dumps(result, ensure_ascii=False, indent=2))
    else:
        sys.stdout.write(writers.written(lay_out(result), form))
