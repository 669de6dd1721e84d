"""One invented experiment, written down in many shapes: every draft must give it back."""

from collections import Counter
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handoff.readers.mapping.draft import Draft
from handoff.readers.mapping.fields import survey
from handoff.readers.mapping.fingerprint import fingerprint
from handoff.readers.mapping.language import readings_of
from scoring.score import score_chain
from tests.readers.support import read_sources, sources_of

MODELS, CONDITIONS, TASKS = ("tiny-1b", "wide-9b"), ("free", "capped"), ("t1", "t2", "t3")
RUNS = [
    (model, condition, task, condition == "free" or task == "t1")
    for model, condition, task in product(MODELS, CONDITIONS, TASKS)
]


def say(stage, task):
    return f"This is what {stage} wrote down about {task} today."


def hops(task, name="agent", text="output"):
    return [{name: stage, text: say(stage, task)} for stage in "ABC"]


def flat(task, pattern):
    return {pattern.format(s.lower(), i): say(s, task) for i, s in enumerate("ABC", 1)}


def each(make):
    return [make(*run) for run in RUNS]


def labelled(make, names=("model", "condition", "task_id", "passed")):
    return each(lambda *run: dict(zip(names, run, strict=True)) | make(run[2]))


def where(model=None, condition=None):
    return [run[2:] for run in RUNS if model in (None, run[0]) and condition in (None, run[1])]


def stage_rows(number, **fixed):
    return [
        {"llm": m, "arm": c, "item": t, number: i, "agent": s, "response": say(s, t), **fixed}
        | {"correct": ok if s == "C" else None}
        for m, c, t, ok in RUNS
        for i, s in reversed(list(enumerate("ABC", 9)))
    ]


