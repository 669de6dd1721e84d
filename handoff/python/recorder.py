"""Writes chains as they run, as `handoff/1` JSON Lines that a crash cannot spoil."""

import json
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from scoring.format import parse_chain
from scoring.values import InvalidValue


class RunningChain:
    """`fields` is the chain as it will be written; set `answer`, `scores` or any other there."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields | {key: list(fields.get(key, ())) for key in ("calls", "checks")}

    def call(self, stage: str, output: Any, **fields: Any) -> None:
        self.fields["calls"].append({"stage": stage, "output": output, **fields})

    def check(self, name: str, rule: dict[str, Any] | None = None, **fields: Any) -> None:
        self.fields["checks"].append({"name": name, "rule": rule, **fields})


class Recorder:
    """Appends to `path`. Threads and processes may share it. `fields` go into every chain."""

    def __init__(self, path: str | os.PathLike[str], **fields: Any) -> None:
        self.path = Path(path)
        self.fields = fields
        # A path that cannot be written should fail before any model is paid for.
        self.path.touch()

    @contextmanager
    def chain(self, **fields: Any) -> Iterator[RunningChain]:
        """Written when the block ends. An exception is recorded as its `error`, and goes on."""
        running = RunningChain(self.fields | fields)
        try:
            yield running
        except BaseException as error:
            running.fields["error"] = f"{type(error).__name__}: {error}"
            raise
        finally:
            self.add(running.fields)

    def add(self, chain: dict[str, Any]) -> None:
        """On disk when it returns. A chain that would be refused is kept too, with a warning."""
        line = json.dumps(self.fields | chain, default=_plain)
        with FileLock(f"{self.path}.lock"), self.path.open("a+b") as file:
            # A line that a crash cut short must not take the next one with it.
            file.seek(max(file.tell() - 1, 0))
            start = b"" if file.read(1) in (b"", b"\n") else b"\n"
            file.write(start + line.encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
        try:
            parse_chain(json.loads(line))
        except InvalidValue as error:
            warnings.warn(f"{self.path}: this chain cannot be imported: {error}", stacklevel=2)


def _plain(value: Any) -> Any:
    """NumPy's and PyTorch's numbers as numbers, and anything else as its text."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
