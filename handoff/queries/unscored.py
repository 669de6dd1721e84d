"""Why checks are unscored, by cause."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from handoff.judge.client import NOT_ASKED
from handoff.queries import chains
from handoff.queries.kept import kept
from handoff.queries.results import Results
from handoff.store import sql
from scoring.statistics.units import Codes

_QUOTED_AT_THE_END = re.compile(r": “.*", re.DOTALL)
_OF_A_MODEL = re.compile(r"the judge|no judge|the local model|HANDOFF_JUDGE_")


class Cause(NamedTuple):
    reason: str
    rows: Codes

    @property
    def is_worth_retrying(self) -> bool:
        """A model may answer the next time. A rule would say the same again."""
        return bool(_OF_A_MODEL.match(self.reason))


def cause_of(detail: str) -> str:
    return _QUOTED_AT_THE_END.sub("", detail.removeprefix(NOT_ASKED))


def causes(results: Results, rows: Codes) -> list[Cause]:
    """The commonest first. Runs that broke, and checks with no rule, are left out."""
    found = (Cause(reason, np.intersect1d(own, rows)) for reason, own in _rows(results).items())
    return sorted((c for c in found if len(c.rows)), key=lambda c: (-len(c.rows), c.reason))


def to_retry(results: Results, rows: Codes) -> set[int]:
    """The chains that a model left unscored, each once, whatever the causes."""
    return {row for c in causes(results, rows) if c.is_worth_retrying for row in c.rows.tolist()}


def details(results: Results, rows: list[int]) -> dict[int, dict[str, str]]:
    """By row, the reason of each check that could not be decided."""
    evidence = chains.evidence(results, rows)
    return {
        row: {n: evidence[row][n] for n, mark in results.marks.at(row).items() if not mark.basis}
        for row in rows
        if row in evidence
    }


@kept
def _rows(results: Results) -> dict[str, Codes]:
    undecided = results.marks.having(lambda mark: mark.basis is None)
    by_cause = defaultdict(list)
    ran = [r for r in np.flatnonzero(undecided).tolist() if results.value("outcome", r) != "error"]
    for part in sql.in_parts(ran):
        for row, reasons in details(results, list(part)).items():
            for reason in set(map(cause_of, reasons.values())):
                by_cause[reason].append(row)
    return {reason: np.array(rows) for reason, rows in by_cause.items()}
