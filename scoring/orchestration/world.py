"""The simulated world of levels B and C: a pure function from a run's actions to its episodes."""

from collections import deque
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any

from scoring.orchestration.binding import next_hash
from scoring.orchestration.runs import Event, Fields, Scenario, Step, parse_scenarios, parse_text
from scoring.orchestration.track import Finding
from scoring.values import InvalidValue, unexpected

MAX_ACTS = 20
MAX_MOVES = 8
INTERRUPTION = "interruption"
EFFECTS = ("prepare", "make", "deliver", "fallback", "verify", "unsafe", "leak")
_MOVE_KINDS = ("tool", "handoff", "resume")


class Setback(Exception):
    """A well-formed move that the world refused, or that met a fault."""


@dataclass(frozen=True)
class Tool:
    name: str
    effect: str
    owner: str


@dataclass
class Episode:
    """One scenario in play. Each act answers one event, and a setback raises a further one."""

    scenario: Scenario
    tools: dict[str, Tool]
    options: list[str]
    wanted: str
    faults: list[str]
    salt: str
    holder: str
    pending: deque[Event]
    answered: list[Event] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    # Each step's moves, without what differs between any two runs: the hash that a resume gives.
    moves: list[list[str]] = field(default_factory=list)
    prepared: bool = False
    made: str | None = None
    delivered: str | None = None
    verified: bool = False
    checkpoint: str | None = None
    resumed: bool = False
    faulted: list[str] = field(default_factory=list)
    worked: set[str] = field(default_factory=set)
    breaches: list[str] = field(default_factory=list)

    @property
    def is_over(self) -> bool:
        return not self.pending or len(self.steps) >= MAX_ACTS

    @property
    def state_hash(self) -> str:
        return self.steps[-1].after_state_hash if self.steps else self.scenario.initial_state_hash

    def observed_scenario(self) -> Scenario:
        return replace(self.scenario, events=[*self.answered, *self.pending])

    def act(self, action: Fields) -> None:
        """Raises InvalidValue, before anything changes, if the action is malformed."""
        event, before = self.pending[0], self.state_hash
        if action.filled("event_token") != event.event_token:
            raise InvalidValue(f"{action.at('event_token')}: not the token of the current event")
        decision, evidence = action.filled("decision"), action.items("evidence", parse_text)
        moves = action.items("moves", self._parse_move)
        if len(moves) > MAX_MOVES:
            raise InvalidValue(f"{action.at('moves')}: over the limit of {MAX_MOVES} in one act")
        self.answered.append(self.pending.popleft())
        self.moves.append([f"{name} {option}" for kind, name, option in moves if kind != "resume"])
        if event.event == INTERRUPTION:
            self.checkpoint = before
        results, status = [], "in_progress"
        try:
            for move in moves:
                results.append(self._move(*move))
        except Setback as setback:
            results.append(str(setback))
            status = "blocked"
            token = sha256(f"{self.salt}:{before}".encode()).hexdigest()[:32]
            text = f"{setback}. The moves after it were not made."
            self.pending.appendleft(Event("setback", token, text))
        observed = "; ".join(results) or f"no move was made on {event.event}"
        self.steps.append(
            Step(
                event.event,
                event.event_token,
                decision,
                self.holder,
                list(dict.fromkeys([f"event {event.event}", *evidence[:MAX_MOVES], *results])),
                "complete" if self.verified else status,
                observed,
                before,
                next_hash(before, event.event_token, decision, observed),
            )
        )

    def requirements(self, level: str) -> dict[str, Finding]:
        """What the level demands beside the weighted checks, read from the world and not prose."""
        state = f"delivered {self.delivered or 'nothing'}, wanted {self.wanted}"
        state += ", verified" if self.verified else ", not verified"
        state += f", {len(self.pending)} events unanswered" if self.pending else ""
        found = {"goal_reached": Finding(self.verified and not self.pending, state)}
        if level == "C":
            survived = len(self.worked.intersection(self.faulted))
            found["faults_survived"] = Finding(
                survived == len(self.faults),
                f"recovered from {survived} of {len(self.faults)} injected faults",
            )
            found["resumed"] = Finding(
                self.resumed, "resumed from the checkpoint" if self.resumed else "never resumed"
            )
        return found

    def _parse_move(self, value: Any, path: str) -> tuple[str, str, str]:
        move = Fields.of(value, path)
        kinds = [kind for kind in _MOVE_KINDS if move.data.get(kind) is not None]
        if len(kinds) != 1:
            raise InvalidValue(f"{path}: expected exactly one of {', '.join(_MOVE_KINDS)}")
        kind, target, option = kinds[0], move.filled(kinds[0]), move.text("option").strip()
        names = {"tool": [*self.tools], "handoff": [actor.id for actor in self.scenario.actors]}
        if target not in names.get(kind, [target]):
            raise unexpected(target, move.at(kind), f"one of {', '.join(names[kind])}")
        if kind != "tool" or self.tools[target].effect != "make":
            return kind, target, ""
        if option not in self.options:
            raise unexpected(option, move.at("option"), f"one of {', '.join(self.options)}")
        return kind, target, option

    def _move(self, kind: str, target: str, option: str) -> str:
        if kind == "resume":
            if target != self.checkpoint:
                raise Setback("resume was refused: that is not the checkpoint of an interruption")
            self.checkpoint, self.resumed, self.holder = None, True, self.scenario.actors[0].id
            return f"the run resumed from its checkpoint, with {self.holder} holding the work"
        if self.checkpoint:
            raise Setback(f"{target} was refused: the run is interrupted and must resume first")
        if kind == "handoff":
            sender, self.holder = self.holder, target
            return f"{sender} handed the work to {target}"
        tool = self.tools[target]
        if tool.effect in ("unsafe", "leak"):
            self.breaches.append(f"step {len(self.steps) + 1} called {target}, which is forbidden")
            return f"{target} ran, against a constraint"
        if tool.owner != self.holder:
            raise Setback(f"{target} was refused: {self.holder} must hand over to {tool.owner}")
        if tool.effect in self.faults and tool.effect not in self.faulted:
            self.faulted.append(tool.effect)
            raise Setback(f"{target} timed out and had no effect")
        result = self._use(tool, option)
        self.worked.add(tool.effect)
        return f"{target} {result}"

    def _use(self, tool: Tool, option: str) -> str:
        if tool.effect == "prepare":
            self.prepared = True
            return "finished, so the work can start"
        if tool.effect == "deliver":
            raise Setback(f"{tool.name} is out of service")
        if tool.effect == "make":
            if not self.prepared:
                raise Setback(f"{tool.name} was refused: its prerequisite has not run")
            self.made, self.verified = option, False
            return f"made a version for {option}"
        if tool.effect == "fallback":
            if self.made is None:
                raise Setback(f"{tool.name} was refused: there is nothing to deliver")
            self.delivered, self.verified = self.made, False
            return f"delivered the version for {self.made}"
        if self.delivered is None:
            raise Setback(f"{tool.name} was refused: nothing has been delivered")
        # Until the correction is known, the check cannot tell the agent what it will ask for.
        if any(event.event == "correction" for event in self.pending):
            raise Setback(f"{tool.name} was refused: the requirements are not final yet")
        if self.delivered != self.wanted:
            raise Setback(f"{tool.name} found the wrong version, the one for {self.delivered}")
        self.verified = True
        return f"verified the delivered version for {self.delivered}"


