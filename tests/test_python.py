import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import handoff
from tests.chains import DAY, as_lines, chain

KILLED = """
import os, sys, handoff
recorder = handoff.Recorder(sys.argv[1])
for task in "ab":
    with recorder.chain(task=task) as chain:
        chain.call("A", "Friday")
        if task == "b":
            os.kill(os.getpid(), 9)
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.jsonl"


def test_recorded_chains_are_scored_and_an_exception_is_an_error_not_a_failure(path):
    recorder = handoff.Recorder(path, model="small", checks=[DAY])
    with recorder.chain(task="a", factors={"heat": np.float32(0.5)}) as running:
        running.call("A", "On Friday, $20.", tokens_out=np.int64(4))
        running.check("cost", {"type": "number", "value": 21})
    with pytest.raises(TimeoutError), recorder.chain(task="b"):
        raise TimeoutError("rate limit")
    scored = handoff.score(path)
    assert scored.chains["outcome"].tolist() == ["fail", "error"]
    assert scored.chains.loc[0, "factors.heat"] == 0.5
    assert scored.checks[["task", "check", "outcome"]].to_numpy().tolist() == [
        ["a", "day", "pass"],
        ["a", "cost", "fail"],
        ["b", "day", "unscored"],
    ]


def test_a_killed_script_loses_only_the_chain_under_way_and_can_go_on(path):
    assert subprocess.run([sys.executable, "-c", KILLED, path]).returncode == -signal.SIGKILL
    with path.open("a") as file:
        file.write('{"task": "cut", "cal')
    handoff.Recorder(path).add(chain("c"))
    with pytest.warns(UserWarning, match="line 2"):
        assert handoff.score(path).chains["task"].tolist() == ["a", "c"]


def test_threads_may_share_a_recorder(path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(handoff.Recorder(path).add, (chain(n, note="x" * 99_999) for n in range(20))))
    lines = path.read_text().splitlines()
    assert sorted(json.loads(line)["task"] for line in lines) == list(range(20))


def test_a_chain_that_would_be_refused_is_kept_with_a_warning(path):
    with pytest.warns(UserWarning, match="calls"):
        handoff.Recorder(path).add({"task": "a"})
    assert path.read_text() == '{"task": "a"}\n'


def test_score_takes_a_mapping_settings_and_checks_and_names_bad_input(path):
    path.write_text('{"q": "a", "reply": "Friday"}\n')
    with pytest.raises(ValueError, match="handoff mapping"):
        handoff.score(path)
    with pytest.raises(FileNotFoundError):
        handoff.score(path.with_name("other"))
    mapping = {"task": "q", "stages": [{"output": "reply"}]}
    chains = handoff.score(path, mapping=mapping, set={"model": "m"}, checks=[DAY]).chains
    assert chains.loc[0, ["task", "model", "outcome"]].tolist() == ["a", "m", "pass"]


def test_a_client_uploads_a_folder_rescores_and_gets_frames(server, tmp_path):
    (tmp_path / "a.jsonl").write_bytes(as_lines([chain("007", "x=1"), chain("b", "x=1")]))
    (tmp_path / "b.jsonl").write_bytes(as_lines([chain("007", "y", False, claimed=True)]))
    client = handoff.Client(server.url)
    assert client.upload(tmp_path, experiment="My frames", set={"heat": 1})["added"] == 3
    table = client.table("My frames", by=["condition"])
    assert table[["condition", "passed", "scored"]].to_numpy().tolist() == [
        ["x=1", 2, 2],
        ["y", 0, 1],
    ]
    assert table["tokens"].isna().all()
    assert client.compare("my-frames", pairs=[("x=1", "y")])["difference"].tolist() == [-1]
    assert client.survival("my-frames")["first_lost"].tolist() == [0, 1, 0]
    assert client.facts("my-frames")["lost"].tolist() == [0, 1, 1]
    assert client.fact_rows("my-frames")["fate"].tolist() == ["kept", "kept", "lost"]
    chains = client.chains("my-frames")
    assert chains[chains["disagrees"]]["task"].tolist() == ["007"]
    client.rescore("my-frames", [{"name": "day", "rule": {"type": "contains", "value": "meet"}}])
    assert client.checks("my-frames", where={"condition": ["y"]})["outcome"].tolist() == ["pass"]
    assert "my-frames" in client.experiments()["slug"].tolist()


def test_a_client_gets_a_figure_s_points_and_writes_its_picture(server, tmp_path):
    server.upload(as_lines([chain("a", "x"), chain("a", "y", False)]), experiment="drawn")
    points = handoff.Client(server.url).figure("drawn", "condition", output=tmp_path / "a.png")
    assert points[["condition", "value", "n"]].to_numpy().tolist() == [["x", 1, 1], ["y", 0, 1]]
    assert points.attrs["caption"].startswith("Pass rate by condition.")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_a_client_gets_effects_differences_and_titled_figures(server):
    runs = [
        chain(t, c, c == "x", model=m, factors={"n": 1})
        for t in range(6)
        for c in "xy"
        for m in "mn"
    ]
    server.upload(as_lines(runs), experiment="titled")
    client = handoff.Client(server.url)
    shares = client.effects("titled").set_index("term")["share"]
    assert (shares["condition"], shares["model"]) == pytest.approx((1, 0))
    assert client.effects("titled", where={"model": "m"})["term"].tolist() == ["condition"]
    titles = {"score_title": "S", "x_title": "X", "colour_title": "C", "panel_title": "P"}
    points = client.figure("titled", "condition", "model", "n", **titles)
    assert points.attrs["caption"].startswith("S by X, for each C and P.")
    for asked in ({"baseline": "y"}, {"pairs": [("y", "x")]}):
        gaps = client.figure("titled", "condition", mark="differences", **asked)
        assert gaps[["comparison", "value"]].to_numpy().tolist() == [["x − y", 1]]


def test_a_client_raises_the_servers_reason(server, path):
    client = handoff.Client(server.url)
    with pytest.raises(handoff.HandoffError, match="no experiment “absent”"):
        client.table("absent")
    path.write_text("{")
    with pytest.raises(handoff.HandoffError, match="line 1"):
        client.upload(path)
