"""The judge against a real llama.cpp server. Only `make test-judge` collects this file.

The model is too small to judge well, so these test the exchange and not its opinions.
"""

import json
import socket
import subprocess
from contextlib import suppress

import httpx
import pytest

from handoff.models import JudgeReply
from tests.chains import rescore, store
from tests.judge.gguf_model import convert
from tests.judge.judged import DATED, KEY, counts, details, notes
from tests.processes import wait_for

pytestmark = pytest.mark.django_db
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    convert(MODEL, model := tmp_path_factory.mktemp("llama") / "model.gguf")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --api-key {KEY} -c 512 --parallel 2 --threads 1"

    def is_ready():
        assert server.poll() is None
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success

    with subprocess.Popen(["llama-server", "--model", model, *options.split()]) as server:
        try:
            wait_for(is_ready)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


@pytest.fixture(autouse=True)
def judge(llama, monkeypatch):
    for name, value in {"URL": llama, "MODEL": MODEL, "KEY": KEY, "TIMEOUT": "600"}.items():
        monkeypatch.setenv(f"HANDOFF_JUDGE_{name}", value)
    store(notes(3))


def test_the_default_settings_give_structured_verdicts():
    rescore([DATED])
    reasons = [
        " ".join(json.loads(each.text)["reason"].split()) for each in JudgeReply.objects.all()
    ]
    # So small a model may ramble to the end of its context.
    whole = [detail for detail in details() if "cut off at its token limit" not in detail]
    assert sorted(whole) == sorted(reasons)
    assert counts()[1] == counts()[3] == len(reasons) > 0


def test_a_grammar_gives_verdict_lines(monkeypatch):
    grammar = 'root ::= "VERDICT: " ("PASS" | "FAIL")'
    monkeypatch.setenv("HANDOFF_JUDGE_OPTIONS", json.dumps({"grammar": grammar}))
    rescore([DATED])
    assert counts()[1:] == (3, 0, 3)


def test_a_reply_that_is_cut_off_is_no_verdict(monkeypatch):
    grammar = 'root ::= "VERDICT: PASS, " [a-z ]{400}'
    monkeypatch.setenv("HANDOFF_JUDGE_OPTIONS", json.dumps({"grammar": grammar, "max_tokens": 20}))
    rescore([DATED])
    assert (counts(), JudgeReply.objects.count()) == ((0, 0, 3, 0), 0)
    assert "cut off" in details()[0]


def test_a_text_beyond_the_context_says_so():
    store([{"condition": "c", "calls": [{"output": "word " * 3_000}]}], "long")
    rescore([DATED], "long")
    assert details("long") == [
        "the judge's endpoint answered HTTP 400: the text is too long for it"
    ]


def test_a_wrong_key_says_so(monkeypatch):
    monkeypatch.setenv("HANDOFF_JUDGE_KEY", "another-key")
    rescore([DATED])
    assert details()[0] == "the judge's endpoint answered HTTP 401; check HANDOFF_JUDGE_KEY"
