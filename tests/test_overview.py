"""The overview keeps to one table, and the top bar to what needs a look."""

import html
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from handoff.models import Job
from handoff.output import display
from handoff.queries import experiments
from handoff.queries.effects import leading_factor
from handoff.queries.measures import outcome
from handoff.queries.results import load
from tests.chains import DAY, chain, store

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


def test_the_measure_travels_as_the_filter_does(client):
    scores = {f"s{n}": n / 9 for n in range(6)}
    store(chain(t, c, t == "a", scores=scores, claimed=True) for t in "ab" for c in "xy")

    def tabs(page):
        nav = page.text.partition('class="tabs"')[2].partition("</nav>")[0]
        return list(map(html.unescape, re.findall('href="([^"]*)"', nav)))

    start = client.get(PAGE, {"score": "s5"})
    behind = start.context["table"].rows[0][1].href
    for address in [*tabs(start), behind]:
        assert all(href.endswith("score=s5") for href in tabs(client.get(address))), address
    listed = client.get(behind)
    assert listed.context["scores"][0] == "s5"
    assert '<input type="hidden" name="score" value="s5">' in listed.text
    assert "score=s5" in client.get(listed.context["chains"][0]["href"]).context["list_url"]
    # Only whole chains' measures go along, since another tab would refuse the rest.
    assert "score" not in "".join(tabs(client.get(PAGE + "facts/?score=of-stages")))


@pytest.mark.parametrize(
    ("given", "shown"),
    [("10 none 2 1", "none 1 2 10"), ("full 50 5", "5 50 full"), ("b 1 a", "b 1 a")],
)
def test_numbered_levels_keep_their_order_beside_a_word(client, given, shown):
    store(chain(t, c) for t in "ab" for c in given.split())
    for page in (PAGE, PAGE + "table/?by=condition"):
        assert [row[0].text for row in client.get(page).context["table"].rows] == shown.split()


@pytest.mark.parametrize("tasks", ["a", "abc"])
@pytest.mark.parametrize("factor", ["severity", "model"])
def test_a_setting_that_the_baseline_lacks_is_no_rival_cause(client, tasks, factor):
    def run(task, condition, level):
        given = {"model": level} if factor == "model" else {"factors": {factor: level}}
        return chain(task, condition, **given)

    store(run(t, *each) for t in tasks for each in [("clean", None), ("hurt", "1"), ("hurt", "2")])
    said = client.get(PAGE, {"by": "condition"}).text
    assert ("cannot be told apart" in said) == (factor == "model")


def test_sides_that_share_a_level_are_not_said_to_be_inseparable(client):
    levels = [("clean", 1), ("hurt", 1), ("hurt", 2), ("hurt", 3)]
    store(chain("a", c, factors={"severity": n}) for c, n in levels)
    said = client.get(PAGE, {"by": "condition"}).text
    assert ("different mixes of severity" in said, "told apart" in said) == (True, False)


def test_stage_models_that_only_repeat_the_model_are_not_offered(client):
    store(
        chain(t, model=m, calls=[{"output": "Friday", "model": m}] * 3) for t in "ab" for m in "mn"
    )
    store(relays(), "mixed")
    assert client.get(PAGE + "table/").context["factors"] == ["model", "condition", "task"]
    assert "model.B" in client.get("/experiments/mixed/table/").context["factors"]


def test_a_lone_output_is_not_said_to_keep_its_own_facts(client):
    store([chain(calls=[{"output": "The budget is $950, due on Friday."}])])
    assert "reach the end" not in client.get(PAGE + "facts/").text + client.get(PAGE).text


def test_the_list_has_no_column_of_claims_where_the_outcome_is_the_claim(client):
    store([chain(checks=[], claimed=True)])
    store([chain(claimed=True)], "checked")
    assert "sort=claimed" not in client.get(PAGE + "chains/").text
    assert "sort=claimed" in client.get("/experiments/checked/chains/").text


@pytest.mark.parametrize(
    ("write", "values", "texts"),
    [
        (display.number, [0.38, 0.4062, 1, None], "0.380 0.406 1.000 –"),
        (display.number, [618.26, -3.2, 0.00012], "618.3 −3.2 0.00012"),
        (display.number, [0, 12], "0 12"),
        (display.percent, [0.75, 0.958, 0.0001], "75.0% 95.8% <0.1%"),
        (display.p_value, [1.03e-169, 0.04996, 1], "< 0.001 0.049 1.000"),
    ],
)
def test_a_columns_figures_have_as_many_decimals_as_each_other(write, values, texts):
    assert " ".join(display.evenly([(write(value), value) for value in values])) == texts


def test_its_notices_are_of_the_check_and_the_filter_on_view(client):
    store([chain("a", checks=[DAY, {"name": "polite", "claimed": True}]), chain("b")])
    assert "1 of the 2 verdicts rests" in " ".join(client.get(PAGE).text.split())
    assert "what the files claim" not in client.get(PAGE, {"score": "check.day"}).text
    assert client.get(PAGE, {"where": "model=small"}).context["constants"] == [
        ("condition", "summary")
    ]


def test_a_presets_mark_gives_way_to_the_next_choice_in_the_builder(client):
    store(relays())
    builder = client.get(PAGE).context["chart"].builder
    assert client.get(builder).context["spec"].mark == ""
    assert client.get(builder.replace("=points", "=lines")).context["spec"].mark == "lines"
