"""A picker changes its own place in one reading, and nothing else."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handoff.readers.mapping import InvalidMapping
from handoff.readers.mapping.edits import edited, with_lists
from handoff.readers.mapping.fields import survey
from handoff.readers.mapping.language import readings_of
from handoff.views.intake import pickers
from handoff.views.intake.controls import Control
from tests.readers.support import sources_of

ROUNDS = [{"ask": "Which door?", "votes": [{"who": "ann", "said": "The red one."}]}]
FILES = sources_of(
    {
        "talks.jsonl": [{"kind": "head", "by": "tiny"}, {"job": "a", "n": 1, "rounds": ROUNDS}],
        "steps.csv": "job,n,up,said,fault\na,1,,Go left.,\n,2,1,Left it is.,\n",
    }
)
TALKS = {
    "files": "talks.jsonl",
    "header": "kind == 'head'",
    "model": "header().by",
    "stages": {
        "each": "rounds",
        "stages": [
            {"output": "ask", "is_input": "`true`"},
            {"each": "votes", "stages": {"name_from": "who", "output": "said", "blame": "who"}},
        ],
    },
}
STEPS = {
    "files": ["steps.csv"],
    "encoding": "cp1252",
    "fill": "job",
    "filter": "said",
    "error": "fault",
    "rerun": "n",
    "links": {"id": "n", "parent": "up"},
    "across_files": True,
    "stages": [{"each": "rows()", "output": "said"}],
}
MAPPING = {"task": "job", "repeat": "n", "readings": [TALKS, None, STEPS]}


def controls_in(part):
    if isinstance(part, Control):
        yield part
    elif isinstance(part, pickers.Entry):
        yield from controls_in(vars(part))
    elif isinstance(part, dict | list | tuple):
        for item in part.values() if isinstance(part, dict) else part:
            yield from controls_in(item)


def controls(mapping, index):
    drawn = pickers.controls(readings_of(mapping)[index], survey(FILES, mapping, index), FILES)
    return list(controls_in(drawn))


def test_each_key_has_its_picker_and_an_inner_stage_offers_its_own_items_fields():
    talks, steps = ({tuple(c.path): c for c in controls(MAPPING, index)} for index in (0, 1))
    inner = talks["stages", 0, "stages", 1, "stages", 0, "output"]
    assert (inner.value, inner.typed) == ("said", "")
    assert 'value="who"' in inner.options
    assert talks["stages", 0, "stages", 0, "is_input"].value == "`true`"
    assert talks["header",].value == "kind == 'head'"
    places = [("encoding",), ("fill",), ("filter",), ("rerun", 0), ("links", "parent")]
    assert [steps[place].value for place in places] == ["cp1252", "job", "said", "n", "up"]
    assert steps["across_files",].value == "true"


def test_a_shared_key_is_changed_or_cleared_for_one_reading_alone():
    changed = edited(MAPPING, FILES, ["task"], "expression", "n", 1)
    assert changed == MAPPING | {"readings": [TALKS, STEPS | {"task": "n"}]}
    cleared = edited(changed, FILES, ["task"], "expression", "", 1)
    assert cleared == {"repeat": "n", "readings": [TALKS | {"task": "job"}, STEPS]}


def test_stages_are_added_and_moved_within_a_stage():
    added = edited(TALKS, FILES, ["stages", 0, "stages"], "add", "ask")
    moved = edited(added, FILES, ["stages", 0, "stages", 2], "up", "")
    first, second = with_lists(TALKS)["stages"][0]["stages"]
    assert moved["stages"][0]["stages"] == [first, {"name": "ask", "output": "ask"}, second]


def test_clearing_a_link_takes_what_needs_it_along():
    cleared = edited(STEPS, FILES, ["links", "id"], "expression", "")
    assert STEPS.keys() - cleared.keys() == {"links", "across_files"}


@pytest.mark.parametrize("index", [0, 1])
def test_guessing_afresh_keeps_how_the_runs_are_found(index):
    before, after = (
        readings_of(MAPPING),
        readings_of(edited(MAPPING, FILES, [], "guess", "", index)),
    )
    assert after[1 - index] == before[1 - index]
    for key in (TALKS | STEPS).keys() - {"model", "stages", *["error"][index:]}:
        assert after[index].get(key) == before[index].get(key)


@given(st.data())
def test_no_edit_touches_another_key_or_another_reading(data):
    mapping = MAPPING
    for _ in range(3):
        index = data.draw(st.integers(0, 1))
        control = data.draw(st.sampled_from(controls(mapping, index)))
        how = control.how or {"field": "expression", "switch": "json"}.get(
            control.kind, control.kind
        )
        value = data.draw(st.sampled_from(["said", "job", "true", ""]))
        before = readings_of(mapping)
        with suppress(InvalidMapping):
            mapping = edited(mapping, FILES, control.path, how, value, index)
        after = readings_of(mapping)
        assert after[1 - index] == before[1 - index]
        own = control.path[0]
        touched = {
            k for k in before[index] | after[index] if before[index].get(k) != after[index].get(k)
        }
        beside = dict.fromkeys(("group", "links"), ("order", "across_files"))
        assert touched <= {own, *(beside | {"condition": ["condition_name"]}).get(own, ())}


@pytest.mark.parametrize(
    ("picked", "name"),
    [("config.arm", "arm"), ("fault.type", "fault type"), ("path()[-1]", None), ("", None)],
)
def test_the_conditions_name_follows_its_picker(picked, name):
    mapping = {"condition": "strategy", "condition_name": "strategy"}
    assert edited(mapping, [], ["condition"], "expression", picked).get("condition_name") == name
