import pytest

from tests.readers.formats.logs import CONVERSATION, activity, lines, only_chain, read, said

ANTHROPIC = {
    "system": "Be brief",
    "messages": [
        said("user", [{"type": "text", "text": "Where is the ferry?"}]),
        said("assistant", [{"type": "tool_use", "id": "c", "name": "map", "input": {}}]),
        said("user", [{"type": "tool_result", "tool_use_id": "c", "content": "dock"}]),
        *CONVERSATION[4:],
    ],
}
LANGCHAIN = [
    {"type": "system", "data": {"type": "system", "content": "Be brief"}},
    {"type": "human", "content": "Where is the ferry?"},
    {
        "type": "ai",
        "content": "",
        "tool_calls": [{"id": "c", "name": "map", "args": {}}],
        "additional_kwargs": {"tool_calls": CONVERSATION[2]["tool_calls"]},
    },
    {"type": "tool", "content": "dock", "tool_call_id": "c"},
    {"type": "ai", "content": "Pier 9"},
    {"type": "human", "content": "Thanks"},
]
AUTOGEN = [
    {"type": "SystemMessage", "content": "Be brief"},
    {"type": "TextMessage", "source": "user", "content": "Where is the ferry?"},
    {"type": "AssistantMessage", "content": [{"id": "c", "name": "map", "arguments": "{}"}]},
    {"type": "FunctionExecutionResultMessage", "content": [{"call_id": "c", "content": "dock"}]},
    {"type": "TextMessage", "source": "assistant", "content": "Pier 9"},
    {"type": "UserMessage", "source": "user", "content": "Thanks"},
]
TEAM = {"agent_states": {"a": {"message_buffer": AUTOGEN}, "boss": {"message_thread": AUTOGEN}}}


@pytest.mark.parametrize(
    "log", [CONVERSATION, lines(*CONVERSATION), ANTHROPIC, LANGCHAIN, AUTOGEN, TEAM]
)
def test_every_dialect_gives_the_same_transcript(log):
    chain = only_chain(log)
    assert [(call.stage, call.written_by, call.input, call.output) for call in chain.calls] == [
        ("assistant", "model", "[system]\nBe brief\n\n[user]\nWhere is the ferry?", ""),
        ("assistant", "model", None, "Pier 9"),
        ("user", "user", None, "Thanks"),
    ]
    assert activity(chain.calls[0]) == [("tool_call", "map", "{}"), ("tool_result", "map", "dock")]
    assert (chain.task, chain.usage().tokens) == ("Where is the ferry?", None)


def test_thinking_and_images_are_not_the_answer():
    blocks = [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Pier 9"}]
    image = {"type": "image_url", "image_url": {"url": "data:AAAA"}}
    (call,) = only_chain([said("user", [image]), said("assistant", blocks)]).calls
    assert (call.input, call.output) == ("[image_url]", "Pier 9")
    assert activity(call) == [("reasoning", None, "Hm")]


def test_named_users_are_agents_in_a_group_chat_but_not_beside_a_plain_assistant():
    others = [said("user", "B", name="Scout"), said("user", "C", name="Computer_terminal")]
    group = only_chain([said("assistant", "A", name="Lead"), *others])
    assert [call.written_by for call in group.calls] == ["model", "model", "tool"]
    assert [c.stage for c in only_chain([*others, said("assistant", "A")]).calls] == ["assistant"]


def test_a_message_that_the_framework_inserted_is_no_model_call():
    inserted = {"type": "ai", "content": "Back", "response_metadata": {"__is_handoff_back": True}}
    assert [call.written_by for call in only_chain([inserted]).calls] == ["tool"]


def test_each_line_is_a_conversation_and_a_bad_one_is_named():
    good = {"model": "small", "messages": CONVERSATION}
    chains, (problem,) = read({"chats.jsonl": lines(good, {"messages": [7]}, CONVERSATION)})
    assert [(c.id, c.model) for c in chains] == [("chats line 1", "small"), ("chats line 3", None)]
    assert str(problem) == "chats.jsonl: line 2: messages[0]: expected an object, found 7"


@pytest.mark.parametrize(
    "log",
    [
        {"messages": CONVERSATION, "is_correct": True},
        [said("assistant", "A", run_id=1), said("assistant", "B", run_id=2)],
        [said("planner", "A")],
    ],
)
def test_an_experiments_own_records_are_left_for_a_mapping(log):
    assert [problem.kind for problem in read({"log.json": log})[1]] == ["unknown"]
