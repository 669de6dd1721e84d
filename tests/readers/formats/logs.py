"""Small invented logs of each format, and a way to read them."""

import io
import json
import struct
import zlib
from zipfile import ZipFile

import zstandard

from handoff.readers import reading
from handoff.readers.results import Problem, Reading
from handoff.readers.sources import from_bytes


def read(files):
    """The chains and problems of an upload, given as {path: bytes or JSON value}."""
    return split(
        from_bytes(path, data if isinstance(data, bytes) else json.dumps(data).encode())
        for path, data in files.items()
    )


def split(sources):
    items = list(reading.read(sources))
    chains = [item.chain for item in items if isinstance(item, Reading)]
    return chains, [item for item in items if isinstance(item, Problem)]


def only_chain(log, path="log.json"):
    (chain,), problems = read({path: log})
    assert [problem for problem in problems if problem.is_refusal] == []
    return chain


def lines(*values):
    return "\n".join(map(json.dumps, values)).encode()


def activity(call):
    return [(item.kind, item.name, item.text) for item in call.activity]


def said(role, content, **fields):
    return {"role": role, "content": content, **fields}


def begin(name, kind, parent=None):
    return {"event": "span_begin", "id": name, "name": name, "type": kind, "parent_id": parent}


def model_event(span, reply, history=(), usage=(10, 2), **fields):
    output = {
        "choices": [{"message": said("assistant", reply)}],
        "usage": {"input_tokens": usage[0], "output_tokens": usage[1]},
    }
    event = {"event": "model", "span_id": span, "model": "small", "input": list(history)}
    return event | {"output": output} | fields


def sample(name=1, **fields):
    """A lead hands over to a scout, which looks something up; then a judge grades."""
    pool = [said("user", "attachment://q"), said("assistant", "Ask the scout"), said("user", "Go")]
    events = [
        begin("react", "solver"),
        begin("lead", "agent", "react"),
        model_event("lead", "Ask the scout", input_refs=[[0, 1]]),
        begin("transfer", "tool", "lead"),
        begin("scout", "agent", "transfer"),
        model_event("scout", "Pier 9", input_refs=[[0, 2]]),
        {"event": "tool", "span_id": "scout", "id": "t", "function": "map", "result": "dock"},
        model_event("lead", "At PIER 90", input_refs=[[0, 3]]),
        begin("judge", "scorer"),
        begin("helper", "agent", "judge"),
        model_event("helper", "GRADE: C", usage=(100, 5)),
    ]
    return {
        "id": name,
        "epoch": 2,
        "target": "pier 9",
        "events": events,
        "events_data": {"messages": pool},
        "attachments": {"q": "Where is the ferry?"},
        "output": {"completion": "At PIER 90"},
        "scores": {"includes": {"value": "C"}},
    } | fields


def inspect_log(*samples, **fields):
    scorers = [{"name": n, "metrics": [{"name": "inspect_ai/accuracy"}]} for n in ("includes", "n")]
    spec = {"task": "ferry", "model": "small", "run_id": "r", "scorers": scorers}
    return {
        "status": "success",
        "eval": spec | {"task_args": {"words": 20}},
        "plan": {"steps": [{"solver": "react"}]},
        "samples": list(samples),
    } | fields


def zipped(members, zstd=False, stated_size=None):
    """With `zstd`, each member is two zstandard frames under method 93."""
    buffer, patches = io.BytesIO(), []
    with ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            raw = data if isinstance(data, bytes) else json.dumps(data).encode()
            frames = zstandard.compress(raw[:9]) + zstandard.compress(raw[9:])
            archive.writestr(name, frames if zstd else raw)
            patches.append(raw)
        start = archive.start_dir
    content = bytearray(buffer.getvalue())
    for name, raw in zip(members, patches if zstd else [], strict=zstd):
        struct.pack_into("<H", content, start + 10, 93)
        struct.pack_into("<I", content, start + 16, zlib.crc32(raw))
        struct.pack_into("<I", content, start + 24, stated_size or len(raw))
        start += 46 + len(name)
    return bytes(content)


