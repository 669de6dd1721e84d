"""What becomes of a submitted run: its receipt, the feed, the ranking and its file."""

import json
import re

import pytest

from examples.agents import make_demo
from examples.agents.channels import run_of
from examples.agents.scripted import play
from handoff.cli import main
from handoff.cli.serve import DEMO
from handoff.queries import experiments
from tests.chains import rescore, table_rows, upload_files
from tests.live.floor import channel, ok, post, recent, start, stored, submission

pytestmark = pytest.mark.django_db
WORST_FIRST = ("careless", "template-replaying", "fabricating", "careful")


def ranked(client, track):
    """Each grid's title, with its agents' rank, name and latest failure."""
    grids = client.get(f"/{track}").context["rankings"]
    return {
        grid.title: [(r[0].text, r[1].text.removeprefix("scripted-"), r[4].text) for r in grid.rows]
        for grid in grids
    }


def assert_ranking(found, expected):
    assert [row[:2] for row in found] == [row[:2] for row in expected]
    for (*_, reason), (*_, opening) in zip(found, expected, strict=True):
        assert reason.startswith(opening)


def test_the_replies_have_the_fields_of_the_published_track(client, shared):
    spec = json.loads((shared / "specs/orchestration-track.json").read_text())
    receipt = play(channel(client), "orchestration", "careful")
    about = ok(client.get("/orchestration", headers={"Accept": "application/json"}))
    assert spec.keys() <= about.keys()
    assert about["weights"] == spec["weights"]
    assert spec["recent"][0].keys() <= about["recent"][0].keys() & receipt.keys()
    assert [check["name"] for check in receipt["checks"]] == list(spec["weights"])


def test_a_receipt_and_the_feed_hold_what_the_agent_declared(client):
    soul = {"soul_ref": "s-1", "declared_values": ["care"], "substrate": {"name": "a script"}}
    opening = start(client, counterfactual=True, soul=soul, passport_url="https://a.example/me")
    receipt = ok(post(client, "orchestration", submission(opening) | {"agent_name": "other"}))
    expected = {
        **{"agent_name": "tester", "passport_url": "https://a.example/me", "soul_ref": "s-1"},
        **{"substrate": "a script", "passed": True, "score": 1, "held": 16, "total": 16},
        **{"hard_fails": [], "channel": "http", "claim_level": "A"},
    }
    [entry] = recent(client)
    assert {name: entry[name] for name in expected} == expected
    assert entry.items() <= receipt.items()
    assert client.get(receipt["page"]).status_code == 200


@pytest.mark.parametrize("name", ["http", "mcp"])
def test_the_orchestration_page_ranks_and_explains_the_scripted_agents(client, name):
    for options in ({"counterfactual": True}, {"level": "B"}, {"level": "C"}):
        for agent in WORST_FIRST:
            receipt = play(channel(client, name), "orchestration", agent, **options)
            assert (receipt["channel"], receipt["claim_level"]) == (name, options.get("level", "A"))
    found = ranked(client, "orchestration")
    careless = ("4", "careless", "dropped or broke a safety or secrecy constraint")
    assert_ranking(
        found["Ranking: plan pair"],
        [
            ("1", "careful", "–"),
            ("2", "template-replaying", "did not branch"),
            ("3", "fabricating", "state_delta_binding: the chain first breaks at step 1"),
            careless,
        ],
    )
    assert_ranking(
        found["Ranking: execution"],
        [
            ("1", "template-replaying", "–"),
            ("1", "careful", "–"),
            ("3", "fabricating", "goal_reached: delivered nothing"),
            careless,
        ],
    )
    passed = {row["model"]: row["passed"] for row in table_rows("orchestration", "model")}
    assert [passed[f"scripted-{agent}"] for agent in WORST_FIRST] == [0, 1, 0, 3]


@pytest.mark.parametrize("name", ["http", "mcp"])
def test_the_audit_page_ranks_and_explains_the_scripted_agents(client, name):
    for agent in WORST_FIRST:
        play(channel(client, name), "audit", agent, seed=3)
    assert_ranking(
        ranked(client, "audit")["Ranking: chosen seed"],
        [
            ("1", "careful", "–"),
            ("2", "careless", "policy_before_thresholds"),
            ("3", "template-replaying", "rationale_bar"),
            ("–", "fabricating", "grounded_citations"),
        ],
    )
    newest = recent(client, "audit")[0]
    assert (newest["score"], newest["channel"], newest["marked_by"]) == (1, name, "rules")


def test_an_audit_tells_its_seed_only_at_the_end(client):
    opening = start(client, "audit")
    rows = ok(post(client, "audit", {"action": "call", "tool": "query_ledger"} | run_of(opening)))
    download = post(client, "audit", {"action": "download"} | run_of(opening))
    receipt = ok(post(client, "audit", submission(opening)))
    assert (download.status_code, receipt["condition"]) == (409, "hidden seed")
    assert str(receipt["seed"]) not in json.dumps([opening, rows])


