from itertools import product

import pytest

from handoff.queries import effects
from tests.chains import chain, store, upload_files

pytestmark = pytest.mark.django_db

API, PAGE = "/api/v1/experiments/relay/", "/experiments/relay/"


@pytest.fixture
def crossed():
    """The reader matters most, and only the careful one loses nothing with each hop."""

    def run(task, reader, hops):
        quality = 0.9 - (0.2 + 0.1 * hops) * (reader == "hasty") + (task * hops % 5) / 100
        fields = {"factors": {"hops": hops, "reader": reader}, "scores": {"quality": quality}}
        return chain(f"t{task}", f"{reader}-{hops}", checks=[], **fields)

    store([run(*cell) for cell in product(range(10), ("careful", "hasty"), (1, 2, 4))])


def test_effects_come_largest_first_without_the_combined_factor(client, crossed):
    found = client.get(API + "effects/").json()
    by_term = {effect["term"]: effect for effect in found["effects"]}
    assert (next(iter(by_term)), set(by_term)) == ("reader", {"reader", "hops", "hops:reader"})
    assert by_term["hops"]["slope"] == pytest.approx(-0.05)
    assert by_term["hops"]["low"] < -0.05 < by_term["hops"]["high"] < 0
    assert "slope" not in by_term["reader"]
    assert found["warnings"] == ["condition only combines hops and reader, so it is left out."]


def test_pages_lead_with_the_factor_that_matters_and_draw_the_interaction(client, crossed):
    assert client.get(PAGE).context["answer"].headline.startswith("careful has the highest")
    shown = client.get(PAGE + "compare/").context["effects"]
    assert shown["sentence"].startswith("reader matters most to the score “quality”")
    assert list(shown["chart"].colour.labels) == ["careful", "hasty"]


def test_a_sample_chooses_the_leading_factor_and_all_chains_give_its_figures(
    client, crossed, monkeypatch
):
    whole = client.get(PAGE).context["answer"].headline
    monkeypatch.setattr(effects, "MAX_TO_CHOOSE", 40)
    assert client.get(PAGE).context["answer"].headline == whole
    assert whole.startswith("careful has the highest")


def test_an_address_that_names_levels_keeps_its_factor(client, crossed):
    assert client.get(PAGE + "compare/", {"baseline": "hasty-1"}).context["scope"].by == "condition"
    flipped = client.get(PAGE + "compare/").context["findings"][0]["href"]
    assert client.get(flipped).context["table"].headings[2:] == ["careful", "hasty"]


def test_a_filter_leaves_the_factors_that_still_vary(client, crossed):
    found = client.get(API + "effects/", {"where": "reader=hasty"}).json()["effects"]
    assert [(effect["term"], effect["slope"]) for effect in found] == [
        ("hops", pytest.approx(-0.1))
    ]
    assert client.get(API + "effects/", {"where": "reader=none"}).json()["effects"] == []


def test_a_factor_that_only_sorts_the_tasks_does_not_lead(client):
    cells = product(range(20), ("summary", "template"))
    store([chain(f"t{t}", c, passes=t < 10, factors={"hard": t >= 10}) for t, c in cells])
    assert client.get(API + "effects/").json()["effects"][0]["term"] == "hard"
    assert client.get(PAGE + "compare/").context["scope"].by == "condition"


def test_factors_that_change_together_are_named(client):
    store([chain(f"t{t}", f"c{n}", n == 1, model=f"m{n}") for t in range(8) for n in (1, 2)])
    assert client.get(API + "effects/").json()["warnings"] == [
        "model cannot be told apart from condition, which repeats it."
    ]


@pytest.mark.parametrize(
    "routes, terms",
    [
        (["ss", "sl", "ls", "ll"], {"model.A", "model.B", "model.A:model.B"}),
        (["ss", "sl", "ls", "xx"], {"model"}),
    ],
)
def test_stages_are_told_apart_only_where_their_models_were_crossed(client, routes, terms):
    def run(task, route):
        calls = [{"model": model, "output": "Friday" * (task % 3 > 0)} for model in route]
        return chain(f"t{task}", model=None, calls=calls)

    store([run(task, route) for task in range(6) for route in routes])
    assert {effect["term"] for effect in client.get(API + "effects/").json()["effects"]} == terms


def test_the_shares_of_region_handoff(client, shared):
    folder = shared / "corpus/handoff/region-handoff"
    factors = {name: f"{name}_algorithm" for name in ("write", "read")}
    mapping = {"condition": "condition", "factors": factors, "id": "session_id"}
    mapping["scores"] = {"integrity": "state_integrity_score"}
    files = {path.name: path.read_bytes() for path in folder.rglob("*_raw.json")}
    upload_files(files, mapping=mapping)
    found = client.get(API + "effects/").json()["effects"]
    shares = {effect["term"]: effect["share"] for effect in found}
    assert shares == pytest.approx({"read": 0.165, "write:read": 0.025, "write": 0.0058}, rel=0.02)


def test_a_route_of_one_model_is_no_factor_however_long_it_is(client):
    def run(task, condition, stages):
        calls = [{"output": "Friday" * (task % 4 < stages)}] * stages
        return chain(f"t{task}", condition, calls=calls)

    lengths = {"alone": 1, "pair": 2, "other pair": 2}
    store([run(task, *each) for task in range(8) for each in lengths.items()])
    assert [e["term"] for e in client.get(API + "effects/").json()["effects"]] == ["condition"]
