"""Trying the judge on a few chains. Its replies are stored for the rescore, but no verdict is."""

from collections.abc import Iterator
from typing import NamedTuple

from handoff.jobs import queue
from handoff.jobs.queue import Lease
from handoff.judge.panel import Panel
from handoff.models import Chain, Experiment, Job
from handoff.store import chains
from handoff.store.judge import StoredLedger
from scoring import records
from scoring.overrides import Override, dump_overrides, parse_overrides
from scoring.rules.table import is_by_a_model
from scoring.rules.text import Text
from scoring.score import checks_in_force, score_chain, text_read_by
from scoring.values import excerpt
from scoring.verdicts import Verdict

CHAINS = 10
MAX_TEXT_CHARACTERS = 1_000


class Said(NamedTuple):
    chain: int
    check: str
    text: str
    outcome: str
    reasoning: str


def start(experiment: Experiment, checks: list[Override], name: str, pks: list[int]) -> Job:
    """It reports on the check of that `name`, or without one on all that a model decides."""
    trial = {"checks": dump_overrides(checks), "name": name, "chains": pks}
    return queue.enqueue(Job.Kind.TRIAL, run=experiment.current_run, trial=trial)


def ask(lease: Lease) -> None:
    trial = lease.job.trial
    assert trial is not None
    checks, pks = parse_overrides(trial["checks"]), trial["chains"]
    hosted = set(Chain.objects.filter(pk__in=pks, upload=None).values_list("pk", flat=True))
    panel = Panel(StoredLedger(), lease.note)

    def score(item: tuple[int, records.Chain]) -> Verdict:
        return score_chain(item[1], checks, observed=item[0] in hosted)

    said = [
        each
        for attempt in panel.score(chains.stream(pks, chains.load), score)
        for each in _said_of(*attempt.item, attempt.verdict, checks)
        if trial["name"] in ("", each.check)
    ]
    lease.renew(trial=trial | {"said": said, "models": sorted(panel.models)})


def _said_of(
    pk: int, chain: records.Chain, verdict: Verdict, added: list[Override]
) -> Iterator[Said]:
    in_force = {check.name: check for check in checks_in_force(chain, added)}
    for found in verdict.checks:
        check = in_force.get(found.name, records.Check(found.name))
        if is_by_a_model(check.rule or {}):
            # As the judge gets it, without the writer's reasoning.
            text = Text(text_read_by(chain, check)[1] or "").answer
            shown = excerpt(text, MAX_TEXT_CHARACTERS)
            yield Said(pk, found.name, shown, found.outcome, found.detail)
