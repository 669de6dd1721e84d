"""The judge's OpenAI-compatible endpoint, which the operator's environment alone names."""

import hashlib
import json
import os
from collections.abc import Set
from dataclasses import dataclass, field
from typing import Any

from scoring.rules.asking import Question
from scoring.rules.base import Undecidable
from scoring.values import storable, to_json

MAX_REQUEST_BYTES = 2**18
MAX_TOKENS = 4_096
# This one counts the reasoning too.
MAX_COMPLETION_TOKENS = 16_384
# Stored replies are found by a hash that has these in it, whatever is sent in their place.
_IN_EVERY_HASH = {"temperature": 0, "max_tokens": 1024}


class OverLimit(Undecidable):
    """The judge was not called, because an allowance is used up."""


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    key: str = field(repr=False)
    model: str
    options: dict[str, Any]
    timeout: float
    at_once: int
    calls_a_run: int
    seconds_a_run: int
    calls_a_day: int

    @classmethod
    def from_environment(cls) -> "Endpoint":
        url, model = _variable("URL").rstrip("/"), model_name()
        if not url.startswith(("http://", "https://")):
            raise Undecidable("HANDOFF_JUDGE_URL must begin with http:// or https://")
        if not model:
            raise Undecidable("HANDOFF_JUDGE_MODEL is not set")
        try:
            options = {} | json.loads(_variable("OPTIONS") or "{}")
        except (ValueError, TypeError):
            raise Undecidable("HANDOFF_JUDGE_OPTIONS must be a JSON object") from None
        return cls(
            url=url.removesuffix("/chat/completions") + "/chat/completions",
            key=_variable("KEY"),
            model=model,
            options=options,
            timeout=_limit("TIMEOUT", 60),
            at_once=max(_limit("PARALLEL", 4), 1),
            calls_a_run=_limit("RUN_CALLS", 1_000),
            seconds_a_run=_limit("RUN_SECONDS", 3_600),
            calls_a_day=_limit("DAY_CALLS", 5_000),
        )

    @property
    def name(self) -> str:
        """For the store, as the address may hold a secret."""
        return hashlib.sha256(storable(self.url).encode()).hexdigest()

    def hash_of(self, question: Question) -> str:
        content = self.body(question, _IN_EVERY_HASH)
        if len(content) > MAX_REQUEST_BYTES:
            raise Undecidable("the request is over the judge's limit of 256 KiB")
        return hashlib.sha256(storable(f"{self.url}\n").encode() + content).hexdigest()

    def defaults(self, question: Question, rejected: Set[str]) -> dict[str, Any]:
        """The fields that are sent unless the operator sets them or the endpoint rejects them."""
        fields: dict[str, Any] = {"temperature": 0}
        if not self.options.keys() & {"max_tokens", "max_completion_tokens"}:
            fields["max_tokens"] = MAX_TOKENS
            if "max_tokens" in rejected:
                fields["max_completion_tokens"] = MAX_COMPLETION_TOKENS
        # llama.cpp takes a grammar or a schema, not both.
        if question.schema and "grammar" not in self.options:
            schema = {"name": "verdict", "strict": True, "schema": question.schema}
            fields["response_format"] = {"type": "json_schema", "json_schema": schema}
        return {name: v for name, v in fields.items() if name not in {*rejected, *self.options}}

    def body(self, question: Question, defaults: dict[str, Any]) -> bytes:
        fields = {name: v for name, v in (defaults | self.options).items() if v is not None}
        messages = [{"role": "user", "content": question.prompt}]
        return storable(to_json(fields | {"model": self.model, "messages": messages})).encode()

    def require_within_run(self, calls: int, seconds: float) -> None:
        if calls > self.calls_a_run:
            raise OverLimit(f"the judge's limit of {self.calls_a_run:,} calls a run is reached")
        if seconds > self.seconds_a_run:
            raise OverLimit(f"the judge's limit of {self.seconds_a_run:,} seconds a run is reached")


def is_configured() -> bool:
    return bool(_variable("URL"))


def model_name() -> str:
    return storable(_variable("MODEL"))


def _variable(name: str) -> str:
    return os.environ.get(f"HANDOFF_JUDGE_{name}", "").strip()


def _limit(name: str, default: int) -> int:
    text = _variable(name) or str(default)
    if not text.isdecimal() or len(text) > 9:
        raise Undecidable(f"HANDOFF_JUDGE_{name} must be a whole number of up to nine digits")
    return int(text)
