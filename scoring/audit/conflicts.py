"""Where an episode's file disagrees with itself, or with what is recomputed from it.

Each finding is the path of a field and a sentence.
"""

import math
from collections.abc import Iterator

from scoring.audit.episode import Episode, count_before
from scoring.audit.figures import Figures
from scoring.audit.rationale import Marking
from scoring.audit.replay import Replay
from scoring.audit.steps import Step, describe

Findings = Iterator[tuple[str, str]]
# Files round their scores to two places.
_ROUNDING = 0.005 + 1e-9
_EFFECT_WORDS = ("correct flag|true", "false", "missed")


def in_steps(episode: Episode, run: Replay) -> Findings:
    expected = 1
    for step, effect in zip(episode.steps, run.effects, strict=True):
        path = f"steps[{step.position}]"
        if step.n != expected:
            yield f"{path}.n", f"Step {step.n} stands where step {expected} should."
        expected = step.n + step.span
        if step.tool == "submit" and step is not episode.steps[-1]:
            yield path, f"Step {step.n} submits, but more steps follow it."
        if step.arguments is not None and step.args != describe(step.tool, step.arguments):
            yield f"{path}.args", f"Step {step.n}'s text differs from its arguments, which count."
        if step.document and step.stated_document not in (None, step.document):
            yield f"{path}.doc", f"Step {step.n} opens {step.document}, not {step.stated_document}."
        if step.collapsed:
            yield from ((path, f"Step {step.n} {fault}.") for fault in _summary_faults(step))
        elif effect != step.stated_effect and any(step.stated_effect):
            stated = f"Step {step.n} lists {step.stated_effect}"
            yield f"{path}.eff", f"{stated}; the ground truth gives {effect}."
        elif not episode.is_checkable and not _could_have_its_effect(step):
            yield f"{path}.eff", f"Step {step.n} lists {effect}, which its call does not explain."


def in_totals(episode: Episode, run: Replay, figures: Figures) -> Findings:
    if episode.stated_steps not in (None, episode.steps_used):
        yield (
            "budget.used",
            f"{episode.stated_steps} steps stated; they come to {episode.steps_used}.",
        )
    defects = run.counts.true + run.counts.missed
    if episode.stated_defects not in (None, defects):
        stated = f"{episode.stated_defects} defects stated"
        yield "truth.defects", f"{stated}; true flags and missed defects come to {defects}."
    coverage = figures.ratios.get("coverage")
    if coverage and episode.stated_required not in (None, coverage.whole):
        stated = f"{episode.stated_required} required documents stated"
        yield "requiredDocs", f"{stated}; coverage is out of {coverage.whole}."
    if coverage and coverage.part > (most := _most_documents(episode, run)):
        stated = f"Coverage {coverage} needs {coverage.part} documents opened"
        yield "score.process.detail", f"{stated}; the steps leave room for {most} at most."
    typed = figures.ratios.get("type_accuracy")
    if typed and typed.whole != figures.counts.true:
        stated = f"Issue-type accuracy is out of {typed.whole}"
        yield "score.outcome.detail", f"{stated}; there are {figures.counts.true} true flags."
    summarised = [count_before("redundant", step.obs) for step in episode.collapsed]
    repeats = len(run.redundant) + sum(filter(None, summarised))
    reported = episode.stated_redundant
    if (
        reported is not None
        and reported != repeats
        and (None not in summarised or reported < repeats)
    ):
        yield (
            "score.process.detail",
            f"{reported} redundant calls stated; the steps give {repeats}.",
        )
    if not math.isclose(weight := sum(episode.weights.values()), 1):
        yield "weights", f"The weights add up to {weight:g}, not 1."


def in_results(
    episode: Episode, figures: Figures, marking: Marking, scores: dict[str, float], outcome: str
) -> Findings:
    ours = figures.ratios | {"recall": figures.recall, "precision": figures.precision}
    ours |= {"judge_total": marking.total} if marking.total else {}
    for name, ratio in episode.stated_ratios.items():
        if ours.get(name, ratio) != ratio:
            label = name.replace("_", " ").capitalize()
            yield "score", f"{label} is stated as {ratio}; recomputed, it is {ours[name]}."
    for name, value in episode.stated_scores.items():
        if abs(scores.get(name, value) - value) > _ROUNDING:
            yield f"score.{name}.val", f"Stored as {value:g}; recomputed, it is {scores[name]:.4f}."
    counted = {mark.criterion: mark for mark in marking.marks}
    for index, given in enumerate(episode.marks):
        mark = counted.get(given.criterion, given)
        if given.mark not in (None, mark.mark):
            stated = f"{given.criterion} is marked {given.mark} and counts as {mark.mark}"
            yield f"judge[{index}].s", f"{stated}. {mark.why}"
    if outcome in ("pass", "fail") and episode.stated_pass not in (None, outcome == "pass"):
        yield "verdict", f"The stored verdict is wrong: recomputed, it is a {outcome}."


def _summary_faults(step: Step) -> Iterator[str]:
    calls = count_before("further calls|calls", step.args)
    if calls not in (None, step.span):
        yield f"says {calls} calls and stands for {step.span} steps"
    dispositions, effects = count_before("disposition", step.args), sum(step.stated_effect)
    if dispositions is not None and dispositions < effects:
        yield f"says {dispositions} dispositions and lists {effects} effects"
    said = [count_before(words, step.obs) for words in _EFFECT_WORDS]
    if any(a not in (None, b) for a, b in zip(said, step.stated_effect, strict=True)):
        yield f"lists {step.stated_effect}, and its text gives other counts"


def _could_have_its_effect(step: Step) -> bool:
    """Every flag is true or false, and only an approval or the submission misses a defect."""
    true, false, missed = step.stated_effect
    flags = sum(disposition.flagged for disposition in step.dispositions)
    approvals = len(step.dispositions) - flags
    return true + false == flags and (missed <= approvals or step.tool == "submit")


def _most_documents(episode: Episode, run: Replay) -> int:
    """Those seen to be opened, and one for each collapsed call that is not a disposition."""
    return len(run.opened) + sum(
        max(0, step.span - (count_before("disposition", step.args) or 0))
        for step in episode.collapsed
    )
