"""Each example mapping against the figures that come with its public data set."""

import json
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

import pytest

from handoff.readers.mapping import load_mapping
from handoff.readers.sources import from_bytes, from_paths
from scoring.score import score_chain
from tests.readers.support import read_sources, zipped

MAPPINGS = Path(__file__).parents[2] / "examples" / "mappings"


@pytest.fixture
def corpus(shared):
    def load(name, inside="", mapping=None, notes=(), **changes):
        folder = shared / "corpus" / "handoff" / name
        rules = load_mapping((MAPPINGS / f"{mapping or name}.json").read_bytes()) | changes
        chains, problems = read_sources(from_paths([folder / inside]), rules)
        assert [p.rpartition(": ")[2] for p in problems if not p.startswith("ign")] == list(notes)
        return chains, json.loads((folder / "expected.json").read_text())

    return load


def grouped(chains, *factors):
    groups = defaultdict(list)
    for chain in chains:
        groups[" | ".join(str(chain.all_factors()[name]) for name in factors)].append(chain)
    return groups


def passes(chains):
    return sum(score_chain(chain).outcome == "pass" for chain in chains)


def mean_score(records, name):
    return pytest.approx(mean(record.scores[name] for record in records), abs=1e-6)


def stage_counts(chains):
    return Counter(str(len(chain.stages())) for chain in chains)


@pytest.mark.parametrize("part", ["direct", "cot"])
def test_verifier_pipeline(corpus, part):
    chains, expected = corpus("verifier-pipeline", part)
    groups = grouped(chains, "condition")
    verdicts = {name: {c.task: score_chain(c) for c in group} for name, group in groups.items()}
    passed = {n: {t for t, v in vs.items() if v.outcome == "pass"} for n, vs in verdicts.items()}
    for row in expected[part]["table"]:
        name = row["condition"]
        assert (len(groups[name]), len(passed[name])) == (row["chains"], row["passed"])
        assert sum(v.claimed for v in verdicts[name].values()) == row["claimed_passed"]
        assert sum(v.disagrees for v in verdicts[name].values()) == row["disagreements"]
        assert sum(chain.usage().tokens for chain in groups[name]) == row["tokens"]
    for row in expected[part].get("comparisons", []):
        a, b = passed[row["a"]], passed[row["b"]]
        assert (len(a - b), len(b - a)) == (row["a_only"], row["b_only"])
    for row in expected[part].get("fate", []):
        fates = Counter(
            f"{chain.extra['verifier_verdict'].lower()}ed_and_"
            + ("passed" if chain.task in passed[row["condition"]] else "failed")
            for chain in groups[row["condition"]]
            if chain.task in passed[row["baseline"]]
        )
        assert fates == {name: count for name, count in row.items() if "_and_" in name}
    solver, verifier = groups["C2"][0].calls[1:]
    assert verifier.input.endswith(solver.handoff)


def test_the_whole_verifier_folder_keeps_its_two_runs_apart(corpus):
    chains, _ = corpus("verifier-pipeline")
    assert Counter(chain.factors["prompting"] for chain in chains) == {"direct": 1200, "cot": 600}


def test_broken_telephone(corpus):
    chains, expected = corpus("broken-telephone")
    raw = expected["computed"]["raw_file"]
    calls = [call for chain in chains for call in chain.calls]
    assert stage_counts(chains) == raw["stages_per_chain"]
    assert Counter(call.model for call in calls) == raw["hops_by_model"]
    assert [call.stage for call in calls[:100]] == [str(hop) for hop in range(1, 101)]
    assert all(call.output and call.input for call in calls)


def test_broken_telephone_scores(corpus):
    chains, expected = corpus("broken-telephone", mapping="broken-telephone-scores")
    assert len(chains) == 60
    for file, figures in expected["computed"]["score_files"].items():
        group = [chain for chain in chains if chain.condition in file]
        assert [[call.stage for call in c.calls] for c in group] == [figures["hop_keys"]] * 30
        for hop, value in figures["mean_by_hop"].items():
            calls = [call for chain in group for call in chain.calls if call.stage == hop]
            assert value == mean_score(calls, figures["metric"])
        assert figures["mean_by_hop"]["100"] == mean_score(group, figures["metric"])


