import json

import pytest
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema

from tests.chains import as_lines, chain

UPLOAD = {"file": ("a.jsonl", as_lines([chain()]))}


def test_the_servers_own_worker_imports_and_rescores(server):
    report = server.upload(as_lines([chain("a"), chain("b", passes=False)]), experiment="own")
    assert (report["status"], report["added"], report["problems"]) == ("done", 2, [])
    checks = [{"name": "day", "rule": {"type": "contains", "value": "meet"}}]
    job = server.http.post("/api/v1/experiments/own/rescore/", json={"checks": checks}).json()
    assert server.finished(f"/api/v1/jobs/{job['id']}/")["status"] == "done"
    assert server.http.get("/api/v1/experiments/own/table/").json()["rows"][0]["passed"] == 2


def test_a_mapping_is_taken_as_a_field_or_as_a_file(server):
    mapping = json.dumps({"task": "q", "stages": [{"name": "A", "output": "reply"}]})
    content = b'[{"q": 1, "reply": "x"}]'
    assert server.upload(content, "m.json", experiment="mapped", mapping=mapping)["added"] == 1
    files = {"file": ("m.json", content), "mapping": ("map.json", mapping)}
    sent = server.http.post("/api/v1/uploads/", data={"experiment": "mapped"}, files=files).json()
    assert server.finished(f"/api/v1/uploads/{sent['id']}/")["skipped"] == 1
    refused = server.http.post("/api/v1/uploads/", data={"mapping": "{"}, files=UPLOAD)
    assert (refused.status_code, "mapping" in refused.text) == (400, True)


def test_it_listens_on_loopback_by_default(server):
    assert server.url.startswith("http://127.0.0.1:")
    assert server.http.get("/healthz").status_code == 200


@pytest.mark.parametrize("origin", ["https://elsewhere.example", "null", "http://127.0.0.1:1"])
def test_a_foreign_page_can_neither_post_nor_read(server, origin):
    headers = {"Origin": origin}
    assert server.http.post("/api/v1/uploads/", files=UPLOAD, headers=headers).status_code == 403
    assert server.http.get("/api/v1/experiments/", headers=headers).status_code == 403


@pytest.mark.parametrize("route", ["/", "/api/v1/experiments/"])
def test_a_foreign_name_for_this_machine_is_refused(server, route):
    assert server.http.get(route, headers={"Host": "elsewhere.example"}).status_code == 400


def test_the_openapi_description_is_valid_and_complete(capsys):
    schema = SchemaGenerator().get_schema(public=True)
    validate_schema(schema)
    assert {"/api/v1/uploads/", "/api/v1/experiments/{slug}/table/"} <= set(schema["paths"])
    assert capsys.readouterr().err == ""
