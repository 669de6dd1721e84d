"""A worker's child processes. It imports no models, so that a spawned child can load it."""

import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
from multiprocessing.connection import Connection

import django
from django.apps import apps
from django.db import connections
from django.utils.module_loading import import_string

# A fork is ready at once, but is safe on Linux alone.
if sys.platform == "linux":
    _CONTEXT = multiprocessing.get_context("fork")
else:
    _CONTEXT = multiprocessing.get_context("spawn")


class Child:
    """Calls the function at the dotted path `target` with the other end of `pipe`."""

    def __init__(self, target: str) -> None:
        # A fork must not share one.
        connections.close_all()
        self.pipe, far_end = _CONTEXT.Pipe()
        # Killed, it could not remove its own temporary files.
        self._scratch = tempfile.mkdtemp(prefix="handoff-")
        self._process = _CONTEXT.Process(target=_main, args=(target, far_end, self._scratch))
        with far_end:
            self._process.start()

    def has_answered(self) -> bool:
        """Takes all that it has sent. Raises EOFError if it has died."""
        answered = False
        try:
            while self.pipe.poll():
                self.pipe.recv()
                answered = True
        except ConnectionError:
            raise EOFError from None
        return answered

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()
        shutil.rmtree(self._scratch, ignore_errors=True)


def _main(target: str, pipe: Connection, scratch: str) -> None:
    tempfile.tempdir = scratch
    # Ctrl-C reaches the whole group, and the parent decides what becomes of the jobs.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, args=[scratch], daemon=True).start()
    if not apps.ready:
        django.setup()
    import_string(target)(pipe)


def _exit_with_parent(scratch: str) -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)
