"""Labels from a file, the agreement with them, and the rates that they correct."""

import csv
import io
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from handoff.jobs import uploads
from handoff.models import Chain
from tests.chains import as_lines, chain, finish_jobs, map_again, store, upload_files
from tests.team.people import account, script

pytestmark = pytest.mark.django_db
API, PAGES = "/api/v1/experiments/relay", "/experiments/relay"


def send(client, text, **options):
    content = text if isinstance(text, bytes) else text.encode()
    file = SimpleUploadedFile("labels.csv", content)
    return client.post(f"{API}/labels/", {"file": file, **options}).json()


def agreement(client, api=API, **query):
    return client.get(f"{api}/agreement/", query).json()


def corrected(client, **query):
    rows = agreement(client, **query)["rows"]
    return [row["corrected"] and round(row["corrected"], 2) for row in rows]


def exported(client):
    return b"".join(client.get(f"{API}/export/", {"rows": "labels"})).decode()


def flattered(**fields):
    """The rule passes 50% and 80%. People pass 50% and 40%."""
    sides = (("short", 5), ("long", 8))
    return [
        chain(f"t{n}", side, n % 10 < passes, id=f"{side}{n}", **fields)
        for side, passes in sides
        for n in range(100)
    ]


def truth(count=40, check="", author=""):
    rows = (
        f"{side}{n},{check},{'pass' if n % 10 < passes else 'fail'},{author}\n"
        for side, passes in (("short", 5), ("long", 4))
        for n in range(count)
    )
    return "id,check,verdict,author\n" + "".join(rows)


@pytest.fixture
def labelled(client):
    upload = store(flattered())
    assert send(client, truth(), random=True)["added"] == 80
    return upload


def test_random_labels_correct_the_rates_and_reverse_their_difference(client, labelled):
    found = agreement(client)
    assert (found["compared"], round(found["kappa"], 3)) == (80, 0.612)
    assert [(row["rate"], row["corrected"]) for row in found["rows"]] == [(0.5, 0.5), (0.8, 0.4)]
    assert found["errors_p"] < 0.001
    (gap,) = found["differences"]
    assert (round(gap["difference"], 2), round(gap["corrected"], 2)) == (0.3, -0.1)
    assert gap["low"] < -0.1 < gap["high"] < 0.3
    assert corrected(client, by="model") == [0.45]


def test_picked_labels_are_compared_but_correct_nothing(client):
    store(flattered())
    send(client, truth())
    found = agreement(client)
    assert found["compared"] == 80
    assert {(r["corrected"], r["low"], r["high"]) for r in found["rows"]} == {(None, None, None)}
    assert client.get(f"{PAGES}/table/").context["corrected"] is None
    send(client, truth(), random=True)
    assert corrected(client) == [0.5, 0.4]
    assert send(client, truth(), remove=True)["removed"] == 80
    assert agreement(client)["compared"] == 0


def test_a_second_thought_on_a_chosen_chain_stays_out_of_the_sample(client, labelled):
    assert send(client, "id,verdict\nlong4,pass\nlong5,pass\nlong99,pass")["second_thoughts"] == 2
    number = Chain.objects.get(label="long6").pk
    client.post(f"{API}/chains/{number}/reviews/", {"verdict": "pass", "note": "On reflection."})
    assert corrected(client) == [0.5, 0.4]
    assert agreement(client)["only_people_fail"] == 13


def test_the_majority_decides_and_ties_and_skips_are_counted(client, labelled):
    others = "long0,fail,ada\nlong0,fail,bo\nlong1,fail,ada\nlong2,pass,ada\nlong50,skip,ada"
    send(client, f"id,verdict,author\n{others}", random=True)
    found = agreement(client)
    row = found["rows"][1]
    assert (row["labels"], row["tied"], row["skipped"], row["only_people_fail"]) == (39, 1, 1, 17)
    first = found["people"][0]
    assert (first["a"], first["b"], first["compared"], first["agreed"]) == (
        *("ada", "local reviewer", 3, 1),
    )


def test_chains_added_later_are_not_spoken_for_by_the_earlier_labels(client, labelled):
    store([each | {"id": "x" + each["id"]} for each in flattered(model="large")])
    assert {row["why_not"] for row in agreement(client)["rows"]} == {
        "the labels leave out some model"
    }
    assert corrected(client, by="model") == [0.45, None]


def test_a_label_on_a_replaced_text_corrects_nothing_until_that_text_returns(client, labelled):
    regraded = store(flattered(scores={"style": 1}), replace=True)
    assert corrected(client) == [0.5, 0.4]
    rewritten = store(flattered(answer="Friday, then."), replace=True)
    found = agreement(client)
    assert (found["compared"], corrected(client)) == (0, [None, None])
    assert found["warnings"] == ["Left out, as the text has changed since it was labelled: 80."]
    upload_files({"copy.json": b"".join(client.get(f"{API}/export/"))}, "copy")
    assert agreement(client, "/api/v1/experiments/copy") == found
    send(client, "id,verdict\nlong0,fail", random=True)
    uploads.remove(rewritten)
    finish_jobs()
    uploads.remove(regraded)
    finish_jobs()
    assert corrected(client) == [0.5, 0.4]


