"""OpenTelemetry traces and ATIF trajectories."""

from tests.readers.formats.logs import (
    activity,
    agent_span,
    chat_span,
    export,
    lines,
    only_chain,
    read,
    span,
    step,
    trajectory,
)


def test_only_the_innermost_model_span_counts_in_order_of_start():
    first = export(
        span("inner", "outer", 3, {"gen_ai.request.model": "small"}),
        span("late", "scout", 6, chat_span("Pier 9", "Look", 5)),
        span("scout", "tool", 5, agent_span("scout")),
    )
    second = export(
        span("tool", "outer", 4, {"gen_ai.operation.name": "execute_tool"}),
        span("outer", "lead", 2, chat_span("Ask the scout")),
        span("lead", "absent", 1, agent_span("lead") | {"gen_ai.usage.input_tokens": 15}),
    )
    chain = only_chain(lines(first, second, first))
    assert [(call.stage, call.input, call.output, call.tokens) for call in chain.calls] == [
        ("lead", "Where is the ferry?", "Ask the scout", 10),
        ("scout", "Look", "Pier 9", 5),
    ]
    assert (chain.task, chain.condition) == ("Where is the ferry?", "desk")


def test_openinference_keys_spell_out_messages_and_a_tool_span_answers_its_call():
    asked = "llm.output_messages.0.message.tool_calls.0.tool_call.function"
    model = {
        "openinference.span.kind": "LLM",
        "llm.input_messages.10.message.content": "second",
        "llm.input_messages.2.message.contents.0.message_content.type": "text",
        "llm.input_messages.2.message.contents.0.message_content.text": "first",
        f"{asked}.name": "map",
        f"{asked}.arguments": "{}",
    }
    tool = {"openinference.span.kind": "TOOL", "tool.name": "map", "output.value": "dock"}
    (call,) = only_chain(export(span("a", None, 1, model), span("b", None, 2, tool))).calls
    assert (call.input, call.tokens) == ("[user]\nfirst\n\n[user]\nsecond", None)
    assert activity(call) == [("tool_call", "map", "{}"), ("tool_result", "map", "dock")]


def test_messages_may_be_span_events():
    def event(name, key, text):
        return {"name": name, "attributes": [{"key": key, "value": {"stringValue": text}}]}

    events = [event("gen_ai.user.message", "content", "Q"), event("gen_ai.choice", "message", "A")]
    log = export(span("a", None, 1, {"gen_ai.operation.name": "chat"}, events=events))
    assert [(call.input, call.output) for call in only_chain(log).calls] == [("Q", "A")]


def test_a_retry_is_the_calls_error_and_a_failed_root_the_chains():
    failed = {"status": {"code": "STATUS_CODE_ERROR", "message": "boom"}}
    calls = [span("a", "r", 1, chat_span(""), **failed), span("b", "r", 2, chat_span("A"))]
    retried = only_chain(export(span("r", None, 0, {}), *calls))
    assert (retried.error, [call.error for call in retried.calls]) == (None, ["boom", None])
    assert only_chain(export(span("r", None, 0, {}, **failed), *calls)).error == "boom"


def test_a_cycle_of_parents_loses_only_its_trace():
    cycle = [span("a", "b", 1, chat_span("A")), span("b", "a", 2, {})]
    others = [span("c", None, 1, chat_span("A"), "t2"), span("d", None, 1, {}, "t3")]
    chains, problems = read({"log.json": export(*cycle, *others)})
    assert [chain.id for chain in chains] == ["t2"]
    assert list(map(str, problems)) == [
        "log.json: trace t1: the parents of span b form a cycle",
        "log.json: 1 of 3 traces hold no model call",
    ]


def test_subagents_and_continuations_join_their_root_and_are_counted_once():
    root = trajectory(
        "lead",
        step("Ask", refs=[{"trajectory_path": "a.json"}]),
        continued_trajectory_ref="/logs/b.json",
        final_metrics={"total_prompt_tokens": 30, "total_completion_tokens": 2},
    )
    rest = trajectory("lead", step("Ask", is_copied_context=True), step("Done", 40))
    files = {
        "r/a.json": trajectory("scout", step("Pier 9", 20)),
        "r/b.json": rest,
        "r/c.json": root,
    }
    (chain,), problems = read(files)
    assert [(call.stage, call.output) for call in chain.calls] == [
        ("lead", "Ask"),
        ("scout", "Pier 9"),
        ("lead", "Done"),
    ]
    assert (chain.usage().tokens, chain.condition, problems) == (73, "lead 2", [])


def test_totals_above_the_steps_stand():
    log = trajectory("lead", step("A"), final_metrics={"total_prompt_tokens": 50})
    assert only_chain(log).usage().tokens == 50


def test_a_dispatch_is_no_model_call_and_an_embedded_subagent_has_its_own_input():
    child = trajectory("scout", step("Pier 9"), trajectory_id="s")
    dispatch = step("", refs=[{"trajectory_id": "s"}], llm_call_count=0)
    chain = only_chain(trajectory("lead", dispatch, subagent_trajectories=[child]))
    assert [(call.stage, call.written_by, call.input) for call in chain.calls] == [
        ("lead", "tool", "Task of lead"),
        ("scout", "model", "Task of scout"),
    ]


def test_a_file_outside_the_upload_is_noted_and_not_opened(tmp_path):
    outside = tmp_path / "scout.json"
    outside.write_bytes(lines(trajectory("scout", step("Pier 9"))))
    log = trajectory("lead", step("Ask", refs=[{"trajectory_path": str(outside)}]))
    (chain,), (note,) = read({"log.json": log})
    assert (len(chain.calls), note.kind) == (1, "note")
    assert "is not in the upload" in note.message


def test_files_that_continue_each_other_give_one_chain_and_a_note():
    first = trajectory("lead", step("1"), continued_trajectory_ref="b.json")
    second = trajectory("lead", step("2"), continued_trajectory_ref="a.json")
    (chain,), (note,) = read({"a.json": first, "b.json": second})
    assert [call.output for call in chain.calls] == ["1", "2"]
    assert note.message == "a.json is referred to again; it is read once"
