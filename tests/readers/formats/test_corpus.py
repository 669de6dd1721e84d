"""The public logs against their expected figures, file by file and as a whole folder."""

import json
from collections import Counter, defaultdict
from functools import cache
from math import comb
from statistics import fmean

import pytest

from handoff.readers import reading
from handoff.readers.documents import Document
from handoff.readers.results import Reading, Unreadable
from handoff.readers.sources import from_paths
from handoff.readers.table import READERS
from scoring.records import recorded_sum
from scoring.score import score_chain
from tests.readers.formats.logs import split


@cache
def read_folder(folder):
    chains, refused = defaultdict(list), []
    for item in reading.read(from_paths([folder])):
        name = item.file.partition("/")[2]
        if isinstance(item, Reading):
            chains[name].append(item.chain)
        elif item.is_refusal:
            refused.append(name)
    assert refused == ["expected.json"]
    return chains


@pytest.fixture(params=["file", "folder"])
def corpus(shared, request):
    def files(name):
        folder = shared / "corpus/formats" / name
        for path, expected in json.loads((folder / "expected.json").read_text())["files"].items():
            alone = request.param == "file"
            chains = split(from_paths([folder / path]))[0] if alone else read_folder(folder)[path]
            assert len(chains) == expected["chains"], path
            yield path, chains, expected

    return files


def calls(chains, author=None):
    return [c for chain in chains for c in chain.calls if author in (None, c.written_by)]


def activities(chains, kind):
    return [item for call in calls(chains) for item in call.activity if item.kind == kind]


def tokens(chains):
    return recorded_sum([chain.usage().tokens for chain in chains])


def outcomes(chains):
    verdicts = list(map(score_chain, chains))
    recomputed = [c for v in verdicts for c in v.checks if c.basis == "recomputed"]
    assert all((check.outcome == "pass") == check.claimed for check in recomputed)
    return Counter(verdict.outcome for verdict in verdicts)


def test_inspect(corpus):
    for path, chains, want in corpus("inspect"):
        graded, own = calls(chains, "grader"), calls(chains, "model")
        # Where every model event is a grader's, each sample's reply comes from its messages.
        unlogged = want["chains"] if want["calls"] == want["grader_calls"] else 0
        assert (len(own) + len(graded), len(graded)) == (
            want["calls"] + unlogged,
            want["grader_calls"],
        )
        assert sum(bool(call.error) for call in own) == want["failed_calls"], path
        assert len({chain.task for chain in chains}) == want["distinct_samples"], path
        assert all(chain.model == want["model"] for chain in chains), path
        assert outcomes(chains)["error"] == want["errors"], path
        assert len(activities(chains, "tool_result")) == want["tool_events"], path
        assert sum(chain.grader_tokens() or 0 for chain in chains) == want["grader_tokens"], path
        assert (tokens(chains) or 0) + want["grader_tokens"] == want["total_tokens_calls"], path
        for name, score in want["scores"].items():
            checks = [c for chain in chains for c in score_chain(chain).checks if c.name == name]
            assert sum(check.outcome == "pass" for check in checks) == score["passes"], path
            by_task = defaultdict(list)
            for chain in chains:
                if name in chain.scores:
                    by_task[chain.task].append(chain.scores[name])
            assert sum(map(len, by_task.values())) == score["scored"], path
            if metrics := want["header_metrics"].get(name):
                mean = metrics.get("accuracy", metrics.get("mean"))
                assert fmean(map(fmean, by_task.values())) == pytest.approx(mean), path
        if "handoffs" in want:
            assert Counter(call.stage for call in own) == want["calls_by_agent"], path
            asked = [item.name for item in activities(chains, "tool_call")]
            assert sum(name.startswith("transfer_to") for name in asked) == want["handoffs"], path


def test_otel(corpus):
    for path, chains, want in corpus("otel"):
        own = calls(chains, "model")
        agents = {name.replace("(none)", "model"): n for name, n in want["calls_by_agent"].items()}
        assert Counter(call.stage for call in own) == agents, path
        assert sorted({call.model for call in own}) == want["models"], path
        assert sum(call.tokens_in for call in own) == want["input_tokens"], path
        assert sum(call.tokens_out for call in own) == want["output_tokens"], path
        assert (tokens(chains), outcomes(chains)) == (want["total_tokens"], {"unscored": 1}), path
        # A later call's history can hold the result of a tool that has no span.
        if want["tool_spans"]:
            assert len(activities(chains, "tool_result")) == want["tool_spans"], path


