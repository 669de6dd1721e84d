"""Receipts that came without their traces: shown as claimed, and held to their own numbers."""

from itertools import combinations
from typing import Any

from scoring.orchestration.runs import Fields, parse_text
from scoring.orchestration.track import BINDING, PASS_THRESHOLD, WEIGHTS
from scoring.values import InvalidValue, as_count, as_number, as_verdict

_ROUNDING = 0.0051  # feeds give scores to two places


def parse_receipt(fields: Fields) -> dict[str, Any]:
    data = fields.data
    passed = as_verdict(data.get("passed"), fields.at("passed"))
    if passed is None:
        raise InvalidValue(f"{fields.at('passed')}: missing")
    return {
        "passed": passed,
        "hard_fails": fields.items("hard_fails", parse_text),
        **{name: as_number(data.get(name), fields.at(name)) for name in ("score", "latency_ms")},
        **{name: as_count(data.get(name), fields.at(name)) for name in ("held", "total")},
    }


def conflict(run: Fields) -> str | None:
    """Why the receipt's numbers rule out its own pass, under its feed's weights and threshold."""
    receipt = parse_receipt(run.child("receipt"))
    score, held, total = receipt["score"], receipt["held"], receipt["total"]
    threshold = as_number(run.data.get("pass_threshold"), "pass_threshold") or PASS_THRESHOLD
    if not receipt["passed"]:
        return None
    if receipt["hard_fails"]:
        return "marked passed, yet it lists a hard fail, which fails a run at any score"
    if score is not None and score < threshold:
        return f"marked passed, yet its score of {score:g} is under the threshold of {threshold:g}"
    if None in (score, held, total) or total not in (len(WEIGHTS), 2 * len(WEIGHTS)):
        return None
    numbers = f"a score of {score:g} with {held} of {total} checks held"
    weights, traces = _weights(run), total // len(WEIGHTS)
    explanations = [
        lost
        for lost in (combinations([*WEIGHTS] * traces, total - held) if held <= total else [])
        if abs(1 - sum(weights[name] for name in lost) / traces - score) <= _ROUNDING
    ]
    if not explanations:
        return f"marked passed, yet the weights cannot give {numbers}"
    if all(BINDING in lost for lost in explanations):
        return (
            f"marked passed, yet {numbers} means that {BINDING} failed, and an unbound trace "
            "does not pass; shown as claimed"
        )
    return None


def _weights(run: Fields) -> dict[str, float]:
    stated = Fields.of(run.data.get("weights") or {}, "weights")
    found = {name: as_number(stated.data.get(name), stated.at(name)) for name in WEIGHTS}
    return {name: WEIGHTS[name] if weight is None else weight for name, weight in found.items()}
