"""Plays scripted agents against a running server.

python -m examples.agents.scripted orchestration careful careless --level C --channel mcp
"""

import argparse
import sys
from typing import Any

from examples.agents import audit_agents, orchestration_agents
from examples.agents.channels import CHANNELS, Json, Refused, Send, run_of

AGENTS = {"orchestration": orchestration_agents.AGENTS, "audit": audit_agents.AGENTS}


def play(send: Send, track: str, agent: str, **options: Any) -> Json:
    """One run's receipt. `options` go into the body of `start`."""
    opening = send(track, "start", {"agent_name": f"scripted-{agent}", **options})

    def in_run(action: str, body: Json) -> Json:
        return send(track, action, run_of(opening) | body)

    if track == "audit":
        script = audit_agents.AGENTS[agent]
        return script(lambda tool, given: in_run("call", {"tool": tool, "arguments": given}))
    plan = orchestration_agents.AGENTS[agent]
    return in_run("submit", plan(opening, lambda body: in_run("act", body)))


def summary(receipt: Json) -> str:
    outcome = receipt.get("outcome") or ("pass" if receipt["passed"] else "fail")
    score = "no score" if receipt["score"] is None else f"{receipt['score']:.2f}"
    return f"{receipt['agent_name']}\t{outcome}\t{score}\t{receipt['page'] or 'dry run'}"


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Play scripted agents against a running server.")
    parser.add_argument("track", choices=AGENTS)
    parser.add_argument("agents", nargs="*", help="default: all of the track's")
    parser.add_argument("--url", default="http://127.0.0.1:8000")
    parser.add_argument("--channel", choices=CHANNELS, default="http")
    parser.add_argument("--runs", type=int, default=1, help="for each agent")
    parser.add_argument("--dry-run", action="store_true")
    parser.add_argument("--level", choices="ABC", default="A", help="orchestration only")
    parser.add_argument("--pair", action="store_true", help="orchestration only: add a twin")
    parser.add_argument("--seed", type=int, help="audit only: the first run's; the rest count up")
    given = parser.parse_args(words)
    known = AGENTS[given.track]
    if not set(given.agents) <= known.keys():
        parser.error(f"the {given.track} track's agents are {', '.join(known)}")
    send = CHANNELS[given.channel](given.url.rstrip("/"))
    for number in range(given.runs):
        options = {"level": given.level, "counterfactual": given.pair}
        if given.track == "audit":
            options = {} if given.seed is None else {"seed": given.seed + number}
        for agent in given.agents or known:
            print(summary(play(send, given.track, agent, dry_run=given.dry_run, **options)))


if __name__ == "__main__":
    try:
        main()
    except (Refused, OSError) as error:
        sys.exit(f"The run stopped: {error}")
