"""The fate of a fault: where a baseline passes, the outcome crossed with a recorded field."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, get_args

import numpy as np

from handoff.errors import BadQuery
from handoff.models import Verdict
from handoff.queries import measures
from handoff.queries.comparisons import compare_pairs, matched_on
from handoff.queries.groups import Group, group_by
from handoff.queries.kept import kept
from handoff.queries.results import Levels, Results, is_derived
from handoff.store import sql
from scoring.statistics.units import Codes, occurring
from scoring.values import as_name
from scoring.verdicts import CheckOutcome

MAX_VALUES = 30
MAX_FIELDS = 300
MAX_VALUE_LENGTH = 200
_MAX_DEPTH = 4
_BATCH = 5_000
# These name a chain, or hold a track's whole run, rather than describe how it went.
_NOT_FIELDS = ("id", "task", "model", "condition", "total_usage", "track_run")


@dataclass(frozen=True)
class Fate:
    """One level's chains on the `tasks` that the baseline passes, by the value of the field."""

    level: str
    tasks: int
    by_value: dict[str, Group]


def fates(results: Results, rows: Codes, by: str, baseline: str, field: str | None) -> list[Fate]:
    """A chain counts if every scored baseline run of its task, at its other settings, passes."""
    values = _field(results, field)
    members = {group.levels[by]: group.rows for group in group_by(results, rows, [by])}
    reference = members.pop(baseline)
    factors = matched_on(results, rows, by)
    found = []
    pairs = [(baseline, b) for b in members]
    for finding in compare_pairs(results, rows, by, pairs, measures.outcome(results)):
        own = members[finding.b]
        matched = [name for name in factors if name not in finding.comparison.confounded]
        cells = results.cells(np.concatenate((reference, own)), matched)
        there, here = cells[: reference.size], cells[reference.size :]
        passed, failed = (there[results.passed[reference] == verdict] for verdict in (1, 0))
        counted = own[(here >= 0) & np.isin(here, passed) & ~np.isin(here, failed)]
        by_value = {
            values.name(code): Group(results, counted[values.codes[counted] == code], {})
            for code in values.present(counted)
        }
        found.append(Fate(finding.b, occurring(results.tasks[counted]).size, by_value))
    return found


def field_names(results: Results, rows: Codes) -> list[str]:
    """The fields that vary among the rows: the chains' own, nested ones, factors, checks."""
    names = [name for name, levels in _fields(results).items() if np.ptp(levels.codes[rows])]
    checks = results.marks.names_in(rows)[:MAX_FIELDS]
    names.sort(key=lambda name: (name == "repeat", "." in name))
    names += [name for name in results.varying(rows) if _has_few_levels(results, name)]
    return list(dict.fromkeys(names)) + [f"checks.{name}" for name in checks if len(checks) > 1]


def _field(results: Results, name: str | None) -> Levels:
    if not name:
        return Levels(np.full(len(results), -1), [], [])
    if name in results.factor_names and _has_few_levels(results, name):
        return results.levels(name)
    if name in (fields := _fields(results)):
        return fields[name]
    if name.startswith("checks.") and (check := name[len("checks.") :]) in results.marks.names:
        outcomes = get_args(CheckOutcome)
        codes = results.marks.column(check, lambda mark: outcomes.index(mark.outcome))
        return Levels.of(np.nan_to_num(codes, nan=-1).astype(np.intp), outcomes)
    known = ", ".join(field_names(results, results.everything)[:20]) or "none"
    raise BadQuery(
        f"No field “{name}” is recorded with at most {MAX_VALUES} short values. "
        f"The fields are: {known}."
    )


def _has_few_levels(results: Results, factor: str) -> bool:
    return not is_derived(factor) and len(results.levels(factor).names) <= MAX_VALUES


@kept
def _fields(results: Results) -> dict[str, Levels]:
    """Every field with few enough values to tabulate, read once for as long as `results` lives."""
    seen: dict[str, dict[Any, int]] = defaultdict(dict)
    codes: dict[str, Codes] = defaultdict(lambda: np.full(len(results), -1, np.int8))
    unfit: set[str] = set()
    for row, details in enumerate(_details(results)):
        for name, value in _flattened(details):
            if name in unfit or (name not in seen and len(seen) >= MAX_FIELDS):
                continue
            values = seen[name]
            # The type keeps true apart from 1.
            code = values.setdefault((type(value), value), len(values))
            codes[name][row] = code
            if code >= MAX_VALUES or (isinstance(value, str) and len(value) > MAX_VALUE_LENGTH):
                unfit.add(name)
                del seen[name], codes[name]
    return {name: Levels.of(codes[name], [as_name(v) for _, v in seen[name]]) for name in seen}


def _details(results: Results) -> Iterator[dict[str, Any]]:
    """Each chain's details, in the order of the rows."""
    pks = iter(results.pks.tolist())
    while batch := list(islice(pks, _BATCH)):
        verdicts = Verdict.objects.filter(
            run_id__in=results.run_ids, chain_id__gte=batch[0], chain_id__lte=batch[-1]
        )
        texts = dict(sql.fetch(verdicts, "chain_id", "chain__details"))
        for pk in batch:
            details = json.loads(texts.get(pk, "{}"))
            yield {name: value for name, value in details.items() if name not in _NOT_FIELDS}


def _flattened(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            if prefix.count(".") < _MAX_DEPTH:
                yield from _flattened(value, f"{prefix}{name}.")
        elif value is not None and not isinstance(value, list):
            yield prefix + name, value
