"""What an Inspect log says beside its transcripts: conditions, scorers, edits and layout."""

import pytest

from scoring.score import score_chain
from tests.readers.formats.logs import inspect_log, only_chain, read, said, sample, zipped

NAN = float("nan")
ACCURACY, MEAN = [{"name": "inspect_ai/accuracy"}], [{"name": "inspect_ai/mean"}]
BY_KIM = {"author": "kim", "reason": "checked again"}


def log_with(scorers, scores):
    log = inspect_log(sample(scores={name: {"value": value} for name, value in scores.items()}))
    log["eval"]["scorers"] = scorers
    return log


def edited(before, now):
    history = [{"value": before}, {"value": now, "provenance": BY_KIM}, {"value": "UNCHANGED"}]
    return {"value": now, "history": history}


def condition(steps=({},), roles=None):
    log = inspect_log(sample(), plan={"steps": [{"solver": "prompt", **step} for step in steps]})
    log["eval"]["model_roles"] = roles
    return only_chain(log).condition


def test_runs_that_differ_in_a_solvers_parameters_or_a_role_are_other_conditions():
    long = "Pass on the note. " * 9
    conditions = [
        condition(),
        condition([{"params_passed": {"text": long + "Be brief."}}]),
        condition([{"params_passed": {"text": long + "Be full."}}]),
        condition([{"params": {"text": "a"}}, {"params": {"text": "c"}}]),
        condition([{"params": {"text": "b"}}, {"params": {"text": "c"}}]),
        condition(roles={"writer": {"model": "tiny"}}),
        condition(roles={"writer": {"model": "large"}}),
        condition(roles={"writer": {"model": "large", "config": {"temperature": 1}}}),
    ]
    assert len(set(conditions)) == len(conditions)
    assert conditions[5] == "prompt role.writer=tiny, words=20"


def test_defaults_and_repeated_arguments_stay_out_of_the_condition_and_keys_are_masked():
    step = {"params": {"retries": 3, "words": 20}, "params_passed": {"words": 20}}
    assert condition([step]) == "prompt words=20"
    steps = [{"params": {"api_key": "hunter2"}}] * 2
    assert "hunter2" not in str(only_chain(inspect_log(sample(), plan={"steps": steps})))


def test_a_sample_whose_score_was_edited_away_or_that_was_invalidated_is_in_no_rate():
    samples = [
        sample(1),
        sample(2, scores={"includes": edited("C", NAN)}),
        sample(3, scores={"other": edited({"ok": "C"}, NAN)}),
        sample(4, invalidation=BY_KIM),
    ]
    chains, (note,) = read({"log.json": inspect_log(*samples)})
    assert [score_chain(chain).outcome for chain in chains] == ["pass", *["unscored"] * 3]
    assert chains[3].unscored_because == "invalidated in Inspect by kim: checked again"
    assert note.message == (
        "samples that are in no rate: 3 (the first: its score was edited in Inspect "
        "from C to no value by kim: checked again)"
    )


def test_one_of_two_scores_edited_away_is_not_recomputed():
    scores = {"includes": edited("C", NAN), "n": {"value": 1}}
    verdict = score_chain(only_chain(inspect_log(sample(scores=scores))))
    assert [check.outcome for check in verdict.checks] == ["unscored", "pass"]


def test_an_edited_score_stands_and_is_no_wrong_claim():
    verdict = score_chain(only_chain(inspect_log(sample(scores={"includes": edited("C", "I")}))))
    assert (verdict.outcome, verdict.basis, verdict.disagrees) == ("fail", "claimed", None)
    assert verdict.checks[0].detail == "edited in Inspect from C to I by kim: checked again"


def test_an_edit_that_leaves_the_value_is_still_recomputed():
    chain = only_chain(inspect_log(sample(scores={"includes": edited("C", "C")})))
    assert score_chain(chain).basis == "recomputed"


