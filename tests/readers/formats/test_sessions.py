"""Claude Code, Codex, OpenAI's items and Google ADK: events in a session."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.score import score_chain
from tests.readers.formats.logs import activity, lines, only_chain, read
from tests.readers.formats.sessions import (
    ADK,
    ASK,
    CLAUDE_MAIN,
    CLAUDE_SCOUT,
    THOUGHT,
    adk_event,
    claude_answer,
    claude_line,
    claude_task,
    function_call,
    item,
    rollout,
    stages,
    token_count,
)

CLAUDE_STAGES = [
    ("main", "Asking\n\nFind the pier"),
    ("scout", "Pier 9"),
    ("main (2)", "It is Pier 9"),
    ("compaction", "Summary: a pier"),
    ("main (3)", "Some pier"),
]
CLAUDE_FILES = {
    "p/s1.jsonl": lines(*CLAUDE_MAIN),
    "p/s1/subagents/agent-a1.jsonl": lines(*CLAUDE_SCOUT),
    "p/s1/subagents/agent-a1.meta.json": {"agentType": "scout"},
    "p/copy/s1.jsonl": lines(*CLAUDE_MAIN[:6]),
    f"p/{'0' * 36}/tool-results/big.json": b'[{"cut off',
}


@given(st.permutations(list(CLAUDE_FILES)))
def test_a_session_is_one_chain_whatever_the_order_of_its_files(paths):
    (chain,), problems = read({path: CLAUDE_FILES[path] for path in paths})
    assert stages(chain) == CLAUDE_STAGES
    assert (chain.id, chain.task, chain.model) == ("s1", ASK, "large")
    assert [call.tokens for call in chain.calls] == [13, 15, 17, None, 21]
    assert chain.calls[-1].input == "Summary: a pier"
    assert [problem.kind for problem in problems] == ["ignored", "ignored"]


def test_a_subagent_may_be_inline_with_no_id_of_its_own():
    inline = [line | {"agentId": None, "parentUuid": "a14"} for line in CLAUDE_SCOUT]
    assert stages(only_chain(lines(*CLAUDE_MAIN[:5], *inline, *CLAUDE_MAIN[5:]))) == CLAUDE_STAGES


def test_a_subagent_without_its_file_keeps_its_answer_and_gets_a_note():
    (chain,), (note,) = read({"s1.jsonl": lines(*CLAUDE_MAIN)})
    assert (stages(chain), chain.calls[1].model) == (CLAUDE_STAGES, "not recorded")
    assert "transcript is not in the upload" in note.message


def test_subagents_that_ran_together_are_each_a_whole_stage():
    look = [{"type": "tool_use", "id": "m", "name": "map", "input": {}}]
    log = [
        claude_line(1, "assistant", claude_task("t", "North") + claude_task("u", "South")),
        claude_line(2, "user", "North", "a"),
        claude_line(3, "user", "South", "b"),
        claude_line(4, "assistant", look, "a"),
        claude_line(5, "assistant", "Pier 4", "b"),
        claude_line(6, "assistant", "Pier 9", "a"),
        claude_answer(7, "t", "a", "Pier 9"),
        claude_line(8, "assistant", "Both"),
    ]
    assert stages(only_chain(lines(*log))) == [
        ("main", "North\n\nSouth"),
        ("scout", "Pier 9"),
        ("scout 2", "Pier 4"),
        ("main (2)", "Both"),
    ]


def test_the_call_that_wrote_a_summary_is_the_compaction():
    writer = [
        claude_line(0, "user", "An old reminder", "acompact-1", isMeta=True),
        CLAUDE_MAIN[6] | {"isSidechain": True, "agentId": "acompact-1"},
        claude_line(9, "assistant", "Notes. a pier", "acompact-1"),
    ]
    (chain,), _ = read(CLAUDE_FILES | {"p/s1/subagents/agent-acompact-1.jsonl": lines(*writer)})
    assert [name for name, _ in stages(chain)] == [name for name, _ in CLAUDE_STAGES]
    call = chain.calls[3]
    assert (call.output, call.handoff, call.tokens) == ("Notes. a pier", "Summary: a pier", 19)


def test_a_warm_up_is_shown_but_is_no_hop_and_no_chain_of_its_own():
    warm = lines(claude_line(0, "user", "Warmup", "w"), claude_line(1, "assistant", "Ready", "w"))
    (chain,), _ = read(CLAUDE_FILES | {"p/agent-w.jsonl": warm})
    assert (chain.calls[0].output, chain.calls[0].written_by, chain.task) == ("Ready", "tool", ASK)
    assert read({"agent-w.jsonl": warm})[0] == []


def test_a_session_that_ends_in_an_api_error_is_an_error():
    failed = claude_line(2, "assistant", "Overloaded", isApiErrorMessage=True)
    failed["message"]["model"] = "<synthetic>"
    asked = claude_line(1, "user", ASK)
    assert only_chain(lines(asked, failed)).error == "Overloaded"
    assert only_chain(lines(asked, failed, claude_line(3, "assistant", "Pier 9"))).error is None


def test_a_resumed_session_goes_on_and_an_unrelated_one_is_apart():
    resumed = claude_line(2, "assistant", "B", sessionId="s2", parentUuid="None1")
    other = claude_line(3, "assistant", "C", sessionId="s3")
    chains, _ = read({"a.jsonl": lines(claude_line(1, "assistant", "A"), resumed, other)})
    assert [(chain.id, len(chain.calls)) for chain in chains] == [("s2", 2), ("s3", 1)]


RESULT = {
    "type": "result",
    "subtype": "success",
    "session_id": "s1",
    "is_error": False,
    "num_turns": 2,
    "result": "It is Pier 9",
    "total_cost_usd": 0.5,
    "modelUsage": {"large": {"inputTokens": 90, "outputTokens": 10}},
}


def test_what_claude_code_prints_is_read_with_its_totals():
    printed = [
        {
            "type": line["type"],
            "message": line["message"],
            "session_id": "s1",
            "parent_tool_use_id": "t" if line["agentId"] else None,
        }
        for line in [*CLAUDE_MAIN[3:5], *CLAUDE_SCOUT, *CLAUDE_MAIN[5:7]]
    ]
    for log, expected in [
        (lines(*printed, RESULT), CLAUDE_STAGES[:3]),
        ([*printed, RESULT], CLAUDE_STAGES[:3]),
        (RESULT, [("main", "It is Pier 9")]),
    ]:
        chain = only_chain(log)
        assert (stages(chain), chain.usage().tokens, chain.usage().cost) == (expected, 100, 0.5)
    (both,), _ = read(CLAUDE_FILES | {"out.jsonl": lines(*printed, RESULT)})
    assert stages(both) == CLAUDE_STAGES


LOOK = [THOUGHT, *function_call("map", {}, "dock")]
OPENING = [item("user", "<environment_context>/tmp"), item("user", ASK)]
ANSWER = item("assistant", "Pier 9")


@pytest.mark.parametrize(
    "entries",
    [
        [token_count(10), *LOOK, token_count(30, 20), ANSWER],
        [*LOOK, token_count(10), token_count(10), ANSWER, token_count(30, 20)],
    ],
)
def test_a_rollout_counts_each_reply_once_before_or_after_it(entries):
    log = lines(*rollout("r1", 0, *OPENING, *entries))
    (chain,), problems = read({"a.jsonl": log, "copy/a.jsonl": log})
    assert [(call.output, call.tokens) for call in chain.calls] == [("", 10), ("Pier 9", 20)]
    assert [kind for kind, _, _ in activity(chain.calls[0])] == [
        *("reasoning", "tool_call", "tool_result")
    ]
    assert (chain.id, chain.task, chain.model, problems) == ("r1", ASK, "large", [])


def test_a_forked_subagent_and_a_compaction_are_stages_of_their_rollout():
    spawn = function_call("spawn_agent", {"message": "Find it", "agent_type": "scout"}, "{}")
    summary = [item("assistant", "A pier"), ("compacted", {"message": "So far:\nA pier"})]
    before = [*OPENING, item("assistant", "Asking"), token_count(10)]
    main = rollout("r1", 0, *before, *spawn, ANSWER, item("user", "On"), *summary, ANSWER)
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "r1"}}}
    own = [item("user", "Find it"), item("assistant", "At 9"), token_count(15, 5)]
    child = rollout("r2", 61, *before, *own, source=source, agent_role="scout", forked_from_id="r1")
    history = lines({"session_id": "r1", "ts": 1, "text": ASK})
    files = {"a.jsonl": lines(*child), "b.jsonl": lines(*main), "history.jsonl": history}
    (chain,), (companion,) = read(files)
    assert stages(chain) == [
        ("main", "Asking\n\nFind it"),
        ("scout", "At 9"),
        ("main (2)", "Pier 9"),
        ("compaction", "A pier"),
        ("main (3)", "Pier 9"),
    ]
    assert (chain.id, chain.usage().tokens, companion.kind) == ("r1", 15, "ignored")


def test_an_encrypted_summary_is_noted_and_blamed_for_nothing():
    log = rollout("r1", 0, *OPENING, ANSWER, ("compacted", {"message": ""}))
    (chain,), (note,) = read({"a.jsonl": lines(*log)})
    assert (stages(chain), "encrypted" in note.message) == ([("main", "Pier 9")], True)


def test_a_rollout_with_no_reply_is_an_error_or_no_chain():
    failed = rollout("r1", 0, *OPENING, ("event_msg", {"type": "error", "message": "Quota"}))
    chains, (note,) = read({"a.jsonl": lines(*failed), "b.jsonl": lines(*rollout("r2", 0))})
    assert ([chain.error for chain in chains], note.where) == (["Quota"], "session r2")


def test_older_rollouts_and_what_codex_prints():
    header = {"id": "r1", "timestamp": "2030-01-01T10:00:00Z", "instructions": None}
    items = [*OPENING, *LOOK, ANSWER]
    command = {"id": "1", "type": "command_execution", "command": "ls", "aggregated_output": "dock"}
    printed = [
        {"type": "thread.started", "thread_id": "r1"},
        {"type": "turn.started"},
        {"type": "item.started", "item": command},
        {"type": "item.completed", "item": command},
        {"type": "item.completed", "item": {"type": "agent_message", "text": "Pier 9"}},
        {"type": "turn.completed", "usage": {"input_tokens": 9, "output_tokens": 1}},
    ]
    for log in [
        lines(header, {"record_type": "state"}, *items),
        {"session": header, "items": items},
        lines(*printed),
    ]:
        chain = only_chain(log)
        assert (chain.id, [call.output for call in chain.calls]) == ("r1", ["", "Pier 9"])
        assert chain.calls[0].activity[-1].text == "dock"
    assert only_chain(lines(*printed, *printed)) == only_chain(lines(*printed))
    assert only_chain(lines(*printed[:4])).error == "the log ends before its turn does"


HANDOFF = function_call("escalate", {"note": "Pier 9"}, '{"assistant": "writer"}')


def test_items_are_calls_and_a_handoff_names_the_next_agent():
    search = {"type": "web_search_call", "id": "w", "status": "completed", "action": {"q": "ferry"}}
    items = [item("user", ASK), THOUGHT, search, item("assistant", "Over"), *HANDOFF, ANSWER]
    for log in items, lines(*items):
        chain = only_chain(log)
        assert stages(chain) == [("assistant", "Over\n\nPier 9"), ("writer", "Pier 9")]
        assert len(chain.calls) == 2


def test_a_saved_run_names_each_items_agent():
    generated = [
        {"type": "run_item", "raw_item": raw, "agent": {"name": name}}
        for raw, name in zip([*HANDOFF, ANSWER], ["scout", "scout", "writer"], strict=True)
    ]
    state = {
        "$schemaVersion": "1.0",
        "original_input": ASK,
        "generated_items": generated,
        "model_responses": [{"usage": {"input_tokens": 5}}, {"usage": {"input_tokens": 7}}],
    }
    chain = only_chain(state)
    assert (
        stages(chain)
        == stages(only_chain(generated))
        == [("scout", "Pier 9"), ("writer", "Pier 9")]
    )
    assert (chain.task, [call.tokens for call in chain.calls]) == (ASK, [5, 7])


def test_responses_are_one_chain_where_one_follows_another():
    def response(name, previous=None):
        reply = {"object": "response", "id": name, "model": "small", "output": [THOUGHT, ANSWER]}
        return reply | {"previous_response_id": previous, "usage": {"input_tokens": 4}}

    chains, _ = read({"a.jsonl": lines(response("a"), response("b"), response("c", "a"))})
    assert [(c.id, c.usage().tokens, c.calls[-1].output) for c in chains] == [
        ("a", 8, "Pier 9"),
        ("b", 4, "Pier 9"),
    ]


def camel_cased(log):
    return json.loads(re.sub(r"_([a-z])", lambda found: found[1].upper(), json.dumps(log)))


@pytest.mark.parametrize(
    "log", [ADK, camel_cased(ADK), [ADK], ADK["events"], lines(*ADK["events"])]
)
def test_an_adk_sessions_authors_are_its_stages(log):
    chain = only_chain(log)
    assert stages(chain) == [("scout", "Pier 9"), ("writer", "Go to Pier 9")]
    assert (chain.task, [call.tokens for call in chain.calls]) == (ASK, [None, 10, None])
    assert activity(chain.calls[0])[::2] == [
        ("reasoning", None, "Hm"),
        ("tool_result", "map", '{"at": "dock"}'),
    ]


def test_an_adk_compaction_is_a_stage_and_a_last_error_the_chains():
    compaction = {"compaction": {"compacted_content": {"parts": [{"text": "A pier"}]}}}
    ending = [adk_event("user", actions=compaction), adk_event("writer", error_code="QUOTA")]
    chain = only_chain(ADK["events"] + ending)
    assert (stages(chain)[2], chain.error) == (("compaction", "A pier"), "QUOTA")


def test_an_adk_evaluation_keeps_its_verdicts():
    def case(name, status, **fields):
        metric = {"metric_name": "match", "score": 0.5, "eval_status": status}
        verdicts = {"final_eval_status": status, "overall_eval_metric_results": [metric]}
        return {"eval_set_id": "set", "eval_id": name} | verdicts | fields

    turn = {
        "user_content": {"parts": [{"text": ASK}]},
        "final_response": {"parts": [{"text": "Pier 4"}]},
    }
    cases = [
        case("a", 1, session_details=ADK),
        case("b", 2, eval_metric_result_per_invocation=[{"actual_invocation": turn}]),
        case("c", 3, session_details=ADK),
        case("d", 2),
    ]
    result = {"eval_set_result_id": "r", "eval_case_results": cases}
    for log in result, json.dumps(result):
        chains, (companion,) = read({"r.json": log, "s.json": {"eval_set_id": 1, "eval_cases": []}})
        assert [score_chain(c).outcome for c in chains] == ["pass", "fail", "unscored", "error"]
        assert (chains[1].task, stages(chains[1])) == ("set/b", [("agent", "Pier 4")])
        assert companion.kind == "ignored"
