"""What the models have answered, and how often the judge has been called."""

import time

from handoff.judge.endpoint import Endpoint


class Ledger:
    """One run's, in memory. Replies are by a hash of the model and the request."""

    def __init__(self) -> None:
        self.calls = 0
        self._opened = time.monotonic()
        self._replies: dict[str, str] = {}

    def recall(self, request: str) -> str | None:
        return self._replies.get(request)

    def remember(self, replies: dict[str, str]) -> None:
        self._replies |= replies

    def charge(self, endpoint: Endpoint) -> None:
        """Counts a call that is about to be made, or raises OverLimit."""
        endpoint.require_within_run(self.calls + 1, time.monotonic() - self._opened)
        self.calls += 1

    def share(self, endpoint: Endpoint, flying: int) -> int:
        """How many calls may be under way for now. Ask again each second, until `leave`."""
        return endpoint.at_once

    def leave(self) -> None:
        """Gives the share back."""
