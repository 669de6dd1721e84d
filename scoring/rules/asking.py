"""How a rule puts a question to a model. Whoever scores says which models there are."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from scoring.rules.base import Undecidable

NO_JUDGE = "no judge model is set up; the operator names one in HANDOFF_JUDGE_URL"
NO_ENTAILMENT = (
    "the local model is not installed; in the project's folder, run "
    "`.venv/bin/pip install -e '.[models]'`, then rescore"
)


class NoModel(Undecidable):
    """There is none to ask, so a verdict that an export carried may stand in."""


@dataclass(frozen=True)
class Question:
    """For the judge. `read` raises Undecidable for a reply that does not answer it.

    `guess` is a reply with which scoring can go on for now, to find what else it will ask.
    `worst` is the reply after which it asks the most, if that is another.
    """

    prompt: str
    read: Callable[[str], object] = field(compare=False)
    guess: str = field(compare=False)
    schema: dict[str, Any] | None = field(default=None, compare=False)
    worst: str = field(default="", compare=False)


class Pair(NamedTuple):
    """For the entailment model, which gives the log odds that the statement follows."""

    premise: str
    statement: str


# Both raise Undecidable where they have no answer.
Ask = Callable[[Question], str]
Entail = Callable[[Pair], float]
_models: ContextVar[tuple[Ask | None, Entail | None]] = ContextVar("models", default=(None, None))


@contextmanager
def judged_by(judge: Ask | None, entailment: Entail | None = None) -> Iterator[None]:
    token = _models.set((judge, entailment))
    try:
        yield
    finally:
        _models.reset(token)


def current_judge() -> Ask | None:
    return _models.get()[0]


def entailment_of(pair: Pair) -> float:
    if (entail := _models.get()[1]) is None:
        raise NoModel(NO_ENTAILMENT)
    return entail(pair)
