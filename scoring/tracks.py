"""The scorers that have their own pass rule, by the `track` of a chain's `track_run`."""

from collections.abc import Callable

from scoring.audit.score import score_episode
from scoring.orchestration.score import score_run
from scoring.records import Chain
from scoring.verdicts import Verdict

TRACKS: dict[str, Callable[[Chain], Verdict]] = {
    "audit": score_episode,
    "orchestration": score_run,
}
