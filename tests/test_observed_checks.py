import pytest

from scoring.format import parse_chain
from scoring.score import score_chain
from scoring.values import InvalidValue
from tests.chains import DAY, chain, finish_jobs, rescore, store, table_rows, upload_files

pytestmark = pytest.mark.django_db

POLITE = {"name": "polite", "rule": {"type": "contains", "value": "please"}, "observe": True}


def verdict_of(*checks, **fields):
    return score_chain(parse_chain(chain(checks=list(checks), **fields)))


@pytest.mark.parametrize("rule", [POLITE["rule"], {"type": "unknown"}])
def test_an_observed_check_does_not_decide(rule):
    verdict = verdict_of(DAY, POLITE | {"rule": rule})
    assert (verdict.outcome, verdict.score) == ("pass", 1)


def test_observed_checks_alone_leave_the_chain_to_its_claim():
    assert verdict_of(POLITE).outcome == "unscored"
    claimed = verdict_of(POLITE, claimed={"passed": True})
    assert (claimed.outcome, claimed.basis, claimed.disagrees) == ("pass", "claimed", None)


def test_observe_is_true_or_false():
    with pytest.raises(InvalidValue, match=r"checks\[0\].observe"):
        verdict_of(POLITE | {"observe": "the sky"})


def test_observing_a_check_later_makes_no_disagreement():
    deciding = POLITE | {"observe": False, "claimed": False}
    store([chain(checks=[DAY | {"claimed": True}, deciding])])
    assert [(row["passed"], row["disagreements"]) for row in table_rows()] == [(0, 0)]
    rescore([{"name": "polite", "amend": True, "observe": True}])
    (row,) = table_rows()
    assert (row["passed"], row["disagreements"], row["checks"]["polite"]["rate"]) == (1, 0, 0)


def test_the_editor_adds_an_observed_check_that_survives_an_export(client):
    store([chain()])
    form = {"name": "polite", "type": "contains", "rule.value": "please", "observe": "on"}
    client.post("/experiments/relay/checks/edit/", form)
    finish_jobs()
    assert "observed only" in client.get("/experiments/relay/checks/").text
    (listed,) = client.get("/api/v1/experiments/relay/chains/").json()["results"]
    assert (listed["outcome"], listed["observed"]) == ("pass", ["polite"])
    assert "observed only" in client.get(listed["page"]).text
    exported = b"".join(client.get("/api/v1/experiments/relay/export/").streaming_content)
    upload_files({"export.json": exported}, "copy")
    assert table_rows("copy") == table_rows()