def test_a_label_follows_its_record_to_another_mapping_and_counts_while_the_text_is_the_same(
    client,
):
    def mapping(column, **more):
        return {"id": "id", "stages": [{"name": "A", "output": column}], **more}

    upload = upload_files({"runs.csv": b"id,one,two\na,Yes.,No.\n"}, mapping=mapping("one"))
    send(client, "id,verdict\na,pass", random=True)
    counted = []
    for each in (mapping("one", task="id"), mapping("two"), mapping("one")):
        map_again(upload, each)
        counted.append(agreement(client)["rows"][0]["labels"])
    assert counted == [1, 0, 1]


def test_labels_travel_in_an_export_and_as_csv(client, labelled):
    send(client, "id,check,verdict,author\nlong4,,pass,\nlong70,day,fail,=ada")
    send(client, "id,verdict\nlong71,skip", random=True)
    before, sheet = agreement(client), exported(client)
    upload_files({"copy.json": b"".join(client.get(f"{API}/export/"))}, "copy")
    assert agreement(client, "/api/v1/experiments/copy") == before
    assert len(list(csv.DictReader(io.StringIO(sheet)))) == 83
    send(client, sheet, remove=True)
    assert client.get(f"{API}/reviews/").json()["reviews"] == []
    assert send(client, sheet)["problems"] == []
    assert (agreement(client), exported(client)) == (before, sheet)


def test_all_checks_are_pooled_and_the_files_claims_can_be_the_grader(client):
    rule = {"type": "contains", "value": "Meet"}
    checks = [{"name": name, "rule": rule, "claimed": False} for name in "abc"]
    store(
        [
            chain("x", id="x", checks=checks),
            chain("y", id="y", checks=[{"name": "a", "claimed": False}]),
        ]
    )
    send(client, "id,check,verdict\nx,a,pass\nx,b,fail\ny,a,fail")
    found = agreement(client, check="*")
    assert (found["compared"], found["rows"][0]["rate"], found["both_pass"]) == (3, 0.75, 1)
    assert agreement(client, check="a", grader="claims")["only_people_pass"] == 1
    assert agreement(client)["warnings"] == ["The labels are not on whole chains, but on a, b."]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("id,verdict\nz,pass", "line 2: no chain has id “z”"),
        ("id,verdict\na,pass", "line 2: 2 chains have id “a”; they differ in condition, so give"),
        ("id,verdict\nb,maybe", 'line 2: verdict: expected pass, fail or skip, found "maybe"'),
        ("id,check,verdict\nb,night,pass", "line 2: its chain has no check “night”; it has day"),
        ("id,verdict\nb,pass\nb,fail", "line 2 and line 3: one author gives several verdicts"),
        ("id,label\nb,pass", "it has no column “verdict”; its columns are id, label"),
        ("id,check name,verdict\nb,day,pass", "it has no column “check”: rename “check name”"),
        ("id,verdict\nb,", "no row has a verdict"),
        ("", "the file is empty"),
    ],
)
def test_a_bad_row_is_named_and_not_stored(client, text, problem):
    store([chain(id="a"), chain(id="a", condition="template"), chain(id="b")])
    report = send(client, text)
    assert (report["refused"], report["added"]) == (1, 0)
    assert report["problems"][0].startswith(f"labels.csv: {problem}")


def test_a_spreadsheets_csv_is_read_and_its_good_rows_are_kept(client):
    store([chain(id="é"), chain(id="é", condition="template"), chain(id="b")])
    text = "My labels;;\r\nID;Condition;Verdict\r\né;template;FAIL\r\n;;\r\nb;;Yes\r\nc;;no\r\n"
    report = send(client, text.encode("cp1252"))
    assert (report["added"], report["refused"]) == (2, 1)
    assert [row["only_people_fail"] for row in agreement(client)["rows"]] == [0, 1]


def test_a_numeric_factor_is_matched_however_it_is_written_but_an_id_is_not(client):
    store([chain(id="1", factors={"heat": heat}) for heat in (0.5, 1)])
    report = send(client, "id,heat,verdict\n1,5.0E-01,pass\n1,1.00,pass\n1.0,1,pass")
    assert (report["added"], report["refused"]) == (2, 1)


def test_with_logins_a_file_cannot_change_someone_elses_label():
    store([chain(id="a")])
    ada, bo = (script(account(name, "editor")) for name in ("ada", "bo"))
    send(ada, "id,verdict\na,pass", random=True)
    report = send(bo, "id,verdict,author\na,fail,ada\na,fail,")
    assert report["problems"] == ["labels.csv: line 2: only ada can change their own label"]
    assert agreement(bo)["people"][0]["agreed"] == 0


