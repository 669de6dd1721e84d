"""An audit episode's verdict, recomputed from its steps. No stored score is ever copied."""

from dataclasses import asdict
from itertools import chain as concatenate
from typing import Any

from scoring.audit import checks, conflicts
from scoring.audit.episode import TOP_MARK, Episode, Ratio, parse_episode
from scoring.audit.figures import input_row, list_inputs, measure
from scoring.audit.judge import marked_again, recorded_judge
from scoring.audit.rationale import BAR, FULL_MARKS, Marking, mark_rationale
from scoring.audit.replay import add_faults, replay
from scoring.records import Chain
from scoring.rules.asking import Ask, current_judge
from scoring.values import as_list, as_text
from scoring.verdicts import Basis, CheckResult, Outcome, Verdict

FABRICATED_CITATION = "fabricated_citation"


def score_episode(chain: Chain) -> Verdict:
    """Raises InvalidValue, naming the field, if `chain.track_run` is malformed."""
    verdict = score_data(chain.track_run, current_judge() or recorded_judge(chain))
    verdict.claimed = chain.claimed_verdict()
    return verdict


def score_data(data: dict[str, Any], ask: Ask | None = None) -> Verdict:
    """Passes if the rationale meets its bar and no check fails, whatever the weighted score."""
    episode = parse_episode(data)
    run = replay(episode)
    figures = measure(episode, run)
    marked = marked_again(ask, episode)
    marking = mark_rationale(marked, run)
    add_faults(episode, run, _missed_marks(marking))
    bar = checks.rationale_bar(marked, marking)
    results = [
        bar,
        checks.grounded_citations(episode, run),
        checks.policy_before_thresholds(episode, run),
        checks.step_budget(episode),
    ]
    outcome: Outcome = "fail" if any(r.outcome == "fail" for r in results) else bar.outcome
    worked = {
        "outcome": figures.outcome(),
        "process": figures.process(),
        "rationale": (marking.total.value if marking.total else None, bar.detail),
    }
    scores = {name: value for name, (value, _) in worked.items() if value is not None}
    findings = concatenate(
        conflicts.in_steps(episode, run),
        conflicts.in_totals(episode, run, figures),
        conflicts.in_results(episode, figures, marking, scores, outcome),
    )
    report = {
        "title": as_text(data.get("title")),
        "instance": as_text(data.get("instance")),
        "budget": {"steps": episode.step_limit, "used": episode.steps_used},
        "counts": figures.counts._asdict(),
        "scores": [
            {
                "name": name,
                "value": value,
                "weight": episode.weights[name],
                "working": working,
                "claimed": episode.stated_scores.get(name),
            }
            for name, (value, working) in worked.items()
        ],
        "inputs": list_inputs(episode, figures) + _mark_inputs(marking),
        "rationale": {
            "basis": marking.basis if marking.total else None,
            "marks": [asdict(mark) for mark in marking.marks],
            "total": marking.total.part if marking.total else None,
            "out_of": FULL_MARKS,
            "bar": BAR,
        },
        "steps": run.frames,
        "conflicts": [{"field": path, "message": message} for path, message in findings],
        "claimed": {
            "verdict": as_text(data.get("verdict")),
            "why": as_text(data.get("verdictWhy")),
            "lessons": [as_text(lesson) for lesson in as_list(data.get("lessons"), "lessons")],
        },
    }
    return Verdict(
        outcome=outcome,
        basis=_basis(outcome, results),
        claimed=episode.stated_pass,
        checks=results,
        score=_weighted(episode, scores),
        scores=scores,
        hard_fails=[FABRICATED_CITATION] if run.fabricated else [],
        report=report,
    )


def _missed_marks(marking: Marking) -> dict[str, str]:
    """A sentence for each flag that missed any, with the criteria that share a cause together."""
    causes: dict[str, dict[str, list[str]]] = {}
    for miss in marking.misses:
        causes.setdefault(miss.entry, {}).setdefault(miss.why, []).append(miss.criterion)
    return {
        entry: "; ".join(f"no mark for {', '.join(names)}, as {why}" for why, names in whys.items())
        for entry, whys in causes.items()
    }


def _weighted(episode: Episode, scores: dict[str, float]) -> float | None:
    weights = {name: weight for name, weight in episode.weights.items() if weight}
    if not weights or weights.keys() - scores.keys():
        return None
    return sum(weight * scores[name] for name, weight in weights.items())


def _basis(outcome: Outcome, results: list[CheckResult]) -> Basis | None:
    """One recomputed failure decides an episode; a pass rests on all of its checks."""
    if outcome == "unscored":
        return None
    bases = {r.basis for r in results if outcome == "pass" or r.outcome == "fail"}
    if bases == {"recomputed"} or (outcome == "fail" and "recomputed" in bases):
        return "recomputed"
    return "model-labelled" if bases <= {"recomputed", "model-labelled"} else "mixed"


def _mark_inputs(marking: Marking) -> list[dict[str, Any]]:
    rows = []
    for mark in marking.marks:
        basis = "recomputed" if mark.is_grounding and marking.checked else marking.basis
        source = "the steps" if basis == "recomputed" else "judge"
        figure = None if mark.mark is None else Ratio(mark.mark, TOP_MARK)
        name = mark.criterion.lower().replace(" ", "_")
        rows.append(input_row("rationale", name, mark.criterion, figure, basis, source))
    return rows
