"""The texts of a chain that facts are read from, and the distinct facts of each."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from scoring.facts.context import context
from scoring.facts.finding.scan import Mention
from scoring.facts.matching import is_same
from scoring.facts.passages import NAMES, Passage, passage
from scoring.facts.results import Kind, Place
from scoring.facts.sentences import Template, sentences
from scoring.records import Stage
from scoring.survival import supplied

# Characters. A fact is never called lost from a text that is longer.
MAX_TEXT = 300_000


class Field(NamedTuple):
    """One text of a call."""

    call: int
    name: str
    raw: str
    text: Passage

    def locate(self, mention: Mention) -> tuple[Place, str]:
        """Where it stands, and how it is written."""
        (start, end), written = self.text.locate(mention)
        return Place(self.call, self.name, start, end), written


class Reader:
    """Reads each distinct text of one chain once, even one too long to be kept for the next."""

    def __init__(self) -> None:
        self._read: dict[str, Passage] = {}

    def text(self, raw: str) -> Passage:
        if raw not in self._read:
            self._read[raw] = passage(raw[:MAX_TEXT])
        return self._read[raw]

    def field(self, call: int, name: str, raw: str) -> Field:
        return Field(call, name, raw, self.text(raw))

    def output(self, stage: Stage) -> Field:
        return self.field(stage.last, "output", stage.speaker.output)

    def handed_on(self, stage: Stage) -> Field:
        name = "output" if stage.speaker.handoff is None else "handoff"
        return self.field(stage.last, name, stage.speaker.handed_on)

    def given(self, stage: Stage, is_first: bool) -> list[Field]:
        """What users and tools gave the stage, and the first stage's input."""
        found = sorted(supplied(stage), key=lambda each: each[0])
        return [
            self.field(call, name, raw)
            for call, name, raw in found
            if raw.strip() and (is_first or name != "input")
        ]

    def inputs(self, stage: Stage, before: str) -> tuple[list[Passage], bool]:
        """A later stage's inputs less the text handed to it, and whether that came whole."""
        inputs = [call.input for call in stage.calls if call.input is not None]
        is_whole = not inputs or any(before.strip() in raw for raw in inputs)
        rest = [raw.replace(before.strip(), "\n", 1) for raw in inputs]
        return [self.text(raw) for raw in rest if raw.strip()], is_whole

    def instructions(self, stage: Stage) -> list[Passage]:
        """Texts that the file keeps beside a call, such as a system prompt."""
        extras = (each for call in stage.calls for each in call.extra.items())
        return [
            self.text(value)
            for name, value in extras
            if isinstance(value, str) and any(word in name.lower() for word in _PROMPTS)
        ]


_PROMPTS = ("instruction", "prompt", "system", "context")


def own_mentions(field: Field, template: Template, retold: Passage) -> Iterator[Mention]:
    """Those that could be facts, outside the template.

    A capital that opens a sentence is a name's if the word is surely one where it is `retold`.
    """
    spans = (
        [span for each, span in sentences(field.raw[:MAX_TEXT]) if each in template]
        if template
        else []
    )
    for mention in field.text.mentions:
        if mention.is_weak and not _is_named_in(retold, mention):
            continue
        if "." in field.name and _is_bare(mention, field.text):
            continue
        if spans:
            at = field.locate(mention)[0].start
            index = bisect_right(spans, (at, len(field.raw) + 1)) - 1
            if index >= 0 and at < spans[index][1]:
                continue
        yield mention


def _is_named_in(text: Passage, mention: Mention) -> bool:
    same = text.by_key.get(mention.words[0], ()) if mention.kind is Kind.NAME else ()
    return any(each.values == mention.values and not each.is_weak for each in same[:20])


def _is_bare(mention: Mention, text: Passage) -> bool:
    """A number that says nothing of itself, such as a line's number in a tool's listing."""
    if mention.kind is not Kind.NUMBER or mention.unit or mention.noun:
        return False
    is_a_line = text.text[mention.end : mention.end + 1] in (":", "\t", "→")
    return is_a_line or not context(text, mention).before


class Distinct:
    """Tells a new fact from a further mention of one."""

    def __init__(self) -> None:
        self._seen: set[Hashable] = set()
        self._by_key: dict[Hashable, list[Mention]] = {}

    def is_new(self, mention: Mention) -> bool:
        if mention.signature in self._seen:
            return False
        self._seen.add(mention.signature)
        own = mention.keys
        for key in own:
            for other in self._by_key.get(key, ())[:20]:
                if is_same(mention, other) and not _says_more(mention, other):
                    return False
        for key in own:
            self._by_key.setdefault(key, []).append(mention)
        return True


def _says_more(mention: Mention, other: Mention) -> bool:
    """Leeds Town Hall is a fact of its own after Leeds, and 9 March 2026 after 2026."""
    if mention.kind in NAMES:
        return mention.kind is Kind.PLACE and len(mention.words) > len(other.words)
    return mention.kind is Kind.DATE and mention.end - mention.start > other.end - other.start + 6
