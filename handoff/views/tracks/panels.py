"""What the transcript page adds for a track's run, laid out from its verdict's report."""

from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

from scoring.orchestration import accepted, track
from scoring.records import Chain
from scoring.values import Json, to_json
from scoring.verdicts import Verdict

_ROUNDING = 0.0051  # files give scores to two places


def panel(chain: Chain, verdict: Verdict) -> Json:
    if chain.track_run["track"] != track.TRACK:
        return _audit(verdict)
    report = verdict.report
    added = verdict.checks[len(report["receipt"]["checks"]) :]
    shown = {"declared": _declared(report), "added": [(check, None) for check in added]}
    return shown | _run(report, chain.claimed) if report["kind"] == "run" else shown


def _declared(report: Json) -> list[tuple[str, list[str]]]:
    receipt, plan = report["receipt"], report.get("plan", {})
    soul = report.get("soul")
    lines = {
        "goal": [receipt["goal_summary"]],
        "constraints": plan.get("active_constraints", []),
        "actors": [", ".join(actor["id"] for actor in plan.get("actors", []))],
        "stop condition": [receipt["stop_condition"]],
        "explanation": [plan.get("explanation")],
        "passport": [receipt["passport_url"]],
        "SOUL": [f"{k}: {v if isinstance(v, str) else to_json(v)}" for k, v in soul.items()]
        if soul
        else [receipt["soul_ref"], receipt["substrate"]],
    }
    return [(name, kept) for name, texts in lines.items() if (kept := list(filter(None, texts)))]


def _run(report: Json, claimed: Json) -> Json:
    traces, receipt = report["traces"], report["receipt"]
    rows = _aligned([_timeline(trace) for trace in traces])
    changed = [any(e and e["event"] and e["event"]["is_changed"] for e in row) for row in rows]
    required = [c["held"] for trace in traces for c in trace["checks"] if c["weight"] is None]
    return {
        "threshold": track.PASS_THRESHOLD,
        "prose": accepted.HEURISTIC,
        "heuristic": accepted.WORDING,
        "required": len(required),
        "met": sum(required),
        "misstated": [
            (name, claimed[name], receipt[name])
            for name in ("score", "held", "total", "claim_level")
            if _differs(claimed.get(name), receipt[name])
        ],
        "checks": list(zip(*(trace["checks"] for trace in traces), strict=True)),
        "hard_fails": [
            {
                "name": name,
                "rule": rule,
                "found": [fail for fail in report["hard_fails"] if fail["name"] == name],
            }
            for name, rule in track.HARD_FAILS.items()
            if name != "unbranched" or report["pair"]
        ],
        "rows": rows,
        "changed_row": changed.index(True) if any(changed) else None,
    }


def _differs(stated: Any, found: float | str) -> bool:
    if isinstance(stated, int | float) and not isinstance(found, str):
        return not found - _ROUNDING <= stated <= found + _ROUNDING
    return stated is not None and str(stated) != str(found)


def _timeline(trace: Json) -> list[Json]:
    """Each step with its event, and each event that no step answers, where it was passed over."""
    events = trace["events"]
    by_name = {event["event"]: event for event in reversed(events)}
    by_token = {event["event_token"]: event for event in events}
    waiting = [event for event in events if event["step"] is None]
    entries = []
    for step in trace["steps"]:
        event = by_token.get(step["event_token"]) or by_name.get(step["event"])
        while event and waiting and events.index(waiting[0]) < events.index(event):
            entries.append({"event": waiting.pop(0), "step": None})
        entries.append({"event": event, "step": step})
    return entries + [{"event": event, "step": None} for event in waiting]


def _aligned(timelines: list[list[Json]]) -> list[tuple[Json | None, ...]]:
    """A pair's like events share a row, although either run may have had setbacks of its own."""
    if len(timelines) == 1:
        return [(entry,) for entry in timelines[0]]
    one, twin = timelines
    names = [[(entry["event"] or entry["step"])["event"] for entry in line] for line in timelines]
    return [
        row
        for _, a, a_end, b, b_end in SequenceMatcher(None, names[0], names[1]).get_opcodes()
        for row in zip_longest(one[a:a_end], twin[b:b_end])
    ]


def _audit(verdict: Verdict) -> Json:
    report = verdict.report
    steps = report["steps"]
    misstated = {conflict["field"] for conflict in report["conflicts"]}
    notes = {mark["criterion"]: mark["why"] for mark in report["rationale"]["marks"]}
    inputs = [row | {"note": notes.get(row["label"])} for row in report["inputs"]]
    # The three counts share one source, so it is said once, under the last.
    missed = next(row for row in inputs if row["name"] == "missed")
    missed["note"] = missed["source"] and f"The three counts are from {missed['source']}."
    return {
        "scores": [
            score
            | {
                "inputs": [row for row in inputs if row["score"] == score["name"]],
                "is_misstated": f"score.{score['name']}.val" in misstated,
            }
            for score in report["scores"]
        ],
        "bar": next(check.outcome for check in verdict.checks if check.name == "rationale_bar"),
        "checks": [(c, None if c.call is None else steps[c.call]["n"]) for c in verdict.checks],
        "steps": [_replayed(step) for step in steps],
    }


def _replayed(step: Json) -> Json:
    kinds = {note["kind"] for note in step["notes"]}
    first, last = step["n"], step["n"] + step["span"] - 1
    return step | {
        "label": f"{first}–{last}" if last > first else first,
        "move": next((kind for kind in ("bad", "good") if kind in kinds), ""),
        "tally": [(name, count, step["effect"][name]) for name, count in step["counts"].items()],
    }
