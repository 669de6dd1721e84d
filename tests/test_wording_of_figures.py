"""How figures and their names are written."""

import pytest

from handoff.output import display
from handoff.output.charts.geometry import wrapped
from handoff.output.table import Table, Value
from tests.chains import chain, store


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("remove_prompt_guardrails", ["remove_prompt_", "guardrails"]),
        ("mistralai/mistral-small-3.2", ["mistralai/", "mistral-small-", "3.2"]),
        ("a longer word-limit", ["a longer", "word-limit"]),
        ("x" * 20, ["x" * 16, "x" * 4]),
        ("", []),
    ],
)
def test_a_name_breaks_between_its_words(name, lines):
    assert wrapped(name, 16, 3) == lines


def test_a_figure_and_its_interval_have_the_same_decimals():
    values = [Value(m, display.NUMBER, 3, low=1.262, high=3) for m in (2.5, 2.771)]
    [cell], _ = Table("", ["mean"], [[value] for value in values]).even_rows
    assert (cell.text, cell.note) == ("2.50", "n=3 · 1.26 to 3.00")
    unit = display.NUMBER.for_gaps([-0.8429, 0.0158])
    assert (unit.write_gap(0.0158), unit.write_gaps(-1.2541, -0.432)) == (
        "0.016",
        "−1.254 to −0.432",
    )
    assert display.number_range(0.0004, 12.3) == "0.0004 to 12.3"


@pytest.mark.django_db
def test_a_mean_that_is_not_that_of_its_runs_is_marked(client):
    def graded(task, score, repeat=0):
        return chain(task, repeat=repeat, checks=[], scores={"quality": score})

    store([graded("a", 1), graded("a", 1, 1), graded("b", 4)])
    assert "2.5 (n=3 weighted)" in client.get("/experiments/relay/").text
    listed = client.get("/experiments/relay/chains/").text
    assert "scores only" in listed and "outcome unscored" not in listed
    store([graded("b", 4, 1)])
    assert "2.5 (n=4)" in client.get("/experiments/relay/").text


@pytest.mark.django_db
def test_the_builder_opens_on_a_factor_that_the_chains_have(client):
    store([chain(condition=None)])
    figure = client.get("/experiments/relay/compare/charts/").context["chart"]
    assert list(figure.x.labels) == ["small"]


@pytest.mark.django_db
def test_a_report_formats_a_transcripts_markdown(client):
    store([chain(calls=[{"stage": "C", "output": "Meet **soon**."}])])
    assert b"<strong>soon</strong>" in client.get("/experiments/relay/report/?full=yes").getvalue()