SHAPES = {
    "prefixed fields": {"r.json": labelled(lambda t: flat(t, "{}_output"))},
    "suffixed columns": {"r.csv": labelled(lambda t: flat(t, "response_{}"))},
    "numbered fields": {"r.jsonl": labelled(lambda t: flat(t, "hop{1}_text") | {"hop1_tokens": 5})},
    "camel case": {
        "r.json": labelled(
            lambda t: {f"agent{s}Output": say(s, t) for s in "ABC"},
            ("modelName", "promptStrategy", "problemId", "isCorrect"),
        )
    },
    "fields named for their content": {
        "r.json": labelled(
            lambda t: (
                {"question": say("nobody", t)}
                | dict(zip(("outline", "draft", "review"), flat(t, "{}").values(), strict=True))
            )
        )
    },
    "nested agents": {
        "r.json": labelled(
            lambda t: {"agents": {s: {"prompt": "Go.", "reply": say(s, t)} for s in "ABC"}}
        )
    },
    "agents at the top": {
        "r.jsonl": labelled(
            lambda t: {
                role: {"text": say(s, t), "usage": {"prompt_tokens": 4, "completion_tokens": 2}}
                for role, s in zip(("planner", "worker", "critic"), "ABC", strict=True)
            }
        )
    },
    "an object of texts": {"r.json": labelled(lambda t: {"outputs": flat(t, "{}")})},
    "a list of texts": {"r.json": labelled(lambda t: {"relay": [say(s, t) for s in "ABC"]})},
    "a list under a wrapper": {
        "r.json": {
            "meta": {"date": "2031-01-01"},
            "data": {"runs": labelled(lambda t: {"steps": hops(t, "name", "completion")})},
        }
    },
    "stages called results": {"r.jsonl": labelled(lambda t: {"results": hops(t)})},
    "calls of another kind": {"r.json": labelled(lambda t: {"calls": hops(t, "role", "reply")})},
    "settings in an object": {
        "r.jsonl": each(
            lambda m, c, t, ok: {
                "id": t,
                "config": {"model": m, "condition": c, "api_key": "secret"},
                "trace": hops(t),
                "eval": {"verdict": "PASS" if ok else "FAIL"},
            }
        )
    },
    "a row a stage": {"r.csv": stage_rows("step")},
    "a line a stage": {"r.jsonl": stage_rows("hop_index", seed=1)},
    "rows under a chain id": {
        "r.csv": [
            {"chain_id": f"c{n}", "model": m, "condition": c, "task": t, "stage": s}
            | {"input": "Go.", "output": say(s, t), "success": int(ok)}
            for n, (m, c, t, ok) in enumerate(RUNS)
            for s in "ABC"
        ]
    },
    "keyed by model and condition": {
        "r.json": {
            m: {
                c: [{"task": t, "hops": hops(t), "success": ok} for t, ok in where(m, c)]
                for c in CONDITIONS
            }
            for m in MODELS
        }
    },
    "keyed by condition, model and task": {
        "r.json": {
            "results": {
                c: {
                    m: {t: flat(t, "{}_output") | {"pass": ok} for t, ok in where(m, c)}
                    for m in MODELS
                }
                for c in CONDITIONS
            }
        }
    },
    "batches that hold their labels": {
        "r.json": [
            {"model": m, "condition": c, "pass_rate": 0.5}
            | {"trials": [{"id": t, "turns": hops(t), "passed": ok} for t, ok in where(m, c)]}
            for m, c in product(MODELS, CONDITIONS)
        ]
    },
    "labels in folders, beside a summary": {
        f"out/{m}/{c}/{t}.json": {"stages": hops(t), "passed": ok} for m, c, t, ok in RUNS
    }
    | {"out/summary.json": {"total": 12, "mean": 0.6}},
    "a file a condition": {
        f"out/{m}/{c}.jsonl": [
            {"qid": t, "stages": hops(t), "correct": ok} for t, ok in where(m, c)
        ]
        for m, c in product(MODELS, CONDITIONS)
    },
    "labels in file names": {
        f"{m}_{c}.json": {
            "runs": [{"task": t, "hops": hops(t), "pass": ok} for t, ok in where(m, c)]
        }
        for m, c in product(MODELS, CONDITIONS)
    },
    "a condition under its own name": {
        "r.json": labelled(lambda t: flat(t, "call_{}"), ("model", "shortening", "task", "passed"))
    },
    "verdicts in a second file": {
        "runs.jsonl": each(
            lambda m, c, t, _: (
                {"run_id": m + c + t, "model": m, "arm": c, "task": t} | {"hops": hops(t)}
            )
        ),
        "grades.csv": each(lambda m, c, t, ok: {"run_id": m + c + t, "passed": ok}),
    },
    "an object of verdicts": {
        "r.json": each(
            lambda m, c, t, ok: (
                {"model": m, "variant": c, "case": t, "hops": hops(t)}
                | {"checks": {"date": True, "budget": ok}}
            )
        )
    },
    "a list of assertions": {
        "r.json": each(
            lambda m, c, t, ok: (
                {"model": m, "variant": c, "case": t, "hops": hops(t)}
                | {"assertions": [{"name": "date", "ok": True}, {"name": "budget", "ok": ok}]}
            )
        )
    },
    "facts to carry": {
        "r.json": each(
            lambda m, c, t, ok: (
                {"model": m, "variant": c, "case": t, "hops": hops(t)}
                | {"key_facts": [t, "today" if ok else "tomorrow"]}
            )
        )
    },
}


def drafted_chains(files):
    sources = sources_of(files)
    chains, problems = read_sources(sources, Draft(sources).best)
    assert [problem for problem in problems if not problem.startswith("ignored")] == []
    return chains


@pytest.mark.parametrize("shape", SHAPES)
def test_the_draft_finds_labels_stages_and_verdicts(shape):
    chains = drafted_chains(SHAPES[shape])
    found = [(c.model, c.condition, c.task, score_chain(c).outcome == "pass") for c in chains]
    assert Counter(found) == Counter(RUNS)
    for chain in chains:
        assert [call.output for call in chain.calls] == [say(s, chain.task) for s in "ABC"]
        assert len(chain.stages()) == 3
        assert chain.factors == {}


