"""URLs, e-mail addresses, paths and codes."""

import re

from scoring.facts.finding.scan import Mention, Scan
from scoring.facts.results import Kind
from scoring.facts.vocabulary.english import NUMBERED, STOP
from scoring.facts.vocabulary.units import CURRENCIES, SCALES, SHORT_SCALES, UNITS

_SIGN = re.compile(r"[./@\\](?=[a-z_]|[0-9]+[a-z_/-])")
_REST = re.compile(r"[^\s\"'<>()\[\]{}|,;*`\u3000-\u9fff]{0,500}")
_EXTENSIONS = (
    "py|js|ts|tsx|jsx|json|jsonl|csv|tsv|txt|md|pdf|docx?|xlsx?|pptx?|ya?ml|toml|ini|cfg|conf|log"
    "|html|css|sh|sql|xml|zip|gz|png|jpe?g|svg|go|rs|java|cpp|rb|exs?|ipynb|parquet|env|db|bak"
)
_ADDRESS = re.compile(
    r"(?P<email>[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)"
    r"|(?P<url>(?:\b[a-z][a-z0-9]{1,7}://|\bwww\.)[\w-].*"
    r"|(?<![\w./-])(?:[a-z0-9-]+\.)+(?:com|org|net|io|gov|edu|dev|co\.uk|example)\b(?:/.*)?)"
    r"|(?P<path>(?<![\w/.])(?:(?:~|\.\.?)?/[\w.-]+(?:/[\w.-]+)+|(?:~|\.\.?)/[\w.-]+"
    r"|[a-z]:(?:\\+[\w.-]+)+"
    rf"|/?(?:[\w.-]+[/\\])*[\w.-]*\w\.(?:{_EXTENSIONS})\b))"
)
_URL_START = re.compile(r"^(?:https?://)?(?:www\.)?")
_PHONE = re.compile(
    r"(?<![\w.,/-])(?:\+\d{1,3}(?:[ .-]?\(?\d{1,4}\)?){2,5}(?<=\d\d)"
    r"|\(\d{3,5}\) ?\d{3,4}[ -]\d{3,4}|\d{3}[.-]\d{3}[.-]\d{4}|\d{3}-(?!\d{2}00)\d{4}"
    r"|0\d{1,4}(?: \d{2,6}){2,4}|0\d{4} \d{6})(?![\w-])"
)
_CODE = re.compile(r"#?[A-Za-z0-9]+(?:(?:[-_]|\.(?=\d))[A-Za-z0-9]+){0,12}")
_NUMBER_WITH_WORD = re.compile(r"([a-z]*-)?[\d.]+(?:-[\d.]+)?(?:-?([a-z]+)[23]?)?(?:-[a-z]+)*")
_ONLY_DIGITS = re.compile(r"\d+(?:\.\d+){2,}|\d+(?:-\d+){2,}|0\d{3,}|\d{13,}")
_NO_CODE = re.compile(r"\d+(?:x\d+)+|[\d.]+e-?\d+|\d{1,3}(?:\.\d{3})+|[a-z]_?\d|\d+-[a-z]+-\d+.*")
_IDENTIFIER = re.compile(
    r"[A-Z]?[a-z_]+[A-Z]?\d[a-z_]*|\d[a-z]+|(?:[a-z]+-){2,}\d"
)  # as in a program or a formula
_PRICE = re.compile(r"([a-z]{2,3})[\d.]+[km]?")
_ENDINGS = {"st", "nd", "rd", "th", "s", "x", "am", "pm", "er", "e", "p", *SHORT_SCALES, *SCALES}
_PARTS = re.compile(r"[a-z]+|\d+")
_LONGEST = 80


def find_addresses(scan: Scan) -> None:
    low, done = scan.low, 0
    for sign in _SIGN.finditer(low):
        if sign.start() < done:
            continue
        before = _REST.match(low[max(sign.start() - 200, done) : sign.start()][::-1])
        after = _REST.match(low, sign.start())
        assert before and after
        start, done = sign.start() - before.end(), after.end()
        token = low[start:done].rstrip(".:!?")
        if found := _ADDRESS.search(token):
            kind = Kind(str(found.lastgroup))
            value = _URL_START.sub("", found[0]).rstrip("/").removeprefix("./")
            value = re.sub(r"\\+", "/", value)
            scan.add(Mention(kind, start + found.start(), start + found.end(), (value,)))


def phone_at(scan: Scan, at: int) -> bool:
    start = at - (scan.low[at - 1 : at] in ("+", "(") and at > 0)
    found = _PHONE.match(scan.low, start) or _PHONE.match(scan.low, at)
    digits = "".join(filter(str.isdigit, found[0])) if found else ""
    if not found or len(digits) < 7:
        return False
    # The last nine are the same with the country's prefix and without.
    scan.add(Mention(Kind.CODE, *found.span(), (digits[-9:],)))
    return True


def code_at(scan: Scan, at: int) -> bool:
    """Reads the word that has a digit at this place, if it mixes letters and digits as codes do."""
    text, start = scan.text, at
    while start and at - start < _LONGEST and not scan.taken[start - 1]:
        before = text[start - 1]
        if not (before.isascii() and (before.isalnum() or before in "-_#")):
            break
        start -= 1
    found = _CODE.search(text, start, at + _LONGEST)
    if not found or found.end() <= at or not _is_code(found[0]):
        return False
    value = "".join(code_parts(found[0].lower())) if found[0][0] != "v" else found[0].lower()
    if found[0].count(".") > 1 or found[0][0] == "v":
        value = found[0].lower().removeprefix("v")
    is_weak = bool(_IDENTIFIER.fullmatch(found[0]))
    scan.add(Mention(Kind.CODE, *found.span(), (value,), is_weak))
    return True


def code_parts(code: str) -> list[str]:
    return _PARTS.findall(code)


def _is_code(word: str) -> bool:
    low = word.lower()
    if _NO_CODE.fullmatch(word):
        return False
    if _ONLY_DIGITS.fullmatch(word):
        return True
    if low[0] == "#" and low[1:].isdigit():
        return False
    if (price := _PRICE.fullmatch(low)) and price[1] in CURRENCIES:
        return False
    if not (parts := _NUMBER_WITH_WORD.fullmatch(low)):
        return True
    if lead := (parts[1] or "").rstrip("-"):
        is_marked = not word.islower() or word.count(".") > 1
        return is_marked and lead not in STOP | NUMBERED | {"mid", "top", "pre", "post"}
    if not (ending := parts[2]):
        return False
    if word[-1].isupper() and len(ending) == 1 and ending not in "kmlwvx":
        return True  # a seat or a room
    return not (ending in UNITS or ending in _ENDINGS or f"-{ending}" in word or "-" in word[-6:])
