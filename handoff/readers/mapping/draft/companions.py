"""What each shape of file is to the main one: more runs, more fields, a repetition, or totals."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from handoff.readers.mapping.columns import Column, is_prose, spread
from handoff.readers.mapping.draft import measures, texts, verdicts
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.draft.joining import is_id, join_of, shared_labels
from handoff.readers.mapping.draft.layouts import Layout, are_totals
from handoff.readers.mapping.draft.profile import Sampled
from handoff.readers.mapping.draft.runs import Runs
from handoff.readers.mapping.draft.shapes import alike, names_in, size_of
from handoff.readers.mapping.draft.stages import Stages, stages_of
from handoff.readers.mapping.language import Mapping

Part = Literal["runs", "joined", "left out"]


@dataclass(eq=False)
class Pile:
    """Files of one shape, as their likeliest layout reads them."""

    layouts: list[Layout]
    # Less than 1 for a further list in the files of another pile.
    share: float = 1.0
    part: Part = "runs"
    # The piles that it can be joined on to, and how.
    joins: dict["Pile", Mapping] = field(default_factory=dict)
    # Whether the other part that it could have is a likely one.
    is_unsure: bool = False

    @property
    def runs(self) -> Runs:
        return self.layouts[0].runs

    @property
    def documents(self) -> list[Sampled]:
        return self.layouts[0].documents

    @cached_property
    def stages(self) -> Stages:
        columns = [self.runs.rows] if self.runs.has_rows else self.runs.fields
        return stages_of(columns, [], texts.Evidence())

    @property
    def written(self) -> list[Column]:
        return self.stages.sources

    @property
    def has_results(self) -> bool:
        return bool(self.has_verdict or self.measured) or "'scores'" in str(self.stages.entries)

    @cached_property
    def has_verdict(self) -> bool:
        return any(c.odds >= verdicts.LIKELY for c in verdicts.claims_among(self.runs.fields))

    @cached_property
    def measured(self) -> set[str]:
        return set(measures.score_fields(self.runs.fields, ()))

    @cached_property
    def are_totals(self) -> bool:
        is_each_files = len(self.runs.records) <= len(self.documents)
        has_runs = self.has_verdict or any(c.is_prose or not c.is_scalar for c in self.written)
        return not has_runs and (is_each_files or are_totals(self.runs.fields))

    @property
    def holds_runs(self) -> bool:
        return not self.are_totals and bool(self.written or self.has_verdict or self.measured)

    @cached_property
    def outputs(self) -> set[str]:
        values = (value for column in self.written for value in spread(column.present, 3_000))
        return {text for text in texts.texts_in(list(values)) if len(text) > 20 and is_prose(text)}


def arrange(piles: list[Pile]) -> list[Pile]:
    """Gives each its part. The main one comes first."""
    most = max(len(pile.runs.records) for pile in piles)
    main, *others = sorted(piles, key=lambda pile: _importance(pile, most), reverse=True)
    for pile in others:
        fuller = pile.outputs and _share(main.outputs, pile.outputs) > 0.9
        more = len(pile.measured) + pile.has_verdict > len(main.measured) + main.has_verdict
        if (fuller and more) or _grades_in_part(pile, main):
            others[others.index(pile)], main = main, pile
    others.sort(key=lambda pile: not pile.written)
    for pile in others:
        _relate(pile, main, [p for p in (main, *others[: others.index(pile)]) if p.part == "runs"])
    return [main, *others]


def _grades_in_part(pile: Pile, main: Pile) -> bool:
    """It has the results of all the runs, with some of their texts, and cannot be joined on."""
    if main.has_results or not pile.has_results or len(pile.runs.records) < len(main.runs.records):
        return False
    return len(pile.outputs & main.outputs) > 8 and not join_of(pile.runs, main.runs)


def _importance(pile: Pile, most: int) -> tuple[bool, bool, bool, float]:
    share = size_of(pile.documents) * pile.share * (1 + 2 * pile.has_verdict)
    has_text = bool(pile.written) and len(pile.runs.records) * 40 > most
    return pile.holds_runs, has_text, not pile.are_totals, share


def _relate(pile: Pile, main: Pile, taken: list[Pile]) -> None:
    pile.joins = {other: join for other in taken if (join := join_of(pile.runs, other.runs))}
    known = {column.expression for column in main.runs.fields}
    adds = any(c.expression not in known for c in pile.runs.fields if c.kind != "empty")
    joins: Part = "joined" if pile.joins and adds else "left out"
    repeats = max(_share(pile.outputs, other.outputs) for other in taken)
    is_copy = any(repeated(pile.runs, other.runs) > 0.5 for other in taken)
    pile.are_totals |= _sums_up(pile, main)
    if not pile.holds_runs:
        pile.part = joins
    elif _grades_in_part(main, pile):
        pile.part, pile.is_unsure = "left out", True
    elif (repeats > 0.4 and len(pile.outputs) > 8) or is_copy:
        pile.part, pile.is_unsure = joins, joins == "left out" and not is_copy and repeats < 0.9
    elif (not pile.joins and _is_a_grading(pile)) or _is_progress(pile):
        pile.part = "left out"
    elif (pile.has_verdict and main.has_verdict) or not pile.joins:
        is_less = (main.written and not pile.written) or (
            main.has_verdict and not (pile.has_verdict or pile.written)
        )
        pile.part = "left out" if is_less else "runs"
        pile.is_unsure = not pile.written and not alike(
            names_in(pile.runs.values[:5]), names_in(main.runs.values[:5])
        )
        pile.is_unsure |= pile.part == "left out"
    elif not pile.written:
        # Scores under the names that the main runs have are another condition's.
        is_rival = bool(pile.measured & main.measured) and not any(
            repeated(pile.runs, o.runs) for o in taken
        )
        is_rival |= _is_a_baseline(pile) and not _is_a_baseline(main)
        pile.part = joins if not is_rival else "left out" if main.written else "runs"
        pile.is_unsure = is_rival
    else:
        is_step = _is_a_step(pile, main) or _is_a_step(main, pile)
        pile.part = joins if is_step else "runs"
        pile.is_unsure = not is_step and pile.has_verdict != main.has_verdict


def _sums_up(pile: Pile, main: Pile) -> bool:
    """A few records that have neither the main runs' tasks nor their fields."""
    count, runs = len(pile.runs.records), len(main.runs.records)
    names = [document.source.name for document in pile.documents]
    is_few = count * 4 <= runs or all(v.has(name, v.SUMMARY) for name in names)
    shared = [
        own
        for own, _ in shared_labels(pile.runs, main.runs)
        if own.path and own in pile.runs.fields
    ]
    has_tasks = any(
        (is_id(c) or c.is_prose) and len(c.levels) > len(pile.documents) for c in shared
    )
    has_text = any(column.is_prose or not column.is_scalar for column in pile.written)
    return is_few and not has_tasks and not (has_text and count > 2 * len(pile.documents))


