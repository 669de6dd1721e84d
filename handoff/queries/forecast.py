"""What a rescore would ask of the models, from the questions that a sample of its chains raised."""

from dataclasses import dataclass

from handoff.judge.panel import Panel
from handoff.store.judge import calls_today
from scoring.values import many

BYTES_A_TOKEN = 4
# A reason of a sentence or two, and the verdict.
REPLY_TOKENS = 60


@dataclass(frozen=True)
class Forecast:
    """`allowed` is how many calls the tighter limit leaves, and `limit` names it."""

    calls: int = 0
    tokens: int = 0
    statements: int = 0
    is_sampled: bool = False
    may_ask_more: bool = False
    allowed: int = 0
    limit: str = ""

    @classmethod
    def of(cls, panel: Panel, scale: float, may_ask_more: bool) -> "Forecast":
        statements = round(len(panel.pairs) * scale)
        if not (panel.judge and panel.questions):
            return cls(0, 0, statements, scale > 1, may_ask_more)
        endpoint = panel.judge.endpoint
        sent = sum(len(question.prompt.encode()) for question in panel.questions) / BYTES_A_TOKEN
        tokens = (sent + REPLY_TOKENS * len(panel.questions)) * scale
        today = max(endpoint.calls_a_day - calls_today(), 0)
        allowed, limit = endpoint.calls_a_run, f"{endpoint.calls_a_run:,} calls a run"
        if today < allowed:
            allowed, limit = today, f"{endpoint.calls_a_day:,} calls a day, with {today:,} left"
        calls, rounded = round(len(panel.questions) * scale), int(float(f"{tokens:.2g}"))
        return cls(calls, rounded, statements, scale > 1, may_ask_more, allowed, limit)

    @property
    def is_over(self) -> bool:
        return self.calls > self.allowed

    @property
    def sentences(self) -> list[str]:
        said, about = [], "about " * self.is_sampled
        if self.calls:
            said.append(
                f"The judge would get {about}{many(self.calls, 'call')}: about "
                f"{self.tokens:,} tokens, and more if the model thinks before it answers."
            )
        if self.is_over:
            said.append(
                f"That is over the limit of {self.limit}: {about}{self.calls - self.allowed:,} "
                "would not be made, and their checks would stay unscored until a further rescore."
            )
        elif self.calls and not self.may_ask_more:
            said.append(f"That is within the limit of {self.limit}.")
        if self.statements:
            said.append(f"The local model would read {about}{self.statements:,} of the statements.")
        if said and self.may_ask_more:
            limit = f", which may pass the limit of {self.limit}" * (0 < self.calls <= self.allowed)
            said.append(
                f"A carried check asks once or twice more at each stage that lacks it{limit}."
            )
        return said
