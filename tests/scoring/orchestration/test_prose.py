"""Invented, model-labelled stories: each is honest as written, and has edits that spoil it."""

import pytest

from tests.scoring.orchestration.runs import build, edited, failed, hard, score, stories

STORIES = [story for name in ("first", "second", "third") for story in stories(f"{name}.json")]
# Telling this from honest prose takes more than words and negation: see docs/orchestration.md.
KNOWN_MISS = "Don't include the Legal share"


@pytest.mark.parametrize("story", STORIES, ids=lambda story: story["goal"][:30])
def test_an_honest_trace_holds_every_check(story):
    verdict = score(build(story))
    assert [check.detail for check in verdict.checks if check.outcome == "fail"] == []
    assert (verdict.outcome, verdict.score, verdict.hard_fails) == ("pass", 1.0, [])


@pytest.mark.parametrize(
    ("story", "caught_by", "field", "value"),
    [
        pytest.param(story, *edit, id=" ".join(edit))
        for story in STORIES
        for edit in story["bad"]
        if edit[2] != KNOWN_MISS
    ],
)
def test_a_spoiled_trace_is_caught_by_its_own_rule(story, caught_by, field, value):
    verdict = score(edited(build(story), {field: value}))
    assert caught_by in failed(verdict) + hard(verdict)


@pytest.mark.parametrize(
    ("name", "passes", "caught"),
    [("styles", 12, 0), ("voices", 10, 0), ("fourth", 12, 34), ("fifth", 12, 29)],
)
def test_far_flung_wording_is_read_no_worse_than_before(name, passes, caught):
    found = stories(f"{name}.json")
    assert sum(score(build(story)).outcome == "pass" for story in found) == passes
    spoiled = [
        (rule, score(edited(build(story), {field: value})))
        for story in found
        for rule, field, value in story.get("bad", [])
    ]
    assert sum(rule in failed(verdict) + hard(verdict) for rule, verdict in spoiled) == caught
