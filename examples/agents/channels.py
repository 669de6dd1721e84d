"""The two ways to reach a track, with the standard library alone.

A channel is `send(track, action, body) -> reply`. It raises Refused where the server says no.
"""

import json
import os
from collections.abc import Callable
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

Json = dict[str, Any]
Send = Callable[[str, str, Json], Json]
MCP_VERSION = "2026-07-28"


class Refused(Exception):
    """The call changed nothing, and the message says why."""


def over_http(url: str) -> Send:
    def send(track: str, action: str, body: Json) -> Json:
        return post(f"{url}/{track}", {"action": action, **body}, os.getenv("HANDOFF_TOKEN"))

    return send


def over_mcp(url: str) -> Send:
    def send(track: str, action: str, body: Json) -> Json:
        return call_tool(url, *as_tool_call(track, action, body))

    return send


CHANNELS = {"http": over_http, "mcp": over_mcp}


def as_tool_call(track: str, action: str, body: Json) -> tuple[str, Json]:
    """Over MCP each action is a tool, and so is each of the audit's own tools."""
    if action != "call":
        return f"{track}_{action}", body
    return f"{track}_{body['tool']}", run_of(body) | body["arguments"]


def run_of(opening: Json) -> Json:
    return {name: opening[name] for name in ("run_id", "challenge_secret")}


def call_tool(url: str, name: str, arguments: Json) -> Json:
    result = mcp_request(url, "tools/call", {"name": name, "arguments": arguments})
    if result["isError"]:
        raise Refused(result["structuredContent"]["detail"])
    return result["structuredContent"]


def mcp_request(url: str, method: str, params: Json) -> Json:
    meta = {
        "io.modelcontextprotocol/protocolVersion": MCP_VERSION,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    headers = {
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": MCP_VERSION,
        "Mcp-Method": method,
    } | ({"Mcp-Name": params["name"]} if "name" in params else {})
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params | {"_meta": meta}}
    return post(f"{url}/mcp", message, os.getenv("HANDOFF_TOKEN"), headers)["result"]


def post(url: str, body: Json, token: str | None, headers: Json | None = None) -> Json:
    headers = {"Content-Type": "application/json", **(headers or {})}
    request = Request(url, json.dumps(body).encode(), headers)
    if token:
        request.add_unredirected_header("Authorization", f"Bearer {token}")
    try:
        with urlopen(request, timeout=600) as response:
            return json.load(response)
    except HTTPError as error:
        detail = error.read(500).decode(errors="replace")
        raise Refused(f"{url} answered HTTP {error.code}: {detail}") from None
