import pytest

from scoring.format import parse_chain
from scoring.overrides import parse_overrides
from scoring.score import score_chain

PASSES = {"rule": {"type": "contains", "value": "Friday"}}
FAILS = {"rule": {"type": "contains", "value": "Monday"}}
UNDECIDED = {"rule": {"type": "vibes"}}


def score(added=None, **fields):
    chain = parse_chain({"calls": [{"output": "Friday"}], **fields})
    return score_chain(chain, parse_overrides(added))


@pytest.mark.parametrize(
    ("fields", "outcome", "basis", "disagrees"),
    [
        ({}, "unscored", None, None),
        ({"checks": [PASSES, PASSES]}, "pass", "recomputed", None),
        ({"checks": [PASSES, FAILS, UNDECIDED]}, "fail", "recomputed", None),
        ({"checks": [PASSES, UNDECIDED], "claimed": {"passed": True}}, "unscored", None, None),
        ({"checks": [FAILS], "error": "rate limit", "claimed": True}, "error", None, None),
        ({"claimed": {"passed": "PASS"}}, "pass", "claimed", None),
        ({"checks": [{"claimed": "false"}]}, "fail", "claimed", None),
        ({"checks": [FAILS], "claimed": {"passed": True}}, "fail", "recomputed", True),
        ({"checks": [FAILS], "claimed": {"passed": False}}, "fail", "recomputed", False),
        ({"checks": [PASSES | {"claimed": False}]}, "pass", "recomputed", True),
        ({"checks": [PASSES, {"claimed": True}]}, "pass", "mixed", False),
        ({"checks": [PASSES, {"claimed": False}]}, "fail", "claimed", None),
        ({"checks": [PASSES], "calls": [{"output": None}]}, "fail", "recomputed", None),
        ({"checks": [PASSES], "calls": []}, "unscored", None, None),
        ({"checks": [PASSES | {"stage": "Z"}]}, "unscored", None, None),
        ({"track_run": {"track": "chess"}}, "unscored", None, None),
    ],
)
def test_a_chains_outcome(fields, outcome, basis, disagrees):
    verdict = score(**fields)
    assert (verdict.outcome, verdict.basis, verdict.disagrees) == (outcome, basis, disagrees)


def test_a_check_reads_its_stage_else_the_answer_else_the_last_models_output():
    calls = [{"output": "Monday"}, {"output": "Friday"}, {"output": "ok", "written_by": "grader"}]
    assert score(calls=calls, checks=[PASSES, FAILS | {"stage": "A"}]).outcome == "pass"
    assert score(calls=calls, checks=[FAILS], answer="Monday").outcome == "pass"


def test_an_added_check_replaces_by_name_and_keeps_the_claim():
    own = [FAILS | {"name": "day", "claimed": False}]
    verdict = score([PASSES | {"name": "day"}, PASSES | {"name": "new"}], checks=own)
    assert [(c.name, c.outcome, c.claimed) for c in verdict.checks] == [
        ("day", "pass", False),
        ("new", "pass", None),
    ]
    assert verdict.disagrees


@pytest.mark.parametrize(
    ("calls", "trail"),
    [
        ([("Friday", "Friday", None), ("Friday", "Friday", None)], "HH"),
        ([("Friday", "soon", None), ("soon", "soon", None)], "DM"),
        ([("Friday", "Friday", "Fri"), ("Fri", "Fri", None)], "CM"),
        ([("Friday", "Friday", None), ("soon", "soon", None)], "HA"),
        ([("soon", "soon", None), ("soon", "soon", None)], "NN"),
        ([(None, "soon", None), (None, "Friday", None)], "UR"),
        ([("Friday", "soon", None), ("soon, Friday", "Friday", None)], "DS"),
        ([(None, "Friday", None), (None, "soon", None)], "HD"),
    ],
)
def test_a_carried_fact_is_followed_through_the_stages(calls, trail):
    calls = [dict(zip(("input", "output", "handoff"), call, strict=True)) for call in calls]
    assert score(calls=calls, checks=[PASSES | {"name": "day", "carried": True}]).trails == {
        "day": trail
    }


def test_a_chain_without_a_model_takes_its_routes():
    def factors(*models):
        return parse_chain({"calls": [{"output": "", "model": m} for m in models]}).all_factors()

    assert factors("x", "y") == {"model": "x → y", "route": "x → y", "model.A": "x", "model.B": "y"}
    assert factors("x", "x")["model"] == "x"


def test_tokens_leave_out_the_grader_and_are_none_where_never_recorded():
    calls = [
        {"output": "", "tokens_in": 3},
        {"output": "", "tokens_in": 50, "written_by": "grader"},
    ]
    chain = parse_chain({"calls": calls})
    assert (chain.usage().tokens, chain.grader_tokens(), chain.usage().cost) == (3, 50, None)


def test_a_chain_whose_record_cannot_be_scored_is_in_no_rate_and_no_mean():
    chain = parse_chain(
        {
            "calls": [{"output": "Friday"}],
            "unscored_because": "line 4 was lost",
            "checks": [{"name": "day", "rule": {"type": "contains", "value": "Friday"}}],
            "claimed": {"passed": True},
            "scores": {"quality": 1},
        }
    )
    verdict = score_chain(chain)
    assert (verdict.outcome, verdict.scores, verdict.disagrees) == ("unscored", {}, None)
    assert [(c.outcome, c.detail) for c in verdict.checks] == [("unscored", "line 4 was lost")]