def test_each_use_of_a_scorer_keeps_its_own_options():
    scorers = [{"name": "includes"}, {"name": "includes", "options": {"ignore_case": False}}]
    log = log_with([*scorers, {"name": "mine/includes"}], {f"includes{n}": "C" for n in ("", 1, 2)})
    assert [(c.outcome, c.basis) for c in score_chain(only_chain(log)).checks] == [
        ("pass", "recomputed"),
        ("fail", "recomputed"),
        ("pass", "claimed"),
    ]


@pytest.mark.parametrize(
    ("metrics", "value", "checks"),
    [
        ([{"name": "inspect_ai/grouped", "options": {"metric": ACCURACY[0]}}], 0, ["s"]),
        ([{"name": "inspect_ai/grouped", "options": {"metric": MEAN[0]}}], 0, []),
        ({"ok": ACCURACY, "leak": MEAN}, {"ok": 1, "leak": False}, ["s.ok"]),
        ([{"ok_*": ACCURACY, "leak": MEAN}], {"ok_a": 0, "leak": "no"}, ["s.ok_a"]),
        ({"*": MEAN}, {"ok": "C", "leak": False}, ["s.ok"]),
        ({"*": MEAN}, {"ok": True, "leak": False}, []),
        (MEAN, True, ["s"]),
    ],
)
def test_a_scorers_metrics_tell_verdicts_from_measures(metrics, value, checks):
    chain = only_chain(log_with([{"name": "s", "metrics": metrics}], {"s": value}))
    assert [check.name for check in chain.checks] == checks
    assert len(chain.scores) == (len(value) if isinstance(value, dict) else 1)


def test_a_flag_from_a_scorer_of_its_own_is_a_measure_and_is_noted():
    scorers = [{"name": "match", "metrics": ACCURACY}, {"name": "refused", "metrics": MEAN}]
    (chain,), (note,) = read({"log.json": log_with(scorers, {"match": "C", "refused": False})})
    assert (score_chain(chain).outcome, chain.scores["refused"]) == ("pass", 0)
    assert note.message.endswith("since they report no accuracy: refused")


def chunked(**changes):
    whole = sample()
    events, pool = whole.pop("events"), whole.pop("events_data")["messages"]
    parts = {
        "sample": whole | {"attachments": None, "message_refs": [[0, 3]]},
        "skeleton": {"version": 1},
        "metadata": {"kind": "boat"},
        "events/stats": {"chunks": []},
        "events/10": events[10:],
        "events/2": events[2:10],
        "events/0": events[:2],
        "messages/0": [said("user", "attachment://0"), *pool[1:]],
        "attachments/0": ["Where is the ferry?"],
    } | changes
    members = {f"samples/1_epoch_2/{name}.json": part for name, part in parts.items() if part}
    others = {"_journal/start.json": inspect_log(), "samples/a/b_epoch_2.json": sample("a/b")}
    return {"run.eval": zipped(members | others)}


def test_a_sample_in_chunks_reads_like_a_whole_one():
    (chain, other), problems = read(chunked())
    assert chain == only_chain(inspect_log(sample(metadata={"kind": "boat"})))
    assert (other.task, problems) == ("ferry/a/b", [])


@pytest.mark.parametrize("lost", ["events/2", "sample"])
def test_a_missing_chunk_refuses_its_sample_alone(lost):
    (other,), (problem,) = read(chunked(**{lost: None}))
    assert (other.task, problem.where) == ("ferry/a/b", "samples/1_epoch_2/")
    assert problem.message.endswith("is missing")


def test_an_eval_sets_own_files_are_not_results():
    overview = dict.fromkeys(["eval_id", "run_id", "task_id", "task_version"], 1)
    files = {
        "logs.json": {"a.json": inspect_log(), "b.json": inspect_log()},
        "eval-set.json": {"eval_set_id": "e", "tasks": [{"task_id": "t"}]},
        "listing.json": {"a.json": overview},
        "a.json": inspect_log(sample()),
    }
    chains, problems = read(files)
    assert (len(chains), [problem.kind for problem in problems]) == (1, ["ignored"] * 3)
