"""Reasoning in an output's tags, on the transcript and in the export."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handoff.views.transcript.passages import Mark
from handoff.views.transcript.reasoning import set_apart
from tests.chains import chain, store
from tests.test_transcripts import page_of

pytestmark = pytest.mark.django_db
REASONING = re.compile(
    r"<details class=\"activity\"( open)?>\s*<summary>Reasoning(.*?)</details>", re.S
)


@pytest.mark.parametrize("opening", ["<think>", ""])
def test_it_is_folded_away_and_the_evidence_is_in_the_answer(client, opening):
    output = f"{opening}Monday or Friday…</think>\n\nIt is **Friday**."
    store([chain(calls=[{"output": output}])])
    page = page_of(client)
    is_open, reasoning = REASONING.search(page).groups()
    assert not is_open
    assert ">Monday or Friday…<" in reasoning
    assert re.search(r"It is <strong><mark.*Friday</mark></strong>", page)
    assert "think&gt;" not in page
    assert page_of(client, "text/?call=0&of=output") == output
    exported = client.get("/api/v1/experiments/relay/export/").getvalue().decode()
    assert f"{opening}Monday or Friday" in exported


@pytest.mark.parametrize(("pattern", "shown"), [("Mon.ay", "Monday"), ("</think>", "think&gt;")])
def test_it_opens_where_a_pattern_matched_in_it(client, pattern, shown):
    check = {"name": "c", "rule": {"type": "regex", "pattern": pattern}}
    store([chain(calls=[{"output": "<think>Monday?</think>Friday"}], checks=[check])])
    is_open, reasoning = REASONING.search(page_of(client)).groups()
    assert is_open
    assert f"{shown}</mark>" in reasoning


@given(st.lists(st.sampled_from(["<think>", "</think>", "\n", "7", "8"]), min_size=1), st.data())
def test_no_word_and_no_mark_is_lost(pieces, data):
    text = "".join(pieces)
    places = [found.start() for found in re.finditer(r"\d", text)]
    at = data.draw(st.sampled_from(places)) if places else None
    marks = [] if at is None else [Mark(at, at + 1, "pass", "c")]
    segments = [each for part in set_apart(text, marks, "") if part for each in part.segments]
    shown = "".join(each.text for each in segments)
    assert [shown.count(digit) for digit in "78"] == [text.count(digit) for digit in "78"]
    assert [each.text for each in segments if each.kind] == [text[m.start] for m in marks]


def test_two_chains_side_by_side_have_theirs_set_apart_too(client):
    said = {
        "one": "<think>Hm.</think>Meet on Friday.",
        "two": "<think>Well.</think>Meet on Monday.",
    }
    store([chain("t", name, calls=[{"output": output}]) for name, output in said.items()])
    page = client.get("/experiments/relay/compare/task/?task=t").text
    assert "think&gt;" not in page
    assert re.search(r"<summary>Reasoning</summary>.*Hm\..*Well\..*</details>", page, re.S)
    assert "Meet on <del>Friday</del>." in page
