"""The rules on wording: contains, absent, equals and regex."""

from functools import lru_cache
from typing import Any

import re2

from scoring.records import Chain
from scoring.rules.base import Decide, Finding, Undecidable, choice, quote
from scoring.rules.text import Text, fold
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
    accepted = [fold(value).split() for value in values]

    def decide(text: Text) -> Finding:
        passed = text.folded.split() in accepted
        found = f"the text is {quote(text.raw) if text.raw.strip() else 'empty'}"
        detail = found if passed else f"{found}, not {' or '.join(map(quote, values))}"
        return Finding(passed, detail, (0, len(text.raw)))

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
    words, wanted = fold(value).split(), quote(value)
    if not words:
        raise Undecidable("a value to look for is empty")

    def search(text: Text) -> Finding:
        first = span = text.find(words)
        while span and not text.stands_alone(span):
            span = text.find(words, span[0] + 1)
        if span:
            start, end = span = text.original(span)
            found = text.raw[start:end]
            return Finding(True, f"found {wanted if found == value else quote(found)}", span)
        if first is None:
            return Finding(False, f"{wanted} is not in the text")
        start, end = span = text.original(text.whole_word(first))
        return Finding(False, f"{wanted} is only part of {quote(text.raw[start:end])}", span)

    return search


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
