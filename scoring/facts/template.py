"""The prompt's template: the sentences that every task is given, whose values are no facts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from scoring.records import Chain
from scoring.rules.edits import Span
from scoring.score import acting_stages
from scoring.survival import supplied

Template = frozenset[str]

_BREAK = re.compile(r"[.!?:](?:\s+|\Z)|[\n。！？：]\s*")
_NEARLY_ALL = 0.9
_LONGEST = 200_000


def template_of(chains: Iterable[Chain]) -> Template:
    """What nearly all tasks share, over the whole sample or under one level of a factor.

    One task alone shows nothing to be a template, and nor do tasks that have the same text.
    """
    groups: dict[object, dict[str, set[str]]] = defaultdict(dict)
    for chain in chains:
        stages = acting_stages(chain)[:1]
        given = [text for stage in stages for _, field, text in supplied(stage) if "." not in field]
        if not (text := "\n".join(given)[:_LONGEST]):
            continue
        found = {sentence for sentence, _ in sentences(text)}
        levels = [(name, str(level)) for name, level in chain.all_factors().items()]
        # With no task named, only the chains of one cell surely differ by task.
        for group in (tuple(levels), *((None, *levels) if chain.task else ())):
            groups[group].setdefault(chain.task or text, set()).update(found)
    template: set[str] = set()
    for tasks in groups.values():
        distinct = set(map(frozenset, tasks.values()))
        counts = Counter(sentence for task in distinct for sentence in task)
        least = max(2, _NEARLY_ALL * len(distinct))
        template.update(sentence for sentence, count in counts.items() if count >= least)
    return frozenset(template)


def sentences(text: str) -> Iterator[tuple[str, Span]]:
    start = 0
    for end in (*(found.end() for found in _BREAK.finditer(text)), len(text)):
        if sentence := text[start:end].strip():
            yield sentence, (start, end)
        start = end
