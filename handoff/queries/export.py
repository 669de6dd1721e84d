"""An experiment as one `handoff/1` document, streamed."""

from collections.abc import Iterator, Sequence

from handoff.models import Experiment
from handoff.store import chains
from scoring.format import FORMAT
from scoring.values import to_json

_BATCH = 500


def document(experiment: Experiment, chain_pks: Sequence[int]) -> Iterator[str]:
    header = {"format": FORMAT, "experiment": experiment.name, **experiment.details}
    if checks := experiment.current_run.checks:
        header["checks"] = checks
    yield to_json(header).removesuffix("}") + ',"chains":['
    separator = "\n"
    for start in range(0, len(chain_pks), _BATCH):
        batch = experiment.chains.filter(pk__in=chain_pks[start : start + _BATCH])
        for chain in chains.load_json(batch).values():
            yield separator + to_json(chain)
            separator = ",\n"
    yield "\n]}\n"
