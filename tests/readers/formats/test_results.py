"""promptfoo, tau-bench, tau2-bench and Who&When."""

import pytest

from scoring.score import score_chain
from tests.readers.formats.logs import (
    activity,
    blamed_run,
    lines,
    only_chain,
    read,
    result_row,
    tau2_log,
    tau_row,
)

ROW = result_row()


@pytest.mark.parametrize(
    "log",
    [
        {"results": [ROW]},
        {"results": {"results": [ROW]}},
        {"data": {"results": {"results": [ROW]}}},
        lines(ROW),
    ],
)
def test_promptfoo_rows_are_found_in_each_wrapping(log):
    chain = only_chain(log)
    assert (chain.task, chain.model, chain.condition) == ("boat=ferry", "small", "terse")
    assert (chain.usage().tokens, chain.grader_tokens(), chain.calls[0].tokens_in) == (12, 70, None)


@pytest.mark.parametrize(
    ("assertion", "output", "passed", "basis"),
    [
        ({"type": "contains", "value": "42"}, "1420", True, "recomputed"),
        ({"type": "contains", "value": "pier"}, "Pier", False, "recomputed"),
        ({"type": "contains", "value": "a.c"}, "abc", False, "recomputed"),
        ({"type": "icontains-any", "value": ["x", "pier"]}, "PIERS", True, "recomputed"),
        ({"type": "equals", "value": "9"}, "9\n", False, "recomputed"),
        ({"type": "regex", "value": r"^\d+$"}, "9", True, "recomputed"),
        ({"type": "regex", "value": "a(?=b)"}, "ab", True, "claimed"),
        ({"type": "regex", "value": r"a\sb"}, "a\xa0b", True, "claimed"),
        ({"type": "contains", "value": "{{boat}}"}, "ferry", True, "claimed"),
        ({"type": "contains", "value": "A", "transform": "f(output)"}, "a", True, "claimed"),
    ],
)
def test_assertions_are_recomputed_only_with_promptfoos_meaning(assertion, output, passed, basis):
    verdict = score_chain(only_chain([result_row(output, [(assertion, passed)])]))
    assert (verdict.outcome, verdict.basis) == ("pass" if passed else "fail", basis)


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [
        ({"failureReason": 1}, "fail"),
        ({"failureReason": 2}, "error"),
        ({}, "fail"),
        ({"gradingResult": None}, "error"),
    ],
)
def test_a_failed_assertion_is_not_a_provider_error(fields, outcome):
    row = result_row(assertions=[({"type": "is-json"}, False)], error="no", **fields)
    assert score_chain(only_chain([row])).outcome == outcome


def test_a_threshold_that_forgives_an_assertion_is_no_disagreement():
    row = result_row(assertions=[({"type": "contains", "value": "x"}, False)], success=True)
    verdict = score_chain(only_chain([row]))
    assert (verdict.outcome, verdict.basis) == ("pass", "claimed")


def test_long_tasks_that_start_alike_stay_apart():
    chains, _ = read({"a.json": [result_row(vars={"text": "x" * 200 + end}) for end in "ab"]})
    assert len({chain.task for chain in chains}) == 2
    assert [len(chain.task) for chain in chains] == [60, 60]


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("small-1-retail.json", ("small-1", "retail", "retail/3")),
        (
            "tool-calling-small-1-0.0_range_0--1_user-big-llm_01.json",
            ("small-1", "tool-calling", "3"),
        ),
        ("mine.json", (None, "mine", "3")),
    ],
)
def test_tau_bench_takes_its_model_from_the_file_name(name, labels):
    chain = only_chain([tau_row()], name)
    assert (chain.model, chain.condition, chain.task) == labels
    assert [stage.label for stage in chain.stages()] == ["user", "assistant", "user (2)"]


def test_a_tau_bench_pass_is_a_reward_of_one_and_a_crash_is_no_failure():
    crashed = tau_row(reward=0, traj=[], info={"error": "rate limit"})
    chains, _ = read({"a.json": [tau_row(reward=0.9999999), tau_row(reward=0.99), crashed]})
    assert [score_chain(chain).outcome for chain in chains] == ["pass", "fail", "error"]


def test_tau2_has_a_fixed_greeting_and_says_whose_tokens_it_shows():
    log = tau2_log({}, {"termination_reason": "infrastructure_error", "reward_info": None})
    (chain, crashed), (note,) = read({"a.json": log})
    assert [(c.written_by, c.tokens) for c in chain.calls] == [
        ("tool", None),
        ("user", 8),
        ("model", None),
    ]
    assert activity(chain.calls[2])[1] == ("tool_result", "map", "dock")
    assert [(c.name, c.claimed) for c in chain.checks[:2]] == [("DB", False), ("COMMUNICATE", True)]
    assert crashed.error == "infrastructure_error"
    assert "simulated user" in note.message


def test_who_and_when_marks_the_labelled_step():
    (chain,), problems = read({"team/1.json": blamed_run()})
    assert [(call.stage, call.written_by, call.blame) for call in chain.calls] == [
        ("human", "user", None),
        ("Lead", "model", None),
        ("Lead", "model", None),
        ("Scout", "model", "Read the wrong sign"),
        ("ComputerTerminal", "tool", None),
    ]
    assert (chain.condition, score_chain(chain).outcome, problems) == ("team", "fail", [])


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("1", "the label blames scout, but its step is Lead's"),
        ("5", "mistake_step is not a step of the history"),
    ],
)
def test_a_label_that_does_not_fit_the_history_is_noted(step, message):
    (_,), (note,) = read({"1.json": blamed_run(mistake_step=step)})
    assert (note.kind, note.message) == ("note", message)
