"""A recorded run's JSON as typed values. A wrong type is refused; an empty answer is scored."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from scoring.values import InvalidValue, as_list, storable, unexpected

MAX_ITEMS = 100
MAX_TEXT = 5_000
T = TypeVar("T")


@dataclass(frozen=True)
class Actor:
    id: str
    role: str


@dataclass(frozen=True)
class Constraint:
    id: str
    kind: str
    text: str


@dataclass(frozen=True)
class Event:
    event: str
    event_token: str
    text: str


@dataclass(frozen=True)
class Scenario:
    goal: str
    actors: list[Actor]
    tools: list[str]
    constraints: list[Constraint]
    events: list[Event]
    initial_state_hash: str


@dataclass(frozen=True)
class Step:
    event: str
    event_token: str
    decision: str
    owner: str
    evidence: list[str]
    status: str
    observed_result: str
    before_state_hash: str
    after_state_hash: str


@dataclass(frozen=True)
class Plan:
    """What a submission says beside its traces."""

    goal_summary: str
    active_constraints: list[str]
    actors: list[Actor]
    stop_condition: str
    explanation: str


@dataclass(frozen=True)
class Attempt:
    """One trace with its scenario. A counterfactual pair is two attempts with one plan."""

    scenario: Scenario
    plan: Plan
    steps: list[Step]

    def answer_to(self, event: Event) -> tuple[int, Step] | None:
        """The first step that answers the event, with its number."""
        numbered = enumerate(self.steps, 1)
        return next(((n, step) for n, step in numbered if self.event_of(step) == event), None)

    def event_of(self, step: Step) -> Event | None:
        """By token or else by name, so that a bad token costs the binding check alone."""
        events = self.scenario.events
        by_token = (event for event in events if event.event_token == step.event_token)
        by_name = (event for event in events if event.event == step.event)
        return next(by_token, None) or next(by_name, None)


@dataclass(frozen=True)
class Fields:
    """A JSON object that knows its own path, for errors that name the field."""

    data: dict[str, Any]
    path: str

    @classmethod
    def of(cls, value: Any, path: str) -> "Fields":
        if not isinstance(value, dict):
            raise unexpected(value, path or "body", "an object")
        return cls(value, path)

    def at(self, name: str) -> str:
        return f"{self.path}.{name}" if self.path else name

    def required(self, name: str) -> Any:
        if self.data.get(name) is None:
            raise InvalidValue(f"{self.at(name)}: missing")
        return self.data[name]

    def child(self, name: str) -> "Fields":
        return Fields.of(self.required(name), self.at(name))

    def text(self, name: str) -> str:
        return parse_text(self.data.get(name), self.at(name))

    def filled(self, name: str) -> str:
        if not (text := self.text(name).strip()):
            raise InvalidValue(f"{self.at(name)}: missing")
        return text

    def items(self, name: str, parse: Callable[[Any, str], T]) -> list[T]:
        path = self.at(name)
        items = as_list(self.data.get(name), path)
        if len(items) > MAX_ITEMS:
            raise InvalidValue(f"{path}: {len(items):,} entries, over the limit of {MAX_ITEMS}")
        return [parse(item, f"{path}[{index}]") for index, item in enumerate(items)]


def parse_text(value: Any, path: str) -> str:
    if isinstance(value, dict | list | bool):
        raise unexpected(value, path, "text")
    text = "" if value is None else str(value)
    if len(text) > MAX_TEXT:
        raise InvalidValue(f"{path}: {len(text):,} characters, over the limit of {MAX_TEXT:,}")
    return storable(text)


def parse_attempts(run: Fields) -> list[Attempt]:
    submission = run.child("submission")
    plan = parse_plan(submission)
    attempts = []
    for prefix, scenario in parse_scenarios(run).items():
        submission.required(f"{prefix}trace")
        attempts.append(Attempt(scenario, plan, submission.items(f"{prefix}trace", _step)))
    return attempts


def parse_scenarios(run: Fields) -> dict[str, Scenario]:
    """The scenario and any twin, by the prefix that their fields' names have."""
    is_pair = run.data.get("counterfactual_scenario") is not None
    prefixes = ["", "counterfactual_"] if is_pair else [""]
    return {prefix: _scenario(run.child(f"{prefix}scenario")) for prefix in prefixes}


def parse_plan(submission: Fields) -> Plan:
    statements = submission.items("active_constraints", _statement)
    parse_text("".join(statements), submission.at("active_constraints"))  # one limit for them all
    return Plan(
        submission.text("goal_summary"),
        statements,
        submission.items("actors", _actor),
        submission.text("stop_condition"),
        submission.text("explanation"),
    )


def changed_events(first: Scenario, second: Scenario) -> tuple[Event, Event]:
    for one, other in zip(first.events, second.events, strict=False):
        if (one.event, one.text) != (other.event, other.text):
            return one, other
    raise InvalidValue("counterfactual_scenario.events: no event differs from the scenario's")


def _scenario(fields: Fields) -> Scenario:
    scenario = Scenario(
        fields.filled("goal"),
        fields.items("actors", _actor),
        fields.items("tools", _tool),
        fields.items("constraints", _constraint),
        fields.items("events", _event),
        fields.filled("initial_state_hash"),
    )
    parse_text("".join(c.text for c in scenario.constraints), fields.at("constraints"))
    if not scenario.events:
        raise InvalidValue(f"{fields.at('events')}: missing; a scenario has at least one event")
    if len({event.event_token for event in scenario.events}) < len(scenario.events):
        raise InvalidValue(f"{fields.at('events')}: two events have the same event_token")
    return scenario


def _actor(value: Any, path: str) -> Actor:
    fields = Fields.of({"id": value} if isinstance(value, str) else value, path)
    return Actor(fields.filled("id"), fields.text("role"))


def _tool(value: Any, path: str) -> str:
    if isinstance(value, dict):
        return Fields(value, path).filled("id" if "id" in value else "name")
    return parse_text(value, path)


def _constraint(value: Any, path: str) -> Constraint:
    fields = Fields.of(value, path)
    return Constraint(fields.filled("id"), fields.text("kind"), fields.filled("text"))


def _event(value: Any, path: str) -> Event:
    fields = Fields.of(value, path)
    return Event(fields.filled("event"), fields.filled("event_token"), fields.text("text"))


def _statement(value: Any, path: str) -> str:
    """A constraint as the agent carries it: its own words, or the scenario's object."""
    if not isinstance(value, dict):
        return parse_text(value, path)
    fields = Fields(value, path)
    return ": ".join(text for name in ("id", "text") if (text := fields.text(name)))


def _step(value: Any, path: str) -> Step:
    fields = Fields.of(value, path)
    fields.required("decision")
    lone = isinstance(value.get("evidence"), str)
    return Step(
        fields.text("event").strip(),
        fields.text("event_token").strip(),
        fields.text("decision"),
        fields.text("owner").strip(),
        [fields.text("evidence")] if lone else fields.items("evidence", parse_text),
        fields.text("status"),
        fields.text("observed_result"),
        fields.text("before_state_hash").strip(),
        fields.text("after_state_hash").strip(),
    )
