"""The outcome and process scores, from inputs that are each recomputed or only reported."""

from dataclasses import dataclass
from typing import Any

from scoring.audit.episode import Episode, Ratio
from scoring.audit.replay import Replay
from scoring.audit.steps import Counts

COVERAGE_WEIGHT, PRECISION_WEIGHT, EFFICIENCY_WEIGHT = 0.5, 0.3, 0.2
REDUNDANT_CALL_COST = 0.05
_RATIO_INPUTS = {
    "type_accuracy": ("outcome", "Issue-type accuracy"),
    "coverage": ("process", "Evidence coverage"),
    "evidence_precision": ("process", "Evidence precision"),
}


@dataclass(slots=True)
class Figures:
    """`recomputed` names the ratios, and `redundant`, that come from the steps."""

    counts: Counts
    ratios: dict[str, Ratio]
    redundant: int | None
    recomputed: set[str]

    @property
    def recall(self) -> Ratio:
        return Ratio(self.counts.true, self.counts.true + self.counts.missed)

    @property
    def precision(self) -> Ratio:
        return Ratio(self.counts.true, self.counts.true + self.counts.false)

    def outcome(self) -> tuple[float | None, str]:
        """The score and its working, or None and what it lacks."""
        true, false, missed = self.counts
        if not any(self.counts):
            return None, "the steps record no true flag, false flag or missed defect"
        if not true:
            return 0.0, f"recall {self.recall} · no defect was flagged, so F1 is 0"
        if "type_accuracy" not in self.ratios:
            return None, "issue-type accuracy is neither shown by the steps nor reported"
        f1, typed = 2 * true / (2 * true + false + missed), self.ratios["type_accuracy"]
        return f1 * typed.value, (
            f"F1 {f1:.4f} (recall {self.recall}, precision {self.precision}) "
            f"× issue-type accuracy {typed}"
        )

    def process(self) -> tuple[float | None, str]:
        coverage, precision = self.ratios.get("coverage"), self.ratios.get("evidence_precision")
        if coverage is None or precision is None or self.redundant is None:
            parts = {
                "evidence coverage": coverage,
                "evidence precision": precision,
                "redundant calls": self.redundant,
            }
            lacking = ", ".join(name for name, part in parts.items() if part is None)
            return None, f"neither shown by the steps nor reported: {lacking}"
        efficiency = max(0.0, 1 - REDUNDANT_CALL_COST * self.redundant)
        value = (
            COVERAGE_WEIGHT * coverage.value
            + PRECISION_WEIGHT * precision.value
            + EFFICIENCY_WEIGHT * efficiency
        )
        return value, (
            f"{COVERAGE_WEIGHT} × evidence coverage {coverage} "
            f"+ {PRECISION_WEIGHT} × evidence precision {precision} "
            f"+ {EFFICIENCY_WEIGHT} × efficiency {efficiency:.2f} ({self.redundant} redundant)"
        )


def measure(episode: Episode, run: Replay) -> Figures:
    shown = _shown_ratios(episode, run) if episode.is_checkable else {}
    stated = {name: r for name, r in episode.stated_ratios.items() if name in _RATIO_INPUTS}
    counts = run.counts
    if not episode.is_checkable and any(counts):
        # A defect that no step flags was missed, whether or not a step says so.
        unflagged = (episode.stated_defects or 0) - counts.true
        counts = counts._replace(missed=max(counts.missed, unflagged))
    if not episode.collapsed:
        return Figures(counts, stated | shown, len(run.redundant), {*shown, "redundant"})
    reported = episode.stated_redundant
    redundant = None if reported is None else max(reported, len(run.redundant))
    return Figures(counts, stated, redundant, set())


def list_inputs(episode: Episode, figures: Figures) -> list[dict[str, Any]]:
    """What went into the two scores, and where each figure came from."""
    source = "dispositions held against the ground truth"
    if not episode.is_checkable:
        source = "the sum of the effects that the file gives its steps"
        source += ", collapsed ones included" if episode.collapsed else ""
    known = episode.is_checkable or any(figures.counts)
    labels = ("True flags", "False flags", "Missed defects")
    rows = [
        input_row("outcome", name, label, count if known else None, "recomputed", source)
        for name, label, count in zip(Counts._fields, labels, figures.counts, strict=True)
    ]
    for name, (score, label) in (
        _RATIO_INPUTS | {"redundant": ("process", "Redundant calls")}
    ).items():
        value = figures.redundant if name == "redundant" else figures.ratios.get(name)
        if name in figures.recomputed:
            rows.append(input_row(score, name, label, value, "recomputed", "the steps"))
        else:
            rows.append(input_row(score, name, label, value, "reported", f"score.{score}.detail"))
    return rows


def input_row(
    score: str, name: str, label: str, figure: Ratio | int | None, basis: str, source: str
) -> dict[str, Any]:
    row = {"score": score, "name": name, "label": label}
    if figure is None:
        return row | {"value": None, "text": None, "basis": "missing", "source": None}
    value = figure.value if isinstance(figure, Ratio) else figure
    return row | {"value": value, "text": str(figure), "basis": basis, "source": source}


def _shown_ratios(episode: Episode, run: Replay) -> dict[str, Ratio]:
    truth, required, standing = episode.truth, episode.required, run.standing
    typed = sum(
        flag.issue is not None and flag.issue == truth[flag.entry].issue
        for flag in run.flags
        if flag.entry in truth
    )
    ratios = {"type_accuracy": Ratio(typed, run.counts.true)}
    if required:
        apt = sum(
            c.status == "opened" and c.document in truth[c.disposition.entry].documents
            for c in standing
            if c.disposition.entry in truth
        )
        ratios["coverage"] = Ratio(len(required & run.opened.keys()), len(required))
        ratios["evidence_precision"] = Ratio(apt, len(standing))
    return ratios