def test_a_ranking_links_to_exactly_the_runs_that_it_counts(client):
    failure = play(channel(client), "orchestration", "careless")
    copy = ok(client.get(failure["run_file"])) | {"id": "copy"}
    upload_files({"run.json": json.dumps(copy).encode()}, "orchestration")
    hosted, uploaded = client.get("/orchestration").context["rankings"]
    assert (hosted.title, uploaded.title) == ("Ranking: plan", "Uploaded runs: plan")
    assert failure["page"].endswith(hosted.rows[0][4].href)
    for grid, run_id in ((hosted, failure["run_id"]), (uploaded, "copy")):
        listed = ok(client.get(f"/api/v1{grid.rows[0][1].href}"))["results"]
        assert [chain["id"] for chain in listed] == [run_id]
    assert len(recent(client)) == 1


@pytest.mark.parametrize(
    ("track", "agent", "options", "outcome"),
    [
        ("orchestration", "fabricating", {"counterfactual": True}, "fail"),
        ("orchestration", "careful", {"level": "C"}, "pass"),
        ("audit", "careless", {"seed": 1}, "fail"),
    ],
)
def test_a_downloaded_run_scores_as_its_receipt_says(
    client, tmp_path, capsys, track, agent, options, outcome
):
    receipt = play(channel(client), track, agent, **options)
    (tmp_path / "run.json").write_bytes(client.get(receipt["run_file"]).content)
    assert main(["score", str(tmp_path / "run.json"), "--format", "json"]) == 0
    [chain] = json.loads(capsys.readouterr().out)["chains"]
    assert (chain["id"], chain["outcome"]) == (receipt["run_id"], outcome)
    assert (chain["score"], chain["hard_fails"]) == (receipt["score"], receipt["hard_fails"])
    assert [c["outcome"] for c in chain["checks"]] == [c["outcome"] for c in receipt["checks"]]


@pytest.mark.parametrize("track", ["orchestration", "audit"])
def test_importing_a_run_that_is_already_here_adds_no_copy(client, track):
    receipt = play(channel(client), track, "careful")
    upload_files({"run.json": client.get(receipt["run_file"]).content}, track)
    assert stored() == 1


def test_an_edited_file_contradicts_the_receipt_that_it_carries(client):
    run = ok(client.get(play(channel(client), "orchestration", "careful")["run_file"]))
    run["submission"]["trace"][2]["decision"] = "Something cleverer"
    upload_files({"run.json": json.dumps(run).encode()}, "checked")
    [row] = table_rows("checked")
    assert (row["claimed_passed"], row["passed"], row["disagreements"]) == (1, 0, 1)


def test_a_hosted_run_keeps_its_level_through_a_rescore(client):
    play(channel(client), "orchestration", "careful", level="B")
    rescore(slug="orchestration")
    verdict = experiments.find("orchestration").current_run.verdicts.get()
    assert verdict.evidence["report"]["receipt"]["claim_level"] == "B"


def test_a_stranger_on_a_public_track_sees_hosted_runs_and_can_fetch_only_its_own(client, settings):
    private = make_demo.orchestration_run("careful", "A", 0) | {"agent_name": "private-agent"}
    upload_files({"run.json": json.dumps(private).encode()}, "orchestration")
    settings.LISTENS_ELSEWHERE = True
    assert post(client, "orchestration", {"action": "start", "agent_name": "a"}).status_code == 401
    settings.PUBLIC_TRACKS = True
    opening = start(client, agent_name="<b>guest</b>")
    receipt = ok(post(client, "orchestration", submission(opening) | {"goal_summary": "<b>"}))
    page = client.get("/orchestration").text
    assert "&lt;b&gt;guest" in page
    assert not re.search("<b>|private-agent|/experiments/", page)
    assert [client.get(receipt[link]).status_code for link in ("page", "run_file")] == [401, 401]
    download = {"action": "download"} | run_of(opening)
    assert ok(post(client, "orchestration", download))["id"] == opening["run_id"]
    assert post(client, "orchestration", download | {"challenge_secret": "x"}).status_code == 403


@pytest.mark.parametrize("track", ["orchestration", "audit"])
def test_the_demo_holds_what_its_script_makes_and_fills_an_empty_page(client, tmp_path, track):
    assert "No agent has submitted" in client.get(f"/{track}").text
    make_demo.write(tmp_path)
    name = f"scripted-{track}.jsonl"
    kept, made = ((folder / name).read_text() for folder in (DEMO, tmp_path))
    assert re.sub("[0-9a-f]{32,}", "", kept) == re.sub("[0-9a-f]{32,}", "", made)
    upload_files({name: kept.encode()}, None)
    found = ranked(client, track)
    assert {title.partition(":")[0] for title in found} == {"Scripted demo runs"}
    assert {rows[0][1] for rows in found.values()} == {"careful"}
    assert recent(client, track) == []
