"""What a model hands on through a tool is its own text, and what a tool returns is not."""

import json

import pytest

from scoring.overrides import Override
from scoring.score import score_chain
from tests.readers.formats import logs
from tests.readers.formats.logs import activity, export, only_chain, read, said, span

PIER = [Override("pier", {"type": "contains", "value": "Pier 9"}, carried=True)]
ASKED = said("user", "Where is the ferry?")


def calling(tool, arguments, text=None, **fields):
    call = {"id": tool, "function": {"name": tool, "arguments": json.dumps(arguments)}}
    return said("assistant", text, tool_calls=[call], **fields)


def outputs(chain):
    return [(call.stage, call.output) for call in chain.calls]


@pytest.mark.parametrize(
    ("tool", "arguments", "result", "output"),
    [
        ("submit", {"answer": "Pier 9"}, "ok", "Pier 9"),
        ("final_result", {"pier": 9, "note": "a\nb"}, "ok", "pier: 9\nnote: a\nb"),
        ("transfer_to_writer", {"note": "Pier 9"}, "ok", "Pier 9"),
        ("transfer_to_agent", {"agent_name": "writer"}, "ok", ""),
        ("Task", {"description": "Write", "prompt": "Pier 9"}, "ok", "Pier 9"),
        ("escalate", {"why": "Pier 9"}, '{"assistant": "writer"}', "Pier 9"),
        ("Berth", {"at": "Pier 9"}, "Returning structured response: at='Pier 9'", "Pier 9"),
        ("give", {"answer": "Pier 9"}, "Pier 9", "Pier 9"),
        ("Berth", {"at": "Pier 9"}, None, "Pier 9"),
        ("search", {"query": "Pier 9"}, "nothing", ""),
    ],
)
def test_an_argument_is_the_output_only_where_it_is_handed_on(tool, arguments, result, output):
    answered = [] if result is None else [said("tool", result, tool_call_id=tool)]
    log = [ASKED, calling(tool, arguments, name="scout"), *answered]
    chain = only_chain([*log, said("assistant", "Done", name="writer")])
    assert outputs(chain) == [("scout", output), ("writer", "Done")]
    assert activity(chain.calls[0])[0] == ("tool_call", tool, json.dumps(arguments))


@pytest.mark.parametrize(("text", "output"), [("Found", "Found\n\nPier 9"), ("Pier 9!", "Pier 9!")])
def test_an_answer_follows_the_prose_beside_it_once(text, output):
    assert only_chain([calling("submit", {"answer": "Pier 9"}, text)]).calls[0].output == output


def test_a_transfer_without_a_word_hands_on_what_the_agent_had():
    log = [said("user", "Book Pier 9"), calling("transfer_to_clerk", {}, name="lead")]
    lead, _ = only_chain([*log, said("assistant", "Booked", name="clerk")]).calls
    assert (lead.output, lead.handoff) == ("", "Book Pier 9")


@pytest.mark.parametrize(("text", "output"), [("Done", "Done\n\nPier 9"), ("Pier 9.", "Pier 9.")])
def test_an_answer_outlasts_the_sign_off_after_it(text, output):
    answered = [calling("final_answer", {"at": "Pier 9"}), said("tool", "ok")]
    assert only_chain([*answered, said("assistant", text)]).stages()[0].speaker.output == output


def test_every_reader_takes_a_submitted_answer():
    reply = calling("submit", {"answer": "Pier 9"})
    event = logs.model_event(None, "", output={"choices": [{"message": reply}]})
    traced = logs.chat_span("") | {"gen_ai.output.messages": json.dumps([reply])}
    for log in [
        logs.inspect_log(logs.sample(events=[event])),
        export(span("a", None, 1, traced)),
        logs.trajectory("lead", logs.step("", tool_calls=reply["tool_calls"])),
        [logs.tau_row(traj=[reply])],
    ]:
        assert only_chain(log).calls[-1].output == "Pier 9"


def test_an_agent_called_as_a_tool_of_any_name_is_handed_its_argument():
    asking = json.dumps([calling("writer", {"request": "Say Pier 9"})])
    tool = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.call.result": "Said"}
    log = export(
        span("a", None, 1, logs.chat_span("") | {"gen_ai.output.messages": asking}),
        span("t", None, 2, tool),
        span("w", "t", 3, logs.agent_span("writer")),
        span("b", "w", 4, logs.chat_span("Said", "Say Pier 9")),
    )
    assert outputs(only_chain(log)) == [("model", "Say Pier 9"), ("writer", "Said")]


HIT = {"type": "web_search_result", "title": "Pier 9", "url": "u", "encrypted_content": "QUJD"}
ANTHROPIC_SEARCH = [
    {"type": "server_tool_use", "id": "s", "name": "search", "input": "ferry"},
    {"type": "web_search_tool_result", "tool_use_id": "s", "content": [HIT]},
]
INSPECT_SEARCH = [
    {"type": "tool_use", "id": "s", "name": "search", "arguments": "ferry", "result": "Pier 9 u"}
]


@pytest.mark.parametrize("search", [ANTHROPIC_SEARCH, INSPECT_SEARCH])
def test_a_providers_own_tool_is_shown_and_is_not_the_models_text(search):
    content = [*search, {"type": "text", "text": "No idea"}]
    event = logs.model_event(None, content)
    for log in [ASKED, said("assistant", content)], logs.inspect_log(logs.sample(events=[event])):
        (call,) = only_chain(log).calls
        assert call.output == "No idea"
        assert activity(call) == [
            ("tool_call", "search", "ferry"),
            ("tool_result", "search", "Pier 9 u"),
        ]


def test_the_first_of_two_choices_is_the_output():
    choices = {f"llm.output_messages.{n}.message.content": f"Pier {n}" for n in (4, 9)}
    chain = only_chain(export(span("a", None, 1, {"openinference.span.kind": "LLM"} | choices)))
    assert outputs(chain) == [("model", "Pier 4")]


@pytest.mark.parametrize(
    ("lossy", "reason"),
    [
        (span("a", None, 1, logs.chat_span("No"), droppedAttributesCount=3), "exporter dropped"),
        (span("a", None, 1, {"gen_ai.operation.name": "chat"}), "reply was not recorded"),
    ],
)
def test_a_trace_that_lost_text_is_unscored_and_says_why(lossy, reason):
    (chain,), (note,) = read({"log.json": export(lossy)})
    assert (score_chain(chain, PIER).outcome, note.kind) == ("unscored", "note")
    assert reason in note.message


def test_streamed_chunks_are_one_reply():
    def chunk(text, name):
        return {"type": "AIMessageChunk", "content": text, "id": name}

    chain = only_chain([ASKED, chunk("Pi", "a"), chunk("er 9", "a"), chunk("Bye", "b")])
    assert [call.output for call in chain.calls] == ["Pier 9", "Bye"]


@pytest.mark.parametrize(
    ("name", "outcome", "texts"),
    [
        ("inspect-submit.eval", "fail", [True, False]),
        ("otel-dropped-attributes.json", "unscored", None),
        ("otel-two-choices.json", "fail", [False]),
        ("anthropic-server-tool.json", "fail", [False]),
        ("openai-agents-input-list.json", "pass", [False, True]),
        ("langchain-chunk.json", "pass", [True, False]),
    ],
)
def test_the_shared_samples(shared, name, outcome, texts):
    chain = only_chain((shared / "samples/logs" / name).read_bytes(), name)
    assert score_chain(chain, PIER).outcome == outcome
    assert texts in (None, ["Pier 9" in stage.speaker.output for stage in chain.stages()])
