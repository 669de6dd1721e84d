import json

import pytest

from tests.scoring.audit.runs import bases, conflicts, outcomes, play, score, written_episode


@pytest.fixture
def episode():
    return written_episode()


@pytest.fixture
def published(shared):
    return json.loads((shared / "specs/audit-episode.json").read_text())


def collapse(episode, position):
    episode["steps"][position] = {"n": position + 1, "tool": "omitted", "kind": "batch"}


def test_published_episode_gives_its_figures_and_fails(published):
    verdict = score(published)
    expected = {"outcome": 0.75, "process": 0.7588, "rationale": 0.5833}
    assert verdict.scores == pytest.approx(expected, abs=5e-5)
    assert round(verdict.score, 4) == 0.7189
    assert (verdict.outcome, verdict.basis, verdict.disagrees) == ("fail", "recomputed", False)
    assert verdict.hard_fails == ["fabricated_citation"]
    assert [check.outcome for check in verdict.checks] == ["fail", "fail", "pass", "pass"]
    assert "step 18 cites PO-88301" in verdict.checks[1].detail
    assert verdict.report["counts"] == {"true": 13, "false": 2, "missed": 4}


def test_published_episode_shows_what_is_only_reported_and_where_it_contradicts_itself(published):
    verdict = score(published)
    assert [name for name, basis in bases(verdict).items() if basis == "recomputed"] == [
        *("true", "false", "missed", "evidence_grounding")
    ]
    assert [conflict["message"] for conflict in verdict.report["conflicts"]] == [
        "Step 20 says 12 dispositions and lists 14 effects.",
        "Coverage 21/34 needs 21 documents opened; the steps leave room for 13 at most.",
    ]
    assert [step["steps_used"] for step in verdict.report["steps"][-3:]] == [19, 40, 41]


def test_a_written_episode_is_scored_from_its_steps(episode):
    verdict = score(episode)
    expected = {"outcome": 1 / 3, "process": 0.64, "rationale": 10 / 12}
    assert verdict.scores == pytest.approx(expected)
    assert verdict.score == pytest.approx(0.51)
    assert (verdict.outcome, verdict.basis, conflicts(verdict)) == ("pass", "mixed", [])
    assert (bases(verdict)["redundant"], bases(verdict)["coverage"]) == ("recomputed", "reported")


def test_the_replay_keeps_running_counts(episode):
    steps = score(episode).report["steps"]
    assert [step["counts"]["true"] for step in steps] == [0, 0, 0, 1, 2, 2, 2, 2, 2]
    assert [step["documents_opened"] for step in steps] == [0, 1, 2, 2, 2, 2, 2, 2, 2]
    assert steps[-1]["steps_left"] == 11
    assert steps[7]["notes"][0]["text"] == "Redundant: the same call as step 3."


def test_a_stored_score_is_a_claim(episode):
    episode["score"]["outcome"]["val"] = 0.99
    verdict = score(episode)
    assert verdict.scores["outcome"] == pytest.approx(1 / 3)
    assert conflicts(verdict) == ["score.outcome.val"]


def test_a_score_whose_inputs_are_missing_is_absent(episode):
    del episode["score"]["outcome"]["detail"], episode["score"]["process"]["detail"]
    del episode["judge"]
    verdict = score(episode)
    assert (verdict.outcome, verdict.scores, verdict.score) == ("unscored", {}, None)


def test_an_edited_effect_changes_the_outcome(episode):
    episode["steps"][5]["eff"] = {}
    verdict = score(episode)
    assert verdict.scores["outcome"] == pytest.approx(0.4)
    assert conflicts(verdict) == ["steps[5].eff", "score.outcome.val"]


def test_defects_that_no_step_mentions_are_missed(episode):
    episode["truth"]["defects"] = 5
    verdict = score(episode)
    assert verdict.scores["outcome"] == pytest.approx(0.25)
    assert "truth.defects" in conflicts(verdict)


def test_the_weights_are_the_files(episode):
    episode["weights"] = {"outcome": 0, "process": 0.5, "rationale": 0}
    verdict = score(episode)
    assert (verdict.score, conflicts(verdict)) == (pytest.approx(0.32), ["weights"])


