"""Small invented logs of the agent frameworks and tracing tools."""

import json

from tests.readers.formats.logs import said

ASK = "Where is the ferry?"


def at(second):
    return f"2030-01-01T10:{second // 60:02}:{second % 60:02}Z"


def stages(chain):
    return [(stage.label, stage.speaker.output) for stage in chain.stages()]


def claude_line(second, role, content, agent=None, reply=None, **fields):
    message = said(role, content)
    if role == "assistant":
        usage = {"input_tokens": 3, "cache_read_input_tokens": 7, "output_tokens": second}
        model = "small" if agent else "large"
        message |= {"id": reply or f"{agent}{second}", "model": model, "usage": usage}
    return {
        "type": role,
        "sessionId": "s1",
        "uuid": f"{agent}{second}",
        "parentUuid": None,
        "isSidechain": bool(agent),
        "agentId": agent,
        "timestamp": at(second),
        "message": message,
    } | fields


def claude_task(call, prompt):
    brief = {"subagent_type": "scout", "description": "Look", "prompt": prompt}
    return [{"type": "tool_use", "id": call, "name": "Task", "input": brief}]


def claude_answer(second, call, agent, text):
    outcome = {"agentId": agent, "content": [{"type": "text", "text": text}], "totalTokens": 9}
    result = [{"type": "tool_result", "tool_use_id": call, "content": text}]
    return claude_line(second, "user", result, toolUseResult=outcome)


CLAUDE_MAIN = [
    {"type": "summary", "summary": "Ferry", "leafUuid": "x"},
    claude_line(0, "user", "<command-name>/clear</command-name>"),
    claude_line(1, "user", ASK),
    claude_line(2, "assistant", [{"type": "text", "text": "Asking"}], reply="r"),
    claude_line(3, "assistant", claude_task("t", "Find the pier"), reply="r"),
    claude_answer(6, "t", "a1", "Pier 9"),
    claude_line(7, "assistant", "It is Pier 9"),
    claude_line(10, "user", "Summary: a pier", isCompactSummary=True),
    claude_line(11, "assistant", "Some pier"),
]
CLAUDE_SCOUT = [
    claude_line(4, "user", "Find the pier", "a1"),
    claude_line(5, "assistant", "Pier 9", "a1"),
]


def item(role, text):
    kind = "output_text" if role == "assistant" else "input_text"
    return said(role, [{"type": kind, "text": text}], type="message")


def function_call(name, arguments, output):
    return [
        {
            "type": "function_call",
            "call_id": name,
            "name": name,
            "arguments": json.dumps(arguments),
        },
        {"type": "function_call_output", "call_id": name, "output": output},
    ]


