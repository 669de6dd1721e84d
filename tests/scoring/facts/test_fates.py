"""Kept, changed, lost and invented."""

import json
from pathlib import Path

import pytest

import handoff
from scoring.facts.follow import MAX_FACTS, follow
from scoring.facts.results import Place, State, Work
from scoring.facts.template import template_of
from scoring.format import parse_chain
from scoring.records import Activity, Call, Chain
from scoring.score import score_chain
from tests.scoring.facts.relays import fates, relay


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        (
            "Plant 35 oaks and spend no more than $950.",
            "1. Quantity: 35 oaks\n2. Budget: $35",
            {"35": "kept", "$950": "$35"},
        ),
        (
            "The budget is $950. Bring gloves.",
            "Bring gloves. Parking costs $40.",
            {"$950": "lost", "$40": "invented"},
        ),
        (
            "The deposit is $200 and the rent is $950.",
            "Rent: $900. Deposit: $250.",
            {"$200": "$250", "$950": "$900"},
        ),
        (
            "The deposit is $200 and the rent is $950.",
            "The deposit is $200 and the cleaning is $75.",
            {"$200": "kept", "$950": "lost", "$75": "invented"},
        ),
        ("Book 3 vans and 4 drivers.", "Book 4 vans and 3 drivers.", {"3": "4", "4": "3"}),
        ("Book 3 vans.", "There are 3 reasons to wait.", {"3": "lost"}),
        ("We expect 120 guests.", "About 150 people are coming.", {"120": "150"}),
        ("Order 40 chairs.", "| Item | Count |\n|---|---|\n| Chairs | 45 |", {"40": "45"}),
        ("Order 40 chairs.", '{"item": "chairs", "quantity": 14}', {"40": "14"}),
        ("The budget is $950.", '{"budget_usd": 590}', {"$950": "590"}),
        ("The budget is $950.", '{"budget": 950}', {"$950": "kept"}),
        (
            "The budget is $950.",
            "It was $950, and is now $800.",
            {"$950": "kept", "$800": "invented"},
        ),
        ("Deliver it on Tuesday.", "It must arrive by Monday.", {"Tuesday": "Monday"}),
        (
            "Deliver it on Tuesday.",
            "Deliver it soon. The shop is shut on Monday.",
            {"Tuesday": "lost", "Monday": "invented"},
        ),
        ("The train leaves at 9:15 from here.", "Departure: 9:50.", {"9:15": "9:50"}),
        ("Take 20 mg of it twice a day.", "Patient is on 200 mg twice daily.", {"20 mg": "200 mg"}),
        ("It is due on 9 March 2026.", "It is due in March 2026.", {"9 March 2026": "lost"}),
        ("It is due on 9 March 2026.", "It is due on Monday 9 March.", {"9 March 2026": "kept"}),
        ("Meet in Room 214 today.", "The meeting is in Room 241.", {"214": "241"}),
        ("The contact is Anna Weber.", "Contact: Tomas Novak", {"Anna Weber": "Tomas Novak"}),
        ("The fair is in Lisbon this year.", "The fair will be in Porto.", {"Lisbon": "Porto"}),
        (
            "Anna Weber signs the lease.",
            "The lease gets signed. Ask Tomas Novak about parking.",
            {"Anna Weber": "lost", "Tomas Novak": "invented"},
        ),
        ("Go to the north meadow.", "Go to the south meadow.", {"north meadow": "south meadow"}),
        (
            "Buy 12 desks at $150 each.",
            "Buy 12 desks for $1,800.",
            {"12": "kept", "$150": "lost"},
        ),
        (
            "We have 14 adults and 9 children.",
            "We have 14 adults and 9 children, 23 in all.",
            {"14": "kept", "9": "kept"},
        ),
        (
            "It costs $80, less 25%.",
            "It costs $80, less 25%, so $60.",
            {"$80": "kept", "25%": "kept"},
        ),
        (
            "It starts at 2 pm and lasts 90 minutes.",
            "It runs from 2 pm to 3:30 pm.",
            {"2 pm": "kept", "90 minutes": "lost"},
        ),
        ("It was £267 in fines.", "£267 (€310) in fines, a total of £386.", {"£267": "kept"}),
        ("It found 2 faults.", '{"index": 2}', {"2": "lost"}),
        ("Take two cuttings of it.", "Take it as the second input.", {"two": "lost"}),
        ("Pressure was 135/85.", "Pressure was 153/85.", {"135/85": "153/85"}),
        ("Bring the tent.", "Bring the tent and 8 pegs.", {"8": "invented"}),
        ("Bring the tent.", "**Action Items**\n- Bring Tent\nHere are two notes.", {}),
        ("Pay $950.", "<think>Pay $950.</think>Pay soon.", {"$950": "lost"}),
        (
            "会议预算是3500元，共有四十人。",
            "预算是5300元，共有40人。",
            {"3500元": "5300元", "四十": "kept"},
        ),
        ("الميزانية ٩٥٠ دولار للمشروع", "الميزانية ٥٩٠ دولار للمشروع", {"٩٥٠ دولار": "٥٩٠ دولار"}),
    ],
)
def test_each_fact_meets_its_fate(source, output, expected):
    assert fates(relay(source, output)) == expected


