import json
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handoff.readers.mapping import InvalidMapping, load_mapping
from handoff.readers.mapping.fields import Field, survey
from handoff.readers.mapping.fingerprint import fingerprint
from handoff.readers.mapping.functions import FUNCTIONS
from handoff.readers.reading import read
from tests.readers.support import read_files, sources_of

LONG = "A text that is long enough not to be equal by chance."


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ([], "mapping: expected an object, found a list"),
        ({"stage": []}, "stage: unknown key; did you mean stages?"),
        ({"stages": [{"ouput": "a"}]}, "stages[0].ouput: unknown key; did you mean output?"),
        ({"stages": [{"input": "a"}]}, "stages[0].output: missing"),
        ({"model": "gpt-x"}, "model: gpt-x: cannot be read at character 4; fixed text goes in"),
        ({"task": "lenght(a)"}, "task: lenght(a): no function lenght; did you mean length?"),
        ({"task": "get(a)"}, "get() takes 2 argument(s), not 1"),
        ({"task": "extract(a, '(')"}, "the pattern does not compile"),
        ({"task": "(" * 900 + "a" + ")" * 900}, "is nested too deeply"),
        ({"task": "a" * 2001}, "task: longer than the limit of 2,000 characters"),
        ({"task": "joined('x')"}, "task: joins has nothing named x"),
        ({"checks": [{"expected": "a"}]}, "checks[0].rule: missing"),
        ({"order": "n"}, "order: sorts the rows of a group"),
    ],
)
def test_a_bad_mapping_is_refused_with_key_and_cause(mapping, message):
    with pytest.raises(InvalidMapping) as error:
        load_mapping(json.dumps(mapping))
    assert message in str(error.value)


def test_unused_fields_stay_without_copies_or_collisions():
    record = {"t": 1, "id": 9, "copy": LONG, "meta": {"m": "x", "gpu": 2}}
    record["hops"] = [{"text": LONG, "role": "r", "stop": "end"}]
    mapping = {"task": "t", "model": "meta.m", "stages": {"each": "hops", "output": "text"}}
    call = {"stage": "A", "output": LONG, "source_role": "r", "stop": "end"}
    chain = {"calls": [call], "task": "1", "model": "x", "source_id": 9, "meta": {"gpu": 2}}
    assert read_files({"r.json": record}, mapping) == ([chain], [])


def test_numbered_keys_run_in_numeric_order_with_their_own_fields():
    record = {"h10_out": "c", "h2_out": "b", "h2_llm": "m", "h1_out": ""}
    stage = {"each": "numbered(@, 'h#_*')", "input": "previous()", "output": "out", "model": "llm"}
    (chain,), _ = read_files({"r.json": record}, {"stages": [stage]})
    assert chain == {
        "calls": [
            {"stage": "1", "output": ""},
            {"stage": "2", "output": "b", "model": "m", "input": ""},
            {"stage": "10", "output": "c", "input": "b"},
        ]
    }


def test_grouped_rows_share_what_they_have_alike():
    table = "run,n,text,site,gpu,ok\nr,10,b,x,2,no\nr,9,a,x,1,\n"
    mapping = {"group": "run", "order": "n", "id": "run", "claimed": {"passed": "ok"}}
    mapping["stages"] = [{"each": "rows()", "name_from": "n", "output": "text"}]
    calls = [{"stage": "9", "output": "a", "gpu": "1"}, {"stage": "10", "output": "b", "gpu": "2"}]
    assert read_files({"r.csv": table}, mapping) == (
        [{"calls": calls, "id": "r", "claimed": {"passed": False}, "site": "x"}],
        [],
    )


def test_cells_compare_as_the_numbers_and_truth_values_they_spell():
    mapping = {"when": "depth > `2`", "task": "depth", "error": "ok == `false` && 'crashed'"}
    chains, problems = read_files({"r.csv": "depth,ok\n10,FALSE\n2,TRUE\n3,True\n"}, mapping)
    assert [(c["task"], c.get("error")) for c in chains] == [("10", "crashed"), ("3", None)]
    assert problems == ["note: r.csv: when: records left out: 1"]


