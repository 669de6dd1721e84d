"""Comparisons in plain words. The results are plain text, to be escaped like any other."""

from collections.abc import Callable, Sequence
from functools import partial

from scoring.statistics.comparison import Comparison, TestName
from scoring.statistics.distributions import ALPHA
from scoring.statistics.significance import FEWEST_FLIPS

_TESTS: dict[TestName, str] = {
    "mcnemar": "McNemar's exact test",
    "sign-flip": "a sign-flip test on the tasks' differences",
    "fisher": "Fisher's exact test",
    "permutation": "a permutation test",
}


def format_p(p: float | None) -> str:
    """A p-value as "p = 0.021" or "p < 0.001"; never rounded across the 0.05 line."""
    if p is None:
        return "no p-value"
    if p < 0.001:
        return "p < 0.001"
    if p < ALPHA:
        return f"p = {min(p, ALPHA - 0.001):.3f}"
    return f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def describe(
    comparison: Comparison,
    a: str,
    b: str,
    *,
    p_holm: float | None,
    score: str | None = None,
    amount: Callable[[float], str] | None = None,
) -> str:
    """The finding. Holm's value, where there is one, decides whether it is called clear.

    `amount` writes the size of a gap, for a score that has a unit.
    """
    amount = amount or partial(amount_of, binary=comparison.binary)
    p, difference = comparison.p, comparison.difference
    if p is None or difference is None:
        empty = [name for name, n in ((a, comparison.n_a), (b, comparison.n_b)) if not n]
        verb = "has" if len(empty) == 1 else "have"
        return f"{a} and {b} cannot be compared: {' and '.join(empty)} {verb} no scored chains."

    evidence = format_p(p)
    if p_holm is not None and format_p(p_holm) != evidence:
        evidence += f" (Holm {format_p(p_holm)})"
    gap = _gap(comparison, amount(abs(difference)), a, b, score)
    finding = f"{gap} {_basis(comparison)}, {evidence}."
    if comparison.is_open:
        # A failed rule decides a chain while its other checks are open, and a passed one does not.
        all_fail = comparison.mean_a == comparison.mean_b == 0
        known = "Only failures are known so far." if all_fail else f"Of the scored alone, {finding}"
        return f"No order can be given while chains are unscored. {known}"
    if (p if p_holm is None else p_holm) < ALPHA:
        return finding
    lead = "No clear difference"
    if p < ALPHA:
        lead += " once the other comparisons are allowed for"
    reach = _reach(comparison, amount, alone=p_holm is not None and p_holm > p)
    return f"{lead}: {finding} {reach}"


def caveats(comparison: Comparison) -> list[str]:
    """What a reader must know before trusting the finding, a sentence each."""
    notes = []
    if comparison.is_open:
        least, most = (f"{(gap or 0) * 100:+.1f}" for gap in (comparison.least, comparison.most))
        notes.append(
            f"With {comparison.unscored:,} unscored, the difference could be anything from "
            f"{least.replace('-', '−')} to {most.replace('-', '−')} points."
        )
    if count := comparison.left_out:
        notes.append(f"{_left_out(count, 'task')}, with no matching scored chain on one side.")
    if count := comparison.unmatched:
        notes.append(
            f"{_left_out(count, 'chain')} of the shared tasks, with no scored chain at the same "
            "settings on the other side."
        )
    if comparison.single_task:
        notes.append(
            "Unpaired: there is one task, or none is recorded, so each chain counts on its own "
            "and the result holds for this task alone."
        )
    elif comparison.test and not comparison.paired:
        notes.append("Unpaired: the two sides share no task, so the gap may come from the tasks.")
    if names := comparison.overlapping:
        notes.append(
            f"The two sides have different mixes of {joined(names)}. Filter to a level that both "
            "have, to compare like with like."
        )
    if names := tuple(n for n in comparison.confounded if n not in comparison.overlapping):
        verb = "changes" if len(names) == 1 else "change"
        notes.append(f"The effect cannot be told apart from {joined(names)}, which {verb} with it.")
    return notes


def too_many(comparisons: Sequence[Comparison], tests: int) -> str:
    """A caveat where Holm's bar for this many tests is past what even a clean sweep would give."""
    tested = [comparison for comparison in comparisons if comparison.p is not None]
    if not tested or not all(comparison.paired for comparison in tested):
        return ""
    tasks = max(comparison.pairs for comparison in tested)
    if tasks < FEWEST_FLIPS or tests * 2.0 ** (1 - tasks) < ALPHA:
        return ""
    return (
        f"On {tasks} tasks, no gap of any size can be clear among {tests:,} comparisons. "
        "Run more tasks, or compare only the pairs that you set out to test."
    )


def methods(comparisons: Sequence[Comparison]) -> list[str]:
    """A sentence for each kind of test that ran."""
    return list(dict.fromkeys(_method(c, c.test) for c in comparisons if c.test))


def _method(comparison: Comparison, test: TestName) -> str:
    if comparison.paired:
        design = "Paired on the tasks that both sides ran"
        interval = "Bonett and Price's" if comparison.binary else "Student's"
    else:
        design = "Unpaired, as the sides share no task"
        if comparison.single_task:
            design = "Unpaired, with each chain as a unit, as there is one task or none"
        interval = "Newcombe's" if comparison.binary else "Welch's"
    return f"{design}: {_TESTS[test]}, with {interval} interval."


def _gap(comparison: Comparison, size: str, a: str, b: str, score: str | None) -> str:
    difference = comparison.difference
    if comparison.binary:
        verb = f"passes {score}" if score else "passes"
        if not difference:
            return f"{b} {verb} as often as {a}"
        return f"{b} {verb} {size} {'more' if difference > 0 else 'fewer'} than {a}"
    subject = f" in {score}" if score else ""
    if not difference:
        return f"{b} averages as much as {a}{subject}"
    return f"{b} scores {size} {'higher' if difference > 0 else 'lower'} than {a}{subject}"


def _basis(comparison: Comparison) -> str:
    if not comparison.paired:
        return f"over {comparison.n_b:,} and {comparison.n_a:,} unpaired chains"
    if comparison.pairs == 1:
        return "on the one task they share"
    return f"on the same {comparison.pairs:,} tasks"


def _reach(comparison: Comparison, amount: Callable[[float], str], *, alone: bool) -> str:
    """What these data could have shown, so that "not clear" is not read as "no difference"."""
    if comparison.detectable is not None:
        size = amount(comparison.detectable)
        where = " in a comparison made alone" if alone else ""
        return f"The smallest gap that could have shown{where} is about {size}."
    if comparison.paired and comparison.pairs < FEWEST_FLIPS:
        return f"No gap of any size can show on fewer than {FEWEST_FLIPS} tasks."
    if comparison.paired and not comparison.a_only and not comparison.b_only:
        return "No task's score moved, so there is no spread to judge a gap by."
    return "These results are too few, or vary too little, for a gap to show."


def joined(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def amount_of(size: float, binary: bool) -> str:
    """The size of a gap: in points between rates, or else as a plain number."""
    if not binary:
        return f"{size:,.0f}" if size >= 100 else f"{size:.3g}"
    points = f"{size * 100:.1f}".removesuffix(".0")
    if points == "0":
        return "under 0.1 points"
    return "1 point" if points == "1" else f"{points} points"


def _left_out(count: int, noun: str) -> str:
    return f"1 {noun} was left out" if count == 1 else f"{count:,} {noun}s were left out"
