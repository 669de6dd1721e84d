"""One text with all its mentions, read once however many chains hold it."""

import re
from collections.abc import Hashable
from functools import cached_property, lru_cache
from operator import attrgetter

from scoring.facts.finding import addresses, calendar, names, quantities, spelled
from scoring.facts.finding.scan import Mention, Scan
from scoring.facts.results import Kind
from scoring.facts.vocabulary.english import STOP, stem
from scoring.facts.vocabulary.proper import SAME_PLACE

QUANTITIES = (Kind.NUMBER, Kind.MONEY, Kind.PERCENT)
NAMES = (Kind.NAME, Kind.PLACE)

_DIGITS = re.compile(r"[0-9][0-9]*")
# After digits that are a number and no more.
_PLAIN_END = re.compile(
    r"(?:,\d{3}){0,6}[.,]?(?:\n|\Z| (?!\d|[ap]\.?m\b|o'|uhr|(?:to|and) \d|in the|at night"
    r"|- ?\d|[年月년월]))|[%)]"
)
_LIST_MARK = re.compile(r"(?:\.\d\d?){0,4}(?:\.{1,2}|\)|:(?= [A-Z]))[ \t]+(?=\S)")
_CODE_BLOCK = re.compile(
    r"^[ \t]{0,40}(?:def |class \w+[:(]|import \w|from \S+ import |function\b|return\b|const "
    r"|print\(|assert |(?:for|if|elif|while) .*[:{]$|[a-z_][\w.\[\]]* [-+*]?= |[\w.]+\(.*\);?$).*",
    re.MULTILINE,
)
_SHAPES = (
    calendar.date_at,
    calendar.time_at,
    addresses.phone_at,
    quantities.grouped_at,
    addresses.code_at,
)
_LONGEST_CACHED = 20_000


class Passage(Scan):
    def __init__(self, raw: str) -> None:
        super().__init__(raw)
        addresses.find_addresses(self)
        calendar.find_calendar_words(self)
        self._find_shapes()
        spelled.find_spelled(self)
        quantities.find_figures(self)
        names.find_names(self)
        spelled.find_implied(self)
        self.mentions.sort(key=attrgetter("start"))
        has_lines = ("(" in raw or " = " in raw) and self._weaken_code()
        self.has_program = has_lines or "```python" in raw
        self.by_key: dict[Hashable, list[Mention]] = {}
        self.by_signature: dict[Hashable, Mention] = {}
        for mention in self.mentions:
            mention.signature = mention.kind, mention.values, mention.unit, mention.noun
            same = self.by_signature.setdefault(mention.signature, mention)
            if same.is_weak and not mention.is_weak:
                self.by_signature[mention.signature] = mention
            mention.keys = same.keys or _keys(mention)
            for key in mention.keys:
                self.by_key.setdefault(key, []).append(mention)

    @cached_property
    def content(self) -> frozenset[str]:
        return self.words - STOP

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(map(stem, self.content))

    @cached_property
    def measured(self) -> list[Mention]:
        return [each for each in self.mentions if each.unit and each.kind is Kind.NUMBER][:100]

    @cached_property
    def figures(self) -> list[Mention]:
        return [each for each in self.mentions if each.kind in QUANTITIES][:100]

    @cached_property
    def by_alias(self) -> dict[str, list[Mention]]:
        found: dict[str, list[Mention]] = {}
        for mention in self.mentions:
            if mention.kind in NAMES:
                for alias in aliases(mention.words):
                    found.setdefault(alias, []).append(mention)
        return found

    def _find_shapes(self) -> None:
        """List numbering, and the dates, times and codes that have digits in them."""
        text, low, taken = self.text, self.low, self.taken
        listed, listed_at = 0, -1
        for digits in _DIGITS.finditer(low):
            start, end = digits.span()
            if taken[start]:
                continue
            if end - start < 3 and (mark := _LIST_MARK.match(text, end)):
                number = int(digits[0])
                if self._numbers_a_list(start, mark, number, listed, listed_at):
                    listed, listed_at = number, start
                    self.take(start, mark.end())
                    continue
            is_apart = low[start - 1] in " \n$£€" and low[start] != "0" and end - start < 13
            if is_apart and _PLAIN_END.match(low, end):
                continue
            if low[start - 1 : start] in (".", ",") and low[start - 2 : start - 1].isdigit():
                continue
            for read in _SHAPES:
                if read(self, start):
                    break

    def _numbers_a_list(
        self, start: int, mark: re.Match[str], number: int, last: int, last_at: int
    ) -> bool:
        """At the start of a line, or counting up along one."""
        text = self.text
        lead = text[max(start - 12, 0) : start]
        if not lead.rpartition("\n")[2].strip(' \t-*•#>("') and ("\n" in lead or start < 12):
            return "." not in mark[0].rstrip(". \t") or text[mark.end()].isupper()
        if lead[-1] not in " (" or mark[0][0] == ":":
            return False
        if number == 1:
            return f"{lead[-1]}2{mark[0][0]} " in text[start : start + 400]
        is_next = number == last + 1 and start - last_at < 400
        return is_next and last > 0 and "\n" not in text[last_at:start]

    def _weaken_code(self) -> bool:
        """A program's constants and identifiers are no facts. Returns whether there is one."""
        lines = [line.span() for line in _CODE_BLOCK.finditer(self.text)]
        if len(lines) < 3:
            return False
        start, end = lines[0][0], lines[-1][1]
        for mention in self.mentions:
            if start <= mention.start < end and mention.kind in (*QUANTITIES, *NAMES, Kind.CODE):
                mention.is_weak = True
        return True


def _keys(mention: Mention) -> tuple[Hashable, ...]:
    kind, values = mention.kind, mention.values
    if kind in QUANTITIES:
        if mention.figure:
            values = (*values, mention.figure)
        return (*values, (mention.unit.measures, mention.size)) if mention.unit else values
    if kind in NAMES:
        return mention.words
    if kind is Kind.DATE:
        months = [(kind, month) for _, month, _ in values if month]
        return (*months, values[0][0]) if values[0][0] else tuple(months)
    return tuple([(kind, value) for value in values])


@lru_cache(maxsize=4096)
def aliases(words: tuple[str, ...]) -> frozenset[str]:
    """A name as one word, its initials, and the country that it is a name or the adjective of."""
    joined = "".join(words)
    initials = "".join(word[0] for word in words if word != "of") if len(words) > 1 else joined
    return frozenset({joined, initials, SAME_PLACE.get(joined, joined)})


_cached = lru_cache(maxsize=256)(Passage)


def passage(raw: str) -> Passage:
    return _cached(raw) if len(raw) <= _LONGEST_CACHED else Passage(raw)
