"""MCP's streamable HTTP, with no sessions or streams: each POST gets one JSON reply.

From 2026-07-28 every request names its version in `_meta`. Earlier versions open with `initialize`.
"""

import base64
from collections.abc import Mapping
from typing import Any

from handoff import __version__
from handoff.tracks.calls import Caller, Refusal
from handoff.tracks.mcp_tools import TOOLS
from scoring.values import Json, excerpt, to_json

CURRENT = "2026-07-28"
HANDSHAKE_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26")
VERSIONS = (CURRENT, *HANDSHAKE_VERSIONS)
# The one version that has batches, and the last whose clients send no version header.
_OLDEST = HANDSHAKE_VERSIONS[-1]
MAX_BATCH = 20

PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS = -32700, -32600, -32601, -32602
HEADER_MISMATCH, UNSUPPORTED_VERSION = -32020, -32022

_META = "io.modelcontextprotocol/"
_SERVER = {"name": "handoff-dashboard", "version": __version__}
_ABOUT = {
    "capabilities": {"tools": {}},
    "instructions": (
        "Two graded tracks for agents: orchestration and audit. Call a track's describe tool for "
        "its rules, then its start tool. Every later call takes the run_id and challenge_secret "
        "that start gave. A run counts once it is submitted."
    ),
}
_CACHING = {"ttlMs": 3_600_000, "cacheScope": "public"}

Headers = Mapping[str, str]


class ProtocolError(Exception):
    def __init__(self, status: int, code: int, message: str, data: Json | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.error = {"code": code, "message": message} | ({"data": data} if data else {})

    def reply(self, request_id: str | int | None = None) -> Json:
        known = {} if request_id is None else {"id": request_id}
        return {"jsonrpc": "2.0", **known, "error": self.error}


def unreadable(refusal: Refusal) -> Json:
    code = PARSE_ERROR if refusal.status == 400 else INVALID_REQUEST
    return ProtocolError(refusal.status, code, str(refusal)).reply()


def respond(body: Any, headers: Headers, caller: Caller) -> tuple[int, Json | list[Json] | None]:
    """The HTTP status, and the reply if there is one."""
    if not isinstance(body, list) or headers.get("MCP-Protocol-Version", _OLDEST) != _OLDEST:
        return _answer(body, headers, caller)
    if not 0 < len(body) <= MAX_BATCH:
        return 400, unreadable(Refusal(413, f"A batch holds 1 to {MAX_BATCH} messages."))
    replies = [reply for message in body if (reply := _answer(message, headers, caller)[1])]
    return (200, replies) if replies else (202, None)


def _answer(message: Any, headers: Headers, caller: Caller) -> tuple[int, Json | None]:
    given = message.get("id") if isinstance(message, dict) else None
    request_id = given if type(given) in (str, int) else None
    try:
        if not _is_call(message) or ("id" in message and request_id is None):
            detail = "Expected one JSON-RPC 2.0 request or notification."
            raise ProtocolError(400, INVALID_REQUEST, detail)
        if request_id is None:
            return 202, None
        method, params = message["method"], _object(message, "params")
        serve = _current if _is_current(method, params, headers) else _with_handshake
        return 200, {"jsonrpc": "2.0", "id": request_id, "result": serve(method, params, caller)}
    except ProtocolError as error:
        return error.status, error.reply(request_id)


def _is_call(message: Any) -> bool:
    is_rpc = isinstance(message, dict) and message.get("jsonrpc") == "2.0"
    return is_rpc and isinstance(message.get("method"), str)


def _is_current(method: str, params: Json, headers: Headers) -> bool:
    """Whether the request is of the current version. Raises if it is of none that is served."""
    meta, header = _object(params, "_meta"), headers.get("MCP-Protocol-Version")
    stated = meta.get(f"{_META}protocolVersion")
    if stated is None and method == "initialize":
        return False
    if stated is not None and stated != header:
        raise _mismatch("MCP-Protocol-Version")
    if header is None or header in HANDSHAKE_VERSIONS:
        return False
    if header != CURRENT:
        data = {"supported": VERSIONS, "requested": header}
        raise ProtocolError(400, UNSUPPORTED_VERSION, "Unsupported protocol version", data)
    if stated is None or not isinstance(meta.get(f"{_META}clientCapabilities"), dict):
        detail = f"params._meta needs {_META}protocolVersion and {_META}clientCapabilities."
        raise ProtocolError(400, INVALID_PARAMS, detail)
    if headers.get("Mcp-Method") != method:
        raise _mismatch("Mcp-Method")
    if method == "tools/call" and headers.get("Mcp-Name") not in _as_header(params.get("name")):
        raise _mismatch("Mcp-Name")
    return True


def _current(method: str, params: Json, caller: Caller) -> Json:
    if method == "server/discover":
        result = {"supportedVersions": VERSIONS, **_ABOUT, **_CACHING}
    elif method == "tools/list":
        result = _list_tools() | _CACHING
    elif method == "tools/call":
        result = _call_tool(params, caller)
    else:
        raise ProtocolError(404, METHOD_NOT_FOUND, f"Method not found: {excerpt(method)}")
    return result | {"resultType": "complete", "_meta": {f"{_META}serverInfo": _SERVER}}


def _with_handshake(method: str, params: Json, caller: Caller) -> Json:
    if method == "initialize":
        asked = params.get("protocolVersion")
        version = asked if asked in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[0]
        return {"protocolVersion": version, "serverInfo": _SERVER, **_ABOUT}
    if method == "ping":
        return {}
    if method == "tools/list":
        return _list_tools()
    if method == "tools/call":
        return _call_tool(params, caller)
    # Not 404, which tells these clients that their session has ended.
    raise ProtocolError(200, METHOD_NOT_FOUND, f"Method not found: {excerpt(method)}")


def _list_tools() -> Json:
    return {
        "tools": [
            {"name": name, "description": tool.description, "inputSchema": tool.schema}
            for name, tool in TOOLS.items()
        ]
    }


def _call_tool(params: Json, caller: Caller) -> Json:
    """A refusal is a result, not a protocol error, so that the model sees it and can mend it."""
    name = params.get("name")
    if not isinstance(name, str) or name not in TOOLS:
        raise ProtocolError(200, INVALID_PARAMS, f"Unknown tool: {excerpt(str(name))}")
    try:
        reply, refused = TOOLS[name].run(_object(params, "arguments"), caller), False
    except Refusal as refusal:
        reply, refused = refusal.as_json(), True
    content = [{"type": "text", "text": to_json(reply)}]
    return {"content": content, "structuredContent": reply, "isError": refused}


def _object(parent: Json, name: str) -> Json:
    value = parent.get(name)
    if value is not None and not isinstance(value, dict):
        raise ProtocolError(400, INVALID_PARAMS, f"{name} must be an object.")
    return value or {}


def _as_header(value: Any) -> tuple[str, str]:
    """The two ways in which a header may carry the value."""
    return str(value), f"=?base64?{base64.b64encode(str(value).encode()).decode()}?="


def _mismatch(header: str) -> ProtocolError:
    detail = f"The {header} header is missing or differs from the body."
    return ProtocolError(400, HEADER_MISMATCH, detail)
