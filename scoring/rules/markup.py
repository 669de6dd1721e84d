"""Markdown and LaTeX as a person reads them rendered. What is not surely markup stays."""

import re
from collections.abc import Callable, Iterable, Iterator

from scoring.rules import latex
from scoring.rules.edits import Edit

_CODE = re.compile(r"`(?<![`\\]`)(`{0,5})(?!`)([^`\n]+(?:`[^`\n]+){0,8}?)`\1(?!`)")
_FENCE = re.compile(r"```(?<!````)`*([\w+-]*[ \t]*\r?\n|[ \t]*\Z)")
_PROSE_FENCES = ("markdown", "md", "latex", "tex", "math")
_HEADING = re.compile(r"#(?<![^\n]#)#{0,5}[ \t]+")
_TAG = re.compile(
    r"<(?:/?(?:b|i|u|em|strong|code|mark)|(br ?/?|/?(?:final_)?answer|\|\w{1,30}\|))>", re.I
)
_RUNS = {
    "*": re.compile(r"\*\**"),
    "_": re.compile(r"_(?:(?<!\w_)_*|(?<!__)_*+(?!\w))"),
    "~": re.compile("~~"),
}
_BOLD_LETTERS = re.compile(r"(?<=[A-Za-z])\*\*(?:[A-Za-z]+\*\*(?!\d)|\d+\*\*(?!\w))")
# A star before a space, or **a pair** on one line; else a star that `_emphasis` has to weigh.
_SIMPLE_STARS = re.compile(
    r"\*(?:(?=\s)|(?<![A-Za-z0-9)\]\\*]\*)(\*?)([^\s*][^*\n]*+)(?<![\s\\])\*\1(?![*A-Za-z0-9])|())"
)
_OPERAND = re.compile(r"[A-Za-z0-9)\]]")


def rendering(text: str) -> list[Edit]:
    """The edits that render the text."""
    edits: list[Edit] = []
    for sign, find in _KINDS:
        if sign in text:
            edits += find(text)
    if not text.isascii():
        edits += latex.unicode_forms(text)
    return edits


def _found(pattern: re.Pattern[str], sign: str, text: str) -> Iterator[re.Match[str]]:
    """As `finditer` for a pattern that begins with the sign, which `find` reaches far sooner."""
    end = 0
    while (start := text.find(sign, end)) >= 0 and (found := pattern.search(text, start)):
        yield found
        end = found.end()


def _code(text: str) -> Iterator[Edit]:
    """Code is replaced by itself, which keeps every other edit out of it."""
    fences = _found(_FENCE, "```", text)
    for opening in fences:
        if "```" in text[max(opening.start() - 200, 0) : opening.start()].rpartition("\n")[2]:
            continue  # it closes a span
        closing = next(fences, None)
        start, end = opening.end(), closing.start() if closing else len(text)
        yield opening.start(), start, ""
        if opening[1].strip().lower() not in _PROSE_FENCES:
            yield start, end, text[start:end]
        if closing:
            yield end, closing.start(1), ""
    for span in _found(_CODE, "`", text):
        yield span.start(), span.start(2), ""
        yield *span.span(2), span[2]
        yield span.end(2), span.end(), ""


def _emphasis(sign: str) -> Callable[[str], Iterator[Edit]]:
    """Signs that pair up within a paragraph. Those of a*b, 2**3 and user_id_2 do not."""

    def find(text: str) -> Iterator[Edit]:
        opened: list[int] = []
        last = 0
        for run in _RUNS[sign].finditer(text):
            start, end = run.span()
            if opened and text.find("\n\n", last, start) >= 0:
                opened.clear()
            last, before, after = end, text[start - 1 : start], text[end : end + 1]
            if before == "\\" or end - start > 3:
                continue
            if opened and _closes(before, after, end - start):
                count = min(end - start, len(opened))
                yield from ((at, at + 1, "") for at in opened[-count:])
                yield start, start + count, ""
                del opened[-count:]
            elif after.strip() and (not _OPERAND.match(before) or _BOLD_LETTERS.match(text, start)):
                opened += range(start, end)

    return find


def _stars(text: str) -> Iterable[Edit]:
    """As `_emphasis`, several times quicker where no pair is nested or in doubt."""
    edits = []
    for found in _SIMPLE_STARS.finditer(text):
        if found.lastindex == 3:
            return _emphasis("*")(text)
        if found.lastindex:
            (start, end), (first, last) = found.span(), found.span(2)
            edits += [(start, first, ""), (last, end, "")]
    return edits


def _closes(before: str, after: str, length: int) -> bool:
    if before.isspace():  # as in "**Answer: ** 18"
        return length > 1 and not after.strip()
    return length > 1 or not (after.isascii() and after.isalnum())


def _headings(text: str) -> Iterator[Edit]:
    return ((*mark.span(), "") for mark in _found(_HEADING, "#", text))


def _tags(text: str) -> Iterator[Edit]:
    return ((*tag.span(), " " if tag[1] else "") for tag in _TAG.finditer(text))


# Each kind is looked for only in a text that has its sign, so plain text is not searched.
_KINDS: tuple[tuple[str, Callable[[str], Iterable[Edit]]], ...] = (
    ("`", _code),
    ("*", _stars),
    ("_", _emphasis("_")),
    ("~", _emphasis("~")),
    ("#", _headings),
    ("<", _tags),
    ("\\", latex.commands),
    ("$", latex.dollars),
    ("~", latex.ties),
    ("^", latex.exponents),
    ("{", latex.braced_separators),
)