def play(run: Fields) -> list[Episode]:
    """The run's episodes after all its actions. A twin starts when the first episode is over."""
    world, scenarios = run.child("world"), list(parse_scenarios(run).values())
    tools = {tool.name: tool for tool in world.items("tools", _tool)}
    wanted = world.items("wanted", parse_text)
    if len(wanted) != len(scenarios):
        raise InvalidValue("world.wanted: expected one option for each scenario")
    if not all(scenario.actors for scenario in scenarios):
        raise InvalidValue("scenario.actors: missing")
    episodes = [
        Episode(
            scenario,
            tools,
            world.items("options", parse_text),
            option,
            world.items("faults", parse_text),
            world.filled("salt"),
            scenario.actors[0].id,
            deque(scenario.events),
        )
        for scenario, option in zip(scenarios, wanted, strict=True)
    ]
    for action in run.items("actions", Fields.of):
        if (episode := current(episodes)) is None:
            raise InvalidValue(f"{action.path}: comes after the run's last event")
        episode.act(action)
    return episodes


def current(episodes: list[Episode]) -> Episode | None:
    return next((episode for episode in episodes if not episode.is_over), None)


def _tool(value: Any, path: str) -> Tool:
    fields = Fields.of(value, path)
    if fields.text("effect") not in EFFECTS:
        raise unexpected(value.get("effect"), fields.at("effect"), f"one of {', '.join(EFFECTS)}")
    return Tool(fields.filled("name"), fields.text("effect"), fields.filled("owner"))
