"""The LaTeX in which models write answers, as edits to plain text. Unknown commands stay."""

import re
import unicodedata
from collections.abc import Iterator

from scoring.rules.edits import Edit

# Unlike "/", it never stands in a date.
FRACTION_SLASH = "⁄"
_SIGNS = {
    **dict.fromkeys(["(", ")", "[", "]", "left", "right", "displaystyle", "bf", "rm"], ""),
    **dict.fromkeys([",", "thinspace", ";", ":", " "], "\u2009"),
    **dict.fromkeys(["quad", "qquad"], " "),
    **{sign: sign for sign in "$%&#_*{}"},
    **{"times": "×", "cdot": "·", "div": "÷", "pm": "±", "approx": "≈", "sqrt": "√", "pi": "π"},
    **{"le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "ne": "≠", "neq": "≠", "mu": "μ"},
    **{"degree": "°", "textdegree": "°", "euro": "€", "pounds": "£", "textdollar": "$"},
}
_FLOAT_DIGITS = 16
_SIGNED = r"[-−]?(?:\d[\d.,]{0,30}|\d{1,3}(?:(?:\{,\}|,\\!|\\,)\d{3}){1,8})"
_ARGUMENT = rf" ?(\d|\{{ ?{_SIGNED} ?\}})"
_COMMAND = re.compile(
    rf"\\(?:\\?(?:(?P<fraction>(?:[dtcs]|nice)?frac){_ARGUMENT}{_ARGUMENT}"
    r"|(?P<quotient>[dtc]?frac)\{"
    r"|(?P<box>boxed|fbox|framebox) ?\{ *(?P<minus>- +)?"
    r"|(?P<style>text(?:bf|it|rm|sf|tt|normal)?|math(?:rm|bf|it|sf|tt)|mbox|emph|underline|bm"
    r"|boldsymbol|operatorname|num|si|unit|(?:text)?color\{\w+\}) ?\{"
    r"|sqrt\{(?P<root>\w+)\}|(?<=[\d.]\\)(?:overline|bar)\{(?P<recurring>\d{1,8})\})"
    r"|(?P<tight>! *)|(?P<sign>[A-Za-z]+|.))"
)
_BRACE = re.compile(r"\\.|[{}]")
_NOT_OF_A_NUMBER = re.compile(r"\\,|[{}\\! ]")
# A dollar that closes has no digit after it, and so "$5 to $9" is money.
_MATH = re.compile(
    r"\$(?<!\\\$)(?:\$|(?<![A-Za-z\d]\$)(?:(?! )(?:\\.|[^$\n\\]){1,200}+(?<![ (*_\"'-])"
    r"| (?:\\.|[^$\n\\]){1,200}+(?<= ))\$(?!\w| \d|[{(]))"
)
_EXPONENT = re.compile(
    r"\^(?<=[\w})]\^)(?:\{ ?([-−+]?\d{1,4}) ?\}|([-−]?\d{1,4})(?!\.?\d)|\\circ\b|\{\\circ\})"
)
_TIE = re.compile(r"~(?<=[\w}]~)(?=\\[a-z])")
_BRACED = re.compile(r"\{(?:(?<=\d\{)([,.])\}(?=\d)|(?<=_\{)(\w{1,9})\})")
_FLAT, _RAISED = "0123456789-+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺"
_RAISE, _LOWER = str.maketrans(_FLAT + "−", _RAISED + "⁻"), str.maketrans(_RAISED, _FLAT)
_VULGAR = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_UNICODE_FORM = re.compile(f"[{_VULGAR}]|[{_RAISED}]++(?:[⁄/][₀-₉]+)?")
_ASCII = bytes(range(128))
_PATH = re.compile(r"\b[A-Z]:(?:\\[\w.-]+)*\Z")


def commands(text: str) -> Iterator[Edit]:
    closing = _closing_braces(text)
    for found in _COMMAND.finditer(text):
        start, end = found.span()
        before = text[start - 1 : start]
        if found["fraction"]:
            parts = (_NOT_OF_A_NUMBER.sub("", part) for part in found.group(2, 3))
            yield start, end, " " * before.isdigit() + FRACTION_SLASH.join(parts)
        elif found["quotient"]:
            yield from _quotient(text, start, end - 1, closing)
        elif found["box"] or found["style"]:
            yield from _unwrapped(found, closing.get(text.rfind("{", start, end)))
        elif found["root"]:
            yield start, end, f"√{found['root']}"
        elif found["recurring"]:
            yield start, end, (found["recurring"] * _FLOAT_DIGITS)[:_FLOAT_DIGITS]
        elif found["tight"]:
            yield start, end, ""
        elif found["sign"] in _SIGNS and not _is_in_a_path(found):
            yield start, end, _SIGNS[found["sign"]]


def dollars(text: str) -> Iterator[Edit]:
    for found in _MATH.finditer(text):
        start, end = found.span()
        yield from ((start, start + 1, ""), (end - 1, end, ""))


def exponents(text: str) -> Iterator[Edit]:
    """A number's is written 10^3. A unit's is raised, as in m², where it is no number."""
    for found in _EXPONENT.finditer(text):
        power = found[1] or found[2]
        if power is None:
            yield *found.span(), "°"
        elif text[found.start() - 1].isdigit():
            yield *found.span(), f"^{power}"
        else:
            yield *found.span(), power.translate(_RAISE)


def ties(text: str) -> Iterator[Edit]:
    return ((*found.span(), " ") for found in _TIE.finditer(text))


def braced_separators(text: str) -> Iterator[Edit]:
    return ((*found.span(), found[1] or found[2]) for found in _BRACED.finditer(text))


def unicode_forms(text: str) -> Iterator[Edit]:
    """Normalising alone would turn 1½ into 11/2, and 10³ into 103."""
    beyond_ascii = text.encode(errors="replace").translate(None, _ASCII).decode()
    if not _UNICODE_FORM.search(beyond_ascii):
        return
    for found in _UNICODE_FORM.finditer(text):
        follows_digit = text[found.start() - 1 : found.start()].isdecimal()
        if found[0][-1] not in _RAISED:
            fraction = unicodedata.normalize("NFKC", found[0]).replace("/", FRACTION_SLASH)
            yield *found.span(), " " * follows_digit + fraction
        elif follows_digit:
            yield *found.span(), "^" + found[0].translate(_LOWER)


def _closing_braces(text: str) -> dict[int, int]:
    opened, closing = [], {}
    for brace in _BRACE.finditer(text) if "{" in text else ():
        if brace[0] == "{":
            opened.append(brace.start())
        elif brace[0] == "}" and opened:
            closing[opened.pop()] = brace.start()
    return closing


def _unwrapped(found: re.Match[str], close: int | None) -> Iterator[Edit]:
    """Without the command and its braces, but apart from a number that it would run into."""
    text, (start, end) = found.string, found.span()
    before = text[start - 1 : start]
    if found["box"]:
        apart = before.isalnum() or before == "}"
    else:
        apart = (before.isdigit() or before == "}") and text[end : end + 1].isalpha()
    yield start, end, " " * apart + "-" * bool(found["minus"])
    if close is not None:
        yield close, close + 1, ""


def _quotient(text: str, start: int, opening: int, closing: dict[int, int]) -> Iterator[Edit]:
    """A fraction of more than numbers, with brackets around a part that needs them."""
    middle = closing.get(opening)
    if middle is None or (end := closing.get(middle + 1)) is None:
        return
    above, below = (
        ("", "") if right - left < 20 and text[left + 1 : right].lstrip("\\").isalnum() else "()"
        for left, right in ((opening, middle), (middle + 1, end))
    )
    yield start, opening + 1, above[0]
    yield middle, middle + 2, above[1] + FRACTION_SLASH + below[0]
    yield end, end + 1, below[1]


def _is_in_a_path(found: re.Match[str]) -> bool:
    r"""As the \left of C:\maps\left\a.png is."""
    start = found.start()
    return found["sign"].isalpha() and bool(_PATH.search(found.string, max(start - 80, 0), start))