def test_problems_name_the_file_the_record_and_the_expression():
    files = {"a.jsonl": [{"t": 1, "n": "ab"}, {"t": 2, "n": 5}, {"x": 1}], "b.json": {}}
    mapping = {"files": "*.JSONL", "task": "t", "model": "modle", "scores": {"s": "length(n)"}}
    chains, problems = read_files(files, mapping, condition="set")
    assert [(c["task"], c["condition"], c["scores"]) for c in chains] == [("1", "set", {"s": 2})]
    assert problems == [
        "refused: a.jsonl: line 2: scores.s: length(n): "
        "length() takes string or array or object, not number",
        "refused: a.jsonl: line 3: the mapping finds none of its fields in this record",
        "ignored: b.json: not among the mapping's files",
        "note: a.jsonl: model: modle finds nothing in any record",
    ]


@pytest.mark.parametrize(
    "mapping",
    [
        {"task": "a" + " | [@, @]" * 100},
        {"task": "a" + " | [@, @][]" * 100},
        {"task": "a" + " | join('', [@, @])" * 100},
        {"task": "a" + " | concat(@, @, @)" * 100},
        {"task": "(a{0}) == (a{0})".format(" | [@, @]" * 100)},
        {"records": ["[@, @, @, @, @, @, @, @, @]"] * 10, "when": "`false`"},
    ],
)
def test_a_mapping_that_multiplies_its_input_is_stopped(mapping):
    chains, problems = read_files({"r.jsonl": [{"a": "x"}] * 1000}, mapping)
    assert chains == []
    assert problems[-1].startswith("refused: mapping: ")


EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "b", "c", "@", "`-1`", "`1e999`", "'#'", "'('", "&a", "b[::0]", "c.*"]),
    lambda inner: (
        st.builds(
            lambda name, arguments: f"{name}({', '.join(arguments)})",
            st.sampled_from([*FUNCTIONS, "sort_by", "max_by", "merge", "ceil", "avg", "to_string"]),
            st.lists(inner, max_size=2),
        )
        | st.builds("{} < {}".format, inner, inner)
    ),
    max_leaves=4,
)


@given(st.lists(EXPRESSIONS, min_size=8, max_size=8))
def test_any_expression_anywhere_gives_chains_or_problems(expressions):
    files = {"r.json": {"a": "x\ud800", "b": [1, {"a": 10**400}], "c": {"1": None}}}
    for text in expressions:
        keys = ("records", "tree", "group", "task", "scores", "factors")
        nested = [{"stages": {"each": text, "output": text}}, {"checks": {"rule": text}}]
        for mapping in [{key: text} for key in keys] + nested:
            assert any(read_files(files, mapping))


@pytest.mark.parametrize("name", ["r.jsonl", "r.csv"])
def test_lines_and_tables_are_read_as_a_stream(name):
    (source,) = sources_of({name: [{"t": n, "text": LONG} for n in range(20_000)]})
    opened = []

    def watched():
        opened.append(source.open())
        return opened[-1]

    items = read([type(source)(name, source.size, watched)], {"task": "t"})
    assert [item.chain.task for item in islice(items, 2)] == ["0", "1"]
    assert opened[-1].tell() < source.size / 4


def test_the_survey_lists_masked_samples_and_unused_fields():
    records = [{"task id": n, "api_key": "k", "hops": [{"text": "a", "ms": 3}]} for n in (1, 2)]
    mapping = {"task": '"task id"', "stages": [{"each": "hops", "output": "text"}]}
    fields = survey(sources_of({"r.json": records}), mapping)
    assert fields.record[:2] == [
        Field('"task id"', "number", ["1", "2"]),
        Field("api_key", "text", ["[masked]"], unused=True),
    ]
    assert fields.stages == [[Field("text", "text", ["a"]), Field("ms", "number", ["3"], True)]]
    assert fields.unused == ["api_key", "stages[0]: ms"]


def test_the_fingerprint_follows_fields_not_names_or_values():
    first = fingerprint(sources_of({"a.json": [{"task": 1, "out": "x"}]}))
    assert first == fingerprint(sources_of({"b.jsonl": [{"out": "y", "task": 2}] * 3}))
    assert first != fingerprint(sources_of({"a.json": [{"task": 1, "reply": "x"}]}))
    assert fingerprint(sources_of({"a.json": "{"})) is None
