"""The scorers that have their own pass rule, by the `track` of a chain's `track_run`."""

from collections.abc import Callable

from scoring.records import Chain
from scoring.verdicts import Verdict


# They are slow to import, and few experiments hold a track's runs.
def _audit(chain: Chain, _observed: bool) -> Verdict:
    from scoring.audit.score import score_episode

    return score_episode(chain)


def _orchestration(chain: Chain, observed: bool) -> Verdict:
    from scoring.orchestration.score import score_run

    return score_run(chain, observed=observed)


# Each takes the chain, and whether this server hosted its run.
TRACKS: dict[str, Callable[[Chain, bool], Verdict]] = {
    "audit": _audit,
    "orchestration": _orchestration,
}
