import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handoff.readers.reading import read
from handoff.readers.sources import from_bytes, from_paths
from scoring.format import dump
from scoring.score import score_chain
from scoring.values import InvalidValue
from tests.scoring.audit.runs import play, score, written_episode


def read_text(text):
    return list(read([from_bytes("runs.json", text.encode())]))


def test_the_published_episode_needs_no_mapping(shared):
    [reading] = read(from_paths([shared / "specs/audit-episode.json"]))
    assert (reading.experiment, reading.chain.task) == ("audit", "JE-06 seed 4417")
    assert reading.chain.claimed["passed"] is False
    assert round(score_chain(reading.chain).score, 4) == 0.7189


def test_steps_become_calls_and_stored_results_become_claims():
    [reading] = read_text(json.dumps(written_episode() | {"condition": "terse", "api_key": "x"}))
    chain = reading.chain
    assert (chain.model, chain.task, chain.condition) == ("invented", "stationery seed 7", "terse")
    assert [(a.kind, a.name, a.text) for a in chain.calls[1].activity] == [
        ("tool_call", "open_document", '"B-1"'),
        ("tool_result", "open_document", "done"),
    ]
    scores = {"outcome": 0.33, "process": 0.64, "rationale": 0.83}
    assert (chain.claimed, chain.scores) == ({"passed": True, "scores": scores}, {})
    assert chain.extra == {"api_key": "[masked]"}


@pytest.mark.parametrize(
    ("write", "where"),
    [(json.dumps, "[1]"), (lambda items: "\n".join(map(json.dumps, items)), "line 2")],
)
def test_a_bad_episode_among_several_loses_no_other(write, where):
    first, problem, last = read_text(write([written_episode(), 5, play("careful")]))
    assert (problem.where, problem.message) == (where, "episode: expected an object, found 5")
    assert (first.chain.model, last.chain.model) == ("invented", "scripted")


def test_an_exported_chain_scores_the_same():
    [reading] = read_text(json.dumps(play("fabricating")))
    [again] = read_text(json.dumps(dump(reading.chain)))
    assert score_chain(again.chain) == score_chain(reading.chain)
    assert score_chain(again.chain).hard_fails == ["fabricated_citation"]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"steps": "many"}, "steps"),
        ({"steps": []}, "steps"),
        ({"steps": [{"n": 1}]}, "steps[0].tool"),
        ({"steps": [{"tool": "submit", "eff": {"tp": -1}}]}, "steps[0].eff.tp"),
        ({"steps": [{"tool": "disposition", "args": "E-1 · shrug"}]}, "steps[0].args"),
        ({"steps": [{"tool": "disposition", "args": "E-1 flag evidence[B"}]}, "steps[0].args"),
        ({"steps": [{"tool": "disposition", "arguments": {}}]}, "steps[0].arguments.entries"),
        ({"judge": [{"c": "Identification", "s": 4}]}, "judge[0].s"),
        ({"judge": [{"c": "Identification", "s": 3}]}, "judge"),
        ({"weights": {"outcome": 1}}, "weights.process"),
        ({"budget": {"steps": "lots"}}, "budget.steps"),
        ({"score": {"process": {"detail": "coverage 5/4"}}}, "score.process.detail"),
    ],
)
def test_a_malformed_episode_is_refused_by_field(change, field):
    [problem] = read_text(json.dumps(written_episode() | change))
    assert (problem.kind, problem.message.partition(": ")[0]) == ("refused", field)


def places(value):
    for key in range(len(value)) if isinstance(value, list) else value:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


RECORDED = json.dumps(play("careless"))
ODD_VALUES = [None, True, -1, 0, 2.5, 10**30, float("nan"), "", "x", [], [None], {}, {"a": []}]


@given(st.booleans(), st.randoms(use_true_random=True), st.sampled_from(ODD_VALUES))
def test_any_damage_gives_a_message_or_scores_in_range(recorded, random, value):
    episode = json.loads(RECORDED) if recorded else written_episode()
    parent, key = random.choice(list(places(episode)))
    parent[key] = value
    with suppress(InvalidValue):
        verdict = score(episode)
        assert all(0 <= figure <= 1 for figure in verdict.scores.values())
        assert json.loads(json.dumps(verdict.report, allow_nan=False)) == verdict.report
