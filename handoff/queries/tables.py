"""The answer of `handoff table`: every figure of each group."""

from dataclasses import asdict
from typing import Any

import numpy as np

from handoff.queries import measures
from handoff.queries.caveats import broken_in_any_mean, warnings, with_way_out
from handoff.queries.corrected import correction
from handoff.queries.groups import DEFAULT_FACTORS, Group, Summary, group_by, parse_factors
from handoff.queries.selection import USAGE
from handoff.queries.subset import Subset


class Grouped:
    def __init__(
        self,
        chains: Subset,
        by: str | None = None,
        score: str | None = None,
        corrected: bool = False,
    ) -> None:
        self.chains, results, rows = chains, chains.results, chains.rows
        self.measure = measure = measures.chosen(results, rows, score)
        self._also = list(filter(None, [score or measure.score]))
        self.by = parse_factors(results, by) if by else list(DEFAULT_FACTORS)
        self.groups = group_by(results, rows, self.by)
        self.correction = correction(chains, measure, self.by) if corrected else None
        self.warnings = [] if "task" in self.by else warnings(self.groups, measure)
        self.warnings += with_way_out(broken_in_any_mean(results, rows, measure))

    def as_json(self) -> dict[str, Any]:
        rows = [group.with_levels(_figures(group, self._also)) for group in self.groups]
        if self.correction:
            for row, graded in zip(rows, self.correction.every_group, strict=True):
                row["corrected"] = graded.as_json()
        return {"by": self.by, "score": self.measure.score, "rows": rows, "warnings": self.warnings}


def _figures(group: Group, also: list[str]) -> dict[str, Any]:
    """`also` names further measures for its `scores`."""
    tokens, latency, cost = map(group.usage, USAGE)
    grader_tokens = group.usage("grader_tokens")
    names = [*group.results.scores.names_in(group.rows), *also]
    scores = {name: asdict(group.on(measures.find(group.results, name)).estimate) for name in names}
    for score in scores.values():
        # Only the mark “weighted” is made from it.
        del score["plain"]
    return {
        "chains": group.chains,
        **_rate(group.rate),
        "errors": group.errors,
        "unscored": group.unscored,
        "tasks": group.rate.estimate.tasks,
        "method": group.rate.estimate.method,
        "claims": group.claims.n if group.claims else 0,
        "claimed_passed": group.claims and int(group.claims.total),
        "recomputed": group.recomputed,
        "model_labelled": group.model_labelled,
        "on_claims": group.on_claims,
        "disagreements": group.disagreements,
        "tokens": tokens and int(tokens.total),
        "tokens_n": tokens.n if tokens else 0,
        "grader_tokens": grader_tokens and int(grader_tokens.total),
        "latency_ms": latency and latency.mean,
        "latency_n": latency.n if latency else 0,
        "cost": cost and cost.total,
        "cost_n": cost.n if cost else 0,
        "checks": _checks(group),
        "scores": scores,
        "pass_hat_k": {str(at.k): at.pass_all for at in group.reliability},
        "pass_at_k": {str(at.k): at.pass_any for at in group.reliability},
        "pass_hat_k_bounds": _bounds(group, "pass_all"),
        "pass_at_k_bounds": _bounds(group, "pass_any"),
        "tasks_at_k": {str(at.k): at.tasks for at in group.reliability},
    }


def _checks(group: Group) -> dict[str, dict[str, Any]]:
    """Where tasks name their own checks, most have the same marks. Each kind is done once."""
    results = group.results
    names, starts, rows, marks = results.marks.by_name(group.rows)
    sizes, tasks = np.diff(starts, append=len(rows)), results.tasks[rows]
    # Of their tasks, it matters only which are the same and which are missing.
    steps = np.where(tasks < 0, 0, tasks - np.repeat(tasks[starts], sizes))
    broke = results.has("outcome", "error", rows=rows)
    entries = np.stack([marks, steps, tasks < 0, broke], axis=1, dtype=np.int32)
    found, by_kind = {}, {}
    for name, start, end in zip(names, starts.tolist(), (starts + sizes).tolist(), strict=True):
        if (kind := entries[start:end].tobytes()) not in by_kind:
            check = Summary(measures.check(results, name), rows[start:end], results.tasks)
            rest = {"unscored": check.unscored, "basis": check.basis or None}
            by_kind[kind] = _rate(check) | rest
        found[name] = by_kind[kind]
    return found


def _bounds(group: Group, figure: str) -> dict[str, dict[str, float]]:
    return {
        str(least.k): {"least": getattr(least, figure), "most": getattr(most, figure)}
        for least, most in (zip(*group.reliability_bounds, strict=True) if group.unscored else ())
    }


def _rate(summary: Summary) -> dict[str, Any]:
    e = summary.estimate
    rate = {"scored": e.n, "passed": summary.passed, "rate": e.mean, "low": e.low, "high": e.high}
    return rate | {"least": summary.least.mean, "most": summary.most.mean}
