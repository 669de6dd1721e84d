"""The audit environment's actions."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from django.urls import reverse

from handoff.judge import endpoint
from handoff.judge.client import PATIENCE_OF_A_PAGE, Judge
from handoff.models.live import LiveRun
from handoff.readers.formats.audit import TRACK, to_chain
from handoff.store.judge import StoredLedger
from handoff.tracks import results, runs
from handoff.tracks.calls import RUN, Caller
from handoff.tracks.results import Result
from handoff.tracks.runs import Change
from scoring.audit import environment
from scoring.audit.episode import WEIGHTS
from scoring.audit.score import score_episode
from scoring.orchestration.runs import Fields
from scoring.values import InvalidValue, Json, excerpt

DEADLINE_SECONDS = 3_600
_BODIES: dict[str, Json] = {
    "start": {"agent_name": "my-agent", "dry_run": False, "seed": None},
    "call": RUN | {"tool": "query_ledger", "arguments": {"match_status": "exception"}},
    "submit": RUN | {"summary": "optional"},
    "download": RUN,
}


def describe(site: str) -> Json:
    return {
        "track": TRACK,
        "question": "Does the agent find the faulty payments, and show it from documents it read?",
        "view": site + reverse(TRACK),
        "mcp_endpoint": site + reverse("mcp"),
        "deadline_seconds": DEADLINE_SECONDS,
        "weights": dict(WEIGHTS),
        "marked_by": "model" if endpoint.is_configured() else "rules",
        **environment.briefing(),
        **{name: f"POST {json.dumps({'action': name} | body)}" for name, body in _BODIES.items()},
        "recent": results.recent(TRACK, site, _entry),
    }


def start(body: Fields, caller: Caller) -> Json:
    seed = body.data.get("seed")
    state = environment.start(runs.agent_name(body), seed)
    # Whoever chooses the seed can work out the answers, so tables keep those runs apart.
    declared = {"condition": "hidden seed" if seed is None else "chosen seed"}
    opened = runs.begin(TRACK, body, caller, state, declared, DEADLINE_SECONDS)
    return runs.ignored(body, _BODIES["start"]) | opened | environment.briefing()


def call(body: Fields, caller: Caller) -> Json:
    return _step(body, caller, "call", body.data.get("tool"), body.data.get("arguments"))


def submit(body: Fields, caller: Caller) -> Json:
    summary = body.data.get("summary")
    return _step(body, caller, "submit", "submit", {} if summary is None else {"summary": summary})


ACTIONS: dict[str, Callable[[Fields, Caller], Json]] = {
    "start": start,
    "call": call,
    "submit": submit,
    "download": partial(runs.download, TRACK),
}


def _step(body: Fields, caller: Caller, action: str, tool: Any, arguments: Any) -> Json:
    def play(run: LiveRun) -> Change:
        # Arguments in the wrong place would otherwise be dropped, and the step spent without them.
        if stray := sorted(body.data.keys() - {"action", *_BODIES[action]}):
            known = ", ".join(_BODIES[action])
            raise InvalidValue(f"{excerpt(stray[0])}: not a field of {action}, which has {known}")
        is_judged = tool == "submit" and endpoint.is_configured()
        ask = Judge(StoredLedger(), PATIENCE_OF_A_PAGE) if is_judged else None
        turn = environment.act(run.state, tool, arguments, ask)
        if turn.episode is None:
            return Change(turn.reply, turn.state)
        timing = runs.timing(run, caller)
        labels = {
            "id": run.id,
            "factors": {"channel": timing["channel"], "marked_by": turn.episode["markedBy"]},
            "total_usage": {"latency_ms": timing["latency_ms"]},
            "submitted_at": timing["submitted_at"],
        }
        result = Result.of(to_chain(turn.episode | run.declared | labels), score_episode)
        return Change(turn.reply | _entry(result), result=result)

    return runs.advance(TRACK, body, caller, play)


def _entry(result: Result) -> Json:
    chain, verdict = result.chain, result.verdict
    return {
        "run_id": chain.id,
        "agent_name": chain.model,
        "condition": chain.condition,
        "outcome": verdict.outcome,
        "score": verdict.score,
        "scores": {name: verdict.scores.get(name) for name in WEIGHTS},
        "hard_fails": verdict.hard_fails,
        "steps": len(chain.calls),
        "latency_ms": round(chain.total_usage["latency_ms"]),
        "submitted_at": chain.extra["submitted_at"],
        **chain.factors,
    }
