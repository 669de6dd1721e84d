"""The rules on wording: contains, absent, equals and regex."""

from functools import lru_cache
from typing import Any

import re2

from scoring.records import Chain
from scoring.rules.base import Decide, Finding, Undecidable, choice, quote
from scoring.rules.text import Text, fold, forms
from scoring.values import as_name, as_text


def contains(spec: dict[str, Any], _chain: Chain) -> Decide:
    searches = [_search_for(value) for value in _values(spec)]
    needs_all = choice(spec, "match", ("any", "all")) == "all"

    def decide(text: Text) -> Finding:
        findings = [search(text) for search in searches]
        found = [finding for finding in findings if finding.passed]
        passed = len(found) == len(findings) if needs_all else bool(found)
        evidence = found if passed else [finding for finding in findings if not finding.passed]
        span = next((finding.span for finding in evidence if finding.span), None)
        return Finding(passed, "; ".join(finding.detail for finding in evidence), span)

    return searches[0] if len(searches) == 1 else decide


def absent(spec: dict[str, Any], chain: Chain) -> Decide:
    present = contains(spec, chain)

    def decide(text: Text) -> Finding:
        finding = present(text)
        return Finding(not finding.passed, finding.detail, finding.span)

    return decide


def equals(spec: dict[str, Any], _chain: Chain) -> Decide:
    values = _values(spec)
    both = [forms(value) for value in values]
    accepted = [fold(shown).split() for shown, _ in both if shown is not None]
    literal = [(written, fold(written).split()) for _, written in both if written is not None]

    def decide(text: Text) -> Finding:
        passed = text.folded.split() in accepted or any(
            text.as_written(value).folded.split() == words for value, words in literal
        )
        found = f"the text is {quote(text.shown) if text.shown.strip() else 'empty'}"
        detail = found if passed else f"{found}, not {' or '.join(map(quote, values))}"
        return Finding(passed, detail, text.from_answer((0, len(text.answer))))

    return decide


def regex(spec: dict[str, Any], _chain: Chain) -> Decide:
    source = spec.get("pattern")
    if not isinstance(source, str) or not source:
        raise Undecidable("the rule has no `pattern`")
    pattern = compile_pattern(source)

    def decide(text: Text) -> Finding:
        match = pattern.search(text.raw)
        if match is None:
            return Finding(False, f"nothing matches {quote(source)}")
        return Finding(True, f"found {quote(match.group())}", match.span())

    return decide


def _search_for(value: str) -> Decide:
    if not fold(value).split():
        raise Undecidable("a value to look for is empty")
    shown, written = forms(value)
    if written is None:
        return Search(value, shown or value)
    in_shown, in_written = shown and Search(value, shown), Search(value, written)

    def search(text: Text) -> Finding:
        if in_shown and (finding := in_shown(text)).passed:
            return finding
        return in_written(text.as_written(written))

    return search


class Search:
    """A value as whole words. Whether a text holds it is quicker to say than where, or why not."""

    __slots__ = ("_found", "_value", "_wanted", "_words")

    def __init__(self, value: str, form: str) -> None:
        self._value, self._wanted = value, quote(value)
        self._words = fold(form).split() or fold(value).split()
        self._found = f"found {self._wanted}"

    def passes(self, text: Text) -> bool:
        return text.find_alone(self._words) is not None

    def __call__(self, text: Text) -> Finding:
        span = text.find_alone(self._words)
        if (first := span or text.find(self._words)) is None:
            read = "text" if text.answer is text.raw else "answer; reasoning is not read"
            return Finding(False, f"{self._wanted} is not in the {read}")
        evidence = span or text.whole_word(first)
        start, end = evidence if text.is_plain else text.unfolded(evidence)
        found = text.shown[start:end]
        if not text.is_plain:
            evidence = text.from_shown((start, end))
        if span is None:
            return Finding(False, f"{self._wanted} is only part of {quote(found)}", evidence)
        detail = self._found if found == self._value else f"found {quote(found)}"
        return Finding(True, detail, evidence)


def _values(spec: dict[str, Any]) -> list[str]:
    given = spec.get("value") if spec.get("values") is None else spec["values"]
    values = given if isinstance(given, list) else [given]
    if not values or None in values:
        raise Undecidable("the rule has no `value`")
    return [as_name(value) or as_text(value) or "" for value in values]


@lru_cache(maxsize=256)
def compile_pattern(source: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(source, options)
    except re2.error as error:
        reason = error.args[0]
        reason = reason.decode(errors="replace") if isinstance(reason, bytes) else reason
        raise Undecidable(f"the pattern does not compile: {reason}") from None
