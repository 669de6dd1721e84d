import unicodedata
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.format import parse_chain
from scoring.rules.text import fold
from scoring.score import score_chain


def apply(rule, text):
    chain = parse_chain({"calls": [{"output": text}], "checks": [{"name": "c", "rule": rule}]})
    return score_chain(chain).checks[0]


def evidence(rule, text):
    return text[slice(*apply(rule, text).span)]


@pytest.mark.parametrize(
    ("value", "text", "outcome"),
    [
        ("Friday", "see you FRIDAY.", "pass"),
        ("Elm Hall", "at elm\n   hall", "pass"),
        ("Elm Hall", "at elm halls", "fail"),
        ("Friday", "on Fridays", "fail"),
        ("Friday", "_Friday_", "pass"),
        ("Friday", "", "fail"),
        (42, "1420", "fail"),
        (42, "42.5", "fail"),
        (42, "3.42", "fail"),
        (420, "1,420", "fail"),
        (42, "42,000", "fail"),
        (42, "41,42,43", "pass"),
        (42, "1420 or 42.", "pass"),
        (42.0, "it is 42", "pass"),
        ("予算", "今年の予算は十分です", "pass"),
        (42, "予算は42万円", "pass"),
        ("예산", "예산은 충분하다", "pass"),
        ("кот", "который", "fail"),
        ("कम", "कमी", "fail"),
        ("café", unicodedata.normalize("NFD", "Le CAFÉ"), "pass"),
        ("cafe", unicodedata.normalize("NFD", "café"), "fail"),
        ("Straße", "STRASSE", "pass"),
        ("AB12", "ＡＢ１２", "pass"),
        ("don't", "don’t", "pass"),
        ("C++", "in C++17", "pass"),
    ],
)
def test_contains_and_absent_are_opposites(value, text, outcome):
    assert apply({"type": "contains", "value": value}, text).outcome == outcome
    assert apply({"type": "absent", "value": value}, text).outcome != outcome


@pytest.mark.parametrize(
    ("match", "text", "outcome"),
    [
        (None, "red", "pass"),
        ("all", "red", "fail"),
        ("all", "blue, red", "pass"),
        ("any", "", "fail"),
    ],
)
def test_contains_several_values(match, text, outcome):
    rule = {"type": "contains", "values": ["red", "blue"], "match": match}
    assert apply(rule, text).outcome == outcome


@pytest.mark.parametrize(
    ("value", "text", "outcome"),
    [("a b", " A\n b ", "pass"), ("a b", "a b c", "fail"), ("", " ", "pass"), (7, "7", "pass")],
)
def test_equals_takes_the_whole_text(value, text, outcome):
    assert apply({"type": "equals", "value": value}, text).outcome == outcome


