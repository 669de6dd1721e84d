"""What every channel hands to the tracks, and how a call is turned down."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NoReturn

from django.utils import timezone

from scoring.orchestration.runs import Fields
from scoring.values import InvalidValue, Json, clean, unexpected

# The fields by which every call after `start` names its run.
RUN = {"run_id": "...", "challenge_secret": "..."}
MAX_BODY_BYTES = 2**20
# Far below what a chain may hold, so that whatever a run accepts can be stored when it ends.
MAX_NESTING = 32


@dataclass(frozen=True)
class Caller:
    """`site` is this server's address as the caller knows it, with no slash at the end."""

    channel: str
    address: str
    site: str
    arrived: datetime = field(default_factory=timezone.now)


class Refusal(Exception):
    """A call that changed nothing. `status` is its HTTP status, on either channel."""

    def __init__(self, status: int, detail: str, retry_after: int | None = None) -> None:
        super().__init__(detail)
        self.status, self.retry_after = status, retry_after

    def as_json(self) -> Json:
        wait = {"retry_after": self.retry_after} if self.retry_after else {}
        return {"status": self.status, "detail": str(self), **wait}


def parse_body(content: bytes) -> Any:
    """The JSON value, safe to store."""
    if len(content) > MAX_BODY_BYTES:
        raise Refusal(413, f"body: over the limit of {MAX_BODY_BYTES:,} bytes")
    try:
        body = json.loads(content, parse_constant=_refuse_constant)
    except ValueError as error:
        raise Refusal(400, f"body: not JSON ({error})") from None
    except RecursionError:
        _refuse_nesting()
    _check_nesting(body, MAX_NESTING)
    return clean(body)


def flag(body: Fields, name: str) -> bool:
    value = body.data.get(name)
    if value is not None and not isinstance(value, bool):
        raise unexpected(value, name, "true or false")
    return bool(value)


def within(text: str, name: str, limit: int) -> str:
    if len(text) > limit:
        raise InvalidValue(f"{name}: {len(text):,} characters, over the limit of {limit:,}")
    return text


def _check_nesting(value: Any, levels_left: int) -> None:
    if isinstance(value, dict | list):
        if not levels_left:
            _refuse_nesting()
        for item in value.values() if isinstance(value, dict) else value:
            _check_nesting(item, levels_left - 1)


def _refuse_nesting() -> NoReturn:
    raise Refusal(400, f"body: nested deeper than the limit of {MAX_NESTING} levels") from None


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON number")
