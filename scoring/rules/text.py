"""Text compared whatever its case, spacing or Unicode form, with spans in the original."""

import re
import unicodedata
from bisect import bisect_left, bisect_right

Span = tuple[int, int]

_PLAIN = {
    **dict.fromkeys("‘’ʼ", "'"),
    **dict.fromkeys("“”", '"'),
    **dict.fromkeys("‐‑–−", "-"),
    **dict.fromkeys("\u00ad\u200b\u2060\ufeff", ""),
}
_TYPOGRAPHIC = re.compile(f"[{''.join(_PLAIN)}]")
_SPACE = re.compile(r"\s+")
# Thai, Lao, Tibetan, Myanmar, Khmer, Chinese and Japanese have no word breaks, and Korean
# joins its particles to the word.
_UNBROKEN_SCRIPT = re.compile(
    "[\u0e00-\u109f\u1100-\u11ff\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff"
    "\U00020000-\U0003ffff]"
)
_UNSPACED_CHARACTER = re.compile(f"(?![\uac00-\ud7af]){_UNBROKEN_SCRIPT.pattern}")
_SPLITS_NUMBER = re.compile(r"(?<=\d)(?=\.\d|,\d{3}(?!\d))|(?<=\d\.)(?=\d)|(?<=\d,)(?=\d{3}(?!\d))")


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return _TYPOGRAPHIC.sub(lambda match: _PLAIN[match[0]], text)


def words(text: str) -> list[str]:
    """Without the punctuation around them. In a script with no word breaks, each character."""
    signs = "".join(sign for sign in set(text) if unicodedata.category(sign)[0] in "PS")
    spaced = text if text.isascii() else _UNSPACED_CHARACTER.sub(r" \g<0> ", text)
    return [word for token in spaced.split() if (word := token.strip(signs))]


class Text:
    """A text that several checks read, so that it is folded once."""

    def __init__(self, raw: str) -> None:
        self.raw = raw
        self.folded = fold(raw)

    def find(self, words: list[str], after: int = 0) -> Span | None:
        """Where the folded words next stand in a row, with any spacing between them."""
        text = self.folded
        start = text.find(words[0], after)
        while start >= 0:
            end = start + len(words[0])
            for word in words[1:]:
                gap = _SPACE.match(text, end)
                if not gap or not text.startswith(word, gap.end()):
                    break
                end = gap.end() + len(word)
            else:
                return start, end
            start = text.find(words[0], start + 1)
        return None

    def stands_alone(self, span: Span) -> bool:
        start, end = span
        if self.folded[start - 1 : start] == " " == self.folded[end : end + 1]:
            return True
        return not (self._splits_word(start) or self._splits_word(end))

    def whole_word(self, span: Span, reach: int = 30) -> Span:
        start, end = span
        while start > span[0] - reach and self._splits_word(start):
            start -= 1
        while end < span[1] + reach and self._splits_word(end):
            end += 1
        return start, end

    def original(self, span: Span) -> Span:
        """A span of the folded text as a span of the raw one."""
        if self.raw.isascii() or self.raw[slice(*span)].lower() == self.folded[slice(*span)]:
            return span

        def folded_length(end: int) -> int:
            return len(fold(self.raw[:end]))

        ends = range(len(self.raw) + 1)
        start = bisect_right(ends, span[0], key=folded_length) - 1
        end = bisect_left(ends, span[1], lo=start, key=folded_length)
        while end < len(self.raw) and unicodedata.combining(self.raw[end]):
            end += 1
        return start, end

    def _splits_word(self, position: int) -> bool:
        text = self.folded
        if not 0 < position < len(text):
            return False
        return (_is_letter(text[position - 1]) and _is_letter(text[position])) or bool(
            _SPLITS_NUMBER.match(text, position)
        )


def _is_letter(character: str) -> bool:
    if character.isascii():
        return character.isalnum()
    return unicodedata.category(character)[0] in "LNM" and not _UNBROKEN_SCRIPT.match(character)
