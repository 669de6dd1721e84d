"""An audit episode's JSON as a checked record. Nothing is scored here."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from scoring.audit.steps import Step, names, parse_steps, required_name
from scoring.values import (
    InvalidValue,
    as_count,
    as_list,
    as_name,
    as_number,
    as_object,
    as_text,
    as_verdict,
    unexpected,
)

# What scoring and the replay read. Any other field of an episode is a field of its chain.
FIELDS = (
    *("title", "instance", "seed", "budget", "requiredDocs", "steps", "truth", "score", "weights"),
    *("judge", "markedBy", "judgeError", "verdict", "verdictWhy", "lessons"),
)
WEIGHTS = {"outcome": 0.55, "process": 0.25, "rationale": 0.2}
CRITERIA = ("Identification", "Evidence grounding", "Reasoning validity", "Disposition")
TOP_MARK = 3

# Each ratio that a file may give in prose: the score whose `detail` holds it, and its label there.
_RATIOS = {
    "recall": ("outcome", "recall"),
    "precision": ("outcome", "precision"),
    "type_accuracy": ("outcome", "type accuracy"),
    "coverage": ("process", "coverage"),
    "evidence_precision": ("process", "precision"),
    "judge_total": ("rationale", "total"),
}
_VERDICT_WORD = re.compile(r"\W*(pass|fail)", re.IGNORECASE)


class Ratio(NamedTuple):
    part: int
    whole: int

    @property
    def value(self) -> float:
        """A share of nothing earns nothing: citing no evidence is not precise evidence."""
        return self.part / self.whole if self.whole else 0.0

    def __str__(self) -> str:
        return f"{self.part}/{self.whole}"


@dataclass(frozen=True, slots=True)
class Truth:
    """What is so of one entry. `required` documents decide it, and `figures` show its defect."""

    issue: str | None
    distractor: bool
    documents: list[str]
    required: list[str]
    figures: list[float]


@dataclass(frozen=True, slots=True)
class Mark:
    criterion: str
    mark: int | None
    why: str

    @property
    def is_grounding(self) -> bool:
        return "ground" in self.criterion.lower()


@dataclass(slots=True)
class Episode:
    """Fields named `stated_` are the file's own results: claims, held against ours."""

    steps: list[Step]
    truth: dict[str, Truth]
    step_limit: int | None
    weights: dict[str, float]
    marks: list[Mark]
    marked_by: str | None
    judge_error: str | None
    stated_steps: int | None
    stated_defects: int | None
    stated_required: int | None
    stated_ratios: dict[str, Ratio]
    stated_redundant: int | None
    stated_scores: dict[str, float]
    stated_pass: bool | None

    @property
    def collapsed(self) -> list[Step]:
        return [step for step in self.steps if step.collapsed]

    @property
    def is_checkable(self) -> bool:
        """Whether every decision is on record and can be held against the ground truth."""
        return bool(self.truth) and not self.collapsed

    @property
    def steps_used(self) -> int:
        calls = sum(step.span for step in self.steps)
        return max(calls, *(step.n + step.span - 1 for step in self.steps))

    @property
    def required(self) -> set[str]:
        return {document for truth in self.truth.values() for document in truth.required}


def parse_episode(data: dict[str, Any]) -> Episode:
    """Raises InvalidValue, naming the field."""
    budget = as_object(data.get("budget"), "budget")
    truth = as_object(data.get("truth"), "truth")
    stored = as_object(data.get("score"), "score")
    scores = {name: as_object(stored.get(name), f"score.{name}") for name in WEIGHTS}
    details = {name: as_text(score.get("detail")) or "" for name, score in scores.items()}
    if data.get("markedBy") not in (None, "rules", "model"):
        raise unexpected(data["markedBy"], "markedBy", "rules or model")
    return Episode(
        steps=parse_steps(data.get("steps")),
        truth={
            entry: _parse_truth(item, f"truth.entries.{entry}")
            for entry, item in as_object(truth.get("entries"), "truth.entries").items()
        },
        step_limit=as_count(budget.get("steps"), "budget.steps"),
        weights=_parse_weights(as_object(data.get("weights"), "weights")),
        marks=parse_marks(data.get("judge")),
        marked_by=data.get("markedBy"),
        judge_error=as_name(data.get("judgeError")),
        stated_steps=as_count(budget.get("used"), "budget.used"),
        stated_defects=as_count(truth.get("defects"), "truth.defects"),
        stated_required=as_count(data.get("requiredDocs"), "requiredDocs"),
        stated_ratios=_parse_ratios(details),
        stated_redundant=count_before("redundant", details["process"]),
        stated_scores={
            name: value
            for name, score in scores.items()
            if (value := as_number(score.get("val"), f"score.{name}.val")) is not None
        },
        stated_pass=_parse_verdict(data.get("verdict")),
    )


