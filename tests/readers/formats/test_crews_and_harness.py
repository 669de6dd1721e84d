"""CrewAI and lm-evaluation-harness, and files that only look like an agent's log."""

import json

import pytest

from scoring.score import score_chain
from tests.readers.formats.logs import lines, only_chain, read, said
from tests.readers.formats.sessions import (
    ADK,
    ASK,
    CREW_LOG,
    OBSERVATIONS,
    RUNS,
    TRACE,
    crew_task,
    harness_results,
    harness_sample,
    stages,
)

TASKS = [
    {"description": ASK, "agent": "scout", "raw": "Pier 9", "output_format": "raw"},
    {"description": "Say", "agent": "writer", "raw": "Go to Pier 9", "expected_output": "A line"},
]
CREW_TEXT = "".join(
    f"{entry['timestamp']}: "
    + ", ".join(f'{key}="{value}"' for key, value in list(entry.items())[1:])
    + "\r\n"
    for entry in CREW_LOG
)
STAMP = "2030-01-01T10-00-00.5"


@pytest.mark.parametrize(
    ("path", "log"),
    [
        ("logs.json", CREW_LOG),
        ("logs.txt", CREW_TEXT.encode()),
        ("out.json", {"raw": "Go to Pier 9", "tasks_output": TASKS}),
        ("tasks.json", TASKS),
    ],
)
def test_a_crews_tasks_are_stages(path, log):
    chain = only_chain(log, path)
    assert (chain.task, stages(chain)) == (ASK, [("scout", "Pier 9"), ("writer", "Go to Pier 9")])


def test_kickoffs_that_share_a_log_are_apart_and_a_broken_one_is_an_error():
    log = [
        *CREW_LOG,
        *crew_task(2, "scout", "Where is the tram?", "Stop 4"),
        *crew_task(3, "writer", "Say"),
        *crew_task(60, "clerk", "Count", "2"),
        *crew_task(61, "clerk", "Double it", "4"),
    ]
    chains, (note,) = read({"logs.json": log})
    assert [([name for name, _ in stages(chain)], bool(chain.error)) for chain in chains] == [
        (["scout", "writer"], False),
        (["scout"], True),
        (["clerk", "clerk: 2"], False),
    ]
    assert "cut into 3" in note.message


def test_a_crews_null_output_is_empty_and_an_early_versions_is_its_task():
    started, completed = CREW_LOG[:2]
    early = {key: completed[key] for key in ("timestamp", "agent", "status")} | {"task": "Pier 9"}
    assert stages(only_chain([started, completed | {"output": None}])) == [("scout", "")]
    assert stages(only_chain([started, early])) == [("scout", "Pier 9")]


def test_a_sample_is_one_chain_under_all_filters_and_the_first_decides():
    rows = [
        harness_sample(0, filter="strict", exact_match=0.0, bleu=["a", "b"]),
        harness_sample(1, filter="strict"),
        harness_sample(0, filter="loose"),
        harness_sample(1, filter="loose"),
    ]
    files = {
        f"m/results_{STAMP}.json": harness_results("org/small"),
        "m/results_2030-02-02T10-00-00.5.json": harness_results("org/large"),
        f"m/samples_piers_{STAMP}.jsonl": lines(*rows),
    }
    chains, problems = read(files)
    assert [(c.model, c.task, score_chain(c).outcome) for c in chains] == [
        ("org/small", "piers/0", "fail"),
        ("org/small", "piers/1", "pass"),
    ]
    assert chains[0].scores == {"exact_match,strict": 0, "exact_match,loose": 1}
    assert (chains[0].calls[0].input, chains[0].calls[0].output) == (ASK, "It is 9")
    assert [problem.kind for problem in problems] == ["ignored", "ignored", "note"]


def test_the_likeliest_choice_is_the_output_and_a_graded_metric_is_no_verdict():
    choices = {
        "arguments": [[ASK, " Pier 4"], [ASK, " Pier 9"], ["", " Pier 4"], ["", " Pier 9"]],
        "resps": [[[likelihood, "False"]] for likelihood in ("-10.5", "-2.5", "-1", "-3")],
        "metrics": ["acc"],
    }
    chain = only_chain([harness_sample(0, acc=0.4, **choices)])
    assert (chain.calls[0].output, chain.scores, chain.checks) == ("Pier 9", {"acc": 0.4}, [])


@pytest.mark.parametrize("value", [1, True, "1.0"])
def test_a_sample_saved_again_by_another_tool_reads_the_same(value):
    arguments = {"gen_args_0": {"arg_1": {}, "arg_0": ASK}}
    chain = only_chain([harness_sample(0, exact_match=value, arguments=arguments, doc_hash="12")])
    assert (chain.scores, chain.claimed_verdict()) == ({"exact_match": 1}, True)
    assert chain.calls[0].input == ASK


def test_worked_examples_in_a_chat_prompt_are_input():
    chat = json.dumps([said("user", "Tram?"), said("assistant", "Stop 4"), said("user", ASK)])
    (call,) = only_chain([harness_sample(0, arguments=[[[chat], {}]])]).calls
    assert call.input == f"[user]\nTram?\n\n[assistant]\nStop 4\n\n[user]\n{ASK}"


def test_older_names_and_samples_inside_the_results():
    older = {"results.json": harness_results("m"), "pretrained__m_piers.jsonl": [harness_sample(0)]}
    inside = {"all.json": harness_results("m", samples={"piers": [harness_sample(0)]})}
    for files in older, inside:
        assert [(chain.model, chain.task) for chain in read(files)[0]] == [("m", "piers/0")]


def test_runs_that_differ_in_settings_or_only_in_folder_are_not_pooled():
    files = {}
    for folder, shots in [("plain", 0), ("cut", 0), ("more", 5)]:
        files[f"up/{folder}/results.json"] = harness_results("m") | {"n-shot": {"piers": shots}}
        files[f"up/{folder}/samples_piers.jsonl"] = lines(harness_sample(0))
    assert [c.condition for c in read(files)[0]] == ["piers plain", "piers cut", "piers shots=5"]


@pytest.mark.parametrize(
    "log",
    [
        harness_results("m"),
        [{"doc_id": 1, "resps": ["A"], "exact_match": 1}],
        [{"run_id": 1, "name": "a", "run_type": "chain", "start_time": "noon", "output": "A"}],
        [{"timestamp": "2030-01-01", "task": "t", "agent": "a", "status": "completed"}],
        [{"sessionId": "s", "uuid": "u", "type": "assistant", "message": said("assistant", "A")}],
        [{"timestamp": 1, "type": "message", "payload": {"text": "A"}}],
        {"id": "s", "events": [{"author": "a", "content": "A", "invocation_id": 1}]},
        [{"type": "tool_call", "call_id": 1, "status": "ok"}] * 2,
        [each | {"condition": "cut"} for each in CREW_LOG],
        [each | {"passed": True} for each in RUNS],
        {"tasks_output": TASKS, "score": 1},
        ADK | {"is_correct": True},
        TRACE | {"observations": OBSERVATIONS, "verdict": "pass"},
        {"object": "response", "output": [], "expected": "A"},
    ],
)
def test_an_experiments_own_records_and_bare_totals_are_left_for_a_mapping(log):
    assert [problem.kind for problem in read({"log.json": log})[1]] == ["unknown"]
