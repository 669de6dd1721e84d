"""Guesses what a record says of its run: verdict, checks, scores, usage and errors."""

from collections import Counter
from typing import Any

from handoff.readers.mapping.columns import Column, columns_of
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.expressions import literal
from scoring.values import InvalidValue, as_count

_MAX_SCORES = 12
_ANSWER_MARKS = ("Answer:", "####", "=")
_USAGE_WORDS = ("token", "tokens", "used", "count", "n", "num")
_TIME_WORDS = ("ms", "s", "sec", "secs", "seconds", "millis", "total", "wall", "execution")


def verdict_field(columns: list[Column]) -> Column | None:
    fitting = [c for c in columns if not v.says(c, (*v.CHECKS, *v.COUNT, "parse", "at"))]
    named = v.best(fitting, v.VERDICT, lambda column: column.is_verdict)
    words = {"pass", "fail", "passed", "correct", "incorrect"}
    spelled = (c for c in fitting if c.is_verdict and words & {x.lower() for x in c.levels})
    return named or next(spelled, None)


def error_expression(columns: list[Column]) -> str | None:
    shallow = [column for column in columns if len(column.path) == 1]
    error = v.best(shallow, v.ERROR, lambda c: not v.is_number(c), ("message", "msg", "api", "run"))
    if error:
        return error.expression
    status = v.best(shallow, ("status", "state"), v.is_label, beside=("run",))
    broken = sorted(x for x in status.levels if x.lower() in v.BROKEN) if status else []
    if not status or not broken:
        return None
    names = ", ".join(map(literal, broken))
    return f"contains([{names}], {status.expression}) && {status.expression}"


def score_fields(columns: list[Column]) -> dict[str, str]:
    scores = [
        column
        for column in columns
        if v.is_number(column) and v.says(column, v.SCORE)
        if not v.says(column, (*v.COUNT, *v.ID, *v.DURATION, "cost", "threshold", "config"))
    ][:_MAX_SCORES]
    uses = Counter(column.path[-1] for column in scores)
    return {c.path[-1] if uses[c.path[-1]] == 1 else ".".join(c.path): c.expression for c in scores}


def usage_fields(columns: list[Column]) -> dict[str, str]:
    counts = [c for c in columns if v.says(c, ("tokens", "token", "usage")) and _is_count(c)]
    counts = [column for column in counts if not v.says(column, ("max", "limit", "budget"))]
    tokens_in = v.best(counts, ("input", "prompt", "in"), v.is_number)
    tokens_out = v.best(counts, ("output", "completion", "out"), v.is_number)
    split = tokens_in or tokens_out
    usage = v.expressions(
        tokens_in=tokens_in,
        tokens_out=tokens_out,
        tokens_total=None if split else v.best(counts, ("total", "tokens"), v.is_number),
        cost=v.best(columns, ("cost", "usd"), v.is_number),
    )
    # A duration is only taken where its name gives the unit.
    timed = [column for column in columns if v.is_number(column) and v.says(column, v.DURATION)]
    if latency := v.best(timed, ("ms", "millis"), v.is_number):
        usage["latency_ms"] = latency.expression
    elif latency := v.best(timed, ("seconds", "secs", "sec", "s"), v.is_number):
        usage["latency_ms"] = f"multiply({latency.expression}, `1000`)"
    return usage


def total_usage(columns: list[Column]) -> dict[str, str]:
    """Totals that the record states, or the sum over an object with each agent's tokens."""
    plain = {*_USAGE_WORDS, *_TIME_WORDS, *v.DURATION, "usage", "cost", "usd", "estimated"}
    plain |= {"input", "output", "prompt", "completion", "in", "out"}
    usage = usage_fields([column for column in columns if column.words <= plain])
    parts = [usage.pop(key) for key in ("tokens_in", "tokens_out", "tokens_total") if key in usage]
    if len(parts) == 1:
        return usage | {"tokens": parts[0]}
    if parts:
        return usage | {"tokens": f"sum([{', '.join(f'to_number({part})' for part in parts)}])"}
    for holder in columns:
        if holder.kind == "object" and holder.words <= {"usage", "tokens", "token"}:
            agents = [
                x for value in holder.present if isinstance(value, dict) for x in value.values()
            ]
            each = usage_fields(columns_of(agents))
            if parts := [value for key, value in each.items() if key.startswith("tokens")]:
                return usage | {"tokens": f"sum({holder.expression}.*.[{', '.join(parts)}][])"}
    return usage


def listed_checks(columns: list[Column]) -> list[dict[str, Any]]:
    """Checks that the record lists: verdicts by name, results in a list, or facts to carry."""
    checks: list[dict[str, Any]] = []
    for column in columns:
        each = {"each": column.expression}
        keyed = [x for value in column.present if isinstance(value, dict) for x in value.values()]
        members = Column("@", (), keyed or column.items)
        graded = ("scores", "grades") if members.kind == "boolean" else ()
        if column.name_words.isdisjoint((*v.CHECKS, *v.FACTS, *graded)) or v.says(column, v.COUNT):
            continue
        inner = columns_of(members.values)
        verdict = v.best(inner, v.CHECK_VERDICT, lambda c: c.is_verdict)
        expected = v.best(inner, (*v.EXPECTED, "value"), lambda c: c.is_scalar, beside=("value",))
        name = v.best(inner, ("name", "check", "fact", *v.ID, "criterion"), lambda c: c.is_scalar)
        # A list such as facts_kept is an outcome: it is not what was to be carried.
        wanted = column.name_words <= {*v.FACTS, *v.EXPECTED, "key"}
        carried = {"rule": {"type": "contains"}, "carried": True}
        if keyed and members.is_verdict and not (wanted and v.is_number(members)):
            checks.append(each | {"claimed": "@"})
        elif wanted and members.is_scalar:
            named = {} if keyed else {"name_from": "concat(' ', 'fact', position())"}
            checks.append(each | named | carried | {"expected": "@"})
        elif verdict or (wanted and expected):
            rule = carried | v.expressions(expected=expected) if wanted and expected else {}
            checks.append(each | v.expressions(name_from=name, claimed=verdict) | rule)
    return checks[:10]


def expected_field(columns: list[Column], answer: Column | None) -> Column | None:
    """The right answer: a short value that is no verdict."""
    beside = ("answer", "ground", "value", "output", "result", "final", "number")
    fitting = [c for c in columns if v.is_label(c) and c is not answer]
    named = v.best(fitting, v.EXPECTED[:-2], v.is_label, beside)
    return named or v.best(fitting, ("correct", "true"), lambda c: "answer" in c.words, beside)


def rules_for(expected: Column) -> list[dict[str, str]]:
    """The usual ways of holding a text to such an answer, most common first."""
    if v.is_number(expected):
        anywhere = [{"type": "number", "pick": pick} for pick in ("last", "first", "any")]
        marked = [{"type": "number", "pick": "first", "after": mark} for mark in _ANSWER_MARKS]
        return anywhere + marked
    return [{"type": "contains"}, {"type": "equals"}]


def _is_count(column: Column) -> bool:
    try:
        return v.is_number(column) and sum(as_count(x, "") or 0 for x in column.present) > 0
    except InvalidValue:
        return False
