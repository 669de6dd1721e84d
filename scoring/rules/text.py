"""A text as rules read it: without reasoning, rendered and folded, with spans in the original."""

import re
import unicodedata
from functools import cached_property

from scoring.rules.edits import Edit, Edited
from scoring.rules.edits import Span as Span
from scoring.rules.folding import fold as fold
from scoring.rules.folding import folding
from scoring.rules.markup import rendering
from scoring.rules.numerals import numbers_in
from scoring.rules.reasoning import names_a_tag, thoughts

_SPACE = re.compile(r"\s+")
# Thai, Lao, Tibetan, Myanmar, Khmer, Chinese and Japanese have no word breaks, and Korean
# joins its particles to the word.
_UNBROKEN_SCRIPT = re.compile(
    "[\u0e00-\u109f\u1100-\u11ff\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff"
    "\U00020000-\U0003ffff]"
)
_UNSPACED_CHARACTER = re.compile(f"(?![\uac00-\ud7af]){_UNBROKEN_SCRIPT.pattern}")
_SPLITS_NUMBER = re.compile(r"(?<=\d)(?=\.\d|,\d{3}(?!\d))|(?<=\d\.)(?=\d)|(?<=\d,)(?=\d{3}(?!\d))")
_NUMBER_REACH = 30
# Beside any other character, a number has no sign, point, fraction or power that is left out.
_BESIDE_A_NUMBER = re.compile(r"(?:[-/^.]|[$¢-¥₠-₿] ?)\Z")
_GOES_ON = re.compile(r"[/^]| \d+/")
_MARKUP_SIGN = re.compile(r"[*_`~#<>\\{}^◁]|THINK\]|\$\$")
_MARKUP_ITSELF = re.compile(r"\*\*|__|`|^#|\\boxed|<[/|]?\w")


def words(text: str) -> list[str]:
    """Without the punctuation around them. In a script with no word breaks, each character."""
    signs = "".join(sign for sign in set(text) if unicodedata.category(sign)[0] in "PS")
    spaced = text if text.isascii() else _UNSPACED_CHARACTER.sub(r" \g<0> ", text)
    return [word for token in spaced.split() if (word := token.strip(signs))]


class Text:
    """A text that several checks read, so that each step of reading it is taken once.

    `answer` is `raw` without its reasoning, and `shown` is that with its markup rendered.
    Reasoning counts in a text that is read `whole`, such as a stage's input. Where it
    `is_plain`, a span is the same in all of them.
    """

    def __init__(self, raw: str, *, whole: bool = False, rendered: bool = True) -> None:
        self.raw, self._is_whole = raw, whole
        self._steps: list[Edited] = []
        self._folding: Edited | None = None
        if not whole and (found := thoughts(raw)):
            raw = self._edited(raw, [(start, end, " ") for start, end, _ in found])
        self.answer = text = raw
        if rendered and (edits := rendering(text)):
            text = self._edited(text, edits)
        self.shown = text
        if not text.isascii():
            self._folding = Edited(text, folding(text))
            text = self._folding.text
        self.folded = text.lower()
        self.is_plain = not (self._steps or self._folding)

    @cached_property
    def whole(self) -> "Text":
        return Text(self.raw, whole=True)

    @cached_property
    def _unrendered(self) -> "Text":
        return Text(self.raw, whole=self._is_whole, rendered=False)

    @cached_property
    def _verbatim(self) -> "Text":
        return Text(self.raw, whole=True, rendered=False)

    def as_written(self, value: str) -> "Text":
        """The reading in which a value that holds markup, or a reasoning tag, can be found."""
        return self._verbatim if names_a_tag(value) else self._unrendered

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

    def find_alone(self, words: list[str]) -> Span | None:
        """Where they first stand as whole words."""
        text, word = self.folded, words[0]
        if (start := text.find(word)) < 0:
            return None
        end = start + len(word)
        if len(words) == 1 and text[start - 1 : end + 1] == f" {word} " and not word[-1].isdigit():
            return start, end
        span = self.find(words, start)
        while span and not self.stands_alone(span):
            span = self.find(words, span[0] + 1)
        return span

    def stands_alone(self, span: Span) -> bool:
        start, end = span
        if self._splits_word(start) or self._splits_word(end):
            return False
        return self._with_numbers(span) == span

    def whole_word(self, span: Span, reach: int = 30) -> Span:
        start, end = self._with_numbers(span)
        while start > span[0] - reach and self._splits_word(start):
            start -= 1
        while end < span[1] + reach and self._splits_word(end):
            end += 1
        return start, end

    def original(self, span: Span) -> Span:
        """A span of the folded text as a span of the raw one."""
        return self.from_shown(self.unfolded(span))

    def unfolded(self, span: Span) -> Span:
        """A span of the folded text as a span of the shown one."""
        return self._folding.back(span) if self._folding else span

    def from_shown(self, span: Span) -> Span:
        for step in reversed(self._steps):
            span = step.back(span)
        return span

    def from_answer(self, span: Span) -> Span:
        """Without the space at its ends, which may stand for reasoning."""
        if self.answer is self.raw:
            return span
        part = self.answer[slice(*span)]
        end = span[0] + len(part.rstrip())
        return self._steps[0].back((end - len(part.strip()), end))

    def to_shown(self, position: int) -> int:
        """Where a position of the raw text has come to."""
        for step in self._steps:
            position = step.forward(position)
        return position

    def _edited(self, text: str, edits: list[Edit]) -> str:
        self._steps.append(Edited(text, edits))
        return self._steps[-1].text

    def _with_numbers(self, span: Span) -> Span:
        """The span with the rest of a number that it cuts, such as the sign of -40."""
        text, (start, end) = self.folded, span
        may_cut = (text[end - 1].isdigit() and _GOES_ON.match(text, end)) or (
            not text[start].isalpha() and _BESIDE_A_NUMBER.search(text, max(start - 2, 0), start)
        )
        if not may_cut:
            return span
        offset = max(start - _NUMBER_REACH, 0)
        for _, (first, last) in numbers_in(text[offset : end + _NUMBER_REACH]):
            if first + offset < span[1] and last + offset > span[0]:
                start, end = min(start, first + offset), max(end, last + offset)
        return start, end

    def _splits_word(self, position: int) -> bool:
        text = self.folded
        if not 0 < position < len(text):
            return False
        return (_is_letter(text[position - 1]) and _is_letter(text[position])) or bool(
            _SPLITS_NUMBER.match(text, position)
        )


def forms(value: str) -> tuple[str | None, str | None]:
    """What to look for in a rendered text, and what in the text as written.

    A value that spells out emphasis, code, a heading, a box or a tag asks for just that.
    """
    if value.isascii() and "$" not in value and not _MARKUP_SIGN.search(value):
        return value, None
    shown = Text(value, whole=True).shown
    if not _MARKUP_SIGN.search(value):
        return shown, None
    if _MARKUP_ITSELF.search(value) or names_a_tag(value) or not shown.strip():
        return None, value
    return shown, value


def _is_letter(character: str) -> bool:
    if character.isascii():
        return character.isalnum()
    return unicodedata.category(character)[0] in "LNM" and not _UNBROKEN_SCRIPT.match(character)
