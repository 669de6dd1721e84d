"""`handoff backup` and `handoff restore`."""

import os
import sys
from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path
from tempfile import NamedTemporaryFile

from handoff.cli.console import Refused, say
from handoff.errors import BadQuery, storage_fault
from handoff.store import backup, restore
from scoring.values import many

_NAMED = {
    "handoff.experiment": "experiment",
    "handoff.chain": "chain",
    "handoff.upload": "upload",
    "auth.user": "account",
}


def back_up(arguments: Namespace) -> None:
    if arguments.file != "-":
        counts = _write_whole(Path(arguments.file))
    elif sys.stdout.isatty():
        raise BadQuery("a backup is not text; name a file, or redirect standard output")
    else:
        try:
            counts = backup.write(sys.stdout.buffer)
        except BrokenPipeError:
            # Unlike a table cut short by `head`, this must not pass for success.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise Refused("the backup is incomplete, because its reader stopped") from None
    say(f"Backed up {_summary(counts)}.")


def load_backup(arguments: Namespace) -> None:
    piped = arguments.file == "-"
    try:
        with nullcontext(sys.stdin.buffer) if piped else Path(arguments.file).open("rb") as file:
            counts = restore.restore(file, arguments.replace)
    except restore.CannotRestore as error:
        raise Refused(f"{error}. Nothing was changed.") from None
    except OSError as error:
        raise Refused(f"cannot read {arguments.file}: {error.strerror}") from None
    say(f"Restored {_summary(counts)}.")


def _write_whole(path: Path) -> dict[str, int]:
    """Only a complete backup gets the name, and only its owner can read it."""
    try:
        if path.exists():
            raise Refused(f"{path} already exists; name a new file")
        with NamedTemporaryFile(dir=path.parent, suffix=".partial", delete=False) as file:
            try:
                counts = backup.write(file)
                file.flush()
                os.fsync(file.fileno())
                Path(file.name).rename(path)
            finally:
                Path(file.name).unlink(missing_ok=True)
    except OSError as error:
        raise Refused(storage_fault(error) or f"cannot write {path}: {error.strerror}") from None
    return counts


def _summary(counts: dict[str, int]) -> str:
    return ", ".join(many(counts.get(table, 0), noun) for table, noun in _NAMED.items())
