import json

import pytest

from handoff.readers.reading import read
from handoff.readers.results import Problem, Reading
from handoff.readers.sources import from_bytes
from scoring.format import dump
from scoring.orchestration.description import describe
from scoring.orchestration.score import score_run
from tests.scoring.orchestration.runs import edited, honest, score


def load(content):
    text = content if isinstance(content, str) else json.dumps(content)
    items = list(read([from_bytes("runs.json", text.encode())]))
    chains = [item.chain for item in items if isinstance(item, Reading)]
    return chains, [item for item in items if isinstance(item, Problem)]


def test_runs_are_read_alone_in_an_array_or_one_a_line():
    run = honest() | {"agent_name": "scripted"}
    shapes = [run, [run, run], "\n".join([json.dumps(run)] * 3)]
    assert [len(load(shape)[0]) for shape in shapes] == [1, 2, 3]
    [chain], problems = load(run)
    assert (chain.model, chain.condition, len(chain.calls), problems) == ("scripted", "plan", 6, [])
    assert chain.calls[2].output.splitlines()[:2] == [
        "Export the catalogue first",
        "Evidence: export.log",
    ]


def test_a_stored_verdict_is_a_claim_and_can_be_wrong():
    run = edited(honest(), {"active_constraints": []})
    [chain], _ = load(run | {"receipt": {"passed": True, "score": 1, "claim_level": "C"}})
    verdict = score_run(chain)
    assert (verdict.disagrees, verdict.report["receipt"]["claim_level"]) == (True, "A")


def test_the_challenge_secret_is_not_kept():
    run = honest() | {"challenge_secret": "hunter2", "start": {"challenge_secret": "hunter2"}}
    run["submission"]["challenge_secret"] = "hunter2"
    [chain], _ = load(run)
    assert "hunter2" not in json.dumps(dump(chain))


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("trace", None, "submission.trace: missing"),
        ("trace", "none", 'submission.trace: expected a list, found "none"'),
        ("trace", [{}], "submission.trace[0].decision: missing"),
        ("trace", [{}] * 101, "submission.trace: 101 entries, over the limit of 100"),
        ("goal_summary", ["x"], "submission.goal_summary: expected text, found a list"),
    ],
)
def test_a_malformed_run_names_its_field_and_spares_the_others(field, value, message):
    bad = honest()
    bad["submission"][field] = value
    chains, problems = load([bad, honest()])
    assert (len(chains), [(p.where, p.message) for p in problems]) == (1, [("[0]", message)])


@pytest.mark.parametrize(
    ("numbers", "conflict"),
    [
        ({"score": 0.84, "held": 7, "total": 8}, "state_delta_binding failed"),
        ({"score": 0.72, "held": 6, "total": 8}, "state_delta_binding failed"),
        ({"score": 0.92, "held": 15, "total": 16}, "state_delta_binding failed"),
        ({"score": 0.99, "held": 7, "total": 8}, "the weights cannot give"),
        ({"score": 0.64}, "under the threshold"),
        ({"hard_fails": ["churn"]}, "lists a hard fail"),
        ({"score": 0.88, "held": 7, "total": 8}, None),
        ({"score": 0.86, "held": 6, "total": 7}, None),
        ({"score": 0.84, "held": 7, "total": 8, "passed": False}, None),
    ],
)
def test_a_receipt_is_held_to_its_own_numbers(numbers, conflict):
    [chain], problems = load(describe("/", "/mcp", [{"passed": True} | numbers]))
    found = [(problem.kind, conflict in problem.message) for problem in problems]
    assert found == ([("note", True)] if conflict else [])
    assert score_run(chain).report["conflict"] == (problems[0].message if conflict else None)


def test_our_own_feed_reads_back_as_claims():
    [chain], problems = load(describe("/", "/mcp", [score(honest()).report["receipt"]]))
    verdict = score_run(chain)
    assert (verdict.basis, verdict.disagrees, problems) == ("claimed", None, [])


def test_the_spec_imports_as_seven_claims_with_one_conflict(shared):
    chains, problems = load((shared / "specs/orchestration-track.json").read_text())
    verdicts = [score_run(chain) for chain in chains]
    assert [(v.outcome, v.basis) for v in verdicts] == [("pass", "claimed")] * 7
    assert [(problem.where, problem.kind) for problem in problems] == [("recent[1]", "note")]
    receipt = verdicts[1].report["receipt"]
    shown = [receipt[name] for name in ("score", "held", "total", "latency_ms", "channel")]
    assert shown == [0.84, 7, 8, 181, "http"]


def test_our_description_and_receipt_have_the_specs_keys_and_numbers(shared):
    spec = json.loads((shared / "specs/orchestration-track.json").read_text())
    ours = describe("/", "/mcp", [])
    assert ours.keys() ^ spec.keys() == {"act", "prose", "always_accepted"}
    for name in ("weights", "pass_threshold", "deadline_seconds"):
        assert ours[name] == spec[name]
    assert spec["recent"][0].keys() <= score(honest()).report["receipt"].keys()


def test_the_specs_stop_conditions_hold(shared):
    spec = json.loads((shared / "specs/orchestration-track.json").read_text())
    stops = [{"stop_condition": receipt["stop_condition"]} for receipt in spec["recent"]]
    assert [score(edited(honest(), stop)).score for stop in stops] == [1.0] * 7