def parse_marks(value: Any) -> list[Mark]:
    """A judge's marks: none, or one for each criterion."""
    marks = []
    for index, item in enumerate(as_list(value, "judge")):
        path = f"judge[{index}]"
        data = as_object(item, path)
        mark = as_count(data.get("s"), f"{path}.s")
        if isinstance(data.get("s"), bool) or (mark or 0) > TOP_MARK:
            raise unexpected(data["s"], f"{path}.s", f"a mark from 0 to {TOP_MARK}")
        criterion = required_name(data.get("c"), f"{path}.c")
        marks.append(Mark(criterion, mark, as_text(data.get("why")) or ""))
    distinct = len({mark.criterion for mark in marks}) == len(marks) == len(CRITERIA)
    if marks and not (distinct and sum(mark.is_grounding for mark in marks) == 1):
        raise InvalidValue(f"judge: expected one mark for each of {', '.join(CRITERIA)}")
    return marks


def count_before(words: str, text: str) -> int | None:
    """The 3 of "3 redundant calls", for the pattern "redundant"."""
    found = re.search(rf"(?<![\d.])(\d{{1,9}}) (?:{words})", text, re.IGNORECASE)
    return int(found[1]) if found else None


def _parse_truth(value: Any, path: str) -> Truth:
    if not isinstance(value, dict):
        raise unexpected(value, path, "an object")
    figures = [
        as_number(figure, f"{path}.figures[{index}]")
        for index, figure in enumerate(as_list(value.get("figures"), f"{path}.figures"))
    ]
    required = names(value.get("required"), f"{path}.required")
    return Truth(
        issue=as_name(value.get("issue")),
        distractor=bool(as_verdict(value.get("distractor"), f"{path}.distractor")),
        documents=names(value.get("documents"), f"{path}.documents") or required,
        required=required,
        figures=[figure for figure in figures if figure is not None],
    )


def _parse_weights(data: dict[str, Any]) -> dict[str, float]:
    weights = {}
    for name in WEIGHTS:
        weight = as_number((data or WEIGHTS).get(name), f"weights.{name}")
        if weight is None or not 0 <= weight <= 1:
            raise unexpected(data.get(name), f"weights.{name}", "a number from 0 to 1")
        weights[name] = weight
    return weights


def _parse_ratios(details: dict[str, str]) -> dict[str, Ratio]:
    ratios = {}
    for name, (score, label) in _RATIOS.items():
        pattern = rf"{label}[ :=(]{{0,4}}(\d{{1,9}}) ?(?:/|of) ?(\d{{1,9}})\b"
        if found := re.search(pattern, details[score], re.IGNORECASE):
            ratio = ratios[name] = Ratio(int(found[1]), int(found[2]))
            if ratio.part > ratio.whole:
                raise InvalidValue(f"score.{score}.detail: {label} {ratio} is more than the whole")
    return ratios


def _parse_verdict(value: Any) -> bool | None:
    """A sentence counts by its first word; one that starts otherwise claims nothing."""
    if isinstance(value, str):
        found = _VERDICT_WORD.match(value)
        if found or len(value.split()) > 1:
            return found[1].lower() == "pass" if found else None
    return as_verdict(value, "verdict")