def test_atif(shared):
    folder = shared / "corpus/formats/atif"
    expected = json.loads((folder / "expected.json").read_text())

    def figures(chains):
        own = calls(chains, "model")
        return len(own), sum(c.tokens_in for c in own), sum(c.tokens_out for c in own)

    for path, want in expected["files"].items():
        (chain,), _ = split(from_paths([folder / path]))
        parts = [want, *want.get("embedded", [])]
        count, sent, written, asked = (
            sum(part[name] for part in parts)
            for name in ("calls", "step_prompt_tokens", "step_completion_tokens", "tool_calls")
        )
        dispatches = sum(bool(call.activity) for call in calls([chain], "tool"))
        assert figures([chain]) == (count - dispatches, sent, written), path
        assert (chain.model, len(activities([chain], "tool_call"))) == (want["model"], asked), path
        stated = sum(want["final_metrics"][f"total_{n}_tokens"] for n in ("prompt", "completion"))
        assert tokens([chain]) == max(stated, sent + written), path
        if "/" not in path:
            assert read_folder(folder)[path] == [chain]
    for name, want in expected["runs"].items():
        chains, _ = split(from_paths([folder / name]))
        assert chains == [
            c for p, cs in read_folder(folder).items() if p.startswith(name) for c in cs
        ]
        assert (len(chains), tokens(chains)) == (want["chains"], want["declared_total_tokens"])
        steps = (want["calls"], want["step_prompt_tokens"], want["step_completion_tokens"])
        assert figures(chains) == steps


def test_promptfoo(corpus):
    for path, chains, want in corpus("promptfoo"):
        failures = want["stats"]["failures"]
        assert outcomes(chains) == +Counter({"pass": want["passes"], "fail": failures}), path
        for provider, figures in want["by_provider"].items():
            own = [chain for chain in chains if (chain.model or "(none)") == provider]
            assert {"chains": len(own), "passes": outcomes(own)["pass"]} == figures, path
        checks = [check.outcome for chain in chains for check in score_chain(chain).checks]
        assert (len(checks), checks.count("pass")) == (want["checks"], want["checks_passed"]), path
        assert len({chain.task for chain in chains}) == want["distinct_vars"], path
        assert sum(c.extra.get("cached", 0) for c in calls(chains)) == want["cached_rows"], path
        assert tokens(chains) == want["total_tokens"], path
        grading = want["stats"]["tokenUsage"].get("assertions", {}).get("total")
        assert recorded_sum([chain.grader_tokens() for chain in chains]) == grading, path


def test_tau_bench(corpus):
    for path, chains, want in corpus("tau_bench"):
        roles = want["messages_by_role"]
        assert outcomes(chains) == {"pass": want["passes"], "fail": len(chains) - want["passes"]}
        assert Counter(c.stage for c in calls(chains)) == {
            n: roles[n] for n in ("assistant", "user")
        }
        assert len(activities(chains, "tool_call")) == want["tool_calls"], path
        assert len(activities(chains, "tool_result")) == roles["tool"], path
        for stage, total in want.get("tokens_by_role", {"assistant": None, "user": None}).items():
            assert recorded_sum([c.tokens for c in calls(chains) if c.stage == stage]) == total
        passes = Counter()
        for chain in chains:
            passes[chain.task] += score_chain(chain).outcome == "pass"
        assert (len(passes), len({c.repeat for c in chains})) == (want["tasks"], want["trials"])
        for k, rate in want["pass_hat_k"].items():
            chances = [comb(n, int(k)) / comb(want["trials"], int(k)) for n in passes.values()]
            assert fmean(chances) == pytest.approx(rate, abs=1e-6), path


def test_who_and_when(corpus):
    for path, (chain,), want in corpus("who_and_when"):
        speakers = {call.stage for call in chain.calls}
        assert (len(chain.calls), len(speakers)) == (want["steps"], want["speakers"]), path
        blamed = [(step, call.stage) for step, call in enumerate(chain.calls) if call.blame]
        assert blamed == [(want["mistake_step"], want["speaker_at_mistake_step"])], path
        assert chain.extra["mistake_agent"] == want["mistake_agent"], path
        assert outcomes([chain]) == {"fail": 1}, path


def test_messages(corpus):
    for path, chains, want in corpus("messages"):
        speakers = want.get("messages_by_name") or want["assistant_messages_by_agent"]
        stages = Counter(call.stage for call in calls(chains) if call.written_by != "user")
        assert stages == {n.replace("(unnamed)", "assistant"): c for n, c in speakers.items()}, path
        if "calls" in want:
            assert len(calls(chains, "model")) == want["calls"], path
        assert len(activities(chains, "tool_call")) == want["tool_calls"], path
        assert len(activities(chains, "tool_result")) == want.get("tool_results", 0), path
        assert tokens(chains) == want["total_tokens"], path


def test_no_experiments_own_file_is_taken_for_a_format(shared):
    formats = [reader for reader in READERS if ".formats." in reader.read.__module__]
    asked = 0
    for source in from_paths([shared / "corpus/handoff", *shared.rglob("expected.json")]):
        document = Document(source)
        try:
            assert [r.name for r in formats if r.recognises(document)] == [], source.path
            asked += 1
        except Unreadable:
            continue
    assert asked > 10
