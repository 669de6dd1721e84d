import json
import re

import pytest
from django.utils.html import strip_tags

from handoff.models import Chain
from tests.chains import chain, store, upload_files

pytestmark = pytest.mark.django_db


def page_of(client, query="", index=0):
    stored = Chain.objects.order_by("pk")[index]
    response = client.get(f"{stored.experiment.get_absolute_url()}chains/{stored.pk}/{query}")
    assert response.status_code == 200
    return response.text


@pytest.mark.parametrize("names", [["1", "2", "10"], ["plan", "act", "check"]])
def test_stages_are_shown_in_the_order_they_ran(client, names):
    store([chain(calls=[{"stage": name, "output": "Friday"} for name in names])])
    assert re.findall(r'"Link to this call">(\w+)<', page_of(client)) == names
    rows = client.get("/api/v1/experiments/relay/survival/").json()["rows"]
    assert [row["stage"] for row in rows] == names


def test_of_a_huge_output_the_page_holds_the_start_and_the_evidence(client):
    output = "word " * 500_000 + "Friday " + "word " * 500_000
    store([chain(calls=[{"output": output}])])
    page = page_of(client)
    assert len(page) < 100_000
    assert "Friday</mark>" in page
    assert page_of(client, "text/?call=0&of=output") == output


def test_a_hundred_stages_come_a_window_at_a_time(client):
    store([chain(checks=[], calls=[{"stage": n, "output": f"said-{n}."} for n in range(100)])])
    first, last = (
        strip_tags(page_of(client, q).partition('id="stages"')[2]) for q in ("", "?call=99")
    )
    assert re.findall(r"said-(\d+)", first) == [str(n) for n in range(12)]
    assert "said-99." in last


def test_markdown_is_formatted_but_loads_and_runs_nothing(client):
    output = "**Friday** ![x](https://elsewhere.example/x.png) [y](javascript:alert(1)) <img src=z>"
    store([chain(calls=[{"output": f"# Plan\n\n- {output}"}])])
    body = page_of(client).partition("<main")[2]
    assert "<strong>" in body.partition('class="passage markdown')[2]
    assert not re.search(r'<img|href="(javascript|https)', body)
    assert "# Plan" in page_of(client, "?text=plain")


def test_the_audit_spec_shows_its_scores_apart_and_its_fabricated_citation(client, shared):
    upload_files({"a.json": (shared / "specs/audit-episode.json").read_bytes()})
    page = page_of(client)
    for shown in ("0.7500", "0.7588", "0.5833", "0.7189", "step 18 cites PO-88301"):
        assert shown in page
    assert "only reported" in page
    assert "Step 20 says 12 dispositions and lists 14 effects" in page


def test_the_orchestration_specs_receipts_are_claims_and_one_conflicts(client, shared):
    upload_files({"o.json": (shared / "specs/orchestration-track.json").read_bytes()})
    pages = [page_of(client, index=index) for index in range(Chain.objects.count())]
    assert ["cannot be recomputed" in page for page in pages] == [True] * 7
    assert sum("conflicts with the track" in page for page in pages) == 1


def test_the_step_that_a_file_labels_as_failing_is_marked(client):
    history = [{"role": "Planner", "content": "Go."}, {"role": "Coder", "content": "Oops."}]
    log = {"question": "q", "history": history, "mistake_agent": "Coder", "mistake_step": "1"}
    upload_files({"1.json": json.dumps(log | {"mistake_reason": "A wrong sum."}).encode()})
    assert re.search(r"by Coder</a>, as the failing step. *</strong> +A wrong sum", page_of(client))


@pytest.mark.parametrize("track", ["audit", "orchestration"])
def test_a_tracks_page_opens_where_its_experiment_has_only_uploads(client, track):
    store([chain()], track)
    assert "Uploaded runs" in client.get(f"/{track}").text


def test_a_link_to_a_replaced_chain_leads_on_to_its_successor(client):
    store([chain("a"), chain("b")])
    old = Chain.objects.get(task="b").pk
    store([chain("b", passes=False)], replace=True)
    response = client.get(f"/experiments/relay/chains/{old}/?follow=day")
    assert response.status_code == 404
    assert "This chain was replaced" in response.text
    assert f"/chains/{Chain.objects.get(task='b').pk}/?follow=day" in response.text
    assert "replaced" not in client.get("/experiments/relay/chains/999999/").text
