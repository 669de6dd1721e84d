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
    groups: dict[object, list[tuple[int, str]]] = defaultdict(list)
    prompts: list[frozenset[str]] = []
    for chain in chains:
        stages = acting_stages(chain)[:1]
        given = [text for stage in stages for _, field, text in supplied(stage) if "." not in field]
        text = "\n".join(given)[:_LONGEST]
        levels = [(name, str(level)) for name, level in chain.all_factors().items()]
        # With no task named, only the chains of one cell surely differ by task.
        for group in (tuple(levels), *((None, *levels) if chain.task else ())) if text else ():
            groups[group].append((len(prompts), chain.task or text))
        prompts.append(frozenset(sentence for sentence, _ in sentences(text)))
    shared_by: dict[str, set[int]] = defaultdict(set)
    for members in groups.values():
        for sentence in _shared([(task, prompts[index]) for index, task in members]):
            shared_by[sentence].update(index for index, _ in members)
    # Two tasks of a small group can share a sentence by chance. Then most that have it are outside.
    counts = Counter(sentence for prompt in prompts for sentence in prompt)
    return frozenset(each for each, within in shared_by.items() if 2 * len(within) > counts[each])


def _shared(prompts: list[tuple[str, frozenset[str]]]) -> list[str]:
    tasks: dict[str, frozenset[str]] = defaultdict(frozenset)
    for task, prompt in prompts:
        tasks[task] |= prompt
    distinct = set(tasks.values())
    counts = Counter(sentence for task in distinct for sentence in task)
    least = max(2, _NEARLY_ALL * len(distinct))
    return [sentence for sentence, count in counts.items() if count >= least]


def sentences(text: str) -> Iterator[tuple[str, Span]]:
    start = 0
    for end in (*(found.end() for found in _BREAK.finditer(text)), len(text)):
        if sentence := text[start:end].strip():
            yield sentence, (start, end)
        start = end