def eval_file(*samples, **options):
    members = {f"samples/{i}_epoch_1.json": item for i, item in enumerate(samples)}
    header = inspect_log()
    return zipped({"_journal/start.json": header, **members, "header.json": header}, **options)


def span(name, parent, start, attributes, trace="t1", **fields):
    return {
        "traceId": trace,
        "spanId": name,
        "parentSpanId": parent,
        "name": name,
        "startTimeUnixNano": str(2**60 + start),
        "attributes": [
            {"key": key, "value": {"intValue" if isinstance(v, int) else "stringValue": str(v)}}
            for key, v in attributes.items()
        ],
    } | fields


def export(*spans):
    resource = {"attributes": [{"key": "service.name", "value": {"stringValue": "desk"}}]}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": list(spans)}]}]}


def agent_span(name):
    return {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name}


def chat_span(reply, sent="Where is the ferry?", count=10):
    def messages(role, text):
        return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])

    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "small",
        "gen_ai.usage.input_tokens": count,
        "gen_ai.input.messages": messages("user", sent),
        "gen_ai.output.messages": messages("assistant", reply),
    }


def step(text, count=10, refs=None, **fields):
    observation = {"results": [{"content": "done", "subagent_trajectory_ref": refs}]}
    metrics = {"prompt_tokens": count, "completion_tokens": 1}
    return {
        "source": "agent",
        "message": text,
        "metrics": metrics,
        "observation": observation,
    } | fields


def trajectory(agent, *steps, **fields):
    return {
        "schema_version": "ATIF-v1.7",
        "agent": {"name": agent, "version": "2", "model_name": "small"},
        "steps": [{"source": "user", "message": f"Task of {agent}"}, *steps],
    } | fields


def result_row(output="Pier 9", assertions=(), **fields):
    components = [{"pass": passed, "assertion": assertion} for assertion, passed in assertions]
    return {
        "provider": {"id": "small"},
        "prompt": {"raw": "Where is the ferry?", "label": "terse"},
        "vars": {"boat": "ferry"},
        "response": {"output": output, "tokenUsage": {"total": 12, "cached": 12}},
        "success": all(passed for _, passed in assertions),
        "gradingResult": {"componentResults": components, "tokensUsed": {"total": 70}},
    } | fields


CONVERSATION = [
    said("system", "Be brief"),
    said("user", "Where is the ferry?"),
    said(
        "assistant", None, tool_calls=[{"id": "c", "function": {"name": "map", "arguments": "{}"}}]
    ),
    said("tool", "dock", tool_call_id="c", name="map"),
    said("assistant", "Pier 9"),
    said("user", "Thanks"),
]


def tau_row(**fields):
    return {"task_id": 3, "trial": 0, "reward": 1.0, "info": {}, "traj": CONVERSATION} | fields


def tau2_log(*changes):
    run = {
        "task_id": "3",
        "termination_reason": "user_stop",
        "reward_info": {"reward": 0.0, "reward_breakdown": {"DB": 0.0, "COMMUNICATE": 1.0}},
        "messages": [
            said("assistant", "Welcome", cost=0.0),
            said("user", "Where is the ferry?", usage={"prompt_tokens": 7, "completion_tokens": 1}),
            said("assistant", None, tool_calls=[{"id": "c", "name": "map", "arguments": {"a": 1}}]),
            said("tool", "dock", id="c"),
        ],
    }
    info = {"agent_info": {"llm": "small"}, "environment_info": {"domain_name": "port"}}
    return {"info": info, "simulations": [run | change for change in changes]}


def blamed_run(**fields):
    roles = ["human", "Lead (thought)", "Lead (-> Scout)", "Scout", "ComputerTerminal"]
    return {
        "question": "Where is the ferry?",
        "history": [said(role, "text") for role in roles],
        "is_corrected": False,
        "mistake_agent": "scout",
        "mistake_step": "3",
        "mistake_reason": "Read the wrong sign",
    } | fields
