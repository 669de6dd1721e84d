"""The judge model: an OpenAI-compatible endpoint that the operator's environment alone names."""

import hashlib
import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from scoring.rules.base import Undecidable
from scoring.values import MASK, storable, to_json

ATTEMPTS = 4
FIRST_WAIT_SECONDS = 1.0
MAX_WAIT_SECONDS = 30
MAX_REQUEST_BYTES = 2**18
MAX_REPLY_BYTES = 2**20
# An endpoint that is down or refuses the key is not tried for every chain.
MAX_FAILURES_IN_A_ROW = 3
_ABOUT_THE_PROMPT = (400, 413, 422)


class OverLimit(Undecidable):
    """The judge was not called, because an allowance is used up."""


class _Failed(Exception):
    """`wait` is the least time before another attempt, or None if that would not help."""

    def __init__(self, reason: str, wait: float | None = None, status: int | None = None) -> None:
        super().__init__(reason)
        self.wait, self.status = wait, status


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    key: str = field(repr=False)
    body: dict[str, Any]
    timeout: float
    calls_a_run: int
    seconds_a_run: int
    calls_a_day: int

    @classmethod
    def from_environment(cls) -> "Endpoint":
        url, model = _variable("URL").rstrip("/"), _variable("MODEL")
        if not url.startswith(("http://", "https://")):
            raise Undecidable("HANDOFF_JUDGE_URL must begin with http:// or https://")
        if not model:
            raise Undecidable("HANDOFF_JUDGE_MODEL is not set")
        try:
            body = {"temperature": 0, "max_tokens": 1024} | json.loads(_variable("OPTIONS") or "{}")
        except (ValueError, TypeError):
            raise Undecidable("HANDOFF_JUDGE_OPTIONS must be a JSON object") from None
        return cls(
            url=url.removesuffix("/chat/completions") + "/chat/completions",
            key=_variable("KEY"),
            body={name: v for name, v in body.items() if v is not None} | {"model": model},
            timeout=_limit("TIMEOUT", 60),
            calls_a_run=_limit("RUN_CALLS", 1_000),
            seconds_a_run=_limit("RUN_SECONDS", 3_600),
            calls_a_day=_limit("DAY_CALLS", 5_000),
        )

    def require_within_run(self, calls: int, seconds: float) -> None:
        if calls > self.calls_a_run:
            raise OverLimit(f"the judge's limit of {self.calls_a_run:,} calls a run is reached")
        if seconds > self.seconds_a_run:
            raise OverLimit(f"the judge's limit of {self.seconds_a_run:,} seconds a run is reached")


class Ledger:
    """One run's replies and count of calls, in memory."""

    def __init__(self) -> None:
        self.calls = 0
        self._opened = time.monotonic()
        self._replies: dict[str, str] = {}

    def recall(self, request: str) -> str | None:
        return self._replies.get(request)

    def remember(self, request: str, reply: str) -> None:
        self._replies[request] = reply

    def charge(self, endpoint: Endpoint) -> None:
        """Counts a call that is about to be made, or raises OverLimit."""
        endpoint.require_within_run(self.calls + 1, time.monotonic() - self._opened)
        self.calls += 1


