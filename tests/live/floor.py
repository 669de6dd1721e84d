"""Channels to the tracks through Django's test client, and runs that are ready to submit."""

import json

from examples.agents import orchestration_agents
from examples.agents.channels import as_tool_call, run_of
from handoff.models import Chain

META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


def post(client, track, body, **options):
    return client.post(f"/{track}", json.dumps(body), "application/json", **options)


def ok(response):
    assert response.status_code == 200, response.content
    return response.json()


def rpc(client, method, params, **headers):
    """A request of MCP's current version. A header given as None is left out."""
    usual = {"mcp_protocol_version": "2026-07-28", "mcp_method": method}
    headers = usual | {"mcp_name": params.get("name")} | headers
    body = {"jsonrpc": "2.0", "id": 7, "method": method, "params": {"_meta": META} | params}
    return post(client, "mcp", body, headers={k: v for k, v in headers.items() if v is not None})


def channel(client, name="http"):
    def over_http(track, action, body):
        return ok(post(client, track, {"action": action} | body))

    def over_mcp(track, action, body):
        tool, arguments = as_tool_call(track, action, body)
        result = ok(rpc(client, "tools/call", {"name": tool, "arguments": arguments}))["result"]
        assert not result["isError"], result
        return result["structuredContent"]

    return {"http": over_http, "mcp": over_mcp}[name]


def start(client, track="orchestration", **fields):
    return ok(post(client, track, {"action": "start", "agent_name": "tester"} | fields))


def submission(opening):
    """A body that ends the run: a careful trace at level A, or an audit that flags nothing."""
    plan = orchestration_agents.careful(opening, None) if "scenario" in opening else {}
    return {"action": "submit"} | run_of(opening) | plan


def recent(client, track="orchestration"):
    return ok(client.get(f"/{track}", headers={"Accept": "application/json"}))["recent"]


def stored():
    return Chain.objects.count()
