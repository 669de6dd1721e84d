"""MCP on the wire. test_clients.py has the official client."""

import json

import pytest
from jsonschema import Draft202012Validator

from tests.live.floor import META, ok, post, rpc

pytestmark = pytest.mark.django_db
DESCRIBE = {"name": "audit_describe"}
FUTURE = META | {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}


def message(method, **fields):
    return {"jsonrpc": "2.0", "id": 1, "method": method} | fields


def test_every_tool_has_a_valid_schema(client):
    tools = ok(rpc(client, "tools/list", {}))["result"]["tools"]
    assert len(tools) == 16
    for tool in tools:
        Draft202012Validator.check_schema(tool["inputSchema"])
        assert set(tool["inputSchema"]["required"]) <= tool["inputSchema"]["properties"].keys()


@pytest.mark.parametrize(
    ("method", "params", "headers", "status", "code"),
    [
        ("tools/list", {}, {"mcp_protocol_version": None}, 400, -32020),
        ("tools/list", {}, {"mcp_method": "ping"}, 400, -32020),
        ("tools/call", DESCRIBE, {"mcp_name": "audit_start"}, 400, -32020),
        ("tools/list", {"_meta": FUTURE}, {"mcp_protocol_version": "2099-01-01"}, 400, -32022),
        ("tools/list", {"_meta": {}}, {}, 400, -32602),
        ("tools/call", DESCRIBE | {"arguments": []}, {}, 400, -32602),
        ("tools/call", {"name": "rob"}, {}, 200, -32602),
        ("prompts/list", {}, {}, 404, -32601),
    ],
)
def test_a_faulty_request_gets_the_protocols_error(client, method, params, headers, status, code):
    response = rpc(client, method, params, **headers)
    reply = response.json()
    assert (response.status_code, reply["id"], reply["error"]["code"]) == (status, 7, code)


def test_a_name_may_come_in_base64(client):
    reply = ok(rpc(client, "tools/call", DESCRIBE, mcp_name="=?base64?YXVkaXRfZGVzY3JpYmU=?="))
    assert json.loads(reply["result"]["content"][0]["text"])["track"] == "audit"


def test_a_refusal_is_a_result_that_the_model_can_read(client):
    reply = ok(rpc(client, "tools/call", {"name": "audit_start", "arguments": {}}))["result"]
    assert reply["isError"]
    assert reply["structuredContent"] == {"status": 400, "detail": "agent_name: missing"}


@pytest.mark.parametrize(
    ("asked", "agreed"), [("2025-03-26", "2025-03-26"), ("2024-11-05", "2025-11-25")]
)
def test_the_handshake_agrees_on_a_version(client, asked, agreed):
    reply = ok(post(client, "mcp", message("initialize", params={"protocolVersion": asked})))
    assert reply["result"]["protocolVersion"] == agreed


def test_notifications_batches_streams_and_noise(client):
    notice = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    accepted = post(client, "mcp", notice)
    assert (accepted.status_code, accepted.content) == (202, b"")
    pong = {"jsonrpc": "2.0", "id": 1, "result": {}}
    assert ok(post(client, "mcp", [notice, message("ping")])) == [pong]
    assert post(client, "mcp", [message("ping")] * 21).status_code == 400
    assert (client.get("/mcp").status_code, client.delete("/mcp").status_code) == (405, 405)
    assert client.post("/mcp", "{", "application/json").json()["error"]["code"] == -32700
    assert post(client, "mcp", message("ping", id=None)).json()["error"]["code"] == -32600