def test_the_draft_gives_each_stage_its_model_usage_and_handoff():
    record = {
        "prompt": "Plan a picnic for twelve people.",
        "model_a": "tiny-1b",
        "a_output": "Twelve people meet at noon.",
        "a_output_truncated": "Twelve people meet at",
        "a_input_tokens": 7,
        "a_output_tokens": 6,
        "a_latency_s": 1.5,
        "model_b": "wide-9b",
        "b_output": "They meet at some time.",
    }
    (chain,) = drafted_chains({"r.json": [record]})
    first, second = chain.calls
    assert (first.stage, first.model, second.stage, second.model) == (
        "A",
        "tiny-1b",
        "B",
        "wide-9b",
    )
    assert (first.input, first.handoff) == (record["prompt"], "Twelve people meet at")
    assert (first.tokens_in, first.tokens_out, first.latency_ms) == (7, 6, 1500)
    assert chain.model is None


def test_the_draft_picks_the_rule_that_repeats_the_claims():
    records = [
        {"output": "It is 4, not 5 at all.", "gold": 4, "correct": True},
        {"output": "It is 6, not 7 at all.", "gold": 7, "correct": False},
    ]
    (check,) = Draft(sources_of({"r.json": records})).best["checks"]
    assert (check["rule"], check["expected"]) == ({"type": "number", "pick": "first"}, "gold")


def test_the_draft_keeps_outcomes_and_seeds_out_of_the_factors():
    records = [
        {"task": "t", "condition": c, "temperature": t, "seed": s, "output": say("A", "t")}
        | {"failure_type": f"kind {s}", "status": "timeout" if s == 3 else "done"}
        for c, t, s in product("xy", (0, 0.7), (1, 2, 3))
    ]
    chains = drafted_chains({"r.json": records})
    assert [(c.factors, c.repeat, c.error) for c in chains[1:3]] == [
        ({"temperature": 0}, "2", None),
        ({"temperature": 0}, "3", "timeout"),
    ]


