"""A reader and a rule that stop at one chain, so that a fault strikes at a known point of a job."""

import os
import signal
import time
from pathlib import Path

from handoff.readers.results import Entry
from handoff.readers.table import Reader
from scoring.rules.base import Finding, Rule


def stop_if_trapped(point, is_bait):
    trap = Path(os.environ["TRAPS"], point)
    if not is_bait or not trap.exists():
        return
    if trap.read_text() == "fatal":
        os.kill(os.getpid(), signal.SIGKILL)
    trap.with_suffix(f".{os.getpid()}").write_text(str(os.getppid()))
    while trap.exists():
        time.sleep(0.02)


def read(document, _files):
    for entry in document.entries():
        stop_if_trapped("reading", "bait" in entry.data["wrapped"])
        yield Entry(entry.data["wrapped"], entry.where)


def prepare(_spec, chain):
    stop_if_trapped("scoring", "bait" in chain.extra)
    return lambda _text: Finding(True, "not trapped")


READER = Reader("trap", lambda document: "wrapped" in document.first, read)
RULE = Rule(prepare)
