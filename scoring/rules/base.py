"""What all rules share: the text they read, and what they say about it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from scoring.records import Chain
from scoring.rules.text import Span, Text
from scoring.values import InvalidValue, as_number, excerpt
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
class Option:
    """A key of a rule's JSON. `kind` chooses its field in the form; an alias has none."""

    name: str
    help: str = ""
    kind: Literal["line", "lines", "text", "number", "json", "alias"] = "line"
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rule:
    """`prepare` takes a check's rule and its chain. It and its result may raise Undecidable."""

    prepare: Callable[[dict[str, Any], Chain], Decide]
    options: tuple[Option, ...] = ()
    summary: str = ""
    # False lets one prepared rule serve every chain.
    reads_chain: bool = True

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset({"type", "from", *(option.name for option in self.options)})


def choice(spec: dict[str, Any], option: str, choices: tuple[str, ...]) -> str:
    """The option's value; the first choice is the default."""
    value = str(spec.get(option) or choices[0]).strip().lower()
    if value not in choices:
        raise Undecidable(f"`{option}` must be one of {', '.join(choices)}, not {quote(value)}")
    return value


def bounds(spec: dict[str, Any]) -> tuple[float | None, float | None]:
    """The options `min` and `max`, of which there must be at least one."""
    try:
        low, high = (as_number(spec.get(option), f"`{option}`") for option in ("min", "max"))
    except InvalidValue as error:
        raise Undecidable(str(error)) from None
    if low is None and high is None:
        raise Undecidable("the rule has neither `min` nor `max`")
    if low is not None and high is not None and low > high:
        raise Undecidable("`min` is greater than `max`")
    return low, high


def first_input(chain: Chain) -> str:
    inputs = [call.input for stage in chain.stages()[:1] for call in stage.calls if call.input]
    if not inputs:
        raise Undecidable("the chain's first stage has no recorded input")
    return inputs[0]


def quote(text: str) -> str:
    return f"“{excerpt(text)}”"
