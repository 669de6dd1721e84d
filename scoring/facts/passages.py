"""One text with all its mentions, read once however many chains hold it."""

import re
from collections.abc import Hashable
from decimal import Decimal
from functools import cached_property, lru_cache
from operator import attrgetter

from scoring.facts.finding import addresses, calendar, names, quantities, spelled
from scoring.facts.finding.scan import Mention, Scan
from scoring.facts.results import Kind
from scoring.facts.vocabulary.english import STOP

QUANTITIES = (Kind.NUMBER, Kind.MONEY, Kind.PERCENT)
NAMES = (Kind.NAME, Kind.PLACE)

_DIGITS = re.compile(r"[0-9][0-9]*")
# After digits that are a number and no more.
_PLAIN_END = re.compile(r"[.,]?(?:\n|\Z| (?![\dap]|o'|uhr|to \d|in the|- ?\d|[年月년월]))|[%)]")
_LIST_MARK = re.compile(r"(?:\.\d\d?)*(?:\.{1,2}|\)|:(?= [A-Z]))[ \t]+(?=\S)")
_CODE_BLOCK = re.compile(
    r"^[ \t]*(?:def |class \w+[:(]|import \w|from \S+ import |function\b|return\b|const |print\("
    r"|assert |(?:for|if|elif|while) .*[:{]$|[a-z_][\w.\[\]]* [-+*]?= |[\w.]+\(.*\);?$).*",
    re.MULTILINE,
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
        self.code_lines = self._weaken_code() if "(" in raw or " = " in raw else 0
        self.by_key: dict[Hashable, list[Mention]] = {}
        for mention in self.mentions:
            for key in keys(mention):
                self.by_key.setdefault(key, []).append(mention)

    @cached_property
    def content(self) -> frozenset[str]:
        return self.words - STOP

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
            _ = (
                calendar.date_at(self, start)
                or calendar.time_at(self, start)
                or addresses.phone_at(self, start)
                or quantities.grouped_at(self, start)
                or addresses.code_at(self, start)
            )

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

    def _weaken_code(self) -> int:
        """A program's constants and identifiers are no facts. Returns how many lines it has."""
        lines = [line.span() for line in _CODE_BLOCK.finditer(self.text)]
        if len(lines) < 3:
            return 0
        start, end = lines[0][0], lines[-1][1]
        for mention in self.mentions:
            if start <= mention.start < end and mention.kind in (*QUANTITIES, *NAMES, Kind.CODE):
                mention.is_weak = True
        return len(lines)


def keys(mention: Mention) -> list[Hashable]:
    """Two mentions can be of one value only if they share one of these."""
    kind, values = mention.kind, mention.values
    if kind in QUANTITIES:
        if mention.figure:
            values = (*values, mention.figure)
        return [*values, (mention.unit.measures, mention.size)] if mention.unit else [*values]
    if kind in NAMES:
        return [*mention.words]
    if kind is Kind.DATE:
        dates = mention.dates
        months = [(kind, month) for _, month, _ in dates if month]
        return [*months, Decimal(dates[0][0])] if dates[0][0] else [*months]
    return [(kind, value) for value in values]


_cached = lru_cache(maxsize=256)(Passage)


def passage(raw: str) -> Passage:
    return _cached(raw) if len(raw) <= _LONGEST_CACHED else Passage(raw)
