"""Langfuse, LangSmith and the Agents SDK's traces: spans with whatever a program passed them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.score import score_chain
from tests.readers.formats.logs import activity, lines, only_chain, read, said
from tests.readers.formats.sessions import (
    ASK,
    OBSERVATIONS,
    RUNS,
    THOUGHT,
    TRACE,
    at,
    generation,
    item,
    llm_run,
    observation,
    run,
    stages,
)

RELAY = [("scout", "Pier 9"), ("writer", "Go to Pier 9")]
STORED = [
    {
        "id": each["id"],
        "trace_id": "t1",
        "type": each["type"],
        "name": each["name"],
        "start_time": each["startTime"].replace("T", " ")[:-1],
        "parent_observation_id": each["parentObservationId"] or "",
        "provided_model_name": each.get("model"),
        "usage_details": each.get("usageDetails"),
        "input": json.dumps(each.get("input")),
        "output": each.get("output"),
    }
    for each in OBSERVATIONS
]


def tree(parent):
    children = [tree(each) for each in RUNS if each["parent_run_id"] == parent["id"]]
    return parent | {"child_runs": children, "parent_run_id": None, "trace_id": None}


POSTED = [each | {"outputs": None, "end_time": None} for each in RUNS]
PATCHED = [{key: each.get(key) for key in ("id", "outputs", "end_time")} for each in RUNS]
NEWER = [
    {key: value for key, value in each.items() if key != "parent_run_id"}
    | {
        "run_type": each["run_type"].upper(),
        "parent_run_ids": list(filter(None, [each["parent_run_id"]])),
    }
    for each in RUNS
]
EXPORTS = {
    "Langfuse, one trace": {"a.json": TRACE | {"observations": OBSERVATIONS}},
    "Langfuse, a download": {"a.json": {"trace": TRACE, "observations": OBSERVATIONS}},
    "Langfuse, pages": {"a.json": {"data": OBSERVATIONS[:2]}, "b.json": {"data": OBSERVATIONS[1:]}},
    "Langfuse, blob storage": {"observations/a.jsonl": lines(*STORED), "traces/a.json": [TRACE]},
    "LangSmith, a list": {"a.json": RUNS},
    "LangSmith, a query": {"a.json": {"runs": RUNS, "cursors": {}}},
    "LangSmith, a newer query": {"a.json": {"items": NEWER}},
    "LangSmith, a tree": {"a.json": tree(RUNS[0])},
    "LangSmith, a batch": {"a.json": {"post": POSTED, "patch": PATCHED}},
    "LangSmith, lines": {"a.jsonl": lines(POSTED[0], *PATCHED, *POSTED[1:])},
    "LangSmith, a file a run": {f"{each['id']}.json": each for each in RUNS},
}


@pytest.mark.parametrize("form", EXPORTS)
def test_every_export_of_a_trace_gives_the_same_chain(form):
    (chain,), problems = read(EXPORTS[form])
    assert (stages(chain), problems) == (RELAY, [])
    assert (chain.task, chain.condition, chain.usage().tokens) == (ASK, "relay", 20)
    assert chain.all_factors()["model"] == "small"


@given(st.permutations(OBSERVATIONS) | st.permutations(RUNS))
def test_the_order_of_records_does_not_matter(records):
    assert stages(only_chain(lines(*records))) == RELAY


@pytest.mark.parametrize(
    ("output", "text"),
    [
        ({"choices": [{"message": said("assistant", "A")}, {"text": "B"}]}, "A"),
        ({"choices": [{"text": "A"}]}, "A"),
        ({"object": "response", "output": [THOUGHT, item("assistant", "A")]}, "A"),
        ([THOUGHT, item("assistant", "A")], "A"),
        ({"candidates": [{"content": {"role": "model", "parts": [{"text": "A"}]}}]}, "A"),
        ({"content": {"role": "model", "parts": [{"text": "A"}]}}, "A"),
        ([{"type": "text", "text": "A"}], "A"),
        ({"output": "A"}, "A"),
        ('{"title":"B","content":"A"}', '{"title":"B","content":"A"}'),
        ({"pier": 9, "model": {"seats": 2}, "usage": "daily"}, None),
    ],
)
def test_a_providers_reply_is_unwrapped_and_a_structured_answer_is_not(output, text):
    assert only_chain([generation(1, None, output)]).calls[0].output == (text or json.dumps(output))


@pytest.mark.parametrize(
    "sent",
    [
        {"messages": [["system", "Be brief"], ["user", ASK]]},
        {"system": "Be brief", "messages": [said("user", ASK)]},
        {"instructions": "Be brief", "input": ASK},
        {"config": {"system_instruction": "Be brief"}, "contents": [{"parts": [{"text": ASK}]}]},
        [said("system", "Be brief"), said("user", ASK), said("tool", {"type": "function"})],
    ],
)
def test_a_request_is_read_in_any_clients_form(sent):
    (call,) = only_chain([generation(1, None, "A", input=sent)]).calls
    assert call.input == f"[system]\nBe brief\n\n[user]\n{ASK}"


def test_generations_that_the_program_named_are_stages():
    named = [generation(1, None, "A", "agent_a"), generation(2, None, "B", "critic")]
    assert stages(only_chain([*named, generation(3, None, "C", "ChatSmall")])) == [
        ("agent_a", "A"),
        ("critic", "B"),
        ("model", "C"),
    ]


def test_a_remote_agent_speaks_and_an_evaluator_grades():
    answer = {"content": {"role": "model", "parts": [{"text": "Pier 9"}]}}
    chain = only_chain(
        [
            generation(1, None, "Asking"),
            observation("agent_run [scout]", "AGENT", 2, output=answer),
            observation("judge", "EVALUATOR", 3),
            generation(4, "judge3", "Good"),
        ]
    )
    assert stages(chain) == [("model", "Asking"), ("scout", "Pier 9"), ("judge", "Good")]
    assert (chain.usage().tokens, chain.grader_tokens()) == (10, 10)


def test_scores_join_their_trace_and_only_a_boolean_named_as_one_is_a_verdict():
    def score(name, value, kind):
        fields = {"traceId": "t1", "source": "API", "dataType": kind}
        return {"id": name, "name": name, "value": value} | fields

    scores = [
        score("correct", 1, "BOOLEAN"),
        score("toxic", 0, "BOOLEAN"),
        score("n", 3, "NUMERIC"),
    ]
    (chain,), problems = read({"a.json": {"data": scores}, "b.json": OBSERVATIONS})
    assert (chain.scores, problems) == ({"correct": 1, "toxic": 0, "n": 3}, [])
    assert score_chain(chain).outcome == "pass"
    assert [problem.kind for problem in read({"a.json": scores})[1]] == ["unknown"]


def test_a_trace_without_its_calls_shows_its_own_text_and_says_so():
    history = [{"type": "human", "content": ASK}, {"type": "ai", "content": "Pier 9"}]
    for log in [
        {"data": [TRACE | {"output": "Pier 9", "observations": ["o1"]}]},
        [run("relay", "chain", 0, outputs={"messages": history})],
    ]:
        (chain,), (note,) = read({"a.json": log})
        assert (chain.task, stages(chain)) == (ASK, [("model", "Pier 9")])
        assert "only its own input and output" in note.message


def test_a_graphs_node_is_a_stage_and_a_tool_run_answers_its_call():
    node = {"extra": {"metadata": {"langgraph_node": "scout"}}}
    asking = llm_run(2, "helper", "")
    reply = said("assistant", "", tool_calls=[{"id": "c", "name": "map", "args": {}}])
    result = {"output": {"type": "tool", "content": "dock", "tool_call_id": "c"}}
    log = [
        run("relay", "chain", 0, error="Timeout", feedback_stats={"clear": {"n": 2, "avg": 0.5}}),
        run("scout", "chain", 1, "relay", **node),
        run("helper", "chain", 1, "scout"),
        asking | {"outputs": reply},
        run("map", "tool", 4, "scout", outputs=result),
    ]
    chain = only_chain(log)
    assert (stages(chain), chain.error, chain.scores) == (
        [("scout", "")],
        "Timeout",
        {"clear": 0.5},
    )
    assert activity(chain.calls[0]) == [("tool_call", "map", "{}"), ("tool_result", "map", "dock")]


def test_an_export_without_texts_is_unscored():
    bare = [{"run_id": each["id"]} | each | {"id": None, "outputs": None} for each in RUNS]
    assert only_chain(bare).unscored_because == "a model call's reply was not recorded"


def test_the_agents_sdks_own_spans():
    def span(name, parent, second, **data):
        place = {"id": name, "trace_id": "t", "parent_id": parent, "started_at": at(second)}
        return {"object": "trace.span", "span_data": data} | place

    reply = {"input": [said("user", ASK)], "output": [said("assistant", "Pier 9")]}
    log = [
        {"object": "trace", "id": "t", "workflow_name": "relay"},
        span("g", "a", 2, type="generation", usage={"input_tokens": 4}, **reply),
        span("a", None, 1, type="agent") | {"span_data": {"type": "agent", "name": "scout"}},
    ]
    for export in log, {"data": log}:
        chain = only_chain(export)
        assert (stages(chain), chain.condition, chain.usage().tokens) == (RELAY[:1], "relay", 4)
