"""The judge's client, against a local stand-in for an OpenAI-compatible endpoint."""

import hashlib
import json
import threading
import time
from dataclasses import replace
from datetime import timedelta
from email.utils import formatdate
from importlib import import_module
from pathlib import Path

import pytest
from django.apps import apps
from django.utils import timezone

from handoff.judge import client as judge
from handoff.judge.completions import Busy, seconds_in
from handoff.judge.endpoint import Endpoint
from handoff.judge.ledger import Ledger
from handoff.models import JudgeCaller, JudgeReply, ScoringRun
from handoff.store.judge import StoredLedger
from scoring.rules.asking import Question
from scoring.rules.base import Undecidable
from scoring.values import to_json
from tests.chains import chain, rescore, store, table_rows
from tests.judge.judged import DATED, KEY, counts, details, error, notes, says

pytestmark = pytest.mark.django_db
UNSUPPORTED = {
    "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
    "temperature": "Unsupported value: 'temperature' does not support 0 with this model.",
}


@pytest.fixture(autouse=True)
def two_chains(db):
    store([chain("a"), chain("b", passes=False)])


def fields(request):
    return {name: request[name] for name in request.keys() - {"messages", "response_format"}}


def test_verdicts_are_model_labelled_with_their_reasoning_and_replies_are_reused(client, endpoint):
    job = rescore([DATED])
    rescore()
    assert counts() == (1, 2, 0, 2)
    assert (endpoint.path, endpoint.authorization) == ("/v1/chat/completions", f"Bearer {KEY}")
    sent = {"model": "stand-in", "temperature": 0, "max_tokens": 4096}
    assert list(map(fields, endpoint.requests)) == [sent, sent]
    assert details()[0].startswith("I looked for a day.")
    assert ScoringRun.objects.get(jobs=job).judge == "stand-in"
    assert "model-labelled" in client.get("/experiments/relay/").text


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


def test_a_structured_verdict_is_asked_for_and_its_reason_is_the_evidence(endpoint):
    reply = json.dumps({"reason": "It ends in VERDICT: PASS, but has no day.", "verdict": "FAIL"})
    endpoint.first = [says(reply), says([{"type": "text", "text": f"```json\n{reply}\n```"}])]
    rescore([DATED])
    asked = endpoint.requests[0]["response_format"]["json_schema"]
    assert (asked["strict"], asked["schema"]["required"]) == (True, ["reason", "verdict"])
    assert counts() == (0, 2, 0, 2)
    assert details() == ["It ends in VERDICT: PASS, but has no day."] * 2


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (says("VERDICT: PASS, although", "length"), "the judge's reply was cut off"),
        (says(None, "length"), "the judge's reply was cut off"),
        (says(" \n"), "the judge's reply was empty"),
        (says(None, refusal="I can't help with that."), "the judge refused"),
        (says("VERDICT: PASS", "content_filter"), "the judge refused"),
        (says("I'm sorry, I can't grade this."), "the judge's reply has no single verdict"),
        (says('{"reason": "Hard to say.", "verdict": null}'), "the judge's reply has no single"),
        (
            says(f"Who knows? {KEY}"),
            "the judge's reply has no single verdict: “Who knows? [masked]”",
        ),
        ((200, ["unheard of"], {}), "the judge's endpoint sent no chat completion"),
    ],
)
def test_what_is_no_verdict_is_unscored_and_asked_again(endpoint, answer, reason):
    endpoint.first = [answer]
    rescore([DATED])
    assert counts() == (0, 1, 1, 1)
    assert details()[0].startswith(reason)
    rescore()
    assert (counts(), len(endpoint.requests)) == ((1, 2, 0, 2), 3)


