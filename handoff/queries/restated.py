"""Factors that only say again what the compared one says, and so are no rival cause."""

from collections.abc import Sequence

from handoff.queries.kept import kept
from handoff.queries.results import Results
from scoring.statistics.terms import MAX_FACTORS, crossed, follows_from, one_of_each
from scoring.statistics.units import renumber


@kept
def restating(results: Results, by: str, others: Sequence[str]) -> set[str]:
    """Those of `others` that combine `by` with more of them, are its parts, or spell it out.

    It is judged on all the chains: under a filter, a combination may look like a mere twin.
    """
    names = [name for name in (by, *others[: 5 * MAX_FACTORS]) if name != "experiment"]
    if by not in names or by not in results.factor_names or len(names) < 2:
        return set()
    rows = one_of_each(renumber(results.factors.codes.astype(int))[0])
    codes = {name: results.levels(name).codes[rows] for name in names}

    def tells(name: str, other: str) -> bool:
        return follows_from(codes[other], codes[name])

    def parts_of(whole: str) -> list[str]:
        parts = [name for name in names if tells(whole, name) and not tells(name, whole)]
        cells, _ = crossed((codes[part] for part in parts), len(rows))
        return parts if follows_from(codes[whole], cells) else []

    def spells(long: str, short: str) -> bool:
        """As "budget-50" and "budget-100" do 50 and 100: all else in the names is the same."""
        texts = (map(results.levels(n).name, codes[n].tolist()) for n in (long, short))
        pairs = set(zip(*texts, strict=True))
        text, level = min(pairs)
        around = (
            (text[:at], text[at + len(level) :])
            for at in range(len(text))
            if text.startswith(level, at)
        )
        return any(all(a == start + b + end for a, b in pairs) for start, end in around)

    # That two conditions were run on different models is always worth a warning.
    found = set(parts_of(by)) - {"model"}
    for name in names[1:]:
        if tells(name, by) and (spells(name, by) or spells(by, name) or by in parts_of(name)):
            found.add(name)
    return found
