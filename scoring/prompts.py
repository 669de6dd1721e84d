"""The versions of a stage's instructions, told apart from the task's text and from handoffs.

A recorded instruction is taken as it stands. In an input, instructions are the wording that several
tasks share and that no earlier stage wrote. Wording makes a version only if the same task ran with
and without it, or if whole groups of chains did: what goes with the task is the task's text.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from scoring.alignment import TOKEN
from scoring.records import Call, Chain
from scoring.rules.text import Span
from scoring.score import acting_stages

GAP = "[…]"
MAX_VERSIONS = 12
_FIELD = re.compile(
    r"(?i)(system|developer)([ _-]?(prompt|message|instructions?))?"
    r"|instructions?|prompt[ _-]?template"
)
# As the readers write a conversation's system message into a call's input.
_SYSTEM = re.compile(r"\[system\]\n(.*?)(?:\n\n(?=\[[^\]\n]+\]\n)|\Z)", re.DOTALL)
_CLAUSE = re.compile(r"\S.*?(?:[.!?:](?=\s)|[。！？：]|$)", re.MULTILINE)
_PHRASE_WORDS = 3
# With no task in common, a group needs this many for its shared wording to be no accident.
_MANY_TASKS = 5
_READ_AT_EACH_END = 12_000

# A clause, or a few words in a row, which finds instructions around a slot in a sentence.
Wording = str | tuple[str, ...]
# The recorded instructions, and the wording that tells versions apart.
_Signature = tuple[str, frozenset[Wording]]
Key = TypeVar("Key")


@dataclass(frozen=True)
class Sampled:
    """`group` is what a prompt is expected to be the same within, such as a condition's upload."""

    key: int
    chain: Chain
    task: Hashable
    group: Hashable


@dataclass(frozen=True)
class Version:
    text: str
    keys: list[int]


@dataclass
class _Given:
    """What one chain's stage was given. `own` is the wording that came from no earlier text."""

    of: Sampled
    recorded: str
    text: str
    wording: frozenset[Wording]
    own: frozenset[Wording]


def versions(sample: Iterable[Sampled]) -> dict[str, list[Version]]:
    """By stage, where there are several; in the order of their first chains."""
    by_stage: defaultdict[str, list[_Given]] = defaultdict(list)
    openings: dict[int, _Given] = {}
    wording_of = cache(lambda text: frozenset(wording for wording, _ in _wordings(text)))
    for each in sorted(sample, key=lambda each: each.key):
        written: list[str] = []
        for index, stage in enumerate(acting_stages(each.chain)):
            recorded, text = _parts(stage.calls[0], each.chain if index == 0 else None)
            if stage.label == stage.name and (recorded or text):
                text = "" if [text] == written[-1:] else text
                wording = wording_of(recorded) | wording_of(text)
                own = wording.difference(*map(wording_of, written if wording else ()))
                by_stage[stage.name].append(_Given(each, recorded, text, wording, own))
                if index == 0:
                    openings[each.key] = by_stage[stage.name][-1]
            written += [stage.speaker.output, stage.speaker.handed_on]
    _leave_out_the_task(by_stage, openings)
    found = {name: _versions(givens) for name, givens in by_stage.items()}
    return {name: each for name, each in found.items() if 1 < len(each) <= MAX_VERSIONS}


def _parts(call: Call, chain: Chain | None) -> tuple[str, str]:
    """The recorded instructions, and the rest of the input. A chain's go to its first stage."""
    fields = (chain.extra if chain else {}) | call.extra
    recorded = [v for name, v in fields.items() if isinstance(v, str) and _FIELD.fullmatch(name)]
    text = call.input or ""
    while system := _SYSTEM.match(text):
        recorded.append(system[1])
        text = text[system.end() :].removeprefix("[user]\n")
    return "\n\n".join(filter(None, map(str.strip, recorded))), text


def _wordings(text: str) -> Iterator[tuple[Wording, Span]]:
    resume = max(len(text) - _READ_AT_EACH_END, _READ_AT_EACH_END)
    for clause in (*_CLAUSE.finditer(text, 0, _READ_AT_EACH_END), *_CLAUSE.finditer(text, resume)):
        yield " ".join(clause[0].split()), clause.span()
        words = list(TOKEN.finditer(text, *clause.span()))
        names = [word[0] for word in words]
        for at in range(len(words) - _PHRASE_WORDS + 1):
            end = at + _PHRASE_WORDS
            yield tuple(names[at:end]), (words[at].start(), words[end - 1].end())


def _leave_out_the_task(by_stage: dict[str, list[_Given]], openings: dict[int, _Given]) -> None:
    """A later stage may be shown the first one's input again. Its instructions may repeat too."""
    instructions = _distinguishing(list(openings.values()))
    for givens in by_stage.values():
        for given in givens:
            if (opening := openings.get(given.of.key, given)) is not given:
                given.own -= opening.wording - instructions


