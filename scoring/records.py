"""What every result file becomes: chains of calls, grouped in stages, and their checks.

Field names are those of the `handoff/1` format; `extra` holds the fields that it does not know.
"""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal

from scoring.values import as_name

Author = Literal["model", "user", "tool", "grader"]
ActivityKind = Literal["reasoning", "tool_call", "tool_result"]
ROUTE_SEPARATOR = " → "


@dataclass(slots=True)
class Activity:
    """What happened in a call besides its output. A tool call's `text` is its arguments."""

    kind: ActivityKind
    text: str
    name: str | None = None


@dataclass(slots=True)
class Call:
    stage: str
    output: str
    role: str | None = None
    model: str | None = None
    input: str | None = None
    handoff: str | None = None
    tokens_in: int | None = None
    tokens_out: int | None = None
    tokens_total: int | None = None
    latency_ms: float | None = None
    cost: float | None = None
    written_by: Author = "model"
    error: str | None = None
    blame: str | None = None
    activity: list[Activity] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)
    extra: dict[str, Any] = field(default_factory=dict)

    @property
    def tokens(self) -> int | None:
        if self.tokens_total is not None or (self.tokens_in is None and self.tokens_out is None):
            return self.tokens_total
        return (self.tokens_in or 0) + (self.tokens_out or 0)

    @property
    def handed_on(self) -> str:
        return self.output if self.handoff is None else self.handoff


@dataclass(slots=True)
class Stage:
    """Consecutive calls under one name. A name that comes back is labelled "A (2)"."""

    name: str
    label: str
    calls: list[Call]
    start: int
    # The call that speaks for the stage (a model's last, if any), and its place in the chain.
    speaker: Call = field(init=False)
    last: int = field(init=False)
    # Users' turns and tools' results since a model last spoke, by place. `acting_stages` sets it.
    heard: tuple[tuple[int, Call], ...] = ()

    def __post_init__(self) -> None:
        index = len(self.calls) - 1
        if self.calls[index].written_by != "model":
            written = [i for i, call in enumerate(self.calls) if call.written_by == "model"]
            index = max(written, default=index)
        self.speaker, self.last = self.calls[index], self.start + index

    @property
    def is_grading(self) -> bool:
        return self.speaker.written_by == "grader"


@dataclass(slots=True)
class Check:
    name: str
    rule: dict[str, Any] | None = None
    stage: str | None = None
    carried: bool = False
    claimed: bool | None = None
    # It is measured, but does not decide the chain's outcome.
    observe: bool = False
    extra: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class Usage:
    tokens: int | None = None
    latency_ms: float | None = None
    cost: float | None = None


@dataclass(slots=True)
class Chain:
    calls: list[Call]
    id: str | None = None
    task: str | None = None
    model: str | None = None
    condition: str | None = None
    repeat: str | None = None
    factors: dict[str, Any] = field(default_factory=dict)
    error: str | None = None
    # Why its record cannot be scored, such as a part of it that was lost. The run did not break.
    unscored_because: str | None = None
    answer: str | None = None
    checks: list[Check] = field(default_factory=list)
    claimed: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, float] = field(default_factory=dict)
    total_usage: dict[str, Any] = field(default_factory=dict)
    track_run: dict[str, Any] = field(default_factory=dict)
    extra: dict[str, Any] = field(default_factory=dict)

    def stages(self) -> list[Stage]:
        stages, start = [], 0
        visits: dict[str, int] = {}
        for name, run in groupby(self.calls, key=lambda call: call.stage):
            calls = list(run)
            stages.append(Stage(name, _visit(name, visits), calls, start))
            start += len(calls)
        return stages

    def claimed_verdict(self, without: Container[str] = ()) -> bool | None:
        """The file's verdict on the chain or, failing that, its deciding checks' claims together.

        `without` names further checks that no longer decide.
        """
        if "passed" in self.claimed:
            return bool(self.claimed["passed"])
        checks = [c for c in self.checks if not c.observe and c.name not in without]
        claims = [check.claimed for check in checks if check.claimed is not None]
        # A check that says why it has no verdict, such as a grader that broke, leaves a pass open.
        if all(claims) and any(c.claimed is None and "remark" in c.extra for c in checks):
            return None
        return all(claims) if claims else None

    def all_factors(self) -> dict[str, Any]:
        """Every factor that has a value, with the derived `route` and `model.STAGE`."""
        models = [
            (stage.name, model)
            for stage in self.stages()
            if stage.speaker.written_by == "model" and (model := stage.speaker.model or self.model)
        ]
        # A stage that comes back, as in a conversation, does not lengthen the route.
        names = [model for _, model in dict.fromkeys(models)]
        route = ROUTE_SEPARATOR.join(names)
        factors = {
            "model": self.model or (names[0] if len(set(names)) == 1 else route),
            "condition": self.condition,
            **self.factors,
            "route": route,
            **{f"model.{stage}": model for stage, model in models},
        }
        return {name: value for name, value in factors.items() if as_name(value) is not None}

    def usage(self) -> Usage:
        """The chain's stated totals, or else the sums over its own calls, without a grader's."""
        own = [call for call in self.calls if call.written_by != "grader"]
        stated = self.total_usage
        return Usage(
            stated.get("tokens", recorded_sum([call.tokens for call in own])),
            stated.get("latency_ms", recorded_sum([call.latency_ms for call in own])),
            stated.get("cost", recorded_sum([call.cost for call in own])),
        )

    def grader_tokens(self) -> int | None:
        calls = recorded_sum([call.tokens for call in self.calls if call.written_by == "grader"])
        tokens: int | None = self.total_usage.get("grader_tokens", calls)
        return tokens


def recorded_sum(values: list[Any]) -> Any:
    """The sum of the values that exist, or None where none does."""
    recorded = [value for value in values if value is not None]
    return sum(recorded) if recorded else None


def stage_labels(names: Iterable[str]) -> list[str]:
    """For calls in these stages, the label of each one's `Stage`."""
    labels: list[str] = []
    visits: dict[str, int] = {}
    for name, run in groupby(names):
        labels += [_visit(name, visits)] * len(list(run))
    return labels


def _visit(name: str, visits: dict[str, int]) -> str:
    """A name that comes back is "A (2)"."""
    visit = visits[name] = visits.get(name, 0) + 1
    return name if visit == 1 else f"{name} ({visit})"
