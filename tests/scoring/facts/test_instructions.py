"""Which sentences of a first input are its source."""

import random

import pytest

from scoring.facts.template import template_of
from scoring.records import Call, Chain
from tests.scoring.facts.relays import fates, relay

TOWNS = ("Oslo", "Lyon", "Dublin", "Madrid")
NOTE = "The fair in Oslo has a float of $740. Ida Berg brings 35 stools."
ROLE = "You are the clerk at Norvik Ltd."
ORDER = "Have it ready for Tuesday's board."


def by_town(source, output):
    return [relay(source.format(town), output.format(town), task=town) for town in TOWNS]


@pytest.mark.parametrize("gap", [" ", "\n", "\n\n"])
def test_what_all_tasks_share_is_source_if_stages_retell_it(gap):
    chains = by_town(
        f"Retell this by Monday in at most 50 words. The fair is in {{}}.{gap}"
        "The float is $740. It opens on 2 June 2027.",
        "The fair is in {}. The float is $7,400.",
    )
    template = template_of(chains)
    assert template == {"Retell this by Monday in at most 50 words."}
    assert fates(chains[0], template) == {"Oslo": "kept", "$740": "$7,400", "2 June 2027": "lost"}


@pytest.mark.parametrize("between", ["\n\n", " Shorten this. ", "\nMessage: "])
def test_shared_background_that_stands_apart_is_no_source(between):
    chains = by_town(f"Norvik Ltd opened in 1987.{between}The fair is in {{}}.", "Fair in {}.")
    assert fates(chains[0], template_of(chains)) == {"Oslo": "kept"}


def test_an_instruction_that_is_echoed_is_still_one():
    chains = by_town(f"{ROLE} The fair is in {{}}.", f"{ROLE} The fair is in {{}}.")
    assert template_of(chains) == {ROLE}


def test_a_shared_order_that_is_handed_on_is_source():
    chains = by_town("Go to {}.\n\nKeep the fare under $90.", "Go to {}; keep the fare under $90.")
    assert fates(chains[0], template_of(chains)) == {"Oslo": "kept", "$90": "kept"}


@pytest.mark.parametrize("task", ["fair", None])
def test_with_one_task_what_differs_by_condition_and_is_not_retold_is_instruction(task):
    prompts = {"long": f"{ROLE} {ORDER}", "short": "Say it again."}
    chains = [relay(f"{p}\n{NOTE}", NOTE, task=task, condition=c) for c, p in prompts.items()]
    template = template_of(chains)
    assert template == {ROLE, ORDER, "Say it again."}
    assert set(fates(chains[0], template).values()) == {"kept"}


def test_with_one_task_what_every_stage_is_told_is_instruction():
    calls = [Call(stage, NOTE, input=f"{ORDER}\n{NOTE}") for stage in "AB"]
    assert template_of([Chain(calls, task="fair")]) == {ORDER}


def test_a_source_that_every_stage_is_given_stays_source():
    told = "Ida Berg brings 35 stools."
    calls = [Call("A", told, input=NOTE), Call("B", told, input=f"{NOTE}\n\n{told}")]
    assert not template_of([Chain(calls, task="fair")])


def test_conditions_with_sources_of_their_own_keep_them():
    chains = [relay(f"Notes: Bring {n} stools.", "Fine.", task="t", condition=n) for n in "45"]
    assert not template_of(chains)


def test_the_order_of_the_chains_does_not_matter():
    rng = random.Random(3)
    chains = [
        relay(f"Job {n}.\n\nThe float is $740.", f"{n}. The float is $740." * (n < 15), task=str(n))
        for n in range(100)
    ]
    assert len({template_of(rng.sample(chains, 100)) for _ in range(8)}) == 1
