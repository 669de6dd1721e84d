"""A text made plain for searching, and the mentions found in it so far."""

import re
import string
import unicodedata
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import cast

from scoring.facts.results import Kind
from scoring.facts.vocabulary.languages import FUNCTION_WORDS
from scoring.facts.vocabulary.units import Unit
from scoring.rules.edits import Edit, Edited, Span
from scoring.rules.text import Text

_SIGNS = {
    **dict.fromkeys("‘’ʼ", "'"),
    **dict.fromkeys("“”«»„", '"'),
    **dict.fromkeys("‐‑–−", "-"),
    **dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff", ""),
    **dict(zip("٫٬٪،。、øØłŁđıİ\r", ".,%,.,oOlLdiI ", strict=True)),
    **{"ß": "ss", "℃": "°C", "\u00a0": " ", "⁄": "⁄", "…": ".", "º": "°", "™": " "},
}
_JSON = re.compile(r'\s*(?:```(?:json)?\s*)?[\[{]\s*[\[{]?\s*"')
_ESCAPE = re.compile(r'\\+(?:u([0-9a-fA-F]{4})|([nrt])|(["/]))')
_PUNCTUATION = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0980-\u0dff])+")
_OTHER_LETTER = re.compile(r"[^\W\d\0-\u036f\u1e00-\u1eff]")


@dataclass(slots=True, eq=False)
class Mention:
    """`values` are its possible readings, likeliest first.

    A weak one, such as "one" or a number in code, shows that a fact is there but is none itself.
    """

    kind: Kind
    start: int
    end: int
    values: tuple[Hashable, ...]
    is_weak: bool = False
    unit: Unit | None = None
    # The stems of what a plain number counts.
    noun: frozenset[str] = frozenset()
    # The 1.4 of "1.4 million", which is all that can be read in a language not known.
    figure: Decimal | None = None

    @property
    def amount(self) -> Decimal:
        return cast(Decimal, self.values[0])

    @property
    def size(self) -> Decimal:
        """The amount in its dimension's base unit."""
        return self.amount * self.unit.size if self.unit else self.amount

    @property
    def words(self) -> tuple[str, ...]:
        return cast(tuple[str, ...], self.values[0])

    @property
    def dates(self) -> tuple[tuple[int, int, int], ...]:
        return cast(tuple[tuple[int, int, int], ...], self.values)


class Scan:
    """`text` has no reasoning, markup, accents or foreign digits, and `low` is its lower case."""

    def __init__(self, raw: str) -> None:
        self.is_json = bool(_JSON.match(raw))
        self._source = Text(raw, rendered=not self.is_json)
        self._steps: list[Edited] = []
        text = self._source.shown
        if self.is_json and "\\" in text:
            text = self._edited(text, map(_unescaped, _ESCAPE.finditer(text)))
        is_latin = True
        if not text.isascii():
            rare = {character for character in set(text) if character > "\x7f"}
            text = self._made_plain(text, rare)
            is_latin = not any(map(str.isalpha, map(_plain, rare))) or not _has_others(text)
            self._spaces = [c for c in rare if unicodedata.category(c)[0] in "PSZ"]
        else:
            self._spaces = []
        self.text, self.low = text, text.lower()
        words = self._latin_words() if is_latin else WORD.findall(self.low)
        self.length, self.words = len(words), frozenset(words)
        self.language = (not is_latin and _script(text)) or _latin_language(self.words)
        self.mentions: list[Mention] = []
        self.taken = bytearray(len(text) + 1)

    def add(self, mention: Mention) -> None:
        self.mentions.append(mention)
        self.take(mention.start, mention.end)

    def take(self, start: int, end: int) -> None:
        self.taken[start:end] = b"\1" * (end - start)

    def occurrences(self, vocabulary: Iterable[str]) -> list[tuple[int, int, str]]:
        """Where any of these words stands, in order."""
        found = self.words.intersection(vocabulary)
        return sorted((at, at + len(word), word) for word in found for at in self.places_of(word))

    def places_of(self, word: str) -> Iterator[int]:
        low, at = self.low, -1
        while (at := low.find(word, at + 1)) >= 0:
            end = at + len(word)
            if not (_joins(low[at - 1 : at]) or _joins(low[end : end + 1])):
                yield at

    def raw_span(self, start: int, end: int) -> Span:
        span = start, end
        for step in reversed(self._steps):
            span = step.back(span)
        return self._source.from_shown(span)

    def as_written(self, start: int, end: int) -> str:
        """With its accents and its own digits, but without markup."""
        span = start, end
        for step in reversed(self._steps[self._escapes :]):
            span = step.back(span)
        shown = self._steps[0].text if self._escapes else self._source.shown
        return shown[span[0] : span[1]]

    @property
    def _escapes(self) -> bool:
        return self.is_json and "\\" in self._source.shown

    def _edited(self, text: str, edits: Iterable[Edit]) -> str:
        self._steps.append(Edited(text, edits))
        return self._steps[-1].text

    def _made_plain(self, text: str, rare: set[str]) -> str:
        resized = ""
        for character in rare:
            if len(plain := _plain(character)) != 1:
                resized += character
            elif plain != character:
                text = text.replace(character, plain)
        if not resized:
            return text
        found = re.finditer(f"[{''.join(sorted(resized))}]", text)
        return self._edited(text, ((*each.span(), _plain(each[0])) for each in found))

    def _latin_words(self) -> list[str]:
        """Several times as fast as a pattern."""
        low = self.low
        for sign in self._spaces:
            low = low.replace(sign, " ")
        return low.encode(errors="replace").translate(_PUNCTUATION).decode().split()


def _joins(character: str) -> bool:
    return character.isalnum() and character < "\u0e00"


def _unescaped(escape: re.Match[str]) -> Edit:
    plain = chr(int(escape[1], 16)) if escape[1] else escape[3] or "\n"
    return *escape.span(), " " if "\ud800" <= plain <= "\udfff" else plain


@lru_cache(maxsize=8192)
def _plain(character: str) -> str:
    if character in _SIGNS:
        return _SIGNS[character]
    if character.isdecimal():
        return str(int(character))
    if "\u3040" <= character <= "\ud7af" or "\u0900" <= character <= "\u0eff":
        return "" if character == "\u093c" else character
    parts = unicodedata.normalize("NFKD", character)
    return "".join(part for part in parts if not unicodedata.combining(part))


def _has_others(text: str) -> bool:
    return bool(_OTHER_LETTER.search(text))


def _script(text: str) -> str | None:
    """The name of the script, unless most of the text's start is Latin."""
    start = text[:1000]
    others = _OTHER_LETTER.findall(start)
    names = [
        unicodedata.name(letter, "?").split()[0] for letter in others[:: len(others) // 20 + 1]
    ]
    if not names:
        return None
    name = "HIRAGANA" if "HIRAGANA" in names else max(names, key=names.count)
    weight = 3 if name in ("HIRAGANA", "CJK", "HANGUL") else 1
    return name if weight * len(others) > sum(map(str.isalpha, start)) - len(others) else None


def _latin_language(words: frozenset[str]) -> str | None:
    """None for notes, data and languages that are not listed."""
    counts = {language: len(words & common) for language, common in FUNCTION_WORDS.items()}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] >= (2 if best == "en" else 3) else None
