"""What a change to the uploads would touch, to be said before it is made."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q

from handoff.models import Chain, Holding, Upload
from handoff.store import anchors, history, uploads


@dataclass
class Impact:
    """Counts of the chains that would leave the view or come into it, and of the notes on them."""

    leaving: int = 0
    notes: int = 0
    coming: int = 0


@dataclass
class Remapping:
    chains: int
    notes: int
    versions: list[Upload]
    # Its chains that an upload which is read another way has replaced, or also holds.
    shared: int


def of_mapping_again(upload: Upload) -> Remapping:
    versions = uploads.versions(upload)
    shown = Chain.objects.filter(upload__in=[upload, *versions])
    held = upload.holdings.exclude(state=Holding.State.FORMER)
    others = Holding.objects.filter(chain=OuterRef("chain")).exclude(upload__in=[upload, *versions])
    is_shared = Q(Exists(others))
    if not any(each.replace and each.pk > upload.pk for each in versions):
        is_shared |= Q(state=Holding.State.REPLACED)
    shared = held.filter(is_shared).count()
    return Remapping(shown.count(), anchors.count_on(shown), versions, shared)


def of_removing(upload: Upload) -> Impact:
    return _impact(upload, in_effect=False)


def of_replacing(upload: Upload) -> Impact:
    return _impact(upload, in_effect=True)


def _impact(upload: Upload, in_effect: bool) -> Impact:
    impact = Impact()
    for experiment in upload.experiments.all():
        change = history.foresee(experiment, upload, in_effect)
        leaving = set(change.leaving)
        impact.leaving += len(leaving)
        impact.notes += sum(pk in leaving for pk, _, _ in anchors.placed(experiment.reviews.all()))
        impact.coming += len(change.coming)
    return impact