@pytest.mark.parametrize(
    ("stored", "calls"),
    [("A day.\n**VERDICT: PASS**\n", 0), ("", 2), ("I cannot.", 2), ("VERDICT: PASS, yet the", 2)],
)
def test_of_the_replies_that_a_release_stored_only_whole_verdicts_are_used(endpoint, stored, calls):
    rescore([DATED])
    JudgeReply.objects.all().delete()
    while endpoint.requests:
        messages = endpoint.requests.pop()["messages"]
        body = {"temperature": 0, "max_tokens": 1024, "model": "stand-in", "messages": messages}
        request = f"{endpoint.url}/chat/completions\n{to_json(body)}"
        JudgeReply.objects.create(pk=hashlib.sha256(request.encode()).hexdigest(), text=stored)
    [path] = Path(apps.get_app_config("handoff").path).glob("migrations/*_unanswered_chains.py")
    import_module(f"handoff.migrations.{path.stem}").forget_broken_replies(apps, None)
    rescore()
    assert (counts()[1], len(endpoint.requests)) == (2, calls)


def test_a_stored_reply_that_cannot_be_read_is_replaced(endpoint):
    rescore([DATED])
    JudgeReply.objects.update(text="VERDICT: PASS\nVERDICT: FAIL")
    rescore()
    assert (counts(), len(endpoint.requests)) == ((1, 2, 0, 2), 4)


def test_a_reasoning_model_works_with_the_default_settings(endpoint, monkeypatch):
    monkeypatch.setenv("HANDOFF_JUDGE_RUN_CALLS", "2")
    endpoint.answer = lambda body: next(
        (error(400, said) for name, said in UNSUPPORTED.items() if name in body), None
    )
    rescore([DATED])
    rescore()
    assert (counts(), len(endpoint.requests)) == ((1, 2, 0, 2), 4)
    assert fields(endpoint.requests[-1]) == {"model": "stand-in", "max_completion_tokens": 16384}
    assert "response_format" in endpoint.requests[-1]


@pytest.mark.parametrize("field", ["response_format", "max_tokens", "temperature"])
def test_a_field_that_is_rejected_without_a_word_is_left_out(endpoint, field):
    endpoint.answer = lambda body: field in body and error(422)
    rescore([DATED])
    assert counts() == (1, 2, 0, 2)


def test_a_text_that_is_rejected_changes_no_setting_for_the_others(endpoint):
    endpoint.answer = lambda body: "Friday" in str(body) and error(400, "over the context size")
    rescore([DATED])
    assert details()[0] == "the judge's endpoint answered HTTP 400: the text is too long for it"
    assert (counts(), endpoint.requests[-1]["temperature"]) == ((0, 1, 1, 1), 0)


def test_the_operators_options_are_sent_as_they_are(endpoint, monkeypatch):
    options = {"max_completion_tokens": 9, "grammar": "root ::= .*"}
    monkeypatch.setenv("HANDOFF_JUDGE_OPTIONS", json.dumps(options | {"temperature": None}))
    endpoint.first = [error(400, "max_completion_tokens is too small")]
    rescore([DATED])
    assert counts() == (0, 1, 1, 1)
    assert endpoint.requests[1].keys() == {"model", "messages", *options}


def test_429_and_5xx_are_retried(endpoint):
    endpoint.first = [error(429), error(500), error(503)]
    rescore([DATED])
    assert (counts(), len(endpoint.requests)) == ((1, 2, 0, 2), 5)


def test_the_next_call_waits_for_retry_after(endpoint):
    endpoint.first = [error(429, **{"Retry-After": "0.3"})]
    rescore([DATED])
    assert endpoint.times[1] - endpoint.times[0] >= 0.3


def test_retry_after_may_be_long_or_a_date(endpoint):
    assert seconds_in(formatdate(time.time() + 90, usegmt=True)) == pytest.approx(90, abs=5)
    odd = ("120", "Sun, 06 Nov 1994 08:49:37 GMT", "soon", "", "-5", "nan")
    assert list(map(seconds_in, odd)) == [120, 0, 0, 0, 0, 0]
    waiting = judge.Judge(Ledger())
    waiting._hold_back(Busy("HTTP 429", 600), attempt=1)
    assert waiting._note(True) == "the judge is busy, and is asked again in 600 s"


