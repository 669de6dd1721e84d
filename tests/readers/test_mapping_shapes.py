"""The keys and functions for files that are not one record a chain."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handoff.readers.mapping import InvalidMapping, load_mapping
from handoff.readers.mapping.draft.prompt import REFERENCE
from handoff.readers.mapping.functions import FUNCTIONS
from handoff.readers.mapping.language import CHECK, JOIN, READING, STAGE
from scoring.score import score_chain
from tests.readers.support import read_files, read_sources, sources_of

ROWS = {"group": "run", "id": "run", "stages": {"each": "rows()", "output": "text"}}


def outputs(files, mapping):
    chains, _ = read_files(files, mapping)
    return [[call["output"] for call in chain["calls"]] for chain in chains]


def test_each_shape_has_its_own_reading_and_shares_the_rest():
    files = {"one.json": [{"q": 1, "a": "x"}], "two.json": {"runs": [{"q": 1, "b": "y", "c": "z"}]}}
    first = {"files": "one.json", "stages": {"output": "a"}}
    second = {"files": "two.json", "records": "runs", "stages": [{"output": "b"}, {"output": "c"}]}
    mapping = {"task": "q", "condition": "path()[-1]", "readings": [first, second, {"files": "x"}]}
    chains, problems = read_files(files, mapping)
    assert [(c["task"], c["condition"], len(c["calls"])) for c in chains] == [
        ("1", "one", 1),
        ("1", "two", 2),
    ]
    assert problems == ["note: readings[2]: none of the files is its own"]


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({"readings": [{}, {"order": "n"}]}, "readings[1].order: sorts the rows"),
        ({"readings": [{"readings": []}]}, "readings[0].readings: unknown key"),
        ({"stages": {"each": "a", "output": "b", "stages": []}}, "stages[0].output: belongs in"),
        ({"stages": {"each": "a", "stages": [{}]}}, "stages[0].stages[0].output: missing"),
        ({"rerun": "id"}, "rerun: replaces the rows that have an error, but there is no error"),
        ({"links": {"id": "id"}}, "links: needs both id and parent"),
        ({"group": "a", "across_files": "yes"}, "across_files: expected true or false"),
        ({"encoding": "klingon"}, "encoding: klingon is not known"),
    ],
)
def test_keys_that_do_not_go_together_are_refused(mapping, message):
    with pytest.raises(InvalidMapping) as error:
        load_mapping(json.dumps(mapping))
    assert message in str(error.value)


def test_doubts_are_accepted_and_ignored():
    mapping = {"doubts": ["Is it?"], "stages": {"output": "a"}}
    assert outputs({"r.json": [{"a": "x"}]}, mapping) == [["x"]]


def test_a_table_is_read_in_the_encoding_that_the_mapping_names():
    files = {"r.csv": "id,text\n1,Łódź\n".encode("cp1250")}
    assert outputs(files, {"encoding": "cp1250", "stages": {"output": "text"}}) == [["Łódź"]]


def test_a_chain_takes_rows_from_several_files_only_where_asked():
    files = {
        "a.jsonl": [{"run": 1, "n": 1, "text": "a"}, {"run": 1, "n": 3, "text": "c"}],
        "b.jsonl": [{"run": 1, "n": 2, "text": "b"}, {"run": 2, "n": 1, "text": "d"}],
    }
    assert outputs(files, ROWS | {"order": "n"}) == [["a", "c"], ["b"], ["d"]]
    assert outputs(files, ROWS | {"order": "n", "across_files": True}) == [["a", "b", "c"], ["d"]]


def test_an_item_gives_several_calls_and_keeps_its_other_fields():
    rounds = [{"views": ["a", "b"], "sum": "c", "votes": 2}, {"views": ["d"], "sum": "e"}]
    inner = [
        {"each": "views", "name_from": "concat('', 'agent', position())", "output": "@"},
        {"name_from": "concat(' ', 'chair', position())", "output": "sum"},
    ]
    (chain,), _ = read_files({"r.json": {"r": rounds}}, {"stages": {"each": "r", "stages": inner}})
    assert chain["calls"] == [
        {"stage": "agent1", "output": "a", "votes": 2},
        {"stage": "agent2", "output": "b"},
        {"stage": "chair 1", "output": "c"},
        {"stage": "agent1", "output": "d"},
        {"stage": "chair 2", "output": "e"},
    ]


def test_lists_side_by_side_take_turns():
    record = {"said": {"ada": ["a1", "a2"], "bo": ["b1"]}}
    stage = {"each": "side_by_side(said)", "stages": {"each": "@", "output": "@"}}
    (chain,), _ = read_files({"r.json": record}, {"stages": stage})
    assert [tuple(c.values()) for c in chain["calls"]] == [
        ("ada", "a1"),
        ("bo", "b1"),
        ("ada", "a2"),
    ]


def test_a_persons_turns_are_the_next_calls_input_and_none_is_lost():
    parts = [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "b"}]
    turns = [{"who": "user", "say": "a"}, {"who": "bot", "say": parts}, {"who": "user", "say": "c"}]
    stage = {"each": "t", "name_from": "who", "is_input": "who == 'user'", "output": "text(say)"}
    (chain,), _ = read_files({"r.json": {"t": turns}}, {"stages": stage})
    assert [(c["stage"], c.get("input"), c["output"]) for c in chain["calls"]] == [
        ("bot", "a", "b"),
        ("user", None, "c"),
    ]


@pytest.mark.parametrize(
    "record",
    [
        {"id": 7, "out_a": "x", "out_a_long": "y", "out_b": None},
        {"id": 7, "a_out": "x", "a_long_out": "y"},
        {"id": 7, "out (a)": "x", "out (a_long)": "y"},
        {"id": 7, "out": {"a": "x", "a_long": "y"}},
        {"id": 7, "a": {"out": "x"}, "a_long": {"out": "y"}},
    ],
)
def test_conditions_side_by_side_become_a_record_each(record):
    mapping = {"records": "unpivot(@, ['a', 'a_long', 'b'])", "task": "id", "condition": "key()"}
    chains, _ = read_files({"r.json": [record]}, mapping | {"stages": {"output": "out"}})
    assert chains == [
        {"calls": [{"stage": "A", "output": "x"}], "task": "7", "condition": "a"},
        {"calls": [{"stage": "A", "output": "y"}], "task": "7", "condition": "a_long"},
    ]


def test_a_header_describes_the_lines_up_to_the_next():
    lines = [{"meta": {"m": "x"}}, {"id": 1}, {"id": 2}, {"meta": {"m": "y"}}, {"id": 3}]
    mapping = {"header": "meta", "id": "id", "model": "header().meta.m"}
    chains, problems = read_files({"r.jsonl": lines}, mapping)
    assert ([c["id"] + c["model"] for c in chains], problems) == (["1x", "2x", "3y"], [])


def test_a_filter_leaves_rows_out_before_they_are_grouped():
    lines = [{"run": 1, "text": "a"}, {"ping": 1}, {"run": 1, "text": "b"}]
    chains, problems = read_files({"r.jsonl": lines}, ROWS | {"filter": "text"})
    assert [len(chain["calls"]) for chain in chains] == [2]
    assert problems == ["note: r.jsonl: filter: rows left out: 1"]


def test_a_later_row_replaces_a_crashed_one_and_no_other():
    lines = [{"t": 1, "e": "429"}, {"t": 2}, {"t": 3, "e": "500"}, {"t": 1}, {"t": 2}]
    chains, problems = read_files({"r.jsonl": lines}, {"task": "t", "error": "e", "rerun": "t"})
    assert [(c["task"], c.get("error")) for c in chains] == [
        *(("2", None), ("1", None), ("2", None)),
        ("3", "500"),
    ]
    assert problems == ["note: r.jsonl: rerun: crashed rows that a later one replaces: 1"]


def test_blank_labels_repeat_the_one_above():
    table = "run,text\n1,a\n,b\n2,c\n,d\n"
    assert outputs({"r.csv": table}, ROWS | {"fill": "run"}) == [["a", "b"], ["c", "d"]]


def test_parent_ids_give_a_chain_for_each_leaf():
    rows = [("c", "a"), ("a", None), ("b", "a"), ("x", "gone"), ("p", "q"), ("q", "p")]
    lines = [{"text": own, "up": parent} for own, parent in rows]
    mapping = {"links": {"id": "text", "parent": "up"}, "stages": ROWS["stages"]}
    chains, problems = read_files({"r.jsonl": lines}, mapping)
    found = [("".join(c["output"] for c in x["calls"]), "unscored_because" in x) for x in chains]
    assert found == [("ac", False), ("ab", False), ("x", True)]
    assert [problem.rpartition(": ")[2] for problem in problems] == [
        "the row is its own ancestor"
    ] * 2


def test_a_join_without_files_looks_in_the_chains_own():
    document = {"runs": [{"id": 1}, {"id": 2}], "grades": [{"id": 2, "ok": True}]}
    mapping = {"records": "runs", "id": "id", "joins": {"g": {"records": "grades", "key": "id"}}}
    chains, _ = read_files(
        {"r.json": document}, mapping | {"claimed": {"passed": "joined('g').ok"}}
    )
    assert [chain.get("claimed") for chain in chains] == [None, {"passed": True}]


def test_a_missing_grade_is_no_failure_and_a_word_is_no_score():
    table = "id,grade,score\n1,full,80%\n2,lost,failed to parse\n3,,TRUE\n"
    mapping = {"claimed": {"passed": "one_of(grade, ['full'])"}, "scores": {"s": "number(score)"}}
    chains, _ = read_sources(sources_of({"r.csv": table}), mapping)
    assert [(score_chain(c).outcome, c.scores) for c in chains] == [
        ("pass", {"s": 80}),
        ("fail", {}),
        ("unscored", {"s": 1}),
    ]


@given(
    sizes=st.lists(st.sampled_from([2, 5]), min_size=1, max_size=5),
    mixed=st.booleans(),
    damage=st.sampled_from(['{0},{1},"a"b,yes', "{0}", "{0},,a,yes", ",{1},a,yes"]),
    data=st.data(),
)
def test_a_chain_that_lost_a_row_is_never_scored(sizes, mixed, damage, data):
    rows = [(run, step) for run, size in enumerate(sizes) for step in range(size)]
    rows.sort(key=lambda row: row[::-1] if mixed and len(set(sizes)) == 1 else row)
    lost = data.draw(st.sampled_from(rows))
    lines = [(damage if row == lost else "{0},{1},a,yes").format(*row) for row in rows]
    mapping = ROWS | {"order": "step", "claimed": {"passed": "ok"}}
    table = "\n".join(["run,step,text,ok", *lines])
    chains, problems = read_sources(sources_of({"r.csv": table}), mapping)
    outcomes = {int(chain.id): score_chain(chain).outcome for chain in chains}
    assert len([problem for problem in problems if problem.startswith("refused")]) == 1
    assert outcomes.pop(lost[0]) == "unscored"
    assert (
        "was refused (r.csv: line"
        in next(c for c in chains if c.id == str(lost[0])).unscored_because
    )
    if len(set(sizes)) == 1:
        assert set(outcomes.values()) <= {"pass"}


def test_the_prompts_reference_names_every_key_and_function():
    names = [*READING, "readings", *STAGE, *CHECK, *JOIN, *(f"{name}(" for name in FUNCTIONS)]
    assert [name for name in names if name not in REFERENCE] == []
