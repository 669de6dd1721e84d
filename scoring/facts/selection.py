"""A phrase that a reader selected, followed by value if it is one fact."""

from typing import NamedTuple

from scoring.facts.finding.scan import WORD, Mention
from scoring.facts.matching import find
from scoring.facts.passages import Passage, passage
from scoring.facts.results import Kind
from scoring.facts.sources import MAX_TEXT
from scoring.facts.vocabulary.english import stem
from scoring.facts.vocabulary.proper import TITLES
from scoring.facts.wording import rounded
from scoring.facts.work import is_translation
from scoring.rules.edits import Span

_IDLE = frozenset({"the", "a", "an", "on", "at", "in", "of", *TITLES})


class Selected(NamedTuple):
    mention: Mention
    home: Passage

    @property
    def kind(self) -> Kind:
        return self.mention.kind

    def place_in(self, raw: str) -> Span | None:
        """Where a text has the same value, however it is written."""
        text = passage(raw[:MAX_TEXT])
        found = find(self.mention, self.home, text, is_translation(self.home, text))
        found = found or rounded(self.mention, self.home, text)
        return text.locate(found)[0] if found else None


def one_fact(phrase: str, within: str = "") -> Selected | None:
    """None unless the phrase is one value, with at most what it counts and an article or title.

    `within` is the text that it was selected in, which tells a name from a sentence's first word.
    """
    phrase = phrase.strip()
    home = passage(within[:MAX_TEXT] if phrase in within[:MAX_TEXT] else phrase)
    plain = passage(phrase).text
    start = home.text.find(plain)
    while start >= 0 and plain:
        end = start + len(plain)
        inside = [each for each in home.mentions if each.start < end and start < each.end]
        if len(inside) == 1 and start <= (only := inside[0]).start and only.end <= end:
            rest = WORD.findall(f"{home.low[start : only.start]} {home.low[only.end : end]}")
            if all(word in _IDLE or stem(word) in only.noun for word in rest):
                return Selected(only, home)
        start = home.text.find(plain, end)
    return None
