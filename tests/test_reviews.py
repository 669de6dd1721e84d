import pytest

from handoff.models import Chain
from tests.chains import chain, rescore, store, table_rows

pytestmark = pytest.mark.django_db
API = "/api/v1/experiments/relay"


def number(task):
    return Chain.objects.get(task=task).pk


def review(client, task, **parts):
    return client.post(f"{API}/chains/{number(task)}/reviews/", parts, "application/json")


def tasks(client, **query):
    return [each["task"] for each in client.get(f"{API}/chains/", query).json()["results"]]


@pytest.fixture
def reviewed(client):
    store([chain("a"), chain("b", passes=False), chain("c"), chain("d", error="429"), chain("e")])
    review(client, "a", verdict="pass", tags=["clear"])
    review(client, "b", verdict=True, tags="synonym, clear, synonym", note=" Soon is fine. ")
    review(client, "c", check="day", verdict="FAIL")
    review(client, "d", verdict="fail")


def test_a_reviewers_verdict_is_compared_with_the_computed_one_and_changes_no_rate(
    client, reviewed
):
    listed = client.get(f"{API}/reviews/").json()
    assert [list(row.values()) for row in listed["agreement"]] == [
        [None, "recomputed", 2, 1, 1, 0, 0],
        [None, None, 0, 0, 0, 0, 1],
        ["day", "recomputed", 1, 0, 0, 1, 0],
    ]
    assert listed["tags"] == {"clear": 2, "synonym": 1}
    assert listed["reviews"][1]["note"] == "Soon is fine."
    assert [(row["passed"], row["scored"]) for row in table_rows()] == [(3, 4)]


def test_chains_are_filtered_by_tag_and_review(client, reviewed):
    kinds = ("any", "none", "pass", "fail", "agrees", "differs")
    found = ["".join(tasks(client, review=kind)) for kind in kinds]
    assert found == ["abcd", "e", "ab", "cd", "a", "bc"]
    assert tasks(client, tag="clear", outcome="fail") == ["b"]


def test_reviews_outlast_a_rescore_and_are_compared_with_its_verdicts(client, reviewed):
    soon = {"name": "day", "rule": {"type": "contains", "value": "soon"}}
    rescore([soon])
    assert tasks(client, review="agrees") == ["b", "c"]


def test_a_review_is_replaced_and_an_empty_one_is_removed(client, reviewed):
    (kept,) = review(client, "a", note="Second look.").json()["reviews"]
    assert (kept["verdict"], kept["tags"], kept["note"]) == (None, [], "Second look.")
    assert review(client, "a").json() == {"reviews": []}


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"verdict": "maybe"}, "verdict: expected a verdict"),
        ({"check": "night", "note": "x"}, "no check “night”"),
        ({"note": "x" * 10_001}, "over the limit of 10,000"),
        ({"tags": {"a": 1}}, "tags: expected a list"),
        ({"notes": "x"}, "a review has only check, verdict, tags, note"),
    ],
)
def test_a_bad_review_is_refused_and_the_stored_one_stays(client, reviewed, parts, cause):
    refused = review(client, "a", **parts)
    assert refused.status_code == 400
    assert cause in refused.json()["detail"]
    assert tasks(client, tag="clear") == ["a", "b"]


def test_a_chain_of_another_experiment_cannot_be_reviewed_here(client, reviewed):
    store([chain("foreign")], "other")
    assert review(client, "foreign", note="x").status_code == 404


def test_a_note_is_typed_on_a_transcript(client):
    store([chain("a")])
    transcript = f"/experiments/relay/chains/{number('a')}/"
    typed = {"verdict": "fail", "note": "<i>odd</i>\0"}
    page = client.post(f"{transcript}review/", typed, follow=True).text
    assert "&lt;i&gt;odd&lt;/i&gt;\ufffd" in page
    assert "differs from the recomputed pass" in page


def test_a_refused_form_comes_back_with_what_was_typed(client, reviewed):
    typed = {"tags": "x" * 61, "note": "A long thought."}
    for task in "ae":
        page = client.post(f"/experiments/relay/chains/{number(task)}/review/", typed).text
        assert "The review was not saved" in page
        assert "A long thought.</textarea>" in page


def test_notes_are_listed_by_how_they_stand_to_the_verdict_on_view(client, reviewed):
    page = client.get("/experiments/relay/notes/?basis=recomputed&standing=reviewer_passes")
    assert [row[0].text for row in page.context["table"].rows] == ["b"]
