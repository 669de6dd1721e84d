"""What a rescore would ask of the models, from the questions that a sample of its chains raised."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from handoff.judge.panel import Panel
from handoff.store.judge import calls_today
from scoring.rules.asking import Question

BYTES_A_TOKEN = 4
# A reason of a sentence or two, and the verdict.
REPLY_TOKENS = 60


class Cost(NamedTuple):
    calls: int = 0
    tokens: int = 0

    @classmethod
    def of(cls, questions: Collection[Question], scale: float) -> "Cost":
        sent = sum(len(question.prompt.encode()) for question in questions) / BYTES_A_TOKEN
        tokens = (sent + REPLY_TOKENS * len(questions)) * scale
        return cls(round(len(questions) * scale), int(float(f"{tokens:.2g}")))


_FREE = Cost()


@dataclass(frozen=True)
class Forecast:
    """A carried check asks more where a stage lacks it, so the cost is from `least` to `most`.

    `allowed` is how many calls the tighter limit leaves, and `limit` names it.
    """

    statements: int = 0
    is_sampled: bool = False
    is_carried: bool = False
    least: Cost = _FREE
    most: Cost = _FREE
    allowed: int = 0
    limit: str = ""

    @classmethod
    def of(
        cls, panel: Panel, scale: float, further: Collection[Question], is_carried: bool
    ) -> "Forecast":
        local = round(len(panel.pairs) * scale), scale > 1, is_carried
        if not (panel.judge and panel.questions):
            return cls(*local)
        endpoint = panel.judge.endpoint
        today = max(endpoint.calls_a_day - calls_today(), 0)
        allowed, limit = endpoint.calls_a_run, f"{endpoint.calls_a_run:,} calls a run"
        if today < allowed:
            allowed, limit = today, f"{endpoint.calls_a_day:,} calls a day, with {today:,} left"
        least, most = Cost.of(panel.questions, scale), Cost.of({*panel.questions, *further}, scale)
        return cls(*local, least, most, allowed, limit)

    @property
    def may_be_over(self) -> bool:
        return self.most.calls > self.allowed

    @property
    def sentences(self) -> list[str]:
        said, about = [], "about " * self.is_sampled
        least, most = self.least, self.most
        if most.calls:
            said.append(
                f"The judge would get {about}{_span(least.calls, most.calls)} "
                f"call{'s' * (most.calls > 1)}: about {_span(least.tokens, most.tokens)} tokens, "
                "and more if the model thinks before it answers."
            )
        if most.calls > least.calls:
            said.append("A carried check takes more calls where a stage has lost it.")
        if self.may_be_over:
            is_sure, over = least.calls > self.allowed, most.calls - self.allowed
            count = (
                about + _span(least.calls - self.allowed, over) if is_sure else f"up to {over:,}"
            )
            said.append(
                f"That {'is' if is_sure else 'may be'} over the limit of {self.limit}: {count} "
                "would not be made. Their checks would stay unscored until you retry them."
            )
        elif most.calls:
            said.append(f"That is within the limit of {self.limit}.")
        if self.statements:
            count = f"{'at least ' if self.is_carried else about}{self.statements:,}"
            said.append(f"The local model would read {count} of the statements.")
        return said


def _span(least: int, most: int) -> str:
    return f"{least:,}" if least == most else f"{least:,} to {most:,}"
