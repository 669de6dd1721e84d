"""A text made plain for searching, and the mentions found in it so far."""

import re
import string
import unicodedata
from collections.abc import Hashable, Iterator, Set
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any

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
_ASCII = bytes(range(128))
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0980-\u0dff])+")
_JOINING = frozenset(filter(str.isalnum, map(chr, range(0xE00))))
_OTHER_LETTER = re.compile(r"[^\W\d\0-\u036f\u1e00-\u1eff]")


@dataclass(slots=True, eq=False)
class Mention:
    """`values` are its possible readings, likeliest first.

    A weak one, such as "one" or a number in code, shows that a fact is there but is none itself.
    """

    kind: Kind
    start: int
    end: int
    values: tuple[Any, ...]
    is_weak: bool = False
    unit: Unit | None = None
    # The stems of what a plain number counts.
    noun: frozenset[str] = frozenset()
    # The 1.4 of "1.4 million", which is all that can be read in a language not known.
    figure: Decimal | None = None

    # Set once it is complete. Mentions of one value share a key, and alike ones their signature.
    keys: tuple[Hashable, ...] = ()
    signature: Hashable = None

    @property
    def amount(self) -> Decimal:
        amount: Decimal = self.values[0]
        return amount

    @property
    def size(self) -> Decimal:
        """The amount in its dimension's base unit."""
        return self.amount * self.unit.size if self.unit else self.amount

    @property
    def words(self) -> tuple[str, ...]:
        words: tuple[str, ...] = self.values[0]
        return words


class Scan:
    """`text` has no reasoning, markup, accents or foreign digits, and `low` is its lower case."""

    def __init__(self, raw: str) -> None:
        self.is_json = bool(_JSON.match(raw))
        self._source = Text(raw, rendered=not self.is_json)
        self._unescaped: Edited | None = None
        self._plain: Edited | None = None
        text = self._source.shown
        if self.is_json and "\\" in text:
            self._unescaped = Edited(text, map(_unescaped, _ESCAPE.finditer(text)))
            text = self._unescaped.text
        self._readable = text
        is_latin = True
        if not text.isascii():
            rare = set(
                text.encode(errors="surrogatepass")
                .translate(None, _ASCII)
                .decode(errors="surrogatepass")
            )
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

    def occurrences(self, vocabulary: Set[str]) -> list[tuple[int, int, str]]:
        """Where any of these words stands, in order."""
        if not (found := vocabulary & self.words):
            return []
        return sorted([(at, at + len(word), word) for word in found for at in self.places_of(word)])

    def places_of(self, word: str) -> Iterator[int]:
        low, at = self.low, -1
        while (at := low.find(word, at + 1)) >= 0:
            end = at + len(word)
            if low[at - 1 : at] not in _JOINING and low[end : end + 1] not in _JOINING:
                yield at

    def locate(self, mention: Mention) -> tuple[Span, str]:
        """Its span in the raw text, and itself with its own accents and digits but no markup."""
        span = mention.start, mention.end
        if self._plain:
            span = self._plain.back(span)
        written = self._readable[span[0] : span[1]]
        if self._unescaped:
            span = self._unescaped.back(span)
        return span if self._source.shown is self._source.raw else self._source.from_shown(
            span
        ), written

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
        self._plain = Edited(text, ((*each.span(), _plain(each[0])) for each in found))
        return self._plain.text

    def _latin_words(self) -> list[str]:
        """Several times as fast as a pattern."""
        low = self.low
        for sign in self._spaces:
            low = low.replace(sign, " ")
        return low.encode(errors="replace").translate(_PUNCTUATION).decode().split()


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
