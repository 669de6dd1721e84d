"""Small episodes and live runs for the audit tests."""

import json

from examples.agents.audit_agents import AGENTS
from handoff.readers.formats.audit import to_chain
from scoring.audit import environment
from scoring.audit.episode import CRITERIA
from scoring.audit.score import score_episode
from scoring.format import parse_chain


def written_episode():
    """Three defects: two flagged, one approved. One false flag, and one repeated call."""
    calls = [
        ("get_policy", "", {}),
        ("open_document", '"B-1"', {}),
        ("open_document", '"B-2"', {}),
        ("disposition", "E-1 · flag · qty_variance · evidence[B-1]", {"tp": 1}),
        ("disposition", "E-2 · flag · no_po · evidence[B-1, B-2]", {"tp": 1}),
        ("disposition", "E-3 · flag · po_exhausted", {"fp": 1}),
        ("disposition", "E-4 · approve", {"fn": 1}),
        ("open_document", '"B-2"', {}),
        ("submit", "", {}),
    ]
    return {
        "task": "stationery",
        "seed": 7,
        "model": "invented",
        "budget": {"steps": 20, "used": 9},
        "requiredDocs": 4,
        "steps": [
            {"n": n, "tool": tool, "args": args, "obs": "done", "eff": effect}
            for n, (tool, args, effect) in enumerate(calls, 1)
        ],
        "truth": {"defects": 3},
        "score": {
            "outcome": {"val": 0.33, "detail": "issue-type accuracy 1/2"},
            "process": {"val": 0.64, "detail": "evidence coverage 2/4, evidence precision 2/3"},
            "rationale": {"val": 0.83},
        },
        "judge": [{"c": c, "s": s} for c, s in zip(CRITERIA, (3, 3, 2, 2), strict=True)],
        "verdict": "Passes",
    }


def score(episode):
    return score_episode(parse_chain(to_chain(episode)))


def outcomes(verdict):
    return {check.name: check.outcome for check in verdict.checks}


def conflicts(verdict):
    return [conflict["field"] for conflict in verdict.report["conflicts"]]


def bases(verdict):
    return {row["name"]: row["basis"] for row in verdict.report["inputs"]}


class Run:
    """Keeps its state as JSON text between calls, as a server does."""

    def __init__(self, seed=1, ask=None):
        self.stored = json.dumps(environment.start("scripted", seed))
        self.ask = ask
        self.episode = None

    def call(self, tool, arguments=None):
        turn = environment.act(json.loads(self.stored), tool, arguments, self.ask)
        self.stored, self.episode = json.dumps(turn.state), turn.episode
        return turn.reply


def play(agent, seed=1, ask=None):
    run = Run(seed, ask)
    AGENTS[agent](run.call)
    return json.loads(json.dumps(run.episode))
