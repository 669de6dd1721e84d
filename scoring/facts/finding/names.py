"""Names and places. A value is the tuple of its words, without titles."""

import re
from functools import lru_cache
from typing import NamedTuple

from scoring.facts.finding.scan import Mention, Scan
from scoring.facts.results import Kind
from scoring.facts.vocabulary.english import COMMON, STOP, is_common
from scoring.facts.vocabulary.languages import ORDINALS
from scoring.facts.vocabulary.proper import (
    GENERIC,
    GIVEN,
    PARTICLES,
    PLACES,
    SAME_PLACE,
    SITES,
    TITLES,
)

_CAPITAL = "[A-ZΑ-ΩА-Я]"
_LETTERS = "[A-Za-zΑ-ωА-я]"
_REST = rf"(?:(?:\.[A-Z])+\b\.?|{_LETTERS}*+(?:['-]{_CAPITAL}{_LETTERS}*+)*+(?![\d_]))"
_LINK = (
    r"(?:(?<=\b[A-Z])\.|(?<=\b(?:Dr|Mr|Ms|St))\.|(?<=Mrs|rof)\.)?"
    rf" (?:(?:{'|'.join(sorted(PARTICLES))}) ){{0,2}}"
)
_RUN = re.compile(
    rf"{_CAPITAL}(?<![A-Za-zΑ-ωА-я\d_\\].){_REST}(?:{_LINK}{_CAPITAL}{_REST}){{0,12}}"
)
_TOKEN = re.compile(r"\0|[^ \0]+")
_PARTS = re.compile(r"[^\W_]+")
_OPENS = frozenset('.!?:\n"*•>|-—([{#;/=)]')
_ACTS = re.compile(
    r"'s\b|, (?:who|\d\d,)| (?:said|says|told|wrote|asked|asks|wants|earns|buys|bought|sells|owns"
    r"|lives|works|signs|signed|called|(?:will|can) (?!be\b|wait\b|not\b)[a-z]+)\b"
)
_COMMANDS = re.compile(r" (?:your|the|an?|it|this|all|them)\b")
_LOCATIVE = (
    *(f" {word} " for word in ("in", "near", "nach")),
    *(label + sign for label in ("place", "location", "venue", "city") for sign in (": ", '": "')),
)
_LOWER_WORD = re.compile(r"(?<![\w'])[a-z]{4}")
_SITE = re.compile(r"\b(?:the|our) ((?:[a-z]+ ){1,2})\Z")
_SITE_ENDS = re.compile(r" (?!of\b)([a-z]+)|[.,;:!?)\n]|\Z")
_VAGUE = frozenset(
    {"same", "whole", "entire", "new", "old", "next", "right", "big", "small", "best", *ORDINALS}
)

_ADJECTIVE = ("ish", "an", "ese", "ch", "i", "ss", "ek")
_TAKEN = "\0"


class _Name(NamedTuple):
    """What can be told of capitalised words without the text around them."""

    start: int
    end: int
    words: tuple[str, ...]
    kind: Kind
    is_known: bool
    is_weak: bool
    # What is left if the first word only opens a sentence, as "Contact" in "Contact Ann Lee".
    rest: "_Name | None"


def find_names(scan: Scan) -> None:
    text, taken = scan.text, scan.taken
    for run in _RUN.finditer(text):
        start, end = run.span()
        written = run[0]
        if taken.find(1, start, end) >= 0:
            written = "".join([_TAKEN if taken[at] else text[at] for at in range(start, end)])
        for name in _names_in(written):
            _add_name(scan, start, name)
    for start, end, word in scan.occurrences(SITES):
        if not taken[start]:
            _add_site(scan, start, end, word)


@lru_cache(maxsize=8192)
def distinctive(words: tuple[str, ...]) -> list[str]:
    """The words of a name that could stand for it alone."""
    return [
        word
        for word in words
        if word in GIVEN or not (len(word) < 2 or word in GENERIC or is_common(word))
    ]


@lru_cache(maxsize=8192)
def _names_in(run: str) -> list[_Name]:
    """A title, a word such as "The" and whatever is taken each end a name."""
    names, is_titled = [], False
    tokens: list[tuple[int, int, str]] = []
    for token in _TOKEN.finditer(run):
        word = token[0].lower().replace(".", "")
        is_title = word in TITLES and not (tokens and token.end() == len(run))
        is_stop = word in STOP and word not in PARTICLES and len(word) > 1
        if word in (_TAKEN, "") or is_title or (is_stop and not token[0].isupper()):
            names.append(_name_of(tokens, is_titled, is_weak=is_title))
            tokens, is_titled = [], is_title
        else:
            tokens.append((*token.span(), word))
    return [name for name in (*names, _name_of(tokens, is_titled)) if name]


