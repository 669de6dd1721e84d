"""Invented work of every kind that a store keeps, done through a running server."""

import html
import json
import re

from examples.agents import scripted
from tests.chains import as_lines, chain
from tests.findings.support import fields_of
from tests.judge.judged import DATED
from tests.processes import wait_for

API = "/api/v1"
RELAY, STUDY = f"{API}/experiments/relay", f"{API}/experiments/study"
MAPPING = {"task": "q", "stages": [{"name": "A", "output": "reply"}]}
TOOL = {
    "stage": "A",
    "output": "Friday, 会議 🙂",
    "activity": [{"kind": "tool_call", "text": "{}"}],
}
CHAINS = [
    chain("a", claimed={"passed": False}, factors={"temperature": 0.7}, scores={"style": 0.5}),
    chain("a", "template", passes=False, total_usage={"tokens": 90, "cost": 0.01}),
    chain("b", calls=[TOOL], own_field={"kept": [1, None]}),
    chain("b", "template", error="timed out"),
]


PREFERENCES = {
    "score_scales": {"drift": {"better": "lower"}},
    "baseline_levels": {"condition": "template"},
    "level_order": {"condition": ["template", "summary"]},
    "level_names": {"condition": {"template": "Fixed template"}},
}
PINNED = ["", "table/", "compare/", "compare/charts/", "facts/"]


def fill(server):
    """Returns the routes that show what it stored, and the pages with what they must say."""

    def post(route, **body):
        return server.http.post(route, json=body).raise_for_status().json()

    server.upload(as_lines(CHAINS), experiment="relay")
    server.upload(b"q,reply\n1,yes\n", "a.csv", experiment="mapped", mapping=json.dumps(MAPPING))
    post(f"{API}/mappings/", name="replies", mapping=MAPPING, upload=2)
    post(f"{RELAY}/chains/2/reviews/", verdict="pass", tags=["vague"], note="Soon may do.")
    job = post(
        f"{RELAY}/rescore/", checks=[{"name": "brief", "rule": {"type": "length", "max": 3}}]
    )
    server.finished(f"{API}/jobs/{job['id']}/")
    scripted.main(["orchestration", "careful", "--level", "B", "--url", server.url])
    scripted.main(["audit", "careless", "--seed", "1", "--url", server.url])
    server.upload(studied("summary", "template"), "study.json", experiment="study")
    server.upload(studied("summary", drift=2), "again.json", experiment="study", replace="true")
    job = post(f"{STUDY}/rescore/", checks=[DATED | {"name": "dated"}])
    server.finished(f"{API}/jobs/{job['id']}/")
    label(server.http)
    wait_for(lambda: server.http.get(f"{STUDY}/facts/").status_code == 200)
    sentences = pin(server.http)
    listed = server.http.get(f"{API}/experiments/").json()["experiments"]
    routes = [
        *(f"{API}/experiments/{e['slug']}/{part}/" for e in listed for part in ("table", "export")),
        *(f"{RELAY}/{part}/" for part in ("survival", "runs", "reviews")),
        *(f"{API}/{part}/" for part in ("experiments", "uploads/1", "uploads/2", "mappings")),
        *(f"{STUDY}/{part}/" for part in ("facts", "agreement", "runs")),
    ]
    return routes, {"/experiments/study/findings/": sentences}


def studied(*conditions, drift=1):
    chains = [
        chain(f"t{n}", condition, n % (2 + index) > 0, model=model, id=f"{n}-{model}-{index}")
        | {"scores": {"drift": drift + n / 10}}
        for index, condition in enumerate(conditions)
        for model in ("small", "large")
        for n in range(16)
    ]
    return json.dumps({"format": "handoff/1", **PREFERENCES, "chains": chains}).encode()


def label(http):
    ids = [each["id"] for each in json.loads(studied("summary", "template"))["chains"]]
    rows = [f"{name},{'pass' if n % 4 else 'fail'},reader" for n, name in enumerate(ids)]
    file = ("labels.csv", "\n".join(["id,verdict,author", *rows]))
    http.post(f"{STUDY}/labels/", data={"random": "true"}, files={"file": file}).raise_for_status()


def pin(http):
    """Pins the first thing on each kind of page. Returns the sentences."""
    first = http.get(f"{STUDY}/chains/").json()["results"][0]["page"]
    sentences = []
    for page in [*(f"/experiments/study/{part}" for part in PINNED), first]:
        link = html.unescape(
            re.search(r'href="([^"]*/findings/new/[^"]*)"', http.get(page).text)[1]
        )
        sentences.append(f"Finding {len(sentences) + 1} of the study.")
        sent = fields_of(http.get(link).text) | {"sentence": sentences[-1]}
        assert http.post(link, data=sent).is_redirect
    return sentences
