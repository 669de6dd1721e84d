"""What an import has to say about each file, gathered as it reads."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict

from handoff.models import FileReport, Upload
from handoff.readers.results import Problem
from handoff.store import sql

MAX_LISTED_PROBLEMS = 1_000


class Report:
    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self.unlisted: Counter[bool] = Counter()
        self.refusals: Counter[str] = Counter()
        # By file, its chains by format and experiment's name.
        self.files: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)

    def add_problem(self, problem: Problem) -> None:
        if problem.file:
            self.files.setdefault(problem.file, Counter())
        if problem.is_refusal:
            self.refusals[problem.file] += 1
        if len(self.problems) < MAX_LISTED_PROBLEMS:
            self.problems.append(problem)
        else:
            self.unlisted[problem.is_refusal] += 1

    def forget(self, files: Iterable[str]) -> None:
        """Before they are read again."""
        files = set(files)
        self.problems = [each for each in self.problems if each.file not in files]
        for file in files:
            self.files.pop(file, None)
            self.refusals.pop(file, None)
        if not self.problems:
            self.unlisted.clear()

    def save(self, upload: Upload, experiments: dict[str, int], more: Iterable[Problem]) -> None:
        """`experiments` are the ids for the names."""
        upload.problems = [asdict(each) for each in [*self.problems, *self._unlisted(), *more]]
        upload.save(update_fields=["problems"])
        rows = [
            (upload.pk, path, form, experiments.get(name), count, 0 if nth else self.refusals[path])
            for path, counts in self.files.items()
            for nth, ((form, name), count) in enumerate(counts.items() or [(("", ""), 0)])
        ]
        columns = ("upload_id", "path", "format", "experiment_id", "chains", "problems")
        sql.insert(FileReport, columns, rows)

    def _unlisted(self) -> Iterator[Problem]:
        for is_refusal, count in self.unlisted.items():
            message = f"{count:,} more are not listed."
            yield Problem("", "", message, "refused" if is_refusal else "note")
