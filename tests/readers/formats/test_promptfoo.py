import pytest

from scoring.score import score_chain
from tests.readers.formats.logs import lines, only_chain, read

RUBRIC = {"type": "llm-rubric", "metric": "tone"}
BROKE = {"pass": False, "score": 0, "reason": "timed out", "assertion": RUBRIC}
FLAGGED = BROKE | {"metadata": {"graderError": True}}
PASSED, FAILED = ({"pass": ok, "assertion": {"type": "is-json"}} for ok in (True, False))


def row(results=(), output="Gate 4", **fields):
    return {
        "prompt": {"raw": "Which gate?"},
        "vars": {},
        "response": {"output": output},
        "success": False,
        "score": 0,
        "namedScores": {"tone": 0, "size": 1},
        "gradingResult": {"componentResults": list(results)},
    } | fields


@pytest.mark.parametrize(
    ("results", "fields", "outcome", "claimed"),
    [
        ([FLAGGED], {}, "unscored", None),
        ([PASSED, FLAGGED], {}, "unscored", None),
        ([BROKE | {"reason": "Could not extract JSON from llm-rubric"}], {}, "unscored", None),
        ([{"pass": False, "componentResults": [FLAGGED]}, FLAGGED], {}, "unscored", None),
        ([FAILED, FLAGGED], {}, "fail", False),
        ([FAILED, FLAGGED], {"testCase": {"threshold": 0.5}}, "unscored", None),
        ([PASSED, FLAGGED], {"testCase": {"threshold": 0.5}, "success": True}, "pass", True),
    ],
)
def test_a_grader_that_broke_is_no_failure_and_no_zero(results, fields, outcome, claimed):
    verdict = score_chain(only_chain({"results": [row(results, **fields)]}))
    assert (verdict.outcome, verdict.claimed, verdict.scores) == (outcome, claimed, {"size": 1})


def test_a_graders_own_verdict_fails_and_its_fault_is_shown():
    (fair, broken), _ = read({"out.json": {"results": [row([BROKE]), row([FLAGGED])]}})
    assert (score_chain(fair).outcome, fair.scores["tone"]) == ("fail", 0)
    assert score_chain(broken).checks[0].detail == "the grader broke: timed out"


@pytest.mark.parametrize("pack", [lambda rows: {"results": rows}, lambda rows: lines(*rows)])
def test_what_an_earlier_output_filled_in_is_not_part_of_the_task(pack):
    def hop(own, seen, output):
        case = {"vars": own, "options": {"storeOutputAs": "memo"}}
        return row(output=output, testCase=case, vars=own | seen)

    rows = [
        hop({"hop": 1, "memo": "seed"}, {}, "first"),
        hop({"hop": 2}, {"memo": "first", "_conversation": [{"output": "first"}]}, "second"),
        hop({"hop": 3, "memo": "second"}, {"sessionId": "s-81"}, "third"),
    ]
    chains, _ = read({"out.json": pack(rows)})
    assert [chain.task for chain in chains] == ["hop=1, memo=seed", "hop=2", "hop=3"]
