import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.format import dump, parse_chain
from scoring.values import InvalidValue, as_count, as_number, as_verdict


@pytest.mark.parametrize(
    ("read", "values", "meant"),
    [
        (as_verdict, ["true", "PASS", 1, " yes"], True),
        (as_verdict, ["false", "FAIL", 0, "No", "wrong"], False),
        (as_count, ["1200", "1,200", 1200.0], 1200),
        (as_number, ["1,234.5", "1234,5", " 1234.5"], 1234.5),
        (as_number, [float("nan"), float("inf"), "NaN", "", "n/a"], None),
    ],
)
def test_values_are_read_as_meant(read, values, meant):
    assert [read(value, "field") for value in values] == [meant] * len(values)


def test_an_accent_saved_as_two_characters_is_the_same_label():
    assert parse_chain({"calls": [], "model": "cafe\u0301"}).model == "caf\xe9"


@pytest.mark.parametrize(
    ("chain", "message"),
    [
        ({}, "calls: missing"),
        ({"calls": [{}]}, r"calls\[0\].output: missing"),
        ({"calls": [], "claimed": {"passed": "maybe"}}, "claimed.passed: expected a verdict"),
        ({"calls": [], "scores": {"s": "1,234"}}, "scores.s: expected a number"),
        ({"calls": [{"output": "", "tokens_in": -1}]}, "tokens_in: expected a whole number"),
    ],
)
def test_a_value_that_cannot_be_read_is_named(chain, message):
    with pytest.raises(InvalidValue, match=message):
        parse_chain(chain)


@pytest.mark.parametrize(
    ("limit", "make"),
    [
        (10_000, lambda n: {"calls": [{"output": ""}] * n}),
        (1_000, lambda n: {"calls": [], "checks": [{"name": i} for i in range(n)]}),
        (100, lambda n: {"calls": [], "x": json.loads("[" * n + "]" * n)}),
    ],
)
def test_limits_hold_exactly(limit, make):
    parse_chain(make(limit))
    with pytest.raises(InvalidValue, match=f"limit of {limit:,}"):
        parse_chain(make(limit + 1))


def test_odd_values_are_made_storable_and_credentials_are_masked():
    calls = [{"output": "a\0\ud800", "latency_ms": float("nan")}, {"output": {"n": 1}}]
    chain = {"task": 1.0, "calls": calls, "headers": {"X-Api-Key": "k", "note": "sk-" + "a" * 20}}
    assert dump(parse_chain(chain)) == {
        "calls": [{"stage": "A", "output": "a\ufffd\ufffd"}, {"stage": "B", "output": '{"n": 1}'}],
        "task": "1",
        "headers": {"X-Api-Key": "[masked]", "note": "[masked]"},
    }


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text()
OBJECTS = st.dictionaries(st.sampled_from(["model", "route", "x"]), SCALARS)


@given(st.fixed_dictionaries({"task": SCALARS, "error": SCALARS, "factors": OBJECTS}), SCALARS)
def test_a_dump_is_valid_json_that_reads_back_the_same(fields, output):
    chain = parse_chain(fields | {"calls": [{"output": output}], "other": output})
    assert parse_chain(json.loads(json.dumps(dump(chain), allow_nan=False))) == chain
