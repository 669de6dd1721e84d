"""The orchestration floor's actions."""

import json
import secrets
from collections.abc import Callable
from functools import partial

from django.urls import reverse

from handoff.models.live import LiveRun
from handoff.readers.formats.orchestration import run_to_chain
from handoff.tracks import results, runs
from handoff.tracks.calls import RUN, Caller, flag, within
from handoff.tracks.results import Result
from handoff.tracks.runs import Change
from scoring.orchestration import description, floor
from scoring.orchestration.runs import MAX_TEXT, Fields
from scoring.orchestration.score import score_run
from scoring.orchestration.track import TRACK
from scoring.values import Json, to_json

_IN_FEED = (
    *("agent_name", "passport_url", "soul_ref", "substrate", "passed", "score", "held", "total"),
    *("hard_fails", "latency_ms", "submitted_at", "channel", "goal_summary", "stop_condition"),
)
_CLAIMED = ("passed", "score", "held", "total", "hard_fails", "claim_level")


def describe(site: str) -> Json:
    recent = results.recent(TRACK, site, _entry)
    about = description.describe(site + reverse(TRACK), site + reverse("mcp"), recent)
    return {**about, "download": f"POST {json.dumps({'action': 'download'} | RUN)}"}


def start(body: Fields, caller: Caller) -> Json:
    declared = {
        "agent_name": runs.agent_name(body),
        "passport_url": body.text("passport_url").strip() or None,
        "soul": _soul(body),
    }
    seed = secrets.randbits(64)
    state = floor.start(seed, body.data.get("level"), flag(body, "counterfactual"))
    opening = floor.opening(state)
    opened = runs.begin(TRACK, body, caller, state, declared, opening["deadline_seconds"])
    return runs.ignored(body, description.START) | opened | opening


def act(body: Fields, caller: Caller) -> Json:
    def play(run: LiveRun) -> Change:
        state, reply = floor.act(run.state, body.data)
        return Change(reply, state)

    return runs.advance(TRACK, body, caller, play)


def submit(body: Fields, caller: Caller) -> Json:
    def play(run: LiveRun) -> Change:
        record = floor.finish(run.state, body.data) | run.declared | runs.timing(run, caller)
        record |= {"id": run.id}
        # The receipt is kept as the run's claim, so that any later scoring is held against it.
        receipt = _scored(record).verdict.report["receipt"]
        result = _scored(record | {name: receipt[name] for name in _CLAIMED})
        return Change(receipt | _entry(result), result=result)

    return runs.advance(TRACK, body, caller, play)


ACTIONS: dict[str, Callable[[Fields, Caller], Json]] = {
    "start": start,
    "act": act,
    "submit": submit,
    "download": partial(runs.download, TRACK),
}


def _scored(record: Json) -> Result:
    return Result.of(run_to_chain(record, observed=True), partial(score_run, observed=True))


def _soul(body: Fields) -> Json | None:
    """Read now as the scorer will read it, so that it cannot spoil the submission."""
    if body.data.get("soul") is None:
        return None
    soul = body.child("soul")
    within(to_json(soul.data), "soul", MAX_TEXT)
    soul.text("soul_ref")
    if isinstance(soul.data.get("substrate"), dict):
        soul.child("substrate").text("name")
    else:
        soul.text("substrate")
    return soul.data


def _entry(result: Result) -> Json:
    receipt, run = result.verdict.report["receipt"], result.chain.track_run
    return {name: receipt[name] for name in _IN_FEED} | {
        "run_id": result.chain.id,
        "claim_level": run["level"],
        "latency_ms": run["latency_ms"],
        "reasons": receipt["reasons"],
    }
