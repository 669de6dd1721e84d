"""Writes the demo's scripted runs: `python -m examples.agents.make_demo handoff/demo`.

They are played without a server, so that all agents meet the same scenarios and ledgers.
"""

import json
import sys
from pathlib import Path

from examples.agents import audit_agents, orchestration_agents
from examples.agents.channels import Json
from scoring.audit import environment
from scoring.orchestration import floor

AGENTS = ("careful", "careless", "fabricating", "template-replaying")
# Each with its seed. The four seeds give four families of scenario.
SCENARIOS = (("A", 0), ("A", 1), ("A", 5), ("C", 7))
LEDGERS = (1, 2)
NOTE = "Played by a script in examples/agents, not by a model."


def orchestration_run(agent: str, level: str, seed: int) -> Json:
    state = floor.start(seed, level, counterfactual=True)

    def act(body: Json) -> Json:
        nonlocal state
        state, reply = floor.act(state, body)
        return reply

    body = orchestration_agents.AGENTS[agent](floor.opening(state), act)
    return floor.finish(state, body) | {"agent_name": f"scripted-{agent}"}


def audit_run(agent: str, seed: int) -> Json:
    turn = environment.Turn(environment.start(f"scripted-{agent}", seed), {})

    def call(tool: str, arguments: Json) -> Json:
        nonlocal turn
        turn = environment.act(turn.state, tool, arguments)
        return turn.reply

    audit_agents.AGENTS[agent](call)
    assert turn.episode is not None
    return turn.episode | {"condition": "chosen seed"}


def write(folder: Path) -> None:
    tracks = {
        "orchestration": [orchestration_run(a, *setting) for setting in SCENARIOS for a in AGENTS],
        "audit": [audit_run(agent, seed) for seed in LEDGERS for agent in AGENTS],
    }
    for track, runs in tracks.items():
        labels = {"experiment": f"demo-{track}", "note": NOTE}
        lines = (json.dumps(run | labels, separators=(",", ":")) + "\n" for run in runs)
        (folder / f"scripted-{track}.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python -m examples.agents.make_demo FOLDER")
    write(Path(sys.argv[1]))
