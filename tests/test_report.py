"""The report follows what is on view, and its Methods name the tests that ran."""

import html
import re

import pytest

from tests.chains import as_lines, chain, store

pytestmark = pytest.mark.django_db
PAGE = "/experiments/relay/"


def design():
    return [
        chain(f"t{n}", condition, n < passing + (model == "m"), model=model, scores={"s": n / 9})
        for n in range(8)
        for condition, passing in (("x", 7), ("y", 4), ("z", 0))
        for model in "mn"
    ]


def without_scripts(page):
    return html.unescape(page.partition("<main>")[2].partition("</main>")[0])


def report_from(client, address):
    shown = client.get(PAGE + address).text
    link = html.unescape(re.search(r'href="([^"]*/report/[^"]*)"', shown)[1])
    return shown, without_scripts(client.get(link).getvalue().decode())


def differences(page):
    table = re.search(r"b against a</h2>.*?<tbody>(.*?)</tbody>", html.unescape(page), re.S)[1]
    return [re.sub("<[^>]*>", " ", row).split() for row in table.split("</tr>")[:-1]]


@pytest.mark.parametrize(
    ("query", "pairs"),
    [
        ("", ["xy", "xz", "yz"]),
        ("by=model", ["mn"]),
        ("baseline=z", ["zx", "zy"]),
        ("pairs=y:x&pairs=z:y&where=model=m", ["yx", "zy"]),
        ("by=model&score=s&baseline=n", ["nm"]),
        ("with=other", ["relayother"]),
    ],
)
def test_the_report_has_the_comparisons_on_view(client, query, pairs):
    store(design())
    store(design()[:20], "other")
    shown, report = report_from(client, f"compare/?{query}")
    assert differences(report) == differences(shown)
    assert ["".join(row[:2]) for row in differences(report)] == pairs


def test_its_answer_is_about_the_factor_and_the_measure_on_view(client):
    store(design())
    assert "m has the highest pass rate" in report_from(client, "compare/?by=model")[1]
    assert "tie for the highest mean s" in report_from(client, "?score=s")[1]
    assert "the highest" not in report_from(client, "compare/?pairs=y:z")[1]


@pytest.mark.parametrize(
    ("task", "query", "method"),
    [
        ("t{n}", "", "Paired on the tasks that both sides ran: McNemar's exact test"),
        ("t{n}", "?score=s", "Paired on the tasks that both sides ran: a sign-flip test"),
        ("{c}{n}", "", "Unpaired, as the sides share no task: Fisher's exact test"),
        ("only", "?score=s", "Unpaired, with each chain as a unit, as there is one task or none"),
    ],
)
def test_its_methods_name_only_the_tests_that_ran(client, task, query, method):
    store(
        chain(task.format(c=c, n=n), c, n % 3 > 0, scores={"s": n / 7})
        for n in range(6)
        for c in "xy"
    )
    methods = report_from(client, query)[1].partition("<h2>Methods")[2].partition("</section>")[0]
    assert method in methods
    assert len(re.findall("paired", methods, re.I)) == 1


def test_the_command_takes_the_same_choices(product):
    (product.folder / "runs.jsonl").write_bytes(as_lines(design()))
    product.run("import", product.folder / "runs.jsonl", "--experiment", "relay")
    output = product.folder / "report.html"
    product.run("report", "relay", "--pairs", "z:y", "--output", output)
    assert [row[:2] for row in differences(without_scripts(output.read_text()))] == [["z", "y"]]


def test_its_methods_speak_of_no_verdicts_where_there_are_only_scores(client):
    store(each | {"checks": []} for each in design())
    methods = report_from(client, "")[1].partition("<h2>Methods")[2].partition("</section>")[0]
    assert ("Scores." in methods, re.findall("(?i)verdict|unscored|rates?\\b", methods)) == (
        True,
        [],
    )


def test_it_says_once_that_broken_runs_count(client):
    store([*design(), chain(scores={"s": 0, "t": 0}, error="timeout")])
    assert report_from(client, "?score=s")[1].count("Runs that broke") == 1
