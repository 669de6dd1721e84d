"""Asking the judge: several calls at once, each tried again while that can help."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property
from queue import Empty, SimpleQueue

from handoff.judge.completions import Busy, Outage, Rejected, complete
from handoff.judge.endpoint import Endpoint
from handoff.judge.ledger import Ledger
from scoring.rules.asking import Question
from scoring.rules.base import Undecidable

ATTEMPTS = 4
FIRST_WAIT_SECONDS = 1.0
# An endpoint that is down or refuses the key is not tried for every chain.
MAX_OUTAGES_IN_A_ROW = 3
# The longest wait that is honoured while someone waits for a response.
PATIENCE_OF_A_PAGE = 30
NOT_ASKED = "not asked, after repeated faults: "
_TAKEN = "the judge is busy with other jobs"
_TICK_SECONDS = 1

# It is told how things stand, and raises to stop the work.
Report = Callable[[str], object]
Answer = tuple[Question, str | Exception]


class Judge:
    """`patience` is the longest wait for a turn, or that the endpoint may ask for."""

    def __init__(self, ledger: Ledger, patience: float = math.inf) -> None:
        self._ledger, self._patience = ledger, patience
        self._outages: list[str] = []
        self._rejected = frozenset[str]()
        self._has_replied = False
        self._not_before = 0.0

    @cached_property
    def endpoint(self) -> Endpoint:
        return Endpoint.from_environment()

    def __call__(self, question: Question) -> str:
        if reply := self.recall(question):
            return reply
        for _, fault in self.ask([question], lambda _note: None):
            raise fault
        return self.recall(question) or ""

    def recall(self, question: Question) -> str | None:
        """A stored reply that does not answer the question counts as none."""
        reply = self._ledger.recall(self.endpoint.hash_of(question))
        with suppress(Undecidable):
            if reply and question.read(reply):
                return reply
        return None

    def ask(
        self, questions: Collection[Question], report: Report
    ) -> Iterator[tuple[Question, Undecidable]]:
        """Stores each reply that answers its question, and gives the others' faults.

        Only the calls leave this thread: the ledger may be a database.
        """
        left, flying, share, shared_at = deque(questions), 0, 0, -math.inf
        answers: SimpleQueue[Answer] = SimpleQueue()
        stop, began = threading.Event(), time.monotonic()
        try:
            while left or flying:
                if (now := time.monotonic()) - shared_at >= _TICK_SECONDS:
                    share, shared_at = self._ledger.share(self.endpoint, flying), now
                if not (share or flying) and now - began > self._patience:
                    yield from ((question, Undecidable(_TAKEN)) for question in left)
                    return
                report(self._note(has_turn=bool(share or flying)))
                # The first call goes alone, to find which fields the endpoint takes.
                while left and flying < (share if self._has_replied else min(share, 1)):
                    question = left.popleft()
                    try:
                        self._start(question, answers, stop)
                        flying += 1
                    except Undecidable as fault:
                        yield question, fault
                with suppress(Empty):
                    question, reply = answers.get(bool(left or flying), _TICK_SECONDS)
                    flying -= 1
                    try:
                        self._keep(question, reply)
                    except Undecidable as fault:
                        yield question, fault
        finally:
            stop.set()
            self._ledger.leave()

    def _note(self, has_turn: bool) -> str:
        if (wait := self._not_before - time.monotonic()) > 0:
            return f"the judge is busy, and is asked again in {math.ceil(wait):,} s"
        if not has_turn:
            return _TAKEN
        return f"calls to the judge so far: {self._ledger.calls:,}" * bool(self._ledger.calls)

    def _start(
        self, question: Question, answers: SimpleQueue[Answer], stop: threading.Event
    ) -> None:
        def call() -> None:
            try:
                answers.put((question, self._reply_to(question, stop)))
            except Exception as error:
                answers.put((question, error))

        if len(self._outages) >= MAX_OUTAGES_IN_A_ROW:
            raise Undecidable(NOT_ASKED + self._outages[-1])
        self._ledger.charge(self.endpoint)
        # A daemon, so that Ctrl-C need not wait for a reply.
        threading.Thread(target=call, daemon=True).start()

    def _keep(self, question: Question, reply: str | Exception) -> None:
        if isinstance(reply, Outage):
            self._outages.append(str(reply))
        else:
            self._outages.clear()
            self._has_replied = True
        if isinstance(reply, Exception):
            raise reply
        question.read(reply)
        self._ledger.remember({self.endpoint.hash_of(question): reply})

    def _reply_to(self, question: Question, stop: threading.Event) -> str:
        endpoint, rejected, attempt = self.endpoint, self._rejected, 0
        while not stop.is_set():
            if (wait := self._not_before - time.monotonic()) > 0:
                stop.wait(wait)
                continue
            defaults = endpoint.defaults(question, rejected)
            try:
                reply = complete(endpoint, endpoint.body(question, defaults))
            except Rejected as fault:
                if not defaults:
                    raise
                rejected |= _to_leave_out(defaults, fault.said)
            except Busy as fault:
                attempt += 1
                self._hold_back(fault, attempt)
            else:
                # Only now is it known that the fields were at fault, and not this text.
                self._rejected |= rejected
                return reply
        raise Undecidable("the run was stopped")

    def _hold_back(self, fault: Busy, attempt: int) -> None:
        """All calls wait, since the endpoint's limit is on all of them."""
        if fault.wait > min(self._patience, self.endpoint.seconds_a_run):
            raise Outage(f"{fault}, and asks for a longer wait than this run may take")
        if attempt == ATTEMPTS:
            raise fault
        wait = max(fault.wait, FIRST_WAIT_SECONDS * 2 ** (attempt - 1))
        self._not_before = max(self._not_before, time.monotonic() + wait)


def _to_leave_out(sent: Collection[str], error: str) -> set[str]:
    """Those that the error names. If it names none, the least widely known goes first."""
    return {name for name in sent if name in error} or {list(sent)[-1]}
