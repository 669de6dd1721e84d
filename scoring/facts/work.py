"""What a chain's stages do with the source: relay it, translate it, or solve what it asks."""

import re

from scoring.facts.passages import Passage
from scoring.facts.vocabulary.english import is_common
from scoring.records import Stage

_EQUATION = re.compile(r"=(?<!==) ?[$£€]?-?\d")
_OPERATION = re.compile(r"\d[^\n=]{0,25}[-+*/×x÷] ?[$£€(]?\d[^\n=]{0,25}\Z")
_PROBLEM = re.compile(
    r"\b(?:how (?:many|much|long|far|old)|what(?:'s| is| was| will| are))\b[^?!\n]{3,300}\?"
    r"|(?:^|[.\n] ?)(?:calculate|compute|solve|prove|determine)\b"
)
_REQUEST = re.compile(r"\b(?:what|which|who|where|when|why|how|can you)\b")
_PASSED_ON = re.compile(r"\?| ask(?:s|ed|ing)? (?:how|what|about)| to know ")
_VERDICTS = ("answer", "verdict", "scores", "feedback")
_VERDICT = re.compile(rf"^\W{{0,8}}(?:final )?(?:{'|'.join(_VERDICTS)}) ?:", re.MULTILINE)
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
    """They calculate, write programs, work with tools, answer a question or hold a conversation.

    What the source itself has of these is only being passed on.
    """
    heard = [call.written_by for stage in stages for _, call in stage.heard]
    used = [item.kind for stage in stages for call in stage.calls for item in call.activity]
    if heard.count("user") > 2 or heard.count("tool") + used.count("tool_result") > 2:
        return True
    if _answers(source, outputs[0]):
        return True
    is_given = source is not outputs[0]
    return any(
        sum(map(signs, outputs)) >= least and not (is_given and signs(source))
        for signs, least in ((_programs, 1), (_verdicts, 1), (_equations, 2))
    )


def _answers(source: Passage, first: Passage) -> bool:
    if source.length < _QUERY_WORDS and first.length > 6 * _QUERY_WORDS:
        return True
    end = source.low[-400:]
    is_question = end.rstrip().endswith("?") or ("?" in end and _REQUEST.search(end))
    if is_question and first.length > 1.5 * source.length:
        return True
    return bool(_PROBLEM.search(end)) and not _PASSED_ON.search(first.low)


def _programs(text: Passage) -> int:
    return text.has_program or (text.is_json and "tool_calls" in text.low)


def _verdicts(text: Passage) -> int:
    return any(word in text.words for word in _VERDICTS) and bool(_VERDICT.search(text.low))


def _equations(text: Passage) -> int:
    low = text.low[:20_000]
    signs = (found.start() for found in _EQUATION.finditer(low))
    return sum(bool(_OPERATION.search(low, max(at - 50, 0), at)) for at in signs)