NAMES = st.sampled_from(
    [
        *("id", "task", "model", "step", "output", "a_output", "hops", "children", "checks"),
        *("gold", "passed", "results", "score", "tokens", "usage", "1", "2", "facts"),
        *("it's", 'a "b`\\', ""),
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.just(say("A", "t")),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(NAMES, inner, max_size=6),
    max_leaves=25,
)


@given(st.lists(VALUES, min_size=1, max_size=3))
def test_any_json_has_a_draft_that_reads_and_surveys(documents):
    sources = sources_of({f"d/{n}.json": [value] for n, value in enumerate(documents)})
    mapping = Draft(sources).best
    _, problems = read_sources(sources, mapping)
    assert not [problem for problem in problems if problem.startswith("refused: mapping")]
    assert len(survey(sources, mapping).stages) == len(readings_of(mapping)[0].get("stages", []))
    assert fingerprint(sources) == fingerprint(sources[::-1])


def test_a_runs_score_is_that_of_its_last_numbered_stage_and_not_of_its_source():
    overlaps = {0: 1.0, 2: 0.8, 4: 0.7, 8: 0.6, 16: 0.5, 32: 0.4, 64: 0.3}
    runs = [
        {str(hop): {"text": say(hop, task), "bleu": x} for hop, x in overlaps.items()}
        | {"task": task}
        for task in "abcdef"
    ]
    assert {score_chain(c).scores["bleu"] for c in drafted_chains({"r.json": runs})} == {0.3}


def test_a_score_that_is_one_of_many_alike_says_which():
    parts = ("search", "filter", "draft", "polish")
    runs = [
        {"task": f"t{n}", **{f"{name}_score": n / 9 for name in ("a", "b", "c", "d", "e")}}
        | {"found": {part: {"score": (n + at) / 20} for at, part in enumerate(parts)}}
        for n in range(8)
    ]
    found = Draft(sources_of({"r.json": runs})).guessed_again({})
    assert found["scores"].keys() == {
        *("a_score", "b_score", "c_score", "d_score", "e_score", "found.search.score")
    }


def graded(hop):
    return round(1 - hop / 10, 1)


HOP_SCORES = {
    "prefixed": lambda t, hs: (
        {f"hop{h}_text": say(h, t) for h in hs} | {f"hop{h}_bleu": graded(h) for h in hs}
    ),
    "suffixed": lambda t, hs: (
        {f"text_{h}": say(h, t) for h in hs} | {f"bleu_{h}": graded(h) for h in hs}
    ),
    "nested": lambda t, hs: {f"hop_{h}": {"text": say(h, t), "bleu": graded(h)} for h in hs},
}


@pytest.mark.parametrize("count", [4, 8])
@pytest.mark.parametrize("shape", HOP_SCORES)
def test_a_score_for_each_numbered_stage_is_one_score_that_ends_at_the_last(shape, count):
    runs = [{"task": task} | HOP_SCORES[shape](task, range(count)) for task in "abcdef"]
    for chain in drafted_chains({"r.json": runs}):
        assert score_chain(chain).scores == {"bleu": graded(count - 1)}
        assert [call.scores["bleu"] for call in chain.calls[-3:-1]] == [
            *map(graded, (count - 3, count - 2))
        ]


def test_of_numbered_scores_without_texts_the_last_comes_first():
    runs = [
        {"task": f"t{n}"} | {str(hop): {"bleu": graded(hop) ** n} for hop in range(9)}
        for n in range(1, 7)
    ]
    assert next(iter(Draft(sources_of({"r.json": runs})).best["scores"])) == "8.bleu"


def test_a_number_in_a_scores_own_name_stays():
    runs = [
        {"task": task} | {f"agent_{s}": {"text": say(s, task), "f1": n / 9} for s in "abc"}
        for n, task in enumerate("uvwxyz")
    ]
    assert score_chain(drafted_chains({"r.json": runs})[1]).scores == {"f1": 1 / 9}


def test_scores_of_sampled_hops_in_two_files_are_joined_and_read_before_the_bare_texts():
    titles = [
        f"{a} {b} the town" for a in ("Rain", "Fog", "Snow") for b in ("hits", "left", "spares")
    ]

    def scored(arm, names, worth):
        return {
            task: {
                str(hop): {"text": say(hop, task + arm)} | dict.fromkeys(names, worth(hop))
                for hop in (0, 2, 4, 6, 10, 20, 40)
            }
            for task in titles
        }

    raw = {
        str(n): {f"{hop}_en": say(hop, task + "one") for hop in range(41)}
        | {"route": ["tiny-1b"] * 40}
        for n, task in enumerate(titles)
    }
    files = {"run_one.json": raw}
    for arm, loss in (("one", 100), ("two", 50)):
        files[f"run_{arm}_overlap.json"] = scored(arm, ["bleu", "rouge"], lambda h: 1 / (h + 1))
        files[f"run_{arm}_facts.json"] = scored(arm, ["truthscore"], lambda h, n=loss: 0.9 - h / n)
    chains = drafted_chains(files)
    ends = Counter((c.condition, round(score_chain(c).scores["truthscore"], 2)) for c in chains)
    assert ends == {("run_one", 0.5): 9, ("run_two", 0.1): 9}
    assert chains[0].calls[0].scores == {"bleu": 1, "rouge": 1, "truthscore": 0.9}
    assert "run_one.json are left out" in Draft(sources_of(files)).best["doubts"][0]


@pytest.mark.parametrize(("judged", "expected"), [(3, [0.9, 0.8, 0.7]), (2, [None] * 3)])
def test_a_joined_list_scores_the_stages_only_if_it_has_an_item_for_each(judged, expected):
    tasks = [f"t{n}" for n in range(9)]
    grades = [{"fidelity": graded(hop)} for hop in range(1, judged + 1)]
    files = {
        "runs.json": [{"task_id": task, "hops": hops(task)} for task in tasks],
        "judged.json": [
            {"task_id": task, "hops": grades, "score": n} for n, task in enumerate(tasks)
        ],
    }
    assert [call.scores.get("fidelity") for call in drafted_chains(files)[0].calls] == expected


def test_another_name_for_each_task_is_no_condition():
    runs = [
        {"task_id": f"t{n}", "law": f"E{n}x", "model": model, "output": say(n, model)}
        for n in range(12)
        for model in ("gpt-a", "gpt-b", "gpt-c", "gpt-d")
    ]
    assert {chain.condition for chain in drafted_chains({"r.json": runs})} == {None}
