"""What the user's files call the condition."""

from collections.abc import Sequence

from handoff.models import Experiment, Upload
from handoff.readers.mapping.language import readings_of
from scoring.values import as_name

# A key of a mapping, and of an export's header.
KEY = "condition_name"


def name_in(run_ids: Sequence[int]) -> str | None:
    """The name that all the uploads agree on. One that no mapping reads goes by its header."""
    names: set[object] = set()
    for pk, details in Experiment.objects.filter(run__in=run_ids).values_list("pk", "details"):
        ways = Upload.objects.filter(experiments=pk).values_list("mapping", "constants")
        for mapping, constants in ways:
            for reading in [details] if mapping is None else readings_of(mapping):
                name = None if "condition" in constants else reading.get(KEY)
                names.add(name if isinstance(name, str) else None)
    return as_name(names.pop()) if len(names) == 1 else None
