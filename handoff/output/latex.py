"""Tables as LaTeX that compiles with any engine, whatever users named their things."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from handoff.output.terminal import printable

# Greek letters are set as mathematics, which every engine has the fonts for.
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_GREEK |= {letter: _GREEK[letter.lower()].capitalize() for letter in "ΓΔΘΛΞΠΣΦΨΩ"}
_MATHS = _GREEK | {
    **{"×": "times", "·": "cdot", "→": "rightarrow", "←": "leftarrow", "↓": "downarrow"},
    **{"≥": "geq", "≤": "leq", "±": "pm", "≈": "approx", "✓": "surd", "✗": "times"},
}
_LETTERS = dict(
    zip("ßæÆœŒøØłŁı…", ["ss", "ae", "AE", "oe", "OE", "o", "O", "l", "L", "i", "dots"], strict=True)
)
_SPELT = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"$\\{name}$" for character, name in _MATHS.items()},
    **{character: f"\\{name}{{}}" for character, name in _LETTERS.items()},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    # At the start of a row, these would be read as part of the line break or the rule before them.
    "[": "{[}",
    "*": "{*}",
    **{"–": "--", "—": "---", "−": "$-$", "‘": "{`}", "’": "{'}", "“": "{``}", "”": "{''}"},
    "`": "{`}",
    "\xa0": "~",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0307\u0308", "`'^~=.\"", strict=True))
_ACCENTS |= dict(zip("\u0306\u030a\u030b\u030c\u0323\u0327", "urHvdc", strict=True))
# A hyphen before another would be set with it as one dash.
_SPECIAL = re.compile(f"-(?=-)|[{re.escape(''.join(_SPELT))}]|[^ -~]")


def text(words: str) -> str:
    return _SPECIAL.sub(_spelt, unicodedata.normalize("NFC", printable(words)))


def _spelt(found: re.Match[str]) -> str:
    character = found[0]
    if character in _SPELT or character == "-":
        return _SPELT.get(character, "-{}")
    parts = unicodedata.normalize("NFD", character)
    if parts[0].isascii() and parts[0].isalpha() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    # pdfLaTeX stops at a character that it has no font for, so it is given the code instead.
    return f"\\ifdefined\\Umathchar{{}}{character}\\else[U+{ord(character):04X}]\\fi{{}}"


def tabular(
    columns: str, headings: Sequence[str], rows: Iterable[Sequence[str]], booktabs: bool
) -> Iterator[str]:
    """Of cells that are LaTeX already."""
    top, middle, bottom = ("toprule", "midrule", "bottomrule") if booktabs else ("hline",) * 3
    if booktabs:
        yield "% Needs \\usepackage{booktabs}\n"
    yield f"\\begin{{tabular}}{{{columns}}}\n\\{top}\n{_line(headings)}\\{middle}\n"
    yield from map(_line, rows)
    yield f"\\{bottom}\n\\end{{tabular}}\n"


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + " \\\\\n"
