"""Corrected figures beside the raw ones, by route and in the report."""

import html
import re

import pytest

from handoff.models import Experiment
from handoff.queries import agreement
from handoff.queries.results import Results, load
from tests.chains import chain, store
from tests.findings import support as findings
from tests.history.support import words
from tests.test_exporting import records
from tests.test_labels import API, PAGES, flattered, send, truth
from tests.test_report import report_from, without_scripts

pytestmark = pytest.mark.django_db
FIGURES = ("difference", "low", "high", "p", "p_holm")


def asked(client, route, **query):
    return client.get(f"{API}/{route}/", {"by": "condition", "rates": "corrected", **query})


def report(client, query):
    return without_scripts(client.get(f"{PAGES}/report/?{query}").getvalue().decode())


@pytest.fixture
def three(client):
    """People pass 50%, 40% and 10%. The rule passes 50%, 80% and 80%."""
    longest = [chain(f"t{n}", "longest", n % 10 < 8, id=f"longest{n}") for n in range(100)]
    store(flattered() + longest)
    more = "".join(f"longest{n},,{'pass' if n % 10 < 1 else 'fail'},\n" for n in range(40))
    send(client, truth() + more, random=True)


@pytest.mark.parametrize(("route", "key"), [("table", "rows"), ("compare", "comparisons")])
def test_the_option_adds_one_field_and_changes_no_other(client, three, route, key):
    found = asked(client, route).json()
    assert all(row.pop("corrected")["why_not"] is None for row in found[key])
    assert found == asked(client, route, rates="").json()


def test_a_table_has_the_corrected_rate_and_its_interval(client, three):
    row = records(asked(client, "table", format="csv").text)[1]
    names = ("rate", "corrected.rate", "corrected.low", "corrected.high", "corrected.labels")
    assert [round(float(row[name]), 3) for name in names] == [0.8, 0.4, 0.267, 0.55, 40]


def test_corrected_differences_have_holms_p_over_the_pairs_on_show(client, three):
    rows = asked(client, "compare").json()["comparisons"]
    assert [round(row["difference"], 2) for row in rows] == [0.3, 0.3, 0]
    first, second, third = (row["corrected"] for row in rows)
    assert [round(first[name], 4) for name in FIGURES] == [-0.1, -0.2207, 0.0323, 0.1407, 0.1407]
    assert [each["difference"] for each in (first, second, third)] == [-0.1, -0.4, -0.3]
    assert (second["p_holm"], third["p_holm"]) == (3 * second["p"], 2 * third["p"])
    [alone] = asked(client, "compare", pairs="long:longest").json()["comparisons"]
    assert alone["corrected"]["p_holm"] == third["p"]


def test_the_gate_also_stops_for_a_regression_that_the_grader_hides(client, three):
    gate = {"pairs": "short:longest", "fail_on_regression": "true"}
    assert asked(client, "compare", **gate, rates="").status_code == 200
    assert asked(client, "compare", **gate).json()["failures"] == [
        "Regression, once corrected: longest − short is −40.0 points, Holm p < 0.001."
    ]


@pytest.mark.parametrize(
    ("count", "random", "query", "why"),
    [
        (29, True, {}, "29 of 30 random labels"),
        (40, False, {}, "0 of 30 random labels, as 40 picked do not count"),
        (40, True, {"where": "task=t1"}, "1 of 30 random labels"),
        (90, True, {"labelled": "both pass"}, "the filter goes by what people said"),
        (90, True, {"and": "review=pass"}, "the filter goes by what people said"),
    ],
)
def test_where_labels_cannot_correct_there_is_a_reason_and_no_figure(
    client, count, random, query, why
):
    store(flattered())
    send(client, truth(count), random=random)
    rates = [row["corrected"] for row in asked(client, "table", **query).json()["rows"]]
    assert {(r["rate"], r["low"], r["high"], r["why_not"]) for r in rates} == {(*[None] * 3, why)}
    [row] = asked(client, "compare", **query).json()["comparisons"]
    assert [row["corrected"][name] for name in (*FIGURES, "why_not")] == [*[None] * 5, why]
    assert why in asked(client, "compare", **query, format="md").text
    assert client.get(f"{PAGES}/table/", query).context["corrected"] is None


def test_a_level_without_labels_is_named_and_is_no_test_for_holm(client):
    store(flattered() + [chain(f"t{n}", "new") for n in range(100)])
    send(client, truth(), random=True)
    first, second, _ = (row["corrected"] for row in asked(client, "compare").json()["comparisons"])
    assert first["p_holm"] == first["p"] > 0
    assert (second["p"], second["why_not"]) == (None, "new: 0 of 30 random labels")


def test_only_a_pass_rate_can_be_corrected(client):
    store([chain(scores={"style": 1})])
    assert "not the mean style" in asked(client, "table", score="style").json()["detail"]


def test_the_report_has_them_where_its_page_does_and_its_methods_say_so(client, three):
    for page in ("", "compare/"):
        shown = report_from(client, page)[1]
        assert "Corrected pass rate" in shown
        assert "Corrected differences" in shown
        assert "number of corrected differences" in shown
    assert "Corrected" not in report(client, "")
    few = report(client, "rates=corrected&where=task=t1")
    assert "1 of 30 random labels" in few
    assert "prediction-powered" not in few


