"""Text in one case and one Unicode form. Only the rare characters are normalised."""

import re
import unicodedata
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


def folding(text: str) -> list[Edit]:
    """The edits after which `lower` folds the text, and moves nothing."""
    clusters, marks = _patterns()
    # Where all but a few signs are ASCII, this spares the pattern most of the text.
    ascii_only = text.encode("ascii", "replace")
    edits, done = [], 0
    for found in clusters.finditer(text, ascii_only.find(b"?"), ascii_only.rfind(b"?") + 1):
        start, end = found.span()
        if start > done and text[start] in marks:
            start -= 1
        cluster, done = text[start:end], end
        if (normal := _normalised(cluster)) != cluster:
            edits.append((start, end, normal))
    return edits


@lru_cache(maxsize=4096)
def _normalised(cluster: str) -> str:
    normal = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", cluster).casefold())
    return normal.translate(_PLAIN)


@cache
def _patterns() -> tuple[re.Pattern[str], frozenset[str]]:
    """A character that `lower` does not fold with the marks that join it, and all such marks."""
    characters = list(map(chr, chain(*_MAY_CHANGE)))
    marks = "".join(c for c in characters if unicodedata.category(c)[0] == "M")
    # Hangul's vowels and finals; half-width voicing
    marks += "".join(map(chr, range(0x1160, 0x1200))) + "\uff9e\uff9f"
    normalised = _normalised.__wrapped__
    rare = "".join(c for c in characters if normalised(c) != c.lower())
    return re.compile(f"[{rare}{marks}İΣ\U00010000-\U0010ffff][{marks}]{{0,30}}"), frozenset(marks)