def test_a_wait_past_the_runs_limit_is_a_fault_and_is_not_cut_short(endpoint):
    endpoint.answer = lambda _body: error(429, **{"Retry-After": "86400"})
    rescore([DATED])
    assert (counts(), len(endpoint.requests)) == ((0, 0, 2, 0), 2)
    assert details()[0].endswith("asks for a longer wait than this run may take")


@pytest.mark.parametrize(("status", "calls"), [(401, 3), (302, 3), (500, 3 * judge.ATTEMPTS)])
def test_an_endpoint_that_is_down_is_not_tried_for_every_chain(endpoint, status, calls):
    store(notes(20), "many")
    endpoint.answer = lambda _body: error(status, KEY)
    rescore([DATED], "many")
    assert (counts("many"), len(endpoint.requests)) == ((0, 0, 20, 0), calls)
    assert all(f"HTTP {status}" in detail and KEY not in detail for detail in details("many"))


def test_calls_go_out_together_within_the_limit(endpoint, monkeypatch):
    monkeypatch.setenv("HANDOFF_JUDGE_PARALLEL", "3")
    store(notes(7), "many")
    together, flying, most = threading.Barrier(3, timeout=20), [], []

    def answer(_body):
        flying.append(1)
        most.append(len(flying))
        together.wait()
        flying.pop()

    endpoint.first, endpoint.answer = [says("VERDICT: PASS")], answer
    rescore([DATED], "many")
    assert (counts("many"), max(most)) == ((4, 7, 0, 7), 3)


def test_the_limit_is_shared_by_all_who_ask_one_endpoint(endpoint, monkeypatch):
    at, first, second = Endpoint.from_environment(), StoredLedger(1), StoredLedger(2)
    assert (first.share(at, 0), second.share(at, 0)) == (4, 0)
    assert (first.share(at, 3), second.share(at, 0)) == (2, 1)
    assert (first.share(at, 2), second.share(at, 1)) == (2, 2)
    assert StoredLedger(3).share(replace(at, url="http://127.0.0.1/other"), 0) == 4
    first.leave()
    assert second.share(at, 2) == 4
    JudgeCaller.objects.update(seen=timezone.now() - timedelta(minutes=1))
    assert first.share(at, 0) == 4


def test_a_batch_waits_for_its_turn_and_a_person_goes_first(endpoint, monkeypatch):
    monkeypatch.setenv("HANDOFF_JUDGE_PARALLEL", "1")
    monkeypatch.setattr(judge, "_TICK_SECONDS", 0.01)
    at, batch, seen = Endpoint.from_environment(), StoredLedger(1), []
    question = Question("Friday?", str, "")
    batch.share(at, 0)
    with pytest.raises(Undecidable, match="busy with other jobs"):
        judge.Judge(StoredLedger(), patience=0)(question)

    def report(note):
        seen.append((note, len(endpoint.requests), batch.share(at, 0)))

    assert list(judge.Judge(StoredLedger()).ask([question], report)) == []
    assert seen[0] == ("the judge is busy with other jobs", 0, 0)
    assert (len(endpoint.requests), batch.share(at, 0)) == (1, 1)


def test_a_reason_under_another_name_is_shown_as_text(endpoint):
    endpoint.first = [says(json.dumps({"explanation": "It says “Friday”.", "verdict": "pass"}))]
    rescore([DATED])
    assert details()[0] == "It says “Friday”."


@pytest.mark.parametrize(("limit", "calls_after_two_runs"), [("RUN_CALLS", 2), ("DAY_CALLS", 1)])
def test_calls_are_bounded(endpoint, monkeypatch, limit, calls_after_two_runs):
    monkeypatch.setenv(f"HANDOFF_JUDGE_{limit}", "1")
    rescore([DATED])
    assert counts() == (1, 1, 1, 1)
    rescore()
    assert len(endpoint.requests) == calls_after_two_runs


def test_a_file_cannot_name_the_endpoint(endpoint, monkeypatch):
    monkeypatch.delenv("HANDOFF_JUDGE_URL")
    store([chain(checks=[{"rule": DATED["rule"] | {"url": endpoint.url}}])], "other")
    assert (table_rows("other")[0]["unscored"], endpoint.requests) == (1, [])
