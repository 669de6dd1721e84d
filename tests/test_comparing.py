import html
import json
import re

import pytest

from handoff.queries import experiments
from handoff.queries.answer import answer
from handoff.queries.comparisons import default_factor
from handoff.queries.fate import fates
from handoff.queries.measures import outcome
from handoff.queries.results import load
from handoff.readers.mapping import load_mapping
from tests.chains import chain, store, table_rows, upload_files

pytestmark = pytest.mark.django_db
PAGE, API = "/experiments/relay/compare", "/api/v1/experiments/relay/compare/"


def tasks(condition, passing, count=10, **fields):
    return [chain(f"t{n}", condition, n < passing, **fields) for n in range(count)]


def loaded(slug="relay"):
    results = load(experiments.find(slug))
    return results, results.everything


def answered():
    results, rows = loaded()
    return answer(results, rows, "condition", outcome(results))


@pytest.mark.parametrize(
    ("passing", "headline", "detail"),
    [
        (2, "new is the best condition, passing 100% (10/10).", "is real: 80 points"),
        (8, "new has the highest pass rate, 100% (10/10).", "may be chance: 20 points"),
        (10, "old and new tie for the highest pass rate.", "old has 100%"),
    ],
)
def test_the_answer_names_the_leader_and_says_whether_its_lead_is_real(passing, headline, detail):
    store(tasks("old", passing) + tasks("new", 10))
    found = answered()
    assert found.headline == headline
    assert detail in found.detail


def test_models_are_compared_first_where_the_conditions_share_no_task():
    store(chain(condition, condition, model=model) for condition in "xy" for model in "mn")
    assert default_factor(*loaded()) == "model"


def test_a_baseline_is_compared_with_each_other_level_within_the_filter(client):
    store(tasks("x", 9) + tasks("y", 5) + tasks("z", 1) + tasks("z", 10, model="large"))
    found = client.get(API, {"baseline": "y", "where": "model=small"}).json()["comparisons"]
    assert [(c["a"], c["b"], c["a_only"], c["b_only"], c["p"]) for c in found] == [
        ("y", "x", 0, 4, 0.125),
        ("y", "z", 4, 0, 0.125),
    ]


@pytest.mark.parametrize(("passing", "status"), [(2, 409), (9, 200)])
def test_only_a_clear_regression_from_another_experiment_fails_the_gate(client, passing, status):
    store(tasks("summary", 10))
    store(tasks("summary", passing), "candidate")
    reply = client.get(API, {"with": "candidate", "fail_on_regression": "true"})
    assert (reply.status_code, reply.json()["by"]) == (status, "experiment")


def test_the_flipped_tasks_are_listed_and_open_side_by_side_with_differences_marked(client):
    store(tasks("old", 7) + tasks("new", 10))
    flips = client.get(f"{PAGE}/flips/", {"a": "old", "b": "new"}).text
    assert set(re.findall(r">(t\d)</a>", flips)) == {"t7", "t8", "t9"}
    link = html.unescape(re.search(r'href="([^"]*/compare/task/[^"]*)"', flips)[1])
    both = client.get(link).text
    assert "<del>soon</del>" in both
    assert re.search("<ins>[^<]*Friday", both)


def test_a_task_that_everything_fails_comes_first_in_the_grid(client):
    store(tasks("x", 9) + tasks("y", 3))
    assert re.findall(r'"row"> ?<a [^>]*> ?(t\d)', client.get(f"{PAGE}/tasks/").text)[0] == "t9"


def test_the_verifier_pipelines_fate_counts(shared, settings):
    folder = shared / "corpus/handoff/verifier-pipeline"
    mapping = (settings.ASSETS / "examples/mappings/verifier-pipeline.json").read_bytes()
    files = {f"direct/{p.name}": p.read_bytes() for p in (folder / "direct").iterdir()}
    upload_files(files, mapping=load_mapping(mapping))
    found = {fate.level: fate for fate in fates(*loaded(), "condition", "B", "verifier_verdict")}
    for expected in json.loads((folder / "expected.json").read_text())["direct"]["fate"]:
        fate = found[expected["condition"]]
        counts = {"condition": fate.level, "baseline": "B", "passed_in_baseline": fate.tasks}
        for value, word in (("ACCEPT", "accepted"), ("REJECT", "rejected")):
            group = fate.by_value[value]
            counts[f"{word}_and_passed"] = group.rate.passed
            counts[f"{word}_and_failed"] = group.chains - group.rate.passed
        assert counts == expected


def test_tau_benchs_published_pass_hat_k(client, shared):
    folder, name = shared / "corpus/formats/tau_bench", "gpt-4o-airline.json"
    upload_files({name: (folder / name).read_bytes()})
    expected = json.loads((folder / "expected.json").read_text())["files"][name]
    [row] = table_rows()
    assert row["pass_hat_k"] == pytest.approx(expected["published_pass_hat_k"], abs=5e-4)
    assert "27.3%" in client.get(f"{PAGE}/reliability/").text


def test_a_design_too_small_for_its_comparisons_says_so(client):
    store([run for n in range(6) for run in tasks(f"c{n}", 8 if n == 0 else 0, count=8)])
    caveat = "On 8 tasks, no gap of any size can be clear among 15 comparisons."
    assert answered().caveats[0].startswith(caveat)
    assert client.get(f"{PAGE}/").text.count(caveat) == 1
    [chosen] = client.get(API, {"pairs": "c0:c1"}).json()["comparisons"]
    assert (chosen["p_holm"], chosen["caveats"]) == (pytest.approx(2 / 256), [])
