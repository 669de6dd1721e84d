"""Seeded mutations: whatever is wrong with one record, the reader says so and keeps the other."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.score import score_chain
from tests.readers.formats import logs, sessions
from tests.readers.formats.test_messages import ANTHROPIC, AUTOGEN, LANGCHAIN

ODD = [
    None,
    True,
    -1,
    1.5,
    10**400,
    float("nan"),
    "",
    "x\0\ud800",
    "7",
    [],
    [[]],
    [7],
    {},
    {"a": []},
]
CHILD = logs.trajectory("scout", logs.step("B"), trajectory_id="s")
STEP = logs.step("A", refs=[{"trajectory_id": "s"}, {"trajectory_path": "log.json"}])
SPANS = [logs.span("a", None, 1, logs.agent_span("x")), logs.span("b", "a", 2, logs.chat_span("A"))]
ROW = logs.result_row(assertions=[({"type": "regex", "value": "9"}, True)])
# Each log, and the path of a part that only its second record needs.
LOGS = {
    "inspect": (logs.inspect_log(logs.sample(), logs.sample(2)), ["samples", 1]),
    "otel": (
        [logs.export(logs.span("c", None, 1, logs.chat_span("A"), "t0")), logs.export(*SPANS)],
        [1],
    ),
    "atif": ([CHILD, logs.trajectory("lead", STEP, subagent_trajectories=[CHILD])], [1]),
    "promptfoo": ({"results": [ROW, ROW]}, ["results", 1]),
    "tau": ([logs.tau_row(), logs.tau_row()], [1]),
    "tau2": (logs.tau2_log({}, {}), ["simulations", 1]),
    "who": ([logs.blamed_run(), logs.blamed_run()], [1]),
    "anthropic": ([logs.CONVERSATION, ANTHROPIC], [1]),
    "langchain": ([logs.CONVERSATION, LANGCHAIN], [1]),
    "autogen": ([logs.CONVERSATION, AUTOGEN], [1]),
    "adk": ([sessions.ADK, sessions.ADK], [1]),
    "harness": ([sessions.harness_sample(0), sessions.harness_sample(1)], [1, "arguments"]),
}
# Logs whose records are all one run's.
RUNS = {
    "claude": sessions.CLAUDE_MAIN + sessions.CLAUDE_SCOUT,
    "codex": sessions.rollout(
        "r", 0, sessions.THOUGHT, *sessions.function_call("map", {}, ""), sessions.token_count(10)
    ),
    "langfuse": sessions.TRACE | {"observations": sessions.OBSERVATIONS},
    "langsmith": sessions.RUNS,
    "crewai": sessions.CREW_LOG,
    "results": sessions.harness_results("m", samples={"piers": [sessions.harness_sample(0)]}),
}


def paths(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from paths(value[key], (*path, key))


def replaced(log, path, value):
    log = parent = json.loads(json.dumps(log))
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = value
    return log


@pytest.mark.parametrize("name", LOGS)
def test_a_wrong_value_anywhere_costs_at_most_its_record(name):
    log, second = LOGS[name]
    first = logs.read({"log.json": log})[0][0]
    rng = random.Random(name)
    for path in list(paths(log))[1:]:
        for value in rng.sample(ODD, 2):
            chains, problems = logs.read({"log.json": replaced(log, path, value)})
            assert chains or problems, (path, value)
            "".join(map(str, problems)).encode()
            list(map(score_chain, chains))
            if list(path[: len(second)]) == second:
                assert chains[0] == first, (path, value)
                assert len(chains) > 1 or problems or name == "otel", (path, value)


@pytest.mark.parametrize("name", RUNS)
def test_a_wrong_value_anywhere_in_a_run_gives_a_chain_or_a_problem(name):
    rng = random.Random(name)
    for path in list(paths(RUNS[name]))[1:]:
        for value in rng.sample(ODD, 2):
            chains, problems = logs.read({"log.json": replaced(RUNS[name], path, value)})
            assert chains or problems, (path, value)
            "".join(map(str, problems)).encode()
            list(map(score_chain, chains))


@pytest.mark.parametrize("zstd", [False, True])
def test_a_flipped_byte_in_an_eval_file_is_harmless_or_reported(zstd):
    content = logs.eval_file(logs.sample(), zstd=zstd)
    expected = logs.only_chain(content, "run.eval")
    rng = random.Random(1)
    for _ in range(200):
        damaged = bytearray(content)
        damaged[rng.randrange(len(content))] ^= rng.randrange(1, 256)
        chains, problems = logs.read({"run.eval": bytes(damaged)})
        assert chains == [expected] or problems


def test_a_sample_nested_without_end_is_refused_by_itself():
    deep = json.loads('{"a":' * 600 + "1" + "}" * 600)
    chains, (problem,) = logs.read({"a.json": logs.inspect_log(logs.sample(x=deep), logs.sample())})
    assert (len(chains), problem.where) == (1, "samples[0]")
    assert "nested deeper" in problem.message


KEYS = st.sampled_from(
    [
        "eval",
        "results",
        "data",
        "prompt",
        "vars",
        "success",
        "simulations",
        "messages",
        "role",
        "type",
        "content",
        "agent_states",
        "message_thread",
        "resourceSpans",
        "batches",
        "scopeSpans",
        "trace",
        "schema_version",
        "steps",
        "history",
        "traj",
    ]
)
LEAVES = st.sampled_from([None, 1, "user", "ATIF-v1.7"])


@given(st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner)))
def test_any_json_gives_chains_or_a_problem(value):
    chains, problems = logs.read({"log.json": value})
    assert chains or problems