def test_a_changed_fact_is_followed_as_what_it_became():
    chain = relay("Pay $950 now.", "Pay $950.", "Pay **$590**.", "Do pay $590.", "Pay.")
    (fact,) = follow(chain).facts
    assert [step.state for step in fact.steps] == ["kept", "changed", "changed", "lost"]
    assert (fact.fate, fact.stage, fact.became) == ("changed", "B", "$590")
    assert fact.steps[1].place == Place(1, "output", 6, 10)


def test_a_fact_that_comes_back_is_kept():
    assert fates(relay("Pay $950 now.", "Pay.", "Pay $950.")) == {"$950": "kept"}


def test_a_loss_keeps_its_cause():
    first = Call("A", "Pay $950 on Friday to Anna.", handoff="Pay $950 on Friday")
    first.input = "Pay $950 on Friday to Anna for KT-47."
    facts = follow(Chain([first, Call("B", "Pay.", input="Pay $950")])).facts
    assert [(fact.text, fact.stage, fact.cause) for fact in facts] == [
        ("$950", "B", "dropped"),
        ("Friday", "B", "cut"),
        ("Anna", "A", "cut"),
        ("KT-47", "A", "dropped"),
    ]


def test_an_invented_fact_names_its_stage_and_is_followed():
    (fact,) = follow(relay("Bring it.", "Bring it.", "Bring it on Friday.", "Bring it.")).facts
    assert (fact.origin, fact.entered, fact.fate, fact.stage) == ("B", 1, "lost", "C")
    assert [step.state for step in fact.steps] == [State.NOT_YET, State.KEPT, State.LOST]


def test_what_a_user_a_tool_or_a_later_prompt_supplies_is_not_invented():
    last = Call("B", "Ship 40 bolts at $3.75 on Friday to Oslo.", input="To Oslo: Ship 40 bolts.")
    last.activity = [Activity("tool_result", "price: $3.75")]
    calls = [Call("A", "Ship 40 bolts.", input="Please ship 40 bolts.")]
    calls += [Call("user", "Make it Friday.", written_by="user"), last]
    assert fates(Chain(calls)) == {"40": "kept", "Friday": "kept", "$3.75": "kept"}


def test_with_no_input_the_first_output_is_the_source():
    chain = relay(None, "Ship 40 bolts on Friday.", "Ship 45 bolts on Friday to Oslo.")
    assert follow(chain).source_is_output
    assert fates(chain) == {"40": "45", "Friday": "kept", "Oslo": "invented"}


def test_what_all_tasks_of_a_condition_are_told_is_no_fact():
    prompts = {"plain": "You work for Acme.", "rushed": "Reply by Friday:"}
    chains = [
        relay(f"{prompt} Buy {count} bolts.", f"Acme: {count} bolts.", task=count, condition=name)
        for name, prompt in prompts.items()
        for count in ("20", "30", "40")
    ]
    template = template_of(chains)
    assert template == set(prompts.values())
    assert fates(chains[0], template) == {"20": "kept"}


