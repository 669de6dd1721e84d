"""Experiments by name, and the list of all of them."""

from hashlib import sha256
from typing import Any

from django.db.models import Count, Q
from django.http import Http404

from handoff.models import Experiment, Job, Verdict, slug_of

_AUDITED = Q(disagrees__isnull=False)


def find(slug: str) -> Experiment:
    experiment = Experiment.objects.select_related("run").filter(slug=slug_of(slug)).first()
    if experiment is None:
        raise Http404(f"There is no experiment “{slug}”.")
    return experiment


def stamp() -> str:
    """Changes when the list does, or an import begins or ends."""
    revisions = Experiment.objects.order_by("pk").values_list("revision", flat=True)
    imports = Job.objects.filter(kind=Job.Kind.IMPORT, state__in=Job.OPEN).values_list("pk")
    return sha256(repr([*revisions, *sorted(imports)]).encode()).hexdigest()[:32]


def overview() -> list[dict[str, Any]]:
    """Newest first. `disagreements` is None where no claim could be checked."""
    experiments = list(Experiment.objects.order_by("-created"))
    verdicts = Verdict.objects.filter(run__in=[experiment.run_id for experiment in experiments])
    counts = verdicts.values("run_id").annotate(
        chains=Count("pk"),
        scored=Count("pk", filter=Q(outcome__in=["pass", "fail"])),
        passed=Count("pk", filter=Q(outcome="pass")),
        errors=Count("pk", filter=Q(outcome="error")),
        unscored=Count("pk", filter=Q(outcome="unscored")),
        on_claims=Count("pk", filter=Q(basis__in=["claimed", "mixed"])),
        audited=Count("pk", filter=_AUDITED),
        disagreements=Count("pk", filter=Q(disagrees=True)),
    )
    by_run: dict[int | None, dict[str, Any]] = {row["run_id"]: dict(row) for row in counts}
    rows = []
    for experiment in experiments:
        row = by_run.get(experiment.run_id, {})
        rows.append(
            {
                "slug": experiment.slug,
                "name": experiment.name,
                "page": experiment.get_absolute_url(),
                "created": experiment.created,
                **{n: row.get(n, 0) for n in ("chains", "scored", "passed", "errors", "on_claims")},
                "unscored": row.get("unscored", 0),
                "disagreements": row["disagreements"] if row.get("audited") else None,
            }
        )
    return rows
