"""Text in one case and one Unicode form. Only the rare characters are normalised."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain

from scoring.rules.edits import Edit, Edited

_PLAIN = str.maketrans(
    {
        **dict.fromkeys("‘’ʼ", "'"),
        **dict.fromkeys("“”", '"'),
        **dict.fromkeys("‐‑–−", "-"),
        **dict.fromkeys("⁄∕", "/"),
        **dict.fromkeys("\u00ad\u200b\u2060\ufeff", ""),
    }
)
# The first plane, without the ideographs, Hangul syllables and private use, which never change.
_MAY_CHANGE = (range(0x80, 0x3400), range(0xA000, 0xAC00), range(0xF900, 0x10000))


def fold(text: str) -> str:
    return (text if text.isascii() else Edited(text, folding(text)).text).lower()


def folding(text: str) -> Iterator[Edit]:
    """The edits after which `lower` folds the text, and moves nothing."""
    rare, marks = _patterns()
    # Where all but a few signs are ASCII, this spares the pattern most of the text.
    ascii_only = text.encode("ascii", "replace")
    done, end = 0, ascii_only.rfind(b"?") + 1
    while (at := ascii_only.find(b"?", done)) >= 0 and (found := rare.search(text, at, end)):
        start = found.start()
        if start > done and marks.match(text, start):
            start -= 1
        following = marks.match(text, found.end())
        done = (following or found).end()
        yield start, done, _normalised(text[start:done])


@lru_cache(maxsize=4096)
def _normalised(cluster: str) -> str:
    normal = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", cluster).casefold())
    return normal.translate(_PLAIN)


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A character that `lower` does not fold, and the marks that may join the one before them."""
    characters = list(map(chr, chain(*_MAY_CHANGE)))
    marks = "".join(c for c in characters if unicodedata.category(c)[0] == "M")
    marks += "\u1160-\u11ff\uff9e\uff9f"  # Hangul's vowels and finals; half-width voicing
    normalised = _normalised.__wrapped__
    rare = "".join(c for c in characters if normalised(c) != c.lower())
    return re.compile(f"[{rare}{marks}İΣ\U00010000-\U0010ffff]"), re.compile(f"[{marks}]{{1,30}}")
