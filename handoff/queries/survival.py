from handoff.models import Experiment
from handoff.queries.results import Results


def has_any(experiment: Experiment, results: Results) -> bool:
    return False
