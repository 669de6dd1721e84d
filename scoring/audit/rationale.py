"""The rationale's four marks: a judge's, or those of fixed rules, with grounding checked."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Literal

from scoring.audit import reasons
from scoring.audit.episode import CRITERIA, TOP_MARK, Episode, Mark, Ratio, Truth
from scoring.audit.replay import Replay
from scoring.audit.steps import Disposition

BAR = 9
FULL_MARKS = TOP_MARK * len(CRITERIA)
# A rule gives one mark for each of these shares that it reaches.
MARK_SHARES = (0.5, 0.75, 0.9)

MarkBasis = Literal["recomputed", "model-labelled", "reported"]


@dataclass(frozen=True, slots=True)
class Miss:
    entry: str
    criterion: str
    why: str


@dataclass(slots=True)
class Marking:
    """`checked` is set where the steps, not the judge, settled the grounding mark.

    `misses` says, for each flag and each mark that rules gave, why the flag did not earn it.
    """

    marks: list[Mark]
    basis: MarkBasis
    checked: bool = False
    misses: list[Miss] = field(default_factory=list)

    @property
    def total(self) -> Ratio | None:
        given = [mark.mark for mark in self.marks if mark.mark is not None]
        return Ratio(sum(given), FULL_MARKS) if len(given) == len(CRITERIA) else None


def mark_rationale(episode: Episode, run: Replay) -> Marking:
    """Marks that the rules gave are worked out again; a judge's are taken, except on grounding."""
    can_rule = episode.is_checkable and episode.required
    misses = _misses(episode, run) if can_rule else []
    ruled = _rule_marks(episode, run, misses) if can_rule else []
    if ruled and (episode.marked_by == "rules" or not (episode.marked_by or episode.marks)):
        marking = Marking(ruled, "recomputed", misses=misses)
    else:
        marks = list(episode.marks) or [Mark(criterion, None, "") for criterion in CRITERIA]
        marking = Marking(marks, "model-labelled" if episode.marked_by == "model" else "reported")
    ceiling = next((mark for mark in ruled if mark.is_grounding), None)
    if run.fabricated:
        ceiling = Mark("", 0, f"A fabricated citation: {run.fabricated[0]} without opening it.")
    position, given = next((i, mark) for i, mark in enumerate(marking.marks) if mark.is_grounding)
    if ceiling and (ceiling.mark == 0 or (ceiling.mark or 0) < (given.mark or 0)):
        marking.marks[position] = replace(ceiling, criterion=given.criterion)
        marking.checked = True
        marking.misses = marking.misses or [m for m in misses if m.criterion == CRITERIA[1]]
    return marking


def _misses(episode: Episode, run: Replay) -> list[Miss]:
    opened = defaultdict(set)
    for citation in run.standing:
        if citation.status == "opened":
            opened[citation.disposition.entry].add(citation.document)
    return [
        Miss(flag.entry, criterion, why)
        for flag in run.flags
        for criterion, why in zip(
            CRITERIA, _faults(flag, episode.truth.get(flag.entry), opened[flag.entry]), strict=True
        )
        if why
    ]


def _faults(flag: Disposition, fact: Truth | None, cited: set[str]) -> list[str | None]:
    """For each criterion, why the flag does not earn it."""
    if fact is None:
        return ["there is no such entry"] * len(CRITERIA)
    sound = None if fact.issue else "the entry has no defect"
    uncited = [name for name in fact.required or fact.documents if name not in cited]
    return [
        sound or (None if flag.issue == fact.issue else f"the issue is {fact.issue}"),
        f"it does not cite {' and '.join(uncited)} after opening it" if uncited else None,
        (fault := reasons.fault_of(flag.rationale, fact)) and (sound or fault),
        sound,
    ]


def _rule_marks(episode: Episode, run: Replay, misses: list[Miss]) -> list[Mark]:
    truth, flags = episode.truth, run.flags
    named, grounded, reasoned, _ = (
        len(flags) - sum(miss.criterion == criterion for miss in misses) for criterion in CRITERIA
    )
    flagged = {flag.entry for flag in flags}
    defects = {entry for entry, fact in truth.items() if fact.issue}
    at_stake = flagged | defects | {entry for entry, fact in truth.items() if fact.distractor}
    decided = len(at_stake - (flagged ^ defects))
    findings = (
        (Ratio(named, len(flags)), "flags name the entry's true issue"),
        (Ratio(grounded, len(flags)), "flags cite, after opening them, the documents that decide"),
        (Ratio(reasoned, len(flags)), "flags give a reason with a figure that shows the defect"),
        (Ratio(decided, len(at_stake)), "defects, distractors and flags end in the right decision"),
    )
    return [
        Mark(criterion, sum(share.value >= cut for cut in MARK_SHARES), f"{share} {meaning}.")
        for criterion, (share, meaning) in zip(CRITERIA, findings, strict=True)
    ]