def _versions(givens: list[_Given]) -> list[Version]:
    is_verbatim = _are_reused(givens)
    marks = _distinguishing(givens)
    members: defaultdict[_Signature, list[_Given]] = defaultdict(list)
    for group in _split(givens, lambda given: given.of.group).values():
        signed = _split(group, lambda given: (given.recorded * is_verbatim, given.own & marks))
        fullest = sorted(signed, key=lambda signature: -len(signature[1]))[: 4 * MAX_VERSIONS]
        for signature, alike in signed.items():
            for given in alike:
                fitting = (s for s in fullest if _fits(given, signature, s, signed[s]))
                members[next(fitting, signature)].append(given)
    texts: defaultdict[str, list[int]] = defaultdict(list)
    for group in members.values():
        if len(_tasks(group)) > 1 or (is_verbatim and group[0].recorded):
            texts[_template(group, is_verbatim)] += [given.of.key for given in group]
    return [Version(text, keys) for text, keys in texts.items()]


def _fits(given: _Given, own: _Signature, other: _Signature, others: list[_Given]) -> bool:
    """Whether a chain may have had the fuller instructions of others in its group.

    It may hold the rest too, as an earlier stage echoed it. Or it lacks only labels, such as
    "Step 5:", that its task had no use for.
    """
    if own[0] != other[0] or not own[1] <= other[1]:
        return False
    lacking = other[1] - given.wording
    labels = (each for each in lacking if each[-1] == ":")
    are_labels = lacking == {w for w in labels if isinstance(w, tuple) or len(w.split()) < 3}
    return not lacking or (are_labels and given.of.task not in _tasks(others))


def _split(givens: list[_Given], key: Callable[[_Given], Key]) -> dict[Key, list[_Given]]:
    parts = defaultdict(list)
    for given in givens:
        parts[key(given)].append(given)
    return parts


def _tasks(givens: Iterable[_Given]) -> set[Hashable]:
    return {given.of.task for given in givens}


def _are_reused(givens: list[_Given]) -> bool:
    """False where the recorded instructions are written anew for each task or chain."""
    uses = _split(givens, lambda given: given.recorded).values()
    if len(_tasks(givens)) == 1:
        return len(uses) <= max(len(givens) / 2, len({given.of.group for given in givens}))
    return sum(len(each) for each in uses if len(_tasks(each)) > 1) >= 0.8 * len(givens)


def _distinguishing(givens: list[_Given]) -> frozenset[Wording]:
    by_task = _split(givens, lambda given: given.of.task)
    by_group = _split(givens, lambda given: given.of.group)
    held: Counter[Wording] = Counter()
    varied: Counter[Wording] = Counter()
    for runs in by_task.values():
        own = frozenset().union(*(run.own for run in runs))
        held.update(own)
        varied.update(own - frozenset.intersection(*(run.wording for run in runs)))
    rerun = sum(len(runs) > 1 for runs in by_task.values())
    marks = {
        wording
        for wording, count in varied.items()
        if count > 1
        and (count >= rerun / 4 if isinstance(wording, str) else held[wording] == len(by_task) > 2)
        # One that most tasks have either always or never is theirs.
        and count > held[wording] / 2
    }
    large = [group for group in by_group.values() if len(_tasks(group)) >= _MANY_TASKS]
    always = [frozenset.intersection(*(given.wording for given in group)) for group in large]
    ever = [frozenset().union(*(given.own for given in group)) for group in large]
    whole = frozenset().union(*(a & e for a, e in zip(always, ever, strict=True)))
    partial = frozenset().union(*(e - a for a, e in zip(always, ever, strict=True)))
    everywhere = frozenset.intersection(*always) if always else frozenset()
    # A few words in a row may be only the way that one kind of task is put.
    clauses = (each for each in whole - partial - everywhere if isinstance(each, str))
    return frozenset(marks.union(each for each in clauses if len(TOKEN.findall(each)) > 3))


def _template(group: list[_Given], is_verbatim: bool) -> str:
    """One chain's input, with a gap for whatever the others do not share."""
    is_general = len(_tasks(group)) > 1
    shown = max(group, key=lambda given: len(given.own) / (len(given.wording) or 1))
    shared = frozenset.intersection(*(given.wording for given in group))
    shared &= frozenset().union(*(given.own for given in group if is_general))

    def blanked(text: str) -> str:
        kept = {i for wording, span in _wordings(text) if wording in shared for i in range(*span)}
        holed = "".join(
            c if i in kept or c.isspace() else "\0" for i, c in enumerate(text[:100_000])
        )
        return re.sub(r"\0(?:\s*\0)*", GAP, holed).strip() if kept else ""

    recorded = shown.recorded if is_verbatim else blanked(shown.recorded)
    return "\n\n".join(filter(None, [recorded, blanked(shown.text)]))
