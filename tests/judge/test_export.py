"""A judge's verdicts travel in an export, to where no judge is set up."""

import json

import pytest

from handoff.models import Chain
from scoring.audit.episode import CRITERIA
from tests.chains import chain, rescore, store, table_rows, upload_files
from tests.judge.judged import DATED, counts, details, exported, says
from tests.scoring.audit.runs import play

pytestmark = pytest.mark.django_db


@pytest.fixture
def export(endpoint, monkeypatch):
    """Of a judged experiment. Afterwards there is no judge."""
    store([chain("a"), chain("b", passes=False)])
    rescore([DATED | {"carried": True}])
    monkeypatch.delenv("HANDOFF_JUDGE_URL")
    return json.loads(exported())


def bring_in(document, slug="copy"):
    return upload_files({"export.json": json.dumps(document).encode()}, slug)


def survival(client, slug):
    return client.get(f"/api/v1/experiments/{slug}/survival/").json()["rows"]


def test_it_imports_to_the_same_tables_and_travels_on(client, export):
    bring_in(export)
    rescore(slug="copy")
    bring_in(json.loads(exported("copy")), "third")
    assert counts("third") == (1, 2, 0, 2)
    assert table_rows("third") == table_rows("copy") == table_rows()
    assert survival(client, "third") == survival(client, "relay") != []
    assert details("third")[0] == f"{details()[0]} (as the file records it, from stand-in)"


def test_it_holds_the_same_chains(export):
    bring_in(export, "relay")
    assert Chain.objects.count() == 2


def test_a_verdict_does_not_outlive_its_text_or_its_question(export):
    export["chains"][0]["calls"][-1]["output"] = "Meet some day."
    bring_in(export)
    assert counts("copy") == (0, 1, 1, 1)
    rescore([{"name": "day", "rule": {"type": "judge", "question": "Is it polite?"}}], "copy")
    assert counts("copy") == (0, 0, 2, 0)


def test_a_judge_that_is_set_up_decides_for_itself(export, endpoint, monkeypatch):
    for each in export["chains"]:
        each["model_labels"][0]["passed"] = True
    monkeypatch.setenv("HANDOFF_JUDGE_URL", endpoint.url)
    bring_in(export)
    assert counts("copy") == (1, 2, 0, 2)


@pytest.mark.parametrize(
    ("damage", "scored"),
    [({"passed": "yes"}, 1), ({"span": [5, 9999]}, 2), ({"trail": "H?H"}, 2), ({"trail": "H"}, 2)],
)
def test_a_damaged_verdict_breaks_nothing(client, export, damage, scored):
    export["chains"][0]["model_labels"][0] |= damage
    bring_in(export)
    assert counts("copy")[1] == scored
    assert [row["n"] for row in survival(client, "copy")] == [1 + ("span" in damage)] * 3


def test_the_judges_marks_of_an_audit_episode_travel_too(endpoint, monkeypatch):
    endpoint.answer = lambda _body: says(json.dumps(dict.fromkeys(CRITERIA, 1)))
    bring_in(play("careful"), "relay")
    monkeypatch.delenv("HANDOFF_JUDGE_URL")
    bring_in(json.loads(exported()))
    assert counts("copy") == (0, 1, 0, 1)
    assert table_rows("copy") == table_rows()
