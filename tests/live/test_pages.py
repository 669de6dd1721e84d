"""The live pages: their addresses, ranking and first run, and what a rename leaves of them."""

import html
import json
import os
import re
import subprocess
from importlib import import_module
from pathlib import Path

import pytest
from django.apps import apps

from examples.agents.channels import run_of
from examples.agents.scripted import play
from handoff import migrations
from handoff.errors import BadQuery
from handoff.jobs.administration import rename
from handoff.models import Experiment
from handoff.queries import experiments
from scoring.audit.world import generate
from tests.chains import upload_files
from tests.live.floor import channel, ok, post, recent, start, submission

both_tracks = pytest.mark.parametrize("track", ["orchestration", "audit"])


@pytest.mark.parametrize(
    ("track", "expected"),
    [
        ("orchestration", {"passed": True, "score": 1, "dry_run": True}),
        ("audit", {"counts": {"true": 4, "false": 0, "missed": 13}, "dry_run": True}),
    ],
)
def test_the_first_run_on_the_page_goes_from_a_shell_to_a_receipt(server, track, expected):
    page = server.http.get(f"/{track}").text
    text = html.unescape(re.search(r'<pre class="first-run"[^>]*>([^<]*)</pre>', page)[1])
    env = os.environ | {"no_proxy": "*"}
    done = subprocess.run(["sh"], input=text, env=env, capture_output=True, text=True, timeout=90)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout).items() >= expected.items()


@both_tracks
def test_a_final_slash_makes_no_difference(db, client, settings, track):
    settings.LISTENS_ELSEWHERE = settings.PUBLIC_TRACKS = True
    assert ok(post(client, f"{track}/", submission(start(client, f"{track}/"))))["page"]
    assert "tester" in client.get(f"/{track}/").text
    assert recent(client, f"{track}/") == recent(client, track)
    assert client.get(f"/{track}/").context["about"]["view"].endswith(track)


@both_tracks
@pytest.mark.parametrize("name", ["http", "mcp"])
def test_start_names_the_fields_that_it_ignores(db, client, track, name):
    send = channel(client, name)
    reply = send(track, "start", {"agent_name": "a", "dryrun": True, "x": 1})
    assert (reply["ignored_fields"], reply["dry_run"]) == (["dryrun", "x"], False)
    assert "dryrun (did you mean dry_run?), x. This run will be stored" in reply["warning"]
    described = client.get(f"/{track}").context["about"]["start"].removeprefix("POST ")
    assert "warning" not in send(track, "start", json.loads(described))


@both_tracks
def test_a_renamed_experiment_stays_the_track_s(db, client, track):
    opening = start(client, track)
    first = ok(post(client, track, submission(opening)))
    file = ok(client.get(first["run_file"])) | {"id": "copy"}
    rename(rename(experiments.find(track), "Spring"), "Summer")
    upload_files({"run.json": json.dumps(file).encode()}, track)
    second = ok(post(client, track, submission(start(client, track))))
    assert "/experiments/summer/" in second["page"]
    assert [client.get(run["page"]).status_code for run in recent(client, track)] == [200, 200]
    page = client.get(f"/{track}")
    titles = [grid.title.partition(":")[0] for grid in page.context["rankings"]]
    assert titles == ["Ranking", f"Uploaded to {track}"]
    assert 'href="/experiments/summer/"' in page.text
    download = ok(post(client, track, {"action": "download"} | run_of(opening)))
    assert download["id"] == first["run_id"]
    rename(experiments.find(track), "Uploads")
    assert len(recent(client, track)) == 2


@both_tracks
def test_the_migration_finds_an_experiment_that_was_renamed_before_it(db, client, track):
    post(client, track, submission(start(client, track)))
    Experiment.objects.update(slug="spring")
    assert recent(client, track) == []
    [path] = Path(migrations.__file__).parent.glob("*_experiment_track.py")
    import_module(f"handoff.migrations.{path.stem}").find_renamed(apps, None)
    assert len(recent(client, track)) == 1


def test_one_track_s_experiment_cannot_take_the_other_s_name(db, client):
    play(channel(client), "orchestration", "careful")
    with pytest.raises(BadQuery, match="holds the orchestration track"):
        rename(experiments.find("orchestration"), "Audit")


def audit(client, name, flags, *, reasons=True, opens=True):
    """A run that flags so many defects, with or without figures and their documents opened."""
    run = run_of(start(client, "audit", agent_name=name, seed=3))

    def call(tool, **arguments):
        ok(post(client, "audit", {"action": "call", "tool": tool, "arguments": arguments} | run))

    defects = [(entry, fact) for entry, fact in generate(3).truth.items() if fact["issue"]][:flags]
    call("get_policy")
    for document in [name for _, fact in defects for name in fact["required"]][not opens :]:
        call("open_document", document_id=document)
    entries = [
        {"entry_id": entry, "decision": "flag", "issue": fact["issue"]}
        | {"evidence": fact["required"], "rationale": f"It shows as {fact['figures'][0] * reasons}"}
        for entry, fact in defects
    ]
    call("disposition", entries=entries)
    return ok(post(client, "audit", {"action": "submit"} | run))


def test_audits_are_ranked_by_the_score_of_runs_with_no_hard_fail(db, client):
    assert audit(client, "few", 6)["outcome"] == "pass"
    thorough = audit(client, "all", 17, reasons=False)
    assert thorough["outcome"] == "fail"
    for name in ("few", "fabricator"):
        assert audit(client, name, 17, opens=False)["hard_fails"]
    [grid] = client.get("/audit").context["rankings"]
    assert [(row[0].text, row[1].text, row[2].note, row[3].text) for row in grid.rows] == [
        ("1", "all", "n=1", "0%"),
        ("2", "few", "n=1 · 1 hard-failed", "50%"),
        ("–", "fabricator", "1 hard-failed", "0%"),
    ]
    assert ok(client.get(f"/api/v1{grid.rows[1][2].href}"))["count"] == 1
    assert "no mark for Reasoning validity, as the reason" in client.get(thorough["page"]).text


def test_prose_verdicts_are_called_heuristic_with_the_wording_that_passes(db, client):
    about = client.get("/orchestration")
    wording = about.context["about"]["always_accepted"]["unverified"]
    receipt = play(channel(client), "orchestration", "careless")
    assert any(f"heuristic; always accepted: {wording}" in text for text in receipt["reasons"])
    exact = [check["name"] for check in receipt["checks"] if not check["heuristic"]]
    assert exact == ["role_assignment", "state_delta_binding"]
    for page in (about.text, client.get(receipt["page"]).text):
        assert receipt["prose"] in page
        assert wording in page
