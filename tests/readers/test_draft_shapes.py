from collections import defaultdict

import pytest

from handoff.readers.mapping.draft import Draft
from scoring.score import score_chain
from tests.readers.shapes import CONDITIONS, RUNS, SHAPES, TASKS, chat, question, said
from tests.readers.support import read_sources, sources_of


@pytest.mark.parametrize(
    ("files", "stages"),
    [
        ({f"{c}.jsonl": [chat(c, t) for t in TASKS] for c in CONDITIONS}, 2),
        ({f"{c}.json": {question(t): [[chat(c, t)], "7"] for t in TASKS} for c in CONDITIONS}, 2),
        ({f"{c}.json": {t: said(c, t)[0] for t in TASKS} for c in CONDITIONS}, 1),
    ],
    ids=["a list a line", "a pair under each question", "a text under each task"],
)
def test_runs_that_are_no_objects_are_read(files, stages):
    sources = sources_of(files)
    chains, _ = read_sources(sources, mapping := Draft(sources).best)
    found = sorted((chain.condition, [call.output for call in chain.calls]) for chain in chains)
    assert found == sorted((c, said(c, t)[:stages]) for c, t in RUNS), mapping


@pytest.mark.parametrize("shape", SHAPES)
def test_every_way_of_writing_the_experiment_gives_its_table_with_no_doubt(shape):
    sources = sources_of({f"upload/{name}": content for name, content in SHAPES[shape].items()})
    mapping = Draft(sources).best
    chains, problems = read_sources(sources, mapping)
    assert [problem for problem in problems if problem.startswith("refused")] == []
    outputs = sorted([call.output for call in chain.calls] for chain in chains)
    assert outputs == sorted(said(*run) for run in RUNS), mapping
    groups = defaultdict(list)
    for chain in chains:
        groups[chain.model, chain.condition, *chain.factors.values()].append(chain)
    passes = [sum(score_chain(c).outcome == "pass" for c in group) for group in groups.values()]
    assert sorted(passes) == [5, 9], mapping
    assert [len({chain.task for chain in group}) for group in groups.values()] == [12, 12], mapping
    assert len({chain.task for chain in chains}) == 12, mapping
    assert mapping.get("doubts") is None
