"""Files scored as they are read, with no store."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from handoff.judge.ledger import Ledger
from handoff.judge.panel import Panel
from handoff.readers import reading
from handoff.readers.results import Header, Problem, Reading
from handoff.readers.sources import from_paths
from scoring.overrides import Override, parse_overrides
from scoring.records import Chain
from scoring.score import score_chain
from scoring.verdicts import Verdict

_CHECK_FIELDS = ("name", "outcome", "basis", "claimed", "detail", "observe")


def score_files(
    paths: Sequence[Path],
    mapping: dict[str, Any] | None,
    constants: Mapping[str, str],
    added: Sequence[Override] = (),
) -> Iterator[dict[str, Any] | Problem]:
    checks: dict[str | None, list[Override]] = {}
    is_empty = True

    def readings() -> Iterator[Reading | Problem]:
        for item in reading.read(from_paths(paths), mapping, constants):
            if isinstance(item, Header):
                checks.setdefault(item.experiment, parse_overrides(item.checks))
            else:
                yield item

    def score(item: Reading | Problem) -> Verdict:
        if isinstance(item, Problem):
            return Verdict("error", None)
        return score_chain(item.chain, [*checks.get(item.experiment, []), *added])

    for attempt in Panel(Ledger()).score(readings(), score):
        if isinstance(item := attempt.item, Problem):
            is_empty &= not item.is_refusal
            yield item
        else:
            is_empty = False
            yield _scored(item.chain, attempt.verdict)
    if is_empty:
        yield Problem(paths[0].name, "", "holds no chains")


def _scored(chain: Chain, verdict: Verdict) -> dict[str, Any]:
    return {
        "id": chain.id,
        "task": chain.task,
        "model": chain.all_factors().get("model"),
        "condition": chain.condition,
        "repeat": chain.repeat,
        "factors": chain.factors,
        "outcome": verdict.outcome,
        "basis": verdict.basis,
        "claimed": verdict.claimed,
        "disagrees": verdict.disagrees,
        "score": verdict.score,
        "scores": verdict.scores,
        "hard_fails": verdict.hard_fails,
        "checks": [{n: getattr(check, n) for n in _CHECK_FIELDS} for check in verdict.checks],
    }
