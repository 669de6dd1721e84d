import pytest

from scoring.score import score_chain
from tests.readers.formats.logs import (
    activity,
    eval_file,
    inspect_log,
    model_event,
    only_chain,
    read,
    said,
    sample,
    zipped,
)


def test_a_call_belongs_to_its_nearest_agent_and_shows_only_what_is_new():
    chain = only_chain(inspect_log(sample()))
    assert [(call.stage, call.written_by, call.input) for call in chain.calls] == [
        ("lead", "model", "Where is the ferry?"),
        ("scout", "model", "[user]\nWhere is the ferry?\n\n[assistant]\nAsk the scout"),
        ("lead", "model", "Go"),
        ("judge", "grader", None),
    ]
    assert activity(chain.calls[1]) == [("tool_call", "map", ""), ("tool_result", "map", "dock")]
    assert (chain.task, chain.repeat, chain.condition) == ("ferry/1", "2", "react words=20")
    assert (chain.usage().tokens, chain.grader_tokens()) == (36, 105)


@pytest.mark.parametrize("zstd", [False, True])
def test_an_eval_file_reads_as_its_json_does_also_inside_a_zip(zstd):
    expected = only_chain(inspect_log(sample()))
    assert only_chain(eval_file(sample(), zstd=zstd), "run.eval") == expected
    assert only_chain(zipped({"run.eval": eval_file(sample(), zstd=zstd)}), "all.zip") == expected


@pytest.mark.parametrize(("claim", "claimed"), [("C", True), ("I", False)])
def test_includes_is_recomputed_as_inspect_means_it(claim, claimed):
    verdict = score_chain(only_chain(inspect_log(sample(scores={"includes": {"value": claim}}))))
    assert (verdict.outcome, verdict.basis, verdict.claimed) == ("pass", "recomputed", claimed)


@pytest.mark.parametrize(
    ("scorer", "value", "claims", "scores"),
    [
        ("match", "P", [False], {"match": 0.5}),
        ("match", "N", [False], {"match": 0}),
        ("n", 1, [True], {"n": 1}),
        ("n", float("nan"), [None], {}),
        ("stars", 1, [], {"stars": 1}),
        ("both", {"ok": True, "size": 7}, [True], {"both.ok": 1, "both.size": 7}),
    ],
)
def test_scores_are_verdicts_only_where_the_log_means_them_so(scorer, value, claims, scores):
    chain = only_chain(inspect_log(sample(scores={scorer: {"value": value}})))
    assert ([check.claimed for check in chain.checks], chain.scores) == (claims, scores)
    assert not any(check.rule for check in chain.checks)


def test_the_oldest_logs_have_steps_and_a_retry_keeps_its_input():
    ask = [said("user", "tc://q")]
    events = [
        {"event": "step", "action": "begin", "type": "solver", "name": "generate"},
        model_event(None, "", ask, usage=(0, 0), error="rate limit"),
        model_event(None, "Pier 9", ask),
    ]
    chain = only_chain(
        inspect_log({"id": 1, "transcript": {"events": events, "content": {"q": "Q"}}})
    )
    assert [(c.stage, c.input, c.error, c.tokens) for c in chain.calls] == [
        ("generate", "Q", "rate limit", None),
        ("generate", "Q", None, 12),
    ]


def test_a_sample_without_model_events_shows_its_messages_and_stated_tokens():
    messages = [said("user", "Q"), said("assistant", "A")]
    usage = {"small": {"input_tokens": 5, "input_tokens_cache_read": 30, "output_tokens": 1}}
    chain = only_chain(inspect_log(sample(events=[], messages=messages, model_usage=usage)))
    assert ([(c.input, c.output) for c in chain.calls], chain.usage().tokens) == ([("Q", "A")], 36)


def test_a_crashed_sample_is_an_error_and_a_cut_short_run_is_noted():
    log = inspect_log(sample(error={"message": "boom"}), status="cancelled")
    (chain,), (note,) = read({"log.json": log})
    assert (score_chain(chain).outcome, note.kind) == ("error", "note")


def test_a_key_in_the_task_arguments_stays_out_of_the_labels():
    log = inspect_log(sample())
    log["eval"]["task_args"] = {"api_key": "hunter2"}
    chain = only_chain(log)
    assert (chain.condition, chain.factors) == ("react api_key=[masked]", {"api_key": "[masked]"})


@pytest.mark.parametrize(
    ("damaged", "message"),
    [
        (b'{"id": 1, "eve', "not valid JSON: it is cut off"),
        (sample(events=[7]), "events[0]: expected an object, found 7"),
        (sample(events_data=None), "events[2].input_refs[0]: expected a range within"),
    ],
)
def test_a_damaged_sample_is_named_and_the_others_are_kept(damaged, message):
    chains, (problem,) = read({"run.eval": eval_file(damaged, sample(2), zstd=True)})
    assert [chain.task for chain in chains] == ["ferry/2"]
    assert problem.where.startswith("samples/0_epoch_1.json")
    assert problem.message.startswith(message)


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize(
    ("size", "message"), [(2**28, "400 times its size"), (20, "does not match its stated size")]
)
def test_an_eval_file_cannot_expand_past_the_limit_whatever_it_states(size, message, nested):
    content = eval_file(sample(), zstd=True, stated_size=size)
    chains, (problem,) = read({"run.eval": zipped({"a.eval": content}) if nested else content})
    assert chains == []
    assert message in problem.message


def test_one_attachment_referred_to_without_end_is_refused():
    event = model_event(None, "A", [said("user", "attachment://q")] * 300)
    log = inspect_log(sample(events=[event], attachments={"q": "x" * 2**20}))
    assert "expands past the limit" in read({"log.json": log})[1][0].message