def _name_of(
    tokens: list[tuple[int, int, str]], is_titled: bool = False, is_weak: bool = False
) -> _Name | None:
    while tokens and (tokens[-1][2] in PARTICLES or tokens[-1][2] == "i"):
        tokens = tokens[:-1]
    while tokens and tokens[0][2] in ("of", "&", "a", "i"):
        tokens = tokens[1:]
    words = tuple(_PARTS.findall(" ".join(word for _, _, word in tokens)))
    if not words or (max(map(len, words)) < 2 and not is_titled):
        return None
    first, joined = words[0], "".join(words)
    is_place = SAME_PLACE.get(joined, joined) in PLACES
    is_site = len(words) > 1 and (words[-1] in SITES or first in ("lake", "mount"))
    is_known = is_place or first in GIVEN or (is_titled and bool(distinctive(words)))
    is_adjective = is_place and joined not in PLACES and joined.endswith(_ADJECTIVE)
    rest = _name_of(tokens[1:]) if not (is_known or first in GENERIC) else None
    if rest and not (
        distinctive(rest.words) if is_common(first) else len(rest.words) > 1 and rest.is_known
    ):
        rest = None
    kind = Kind.PLACE if is_place or is_site else Kind.NAME
    is_weak = is_weak or is_adjective or len(words) > 5 or (len(joined) < 3 and not is_known)
    return _Name(tokens[0][0], tokens[-1][1], words, kind, is_known, is_weak, rest)


def _add_name(scan: Scan, offset: int, name: _Name) -> None:
    start = offset + name.start
    lead = scan.low[max(start - 14, 0) : start]
    last = lead.rstrip(" '\t")[-1:]
    opens = not last or last in _OPENS or last > "\u2000"
    if opens and name.rest:
        name, opens = name.rest, False
        start = offset + name.start
    end, words, kind = offset + name.end, name.words, name.kind
    is_ordinary = words[0] in COMMON and not name.is_known
    is_lone = opens and len(words) == 1 and kind is Kind.NAME
    if is_lone and (is_ordinary or _COMMANDS.match(scan.low, end)):
        return  # "Budget", "Mark your calendars"
    is_weak = name.is_weak or not (name.is_known or _looks_named(scan, start, end, words, opens))
    if not name.is_known and lead.endswith(_LOCATIVE) and not scan.text[start:end].isupper():
        kind = Kind.PLACE
    scan.add(Mention(kind, start, end, (words,), is_weak))


def _looks_named(scan: Scan, start: int, end: int, words: tuple[str, ...], opens: bool) -> bool:
    text = scan.text
    if opens and text.startswith((":", '":'), end):
        return False  # a label
    if (
        text[end : end + 2] in (" 1", " 2", " 3", " 4")
        and text.find(f"{text[start:end]} 3", 0, 20_000) >= 0
    ):
        return False  # what a list numbers
    if len(words) > 1 and words[-1] in SITES:
        return True
    is_upper = text[start:end].isupper()
    if is_upper and (text[start - 1] == "[" or (len(words) > 1 and words[-1] not in GENERIC)):
        return False  # a marker, or shouting
    if opens and len(words) == 1 and not (is_upper and end - start < 6):
        acts = _ACTS.match(text, end) and (not words[0].endswith("s") or text[end] == "'")
        if not acts and not text.endswith((": ", ': "'), 0, start):
            return False
    # A word that the text also has in lower case is an ordinary one.
    is_own = not all(_is_in_lower_case(text, word) for word in distinctive(words))
    if scan.language == "de":  # every noun has a capital
        return is_own and (is_upper or scan.low.endswith(_LOCATIVE, 0, start))
    left = text[max(start - 60, 0) : start].rpartition("\n")[2]
    right = text[end : end + 60].partition("\n")[0]
    if left.endswith((": ", ': "')) and right[:1] in ("", ",", '"', ".", ";"):
        return is_own and len(words) < 4  # a field's value
    if not _LOWER_WORD.search(f"{left.rpartition(': ')[2]} {right.partition(': ')[0]}"):
        return False  # a heading
    if opens:
        return is_own and (len(words) > 1 or is_upper or bool(_ACTS.match(text, end)))
    return is_own or (len(words) > 1 and not is_upper)


def _is_in_lower_case(text: str, word: str) -> bool:
    at = text.find(f" {word}", 0, 20_000)
    return at >= 0 and text[at + len(word) + 1 : at + len(word) + 2] in " .,;:!?\n"


def _add_site(scan: Scan, start: int, end: int, word: str) -> None:
    """A place with no capitals, such as "the south car park"."""
    found = _SITE.search(scan.low, max(start - 34, 0), start)
    ends = _SITE_ENDS.match(scan.low, end)
    if not found or not ends or ends[1] in SITES or scan.taken[found.start(1)]:
        return
    words = found[1].split()
    # "The debut studio album" is no place. A verb after a place mostly ends in -s or -ed.
    if (word_after := ends[1]) and not (word_after in COMMON or word_after.endswith(("s", "ed"))):
        return
    if STOP.isdisjoint(words) and _VAGUE.isdisjoint(words) and not words[0].endswith("ed"):
        is_weak = len(words) > 1 and (words[0].endswith("s") or words[1].endswith(("s", "ed")))
        scan.add(Mention(Kind.PLACE, found.start(1), end, ((*words, word),), is_weak))
