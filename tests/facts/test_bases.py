"""Each figure of the Facts tab says which chains it is of."""

import pytest

from handoff.models import Chain, Experiment
from handoff.store import experiments
from tests.chains import store
from tests.facts.support import API, CORRUPTED, PADDED, PAGE, SOURCE, WITHOUT_DAY, relay
from tests.facts.test_tab import words

pytestmark = pytest.mark.django_db


def test_the_share_names_the_chains_and_tasks_that_have_a_fact(client):
    store([relay(SOURCE), *(relay("Go.", source="Go on.", task=task) for task in "ab")])
    page = client.get(f"{PAGE}facts/")
    assert "That rests on 1 of 3 chains, from 1 of 3 tasks" in words(page)
    chains = page.context["found"]["table"].rows[0][1]
    assert (chains.text, chains.note) == ("1", "of 3")
    assert client.get(chains.href).context["page"].paginator.count == 1


def test_one_task_of_several_has_no_interval(client):
    late = [relay("Go.", source="Go on Monday.", task="b", repeat=n) for n in range(5)]
    store([relay("Go.", source=f"Pay $950{n}.", task=f"c{n}") for n in range(2)] + late)
    kinds = client.get(f"{PAGE}facts/").context["found"]["kinds"].rows
    assert [(kind.text, kept.note) for kind, kept, *_ in kinds] == [
        ("money", "0/2 · 0–66%"),
        ("weekday", "0/5"),
    ]


def test_stages_that_only_some_chains_have_are_pointed_out(client):
    store([relay(SOURCE, SOURCE, SOURCE), relay(SOURCE, WITHOUT_DAY, repeat=1)])
    said = "Not every chain has every stage (2 at stage A, 2 at stage B, 1 at stage C)"
    assert said in words(client.get(f"{PAGE}facts/"))
    assert said in client.get(f"{API}facts/").json()["warnings"][0]
    assert "Not every" not in words(client.get(f"{PAGE}facts/?where=repeat=1"))


def test_a_stage_that_chains_share_is_also_counted_once(client):
    store([relay(PADDED, f"{PADDED}{' Bye.' * n}", repeat=n) for n in range(3)])
    assert "all stages have 1 invented (not 3)." in words(client.get(f"{PAGE}facts/"))
    assert "counted once" not in words(client.get(f"{PAGE}facts/?where=repeat=1"))


def test_texts_alone_are_compared_on_the_facts_kept(client):
    store([relay(SOURCE), relay(CORRUPTED, condition="short")])
    tab = client.get(f"{PAGE}facts/").text
    assert f'href="{PAGE}compare/"' in tab
    assert f'href="{PAGE}compare/?by=condition&amp;score=facts.kept"' in tab
    assert "100% → 33.3%" in client.get(f"{PAGE}compare/").text


def test_no_figure_stands_in_a_field_of_the_download(client):
    store([relay(SOURCE)])
    saved = client.get(f"{PAGE}facts/", {"table": "After each hop", "download": "csv"})
    assert ",words,words (n),overlap," in words(saved)


def test_levels_have_their_display_names(client):
    store([relay(CORRUPTED, model="m-1"), relay(SOURCE, condition="full", model="m-2")])
    names = {"condition": {"plain": "As it came"}, "model": {"m-1": "Model One"}}
    experiments.set_details(Experiment.objects.get(), {"level_names": names})
    transcript = f"chains/{Chain.objects.earliest('pk').pk}/"
    for page in ("facts/", "facts/chains/?show=changed", "chains/", f"{transcript}?phrase=Friday"):
        said = words(client.get(PAGE + page))
        assert "As it came" in said, page
    assert "m-1" not in said
