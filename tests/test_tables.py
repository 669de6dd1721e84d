import html
import json
import re

import pytest

from handoff.readers.sources import from_paths
from tests.chains import chain, store, table_rows, upload_files

pytestmark = pytest.mark.django_db
API = "/api/v1/experiments/relay"


def shows(found, expected):
    """Whether the rows have every figure of the expected ones, to four significant digits."""

    def figures(row, names):
        return [f"{row[n]:.4g}" if isinstance(row[n], float) else row[n] for n in names]

    return all(
        figures(row, want) == figures(want, want) for row, want in zip(found, expected, strict=True)
    )


def files_at(path):
    return {source.path: source.open().read() for source in from_paths([path])}


def test_the_relay_sample_gives_its_table_and_comparison(client, shared):
    upload_files(files_at(shared / "samples/relay.json"), experiment=None)
    expected = json.loads((shared / "samples/relay.expected.json").read_text())
    assert shows(client.get(f"{API}/table/?by=condition").json()["rows"], expected["table"])
    assert shows(client.get(f"{API}/compare/").json()["comparisons"], expected["comparisons"])


def test_the_verifier_pipeline_gives_its_published_figures(client, shared, settings):
    folder = shared / "corpus/handoff/verifier-pipeline"
    mapping = json.loads((settings.ASSETS / "examples/mappings/verifier-pipeline.json").read_text())
    upload_files(files_at(folder / "direct"), mapping=mapping, constants={"model": "m"})
    expected = json.loads((folder / "expected.json").read_text())["direct"]
    assert shows(table_rows(), expected["table"])
    compared = client.get(f"{API}/compare/?pairs=A:B,B:C1,C1:D1,C2:D2").json()["comparisons"]
    assert shows(compared, expected["comparisons"])
    assert compared[3]["sentence"] == (
        "D2 passes 16 points fewer than C2 on the same 200 tasks, p < 0.001."
    )
    assert client.get(f"{API}/chains/?disagrees=yes").json()["count"] == 19


def test_errors_and_unscored_chains_are_counted_beside_the_rate():
    store([chain("a"), chain("b", error="rate limit"), chain("c", checks=[])])
    expected = {"chains": 3, "scored": 1, "passed": 1, "rate": 1.0, "errors": 1, "unscored": 1}
    assert shows(table_rows(), [expected])


def test_what_does_not_exist_is_null():
    store([chain(checks=[])])
    [row] = table_rows()
    names = ("rate", "low", "high", "claimed_passed", "disagreements", "tokens", "cost")
    assert [row[name] for name in names] == [None] * 7


def test_claims_alone_are_counted_but_not_called_audited():
    store([chain(checks=[], claimed={"passed": "yes"})])
    [row] = table_rows()
    assert (row["passed"], row["recomputed"], row["disagreements"]) == (1, 0, None)


def test_sender_against_receiver():
    def relay(sender, receiver):
        calls = [{"output": "", "model": sender}, {"output": "Friday", "model": receiver}]
        return chain(model=None, calls=calls)

    store([relay("x", "y"), relay("y", "y")])
    rows = table_rows(by="model.A,model.B,model")
    assert [(r["model.A"], r["model.B"], r["model"]) for r in rows] == [
        ("x", "y", "x → y"),
        ("y", "y", "y"),
    ]


def test_numeric_levels_keep_their_type_and_order_with_the_missing_one_last():
    store([chain(factors={"depth": depth}) for depth in (10, None, 2, "2", 0.5)])
    rows = table_rows(by="depth")
    assert [(row["depth"], row["chains"]) for row in rows] == [(0.5, 1), (2, 2), (10, 1), (None, 1)]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("table/?by=colour", "no factor “colour”"),
        ("table/?where=small", "NAME=VALUE"),
        ("compare/?pairs=summary:other", "Its levels are: summary"),
        ("chains/?outcome=great", "not a valid choice"),
        ("chains/?check=night", "no check “night”"),
        ("chains/?page=0", "greater than or equal to 1"),
    ],
)
def test_a_bad_query_gets_400_and_its_cause(client, query, cause):
    store([chain()])
    response = client.get(f"{API}/{query}")
    assert response.status_code == 400
    assert cause in response.text


def test_pairs_may_name_levels_with_colons_and_commas(client):
    store([chain(model="org/m:7b"), chain(model="a,b=c&d")])
    query = {"by": "model", "pairs": "a,b=c&d:org/m:7b"}
    [found] = client.get(f"{API}/compare/", query).json()["comparisons"]
    assert (found["a"], found["b"]) == ("a,b=c&d", "org/m:7b")


def test_every_count_on_the_overview_opens_exactly_its_chains(client):
    store(
        chain(task, condition, task != "a", model=model, claimed=True, error=task == "e")
        for task in "abcde"
        for condition in ("x=1,y&z", None)
        for model in ("org/m:7b", "<b>m</b>")
        if (task, model) != ("d", "org/m:7b")
    )
    page = "".join(
        client.get(f"/experiments/relay/{p}").text for p in ("", "table/", "table/?by=model")
    )
    cells = re.findall(r'<td class="n[^>]*>\s*<a href="([^"]*/chains/[^"]*)">(.*?)</a>', page, re.S)
    assert len(cells) >= 20
    for href, text in cells:
        # "3/4" stands for its four chains; any other cell here is a plain count.
        shown = re.search(r"/(\d+)", re.sub("<[^>]*>", "", text)) or re.search(r"(\d+)", text)
        listed = client.get("/api/v1" + html.unescape(href)).json()
        assert listed["count"] == int(shown[1]), href


def test_a_rate_that_is_not_its_plain_ratio_is_marked(client):
    store([chain("a", repeat=n) for n in range(3)] + [chain("b", passes=False)])
    assert "3/4 weighted" in client.get("/experiments/relay/").text
    assert "3/4 weighted" in client.get("/experiments/relay/survival/").text
    sheet = client.get("/api/v1/experiments/relay/table/", {"format": "md"}).text
    assert "3/4 weighted" in sheet and "the tasks' own rates" in sheet
    store([chain("b", passes=False, repeat=n) for n in (1, 2)])
    assert "3/6 ·" in client.get("/experiments/relay/").text


def test_the_overview_says_when_part_of_an_upload_was_refused(client):
    store([chain("a")])
    assert "Chains may be missing" not in client.get("/experiments/relay/").text
    lines = (json.dumps(chain(task), ensure_ascii=False) for task in ("b", "Zürich", "c"))
    upload_files({"towns.jsonl": "\n".join(lines).encode("cp1252")})
    assert "Chains may be missing" in client.get("/experiments/relay/").text
