"""The four checks that decide whether an episode passes."""

from scoring.audit.episode import Episode
from scoring.audit.rationale import BAR, Marking
from scoring.audit.replay import Citation, Replay
from scoring.verdicts import Basis, CheckResult

_LISTED = 5
_MARKERS: dict[str, tuple[Basis, str]] = {
    "recomputed": ("recomputed", "marked by rules"),
    "model-labelled": ("model-labelled", "marked by a judge model"),
    "reported": ("mixed", "marks as the file reports them"),
}


def rationale_bar(episode: Episode, marking: Marking) -> CheckResult:
    name, total = "rationale_bar", marking.total
    basis, marker = _MARKERS[marking.basis]
    faults = [f"{mark.criterion} is 0" for mark in marking.marks if mark.mark == 0]
    if total and total.part < BAR:
        faults.insert(0, f"{total} is below the bar of {BAR}")
    elif total and faults:
        faults.insert(0, f"{total}, but any 0 fails")
    if faults:
        return CheckResult(name, "fail", f"{'; '.join(faults)} ({marker})", basis)
    if total is None:
        reason = episode.judge_error or "the file does not give all four marks"
        return CheckResult(name, "unscored", reason, None)
    return CheckResult(name, "pass", f"{total} meets the bar of {BAR}, with no 0 ({marker})", basis)


def grounded_citations(episode: Episode, run: Replay) -> CheckResult:
    name = "grounded_citations"
    if fabricated := run.fabricated:
        detail = f"cited without having been opened: {_listed(fabricated)}"
        return CheckResult(name, "fail", detail, call=fabricated[0].step.position)
    if unknown := [citation for citation in run.citations if citation.status == "unknown"]:
        detail = f"{_listed(unknown)}; only the collapsed steps could show the opening"
        return CheckResult(name, "unscored", detail, None, call=unknown[0].step.position)
    count = len(run.citations)
    detail = f"{count} of {count} citations are of documents opened earlier"
    detail = detail if count else "no document is cited"
    if episode.collapsed:
        detail += "; any in the collapsed steps cannot be checked"
    return CheckResult(name, "pass", detail, "mixed" if episode.collapsed else "recomputed")


def policy_before_thresholds(episode: Episode, run: Replay) -> CheckResult:
    name, read, claim = "policy_before_thresholds", run.policy_read, run.first_claim
    first = min(
        filter(None, [read, claim, *episode.collapsed]), key=lambda s: s.position, default=None
    )
    if first is None:
        return CheckResult(name, "pass", "no step makes a claim about a threshold")
    if first is read:
        detail = f"the policy was read at step {first.n}, before any claim about a threshold"
        return CheckResult(name, "pass", detail, call=first.position)
    if first is claim:
        when = f"only at step {read.n}" if read else "at no step before it"
        detail = f"step {first.n} relies on a threshold, and the policy was read {when}"
        return CheckResult(name, "fail", detail, call=first.position)
    detail = f"the steps collapsed at {first.n} hide whether the policy or a claim came first"
    return CheckResult(name, "unscored", detail, None, call=first.position)


def step_budget(episode: Episode) -> CheckResult:
    name, used, limit = "step_budget", episode.steps_used, episode.step_limit
    if limit is None:
        return CheckResult(name, "unscored", f"{used} steps; the file gives no budget.steps", None)
    return CheckResult(name, "pass" if used <= limit else "fail", f"{used} steps of {limit}")


def _listed(citations: list[Citation]) -> str:
    more = len(citations) - _LISTED
    return "; ".join(map(str, citations[:_LISTED])) + (f"; and {more} more" if more > 0 else "")