def _is_progress(pile: Pile) -> bool:
    return not pile.written and all(v.has(d.source.name, v.COPY) for d in pile.documents)


def _is_a_baseline(pile: Pile) -> bool:
    return all(v.has(document.source.name, v.BASELINE) for document in pile.documents)


def _is_a_grading(pile: Pile) -> bool:
    names = [pile.runs.name] if pile.share < 1 else [d.source.name for d in pile.documents]
    words = ("judge", "judged", "judgments", "judgements", "grades", "graded", "evaluations")
    return all(v.has(name, words) for name in names) and not any(
        texts.name_odds(c) >= 3 for c in pile.written if c.is_scalar
    )


def _is_a_step(pile: Pile, other: Pile) -> bool:
    """A later step or a grading: by its file's name, or as the only one with results."""
    by_name = all(v.has(document.source.name, v.JUDGE, v.STEP) for document in pile.documents)
    graded = pile.has_verdict and not other.has_verdict and not other.measured
    by_fields = all(v.says(column, v.JUDGE) for column in pile.written)
    return by_name or graded or by_fields or _is_a_grading(pile)


def _share(part: set[str], whole: set[str]) -> float:
    return len(part & whole) / max(len(part), 1)


def repeated(runs: Runs, other: Runs) -> float:
    """The share of its records that the other has too, in all the fields that both have."""
    theirs = {c.expression: c for c in other.fields if c.is_scalar}
    both = [
        (c, theirs[c.expression]) for c in runs.fields if c.is_scalar and c.expression in theirs
    ]
    told = [own for own, _ in both if len(own.levels) > 1]
    results = (*v.OUTPUT, *v.SCORE, *v.VERDICT, *v.LESSER_VERDICT, *v.TEXT, *v.ROLES)
    if len(told) < 2 or not any(v.says(column, results) for column in told):
        return 0
    mine = set(zip(*(_rounded(own) for own, _ in both), strict=True))
    others = set(zip(*(_rounded(c) for _, c in both), strict=True))
    share = len(mine & others) / len(mine)
    # Verdicts alone agree often enough by chance.
    is_coarse = all(len(column.levels) < 3 for column in told if v.says(column, results))
    is_partial = share < 1 or len(others) < len(other.records)
    return 0 if is_coarse and len(told) < 4 and is_partial else share


def _rounded(column: Column) -> list[str]:
    """As one value is written in JSON and in a table."""
    cut = 6 if v.is_number(column) else 200
    return [(label or "")[:cut].lower().strip().removesuffix(".0") for label in column.labels]