class Judge:
    """Prompt to reply, or Undecidable with the reason. `go_on` raises to stop the calls."""

    def __init__(self, ledger: Ledger, go_on: Callable[[], object] = lambda: None) -> None:
        self.ledger = ledger
        # The model whose replies have been given, once any has.
        self.model: str | None = None
        self._go_on = go_on
        self._failures: list[str] = []

    def __call__(self, prompt: str) -> str:
        endpoint = Endpoint.from_environment()
        body = to_json(endpoint.body | {"messages": [{"role": "user", "content": prompt}]})
        content = storable(body).encode()
        if len(content) > MAX_REQUEST_BYTES:
            raise Undecidable("the request is over the judge's limit of 256 KiB")
        request = hashlib.sha256(storable(f"{endpoint.url}\n").encode() + content).hexdigest()
        reply = self.ledger.recall(request)
        if reply is None:
            reply = self._ask(endpoint, content)
            self.ledger.remember(request, reply)
        self.model = storable(endpoint.body["model"])
        return reply

    def _ask(self, endpoint: Endpoint, body: bytes) -> str:
        if len(self._failures) >= MAX_FAILURES_IN_A_ROW:
            raise Undecidable(f"not asked, after repeated faults: {self._failures[-1]}")
        try:
            reply = self._with_retries(endpoint, body)
        except _Failed as failure:
            if failure.status not in _ABOUT_THE_PROMPT:
                self._failures.append(str(failure))
            raise Undecidable(str(failure)) from None
        self._failures.clear()
        return reply

    def _with_retries(self, endpoint: Endpoint, body: bytes) -> str:
        attempt = 0
        while True:
            self._go_on()
            self.ledger.charge(endpoint)
            try:
                return _post(endpoint, body)
            except _Failed as failure:
                attempt += 1
                if failure.wait is None or attempt == ATTEMPTS:
                    raise
                wait = max(failure.wait, FIRST_WAIT_SECONDS * 2 ** (attempt - 1))
                time.sleep(min(wait, MAX_WAIT_SECONDS, endpoint.timeout))


def is_configured() -> bool:
    return bool(_variable("URL"))


def _variable(name: str) -> str:
    return os.environ.get(f"HANDOFF_JUDGE_{name}", "").strip()


def _limit(name: str, default: int) -> int:
    text = _variable(name) or str(default)
    if not text.isdecimal() or len(text) > 9:
        raise Undecidable(f"HANDOFF_JUDGE_{name} must be a whole number of up to nine digits")
    return int(text)


def _post(endpoint: Endpoint, body: bytes) -> str:
    """Reasons quote neither the endpoint's errors nor Python's: both can hold the key."""
    from http.client import HTTPException
    from urllib import request as http

    # With no handler for redirects or errors, every reply comes back as it is.
    opener = http.OpenerDirector()
    for handler in (http.ProxyHandler(), http.HTTPHandler(), http.HTTPSHandler()):
        opener.add_handler(handler)
    headers = {"Content-Type": "application/json", "User-Agent": "handoff-dashboard"}
    if endpoint.key:
        headers["Authorization"] = f"Bearer {endpoint.key}"
    deadline = time.monotonic() + endpoint.timeout
    content = b""
    try:
        request = http.Request(endpoint.url, body, headers)
        with opener.open(request, timeout=endpoint.timeout) as response:
            _require_success(response.status, response.headers.get("Retry-After", ""))
            while chunk := response.read1(2**16):
                content += chunk
                if len(content) > MAX_REPLY_BYTES:
                    raise _Failed("the judge's reply is over the limit of 1 MiB")
                if time.monotonic() > deadline:
                    raise TimeoutError
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        if isinstance(cause, TimeoutError):
            raise _Failed(f"the judge did not reply within {endpoint.timeout:g} s") from None
        raise _Failed(f"the judge cannot be reached ({type(cause).__name__})") from None
    text = _message_in(content)
    # A stand-in key such as "x" or "none", for a local server, would match ordinary words.
    return text.replace(endpoint.key, MASK) if len(endpoint.key) >= 8 else text


def _require_success(status: int, retry_after: str) -> None:
    reason = f"the judge's endpoint answered HTTP {status}"
    if status == 429 or status >= 500:
        raise _Failed(reason, float(retry_after) if retry_after.isdecimal() else 0)
    if 300 <= status < 400:
        raise _Failed(f"{reason}, and redirects are not followed")
    if status != 200:
        raise _Failed(reason, status=status)


def _message_in(content: bytes) -> str:
    try:
        text = json.loads(content)["choices"][0]["message"]["content"]
    except (ValueError, LookupError, TypeError, RecursionError):
        text = None
    if not isinstance(text, str):
        raise _Failed("the judge's endpoint sent no chat completion with text in it")
    return storable(text)
