"""Markdown that hides nothing and loads nothing: HTML, links and images stay as their source."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from django.utils.html import escape
from markdown_it import MarkdownIt
from markdown_it.token import Token

# A noncharacter. It stands between the pieces of a text, to find them again in the HTML.
_SEAM = "\ufdd0"
_EVIDENT = re.compile(r"\*\*\S|`|^#{1,6} \S|^\|.*\|", re.MULTILINE)
_RULES = ("table", "fence", "blockquote", "hr", "list", "heading")
_INLINE_RULES = ("newline", "backticks", "emphasis")
_TAG_OR_SEAM = re.compile(f"(<[^>]*>\n?|{_SEAM})")
_SIGNS = re.compile(f"[^\\w{_SEAM}]|_")


def is_markdown(text: str) -> bool:
    return _EVIDENT.search(text) is not None


def render(pieces: Sequence[str], wrap: Callable[[int, str, bool], str]) -> str | None:
    """The pieces as one document, or None if it would not show all of their words.

    `wrap` gets a piece's index, a run of its escaped text, and whether the piece starts there.
    """
    source = _SEAM.join(pieces)
    tokens = _parser().parse(source)
    kept = "".join(token.info + token.content for token in tokens)
    if source.count(_SEAM) >= len(pieces) or _SIGNS.sub("", kept) != _SIGNS.sub("", source):
        return None
    for token in tokens:
        _adjust(token)
    html = _parser().renderer.render(tokens, _parser().options, {})
    shown, index, is_start = [], 0, True
    for part in _TAG_OR_SEAM.split(html):
        if part.startswith("<"):
            shown.append(part)
        elif part == _SEAM:
            shown += [wrap(index, "", True)] * is_start
            index, is_start = index + 1, True
        elif part:
            shown.append(wrap(index, part, is_start))
            is_start = False
    return "".join(shown + [wrap(index, "", True)] * is_start)


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("zero", {"breaks": True}).enable([*_RULES, *_INLINE_RULES])


def _adjust(token: Token) -> None:
    if token.type in ("heading_open", "heading_close"):
        # A model's headings are no part of the page's outline.
        token.tag = "p"
        token.attrs = {"class": "heading"} if token.nesting > 0 else {}
    elif token.type == "list_item_open" and token.info:
        token.attrs = {"value": token.info}
    elif token.type == "fence":
        label = f"<small>{escape(token.info)}</small>" if token.info.strip() else ""
        token.type, token.content = "html_block", f"<pre>{label}{escape(token.content)}</pre>"
    elif token.children:
        _keep_operators(token.children)


def _keep_operators(inline: list[Token]) -> None:
    """The signs in 2*3*4 and __init__ are not emphasis."""
    opened, before = [], ""
    for token in inline:
        if token.tag in ("em", "strong"):
            if token.nesting > 0:
                opened.append("_" in token.markup or before.isalnum() or before in (")", "]"))
            if opened[-1] if token.nesting > 0 else opened.pop():
                token.type, token.content = "text", token.markup
        before = " " if token.tag == "br" else token.content.rstrip(_SEAM)[-1:] or before
