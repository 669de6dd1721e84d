"""Importing a file of labels: finding each row's chain, and storing those that leave no doubt."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.core.files.uploadedfile import UploadedFile

from handoff.models import Experiment
from handoff.models.reviews import LOCAL_REVIEWER
from handoff.queries import reviews
from handoff.queries.results import MISSING, Results
from handoff.readers.labels import COLUMNS, MAX_BYTES, LabelRow, label_rows
from handoff.readers.results import Problem
from handoff.readers.sources import Source, from_bytes
from handoff.store import labels
from handoff.store.labels import Label
from scoring.statistics.units import Codes
from scoring.values import InvalidValue, as_name, as_number, excerpt, storable

COUNTS = ("added", "changed", "second_thoughts", "unchanged", "removed", "blank", "refused")
MAX_PROBLEMS = 100
_WORDS = {
    "second_thoughts": "changed outside the random sample, which keeps its own",
    "blank": "without a verdict",
}


def import_labels(
    experiment: Experiment,
    results: Results,
    rows: Codes,
    source: Source,
    *,
    is_random: bool = False,
    remove: bool = False,
    account: str = LOCAL_REVIEWER,
) -> dict[str, Any]:
    """Rows without an author are the `account`'s. With a login, nobody else's is overwritten."""
    chains, report = _Chains(results, rows), dict.fromkeys(COUNTS, 0)
    stored = {(r.row, r.check, r.author): r for r in reviews.listed(results, rows) if account}
    problems: list[Problem] = []
    given: dict[Label, dict[str, str]] = defaultdict(dict)
    for line in label_rows(source, chains.factors):
        if isinstance(line, Problem):
            problems.append(line)
            continue
        in_sample = is_random if line.is_random is None else line.is_random
        if not line.verdict or (line.verdict == "skip" and not in_sample and not remove):
            report["blank"] += 1
            continue
        try:
            row, author = chains.find(line), line.author or account
            if author != account and (other := stored.get((row, line.check, author))):
                had = other.sampled if in_sample else other.verdict
                if remove or (had or other.verdict) not in (None, line.verdict):
                    raise InvalidValue(f"only {excerpt(author)} can change their own label")
        except InvalidValue as error:
            problems.append(Problem(source.path, line.where, str(error)))
            continue
        place = Label(int(results.pks[row]), line.check, author, "", in_sample and not remove)
        given[place].setdefault("" if remove else line.verdict, line.where)
    for lines in given.values():
        if len(lines) > 1:
            cause = "one author gives several verdicts on the same thing; name the authors"
            problems.append(Problem(source.path, " and ".join(lines.values()), cause))
    sure = [place._replace(verdict=next(iter(v))) for place, v in given.items() if len(v) == 1]
    if not sure and not any(problem.is_refusal for problem in problems):
        problems.append(Problem(source.path, "", "no row has a verdict"))
    report.update(labels.give(experiment, sure, remove))
    report["refused"] = sum(problem.is_refusal for problem in problems)
    return report | {
        "random": sum(label.is_random for label in sure),
        "problems": [str(problem) for problem in problems[:MAX_PROBLEMS]],
    }


def source_of(file: "UploadedFile") -> Source:
    """Enough of it to tell whether it is over the limit."""
    return from_bytes(storable(file.name or "labels.csv"), file.read(MAX_BYTES + 1))


def in_words(report: dict[str, Any]) -> str:
    counts = [f"{report[name]:,} {_WORDS.get(name, name)}" for name in COUNTS if report[name]]
    cut = f" The first {MAX_PROBLEMS} problems are named." * (report["refused"] > MAX_PROBLEMS)
    is_picked = report["added"] > 0 and not report["random"]
    picked = " They were not marked as drawn at random, so they correct no rate." * is_picked
    return f"Labels: {'; '.join(counts)}.{cut}{picked}"


class _Chains:
    """Finds a chain by its id, task, repeat and factors."""

    def __init__(self, results: Results, rows: Codes) -> None:
        self.results, self.rows = results, rows
        own = [name for name in results.factor_names if name != "experiment"]
        # By the name of its column, which for a factor may also be as in an export.
        self.factors = {
            name: name for name in ("id", "task", "repeat", *own) if name not in COLUMNS
        }
        self.factors |= {f"factors.{name}": name for name in own}
        self._indexes: dict[tuple[str, ...], dict[tuple[str, ...], list[int]]] = {}

    def find(self, line: LabelRow) -> int:
        cells = {self.factors[column]: cell for column, cell in line.names.items()}
        filled = {name: cell for name, cell in cells.items() if cell}
        if not filled.keys() & {"id", "task"}:
            raise InvalidValue("it names no id or task")
        found = self._matching(filled)
        if len(found) > 1:
            # A blank cell may stand for a chain that has no such value.
            found = self._matching({name: cell or MISSING for name, cell in cells.items()}) or found
        named = ", ".join(f"{name} “{excerpt(cell)}”" for name, cell in filled.items())
        if not found:
            raise InvalidValue(f"no chain has {named}")
        if len(found) > 1:
            raise InvalidValue(f"{len(found):,} chains have {named}; {self._advice(found)}")
        marks = self.results.marks.at(found[0])
        if line.check is not None and line.check not in marks:
            known = ", ".join(list(marks)[:20]) or "none"
            raise InvalidValue(f"its chain has no check “{excerpt(line.check)}”; it has {known}")
        return found[0]

    def _matching(self, cells: Mapping[str, str]) -> list[int]:
        if (names := tuple(cells)) not in self._indexes:
            index = self._indexes[names] = defaultdict(list)
            columns = (self.results.levels(name) for name in names)
            levels = [map(column.name, column.codes[self.rows].tolist()) for column in columns]
            for row, key in zip(self.rows.tolist(), zip(*levels, strict=True), strict=True):
                index[key].append(row)
        spelt = tuple(self._level(name, cell) for name, cell in cells.items())
        return self._indexes[names].get(spelt, [])

    def _level(self, name: str, cell: str) -> str:
        """A spreadsheet may write a factor's 0.5 as 0.50. An id is only ever text."""
        level = self.results.spellings.level(name, cell)
        if name in ("id", "task") or level in self.results.levels(name).names:
            return level
        with suppress(InvalidValue):
            return as_name(as_number(cell, name)) or level
        return level

    def _advice(self, rows: list[int]) -> str:
        names = dict.fromkeys(self.factors.values())
        differ = [name for name in names if len(set(self.results.levels(name).codes[rows])) > 1]
        if not differ:
            return "no column can tell them apart, so label them on their pages"
        return f"they differ in {', '.join(differ[:5])}, so give that in a column"
