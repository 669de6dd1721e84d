"""Versions of a stage's instructions, as Compare shows them."""

import re

import pytest
from django.utils.html import strip_tags

from tests.chains import chain, store

pytestmark = pytest.mark.django_db
TASKS = [
    "Order forty saplings for the orchard.",
    "The choir needs a hall in spring.",
    "Our van is due for new brakes.",
    "Find a caterer who does vegan food.",
    "Somebody must repaint the boat shed.",
    "Renew the library's insurance soon.",
]
BRIEF = "Pass this message on. Keep it brief and plain."
EXACT = "Pass this message on. Keep it exact and plain."


def relay(condition, prompt, tasks=TASKS, wrote="Noted: {}", **fields):
    return [
        chain(
            task,
            condition,
            checks=[],
            calls=[
                {"stage": "A", "input": f"Read this.\n{task}", "output": wrote.format(task)},
                {"stage": "B", "input": f"{prompt}\n{wrote.format(task)}", "output": "Done."},
            ],
            **fields,
        )
        for task in tasks
    ]


def shown(client, query=""):
    response = client.get(f"/experiments/relay/prompts/{query}")
    assert response.status_code == 200
    return response.text


def words(html):
    return " ".join(strip_tags(html).split())


def test_the_words_that_differ_between_conditions_are_marked(client):
    store(relay("short", BRIEF) + relay("long", EXACT))
    page = shown(client)
    assert re.findall(r"<(del|ins)>(.*?)</", page) == [("del", "brief"), ("ins", "exact")]
    assert "B 1 short a chain B 2 long a chain" in words(page)
    assert "saplings" not in page
    assert "mixes" not in page
    assert "/experiments/relay/prompts/" in client.get("/experiments/relay/compare/").text


def test_what_the_stage_before_wrote_is_no_instruction(client):
    polite = relay("polite", BRIEF, wrote="Here is the summary that you asked for. {}")
    store(relay("plain", BRIEF) + polite)
    assert shown(client).strip() == ""


def test_conditions_with_other_tasks_have_no_other_instructions(client):
    store(relay("one", BRIEF, TASKS[:3]) + relay("two", BRIEF, TASKS[3:]))
    assert shown(client).strip() == ""


def test_a_condition_whose_uploads_had_other_instructions_is_warned_of(client):
    store(relay("short", BRIEF) + relay("long", BRIEF))
    store(relay("short", EXACT, repeat=1))
    assert (
        "Condition short mixes 2 versions of the instructions at B. "
        "Of the chains read: 6 with version 1, 6 with version 2."
    ) in words(shown(client))
    assert shown(client, "?where=condition=long").strip() == ""


def test_a_recorded_instruction_is_shown_as_text(client):
    def given(task, condition, instruction):
        return chain(task, condition, calls=[{"output": "Yes.", "instruction": instruction}])

    said = {"one": "Answer in <b> tags only.", "two": "Answer in <i> tags only."}
    store([given(task, *each) for task in "xy" for each in said.items()])
    assert "Answer in &lt;<del>b</del>&gt; tags only." in shown(client)


def test_an_upload_of_new_tasks_under_a_changed_prompt_is_warned_of(client):
    more = [f"Count the {thing} twice." for thing in ("pears", "bolts", "geese", "maps", "cups")]
    store(relay("only", BRIEF))
    store(relay("only", EXACT, more))
    page = words(shown(client))
    assert "mixes 2 versions of the instructions at B" in page
    assert "Count the" not in page


def test_instructions_are_found_around_a_slot_in_a_sentence(client):
    def asked(task, manner):
        text = f"Please rewrite the note '{task[:-1]}' in {manner} for the next reader."
        return chain(task, manner, calls=[{"input": text, "output": "Done."}])

    store([asked(task, manner) for task in TASKS for manner in ("French", "verse")])
    page = shown(client)
    assert re.findall(r"<(?:del|ins)>(.*?)</", page) == ["French", "verse"]
    assert "Please rewrite the note" in page
    assert not re.search("saplings|choir|brakes|vegan|shed|insurance", page)


def test_a_handoff_that_was_cut_short_or_a_prompt_for_each_kind_of_task_is_no_version(client):
    whole = relay("whole", BRIEF, TASKS[:3]) + relay("whole", EXACT, TASKS[3:])
    cut = relay("cut", BRIEF, TASKS[:3]) + relay("cut", EXACT, TASKS[3:])
    for each in cut:
        each["calls"][1]["input"] = each["calls"][1]["input"][:-12]
    store(whole + cut)
    assert shown(client).strip() == ""
