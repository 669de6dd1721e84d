"""Uploads from version 0.1.0, which counted the chains that it skipped or replaced, and no more.

Their holdings are made up from the kept files when first needed. Nothing on view changes by it.
"""

from collections import Counter
from itertools import islice

from django.db import transaction

from handoff.models import Chain, Experiment, Upload, slug_of
from handoff.readers import reading
from handoff.readers.results import Reading
from handoff.store import blobs, chains, experiments, history

_BATCH = 200


def list_holdings(upload: Upload) -> None:
    for experiment in upload.experiments.all():
        _list_in(experiment, upload)
    Upload.objects.filter(pk=upload.pk).update(unlisted=0)


def _list_in(experiment: Experiment, upload: Upload) -> None:
    stored = Chain.stored.filter(experiment=experiment)
    known = set(stored.values_list("fingerprint", flat=True))
    listed = Counter(stored.filter(holdings__upload=upload).values_list("fingerprint", flat=True))
    later = stored.filter(holdings__upload__replace=True, holdings__upload__pk__gt=upload.pk)
    replaced = set(later.exclude(label=None, task=None).values_list("identity", flat=True))
    # By exclusion, since this one may have been renamed.
    others = set(upload.experiments.exclude(pk=experiment.pk).values_list("slug", flat=True))
    numbering = chains.Numbering()

    def is_missing(rows: chains.ChainRows) -> bool:
        listed[rows.fingerprint] -= 1
        is_held = rows.fingerprint in known or rows.identity in replaced
        return is_held and listed[rows.fingerprint] < 0

    read = (
        numbering.rows_of(item, experiment.slug)
        for item in reading.read(blobs.sources_of(upload), upload.mapping, upload.constants)
        if isinstance(item, Reading) and slug_of(upload.destination(item.experiment)) not in others
    )
    missing = filter(is_missing, read)
    while batch := list(islice(missing, _BATCH)):
        with transaction.atomic():
            history.hold(experiments.lock(experiment.pk), upload, batch)