THOUGHT = {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm"}]}


def token_count(total, last=10):
    info = {
        "total_token_usage": {"total_tokens": total},
        "last_token_usage": {
            "input_tokens": last - 1,
            "cached_input_tokens": 4,
            "output_tokens": 1,
        },
    }
    return "event_msg", {"type": "token_count", "info": info}


def rollout(name, start, *entries, model="large", **meta):
    """Each entry is an item, or a line's type and payload."""
    entries = [("session_meta", {"id": name} | meta), ("turn_context", {"model": model}), *entries]
    typed = (entry if isinstance(entry, tuple) else ("response_item", entry) for entry in entries)
    return [
        {"timestamp": at(start + n * (1 if meta else 10)), "type": kind, "payload": payload}
        for n, (kind, payload) in enumerate(typed)
    ]


def adk_event(author, *parts, **fields):
    content = {"role": "user" if author == "user" else "model", "parts": list(parts)}
    return {"invocation_id": "i", "author": author, "content": content, "actions": {}} | fields


ADK_USAGE = {"prompt_token_count": 7, "candidates_token_count": 2, "thoughts_token_count": 1}
ADK = {
    "id": "s1",
    "app_name": "desk",
    "events": [
        adk_event("user", {"text": ASK}),
        adk_event("scout", {"text": "Hm", "thought": True}, {"function_call": {"name": "map"}}),
        adk_event("scout", {"function_response": {"name": "map", "response": {"at": "dock"}}}),
        adk_event("scout", {"text": "Pier"}, partial=True, usage_metadata=ADK_USAGE),
        adk_event("scout", {"text": "Pier 9"}, usage_metadata=ADK_USAGE, model_version="small"),
        adk_event("writer", {"text": "Go to Pier 9"}, logprobs_result=None),
    ],
}


def observation(name, kind, second, parent=None, trace="t1", **fields):
    return {
        "id": f"{trace}{name}{second}",
        "traceId": trace,
        "type": kind,
        "name": name,
        "startTime": at(second),
        "parentObservationId": parent and f"{trace}{parent}",
    } | fields


def generation(second, parent, output, name="OpenAI-generation", **fields):
    usage = {"input": 5, "input_cached_tokens": 3, "output": 2, "total": 10}
    call = {"model": "small", "input": [said("user", ASK)], "output": output, "usageDetails": usage}
    return observation(name, "GENERATION", second, parent, **call | fields)


OBSERVATIONS = [
    generation(4, "writer3", "Go to Pier 9"),
    observation("writer", "SPAN", 3, "relay0"),
    generation(2, "scout1", said("assistant", "Pier 9")),
    observation("scout", "AGENT", 1, "relay0"),
    observation("relay", "SPAN", 0),
]
TRACE = {"id": "t1", "name": "relay", "timestamp": at(0), "htmlPath": "/t1", "input": ASK}


def run(name, kind, second, parent=None, **fields):
    return {
        "id": name,
        "name": name,
        "run_type": kind,
        "trace_id": "relay",
        "parent_run_id": parent,
        "start_time": at(second),
        "inputs": {},
    } | fields


def llm_run(second, parent, text):
    def message(kind, **kwargs):
        return {"lc": 1, "type": "constructor", "id": ["langchain", kind], "kwargs": kwargs}

    reply = message("AIMessage", content=text, usage_metadata={"input_tokens": 10})
    return run("ChatSmall", "llm", second, parent) | {
        "id": f"call{second}",
        "inputs": {"messages": [[message("HumanMessage", content=ASK)]]},
        "outputs": {"generations": [[{"text": text, "message": reply}, {"text": "Pier 4"}]]},
        "extra": {"metadata": {"ls_model_name": "small"}},
        "end_time": at(second + 1),
    }


RUNS = [
    run("relay", "chain", 0, total_tokens=20),
    run("scout", "chain", 1, "relay"),
    run("RunnableSequence", "chain", 2, "scout"),
    llm_run(3, "RunnableSequence", "Pier 9"),
    run("writer", "chain", 5, "relay"),
    llm_run(6, "writer", "Go to Pier 9"),
]


def crew_task(second, agent, task, output=None):
    entry = {"timestamp": at(second).replace("T", " ")[:-1], "task_name": None, "task": task}
    started = entry | {"agent": agent, "status": "started"}
    return [started, started | {"status": "completed", "output": output}] if output else [started]


CREW_LOG = [*crew_task(0, "scout\n", ASK, "Pier 9"), *crew_task(1, "writer", "Say", "Go to Pier 9")]


def harness_sample(doc, reply="It is 9", **fields):
    return {
        "doc_id": doc,
        "doc": {},
        "target": "9",
        "arguments": {"gen_args_0": {"arg_0": ASK, "arg_1": {"until": []}}},
        "resps": [[reply]],
        "filtered_resps": ["9"],
        "filter": "none",
        "exact_match": 1.0,
    } | fields


def harness_results(model, **fields):
    totals = {"results": {}, "configs": {"piers": {}}, "versions": {}, "n-shot": {"piers": 0}}
    return totals | {"config": {"model_args": f"pretrained={model},dtype=half"}} | fields
