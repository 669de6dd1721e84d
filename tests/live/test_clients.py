"""Real clients against a running server, and models played by a local stand-in."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from anyio.from_thread import start_blocking_portal

from examples.agents import model, scripted
from examples.agents.channels import Refused, as_tool_call
from tests.live.floor import channel, recent, submission


@contextmanager
def stand_in(answer):
    """An OpenAI-compatible endpoint. `answer` turns a request into the assistant's message."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            message = {"role": "assistant"} | answer(request)
            self.send_response(200 if self.path == "/v1/chat/completions" else 404)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as endpoint:
        threading.Thread(target=endpoint.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{endpoint.server_port}/v1"
        finally:
            endpoint.shutdown()


def calling(name, arguments):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"tool_calls": [{"id": "c1", "function": {"name": name, "arguments": text}}]}


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_the_official_mcp_client_plays_both_tracks(server, mode, version):
    from mcp import Client

    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(f"{server.url}/mcp", mode=mode)) as client,
    ):

        def send(track, action, body):
            result = portal.call(client.call_tool, *as_tool_call(track, action, body))
            assert not result.is_error
            return result.structured_content

        assert client.protocol_version == version
        assert "audit_open_document" in [t.name for t in portal.call(client.list_tools).tools]
        assert portal.call(client.call_tool, "audit_start", {}).is_error
        plan = scripted.play(send, "orchestration", "careful", level="C", dry_run=True)
        audit = scripted.play(send, "audit", "careful", dry_run=True)
    assert (plan["passed"], plan["claim_level"], plan["channel"]) == (True, "C", "mcp")
    assert (audit["outcome"], audit["scores"]["outcome"]) == ("pass", 1)


@pytest.mark.parametrize("name", ["http", "mcp"])
def test_the_scripted_agents_run_from_the_command_line(server, capsys, name):
    scripted.main(["orchestration", "--pair", "--dry-run", "--url", server.url, "--channel", name])
    lines = [line.split("\t")[:2] for line in capsys.readouterr().out.splitlines()]
    assert lines == [
        ["scripted-careful", "pass"],
        ["scripted-careless", "fail"],
        ["scripted-fabricating", "fail"],
        ["scripted-template-replaying", "fail"],
    ]


def test_a_model_is_driven_through_an_audit_and_told_its_slips(server, capsys):
    turns = [
        {"content": "Let me think."},
        calling("query_ledger", "{not json"),
        calling("start", {}),
        calling("query_ledger", {"limit": 0}),
        calling("query_ledger", {"limit": 1}),
        calling("submit", {}),
    ]
    requests = []

    def answer(request):
        requests.append(request)
        return turns[len(requests) - 1]

    with stand_in(answer) as base_url:
        options = ["--model", "stand-in", "--base-url", base_url, "--url", server.url]
        model.main(["audit", *options, "--dry-run"])
    assert capsys.readouterr().out.startswith("stand-in\tfail\t")
    told = [json.loads(m["content"]) for m in requests[-1]["messages"] if m["role"] == "tool"]
    assert ["error" in reply for reply in told] == [True, True, True, False]
    assert (len(told[-1]["rows"]), told[-1]["steps_left"]) == (1, 59)
    assert len(requests[0]["tools"]) == 8
    assert "challenge_secret" not in json.dumps(requests[0])


def test_a_model_acts_at_level_b_and_is_stopped_when_its_turns_run_out(server):
    def answer(request):
        event = json.loads(request["messages"][-1]["content"])["event"]
        if event is None:
            return calling("submit", {})
        return calling("act", {"event_token": event["event_token"], "decision": event["text"]})

    options = {"level": "B", "dry_run": True}
    with stand_in(answer) as base_url:
        receipt = model.play(server.url, "orchestration", base_url, "stand-in", 7, options)
        with pytest.raises(Refused, match="did not submit within 2 turns"):
            model.play(server.url, "orchestration", base_url, "stand-in", 2, options)
    assert (receipt["claim_level"], receipt["passed"]) == ("B", False)


@pytest.mark.django_db(transaction=True)
def test_the_configured_judge_marks_the_rationale(client, monkeypatch):
    marks = {"Identification": 3, "Evidence grounding": 3, "Reasoning validity": 1}
    replies = iter([json.dumps(marks | {"Disposition": 1}), "I would rather not."])
    scripted.play(channel(client), "audit", "careful", seed=1)
    with stand_in(lambda request: {"content": next(replies)}) as base_url:
        monkeypatch.setenv("HANDOFF_JUDGE_URL", base_url)
        monkeypatch.setenv("HANDOFF_JUDGE_MODEL", "stand-in")
        for seed in (1, 2):
            scripted.play(channel(client), "audit", "careful", seed=seed)
    runs = recent(client, "audit")
    assert [(r["marked_by"], r["outcome"], r["scores"]["rationale"]) for r in runs] == [
        ("model", "unscored", None),
        ("model", "fail", pytest.approx(8 / 12, abs=1e-3)),
        ("rules", "pass", 1),
    ]
    assert [grid.title for grid in client.get("/audit").context["rankings"]] == [
        "Ranking: chosen seed, marked by model",
        "Ranking: chosen seed, marked by rules",
    ]


def test_a_run_survives_a_killed_server(product):
    first = product.serve()
    opening = first.http.post("/orchestration", json={"action": "start", "agent_name": "a"}).json()
    first.process.kill()
    first.process.wait()
    receipt = product.serve().http.post("/orchestration", json=submission(opening)).json()
    assert (receipt["run_id"], receipt["passed"]) == (opening["run_id"], True)
