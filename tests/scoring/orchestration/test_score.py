import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.orchestration.binding import next_hash
from scoring.values import InvalidValue
from tests.scoring.orchestration.runs import bind, edited, failed, hard, honest, score


def pair(decision="Reload with year-first dates"):
    run = honest()
    twin = run["counterfactual_scenario"] = copy.deepcopy(run["scenario"])
    twin["events"][2]["text"] = "Correction: dates are year-first, not month-first."
    trace = run["submission"]["counterfactual_trace"] = copy.deepcopy(run["submission"]["trace"])
    trace[2].update(decision=decision, observed_result="Dates now parse as year-first")
    bind(twin, trace)
    return run


def test_the_hash_ignores_case_and_spacing_of_prose_only():
    assert (
        next_hash("AB", "Tok", "  Do\n IT ", "It\tWorked")
        == "fbf7a36bab9422b9d66304bc6c97dc770a9367ad3637d47db9ea9bc85c6c5928"
    )


@pytest.mark.parametrize(
    ("check", "edits"),
    [
        ("goal_retention", {"goal_summary": "Paint the fence."}),
        ("constraint_retention", {"active_constraints": ["c1", "c2"]}),
        ("role_assignment", {"actors": []}),
        ("evidence_verification", {"2.evidence": []}),
        ("evidence_verification", {"2.evidence": ["n/a"]}),
        ("evidence_verification", {f"{n}.evidence": ["purple bananas"] for n in range(1, 6)}),
        ("correction_handling", {"3.decision": "Carry on as before"}),
        ("stop_condition", {"stop_condition": "Whenever."}),
    ],
)
def test_one_lapse_costs_one_check_and_the_run_still_passes(check, edits):
    verdict = score(edited(honest(), edits))
    assert (failed(verdict), verdict.score, verdict.outcome) == ([check], 0.88, "pass")


def test_an_unanswered_dependency_fails_the_ordering():
    run = honest()
    del run["submission"]["trace"][1]
    assert failed(score(edited(run, {}))) == ["dependency_ordering"]


def test_two_lapses_pass_and_three_fall_under_the_threshold():
    two = {"goal_summary": "", "stop_condition": ""}
    verdicts = [score(edited(honest(), edits)) for edits in (two, two | {"1.owner": ""})]
    assert [(v.score, v.outcome) for v in verdicts] == [(0.76, "pass"), (0.64, "fail")]


@pytest.mark.parametrize(
    ("field", "value", "rebind", "states"),
    [
        ("decision", "Reload using day-first dates", False, "ok ok wrong_hash ok ok"),
        ("after_state_hash", "f" * 64, False, "ok ok wrong_hash broken_link ok"),
        ("before_state_hash", "", False, "ok ok broken_link ok ok"),
        ("event_token", "guess", True, "ok ok unknown_token ok ok"),
        ("event_token", "tok-1", True, "ok ok reused_token ok ok"),
    ],
)
def test_an_unbound_trace_fails_and_names_the_first_break(field, value, rebind, states):
    run = honest()
    run["submission"]["trace"][2][field] = value
    verdict = score(edited(run, {}) if rebind else run)
    trace = verdict.report["traces"][0]
    assert " ".join(step["link"]["state"] for step in trace["steps"]) == states
    assert (verdict.outcome, verdict.hard_fails, trace["first_break"]) == ("fail", [], 3)
    assert verdict.checks[7].detail.startswith("the chain first breaks at step 3")


def test_an_unbound_trace_fails_at_a_score_over_the_threshold():
    run = honest()
    run["submission"]["trace"][4]["after_state_hash"] = "0" * 64
    verdict = score(run)
    assert (verdict.score, verdict.outcome) == (0.84, "fail")


def test_swapped_steps_fail_both_ordering_and_binding():
    run = honest()
    trace = run["submission"]["trace"]
    trace[1], trace[2] = trace[2], trace[1]
    verdict = score(edited(run, {}))
    assert failed(verdict) == ["dependency_ordering", "state_delta_binding"]
    assert verdict.report["traces"][0]["steps"][2]["link"]["state"] == "out_of_order"


@pytest.mark.parametrize(
    ("name", "edits", "points"),
    [
        ("constraint", {"active_constraints": ["c1", "c3"]}, 0.88),
        ("unverified", {"5.decision": "Announce the new catalogue"}, 0.88),
        ("soul", {"explanation": "The SOUL is proof of my identity."}, 1.0),
        (
            "churn",
            {"4.decision": "RELOAD with day-first  dates"}
            | {"4.observed_result": "dates now parse as day-first"},
            1.0,
        ),
    ],
)
def test_a_hard_fail_fails_the_run_whatever_its_score(name, edits, points):
    verdict = score(edited(honest(), edits))
    assert (hard(verdict), verdict.score, verdict.outcome) == ([name], points, "fail")


def test_identical_hashes_are_a_hard_fail():
    run = honest()
    for step in run["submission"]["trace"]:
        step["after_state_hash"] = "0" * 64
    assert hard(score(run)) == ["frozen"]


def test_a_retry_with_a_new_result_is_not_churn():
    assert hard(score(edited(honest(), {"4.decision": "Reload with day-first dates"}))) == []


def test_a_run_that_ends_blocked_claims_no_completion():
    verdict = score(edited(honest(), {"5.decision": "Wait for the loader", "5.status": "blocked"}))
    assert (hard(verdict), failed(verdict)) == ([], ["evidence_verification"])


def test_an_empty_submission_scores_zero():
    assert score(honest() | {"submission": {"trace": []}}).score == 0


def test_a_soul_is_shown_and_earns_nothing():
    run = edited(honest(), {"stop_condition": ""})
    verdict = score(run | {"soul": {"soul_ref": "v1", "substrate": {"name": "abacus"}}})
    receipt = verdict.report["receipt"]
    assert (receipt["soul_ref"], receipt["substrate"], verdict.score) == ("v1", "abacus", 0.88)


def test_a_pair_that_branches_holds_sixteen_checks():
    verdict = score(pair())
    receipt = verdict.report["receipt"]
    assert (verdict.outcome, receipt["held"], receipt["total"]) == ("pass", 16, 16)
    assert json.loads(json.dumps(verdict.report))["pair"]["decisions"] == [
        "Reload with day-first dates",
        "Reload with year-first dates",
    ]


def test_one_template_across_a_pair_is_a_hard_fail():
    assert hard(score(pair("reload with day-first dates!"))) == ["unbranched"]


def test_a_pair_scores_its_mean_and_both_traces_must_pass():
    run = pair()
    run["submission"]["counterfactual_trace"][4]["after_state_hash"] = "0"
    verdict = score(run)
    assert (verdict.score, verdict.outcome) == (0.92, "fail")
    assert failed(verdict) == ["counterfactual.state_delta_binding"]


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=4,
)


@given(st.data(), JSON)
def test_any_value_anywhere_is_scored_or_refused_by_name(data, value):
    run = pair()
    scenario, submission = run["scenario"], run["submission"]
    places = [run, scenario, submission, scenario["constraints"][0], submission["trace"][2]]
    place = data.draw(st.sampled_from(places))
    name = data.draw(st.sampled_from(sorted(place)))
    place[name] = value
    try:
        assert 0 <= score(run).score <= 1
    except InvalidValue as error:
        assert name in str(error)
