"""Reasoning that a model wrote into its output, between the tags of its family."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_NAME = r"(?:\w{1,12}:)?(?:(?:ant)?think(?:ing)?|thoughts?|reasoning|scratch_?pad|inner_monologue)"
_TOKEN = r"(?:thought|think|thinking|reasoning)"
_HEADER = r"\|start\|>assistant<"
# By first character, so that a text without it is not searched. The group is a closing tag's.
_TAGS = {
    "<": rf"<(?:{_NAME}(?: \w+=[^<>\n]{{1,80}})? ?>|\|(?:begin_of_|start_)?{_TOKEN}\|>"
    rf"|(?:{_HEADER})?\|channel\|>analysis<\|message\|>|\|channel>thought|unused94>thought"
    rf"|(/{_NAME} ?>|\|(?:end_of_|end_|/){_TOKEN}\|>|channel\|>|unused95>"
    rf"|(?:\|end\|><)?(?:{_HEADER})?\|channel\|>final<\|message\|>))",
    "[": r"\[(?-i:THINK|(/THINK))\]",
    "◁": r"◁(/)?think▷",
}
_PATTERNS = [(sign, re.compile(source, re.IGNORECASE)) for sign, source in _TAGS.items()]
# Channels whose special tokens were dropped in decoding.
_BARE_OPENING, _BARE_CLOSING = "analysis", "assistantfinal"
_END = re.compile(r"\s*\Z")
_IN_A_SENTENCE = re.compile(r"[a-z,] \0(?: [a-z]|[.,;]|\Z)|([\"'“‘(])\0[\"'”’)]")


class Thought(NamedTuple):
    """Its span with its tags, and what stands between them."""

    start: int
    end: int
    inner: tuple[int, int]


def thoughts(text: str) -> list[Thought]:
    """One never closed runs to the end, and one never opened begins with the text.

    A tag that the text only speaks of, as in "use a <think> tag", is none.
    """
    if "<" not in text and "[" not in text and "◁" not in text:
        return _in_bare_channels(text)
    found: list[Thought] = []
    opened: list[re.Match[str]] = []
    for tag in sorted(_tags(text), key=re.Match.start):
        if not tag[1]:
            opened = [*opened[:1], tag] if opened and not _is_spoken_of(opened[0]) else [tag]
        elif len(opened) > 1 and _name(opened[0]) != _name(tag) == _name(opened[1]):
            opened.pop()
        elif opened:
            found.append(Thought(opened[0].start(), tag.end(), (opened[0].end(), tag.start())))
            opened = []
        elif not _is_spoken_of(tag):
            start = found[-1].end if found else 0
            if found and _END.match(text, tag.end()):
                start = tag.start()  # a stray tag after the answer
            found.append(Thought(start, tag.end(), (start, tag.start())))
    if opened and not _is_spoken_of(opened[0]):
        found.append(Thought(opened[0].start(), len(text), (opened[0].end(), len(text))))
    return found or _in_bare_channels(text)


def names_a_tag(text: str) -> bool:
    return any(_tags(text))


def _tags(text: str) -> Iterator[re.Match[str]]:
    for sign, pattern in _PATTERNS:
        if sign in text:
            for tag in pattern.finditer(text):
                if (
                    not text[tag.start() - 1 : tag.start()]
                    == "`"
                    == text[tag.end() : tag.end() + 1]
                ):
                    yield tag


def _name(tag: re.Match[str]) -> str:
    return tag[0].replace("/", "").lower()


def _is_spoken_of(tag: re.Match[str]) -> bool:
    text, (start, end) = tag.string, tag.span()
    return bool(_IN_A_SENTENCE.search(f"{text[max(start - 2, 0) : start]}\0{text[end : end + 2]}"))


def _in_bare_channels(text: str) -> list[Thought]:
    if not text.startswith(_BARE_OPENING) or (end := text.rfind(_BARE_CLOSING)) < 0:
        return []
    return [Thought(0, end + len(_BARE_CLOSING), (len(_BARE_OPENING), end))]
