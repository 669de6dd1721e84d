"""The unedited draft on public uploads and on the shared samples."""

import json
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

import pytest

from handoff.readers.mapping import load_mapping
from handoff.readers.mapping.draft import Draft
from handoff.readers.reading import by_recognition
from handoff.readers.sources import from_paths
from scoring.score import score_chain
from tests.readers.support import read_sources

MAPPINGS = Path(__file__).parents[2] / "examples" / "mappings"


def drafted(path):
    sources = from_paths([path])
    mapping = Draft(sources).best
    return read_sources(sources, mapping)[0], mapping.get("doubts")


def tally(chains, *factors):
    """Each group's chains and passes."""
    groups = defaultdict(list)
    for chain in chains:
        levels = chain.all_factors()
        groups[tuple(map(levels.get, factors))].append(score_chain(chain).outcome == "pass")
    return sorted([len(group), sum(group)] for group in groups.values())


@pytest.mark.parametrize(
    ("name", "groups", "stages"),
    [
        ("shapes/rounds-as-chains.json", [[4, 2]], 6),
        ("shapes/row-per-round.jsonl", [[3, 0]], 6),
        ("shapes/agent-keyed-turns.json", [[4, 0]], 4),
        ("shapes/stage-order.jsonl", [[4, 3]], 2),
        ("shapes/gold-as-output.jsonl", [[4, 2]], 1),
        ("shapes/verdict-missed.jsonl", [[4, 1], [4, 2]], 1),
        ("shapes/wrong-condition.json", [[3, 0], [3, 0]], 0),
        ("shapes/wide-conditions.csv", [[4, 0], [4, 0]], 2),
        ("shapes/header-record.jsonl", [[3, 0], [3, 0]], 1),
        ("shapes/rerun-rows.jsonl", [[4, 3]], 1),
        ("shapes/sibling-dropped", [[4, 1], [4, 3]], 4),
        ("shapes/sibling-joined", [[4, 1], [4, 3]], 3),
        ("shapes/spreadsheet.xlsx", [[2, 1], [2, 2]], 1),
        ("shapes/event-log.jsonl", [[2, 0]], 1),
        ("shapes/subagent-files", [[1, 0]], 3),
        ("shapes/nested-parts.json", [[1, 0]], 2),
        ("shapes/span-tree.json", [[2, 0]], 2),
        ("tables/windows-1252.csv", [[4, 2]], 3),
        ("tables/merged-cells.csv", [[3, 0], [3, 3]], 3),
        ("tables/tasks-named-sum.csv", [[4, 0]], 2),
    ],
)
def test_a_sample_is_read_rightly_with_no_doubt(shared, name, groups, stages):
    chains, doubts = drafted(shared / "samples" / name)
    assert (tally(chains, "model", "condition"), doubts) == (groups, None)
    assert max(len(chain.stages()) for chain in chains) == stages


@pytest.mark.parametrize(
    "name", sorted(p.stem for p in MAPPINGS.iterdir() if not p.stem.startswith("broken-telephone"))
)
def test_a_handoff_set_has_its_example_mappings_conditions_and_stored_verdicts(shared, name):
    def claims(chains):
        groups = defaultdict(Counter)
        for chain in chains:
            groups[chain.condition][chain.claimed.get("passed")] += 1
        return sorted(sorted(map(str, group.items())) for group in groups.values())

    folder = shared / "corpus" / "handoff" / name
    example = load_mapping((MAPPINGS / f"{name}.json").read_bytes())
    assert claims(drafted(folder)[0]) == claims(read_sources(from_paths([folder]), example)[0])


def test_the_verifiers_stored_verdicts_stand_and_the_true_rule_is_among_the_first_offers(shared):
    draft = Draft(from_paths([shared / "corpus" / "handoff" / "verifier-pipeline" / "direct"]))
    assert draft.review(draft.best).answers["pass"].counts.startswith("756 of 1,200 pass")
    offers = [answer.counts for answer in draft.rivals("pass", draft.best)[:4]]
    assert "773 of 1,200 pass; disagrees with 19 stored verdicts" in offers


def test_every_wild_upload_has_its_true_groups_and_texts(shared):
    def is_right(folder, truth):
        sources = from_paths([folder])
        chains = read_sources(sources)[0] if by_recognition(sources)[0] else drafted(folder)[0]
        names = ["model", "condition", *{name for chain in chains for name in chain.factors}]
        has_passes = truth["groups"][0][1] is not None
        wanted = sorted(group[: 1 + has_passes] for group in truth["groups"])
        tables = (tally(chains, *by) for size in range(4) for by in combinations(names, size))
        texts = ("\n".join(call.output for call in chain.calls) for chain in chains)
        return any([row[: 1 + has_passes] for row in table] == wanted for table in tables) and any(
            all(excerpt in text for excerpt in truth["outputs"]) for text in texts
        )

    wild = shared / "corpus" / "wild"
    cases = json.loads((wild / "cases.json").read_text())
    assert cases
    assert [
        case["name"] for case in cases if not is_right(wild / case["name"], case["truth"])
    ] == []


def test_the_broken_telephone_folder_gives_the_authors_factscore_over_hops(shared):
    means = defaultdict(float)
    for chain in drafted(shared / "corpus" / "handoff" / "broken-telephone")[0]:
        for call in (*chain.calls[:2], chain.calls[-1]):
            means[chain.model, call.stage] += call.scores["factscore"] / 30
    expected = [0.95511, 0.927333, 0.592016, 0.965913, 0.907069, 0.765367]
    assert list(means.values()) == pytest.approx(expected, abs=1e-6)
