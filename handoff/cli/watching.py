"""`handoff import --watch`. It goes on until it is told to stop."""

import signal
import threading
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from handoff.cli.console import Refused, say
from handoff.errors import BadQuery
from handoff.jobs import queue, watching
from handoff.jobs.queue import LeaseLost
from handoff.jobs.watching import BegunAfresh, Watch, Way
from handoff.models import Holding, Job, Upload
from handoff.readers.results import Problem
from handoff.readers.sources import from_bytes
from handoff.readers.watched import News, Watched
from handoff.store import blobs
from scoring.values import many

POLL_SECONDS = 0.5


def follow(arguments: Namespace, way: Way) -> list[Upload]:
    """The uploads that it made or went on with: none, if no file had anything whole."""
    say("Watching. Stop with Ctrl-C.")
    with _stop_request() as stop:
        try:
            return _Follower(arguments, way, stop).run()
        except (BadQuery, OSError) as error:
            raise Refused(str(error)) from None


class _Follower:
    def __init__(self, arguments: Namespace, way: Way, stop: threading.Event) -> None:
        self.arguments, self.way, self.stop = arguments, way, stop
        self.said: set[Problem] = set()

    def run(self) -> list[Upload]:
        ended: list[Upload] = []
        files, news = self._first_news()
        if not news:
            return ended
        if self.arguments.guess and self.way.mapping is None:
            from handoff.cli.drafting import guess

            mapping = guess([from_bytes(each.path, each.content) for each in news])
            self.way = replace(self.way, mapping=mapping)
        upload, name = self.way.earlier_upload(), news[0].path
        while True:
            if upload is not None:
                files = Watched(self.arguments.paths)
                for source in blobs.sources_of(upload):
                    files.know(source)
                news = files.news()
            watch = watching.begin(self.way, name, upload)
            try:
                with watch.lease.kept_alive():
                    self._keep_up(watch, files, news)
                watch.end()
                return [*ended, watch.upload]
            except BegunAfresh as rewritten:
                watch.end()
                ended.append(watch.upload)
                say(f"{rewritten} now holds other runs. The earlier ones stay stored.")
                upload, (files, news) = None, self._first_news()
            except LeaseLost:
                # After a long sleep a worker will have taken it over, which nobody meant.
                jobs = Job.objects.filter(pk=watch.lease.job.pk)
                if not jobs.exclude(state=Job.State.CANCELLED).exists():
                    raise Refused(
                        "Stopped: the upload was cancelled, removed, mapped again or is watched "
                        "by another command."
                    ) from None
                upload = Upload.objects.get(pk=watch.upload.pk)
            except KeyboardInterrupt:
                queue.cancel(watch.lease.job)
                raise
            except (BadQuery, OSError):
                watch.end()
                raise

    def _first_news(self) -> tuple[Watched, list[News]]:
        files = Watched(self.arguments.paths)
        while not (news := files.news()) and not self.stop.wait(POLL_SECONDS):
            pass
        return files, news or files.news(is_last=True)

    def _keep_up(self, watch: Watch, files: Watched, news: list[News]) -> None:
        self._take(watch, news)
        is_last, spent = False, 0.0
        while not is_last:
            # Where all must be read again each time, the experiment keeps most of the machine.
            is_last = self.stop.wait(max(POLL_SECONDS, 2 * spent))
            began = time.monotonic()
            if not watch.lease.row.exists():
                raise LeaseLost
            if news := files.news(is_last):
                self._take(watch, news)
            spent = time.monotonic() - began
        for path in sorted(files.half_written):
            say(f"{path}: its end is half-written, or has no line end, and was not read.")

    def _take(self, watch: Watch, news: list[News]) -> None:
        if gone := watch.take(news):
            say(f"What was saved again lacks {many(gone, 'earlier run')}, now no longer counted.")
        for problem in watch.report.problems:
            if problem.is_refusal and problem not in self.said:
                self.said.add(problem)
                say(str(problem))
        if chains := sum(counts.total() for counts in watch.report.files.values()):
            copies = watch.upload.holdings.filter(state=Holding.State.SKIPPED).count()
            read = f"{chains:,} read so far" + f", {copies:,} of them already stored" * bool(copies)
            say(f"{time.strftime('%H:%M:%S %Z')} {', '.join(watch.fed)}: {read}.")


@contextmanager
def _stop_request() -> Iterator[threading.Event]:
    """The first signal lets what is under way end well, and a second does not."""
    stop = threading.Event()

    def ask(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    former = {number: signal.signal(number, ask) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in former.items():
            signal.signal(number, handler)
