"""Chains and checks as tidy rows: `pandas.DataFrame(tidy.rows, columns=tidy.columns)`."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from handoff.errors import BadQuery
from handoff.queries import chains, reviews
from handoff.queries.facts import stored as facts
from handoff.queries.results import Results
from handoff.store.facts.layout import FactRow
from scoring.statistics.units import Codes

Row = tuple[Any, ...]

_BATCH = 2_000
_NAMES = {"experiment": "experiment", "number": "pk"} | {n: n for n in ("id", "task", "repeat")}
_VERDICT = ("outcome", "basis", "claimed", "disagrees")
_USAGE = ("tokens", "grader_tokens", "latency_ms", "cost")
_REVIEW = ("review_verdict", "review_tags", "review_note")
_CHECK = ("check", *_VERDICT, "detail", "chain_outcome")


class Tidy(NamedTuple):
    """`rows` is read once, as it is made. A missing value is None."""

    columns: list[str]
    rows: Iterator[Row]


def chain_rows(results: Results, rows: Codes) -> Tidy:
    """A row for each chain, in the order given."""
    scores = results.scores.names

    def made() -> Iterator[Row]:
        notes = _notes(results, rows)
        for batch in _batches(rows):
            figures = _values(results, batch, *_VERDICT, *_USAGE)
            for (row, labels), values in zip(_labels(results, batch), figures, strict=True):
                yield (
                    *(*labels, *values),
                    *map(results.scores.at(row).get, scores),
                    *notes(row, None),
                )

    graded = [f"scores.{name}" for name in scores]
    return Tidy(_columns(results, [*_VERDICT, *_USAGE, *graded, *_REVIEW]), made())


def check_rows(results: Results, rows: Codes) -> Tidy:
    """A row for each check of each chain. `chain_outcome` shows those whose run broke."""

    def made() -> Iterator[Row]:
        notes = _notes(results, rows)
        for batch in _batches(rows):
            evidence = chains.evidence(results, batch.tolist())
            endings = _values(results, batch, "outcome")
            for (row, labels), (ending,) in zip(_labels(results, batch), endings, strict=True):
                for name, mark in results.marks.at(row).items():
                    detail = evidence.get(row, {}).get(name) or None
                    verdict = (*(getattr(mark, part) for part in _VERDICT), detail, ending)
                    yield *labels, name, *verdict, *notes(row, name), mark.observe

    return Tidy(_columns(results, [*_CHECK, *_REVIEW, "observe"]), made())


def fact_rows(results: Results, rows: Codes) -> Tidy:
    """A row for each fact whose fate is known. A chain whose run broke has none."""
    stored = facts.whole(results)

    def made() -> Iterator[Row]:
        for batch in _batches(rows[stored.place[rows] >= 0]):
            found = dict(facts.fact_rows(results, batch))
            for row, labels in _labels(results, batch):
                yield from ((*labels, *fact) for fact in found[row] if fact.fate != "uncompared")

    return Tidy(_columns(results, list(FactRow._fields)), made())


def label_rows(results: Results, rows: Codes) -> Tidy:
    """As `handoff label` reads them. One on a text that has since changed is left out."""
    found = reviews.by_row(results, rows)

    def made() -> Iterator[Row]:
        for row, names in _labels(results, rows[np.isin(rows, list(found))]):
            for review in (review for review in found[row] if not review.outdated):
                if review.sampled:
                    yield (*names, review.check, review.sampled, review.author, True)
                if review.verdict not in (None, review.sampled):
                    yield (*names, review.check, review.verdict, review.author, False)

    return Tidy(_columns(results, ["check", "verdict", "author", "random"]), made())


KINDS = {"chains": chain_rows, "checks": check_rows, "facts": fact_rows, "labels": label_rows}


def tidy(results: Results, rows: Codes, kind: str) -> Tidy:
    if kind not in KINDS:
        raise BadQuery(f"The rows are one of {', '.join(KINDS)}, not “{kind}”.")
    return KINDS[kind](results, rows)


def _factors(results: Results) -> list[str]:
    return [name for name in results.factor_names if name != "experiment"]


def _columns(results: Results, own: list[str]) -> list[str]:
    """A factor that is named like one of the other columns becomes `factors.NAME`."""
    taken = {*_NAMES, *_CHECK, *_USAGE, *own}
    return [*_NAMES, *(f"factors.{n}" if n in taken else n for n in _factors(results)), *own]


def _batches(rows: Codes) -> Iterator[Codes]:
    return (rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH))


def _values(results: Results, rows: Codes, *columns: str) -> list[list[Any]]:
    return [[results.value(name, row) for name in columns] for row in rows.tolist()]


def _labels(results: Results, rows: Codes) -> Iterator[tuple[int, Row]]:
    factors = _factors(results)
    for row, names in zip(rows.tolist(), _values(results, rows, *_NAMES.values()), strict=True):
        yield row, (*names, *map(results.factors.at(row).get, factors))


def _notes(results: Results, rows: Codes) -> Callable[[int, str | None], Row]:
    grouped = defaultdict(list)
    for review in reviews.listed(results, rows):
        grouped[review.row, review.check].append(review)
    cells = {key: _review_cells(found) for key, found in grouped.items()}
    return lambda row, check: cells.get((row, check), (None,) * len(_REVIEW))


def _review_cells(found: list[reviews.Reviewed]) -> Row:
    """Several people's reviews share a row: their verdict if it is one, and each note by name."""
    verdicts = {review.verdict for review in found if review.verdict}
    tags = dict.fromkeys(tag for review in found for tag in review.tags)
    notes = [f"{r.by}: " * (len(found) > 1) + r.note for r in found if r.note]
    verdict = "disputed" if len(verdicts) > 1 else "".join(verdicts)
    return tuple(cell or None for cell in (verdict, ", ".join(tags), "\n".join(notes)))