def test_headlines_say_where_the_labels_reverse_the_grader(client, three):
    def said(page, **query):
        return " ".join(html.unescape(client.get(f"{PAGES}/{page}", query).text).split())

    one = said("compare/", by="condition", pairs="short:longest")
    lead = "Corrected by people's labels, longest is 40.0 points below short (95% interval"
    assert one.index(lead) < one.index("the other way round") < one.index("By the grader alone")
    for page in ("compare/", ""):
        several = said(page, by="condition")
        assert "2 of 3 differences are clear. The grader has 1 of them the wrong way" in several
    unclear = said("compare/", by="condition", pairs="short:long")
    assert "long does not clearly differ from short (−10.0 points" in unclear
    assert "way round" not in unclear


def test_a_files_columns_of_figures_hold_only_tidy_figures(client, three):
    def saved(title):
        return records(client.get(f"{PAGES}/notes/", {"table": title, "download": "csv"}).text)

    more = "More labels to halve the interval"
    rates = saved("Corrected pass rate on whole chains")
    assert (rates[0][more], rates[0][f"{more} (note)"]) == ("", "needs more tasks")
    gaps = saved("Corrected differences: b − a")
    assert [row["Corrected (points)"] for row in gaps] == ["-10", "-40", "-30"]
    assert [row["By the grader (points)"] for row in gaps] == ["30", "30", "0"]


def test_a_corrected_figures_caption_keeps_the_whole_basis_of_its_verdicts(client):
    store(flattered(checks=[{"name": "day", "claimed": True}]))
    send(client, truth(), random=True)
    caption = asked(client, "figure", by="", x="condition", format="txt").text
    assert "raw and corrected" in caption and "These verdicts are claimed." in caption
    assert "agrees with people on 36 of 80 random labels (kappa" in caption


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def test_pins_and_reports_have_the_pages_order_and_the_agreement(client, three):
    page = "compare/?by=condition&pairs=short:longest"
    findings.pin(client, "Shorter is better.", page, nth=0)
    full = findings.report(client, "?by=condition&pairs=short:longest&rates=corrected")
    on_page = html.unescape(words(client.get(f"{PAGES}/{page}")))
    for text in (on_page, findings.report(client), full):
        assert in_order(
            text[text.index("longest is 40.0 points below") :],
            "Corrected differences",
            "agrees with people on 76 of 120 random labels (kappa 0.35",
            "By the grader alone:",
            "Differences by condition",
            "b against a",
        )
    assert findings.changes(client) == [[]]


def test_a_pinned_overview_says_which_figures_are_the_graders(client, three):
    findings.pin(client, "Long leads.")
    parts = ("That is by the grader alone. Corrected", "By the grader alone:")
    text = findings.report(client).partition("Long leads.")[2]
    assert in_order(text, *parts, "Corrected pass rate", "kappa 0.35", "prediction-powered")


def test_figures_that_rest_on_a_biased_check_say_so(client, monkeypatch):
    store(flattered())
    [check] = load(Experiment.objects.get()).marks.names
    with monkeypatch.context() as patch:
        patch.delattr(agreement, "Agreement")
        assert "can mislead" not in client.get(f"{PAGES}/").text
    send(client, truth(check=check), random=True)
    warning = f"they rest on the grader of “{check}”, which the labels show to be biased"
    for page in ("", "table/", "compare/", "compare/tasks/", "?where=task=t1"):
        shown = client.get(f"{PAGES}/{page}").text
        assert (shown.count(warning), f'notes/?on={check}">See the corrected' in shown) == (1, True)
    assert warning in findings.report(client)
    findings.pin(client, "Long leads.")
    assert warning in findings.report(client)
    assert warning not in client.get(f"{PAGES}/?score=check.{check}").text


def test_an_observed_check_or_a_fair_grader_brings_no_warning(client):
    observed = {"name": "seen", "rule": {"type": "contains", "value": "zebra"}, "observe": True}
    store([each | {"checks": [*each["checks"], observed]} for each in flattered()])
    fair = "".join(f"short{n},,{'pass' if n % 10 < 5 else 'fail'},\n" for n in range(20))
    send(client, truth(20, "seen") + fair, random=True)
    assert "can mislead" not in client.get(f"{PAGES}/").text
    assert "can mislead" in client.get(f"{PAGES}/?score=check.seen").text


def test_a_table_with_too_fine_a_grouping_says_why_nothing_is_corrected(client, three):
    shown = words(client.get(f"{PAGES}/table/?by=condition,task"))
    assert "none has more than 1. Group by condition alone" in shown


def test_tables_call_the_condition_by_its_name_and_files_do_not(client, monkeypatch):
    monkeypatch.setattr(Results, "condition_name", "strategy")
    store([*flattered(), chain("t0", "short", repeat=2), chain("t0", None)])
    send(client, truth(), random=True)
    for page in ("", "notes/", "compare/", *(f"compare/{p}/" for p in ("fate", "reliability"))):
        shown = client.get(f"{PAGES}/{page}").text
        assert not re.search(r">\s*condition\s*</th>|with no condition", shown), page
        assert "strategy" in shown
    asked = {"table": "Corrected pass rate on whole chains", "download": "csv"}
    assert "condition" in records(client.get(f"{PAGES}/notes/", asked).text)[0]


def test_a_caveat_on_some_comparisons_names_them(client):
    store(
        [
            chain(f"t{n}", side)
            for side, count in (("a", 9), ("b", 9), ("c", 7))
            for n in range(count)
        ]
    )
    findings.pin(client, "All alike.", "compare/?by=condition")
    assert "For c against a, c against b: 2 tasks were left out" in findings.report(client)
