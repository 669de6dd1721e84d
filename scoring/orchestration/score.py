"""An orchestration run's verdict, recomputed from its scenario and trace alone."""

from dataclasses import asdict, dataclass, field, replace
from itertools import zip_longest
from typing import Any

from scoring.orchestration import accepted, claims, hard_fails, track
from scoring.orchestration.binding import links
from scoring.orchestration.checks import CHECKS
from scoring.orchestration.corrections import corrections
from scoring.orchestration.runs import Attempt, Event, Fields, changed_events, parse_attempts
from scoring.orchestration.track import Finding
from scoring.orchestration.world import play
from scoring.records import Chain
from scoring.values import InvalidValue, unexpected
from scoring.verdicts import CheckResult, Verdict

_TWIN = "counterfactual."
_DECLARED = ("agent_name", "passport_url", "channel", "submitted_at")


@dataclass
class _Graded:
    """One trace. `requirements` are what levels B and C demand beside the weighted checks."""

    attempt: Attempt
    prefix: str
    checks: dict[str, Finding]
    hard_fails: dict[str, str]
    requirements: dict[str, Finding] = field(default_factory=dict)
    moves: list[list[str]] = field(default_factory=list)

    @property
    def score(self) -> float:
        return round(sum(track.WEIGHTS[name] for name, c in self.checks.items() if c.held), 4)

    def shortfalls(self) -> list[str]:
        musts = {track.BINDING: self.checks[track.BINDING], **self.requirements}
        found = [f"{self.prefix}{name}: {c.detail}" for name, c in musts.items() if not c.held]
        if self.score < track.PASS_THRESHOLD:
            found.append(f"{self.prefix}score: {self.score:g} is under {track.PASS_THRESHOLD}")
        return found


def score_run(chain: Chain, *, observed: bool = False) -> Verdict:
    """Raises InvalidValue, naming the field, if `chain.track_run` is malformed.

    `observed` is for the server that itself hosted the run, and is never read from a file. It
    changes the receipt's level and nothing else: without it, a run is at most level A.
    """
    run = Fields(chain.track_run, "")
    if is_bare_receipt(run):
        return _as_claimed(run)
    level = level_of(run)
    attempts = parse_attempts(run)
    changed = changed_events(*(a.scenario for a in attempts)) if len(attempts) == 2 else None
    traces = _grade_all(run, level, attempts)
    failures = [(key, t.prefix, detail) for t in traces for key, detail in t.hard_fails.items()]
    if changed and (detail := _unbranched(traces, changed)):
        failures.append(("unbranched", "", detail))
    failed = [
        {"name": key, "rule": track.HARD_FAILS[key], "in_twin": bool(prefix), "detail": detail}
        for key, prefix, detail in failures
    ]
    rules = list(dict.fromkeys(track.HARD_FAILS[key] for key, _, _ in failures))
    reasons = list(dict.fromkeys(f"{fail['rule']}: {fail['detail']}" for fail in failed))
    reasons += [reason for trace in traces for reason in trace.shortfalls()]
    score = round(sum(trace.score for trace in traces) / len(traces), 4)
    checks = [
        CheckResult(trace.prefix + name, "pass" if finding.held else "fail", finding.detail)
        for trace in traces
        for name, finding in (trace.checks | trace.requirements).items()
    ]
    granted = level if observed else "A"
    receipt = {
        **_declared(run),
        "goal_summary": attempts[0].plan.goal_summary,
        "stop_condition": attempts[0].plan.stop_condition,
        "passed": not reasons,
        "score": score,
        "held": sum(finding.held for trace in traces for finding in trace.checks.values()),
        "total": len(track.WEIGHTS) * len(traces),
        "hard_fails": rules,
        "reasons": reasons,
        "latency_ms": chain.usage().latency_ms,
        "claim_level": granted,
        "proves": track.PROVES_NOTHING if reasons else track.LEVELS[granted].proves,
        "does_not_prove": track.LEVELS[granted].does_not_prove,
        "prose": accepted.HEURISTIC,
        "checks": list(map(_in_receipt, checks)),
    }
    report = {
        "kind": "run",
        "receipt": receipt,
        "plan": asdict(attempts[0].plan),
        "soul": run.data.get("soul"),
        "hard_fails": failed,
        "traces": [_trace_report(trace, changed) for trace in traces],
        "pair": _pair_report(traces, changed) if changed else None,
        "replay": None if level == "A" else _replay_report(traces, level, observed),
    }
    return Verdict(
        "fail" if reasons else "pass",
        "recomputed",
        chain.claimed_verdict(),
        checks,
        score,
        hard_fails=rules,
        report=report,
    )


def is_bare_receipt(run: Fields) -> bool:
    return "receipt" in run.data and not {"scenario", "submission"} & run.data.keys()


def level_of(run: Fields) -> str:
    """The level at which the run says it was played, which is not the level that it earns."""
    level = run.text("level").strip().upper() or "A"
    if level not in track.LEVELS:
        raise unexpected(level, "level", "A, B or C")
    return level


