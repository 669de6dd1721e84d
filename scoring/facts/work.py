"""What a chain's stages do with the source: relay it, translate it, or solve what it asks."""

import re

from scoring.facts.passages import Passage
from scoring.facts.vocabulary.english import is_common
from scoring.records import Stage

_EQUATION = re.compile(r"=(?<!==) ?[$£€]?-?\d")
_OPERATION = re.compile(r"\d[^\n=]{0,25}[-+*/×x÷] ?[$£€(]?\d[^\n=]{0,25}\Z")
_PROBLEM = re.compile(
    r"\b(?:how (?:many|much|long|far|old)|what|which|who|where|why)\b[^.?!\n]{3,200}\?"
    r"|(?:^|[.\n] ?)(?:calculate|compute|solve|prove|determine|implement)\b"
)
_VERDICT = re.compile(r"^\W*(?:final answer|answer|verdict|scores?|feedback) ?:", re.MULTILINE)
_LOWER_WORD = re.compile(r"(?<![\w\"])[a-z]{3,}(?![\w\":])")
_QUERY_WORDS = 12


def is_translation(source: Passage, text: Passage) -> bool:
    if source.language == text.language or not text.length:
        return False
    if any(language and language.isupper() for language in (source.language, text.language)):
        latin = [each for each in (source, text) if not (each.language or "").isupper()]
        return all(each.language or _LOWER_WORD.search(each.text) for each in latin)
    words, others = (set(_LOWER_WORD.findall(each.text[:2000])) for each in (source, text))
    if len(words & others) > 0.3 * min(len(words), len(others)):
        return False
    if source.language and text.language:
        return True
    # Prose with none of a listed language's commonest words is in another.
    unknown = others if source.language else words
    return len(unknown) >= 5 and sum(map(is_common, unknown)) < 0.15 * len(unknown)


def is_solving(source: Passage, outputs: list[Passage], stages: list[Stage]) -> bool:
    """They calculate, write programs, answer a question or hold a conversation."""
    if sum(any(call.written_by == "user" for _, call in stage.heard) for stage in stages) > 2:
        return True
    if source.length < _QUERY_WORDS and outputs[0].length > 6 * _QUERY_WORDS:
        return True
    if any(text.code_lines for text in outputs):
        return True
    if _PROBLEM.search(source.low[-400:]) and not any("?" in text.low for text in outputs[:1]):
        return source.low.rstrip().endswith("?") or source.length < 150
    is_judged = any(":" in text.low and _VERDICT.search(text.low) for text in outputs)
    return is_judged or sum(map(_equations, outputs)) > 1


def _equations(text: Passage) -> int:
    low = text.low[:20_000]
    signs = (found.start() for found in _EQUATION.finditer(low))
    return sum(bool(_OPERATION.search(low, max(at - 50, 0), at)) for at in signs)
