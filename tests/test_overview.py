"""The overview keeps to one table, and the top bar to what needs a look."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from handoff.models import Job
from handoff.queries import experiments
from handoff.queries.effects import leading_factor
from handoff.queries.measures import outcome
from handoff.queries.results import load
from tests.chains import chain, store

pytestmark = pytest.mark.django_db
PAGE = "/experiments/relay/"


def relays():
    def relay(task, condition, sender, receiver):
        said = "Friday" if condition == "y" else "soon"
        calls = [{"output": "Friday", "model": sender}, {"output": said, "model": receiver}]
        return chain(task, condition, calls=calls, model=sender, claimed=True)

    return [relay(t, c, a, b) for t in "123456" for c in "xy" for a in "mn" for b in "mn"]


def test_it_has_one_figure_and_one_table_in_the_same_order(client):
    store(relays())
    page = client.get(PAGE)
    assert (page.text.count("<table"), page.text.count("<figure")) == (1, 1)
    assert [row[0].text for row in page.context["table"].rows] == ["y", "x"]


@pytest.mark.parametrize(
    ("title", "field"),
    [
        ("By condition", "Wrong claims"),
        ("By model", "day"),
        ("Model × condition", "x (n)"),
        ("Sender A × receiver B", "m (n)"),
    ],
)
def test_its_released_tables_download_with_their_released_fields(client, title, field):
    store(relays())
    reply = client.get(PAGE, {"table": title, "download": "csv"})
    assert field in reply.text.splitlines()[0].split(",")


def test_it_says_once_that_broken_runs_count_in_a_mean(client):
    store(chain(t, c, scores={"s": 1}, error="x" if t == "a" else None) for t in "ab" for c in "xy")
    page = client.get(PAGE, {"score": "s"})
    assert (page.text.count("Runs that broke"), page.text.count("Leave them out")) == (1, 1)
    assert "Runs that broke" in page.context["chart"].caption


def test_a_grid_with_nothing_measured_counts_chains(client):
    store(chain(t, c, model=m, checks=[]) for t in "ab" for c in "xy" for m in "mn")
    saved = client.get(PAGE, {"table": "Model × condition, in chains", "download": "csv"})
    assert saved.text.splitlines() == ["model ↓  condition →,x,y", "m,2,2", "n,2,2"]


def test_sender_against_receiver_is_a_click_away(client):
    store(relays())
    link = client.get(PAGE).context["breakdowns"][-1]
    assert client.get(link.href).context["table"].title == "Sender A × receiver B"


def test_a_route_that_only_counts_a_conditions_stages_does_not_lead():
    def run(task, condition, stages):
        calls = [{"output": "Friday" if stages > 1 else "soon", "model": "m"}] * stages
        return chain(task, condition, calls=calls, model="m")

    store(run(t, c, n) for t in range(12) for c, n in zip("abcd", (1, 1, 2, 2), strict=True))
    results = load(experiments.find("relay"))
    assert leading_factor(results, results.everything, outcome(results)) == "condition"


def test_the_bar_shows_jobs_only_while_one_runs_or_has_lately_failed(client):
    def shown(**state):
        Job.objects.filter(parent=None).update(**state)
        return re.findall(r">(Jobs: [^<]*)<", client.get("/").text)

    store([chain()])
    assert shown(state="done") == []
    assert shown(state="queued") == ["Jobs: 1 running"]
    assert shown(state="failed", finished=timezone.now()) == ["Jobs: 1 failed"]
    assert shown(state="failed", finished=timezone.now() - timedelta(days=2)) == []
    assert 'href="/jobs/"' in client.get("/uploads/").text
