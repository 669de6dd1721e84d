"""An experiment's template. It depends on the chains on view alone, not on how they came."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.db.models import OuterRef, Subquery
from django.db.models.lookups import Exact, IsNull

from handoff.models import Chain, FactSegment, FactTemplate, ScoringRun, Verdict
from handoff.store import chains, sql
from handoff.store.facts import layout
from scoring.facts import VERSION
from scoring.facts.sentences import Template

SAMPLE_CHAINS = 200


@dataclass(frozen=True)
class Basis:
    """All that a chain's facts depend on, besides the chain."""

    experiment_id: int
    template: Template
    sample: str = ""

    @cached_property
    def key(self) -> str:
        return _digest(sorted(self.template))


class Sample(NamedTuple):
    experiment_id: int
    pks: list[int]
    digest: str


def sample_of(run: ScoringRun) -> Sample:
    """Fingerprints are hashes, so the lowest are a fair sample, which an append hardly changes."""
    own: Exact[int] = Exact(sql.Unindexed("experiment_id"), run.experiment_id)
    # PostgreSQL makes a join of EXISTS: see `store/verdicts.py`.
    verdict = Subquery(Verdict.stored.filter(run=run, chain=OuterRef("pk")).values("pk"))
    scored = Chain.objects.filter(own, IsNull(verdict, False))
    found = sql.fetch(scored.order_by("fingerprint")[:SAMPLE_CHAINS], "pk", "fingerprint")
    return Sample(run.experiment_id, [pk for pk, _ in found], _digest([text for _, text in found]))


def basis_of(sample: Sample) -> Basis:
    """It writes nothing."""
    if (found := stored(sample.experiment_id)) and found.sample == sample.digest:
        return found
    # The finder is slow to import, and most requests never need it.
    from scoring.facts.template import template_of

    template = template_of(chain for _, chain in chains.stream(sample.pks, chains.load))
    return Basis(sample.experiment_id, template, sample.digest)


def stored(experiment_id: int) -> Basis | None:
    row = FactTemplate.objects.filter(experiment=experiment_id).first()
    return None if row is None else Basis(experiment_id, frozenset(row.lines), row.sample)


def adopt(basis: Basis) -> None:
    """Call with the experiment locked."""
    fields = {"sample": basis.sample, "lines": sorted(basis.template)}
    FactTemplate.objects.update_or_create(experiment_id=basis.experiment_id, defaults=fields)
    FactSegment.objects.filter(experiment=basis.experiment_id).exclude(basis=basis.key).delete()


def _digest(texts: list[str]) -> str:
    return hashlib.sha256(sql.canonical([VERSION, layout.VERSION, texts])).hexdigest()[:32]