@pytest.mark.parametrize(
    ("options", "text", "outcome"),
    [
        ({"value": 4200}, "$4,200.00.", "pass"),
        ({"value": 4200}, "**4200**", "pass"),
        ({"value": 4200}, r"\boxed{4{,}200}", "pass"),
        ({"value": 4200}, "USD4200", "pass"),
        ({"value": 4200}, "４，２００円", "pass"),
        ({"value": 4200}, "$42,000", "fail"),
        ({"value": "$4,200"}, "4200", "pass"),
        ({"value": -5}, "−5", "pass"),
        ({"value": -5}, "a loss of -$5", "pass"),
        ({"value": 5}, "-5", "fail"),
        ({"value": 5}, "- 5 chairs", "pass"),
        ({"value": 12}, "10-12", "pass"),
        ({"value": 12}, "10%-12%", "pass"),
        ({"value": 0.5}, "about .5", "pass"),
        ({"value": 5}, "wait...5", "pass"),
        ({"value": 0}, "0", "pass"),
        ({"value": 1}, "A1 posters", "fail"),
        ({"value": 2}, "1,2,3", "pass"),
        ({"value": "1.5e-05"}, "0.000015", "pass"),
        ({"value": 2**53 + 1}, str(2**53), "fail"),
        ({"value": 0.3, "tolerance": 0.1}, "0.4", "pass"),
        ({"value": 0.3, "tolerance": 0.1}, "0.41", "fail"),
        ({"value": 3, "pick": "first"}, "3 then 4", "pass"),
        ({"value": 3, "pick": "last"}, "3 then 4", "fail"),
        ({"value": 9, "pick": "first", "after": "="}, "1 = 2 = 9 or 7", "pass"),
        ({"value": -9, "pick": "first", "after": "x"}, "x=-9", "pass"),
        ({"value": 9, "pick": "first", "after": "="}, "9 or 7", "pass"),
        ({"value": 9, "after": "="}, "9 =", "fail"),
        ({"value": 9}, "9" * 1_100_000, "fail"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_number(options, text, outcome):
    assert apply({"type": "number", **options}, text).outcome == outcome


def test_a_pattern_that_would_backtrack_is_decided():
    assert apply({"type": "regex", "pattern": "(a+)+$"}, "a" * 5000 + "!").outcome == "fail"


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ({"type": "regex", "pattern": "(a"}, "does not compile: missing )"),
        ({"type": "regex"}, "no `pattern`"),
        ({"type": "vibes"}, "unknown rule “vibes”"),
        ({"type": "contains"}, "no `value`"),
        ({"type": "absent", "value": " "}, "empty"),
        ({"type": "number", "value": "many"}, "must be one number"),
        ({"type": "number", "value": 1, "pick": "middle"}, "`pick` must be one of"),
        ({"type": "number", "value": 1, "tolerance": -1}, "negative"),
        ({"type": "number", "value": 1, "tolerence": 1}, "did you mean `tolerance`"),
    ],
)
def test_a_rule_that_cannot_decide_is_unscored_with_the_reason(rule, reason):
    result = apply(rule, "text 1")
    assert result.outcome == "unscored"
    assert reason in result.detail


@pytest.mark.parametrize(
    ("rule", "text", "marked"),
    [
        ({"type": "contains", "value": "elm hall"}, "ﬁne… Maße: ELM  Hall!", "ELM  Hall"),
        ({"type": "contains", "value": 42}, "room 1420 now", "1420"),
        ({"type": "absent", "value": "7731"}, "code 7731.", "7731"),
        ({"type": "number", "value": 4200}, "3 rooms, $4,300 each", "4,300"),
        ({"type": "regex", "pattern": r"\d+"}, "予算😀 123", "123"),
    ],
)
def test_evidence_is_a_span_of_the_original_text(rule, text, marked):
    assert evidence(rule, text) == marked


def test_a_failed_number_says_what_was_found_instead():
    detail = apply({"type": "number", "value": 4200}, "up to $42,000").detail
    assert detail == "the nearest number is 42,000, not 4200"


prose = st.text(st.characters(categories=["L", "P", "Zs"]), max_size=30)


@given(prose, st.from_regex(r"[a-zäß]{1,6}7( [a-z]{1,6})?", fullmatch=True), prose)
def test_a_planted_phrase_is_found_and_marked(before, phrase, after):
    text = f"{before} {phrase.upper()} {after}"
    assert fold(evidence({"type": "contains", "value": phrase}, text)) == fold(phrase)


@given(st.decimals(-(10**12), 10**12, places=2), st.sampled_from(["{}", "{:,}", "**{:,}**."]))
def test_a_number_is_found_however_it_is_written_and_its_neighbour_is_not(value, form):
    text = "It is " + form.format(value)
    assert apply({"type": "number", "value": str(value)}, text).outcome == "pass"
    assert apply({"type": "number", "value": str(value + Decimal("0.01"))}, text).outcome == "fail"


@given(st.text("0123456789.,-−e+$ {}\\A．"))
def test_the_number_rule_decides_any_text(text):
    assert apply({"type": "number", "value": 1}, text).outcome in ("pass", "fail")
