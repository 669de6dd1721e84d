"""What the draft asks, about its own reading and about the user's."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handoff.readers.mapping.draft import QUESTIONS, Draft
from handoff.readers.mapping.draft import profile as sampling
from handoff.readers.mapping.draft.prompt import prompt_for
from tests.readers import shapes
from tests.readers.shapes import CONDITIONS, SHAPES, labelled, records
from tests.readers.support import read_sources, sources_of

STAGES = [{"output": "summary"}, {"output": "response"}]
RIGHT = {"task": "id", "condition": "method", "claimed": {"passed": "correct"}, "stages": STAGES}
PLAIN = {"r.jsonl": labelled()}


def draft_of(files):
    return Draft(sources_of(files))


def with_field(**values):
    return {
        "r.jsonl": [
            row | {k: make(n) for k, make in values.items()} for n, row in enumerate(labelled())
        ]
    }


def test_a_right_mapping_raises_no_doubt():
    assert draft_of(PLAIN).doubts(RIGHT) == []


@pytest.mark.parametrize(
    ("files", "changes", "question", "words"),
    [
        (PLAIN, {"condition": None}, "varied", "“method” (baseline, notes) count as one group"),
        (PLAIN, {"factors": {"f": "correct"}}, "varied", "Is it a result or an id?"),
        (PLAIN, {"claimed": None}, "pass", "“correct” is true in the files (14 of 24 pass)"),
        (PLAIN, {"stages": STAGES[:1]}, "run", "The text in response will not be shown as a stage"),
        (PLAIN, {"records": "nowhere"}, "run", "No run was found"),
        (PLAIN, {"scores": {"s": "summary"}}, "run", "Some runs cannot be read"),
        (
            with_field(reference=lambda n: shapes.text(n % 12)),
            {"stages": [*STAGES, {"output": "reference"}]},
            "run",
            "“reference” looks like the right answer",
        ),
        (
            with_field(success=lambda _: True),
            {"claimed": {"passed": "success"}},
            "pass",
            "is the same in every run",
        ),
        (
            PLAIN | {"r_checkpoint.jsonl": labelled()[:9]},
            {},
            "run",
            "r_checkpoint.jsonl are in another file too",
        ),
        (
            PLAIN | {"summary.json": {"notes": {"accuracy": 0.5}}},
            {"files": "r.jsonl"},
            "pass",
            "as 0.5, but these runs give 0.75",
        ),
        (
            {f"{c}.jsonl": records(c) for c in CONDITIONS},
            {"files": "notes.jsonl", "condition": None},
            "run",
            "The runs in baseline.jsonl are left out",
        ),
        (
            {"main.jsonl": records("notes"), "pilot.jsonl": records("baseline")[:3]},
            {"condition": "path()[-1]"},
            "varied",
            "pilot has only 3 of the 12 tasks of main",
        ),
        (
            SHAPES["a row a hop, each with a verdict"],
            {"task": "sample_id", "condition": "condition", "stages": {"output": "output_text"}},
            "run",
            "the rows that share “sample_id” and “condition” (24 runs of 2 stages)",
        ),
    ],
)
def test_each_misreading_raises_its_doubt(files, changes, question, words):
    doubts = draft_of(files).doubts(RIGHT | changes)
    assert [doubt.question for doubt in doubts if words in doubt.text] == [question], doubts


def test_two_likely_verdicts_are_a_question_and_the_other_is_the_second_choice():
    draft = draft_of(with_field(passed=lambda n: n < 3))
    best, second, *_ = draft.choices()
    assert len(best["doubts"]) == 1
    assert [best["claimed"], second["claimed"]] == [{"passed": "correct"}, {"passed": "passed"}]


def test_the_authors_totals_settle_which_verdict_is_meant():
    draft = draft_of(with_field(passed=lambda n: n < 3) | {"summary.json": {"accuracy": 0.125}})
    assert (draft.best["claimed"], draft.best.get("doubts")) == ({"passed": "passed"}, None)
    assert [(t.stored, t.runs, t.matches) for t in draft.review(draft.best).totals] == [
        (0.125, 24, True)
    ]


def test_a_rule_that_changes_a_stored_verdict_is_offered_and_not_taken():
    rows = [
        {"id": n, "output": f"It must be {n} or so.", "gold": n, "correct": n > 1} for n in range(9)
    ]
    draft = draft_of({"r.jsonl": rows})
    assert "checks" not in draft.best
    assert str(draft.rivals("pass", draft.best)[0]) == (
        "the last number equals “gold” (9 of 9 pass; disagrees with 2 stored verdicts)"
    )


def test_a_verdict_in_unknown_words_is_asked_about():
    rows = [row | {"correct": "sim" if row["correct"] else "não"} for row in labelled()]
    (doubt,) = draft_of({"r.jsonl": rows}).best["doubts"]
    assert "“correct” is sim in the files (14 of 24 pass)" in doubt


def test_a_condition_that_is_spelt_unevenly_is_still_found():
    rows = [row | {"way": row["method"] + "." * (n % 5 == 0)} for n, row in enumerate(labelled())]
    rows = [shapes.without(row, "method") for row in rows]
    assert draft_of({"r.jsonl": rows}).best["condition"] == "way"


def test_a_runs_own_id_is_not_what_varied():
    rows = [
        {"run": f"r{n}", "doc": n % 10, "words": n // 20, "output": shapes.text(n)}
        for n in range(40)
    ]
    assert draft_of({"r.jsonl": rows}).best["condition"] == "words"


def test_a_failed_tests_message_is_no_crash():
    files = with_field(error=lambda n: None if labelled()[n]["correct"] else "AssertionError")
    assert "error" not in draft_of(files).best


def test_a_large_file_is_sampled_from_end_to_end_and_says_so(monkeypatch):
    monkeypatch.setattr(sampling, "MAX_ROWS", 200)
    rows = [{"id": n, "method": c, "correct": n % 3 == 0} for c in "abcd" for n in range(500)]
    for name in ("r.jsonl", "r.csv"):
        draft = draft_of({name: rows})
        varied = draft.review(draft.best).answers["varied"]
        assert (varied.says, varied.counts[-11:]) == (
            "“method” (4 values)",
            "in a sample",
        )


def test_the_prompt_shows_the_fields_and_masks_secrets():
    prompt = prompt_for(draft_of(with_field(api_key=lambda _: "hunter2")))
    assert 'The first of 24 records:\n  method: "baseline"' in prompt
    assert "hunter2" not in prompt


NAMES = st.sampled_from(
    [
        *(
            "id",
            "task",
            "model",
            "round",
            "role",
            "output",
            "output_a",
            "output_b",
            "hops",
            "error",
        ),
        *(
            "correct",
            "baseline",
            "results",
            "score",
            "parent_id",
            "content",
            "gold",
            "1",
            "2",
            "é'",
        ),
    ]
)
LEAVES = st.sampled_from(
    [None, True, False, 0, 1, 0.5, "", "a", "user", "pass", shapes.text(), shapes.text(1)]
)
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=5),
    max_leaves=14,
)
FILES = st.dictionaries(
    st.sampled_from(["a/step1.json", "a/step2.json", "b/x_gpt_20310101.json", "summary.json"]),
    st.lists(st.dictionaries(NAMES, VALUES, max_size=6), min_size=1, max_size=6) | VALUES,
    min_size=1,
)


@given(FILES)
def test_any_files_have_distinct_valid_choices_and_answers(files):
    sources = sources_of({name: json.dumps(value) for name, value in files.items()})
    draft = Draft(sources)
    choices = draft.choices()
    assert 0 < len({json.dumps(choice) for choice in choices}) == len(choices) <= 5
    assert json.dumps(draft.best, ensure_ascii=False, indent=1) in prompt_for(draft)
    for choice in choices:
        assert draft.review(choice).answers.keys() == QUESTIONS.keys()
        _, problems = read_sources(sources, draft.guessed_again(choice))
        assert not [p for p in problems if p.startswith("refused: mapping") and "files:" not in p]