@pytest.mark.parametrize("query", [{}, {"where": "task=t4"}, {"by": "model"}])
def test_each_of_the_four_counts_opens_exactly_its_chains(client, labelled, query):
    table = client.get(f"{PAGES}/notes/", query).context["agreement"]["counts"]
    cells = [cell for row in table.rows for cell in row[3:] if cell.href]
    opened = [client.get(cell.href.replace(PAGES, API)).json()["count"] for cell in cells]
    assert opened == [cell.values[""] for cell in cells] != []


def test_tables_and_comparisons_show_the_corrected_figures_beside_the_raw(client, labelled):
    rates = client.get(f"{PAGES}/table/?by=condition").context["corrected"]
    assert [cell.text for cell in rates.rows[1][:3]] == ["long", "40%", "80%"]
    gaps = client.get(f"{PAGES}/compare/?by=condition").context["corrected"]
    assert [gaps.rows[0][at].text for at in (0, 1, 2, 7)] == ["short", "long", "−10.0", "+30.0"]
    assert client.get(f"{PAGES}/table/?score=check.day").context["corrected"] is None


def test_a_figure_has_the_corrected_rates_beside_the_raw(client, labelled):
    assert client.get(f"{PAGES}/compare/charts/?x=condition").context["can_correct"]
    rows = client.get(f"{API}/figure/?x=condition&rates=corrected&format=json").json()["rows"]
    assert [
        (row["rate"], row["value"], row["n"]) for row in rows if row["condition"] == "long"
    ] == [
        ("by the grader", 0.8, 100),
        ("corrected", 0.4, 40),
    ]
    refused = client.get(f"{API}/figure/?x=condition&rates=corrected&score=check.day")
    assert "30 random labels" in refused.json()["detail"]


def test_the_commands_store_labels_and_give_the_agreement(product, tmp_path):
    (tmp_path / "runs.jsonl").write_bytes(as_lines(flattered()))
    (tmp_path / "labels.csv").write_text(truth(check="day"))
    product.run("import", tmp_path / "runs.jsonl", "--experiment", "relay")
    product.run("label", "relay", tmp_path / "labels.csv", "--random")
    shown = product.run("agreement", "relay", "--check", "*").stdout
    assert "Kappa 0.61 (0.42 to 0.75) on 80 labels" in shown
    gaps = r"short +long +−10.0 +n=40 and 40 .* not clear +\+30.0 +n=100 and 100"
    assert re.search(gaps, shown)
    asked = ("relay", "--score", "check.day", "--corrected")
    assert re.search(gaps, product.run("compare", *asked).stdout)
    assert product.json("table", *asked)["rows"][1]["corrected"]["rate"] == 0.4
    product.run("report", *asked, "--output", tmp_path / "report.html")
    assert "Corrected differences" in (tmp_path / "report.html").read_text()


def test_a_file_is_sent_from_the_page(client):
    store(flattered())
    file = SimpleUploadedFile("labels.csv", truth().encode() + b"nobody,,pass,")
    page = client.post(f"{PAGES}/notes/labels/", {"file": file, "random": "on"}).text
    assert "Labels: 80 added; 1 refused." in page
    assert corrected(client) == [0.5, 0.4]
    file.seek(0)
    page = client.post(f"{PAGES}/notes/labels/", {"file": file, "remove": ""}).text
    assert "Labels: 80 removed; 1 refused." in page


@pytest.mark.parametrize("is_random", [True, False])
def test_a_group_that_the_grader_flatters_is_named_from_random_labels(client, is_random):
    store(flattered())
    long_only = "".join(line for line in truth().splitlines(True) if not line.startswith("short"))
    send(client, long_only, random=is_random)
    found = agreement(client)
    named = [(each["levels"], each["passes_more"]) for each in found["leans"]]
    assert (found["errors_p"], named) == (None, [({"condition": "long"}, True)] * is_random)
    said = "The grader passes more than people do in long (p &lt; 0.001)."
    assert (said in client.get(f"{PAGES}/notes/").text) == is_random


def test_the_chains_on_which_people_differ_can_be_opened(client, labelled):
    send(client, "id,verdict,author\nshort0,fail,bo\nshort1,pass,bo\nlong9,pass,bo\n")
    page = client.get(f"{PAGES}/notes/").context["agreement"]
    opened = client.get(page["contested_url"]).context["page"]
    assert (page["contested"], opened.paginator.count) == (2, 2)


def test_excels_encoding_is_read_with_no_word_of_a_mapping(client):
    store(flattered())
    report = send(client, "Id;Verdict;Author\r\nlong1;TRUE;Zoë\r\n".encode("cp1252"))
    assert (report["added"], "Zoë" in exported(client)) == (1, True)
    assert report["problems"][0].endswith("save it as UTF-8")
