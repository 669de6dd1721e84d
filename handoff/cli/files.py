"""Commands that read files and need no store."""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from handoff import judge, layouts
from handoff.cli.console import REFUSED, Refused, say, show
from handoff.constants import parse_constants
from handoff.readers import reading
from handoff.readers.mapping import InvalidMapping, load_mapping
from handoff.readers.results import Header, Problem
from handoff.readers.sources import from_paths
from scoring.format import parse_checks
from scoring.records import Chain, Check
from scoring.rules.judged import judged_by
from scoring.score import score_chain
from scoring.verdicts import Verdict


def score(arguments: Namespace) -> int:
    sources, constants = from_paths(arguments.paths), parse_constants(arguments.constants)
    items = reading.read(sources, mapping_at(arguments.mapping), constants)
    chains, problems = [], []
    checks: dict[str | None, list[Check]] = {}
    ask = judge.Judge(judge.Ledger()) if judge.is_configured() else None
    for item in tqdm(items, "Scoring", unit=" chains", delay=1, leave=False, disable=None):
        if isinstance(item, Problem):
            problems.append(item)
        elif isinstance(item, Header):
            checks.setdefault(item.experiment, parse_checks(item.checks))
        else:
            with judged_by(ask):
                verdict = score_chain(item.chain, checks.get(item.experiment, []))
            chains.append(_scored(item.chain, verdict))
    if not chains and not any(problem.is_refusal for problem in problems):
        problems.append(Problem(arguments.paths[0].name, "", "holds no chains"))
    for problem in problems:
        say(str(problem))
    if chains or arguments.format == "json":
        show({"chains": chains}, layouts.score_sheet, arguments.format)
    return REFUSED if any(problem.is_refusal for problem in problems) else 0


def mapping(arguments: Namespace) -> None:
    from handoff.readers.mapping.draft import draft_mapping

    print(json.dumps(draft_mapping(from_paths(arguments.paths)), ensure_ascii=False, indent=2))


def mapping_at(path: Path | None) -> dict[str, Any] | None:
    try:
        return None if path is None else load_mapping(path.read_bytes())
    except (InvalidMapping, OSError) as error:
        raise Refused(f"{path}: {error}") from None


def _scored(chain: Chain, verdict: Verdict) -> dict[str, Any]:
    return {
        "id": chain.id,
        "task": chain.task,
        "model": chain.all_factors().get("model"),
        "condition": chain.condition,
        "outcome": verdict.outcome,
        "basis": verdict.basis,
        "claimed": verdict.claimed,
        "disagrees": verdict.disagrees,
        "score": verdict.score,
        "scores": verdict.scores,
        "hard_fails": verdict.hard_fails,
        "checks": [
            {
                name: getattr(check, name)
                for name in ("name", "outcome", "basis", "claimed", "detail")
            }
            for check in verdict.checks
        ],
    }