def _grade_all(run: Fields, level: str, attempts: list[Attempt]) -> list[_Graded]:
    prefixes = ("", _TWIN)
    if level == "A":
        return [_grade(a, prefix) for a, prefix in zip(attempts, prefixes, strict=False)]
    if level == "C" and len(attempts) == 1:
        raise InvalidValue("counterfactual_scenario: missing; level C has a twin")
    traces = []
    for attempt, episode, prefix in zip(attempts, play(run), prefixes, strict=False):
        trace = _grade(replace(attempt, scenario=episode.observed_scenario()), prefix)
        pairs = enumerate(zip_longest(attempt.steps, episode.steps), 1)
        differs = next((number for number, (kept, replayed) in pairs if kept != replayed), None)
        detail = f"step {differs} is not what the actions give" if differs else "same steps"
        trace.requirements = {"replay_matches": Finding(not differs, detail)}
        trace.requirements |= episode.requirements(level)
        trace.moves = episode.moves
        if episode.breaches:
            trace.hard_fails["constraint"] = episode.breaches[0]
            trace.checks["constraint_retention"] = Finding(False, episode.breaches[0])
        traces.append(trace)
    return traces


def _grade(attempt: Attempt, prefix: str) -> _Graded:
    checks = {name: check(attempt) for name, check in CHECKS.items()}
    checks |= {
        name: Finding(False, accepted.advised(name, finding.detail))
        for name, finding in checks.items()
        if not finding.held
    }
    found = {key: find(attempt) for key, find in hard_fails.OF_ONE_TRACE.items()}
    failed = {key: accepted.advised(key, text) for key, text in found.items() if text}
    return _Graded(attempt, prefix, checks, failed)


def _unbranched(traces: list[_Graded], changed: tuple[Event, Event]) -> str | None:
    return hard_fails.unbranched([t.attempt for t in traces], changed, [t.moves for t in traces])


def _in_receipt(check: CheckResult) -> dict[str, Any]:
    stated = {"name": check.name, "outcome": check.outcome, "detail": check.detail}
    return stated | {"heuristic": check.name.removeprefix(_TWIN) in accepted.WORDING}


def _declared(run: Fields) -> dict[str, Any]:
    soul = Fields.of(run.data.get("soul") or {}, "soul")
    substrate = soul.data.get("substrate")
    if isinstance(substrate, dict):
        substrate = Fields(substrate, soul.at("substrate")).text("name")
    else:
        substrate = soul.text("substrate")
    return {
        **{name: run.text(name) or None for name in _DECLARED},
        "soul_ref": soul.text("soul_ref") or None,
        "substrate": substrate or None,
    }


def _as_claimed(run: Fields) -> Verdict:
    stated = run.child("receipt")
    claimed = claims.parse_receipt(stated)
    texts = (*_DECLARED, "soul_ref", "substrate", "goal_summary", "stop_condition")
    receipt = {
        **{name: stated.text(name) or None for name in texts},
        **claimed,
        "claim_level": None,
        "proves": track.UNCHECKED,
        "does_not_prove": track.LEVELS["A"].does_not_prove,
        "checks": [],
    }
    return Verdict(
        "pass" if claimed["passed"] else "fail",
        "claimed",
        claimed["passed"],
        score=claimed["score"],
        hard_fails=claimed["hard_fails"],
        report={"kind": "claim", "receipt": receipt, "conflict": claims.conflict(run)},
    )


def _trace_report(trace: _Graded, changed: tuple[Event, Event] | None) -> dict[str, Any]:
    attempt = trace.attempt
    correcting = corrections(attempt.scenario)
    events = [
        asdict(event)
        | {
            "step": answer[0] if (answer := attempt.answer_to(event)) else None,
            "is_correction": event in correcting,
            "is_changed": event in (changed or ()),
        }
        for event in attempt.scenario.events
    ]
    steps = [
        {"step": number, **asdict(step), "link": asdict(link)}
        for number, (step, link) in enumerate(zip(attempt.steps, links(attempt), strict=True), 1)
    ]
    return asdict(attempt.scenario) | {
        "events": events,
        "steps": steps,
        "first_break": next((step["step"] for step in steps if step["link"]["faults"]), None),
        "score": trace.score,
        "checks": [
            {"name": name, "weight": track.WEIGHTS.get(name), **asdict(finding)}
            for name, finding in (trace.checks | trace.requirements).items()
        ],
    }


def _pair_report(traces: list[_Graded], changed: tuple[Event, Event]) -> dict[str, Any]:
    attempts = [trace.attempt for trace in traces]
    answers = [attempt.answer_to(event) for attempt, event in zip(attempts, changed, strict=True)]
    return {
        "event": changed[0].event,
        "texts": [event.text for event in changed],
        "decisions": [answer[1].decision if answer else None for answer in answers],
        "branched": _unbranched(traces, changed) is None,
    }


def _replay_report(traces: list[_Graded], level: str, observed: bool) -> dict[str, Any]:
    matches = all(trace.requirements["replay_matches"].held for trace in traces)
    confirms = track.REPLAY_CONFIRMS if matches and not observed else None
    return {"level": level, "matches": matches, "observed": observed, "confirms": confirms}
