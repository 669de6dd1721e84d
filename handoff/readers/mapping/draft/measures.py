"""A run's numbers: graded scores, and what it used."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from operator import itemgetter

from handoff.readers.mapping.columns import Column, columns_of, words_of
from handoff.readers.mapping.draft import vocabulary as v
from scoring.values import as_count, as_number

_MAX_SCORES = 30
_ENOUGH = 6
_USAGE_WORDS = ("token", "tokens", "used", "count", "n", "num", "usage", "cost", "usd", "estimated")
_TIME_WORDS = ("s", "sec", "secs", "millis", "total", "wall", "execution")
_STAGE_NUMBER = re.compile(rf"[-_. ]*(?<![a-z])(?:{'|'.join(v.STAGE)})?[-_ ]?\d+[-_. ]*|\d+", re.I)
_NO_MEASURE = (
    *(*v.ID, *v.GOLD, *v.REPEAT, "timestamp", "ts", "threshold", "config", "max"),
    *("temperature", "number", "date", "version", "port"),
)


def score_fields(columns: list[Column], taken: Collection[Column]) -> dict[str, str]:
    """What is called a score comes first, then other measures; counts only where those are few."""
    ranked: dict[int, list[Column]] = {0: [], 1: [], 2: []}
    for column in map(_last_of_list, columns):
        rank = None if column in taken else _rank(column)
        if rank is not None:
            ranked[rank].append(column)
    ranked[0].sort(
        key=lambda column: (
            column.expression.endswith("]") - v.named(column, ("combined", "overall", "final"))
        )
    )
    ranked = {rank: _latest_first(each) for rank, each in ranked.items()}
    scores = [*ranked[0], *ranked[1]]
    often = Counter(column.path[-1] for column in scores)
    scores = [c for n, c in enumerate(scores) if n < _ENOUGH or often[c.path[-1]] < 4]
    scores = [*scores, *ranked[2][: max(_ENOUGH - len(scores), 0)]][:_MAX_SCORES]
    # One of several like fields keeps its whole path, even where the others were left out.
    uses = Counter(column.path[-1] for each in ranked.values() for column in each)
    return {
        c.path[-1] if uses[c.path[-1]] == 1 and len(c.path[-1]) > 1 else ".".join(c.path): _read(c)
        for c in scores
    }


def is_score(column: Column) -> bool:
    return v.says(column, v.SCORE) or any(word.endswith("score") for word in column.words)


def without_number(name: str) -> str:
    """hop2_bleu and bleu_2 are both bleu."""
    return _STAGE_NUMBER.sub("_", name, count=1).strip("_-. ")


def _latest_first(columns: list[Column]) -> list[Column]:
    """Of a score that is given for each of several stages, the last stands for the run."""
    numbers: dict[str, list[int]] = defaultdict(list)
    marks = []
    for column in columns:
        found = re.search(r"\d{1,9}", name := ".".join(column.path))
        marks.append((name.replace(found[0], "#", 1), int(found[0])) if found else (name, 0))
        numbers[marks[-1][0]].append(marks[-1][1])
    early = [len(numbers[name]) > 2 and number < max(numbers[name]) for name, number in marks]
    return [column for _, column in sorted(zip(early, columns, strict=True), key=itemgetter(0))]


def _rank(column: Column) -> int | None:
    if column.kind not in ("number", "boolean") or not column.path:
        return None
    is_graded = is_score(column) or (v.says(column, v.VERDICT) and v.is_number(column))
    if (v.named(column, _NO_MEASURE) and not v.named(column, v.SCORE)) or "config" in column.words:
        return None
    if column.filled < 0.5 and len(column.path) > 1 and not is_graded:
        return None
    if len(column.levels) < 2 and not (is_graded and v.named(column, v.SCORE)):
        return None
    last = words_of(column.path[-1])[-1:]
    if v.is_number(column) and not {*last}.isdisjoint((*v.ANSWER, *v.OUTPUT)):
        return None
    if v.says(column, v.COUNT, v.DURATION, ("cost", "usage")):
        return None if "usage" in column.words else 2
    return 0 if is_graded else 1


def _last_of_list(column: Column) -> Column:
    """A score given for each hop stands for the run at its last."""
    if column.kind != "list" or not v.says(column, v.SCORE, v.VERDICT):
        return column
    lasts = [value[-1] if isinstance(value, list) and value else None for value in column.values]
    return Column(f"{column.expression}[-1]", column.path, lasts)


def _read(column: Column) -> str:
    """A cell that says "failed" must cost its chain one score, not its place in the table."""
    return column.expression if column.reads_as(as_number) else f"number({column.expression})"


def usage_fields(columns: list[Column]) -> dict[str, str]:
    counts = [c for c in columns if v.says(c, ("tokens", "token", "usage")) and v.is_number(c)]
    counts = [c for c in counts if not v.says(c, ("max", "limit", "budget", "details"))]
    counts = [c for c in counts if c.reads_as(as_count) and c.levels != {"0"}]
    tokens_in = v.best(counts, ("input", "prompt", "in"), v.is_number)
    tokens_out = v.best(counts, ("output", "completion", "out"), v.is_number)
    split = tokens_in or tokens_out
    amounts = [c for c in columns if v.is_number(c) and v.says(c, v.DURATION, ("cost", "usd"))]
    amounts = [column for column in amounts if column.reads_as(as_number)]
    usage = v.expressions(
        tokens_in=tokens_in,
        tokens_out=tokens_out,
        tokens_total=None if split else v.best(counts, ("total", "tokens"), v.is_number),
        cost=v.best(amounts, ("cost", "usd"), v.is_number),
    )
    # A duration is only taken where its name gives the unit.
    if latency := v.best(amounts, ("ms", "millis"), v.is_number):
        usage["latency_ms"] = latency.expression
    elif latency := v.best(amounts, ("seconds", "secs", "sec", "s"), v.is_number):
        usage["latency_ms"] = f"multiply({latency.expression}, `1000`)"
    return usage


def total_usage(columns: list[Column]) -> dict[str, str]:
    """Totals that the record states, or the sum over an object with each agent's tokens."""
    plain = {*_USAGE_WORDS, *_TIME_WORDS, *v.DURATION}
    plain |= {"input", "output", "prompt", "completion", "in", "out"}
    usage = usage_fields([column for column in columns if column.words <= plain])
    parts = [usage.pop(key) for key in ("tokens_in", "tokens_out", "tokens_total") if key in usage]
    if len(parts) == 1:
        return usage | {"tokens": parts[0]}
    if parts:
        return usage | {"tokens": f"sum([{', '.join(f'to_number({part})' for part in parts)}])"}
    for holder in columns:
        if holder.kind == "object" and holder.words <= {"usage", "tokens", "token"}:
            each = usage_fields(columns_of(holder.items))
            if parts := [value for key, value in each.items() if key.startswith("tokens")]:
                return usage | {"tokens": f"sum({holder.expression}.*.[{', '.join(parts)}][])"}
    return usage
