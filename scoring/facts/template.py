"""The prompt's template: the sentences that instruct the first stage, whose values are no facts."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from scoring.facts.instructions import has_facts, is_about_the_text, retells, sets_apart
from scoring.facts.passages import passage
from scoring.facts.sentences import Template, sentences
from scoring.records import Chain, Stage
from scoring.score import acting_stages
from scoring.survival import supplied

_NEARLY_ALL = 0.9
_LONGEST = 200_000
# Of so many outputs that a sentence was given for, this share must retell it. One may be an echo.
_OUTPUTS, _RETELLING, _LONGEST_OUTPUT = 30, 0.15, 20_000


class _Prompt(NamedTuple):
    """A chain's first input, with what came of it."""

    text: str
    sentences: frozenset[str]
    task: str | None
    levels: tuple[tuple[str, str], ...]
    output: str
    # Its sentences that a later stage is given too, and not by the stage before.
    repeated: frozenset[str]


def template_of(chains: Iterable[Chain]) -> Template:
    prompts = [prompt for chain in chains if (prompt := _prompt(chain))]
    # So that the outputs that are read do not depend on the order of the chains.
    prompts.sort(key=lambda each: zlib.crc32(each.output.encode(errors="replace")))
    shared = _shared_by_tasks(prompts)
    template = shared - _source_among(shared, prompts)
    if len({prompt.task for prompt in prompts}) == 1:
        template |= _around_one_source(prompts)
    return frozenset(template)


def _prompt(chain: Chain) -> _Prompt | None:
    stages = acting_stages(chain)
    if not stages or not (text := _input(stages[0])):
        return None
    own = frozenset(sentence for sentence, _ in sentences(text))
    repeated = frozenset(
        sentence
        for before, stage in pairwise(stages[:3])
        for sentence, _ in sentences(_besides(before.speaker.handed_on, _input(stage)))
        if sentence in own
    )
    levels = tuple((name, str(level)) for name, level in chain.all_factors().items())
    output = stages[0].speaker.output[:_LONGEST_OUTPUT]
    return _Prompt(text, own, chain.task, levels, output, repeated)


def _input(stage: Stage) -> str:
    return "\n".join(text for _, field, text in supplied(stage) if "." not in field)[:_LONGEST]


def _besides(handed_on: str, given: str) -> str:
    return given.replace(handed_on.strip(), "\n", 1)


def _shared_by_tasks(prompts: list[_Prompt]) -> set[str]:
    """What nearly all tasks share, over the whole sample or under one level of a factor.

    One task alone shows nothing to be shared, and nor do tasks that have the same text.
    """
    groups: dict[object, list[int]] = defaultdict(list)
    for index, prompt in enumerate(prompts):
        # With no task named, only the chains of one cell surely differ by task.
        for group in (prompt.levels, *((None, *prompt.levels) if prompt.task else ())):
            groups[group].append(index)
    shared_by: dict[str, set[int]] = defaultdict(set)
    for members in groups.values():
        for sentence in _shared([prompts[index] for index in members]):
            shared_by[sentence].update(members)
    # Two tasks of a small group can share a sentence by chance. Then most that have it are outside.
    counts = Counter(sentence for prompt in prompts for sentence in prompt.sentences)
    return {each for each, within in shared_by.items() if 2 * len(within) > counts[each]}


def _shared(prompts: list[_Prompt]) -> list[str]:
    tasks: dict[str, frozenset[str]] = defaultdict(frozenset)
    for prompt in prompts:
        tasks[prompt.task or prompt.text] |= prompt.sentences
    distinct = set(tasks.values())
    counts = Counter(sentence for task in distinct for sentence in task)
    least = max(2, _NEARLY_ALL * len(distinct))
    return [sentence for sentence, count in counts.items() if count >= least]


def _retold(candidates: Iterable[str], prompts: list[_Prompt]) -> set[str]:
    retold = set()
    for sentence in candidates:
        if is_about_the_text(sentence) or sentence.endswith(":"):
            continue
        outputs = [each.output for each in prompts if sentence in each.sentences][:_OUTPUTS]
        if sum(retells(passage(each), sentence) for each in outputs) >= _RETELLING * len(outputs):
            retold.add(sentence)
    return retold


def _source_among(shared: set[str], prompts: list[_Prompt]) -> set[str]:
    """What is retold, and the statements in one passage with the source, which all may drop.

    A line that is quoted from a passage of instructions stays one.
    """
    retold = _retold(shared, prompts)
    unretold = shared - retold
    return {
        sentence
        for text in {prompt.text for prompt in prompts}
        for run in _passages(text, unretold)
        if not shared.issuperset(run) or 3 * len(retold.intersection(run)) >= len(run)
        for sentence in shared.intersection(run)
        if sentence in retold or has_facts(sentence)
    }


def _passages(text: str, unretold: set[str]) -> Iterator[list[str]]:
    """Runs of sentences, which end at an empty line, an order or a heading."""
    run: list[str] = []
    for sentence, (start, end) in sentences(text):
        is_apart = sentence in unretold and sets_apart(sentence)
        if not is_apart:
            run.append(sentence)
        if is_apart or text.count("\n", start, end) > 1:
            yield run
            run = []
    yield run


def _around_one_source(prompts: list[_Prompt]) -> set[str]:
    """With one task: what is not retold, and comes with a condition or is told to each stage."""
    cells: dict[object, frozenset[str]] = {}
    for prompt in prompts:
        cells[prompt.levels] = cells.get(prompt.levels, prompt.sentences) & prompt.sentences
    common, steady = frozenset.intersection(*cells.values()), frozenset().union(*cells.values())
    retold = _retold(steady, prompts)
    if common.isdisjoint(retold):
        return set()  # each condition may have a source of its own
    # Where the source itself is given again, that tells nothing.
    repeated = (each.repeated & steady for each in prompts if each.repeated.isdisjoint(retold))
    return set(steady - common).union(*repeated) - retold
