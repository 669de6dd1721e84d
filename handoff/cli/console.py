"""Results go to standard output; progress and messages to standard error."""

import json
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from handoff.output.terminal import printable

if TYPE_CHECKING:
    from handoff.output.sheets import Sheet

REFUSED, WRONG_USAGE = 1, 2


class Refused(Exception):
    """Input that the command cannot take. It ends with status 1 and this message."""


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def show(result: dict[str, Any], lay_out: Callable[[Any], "Sheet"], form: str | None) -> None:
    from handoff.output import sheets

    if form == "json":
        print(json.dumps(result, ensure_ascii=False, indent=2))
    else:
        write = sheets.WRITERS[form] if form else sheets.to_terminal
        sys.stdout.write(write(lay_out(result)))
