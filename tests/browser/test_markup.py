"""Markup in every text of a file stays text: on every page, in every chart and in the report."""

import json
import re
from urllib.parse import urlsplit

from handoff.cli.serve import DEMO
from tests.chains import as_lines
from tests.crawl import crawl

MARKUP = (
    "\"'></script><img class=planted src=/planted onerror=alert(1)>"
    "<a class=planted href=/planted>x</a> ![x](/planted) {{7*7}} "
)


def marked_chain(task, model, condition, passes):
    def call(stage, output):
        texts = {name: MARKUP + name for name in ("role", "input", "blame", "error", MARKUP)}
        return texts | {
            "stage": MARKUP + stage,
            "model": MARKUP + model + stage,
            "output": f"**{output}** {MARKUP}",
            "handoff": f"{MARKUP} {output}",
            "tokens_in": len(output),
            "scores": {MARKUP: len(output) / 10},
            "activity": [{"kind": "tool_call", "name": MARKUP, "text": MARKUP}],
        }

    labels = {"task": task, "model": model, "condition": condition, "id": "", "repeat": ""}
    rules = [{"type": "regex", "pattern": "Friday|" + re.escape(f"no {MARKUP}")}]
    return {name: MARKUP + value for name, value in labels.items()} | {
        "factors": {MARKUP: MARKUP + condition},
        "answer": MARKUP + "Friday" * passes,
        "calls": [call("A", "Friday"), call("B", "Friday" if passes else "soon")],
        "checks": [{"name": MARKUP, "rule": rule, "carried": True} for rule in rules],
        "claimed": {"passed": True, MARKUP: MARKUP},
        "reviewer_notes": [{"note": MARKUP, "tags": ["<img class=planted>"], "verdict": "pass"}],
        MARKUP: {MARKUP: MARKUP},
    }


def with_markup(value):
    """A track's run, with markup in each text that is prose."""
    if isinstance(value, dict):
        return {name: with_markup(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(with_markup, value))
    return value + MARKUP if isinstance(value, str) and " " in value else value


def test_markup_stays_text_everywhere(page, product, tmp_path):
    server = product.serve()
    chains = [
        marked_chain(task, model, condition, (task, condition) != ("a", "y"))
        for task in "abb"
        for model in "mn"
        for condition in "xy"
    ]
    chains[-1]["error"] = MARKUP
    name = "<img class=planted src=x>"
    [slug] = server.upload(as_lines(chains) + b"{<img", f"{name}.jsonl")["experiments"]
    added = {"name": MARKUP + "2", "rule": {"type": "contains", "value": MARKUP}}
    job = server.http.post(f"/api/v1/experiments/{slug}/rescore/", json={"checks": [added]})
    server.finished(f"/api/v1/jobs/{job.json()['id']}/")
    server.upload(json.dumps([{MARKUP: MARKUP, "output": MARKUP}] * 2).encode(), f"{name}.json")
    for track in ("audit", "orchestration"):
        run = json.loads((DEMO / f"scripted-{track}.jsonl").read_text().splitlines()[0])
        assert server.upload(as_lines([with_markup(run)]), experiment=track)["added"] == 1
    (tmp_path / "report.html").write_bytes(server.http.get(f"/experiments/{slug}/report/").content)

    found = crawl(lambda address: server.http.get(address, follow_redirects=True))
    by_path, on_every_page = {}, server.http.get("/jobs/").text.count("<script")
    for address, response in found:
        assert not re.search("<(img|a) class=planted", response.text), address
        is_drawn_by_script = response.text.count("<script") > on_every_page
        path = re.sub(r"/\d+/$", "", urlsplit(address).path) + "/"
        by_path[path] = by_path.get(path) or (is_drawn_by_script and address)
    assert len(by_path) > 35
    requested, charts = [], 0
    page.on("request", lambda request: requested.append(request.url))
    for address in [
        *(server.url + a for a in by_path.values() if a),
        f"file://{tmp_path}/report.html",
    ]:
        page.goto(address)
        for plot in page.locator(".plot").all():
            plot.locator(".main-svg").first.wait_for(state="attached")
            charts += 1
        assert page.locator(".planted, svg a").count() == 0, address
    assert charts > 10
    assert [url for url in requested if urlsplit(url).path in ("/planted", "/x")] == []