def test_handoff_bench(corpus):
    chains, expected = corpus("handoff-bench")
    # expected.json gives every chain two stages, but one file has a verdict and no text.
    assert stage_counts(chains) == {"2": 143, "0": 1}
    assert len({(c.task, c.condition, c.repeat) for c in chains}) == 144
    assert len({chain.task for chain in chains}) == expected["computed"]["tasks"]
    for name, figures in expected["computed"]["by_condition"].items():
        group = grouped(chains, "condition")[name]
        assert (len(group), passes(group)) == (figures["n"], figures["passed"])
        assert figures["mean_handoff_tokens"] == mean_score(group, "handoff_tokens")
        for score in ("detected", "a_passed_at_interrupt"):
            assert sum(chain.scores.get(score, 0) for chain in group) == figures.get(score, 0)
        # The files of the first experiment name no model; its write-up does.
        route = " | ".join([*figures["model_a"], *figures["model_b"]]).replace("None", "haiku")
        assert list(grouped([c for c in group if c.calls], "model.A", "model.B")) == [route]


def test_message_drift_tree(corpus):
    chains, expected = corpus("message-drift-tree")
    computed = expected["computed"]
    assert {chain.model for chain in chains} == {computed["model"]}
    groups = grouped(chains, "condition") | {"all": chains}
    for name, figures in (computed["by_condition"] | {"all": computed["all"]}).items():
        group = groups[name]
        nodes = {(c.condition, c.task, call.extra["id"]): call for c in group for call in c.calls}
        assert stage_counts(group) == figures["hops_per_chain"]
        assert len(nodes) == figures["nodes"] - figures["trees"]
        assert sum(not call.output for call in nodes.values()) == figures["empty_messages"]
        assert figures["mean_rouge_without_roots"] == mean_score(nodes.values(), "rouge_score")
        assert figures["mean_rouge_leaves"] == mean_score(group, "rouge_score")


def test_provenance_handoff(corpus):
    chains, expected = corpus("provenance-handoff", notes=["5"])
    computed = expected["computed"]
    assert stage_counts(chains) == computed["stages_per_chain"]
    assert [score_chain(chain).disagrees for chain in chains] == [False] * 8
    assert computed["by_model_and_condition"] == {
        name: {"n": len(group), "judge_full": passes(group)}
        for name, group in grouped(chains, "model", "condition").items()
    }
    for chain in chains:
        held = [
            sum(check.rule["value"] in call.handed_on for check in chain.checks)
            for call in chain.calls
        ]
        per_hop = computed["surname_and_id_substring_check_per_hop"][chain.id]
        assert [("LOST", "PARTIAL", "FULL")[count] for count in held] == per_hop


@pytest.mark.parametrize("files", ["*_raw.json", "*_raw.csv"])
def test_region_handoff(corpus, files):
    chains, expected = corpus("region-handoff", files=files)
    groups = grouped(chains, "condition")
    assert len({chain.id for chain in chains}) == len(chains) == 750
    for name, figures in expected["computed"]["mean_by_condition"].items():
        assert len(groups[name]) == figures.pop("n")
        assert figures == {score: mean_score(groups[name], score) for score in figures}


def test_telephone_game_llm(corpus):
    chains, expected = corpus("telephone-game-llm")
    assert stage_counts(chains) == expected["computed"]["stages_per_chain"]
    assert {(chain.task, len(chain.calls[0].input)) for chain in chains} == {("Length518.0", 518)}
    assert expected["computed"]["by_model_and_condition"] == {
        name: {
            "n": len({chain.repeat for chain in group}),
            "mean_chars_first_hop": mean_score(group, "first_hop_characters"),
            "mean_chars_last_hop": pytest.approx(mean(len(c.calls[-1].output) for c in group)),
        }
        for name, group in grouped(chains, "model", "condition").items()
    }


def test_wind_tunnel(corpus):
    chains, expected = corpus("wind-tunnel")
    computed = expected["computed"]
    assert [[call.stage for call in c.calls] for c in chains] == [computed["stage_names"]] * 210
    for table, factor in (("injection_step", "condition"), ("severity", "severity")):
        groups = grouped(chains, "error_type", factor)
        for name, figures in computed[f"by_error_type_and_{table}"].items():
            assert len(groups[name]) == figures["n"]
            assert figures["mean_combined_score"] == mean_score(groups[name], "combined_score")


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("broken-telephone", 30),
        ("handoff-bench", 144),
        ("message-drift-tree", 116),
        ("provenance-handoff", 8),
        ("region-handoff", 750),
        ("telephone-game-llm", 45),
        ("verifier-pipeline", 1800),
        ("wind-tunnel", 210),
    ],
)
def test_a_zip_of_a_set_gives_its_chains_by_its_mapping(shared, name, count):
    folder = shared / "corpus" / "handoff" / name
    files = {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()}
    sources = [from_bytes("results.zip", zipped(files, compression=0))]
    chains, problems = read_sources(sources, load_mapping((MAPPINGS / f"{name}.json").read_text()))
    assert len(chains) == count
    assert not [problem for problem in problems if problem.startswith("refused")]
