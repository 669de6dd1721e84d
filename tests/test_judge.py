"""The judge, against a local stand-in for an OpenAI-compatible endpoint."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from handoff.judge import client as judge
from handoff.models import ScoringRun
from tests.chains import chain, rescore, store, table_rows

pytestmark = pytest.mark.django_db
DATED = {"name": "day", "rule": {"type": "judge", "question": "Does it name a day?"}}
KEY = "key-of-the-operator"


@pytest.fixture
def endpoint(monkeypatch):
    """It passes a text that says Friday. `statuses` are answered first; `reply` overrides."""
    state = SimpleNamespace(requests=[], statuses=[], reply=None)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.requests.append((self.path, self.headers["Authorization"], body))
            verdict = "PASS" if "Friday" in body["messages"][0]["content"] else "FAIL"
            text = state.reply or f"I looked for a day.\nVERDICT: {verdict}"
            self.send_response(state.statuses.pop(0) if state.statuses else 200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": text}}]}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        for name, value in {"URL": url, "MODEL": "stand-in", "KEY": KEY}.items():
            monkeypatch.setenv(f"HANDOFF_JUDGE_{name}", value)
        monkeypatch.setattr(judge, "FIRST_WAIT_SECONDS", 0)
        store([chain("a"), chain("b", passes=False)])
        yield state
        server.shutdown()


def counts():
    [row] = table_rows()
    return row["passed"], row["scored"], row["unscored"], row["model_labelled"]


def details(client):
    query = {"rows": "checks", "format": "json"}
    exported = client.get("/api/v1/experiments/relay/export/", query).getvalue()
    return [row["detail"] for row in json.loads(exported)["rows"]]


def test_downloads_of_its_verdicts_are_marked(client, endpoint):
    store([chain("a", "template"), chain("b", "template")])
    rescore([DATED])
    pages = [f"/experiments/relay/{page}" for page in ("", "compare/", "compare/tasks/")]
    offered = [formats for page in pages for _, formats in client.get(page).context["downloads"]]
    routes = [f"/api/v1/experiments/relay/{name}/?format=" for name in ("table", "compare")]
    links = [href for formats in offered for _, href in formats]
    links += [route + form for route in routes for form in ("csv", "md", "latex")]
    assert len(links) == 21
    assert [href for href in links if "model-labelled" not in client.get(href).text.lower()] == []


def test_verdicts_are_model_labelled_with_their_reasoning_and_replies_are_reused(client, endpoint):
    job = rescore([DATED])
    rescore()
    assert counts() == (1, 2, 0, 2)
    assert [(path, key, body["model"]) for path, key, body in endpoint.requests] == [
        ("/v1/chat/completions", f"Bearer {KEY}", "stand-in")
    ] * 2
    assert details(client)[0].startswith("I looked for a day.")
    assert ScoringRun.objects.get(jobs=job).judge == "stand-in"
    assert "model-labelled" in client.get("/experiments/relay/").text


def test_429_and_5xx_are_retried(endpoint):
    endpoint.statuses = [429, 500, 503]
    rescore([DATED])
    assert (counts(), len(endpoint.requests)) == ((1, 2, 0, 2), 5)


@pytest.mark.parametrize(("status", "calls"), [(401, 2), (302, 2), (500, 2 * judge.ATTEMPTS)])
def test_a_fault_leaves_the_check_unscored(client, endpoint, status, calls):
    endpoint.statuses = [status] * 20
    rescore([DATED])
    assert (counts(), len(endpoint.requests)) == ((0, 0, 2, 0), calls)
    assert f"HTTP {status}" in details(client)[0]


def test_an_unreadable_reply_is_unscored_and_never_shows_the_key(client, endpoint):
    endpoint.reply = f"Who knows? {KEY}"
    rescore([DATED])
    assert counts() == (0, 0, 2, 0)
    assert details(client)[0] == "the judge's reply has no single verdict: “Who knows? [masked]”"


@pytest.mark.parametrize(("limit", "calls_after_two_runs"), [("RUN_CALLS", 2), ("DAY_CALLS", 1)])
def test_calls_are_bounded(endpoint, monkeypatch, limit, calls_after_two_runs):
    monkeypatch.setenv(f"HANDOFF_JUDGE_{limit}", "1")
    rescore([DATED])
    assert counts() == (1, 1, 1, 1)
    rescore()
    assert len(endpoint.requests) == calls_after_two_runs


def test_a_preview_spends_no_call(client, endpoint):
    query = "name=day&type=judge&rule.question=Dated?&action=preview"
    page = client.get(f"/experiments/relay/checks/edit/?{query}").text
    assert "2 of the chains tried would be sent" in page
    assert endpoint.requests == []


def test_a_file_cannot_name_the_endpoint(endpoint, monkeypatch):
    url = judge.Endpoint.from_environment().url
    monkeypatch.delenv("HANDOFF_JUDGE_URL")
    store([chain(checks=[{"rule": DATED["rule"] | {"url": url}}])], "other")
    assert (table_rows("other")[0]["unscored"], endpoint.requests) == (1, [])
