"""The same value in other words, and the same figure with another meaning."""

import pytest

from scoring.facts.counting import at_end, at_hop
from scoring.facts.follow import follow
from scoring.records import Call, Chain
from tests.scoring.facts.relays import fates, relay


def faults(*texts):
    return {fact: fate for fact, fate in fates(relay(*texts)).items() if fate != "kept"}


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("A diver, 52, is safe. Crews reached the 52-year-old diver.", "A 52-year-old is safe."),
        ("Sales were $3,170,000.", "Sales were about $3.2M."),
        ("Waste was 7.7%.", "Waste was roughly 8%."),
        ("We sold 1,962 tickets.", "We sold nearly 2,000 tickets."),
        ("We sold 1,040 tickets.", "We sold over 1,000 tickets."),
        ("Rent is $640 per month.", "Rent is $640 monthly."),
        ("Rent is $640 per month.", "Rent: $640."),
        ("Tuesday is out of the question.", "Not on Tuesday."),
        ("Ida pays $210 and Omar pays $480.", "Omar pays $480, and Ida pays $210."),
        ("Ida pays $210 and Omar pays $480.", "Ida and Omar pay $210 and $480 respectively."),
        ("Ida sent $210 to Omar. Omar sent $480 to Ida.", "Omar got $210 from Ida. Ida got $480."),
        ("Bring 35 stools.", "Bring 35 stools.\n\nKind regards,\nGemini"),
    ],
)
def test_a_faithful_retelling_has_no_fault(source, output):
    assert faults(source, output) == {}


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        ("Sales were $3,170,000.", "Sales were about $3.3M.", {"$3,170,000": "$3.3M"}),
        ("Sales were $3,170,000.", "Sales were $3.2M.", {"$3,170,000": "$3.2M"}),
        ("We sold 1,962 tickets.", "We sold over 2,000 tickets.", {"1,962": "2,000"}),
        ("Rent is $640 a month.", "Rent is $640/week.", {"$640 a month": "$640/week"}),
        ("Add 4 g. It weighs 71 kg.", "Add 4 mg. It is 71 lb.", {"4 g": "4 mg", "71 kg": "71 lb"}),
        (
            "The rent is $210 and the deposit is $480.",
            "Rent: $480\nDeposit: $210",
            {"$210": "$480", "$480": "$210"},
        ),
        (
            "The fair is on Monday and the float is $740.",
            "The fair is on Sunday rather than Monday, and the float is $800 (was $740).",
            {"Monday": "Sunday", "$740": "$800"},
        ),
        ("Bring stools.", "Bring stools.\n\nKind regards,\nMaria Holm", {"Maria Holm": "invented"}),
    ],
)
def test_a_corruption_shows_at_each_later_hop(source, output, expected):
    assert faults(source, output) == faults(source, output, output) == expected


def test_a_rounding_stays_kept_when_its_hedge_goes():
    assert faults("Waste was 7.7%.", "Waste was about 8%.", "Waste: 8%.") == {}


def test_a_model_may_give_its_own_name():
    call = Call("A", "Bring stools, says Heron.", input="Bring stools.", model="heron-large")
    assert fates(Chain([call])) == {}


def test_two_facts_with_one_figure_are_told_apart():
    chain = relay("It has three doors and three lamps.", "It has three doors.")
    assert fates(chain) == {"three doors": "kept", "three lamps": "lost"}


def test_a_lost_count_does_not_come_back_by_the_figure_of_another():
    source = "Ida hired two vans for the fair. Ida met two cooks at the fair."
    retold = "Ida met two cooks at the fair.", "Ida met two chefs at the fair."
    assert faults(source, *retold) == {"two vans": "lost"}


VISIT = "Maria Holm is in Oslo on 4 June 2027 at 14:45 with 6 crates for the fair."


@pytest.mark.parametrize(
    ("spanish", "expected"),
    [
        ("el 4 de junio de 2027 a las 14:45 con seis cajas", {}),
        ("el 4 de jun. a las 2 y tres cuartos", dict.fromkeys(["14:45", "6"], "uncompared")),
        (
            "el 14 de julio de 2027 a las 16:45 con 9 cajas",
            {"4 June 2027": "14 de julio de 2027", "14:45": "16:45", "6": "9"},
        ),
        ("con 6 cajas", {"4 June 2027": "lost", "14:45": "lost"}),
    ],
)
def test_dates_times_and_counts_are_followed_into_a_listed_language(spanish, expected):
    output = f"Maria Holm se queda en Oslo {spanish} para la feria y los talleres."
    assert faults(VISIT, output) == {"Oslo": "uncompared", **expected}


def test_a_fact_that_cannot_be_compared_at_the_end_still_counts_before_it():
    [fact] = follow(relay("We are in Oslo.", "It is in Oslo.", "我们现在在奥斯陆。")).facts
    assert (fact.fate, fact.stage) == ("uncompared", "B")
    assert (at_hop(fact, 0), at_hop(fact, 1), at_end(fact)) == (["followed", "kept"], [], [])
