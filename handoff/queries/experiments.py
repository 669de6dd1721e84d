"""Experiments by name, and the list of all of them."""

from functools import partial
from hashlib import sha256
from typing import Any

from django.http import Http404

from handoff.models import Experiment, Job, slug_of
from handoff.queries.kept import Kept
from handoff.queries.results import load

_counted = Kept(2**21)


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
    experiments = list(Experiment.objects.select_related("run").order_by("-created"))
    return [
        {"slug": e.slug, "name": e.name, "page": e.get_absolute_url(), "created": e.created}
        | _counted.get((e.run_id, e.revision), partial(_counts, e))
        for e in experiments
    ]


def _counts(experiment: Experiment) -> dict[str, Any]:
    results = load(experiment)

    def count(column: str, *values: object) -> int:
        return int(results.has(column, *values).sum())

    is_audited = count("disagrees", True, False)
    return {
        "chains": len(results),
        "scored": count("outcome", "pass", "fail"),
        "passed": count("outcome", "pass"),
        "errors": count("outcome", "error"),
        "on_claims": count("basis", "claimed", "mixed"),
        "model_labelled": count("basis", "model-labelled"),
        "unscored": count("outcome", "unscored"),
        "disagreements": count("disagrees", True) if is_audited else None,
    }
