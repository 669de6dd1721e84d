"""The scorers that have their own pass rule, by the `track` of a chain's `track_run`."""

from collections.abc import Callable

from scoring.audit.score import score_episode
from scoring.orchestration.score import score_run
from scoring.records import Chain
from scoring.verdicts import Verdict

# Each takes the chain, and whether this server hosted its run.
TRACKS: dict[str, Callable[[Chain, bool], Verdict]] = {
    "audit": lambda chain, _observed: score_episode(chain),
    "orchestration": lambda chain, observed: score_run(chain, observed=observed),
}
