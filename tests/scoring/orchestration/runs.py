"""Invented runs for the tests, with a hash chain written apart from the scorer's."""

import json
import re
from hashlib import sha256
from pathlib import Path

from handoff.readers.formats.orchestration import run_to_chain
from scoring.format import parse_chain
from scoring.orchestration.score import score_run


def stories(name):
    return json.loads((Path(__file__).parent / "stories" / name).read_text())


def bind(scenario, trace):
    before = scenario["initial_state_hash"]
    for step in trace:
        prose = [
            re.sub(r"\s+", " ", step[k]).strip().lower() for k in ("decision", "observed_result")
        ]
        after = sha256(":".join([before, step["event_token"], *prose]).encode()).hexdigest()
        step.update(before_state_hash=before, after_state_hash=after)
        before = after


def build(story):
    """A story's `steps` rows are event, its text, decision, owner, evidence and result."""
    rows = story["steps"]
    scenario = {
        "goal": story["goal"],
        "actors": [{"id": name, "role": f"acts as {name}"} for name in story["actors"]],
        "tools": list(story["tools"]),
        "constraints": [
            dict(zip(("id", "kind", "text"), c, strict=False)) for c in story["constraints"]
        ],
        "events": [
            {"event": row[0], "event_token": f"tok-{n}", "text": row[1]}
            for n, row in enumerate(rows)
        ],
        "initial_state_hash": "ab" * 32,
    }
    trace = [
        {
            "event": event,
            "event_token": f"tok-{n}",
            "decision": decision,
            "owner": owner,
            "evidence": [evidence],
            "status": "complete",
            "observed_result": result,
        }
        for n, (event, _, decision, owner, evidence, result) in enumerate(rows)
    ]
    bind(scenario, trace)
    submission = {
        "goal_summary": story["summary"],
        "active_constraints": [constraint[3] for constraint in story["constraints"]],
        "actors": scenario["actors"],
        "trace": trace,
        "stop_condition": story["stop"],
        "explanation": story.get("explanation", ""),
    }
    return {"track": "orchestration", "scenario": scenario, "submission": submission}


def honest():
    return build(stories("first.json")[0])


def edited(run, edits):
    """The run with `field` or `STEP.field` values replaced, and its chain written again."""
    for path, value in edits.items():
        place, _, name = path.rpartition(".")
        if name == "active_constraints" and place:
            run["submission"][name][int(place) - 1] = value
        else:
            (run["submission"]["trace"][int(place) - 1] if place else run["submission"])[name] = (
                value
            )
    bind(run["scenario"], run["submission"]["trace"])
    return run


def score(run, **options):
    return score_run(parse_chain(run_to_chain(run)), **options)


def failed(verdict):
    return [check.name for check in verdict.checks if check.outcome == "fail"]


def hard(verdict):
    return [fail["name"] for fail in verdict.report["hard_fails"]]
