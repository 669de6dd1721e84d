"""The orchestration track: recorded runs, and a floor's description with its `recent` receipts."""

from collections.abc import Iterator
from typing import Any

from handoff.readers.documents import Document
from handoff.readers.formats.nodes import has
from handoff.readers.results import Entry, Problem
from scoring.orchestration import claims
from scoring.orchestration.runs import Attempt, Fields, changed_events, parse_attempts
from scoring.orchestration.score import level_of
from scoring.orchestration.track import TRACK
from scoring.orchestration.world import play
from scoring.values import InvalidValue, as_list, as_name, as_number, as_object, clean, excerpt

_SCORED = ("level", "scenario", "counterfactual_scenario", "submission", "world", "actions")
_DECLARED = ("agent_name", "passport_url", "soul", "channel", "submitted_at", "latency_ms")
_LABELS = ("id", "task", "model", "condition", "repeat", "experiment")
_CONDITIONS = {"A": "plan", "B": "execution", "C": "robustness"}
_CLAIMS = ("passed", "score", "held", "total", "hard_fails", "claim_level")


def recognises(document: Document) -> bool:
    first = document.first
    return any(
        isinstance(item, dict) and item.get("track") == TRACK
        for item in (first if isinstance(first, list) else [first])
    )


def read(document: Document, _files: object) -> Iterator[Entry | Problem]:
    path = document.source.path
    for entry in document.items():
        try:
            if isinstance(entry, Problem):
                yield entry
            elif has(entry.data, "recent") and "submission" not in entry.data:
                yield from _read_feed(entry, path)
            else:
                yield Entry(run_to_chain(entry.data), entry.where)
        except InvalidValue as error:
            yield Problem(path, entry.where, str(error))


def run_to_chain(record: Any, *, observed: bool = False) -> dict[str, Any]:
    """A recorded run as a `handoff/1` chain. Raises InvalidValue, naming the field.

    `observed` is for the server that hosted the run, so that tables keep replays apart from it.
    """
    data = _without_secrets(clean(Fields.of(record, "run").data))
    if data.get("track", TRACK) != TRACK:
        raise InvalidValue(f"track: expected {TRACK}, as in the file's other runs")
    run = Fields(data, "")
    attempts, level = parse_attempts(run), level_of(run)
    if len(attempts) == 2:
        changed_events(attempts[0].scenario, attempts[1].scenario)
    if level != "A":
        episodes = zip(attempts, play(run), strict=True)
        attempts = [Attempt(e.observed_scenario(), a.plan, a.steps) for a, e in episodes]
    receipt = as_object(data.get("receipt"), "receipt")
    stated = receipt | data["submission"] | data
    declared = {name: stated[name] for name in _DECLARED if stated.get(name) is not None}
    as_object(declared.get("soul"), "soul")
    claimed = {name: value for name in _CLAIMS if (value := stated.get(name)) is not None}
    scenario = attempts[0].scenario
    condition = _CONDITIONS[level] if observed or level == "A" else f"replayed {_CONDITIONS[level]}"
    return {
        **{k: v for k, v in data.items() if k not in (*_SCORED, *_DECLARED, *_CLAIMS, "track")},
        "experiment": TRACK,
        "id": stated.get("run_id"),
        "task": as_name(data["scenario"].get("family")) or excerpt(scenario.goal, 80),
        "model": as_name(declared.get("agent_name")) or "unnamed agent",
        "condition": condition + (" pair" if len(attempts) == 2 and level != "C" else ""),
        **{name: data[name] for name in _LABELS if data.get(name) is not None},
        "factors": {"channel": declared.get("channel")} | as_object(data.get("factors"), "factors"),
        "calls": _calls(attempts),
        "checks": [],
        "claimed": data.get("claimed", claimed),
        "total_usage": {"latency_ms": as_number(declared.get("latency_ms"), "latency_ms")},
        "track_run": {"track": TRACK, **{k: data[k] for k in _SCORED if k in data}, **declared},
    }


def _read_feed(entry: Entry, path: str) -> Iterator[Entry | Problem]:
    feed = entry.data
    receipts = as_list(feed["recent"], "recent")
    if not receipts:
        yield Problem(path, entry.where, "describes the track, but lists no receipts", "ignored")
    terms = {name: value for name, value in feed.items() if name in ("weights", "pass_threshold")}
    for index, receipt in enumerate(receipts):
        place = entry.inner(receipt, f"recent[{index}]").where
        try:
            kept = _without_secrets(clean(receipt, mask=True))
            run = Fields({"track": TRACK, "receipt": kept, **terms}, "")
            conflict = claims.conflict(run)
            yield Entry(_receipt_to_chain(run, conflict), place)
        except InvalidValue as error:
            yield Problem(path, place, str(error))
        else:
            if conflict:
                yield Problem(path, place, conflict, "note")


def _receipt_to_chain(run: Fields, conflict: str | None) -> dict[str, Any]:
    receipt = run.child("receipt")
    claimed = claims.parse_receipt(receipt)
    latency = claimed.pop("latency_ms")
    goal, stop = receipt.text("goal_summary"), receipt.text("stop_condition")
    return {
        "experiment": TRACK,
        "id": receipt.text("run_id") or receipt.text("submitted_at"),
        "task": excerpt(goal, 80),
        "model": receipt.text("agent_name") or "unnamed agent",
        "condition": "receipt only",
        "factors": {"channel": receipt.text("channel")},
        "calls": [{"stage": "plan", "output": f"Goal: {goal}\nStop condition: {stop}"}],
        "claimed": claimed | {"conflict": conflict},
        "total_usage": {"latency_ms": latency},
        "track_run": run.data,
    }


def _calls(attempts: list[Attempt]) -> list[dict[str, Any]]:
    scenario, plan = attempts[0].scenario, attempts[0].plan
    brief = [scenario.goal, *(f"{c.id} ({c.kind}): {c.text}" for c in scenario.constraints)]
    summary = [
        f"Goal: {plan.goal_summary}",
        *(f"Constraint: {text}" for text in plan.active_constraints),
        f"Stop condition: {plan.stop_condition}",
        *([f"Explanation: {plan.explanation}"] if plan.explanation else []),
    ]
    calls = [{"stage": "plan", "input": "\n".join(brief), "output": "\n".join(summary)}]
    for attempt, stage in zip(attempts, ("trace", "counterfactual"), strict=False):
        for step in attempt.steps:
            event = attempt.event_of(step)
            evidence = [f"Evidence: {item}" for item in step.evidence]
            lines = [step.decision, *evidence, f"Observed: {step.observed_result}"]
            calls.append(
                {
                    "stage": stage,
                    "role": step.owner,
                    "input": f"{event.event}: {event.text}" if event else step.event,
                    "output": "\n".join(lines),
                }
            )
    return calls


def _without_secrets(value: Any) -> Any:
    if isinstance(value, dict):
        return {k: _without_secrets(v) for k, v in value.items() if k != "challenge_secret"}
    return [_without_secrets(item) for item in value] if isinstance(value, list) else value
