"""What a record says of how its run ended: a verdict, listed checks, or a crash."""

import re
from dataclasses import dataclass
from typing import Any

from handoff.readers.mapping.columns import Column, columns_of, words_of
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.expressions import literal
from scoring.values import as_verdict

# Odds from which a verdict is taken, and from which it is asked about.
LIKELY, POSSIBLE = 2.0, 1.4
_NEGATIONS = {"not", "partial", "partially", "non", "no", "almost", "mostly"}
_ABOUT_SOMETHING_ELSE = (
    *("parse", "parsed", "format", "compile", "api", "gate", "count", "n", "num", "total", "at"),
    *("index", "idx", "option", "choice", "letter", "threshold", "early", "changed", "has"),
)
_BROKE = re.compile(r"time.?d?.?out|rate.?limit|\bapi\b|\b(429|50\d)\b|connection|overload", re.I)


@dataclass(frozen=True)
class Claim:
    """One way to read a stored verdict. `column` holds True, False or None."""

    column: Column
    odds: float


def claims_among(columns: list[Column]) -> list[Claim]:
    """Likeliest first. Fields that no record has together are one verdict under two names."""
    claims = sorted(filter(None, map(_claim, columns)), key=lambda claim: -claim.odds)
    if not claims or claims[0].column.filled > 0.95:
        return claims
    first, *others = claims
    for other in (claim for claim in others if claim.odds + 1.5 >= LIKELY):
        pairs = list(zip(first.column.values, other.column.values, strict=True))
        if sum(own is None and theirs is not None for own, theirs in pairs) * 10 > len(pairs):
            both = f"not_null({first.column.expression}, {other.column.expression})"
            values = [theirs if own is None else own for own, theirs in pairs]
            first = Claim(Column(both, first.column.path, values), max(first.odds, LIKELY))
    return [first, *(claim for claim in claims if claim is not first)]


def last_items(holder: Column) -> list[Column]:
    """Where each round has a verdict, the last one's is the run's."""
    lasts = [value[-1] if isinstance(value, list) and value else None for value in holder.values]
    inner = columns_of(lasts, f"{holder.expression}[-1]")
    return [Column(c.expression, ("last", *c.path), c.values) for c in inner if c.is_label]


def _claim(column: Column) -> Claim | None:
    if not column.is_label or not column.path or not 0 < len(column.levels) <= 12:
        return None
    if v.named(column, _ABOUT_SOMETHING_ELSE, v.GOLD, v.CONDITION) or v.says(column, v.CHECKS):
        return None
    words = {level: set(words_of(level)) for level in column.levels}
    passes = [x for x, said in words.items() if said & {*v.PASS_WORDS} and not said & _NEGATIONS]
    passes = [x for x in passes if not words[x] & {*v.FAIL_WORDS}]
    spelled = bool(passes) and any(said & {*v.FAIL_WORDS} for said in words.values())
    odds = _name_odds(column) + (2.7 if column.is_verdict else 2.2) * spelled
    if column.is_verdict:
        # A right answer that happens to be 0 or 1, or yes or no, is no verdict.
        odds -= 3 * (column.kind != "boolean" and words_of(column.path[-1])[-1:] == ("answer",))
        reading = {level: as_verdict(level, "") for level in column.levels}
        expression = column.expression
    elif passes and (spelled or odds >= 1) and not v.named(column, v.OUTPUT):
        reading = {level: level in passes for level in column.levels}
        expression = f"one_of({column.expression}, {v.listed(sorted(passes))})"
        odds -= 0.2
    elif v.is_text(column) and odds >= LIKELY and 1 < len(column.levels) < 4:
        # It is called a verdict, in words that are not known. The commonest is a guess at a pass.
        passing = max(sorted(column.levels), key=column.labels.count)
        reading = {level: level == passing for level in column.levels}
        expression, odds = f"one_of({column.expression}, {v.listed([passing])})", POSSIBLE
    else:
        return None
    values = [None if label is None else reading[label] for label in column.labels]
    if len(set(reading.values())) < 2 and len(column.present) > 7:
        odds -= 0.5 if v.named(column, v.VERDICT) else 1.5
    return Claim(Column(expression, column.path, values), odds - (column.filled < 0.5))


