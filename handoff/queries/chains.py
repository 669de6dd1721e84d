"""Lists of chains: their order, and what a list shows of each."""

import re
from typing import Any

import numpy as np
from django.urls import reverse

from handoff.queries import search
from handoff.queries.results import Results
from handoff.queries.selection import USAGE
from handoff.store import verdicts
from scoring.statistics.units import Codes, Floats
from scoring.values import as_name


def ordered(results: Results, rows: Codes, sort: str | None) -> Codes:
    """By a factor, a usage column or a score; "-" first descends. Missing values come last."""
    if not sort:
        return rows
    keys = _sort_keys(results, sort.removeprefix("-"))[rows]
    return rows[np.argsort(-keys if sort.startswith("-") else keys, kind="stable")]


def listed(
    results: Results,
    rows: Codes,
    text: str | None,
    sort: str | None,
    limit: int | None = search.MAX_HITS,
) -> Codes:
    """The rows in order. With `text`, the first `limit` of them whose transcripts hold it."""
    rows = ordered(results, rows, sort)
    return search.matching(results, rows, text, limit) if text else rows


def is_cut_short(rows: Codes, text: str | None) -> bool:
    """Whether the search that gave these rows stopped at its limit."""
    return bool(text) and len(rows) >= search.MAX_HITS


def labels(results: Results, factors: dict[str, Any], names: list[str]) -> list[str]:
    """A chain's levels of these factors, by their display names. Empty where it has none."""
    levels = ((name, as_name(factors.get(name))) for name in names)
    return [
        results.preferences.label(name, results.spellings.level(name, level)) if level else ""
        for name, level in levels
    ]


def summary(results: Results, row: int) -> dict[str, Any]:
    factors, number = results.factors.at(row), int(results.pks[row])
    own = ("id", "task", "repeat", "outcome", "basis", *USAGE)
    return {
        "page": reverse("transcript", args=[results.value("experiment", row), number]),
        "number": number,
        **{name: results.value(name, row) for name in own},
        "model": factors.get("model"),
        "condition": factors.get("condition"),
        "factors": factors,
        **{name: results.value(name, row) for name in ("claimed", "disagrees")},
        "checks": {name: mark.outcome for name, mark in results.marks.at(row).items()},
        "observed": [name for name, mark in results.marks.at(row).items() if mark.observe],
        "scores": results.scores.at(row),
    }


def evidence(results: Results, rows: list[int]) -> dict[int, dict[str, str]]:
    """By row and check, what the rule found."""
    row_of = dict(zip(results.pks[rows].tolist(), rows, strict=True))
    return {
        row_of[pk]: {name: found.detail for name, found in kept.checks.items()}
        for pk, kept in verdicts.evidence(results.run_ids, list(row_of)).items()
    }


def _sort_keys(results: Results, name: str) -> Floats:
    if name in (*USAGE, "claimed"):
        return results.numbers(name)
    if name in results.scores.names and name not in results.groupable:
        return results.score(name)
    levels = results.levels(name)
    rank = np.argsort(sorted(range(len(levels.names)), key=lambda i: _natural(levels.names[i])))
    return np.append(rank, np.nan)[levels.codes]


def _natural(name: str) -> str:
    """Sorts "task 2" before "task 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())