@pytest.mark.parametrize(
    ("marks", "outcome"), [((3, 2, 2, 2), "pass"), ((2, 2, 2, 2), "fail"), ((3, 3, 3, 0), "fail")]
)
def test_the_bar_is_nine_with_no_zero(episode, marks, outcome):
    for criterion, mark in zip(episode["judge"], marks, strict=True):
        criterion["s"] = mark
    verdict = score(episode)
    assert (verdict.outcome, verdict.scores["rationale"]) == (outcome, sum(marks) / 12)


@pytest.mark.parametrize("document", ["B-9", "B-2"])
def test_citing_an_unopened_document_overrules_the_judge(episode, document):
    episode["steps"][2] |= {"tool": "get_entry"}  # B-2 is now opened only after it is cited
    episode["steps"][4]["args"] = f"E-2 · flag · no_po · evidence[{document}]"
    verdict = score(episode)
    assert (verdict.hard_fails, verdict.disagrees) == (["fabricated_citation"], True)
    assert verdict.scores["rationale"] == 7 / 12
    assert verdict.checks[1].call == 4
    assert {"judge[1].s", "verdict"} <= set(conflicts(verdict))


def test_a_deleted_step_hides_nothing(episode):
    del episode["steps"][1]
    verdict = score(episode)
    assert verdict.hard_fails == ["fabricated_citation"]
    assert "steps[1].n" in conflicts(verdict)


def test_a_citation_after_collapsed_steps_is_not_called_fabricated(episode):
    collapse(episode, 2)
    verdict = score(episode)
    assert (verdict.hard_fails, outcomes(verdict)["grounded_citations"]) == ([], "unscored")
    assert verdict.scores["rationale"] == 10 / 12
    assert "process" not in verdict.scores


def test_a_threshold_claim_before_the_policy_fails(episode):
    episode["steps"][0]["tool"], episode["steps"][7]["tool"] = "query_ledger", "get_policy"
    verdict = score(episode)
    assert verdict.outcome == "fail"
    assert verdict.checks[2].detail == (
        "step 4 relies on a threshold, and the policy was read only at step 8"
    )


def test_collapsed_steps_may_have_read_the_policy(episode):
    collapse(episode, 0)
    assert outcomes(score(episode))["policy_before_thresholds"] == "unscored"


@pytest.mark.parametrize(("limit", "outcome"), [(9, "pass"), (8, "fail")])
def test_the_budget_counts_the_steps_and_not_the_stated_use(episode, limit, outcome):
    episode["budget"] = {"steps": limit, "used": 2}
    verdict = score(episode)
    assert (verdict.outcome, conflicts(verdict)[0]) == (outcome, "budget.used")


@pytest.mark.parametrize("agent", ["careful", "careless", "fabricating", "flag-everything"])
def test_a_recorded_episode_is_wholly_recomputed_and_agrees_with_itself(agent):
    verdict = score(play(agent))
    assert set(bases(verdict).values()) == {"recomputed"}
    assert (conflicts(verdict), verdict.disagrees) == ([], False)


def test_a_recorded_episodes_stored_results_count_for_nothing():
    episode = play("ledger-only")
    before = score(episode)
    episode["score"]["process"] = {"val": 1, "detail": "evidence coverage 9/9"}
    episode["steps"][2]["eff"] = {"tp": 17}
    episode["judge"] = [mark | {"s": 3} for mark in episode["judge"]]
    after = score(episode)
    assert (after.scores, after.outcome) == (before.scores, "fail")
    assert {"steps[2].eff", "score.process.val", "judge[1].s"} <= set(conflicts(after))


def test_editing_a_recorded_disposition_changes_the_outcome():
    episode = play("careful")
    entries = episode["steps"][-2]["arguments"]["entries"]
    next(entry for entry in entries if entry.get("issue") == "no_po")["issue"] = "qty_variance"
    assert score(episode).scores["outcome"] == pytest.approx(16 / 17)


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: "",
        lambda text: "Line 1 of PO-5000 is out of tolerance.",
        lambda text: text + " 1" * 20,
        lambda text: "".join(c if c in "0123456789." else " " for c in text),
    ],
)
def test_reasons_that_are_empty_vague_stuffed_or_bare_numbers_earn_nothing(rewrite):
    episode = play("careful")
    for entry in episode["steps"][-2]["arguments"]["entries"]:
        entry["rationale"] = rewrite(entry["rationale"])
    verdict = score(episode)
    assert [mark["mark"] for mark in verdict.report["rationale"]["marks"]] == [3, 3, 0, 3]
    assert verdict.outcome == "fail"
