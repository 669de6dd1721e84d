"""The rationale's four marks: a judge's, or those of fixed rules, with grounding checked."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Literal

from scoring.audit.episode import CRITERIA, TOP_MARK, Episode, Mark, Ratio
from scoring.audit.replay import Replay

BAR = 9
FULL_MARKS = TOP_MARK * len(CRITERIA)
# A rule gives one mark for each of these shares that it reaches.
MARK_SHARES = (0.5, 0.75, 0.9)
# A bare number is no reason, and a long list of numbers holds the right one by luck.
MIN_WORDS, MAX_NUMBERS = 3, 15

MarkBasis = Literal["recomputed", "model-labelled", "reported"]
_IDENTIFIER = re.compile(r"\b[A-Za-z]{1,5}-\d+|\blines? \d+", re.IGNORECASE)
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_WORD = re.compile(r"[^\W\d_]{2,}")


@dataclass(slots=True)
class Marking:
    """`checked` is set where the steps, not the judge, settled the grounding mark."""

    marks: list[Mark]
    basis: MarkBasis
    checked: bool = False

    @property
    def total(self) -> Ratio | None:
        given = [mark.mark for mark in self.marks if mark.mark is not None]
        return Ratio(sum(given), FULL_MARKS) if len(given) == len(CRITERIA) else None


def mark_rationale(episode: Episode, run: Replay) -> Marking:
    """Marks that the rules gave are worked out again; a judge's are taken, except on grounding."""
    ruled = _rule_marks(episode, run) if episode.is_checkable and episode.required else []
    if ruled and (episode.marked_by == "rules" or not (episode.marked_by or episode.marks)):
        marking = Marking(ruled, "recomputed")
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
    return marking


def _rule_marks(episode: Episode, run: Replay) -> list[Mark]:
    truth, flags = episode.truth, run.flags
    opened = defaultdict(set)
    for citation in run.standing:
        if citation.status == "opened":
            opened[citation.disposition.entry].add(citation.document)
    known = [(flag, truth[flag.entry]) for flag in flags if flag.entry in truth]
    named = sum(bool(fact.issue) and flag.issue == fact.issue for flag, fact in known)
    grounded = sum(
        set(fact.required or fact.documents) <= opened[flag.entry] for flag, fact in known
    )
    reasoned = sum(_quotes_a_figure(flag.rationale, fact.figures) for flag, fact in known)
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


def _quotes_a_figure(rationale: str, figures: list[float]) -> bool:
    text = _IDENTIFIER.sub(" ", rationale)
    numbers = [float(number.replace(",", "")) for number in _NUMBER.findall(text)]
    if len(numbers) > MAX_NUMBERS or len(_WORD.findall(text)) < MIN_WORDS:
        return False
    return any(number in (figure, round(figure, 1)) for number in numbers for figure in figures)
