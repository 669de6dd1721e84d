"""What all rules share: the text they read, and what they say about it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from scoring.records import Chain
from scoring.rules.text import Span, Text
from scoring.values import excerpt
from scoring.verdicts import Basis


class Undecidable(Exception):
    """The rule cannot decide, so the check is unscored. The message is the reason."""


@dataclass(slots=True)
class Finding:
    passed: bool
    detail: str
    span: Span | None = None
    basis: Basis = "recomputed"


Decide = Callable[[Text], Finding]


@dataclass(frozen=True)
class Rule:
    """`prepare` takes a check's rule and its chain. It and its result may raise Undecidable."""

    prepare: Callable[[dict[str, Any], Chain], Decide]
    options: tuple[str, ...]


def choice(spec: dict[str, Any], option: str, choices: tuple[str, ...]) -> str:
    """The option's value; the first choice is the default."""
    value = str(spec.get(option) or choices[0]).strip().lower()
    if value not in choices:
        raise Undecidable(f"`{option}` must be one of {', '.join(choices)}, not {quote(value)}")
    return value


def quote(text: str) -> str:
    return f"“{excerpt(text)}”"