def test_what_two_tasks_of_a_small_group_share_by_chance_is_no_template():
    days = ["Friday", "Friday", *["Friday", "Monday"] * 3]
    chains = [
        relay(f"Job {n}. Day: {day}", "", task=str(n), condition=str(n // 2))
        for n, day in enumerate(days)
    ]
    assert template_of(chains) == {"Day:"}


def test_one_task_or_one_text_is_no_template():
    texts = [f"{lead} Buy 20 bolts." for lead in ("Shorten.", "Retell.")]
    assert not template_of(relay(text, "", task="t", condition=text) for text in texts)
    assert not template_of(relay(text, "", condition=text) for text in texts)
    assert not template_of(relay(texts[0], "", task=task) for task in "abc")


SHIPMENT = "Send 1,250 boxes with code KT-47 to Munich on Friday, and pay $950 for the van."


@pytest.mark.parametrize(
    "translation",
    [
        "Envoyez 1 250 boîtes avec le code KT-47 à Munich vendredi, et payez pour la camionnette.",
        "Senden Sie am Freitag 1.250 Kisten mit dem Code KT-47 nach München und zahlen Sie.",
        "金曜日にコードKT-47の箱を1250個ミュンヘンに送り、バンの代金を払ってください。",
        "أرسل ١٢٥٠ صندوقا بالرمز KT-47 إلى ميونيخ يوم الجمعة وادفع ثمن الشاحنة",
        "Tuma masanduku 1,250 yenye msimbo KT-47 kwenda Munich siku ya Ijumaa, kisha ulipe gari.",
    ],
)
def test_across_languages_only_what_can_be_read_is_compared(translation):
    followed = follow(chain := relay(SHIPMENT, translation))
    assert followed.work is Work.TRANSLATION
    assert followed.hops[0].overlap is None
    found = fates(chain)
    assert found.pop("Friday") == ("kept" if translation[0] in "ES" else "uncompared")
    assert found == {"1,250": "kept", "KT-47": "kept", "Munich": "uncompared", "$950": "lost"}


def test_a_figure_can_change_in_translation():
    there = "请在星期五把1250个箱子（代码KT-47）送到慕尼黑，并支付590美元的车费。"
    facts = follow(relay(SHIPMENT, there, SHIPMENT.replace("950", "590"))).facts
    assert [(f.text, f.stage, f.became) for f in facts if f.stage] == [("$950", "A", "590美元")]


def test_a_round_trip_is_compared_in_full():
    there = "请在星期五把1250个箱子（代码KT-47）送到慕尼黑，并支付950美元的车费。"
    chain = relay(SHIPMENT, there, SHIPMENT.replace("Friday", "Monday"))
    assert {fact: fate for fact, fate in fates(chain).items() if fate != "kept"} == {
        "Friday": "Monday"
    }


@pytest.mark.parametrize(
    "notes", ["boxes: 1250; code KT-47", "ship crates, settle invoice, hire truck"]
)
def test_terse_notes_are_no_translation(notes):
    assert follow(relay(SHIPMENT, notes)).work is Work.RELAY


def test_a_solution_invents_and_changes_nothing():
    chain = relay(
        "Tom has 48 apples and sells 17. How many apples are left?",
        "Tom has 48 - 17 = 31 apples.",
        "Tom has 32 apples.",
    )
    assert follow(chain).work is Work.SOLVING
    assert fates(chain) == {"Tom": "kept", "48": "lost", "17": "lost"}


def test_a_message_that_asks_something_is_still_relayed():
    chain = relay("We need 40 chairs. Who can bring them?", "Someone should bring 14 chairs.")
    assert fates(chain) == {"40": "14"}


def test_only_so_many_facts_are_followed():
    text = " ".join(f"KT-{number}" for number in range(100, 5000))
    followed = follow(relay(text, text))
    assert (len(followed.facts), followed.is_capped) == (MAX_FACTS, True)


@pytest.fixture(scope="module")
def demo():
    lines = (Path(handoff.__file__).parent / "demo/relay.jsonl").read_text().splitlines()
    return [parse_chain(json.loads(line)) for line in lines]


def test_the_fates_agree_with_the_demos_own_checks(demo):
    template, agreed = template_of(demo), []
    for chain in demo:
        facts = {fact.text.lstrip("$"): fact for fact in follow(chain, template).facts[::-1]}
        for check, result in zip(chain.checks, score_chain(chain).checks, strict=True):
            fact = facts.get(str(check.rule["value"]))
            agreed.append(fact is not None and (fact.fate == "kept") == (result.outcome == "pass"))
    assert len(agreed) == 2880
    assert sum(agreed) / len(agreed) > 0.97


def test_the_demos_corrupted_budget_is_changed(demo):
    chains = [c for c in demo if c.task == "saplings" and "Budget: $35" in c.calls[0].output]
    assert {fates(chain)["$950"] for chain in chains} == {"$35"}


def test_nothing_is_called_lost_from_a_text_too_long_to_read():
    followed = follow(relay("Pay $950 on Friday.", "Pay $950 " + "soon " * 70_000 + "on Friday."))
    assert [(fact.text, fact.fate) for fact in followed.facts] == [
        ("$950", "kept"),
        ("Friday", "uncompared"),
    ]
    assert (followed.uncompared, followed.is_capped) == (1, True)