def _name_odds(column: Column) -> float:
    known = (*v.VERDICT, *v.LESSER_VERDICT, *v.GRADE)
    if v.named(column, v.VERDICT):
        odds = 3.2 if v.named(column, v.PASSED) else 2.9
    elif v.named(column, v.LESSER_VERDICT):
        odds = 2.6
    elif v.named(column, v.GRADE):
        odds = 2.0 if v.named(column, v.RESULT) else 1.0
    else:
        odds = 1.5 * v.says(column, v.VERDICT, v.LESSER_VERDICT)
    others = column.name_words - {*known, *v.LAST, "is", "was", "exact", "answer", "task", "all"}
    early = v.says(column, (*v.FIRST, "before", "pre", "baseline"))
    number = max((int(w) for w in column.words if w.isdecimal() and len(w) < 3), default=0)
    is_later = v.says(column, ("final", "after", "post", "revised", "refined", "corrected"))
    late = (is_later and not early) - 0.4 * (column.path[0] == "last")
    return odds - 0.3 * min(len(others), 2) - 0.6 * early + late + 0.01 * number


def error_of(columns: list[Column], results: list[Column]) -> Column | None:
    """A field marks a crash if its runs lack a text or verdict, or it speaks of the service.

    One that holds a failed test's message does neither: such a run failed, and did not break.
    """
    shallow = [
        column for column in columns if len(column.path) == 1 and "(" not in column.expression
    ]
    marks = []
    for column in shallow:
        beside = ("message", "msg", "api", "run", "is", "has")
        if v.best([column], v.ERROR, lambda c: not v.is_number(c), beside):
            said = [
                x if str(x).lower() not in ("false", "", "none") else None for x in column.values
            ]
            marks.append(Column(column.expression, column.path, said))
        elif v.is_text(column) and v.named(
            column, ("status", "state", "bucket", "outcome", "result")
        ):
            broken = sorted(x for x in column.levels if len(x) < 30 and v.has(x, v.BROKEN))
            expression = f"one_of({column.expression}, {v.listed(broken)}) && {column.expression}"
            said = [label if label in broken else None for label in column.labels]
            marks += [Column(expression, column.path, said)] if broken else []
    crashes = [mark for mark in marks if _marks_crashes(mark, results)]
    if len(crashes) < 2:
        return next(iter(crashes), None)
    values = [
        next(filter(None, row), None) for row in zip(*(c.values for c in crashes), strict=True)
    ]
    return Column(" || ".join(f"({mark.expression})" for mark in crashes), ("error",), values)


def _marks_crashes(mark: Column, results: list[Column]) -> bool:
    rows = [row for row, value in enumerate(mark.values) if value]
    signs = sum(
        bool(_BROKE.search(str(mark.values[row])[:300].replace("_", " ")))
        or any(column.values[row] in (None, "", []) for column in results)
        for row in rows
    )
    return signs * 2 >= len(rows) or not results


def listed_checks(columns: list[Column]) -> list[dict[str, Any]]:
    """Checks that the record lists: verdicts by name, results in a list, or facts to carry."""
    checks: list[dict[str, Any]] = []
    for column in columns:
        if not v.named(column, v.CHECKS, v.FACTS) or v.says(column, v.COUNT) or column.is_scalar:
            continue
        each, keyed = {"each": column.expression}, column.kind == "object"
        members, inner = column.inner, columns_of(column.items)
        verdict = v.best(inner, (*v.VERDICT, *v.LESSER_VERDICT, *v.GRADE), lambda c: c.is_verdict)
        expected = v.best(inner, (*v.KEY, "value"), lambda c: c.is_scalar, beside=("value",))
        name = v.best(
            inner, ("name", "check", "fact", *v.NUMBER, "criterion"), lambda c: c.is_scalar
        )
        # A list such as facts_kept is an outcome: it is not what was to be carried.
        wanted = column.name_words <= {*v.FACTS, *v.KEY, "key"}
        carried = {"rule": {"type": "contains"}, "carried": True}
        if keyed and members.is_verdict and not (wanted and v.is_number(members)):
            checks.append(each | {"claimed": "@"})
        elif wanted and members.is_label:
            named = {} if keyed else {"name_from": f"concat(' ', {literal('fact')}, position())"}
            checks.append(each | named | carried | {"expected": "@"})
        elif verdict or (wanted and expected):
            rule = carried | v.expressions(expected=expected) if wanted and expected else {}
            checks.append(each | v.expressions(name_from=name, claimed=verdict) | rule)
    return checks[:10]
