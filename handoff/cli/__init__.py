"""The `handoff` command. Each subcommand's module is imported only when it runs."""

import io
import os
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module

from handoff.cli.console import REFUSED, WRONG_USAGE, Refused, say
from handoff.cli.parser import build_parser
from handoff.errors import BadQuery, Unfollowed, storage_fault
from handoff.output.terminal import EscapedOutput


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
        sys.stdout = EscapedOutput(sys.stdout)
    arguments = build_parser().parse_args(argv)
    module, function = arguments.run.split(":")
    try:
        if arguments.needs_store:
            import_module("handoff.cli.store").open_store()
        command = partial(getattr(import_module(f"handoff.cli.{module}"), function), arguments)
        try:
            status: int = command() or 0
        except Unfollowed:
            status = import_module("handoff.cli.facts").again_with_facts(command) or 0
        sys.stdout.flush()
    except (BadQuery, Refused) as error:
        say(f"handoff: {error}")
        return REFUSED if isinstance(error, Refused) else WRONG_USAGE
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would fail again on closing.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        if (fault := storage_fault(error)) is None:
            raise
        say(f"handoff: {fault}")
        return REFUSED
    return status
