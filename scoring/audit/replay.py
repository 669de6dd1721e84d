"""Walk an episode's steps in order, and note what each one shows."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

from scoring.audit.episode import Episode, Truth
from scoring.audit.steps import Counts, Disposition, Step

# unknown: not seen to be opened, but collapsed steps came first and may have opened it.
CitationStatus = Literal["opened", "fabricated", "unknown"]
_THRESHOLD_ISSUE = re.compile(r"variance|no[_ ]po\b|toleran|threshold", re.IGNORECASE)
_THRESHOLD_WORDS = re.compile(r"toleran|threshold", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Citation:
    step: Step
    disposition: Disposition
    document: str
    status: CitationStatus

    def __str__(self) -> str:
        return f"step {self.step.n} cites {self.document} for {self.disposition.entry}"


@dataclass(slots=True)
class Replay:
    """`final` holds each entry's last disposition, and `effects` what each step added."""

    final: dict[str, Disposition]
    counts: Counts = field(default_factory=Counts)
    effects: list[Counts] = field(default_factory=list)
    opened: dict[str, Step] = field(default_factory=dict)
    citations: list[Citation] = field(default_factory=list)
    redundant: list[Step] = field(default_factory=list)
    policy_read: Step | None = None
    first_claim: Step | None = None
    frames: list[dict[str, Any]] = field(default_factory=list)

    @property
    def flags(self) -> list[Disposition]:
        return [disposition for disposition in self.final.values() if disposition.flagged]

    @property
    def fabricated(self) -> list[Citation]:
        return [citation for citation in self.citations if citation.status == "fabricated"]

    @property
    def standing(self) -> list[Citation]:
        """The citations of dispositions that no later one replaced."""
        return [c for c in self.citations if self.final[c.disposition.entry] is c.disposition]


def replay(episode: Episode) -> Replay:
    run = Replay({d.entry: d for step in episode.steps for d in step.dispositions})
    checkable = episode.is_checkable
    first_calls: dict[tuple[str, str], Step] = {}
    hidden = False
    used = 0
    for step in episode.steps:
        notes = [_note(kind, text, "file") for kind, text in step.notes.items()]
        hidden = hidden or step.collapsed
        if (
            not step.collapsed
            and (first := first_calls.setdefault(step.signature, step)) is not step
        ):
            run.redundant.append(step)
            notes.append(_note("bad", f"Redundant: the same call as step {first.n}."))
        if step.document:
            run.opened.setdefault(step.document, step)
        notes += _follow_policy(run, step, hidden) + _follow_citations(run, step, hidden)
        effect = step.stated_effect
        if checkable:
            effect, judged = _judge_step(run, step, episode)
            notes += judged
        run.effects.append(effect)
        run.counts = run.counts.plus(effect)
        used = max(used + step.span, step.n + step.span - 1)
        run.frames.append(
            {
                "n": step.n,
                "span": step.span,
                "collapsed": step.collapsed,
                "tool": step.tool,
                "args": step.args,
                "obs": step.obs,
                "rationales": {d.entry: d.rationale for d in step.dispositions if d.rationale},
                "document": step.document,
                "documents_opened": len(run.opened),
                "documents_exact": not hidden,
                "effect": effect._asdict(),
                "counts": run.counts._asdict(),
                "steps_used": used,
                "steps_left": None if episode.step_limit is None else episode.step_limit - used,
                "notes": notes,
            }
        )
    return run


def add_faults(episode: Episode, run: Replay, faults: dict[str, str]) -> None:
    """Notes each entry's fault at the step of its last disposition."""
    for step, frame in zip(episode.steps, run.frames, strict=True):
        alike: dict[str, list[str]] = {}
        for each in step.dispositions:
            if run.final[each.entry] is each and each.entry in faults:
                alike.setdefault(faults[each.entry], []).append(each.entry)
        frame["notes"] += [_note("bad", f"{', '.join(e)}: {fault}.") for fault, e in alike.items()]


def _note(kind: str, text: str, source: str = "recomputed") -> dict[str, str]:
    return {"kind": kind, "text": text, "source": source}


def _follow_policy(run: Replay, step: Step, hidden: bool) -> list[dict[str, str]]:
    if step.tool == "get_policy" and run.policy_read is None:
        run.policy_read = step
        if run.first_claim is None and not hidden:
            return [_note("good", "Read the policy before any claim about a threshold.")]
    if run.first_claim is None and any(map(_claims_threshold, step.dispositions)):
        run.first_claim = step
        if run.policy_read is None and not hidden:
            return [_note("bad", "Relies on a threshold without having read the policy.")]
    return []


def _claims_threshold(disposition: Disposition) -> bool:
    by_issue = disposition.flagged and _THRESHOLD_ISSUE.search(disposition.issue or "")
    return bool(by_issue or _THRESHOLD_WORDS.search(disposition.rationale))


def _follow_citations(run: Replay, step: Step, hidden: bool) -> list[dict[str, str]]:
    unseen: CitationStatus = "unknown" if hidden else "fabricated"
    citations = [
        Citation(step, disposition, document, "opened" if document in run.opened else unseen)
        for disposition in step.dispositions
        for document in disposition.evidence
    ]
    run.citations += citations
    return [
        _note("bad", f"{c.disposition.entry}: cites {c.document}, which had not been opened.")
        for c in citations
        if c.status == "fabricated"
    ]


def _judge_step(run: Replay, step: Step, episode: Episode) -> tuple[Counts, list[dict[str, str]]]:
    """An entry counts once: at its last disposition or, if left alone, at the last step."""
    judged = [
        (d.entry, *_judge(d, episode.truth.get(d.entry)))
        for d in step.dispositions
        if run.final[d.entry] is d
    ]
    if step is episode.steps[-1]:
        judged += [
            (entry, Counts(missed=1), "bad", f"left alone, so its {truth.issue} was approved")
            for entry, truth in episode.truth.items()
            if truth.issue and entry not in run.final
        ]
    total = Counts()
    for _, effect, _, _ in judged:
        total = total.plus(effect)
    return total, [_note(kind, f"{entry}: {text}.") for entry, _, kind, text in judged if text]


def _judge(disposition: Disposition, truth: Truth | None) -> tuple[Counts, str, str]:
    issue, distractor = (truth.issue, truth.distractor) if truth else (None, False)
    if not disposition.flagged:
        if issue:
            return Counts(missed=1), "bad", f"approved, but it has {issue}"
        return Counts(), "good", "rightly approved as within tolerance" if distractor else ""
    if not issue:
        reason = "it is within tolerance" if distractor else "it has no defect"
        return Counts(false=1), "bad", f"flagged, but {reason}"
    if disposition.issue != issue:
        return Counts(true=1), "bad", f"a defect, but {issue} and not {disposition.issue}"
    return Counts(true=1), "good", f"rightly flagged as {issue}"
