"""The texts of a chain that facts are read from, and the distinct facts of each."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from scoring.facts.finding.scan import Mention
from scoring.facts.matching import is_same
from scoring.facts.passages import NAMES, Passage, keys, passage
from scoring.facts.results import Place
from scoring.facts.template import Template, sentences
from scoring.records import Stage
from scoring.survival import supplied


class Field(NamedTuple):
    """One text of a call."""

    call: int
    name: str
    raw: str
    text: Passage

    def place(self, mention: Mention) -> Place:
        return Place(self.call, self.name, *self.text.raw_span(mention.start, mention.end))

    def written(self, mention: Mention) -> str:
        return self.text.as_written(mention.start, mention.end)


class Reader:
    """Reads each distinct text of one chain once, even one too long to be kept for the next."""

    def __init__(self) -> None:
        self._read: dict[str, Passage] = {}

    def text(self, raw: str) -> Passage:
        if raw not in self._read:
            self._read[raw] = passage(raw)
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


def own_mentions(field: Field, template: Template) -> Iterator[Mention]:
    """Those that could be facts, outside the template."""
    spans = [span for each, span in sentences(field.raw) if each in template] if template else []
    if sum(end - start for start, end in spans) >= len(field.raw.strip()) and field.call == 0:
        spans = spans if field.name != "input" else []
    for mention in field.text.mentions:
        if mention.is_weak:
            continue
        if spans:
            at = field.place(mention).start
            index = bisect_right(spans, (at, len(field.raw) + 1)) - 1
            if index >= 0 and at < spans[index][1]:
                continue
        yield mention


class Distinct:
    """Tells a new fact from a further mention of one."""

    def __init__(self) -> None:
        self._by_key: dict[Hashable, list[Mention]] = {}

    def is_new(self, mention: Mention) -> bool:
        own = keys(mention)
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
        return mention.kind == "place" and len(mention.words) > len(other.words)
    return mention.kind == "date" and mention.end - mention.start > other.end - other.start + 6
