"""One request for a chat completion, and what can go wrong with it.

Reasons quote neither the endpoint's errors nor Python's: both can hold the key.
"""

import json
import time
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime

from handoff.judge.endpoint import Endpoint
from scoring.rules.base import Undecidable
from scoring.values import MASK, storable

MAX_REPLY_BYTES = 2**20
_CUT_OFF = ("length", "max_tokens", "model_length")
_HINTS = {401: "KEY", 403: "KEY", 404: "URL and HANDOFF_JUDGE_MODEL"}


class Outage(Undecidable):
    """A fault of the endpoint, which the next question would meet too."""


class Busy(Outage):
    def __init__(self, reason: str, wait: float) -> None:
        super().__init__(reason)
        self.wait = wait


class Rejected(Undecidable):
    """The endpoint did not take this request. `said` is its error, never to be shown."""

    def __init__(self, reason: str, said: str) -> None:
        super().__init__(reason)
        self.said = said


def complete(endpoint: Endpoint, body: bytes) -> str:
    """The text of a reply that is whole."""
    status, retry_after, content = _post(endpoint, body)
    reason = f"the judge's endpoint answered HTTP {status}"
    if status in (408, 429) or status >= 500:
        raise Busy(reason, seconds_in(retry_after))
    if status in (400, 413, 422):
        said = content.decode(errors="replace").lower()
        is_too_long = status == 413 or "context" in said
        raise Rejected(reason + ": the text is too long for it" * is_too_long, said)
    if 300 <= status < 400:
        raise Outage(f"{reason}, and redirects are not followed")
    if status != 200:
        raise Outage(
            f"{reason}; check HANDOFF_JUDGE_{_HINTS[status]}" if status in _HINTS else reason
        )
    text = _message_in(content)
    # A stand-in key such as "x" or "none", for a local server, would match ordinary words.
    return text.replace(endpoint.key, MASK) if len(endpoint.key) >= 8 else text


def seconds_in(retry_after: str) -> float:
    """The header gives seconds or a date. Anything else asks for no wait."""
    with suppress(ValueError):
        return max(0, float(retry_after))
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(retry_after)
        return max(0, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time())
    return 0


def _post(endpoint: Endpoint, body: bytes) -> tuple[int, str, bytes]:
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
            while chunk := response.read1(2**16):
                content += chunk
                if len(content) > MAX_REPLY_BYTES:
                    raise Outage("the judge's reply is over the limit of 1 MiB")
                if time.monotonic() > deadline:
                    raise TimeoutError
            return response.status, response.headers.get("Retry-After", ""), content
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        if isinstance(cause, TimeoutError):
            raise Outage(f"the judge did not reply within {endpoint.timeout:g} s") from None
        raise Outage(f"the judge cannot be reached ({type(cause).__name__})") from None


def _message_in(content: bytes) -> str:
    try:
        choice = json.loads(content)["choices"][0]
        ended, message = choice.get("finish_reason"), choice["message"]
        text, refusal = message.get("content") or "", message.get("refusal")
        if isinstance(text, list):
            text = "".join(part["text"] for part in text if part["type"] == "text")
        is_empty = not text.strip()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Outage("the judge's endpoint sent no chat completion with text in it") from None
    if ended in _CUT_OFF:
        raise Undecidable(
            "the judge's reply was cut off at its token limit; raise it in HANDOFF_JUDGE_OPTIONS"
        )
    if refusal or ended == "content_filter":
        raise Undecidable("the judge refused to answer")
    if ended in ("error", "abort"):
        raise Outage("the judge's endpoint broke off its reply")
    if is_empty:
        raise Undecidable("the judge's reply was empty")
    return storable(text)
