"""Names and places. A value is the tuple of its words, without titles."""

import re
from functools import lru_cache

from scoring.facts.finding.scan import Mention, Scan
from scoring.facts.results import Kind
from scoring.facts.vocabulary.english import COMMON, STOP, is_common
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
_PARTS = re.compile(r"[^\W_]+")
_OPENS = frozenset('.!?:\n"*•>|-—([{#;/=)]')
_ACTS = re.compile(
    r"'s\b|, (?:who|\d\d,)| (?:said|says|told|wrote|asked|asks|wants|earns|buys|bought|sells|owns"
    r"|lives|works|signs|signed|called|(?:will|can) (?!be\b|wait\b|not\b)[a-z]+)\b"
)
_COMMANDS = re.compile(r" (?:your|the|an?|it|this|all|them)\b")
_LOCATIVE = re.compile(r"\b(?:in|near|nach|(?:place|location|venue|city)\"?:) \"?\Z")
_LOWER_WORD = re.compile(r"(?<![\w'])[a-z]{4}")
_SITE = re.compile(r"\b(?:the|our) ((?:[a-z]+ ){1,2})\Z")
_SITE_ENDS = re.compile(r" (?!of\b)([a-z]+)|[.,;:!?)\n]|\Z")
_VAGUE = frozenset(
    {"same", "whole", "entire", "new", "old", "next", "right", "big", "small", "best"}
)

_ORDINARY = COMMON - GIVEN

Token = tuple[int, int, str]


def find_names(scan: Scan) -> None:
    for run in _RUN.finditer(scan.text):
        if (written := run[0].lower()) in STOP:
            if len(written) > 1 and run[0].isupper():  # US, WHO
                kind = Kind.PLACE if written == "us" else Kind.NAME
                scan.add(Mention(kind, *run.span(), ((written,),), is_weak=written != "us"))
            continue
        if scan.taken[run.start()] and scan.taken[run.end() - 1] and " " not in written:
            continue
        tokens: list[Token] = []
        end = run.start() - 1
        for token in written.split(" "):
            start, end, word = end + 1, end + 1 + len(token), token.replace(".", "")
            is_title = word in TITLES and not (tokens and end == run.end())
            is_stop = word in STOP and word not in PARTICLES and len(word) > 1
            if (
                scan.taken[start]
                or is_title
                or (is_stop and not (word == "us" and scan.text[start + 1] in "S."))
            ):
                _add_name(scan, tokens, is_whole=not is_title)
                tokens = []
            else:
                tokens.append((start, end, word))
        _add_name(scan, tokens, is_whole=True)
    for start, end, word in scan.occurrences(SITES):
        if not scan.taken[start]:
            _add_site(scan, start, end, word)


@lru_cache(maxsize=8192)
def distinctive(words: tuple[str, ...]) -> list[str]:
    """The words of a name that could stand for it alone."""
    return [
        word
        for word in words
        if word in GIVEN or not (len(word) < 2 or word in GENERIC or is_common(word))
    ]


def _add_name(scan: Scan, tokens: list[Token], is_whole: bool) -> None:
    while tokens and (tokens[-1][2] in PARTICLES or tokens[-1][2] == "i"):
        tokens.pop()
    while tokens and (tokens[0][2] in ("of", "&", "a", "i")):
        del tokens[0]
    if not tokens:
        return
    text, low = scan.text, scan.low
    lead = low[max(tokens[0][0] - 14, 0) : tokens[0][0]]
    before = lead.rstrip(" '\t")
    is_titled = before.rstrip(".").rpartition(" ")[2].lstrip('\n("') in TITLES
    opens = not is_titled and (not before or before[-1] in _OPENS or before[-1] > "\u2000")
    if opens and len(tokens) == 1 and tokens[0][2] in _ORDINARY:
        return
    if opens and len(tokens) > 1 and _only_opens(scan, tokens):
        del tokens[0]
        while tokens[0][2] in PARTICLES:
            del tokens[0]
        opens = False
    start, end = tokens[0][0], tokens[-1][1]
    words = tuple(_PARTS.findall(" ".join([token[2] for token in tokens])))
    joined = "".join(words)
    is_place = SAME_PLACE.get(joined, joined) in PLACES
    is_known = is_titled or is_place or words[0] in GIVEN
    if opens and not is_place and len(words) == 1 and _COMMANDS.match(low, end):
        return  # "Mark your calendars"
    if is_place and joined in SAME_PLACE and joined.endswith(("ish", "an", "ese", "ch", "i", "ss")):
        is_weak = joined not in PLACES  # an adjective
    else:
        is_weak = not is_whole or not (is_known or _looks_named(scan, start, end, words, opens))
    if len(words) == 1 and is_weak and joined in COMMON:
        return
    if is_place or (len(words) > 1 and words[-1] in SITES) or words[0] in ("lake", "mount"):
        kind = Kind.PLACE
    else:
        is_located = not is_known and not text[start:end].isupper() and _LOCATIVE.search(lead)
        kind = Kind.PLACE if is_located else Kind.NAME
    scan.add(Mention(kind, start, end, (words,), is_weak))


def _only_opens(scan: Scan, tokens: list[Token]) -> bool:
    """As "Contact" does in "Contact Maria Lopez"."""
    first, rest = tokens[0][2], tuple(token[2] for token in tokens[1:])
    if first in GIVEN or first in GENERIC or first + "".join(rest) in SAME_PLACE:
        return False
    return rest[0] in GIVEN or (is_common(first) and bool(distinctive(rest)))


def _looks_named(scan: Scan, start: int, end: int, words: tuple[str, ...], opens: bool) -> bool:
    text = scan.text
    own = [word for word in distinctive(words) if text.find(f" {word} ", 0, 20_000) < 0]
    if len(words) > 1 and words[-1] in SITES and not text.startswith(":", end):
        return True
    if len(words) > 5 or not any(len(word) > 1 for word in words):
        return False
    if scan.language == "de":  # every noun has a capital
        is_located = _LOCATIVE.search(scan.low, max(start - 6, 0), start)
        return bool(own and is_located) or text[start:end].isupper()
    left = text[max(start - 60, 0) : start].rpartition("\n")[2]
    right = text[end : end + 60].partition("\n")[0]
    if opens and right.startswith((":", '":')):
        return False  # a label
    if not _LOWER_WORD.search(left.rpartition(": ")[2] + " " + right.partition(": ")[0]):
        is_value = left.endswith((": ", ': "')) and len(words) < 4
        return is_value and bool(own) and len(right) < 25  # or else a heading
    if not opens:
        return bool(own) or (len(words) > 1 and not text[start:end].isupper())
    is_acronym = text[start:end].isupper() and end - start < 6
    acts = _ACTS.match(text, end) and (not words[0].endswith("s") or text[end] == "'")
    return bool(own) and (len(words) > 1 or is_acronym or bool(acts))


def _add_site(scan: Scan, start: int, end: int, word: str) -> None:
    """A place with no capitals, such as "the south car park"."""
    found = _SITE.search(scan.low, max(start - 34, 0), start)
    ends = _SITE_ENDS.match(scan.low, end)
    if not found or not ends or ends[1] in SITES or scan.taken[found.start(1)]:
        return
    words = found[1].split()
    if STOP.isdisjoint(words) and _VAGUE.isdisjoint(words) and not words[0].endswith("ed"):
        is_weak = len(words) > 1 and (words[0].endswith("s") or words[1].endswith(("s", "ed")))
        scan.add(Mention(Kind.PLACE, found.start(1), end, ((*words, word),), is_weak))
