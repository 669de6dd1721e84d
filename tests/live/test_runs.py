"""What holds for a run on either track: its secret, deadline, limits and single submission."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection
from django.db.models import F
from django.test import Client

from examples.agents.channels import run_of
from handoff.models.live import LiveRun
from handoff.tracks import runs
from tests.chains import table_rows
from tests.live.floor import ok, post, recent, start, stored, submission

pytestmark = pytest.mark.django_db
both_tracks = pytest.mark.parametrize("track", ["orchestration", "audit"])


def let_pass(**time):
    span = timedelta(**time)
    LiveRun.objects.update(started=F("started") - span, deadline=F("deadline") - span)


@both_tracks
def test_a_run_counts_once_and_only_with_its_secret(client, track):
    body = submission(start(client, track))
    assert post(client, track, body | {"challenge_secret": "é" * 32}).status_code == 403
    assert post(client, track, body | {"run_id": "unknown"}).status_code == 404
    assert post(client, track, body | {"challenge_secret": None}).status_code == 400
    assert stored() == 0
    assert post(client, track, body).status_code == 200
    assert post(client, track, body).status_code == 409
    assert post(client, track, body | {"challenge_secret": "wrong"}).status_code == 403
    assert (stored(), len(recent(client, track))) == (1, 1)


@pytest.mark.parametrize(
    ("track", "fields", "seconds"),
    [
        ("orchestration", {}, 300),
        ("orchestration", {"counterfactual": True}, 600),
        ("audit", {}, 3600),
    ],
)
def test_a_submission_is_late_only_after_its_deadline(client, track, fields, seconds):
    early, late = (start(client, track, **fields) for _ in range(2))
    assert early["deadline_seconds"] == seconds
    let_pass(seconds=seconds - 100)
    assert ok(post(client, track, submission(early)))["latency_ms"] >= (seconds - 100) * 1000
    let_pass(seconds=101)
    assert post(client, track, submission(late)).status_code == 410
    assert post(client, track, submission(early)).status_code == 409
    assert stored() == 1


def test_an_abandoned_run_is_removed_a_day_after_its_deadline(client):
    abandoned = start(client)
    ok(post(client, "orchestration", submission(start(client))))
    let_pass(hours=25)
    fresh = start(client)
    assert [run.id for run in LiveRun.objects.all()] == [fresh["run_id"]]
    assert post(client, "orchestration", submission(abandoned)).status_code == 404
    assert stored() == 1


@both_tracks
def test_a_dry_run_is_graded_and_leaves_no_trace(client, track):
    opening = start(client, track, dry_run=True)
    receipt = ok(post(client, track, submission(opening)))
    assert (receipt["dry_run"], receipt["page"], bool(receipt["checks"])) == (True, None, True)
    assert (stored(), recent(client, track)) == (0, [])
    assert post(client, track, submission(opening)).status_code == 409
    assert post(client, track, {"action": "download"} | run_of(opening)).status_code == 404


@both_tracks
def test_the_secret_is_stored_nowhere(client, track):
    opening = start(client, track)
    ok(post(client, track, submission(opening)))
    with connection.cursor() as cursor:
        tables = connection.introspection.table_names(cursor)
        dump = ""
        for table in tables:
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            dump += repr(cursor.fetchall())
    assert opening["run_id"] in dump
    assert opening["challenge_secret"] not in dump


@both_tracks
@pytest.mark.django_db(transaction=True)
def test_of_racing_submissions_exactly_one_counts(client, track, monkeypatch):
    """All have read the open run before any writes, which is the worst order."""
    body, everyone, timing = submission(start(client, track)), Barrier(3), runs.timing
    monkeypatch.setattr(runs, "timing", lambda *args: (everyone.wait(60), timing(*args))[1])

    def submit(_):
        try:
            return post(Client(), track, body).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(submit, range(3))) == [200, 409, 409]
    assert [row["chains"] for row in table_rows(track)] == [1]


@pytest.mark.django_db(transaction=True)
def test_simultaneous_calls_each_spend_a_step(client):
    call = {"action": "call", "tool": "get_policy"} | run_of(start(client, "audit"))

    def steps_left(_):
        try:
            return ok(post(Client(), "audit", call))["steps_left"]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(steps_left, range(4))) == [56, 57, 58, 59]


def test_starts_are_limited_by_address_and_hour(client, settings):
    settings.LIVE_STARTS_PER_HOUR = 2
    opening, _ = start(client), start(client, "audit", dry_run=True)
    let_pass(minutes=2)
    body = {"action": "start", "agent_name": "eager"}
    refused = post(client, "audit", body)
    assert refused.status_code == 429
    assert 0 < int(refused["Retry-After"]) <= 58 * 60
    assert post(client, "orchestration", submission(opening)).status_code == 200
    assert post(client, "audit", body, REMOTE_ADDR="127.0.0.2").status_code == 200
    let_pass(minutes=58)
    assert post(client, "audit", body).status_code == 200
    settings.LIVE_STARTS_PER_HOUR = 0
    assert post(client, "audit", body).status_code == 503


@pytest.mark.parametrize(
    ("content", "status", "words"),
    [
        pytest.param(b"", 400, "not JSON", id="empty"),
        pytest.param(b"\xff\xff\xff", 400, "not JSON", id="binary"),
        pytest.param(b"[]", 400, "body: expected an object", id="array"),
        pytest.param(b'{"action": "fly"}', 400, "one of start, act, submit", id="action"),
        pytest.param(b'{"action": "start"}', 400, "agent_name: missing", id="no name"),
        pytest.param(b"[" * 100_000, 400, "nested deeper", id="deep"),
        pytest.param(b" " * 2**20 + b"{}", 413, "over the limit", id="large"),
    ],
)
def test_a_bad_body_is_told_its_fault(client, content, status, words):
    response = client.post("/orchestration", content, "application/json")
    assert (response.status_code, words in response.json()["detail"]) == (status, True)


@pytest.mark.parametrize(
    ("track", "field", "value"),
    [
        ("orchestration", "agent_name", "x" * 121),
        ("orchestration", "dry_run", "false"),
        ("orchestration", "level", "D"),
        ("orchestration", "soul", "mine"),
        ("orchestration", "soul", {"substrate": {"name": []}}),
        ("audit", "seed", -1),
    ],
)
def test_a_bad_start_names_the_field_and_opens_nothing(client, track, field, value):
    response = post(client, track, {"action": "start", "agent_name": "a", field: value})
    assert (response.status_code, response.json()["detail"][: len(field)]) == (400, field)
    assert not LiveRun.objects.exists()


@pytest.mark.parametrize(
    ("track", "fields"),
    [
        ("orchestration", {"trace": None}),
        ("orchestration", {"trace": [{"decision": {}}]}),
        ("orchestration", {"goal_summary": "x" * 5001}),
        ("orchestration", {"action": "act"}),
        ("audit", {"summary": 5}),
        ("audit", {"action": "call", "tool": "rob"}),
        ("audit", {"action": "call", "tool": "query_ledger", "limit": 5}),
        ("audit", {"action": "call", "tool": "recompute", "arguments": {"expression": "1/0"}}),
    ],
)
def test_a_malformed_call_leaves_the_run_usable(client, track, fields):
    body = submission(start(client, track))
    assert post(client, track, body | fields).status_code == 400
    receipt = ok(post(client, track, body))
    assert receipt["passed"] if track == "orchestration" else receipt["steps"] == 1


def test_a_run_that_has_grown_too_large_can_still_be_submitted(client):
    opening = start(client, "orchestration", level="B")
    token = opening["event"]["event_token"]
    act = {"action": "act", "event_token": token, "decision": "Plan", "moves": []}
    act |= run_of(opening) | {"evidence": ["x" * 5000] * 100}
    token = ok(post(client, "orchestration", act))["event"]["event_token"]
    assert post(client, "orchestration", act | {"event_token": token}).status_code == 413
    receipt = ok(post(client, "orchestration", {"action": "submit"} | run_of(opening)))
    assert (receipt["passed"], stored()) == (False, 1)


@both_tracks
def test_odd_characters_are_stored_on_either_database(client, track):
    opening = start(client, track, agent_name="a\0b\ud800 予算")
    assert post(client, track, submission(opening) | {"run_id": "\0"}).status_code == 404
    name = ok(post(client, track, submission(opening)))["agent_name"]
    assert name.endswith(" 予算")
    assert [run["agent_name"] for run in recent(client, track)] == [name]


@pytest.mark.parametrize("route", ["orchestration", "audit", "mcp"])
def test_a_foreign_page_is_refused_and_a_script_needs_no_csrf_token(route):
    client = Client(enforce_csrf_checks=True)
    body = json.dumps({"action": "start", "agent_name": "a", "jsonrpc": "2.0", "method": "ping"})
    foreign = client.post(f"/{route}", body, "text/plain", headers={"Origin": "https://a.example"})
    assert (foreign.status_code, LiveRun.objects.count()) == (403, 0)
    assert client.post(f"/{route}", body, "application/json").status_code in (200, 202)
