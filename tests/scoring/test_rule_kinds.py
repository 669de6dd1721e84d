"""The rules json, length, similarity and judge, and options that come from the chain."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.format import parse_chain
from scoring.rules.asking import judged_by
from scoring.rules.measures import _shared_in_order
from scoring.rules.table import fault_of
from scoring.score import score_chain


def apply(rule, text, **fields):
    calls = [{"input": "the red fox ran", "output": "..."}, {"output": text}]
    return score_chain(parse_chain({"calls": calls, "checks": [{"rule": rule}], **fields})).checks[
        0
    ]


ORDER = '{"order": {"total": 4200, "city": "Oslo", "items": ["a", "b"], "paid": false}}'
TOTAL = {"type": "object", "properties": {"total": {"type": "integer"}}, "required": ["total"]}
CLOSED = {"patternProperties": {"^x": {"type": "integer"}}, "additionalProperties": False}


@pytest.mark.parametrize(
    ("options", "text", "outcome"),
    [
        ({}, ORDER, "pass"),
        ({}, "no JSON here", "fail"),
        ({}, "", "fail"),
        ({}, '{"total": NaN}', "fail"),
        ({}, '{"items": [1, 2], "total": }', "fail"),
        ({}, "[" * 100_000, "fail"),
        ({"path": "order.total", "value": 4200}, ORDER, "pass"),
        ({"path": "order.total", "value": "4200"}, f"Sure!\n```json\n{ORDER}\n```\nDone", "pass"),
        ({"path": "order.total", "value": 4200.0}, f"As in [1], it is {ORDER}.", "pass"),
        ({"path": "order.total", "value": 42}, ORDER, "fail"),
        ({"path": "order.city", "value": " OSLO"}, ORDER, "pass"),
        ({"path": "order.items", "value": ["b", "a"]}, ORDER, "fail"),
        ({"path": "order.paid"}, ORDER, "pass"),
        ({"path": "order.paid", "value": False}, ORDER, "pass"),
        ({"path": "order.paid", "value": 0}, ORDER, "fail"),
        ({"path": "order.missing"}, ORDER, "fail"),
        ({"path": "length(order.total)"}, ORDER, "fail"),
        ({"path": "order", "schema": TOTAL}, ORDER, "pass"),
        ({"schema": TOTAL}, '{"total": "4200"}', "fail"),
        ({"schema": CLOSED}, '{"x1": 1}', "pass"),
        ({"schema": CLOSED}, '{"y": 1}', "fail"),
        ({"schema": {"pattern": "(a+)+$"}}, f'"{"a" * 5000}!"', "fail"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_json(options, text, outcome):
    assert apply({"type": "json", **options}, text).outcome == outcome


def test_a_broken_schema_is_explained_by_place():
    detail = apply({"type": "json", "schema": TOTAL}, '{"total": "many"}').detail
    assert detail == "the JSON breaks the schema: at total, 'many' is not of type 'integer'"


@pytest.mark.parametrize(
    ("options", "text", "outcome", "detail"),
    [
        ({"max": 3}, "one, two - three!", "pass", "3 words"),
        ({"max": 2}, "one two three", "fail", "3 words, over the maximum of 2"),
        ({"min": "1"}, "", "fail", "0 words, under the minimum of 1"),
        ({"max": 2}, "予算", "pass", "2 words"),
        ({"max": 3, "unit": "characters"}, " a\r\nb ", "pass", "3 characters"),
        ({"min": 1, "max": 1, "unit": "lines"}, "a\n\n \n", "pass", "1 line"),
    ],
)
def test_length(options, text, outcome, detail):
    result = apply({"type": "length", **options}, text)
    assert (result.outcome, result.detail) == (outcome, detail)


@pytest.mark.parametrize(
    ("options", "text", "outcome", "figure"),
    [
        ({"value": "The red fox."}, "fox, RED the", "pass", "reference is 1"),
        ({"value": "a b c", "measure": "word_order"}, "c b a", "fail", "is 0.3333"),
        ({"value": "abcd", "measure": "characters"}, "abxd", "pass", "is 0.75"),
        ({"to": "first_input"}, "a red fox sat", "pass", "first input is 0.5"),
        ({"to": "first_input"}, "", "fail", "is 0,"),
    ],
)
def test_similarity(options, text, outcome, figure):
    result = apply({"type": "similarity", "min": 0.5, **options}, text)
    assert result.outcome == outcome
    assert figure in result.detail


@given(st.text("abc", max_size=12), st.text("abc", max_size=12))
def test_the_common_subsequence_is_that_of_the_plain_table(first, second):
    row = [0] * (len(second) + 1)
    for a in first:
        above, row = row, [0]
        for j, b in enumerate(second):
            row.append(above[j] + 1 if a == b else max(above[j + 1], row[j]))
    assert _shared_in_order(first, second) == row[-1]


@given(st.text('{}[]":,`1aé\n\\ud80'))
def test_the_json_rule_decides_any_text(text):
    assert apply({"type": "json", "path": "a", "schema": TOTAL}, text).outcome == "fail"


@pytest.mark.parametrize(
    ("rule", "outcome"),
    [
        ({"type": "number", "from": {"value": "expected.total"}}, "pass"),
        ({"type": "number", "from": {"value": "factors.size"}}, "fail"),
        ({"type": "contains", "match": "all", "from": {"value": "[task, expected.day]"}}, "pass"),
        ({"type": "length", "from": {"max": "factors.size"}}, "fail"),
        ({"type": "contains", "from": {"value": "calls[0].input"}}, "fail"),
    ],
)
def test_an_option_comes_from_the_chains_own_field(rule, outcome):
    fields = {"task": "hall", "factors": {"size": 2}, "expected": {"total": 42, "day": "Friday"}}
    assert apply(rule, "The hall on Friday for 42", **fields).outcome == outcome


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ({"type": "length"}, "neither `min` nor `max`"),
        ({"type": "length", "min": 2, "max": 1}, "greater than"),
        ({"type": "length", "max": "few"}, "expected a number"),
        ({"type": "similarity", "value": "a", "min": 80}, "from 0 to 1"),
        ({"type": "similarity", "min": 0.5}, "no `value`"),
        ({"type": "json", "path": "a b"}, "not JMESPath"),
        ({"type": "json", "path": "{a: @, b: @}"}, "may only select"),
        ({"type": "json", "schema": {"type": "whole"}}, "schema is not valid"),
        ({"type": "json", "schema": {"$ref": "other.json"}}, "nothing outside it is read"),
        ({"type": "judge"}, "no `question`"),
        ({"type": "number", "from": "expected"}, "`from` must name options"),
        ({"type": "number", "from": {"type": "task"}}, "no option of this rule"),
    ],
)
def test_a_fault_in_the_rule_shows_without_a_chain(rule, reason):
    assert reason in fault_of(rule)
    assert (apply(rule, "1").outcome, apply(rule, "1").detail) == ("unscored", fault_of(rule))


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ({"type": "number", "from": {"value": "expected"}}, "has nothing at “expected”"),
        ({"type": "json", "schema": {"$ref": "#"}}, "without end"),
        ({"type": "json", "schema": {"$ref": "#/$defs/a"}}, "has nothing at"),
        ({"type": "judge", "question": "Good?"}, "HANDOFF_JUDGE_URL"),
    ],
)
def test_a_sound_rule_may_still_leave_a_chain_unscored(rule, reason):
    result = apply(rule, "1")
    assert (fault_of(rule), result.outcome) == (None, "unscored")
    assert reason in result.detail


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("It names the day.\nVERDICT: PASS", "pass"),
        ("**Verdict:** fail. No day is named.", "fail"),
        ("<think>VERDICT: FAIL? no</think> VERDICT: PASS", "pass"),
        ("<think>VERDICT: PASS, I suppose", "unscored"),
        ("VERDICT: PASS or FAIL", "unscored"),
        ("VERDICT: PASS\nVERDICT: FAIL", "unscored"),
        ("Looks fine to me", "unscored"),
        ("", "unscored"),
    ],
)
def test_a_judges_reply_decides_only_with_one_verdict(reply, outcome):
    with judged_by(lambda _prompt: reply):
        result = apply({"type": "judge", "question": "Is a day named?"}, "Friday")
    assert result.outcome == outcome
    assert result.basis == (None if outcome == "unscored" else "model-labelled")
