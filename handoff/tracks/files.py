"""A stored chain's run as a file of its own track, which `handoff score` reads."""

from django.db.models import QuerySet

from handoff.models import Chain
from handoff.readers.formats.audit import to_chain
from handoff.readers.formats.orchestration import run_to_chain
from handoff.store import chains
from scoring.format import FORMAT
from scoring.orchestration.runs import Fields
from scoring.orchestration.score import is_bare_receipt, level_of
from scoring.values import InvalidValue, Json, as_name

_REBUILT = ("calls", "checks", "track_run")


def run_file(found: QuerySet[Chain]) -> Json | None:
    """None if no run of a track was found. One that its reader would refuse stays `handoff/1`."""
    chain = next(iter(chains.load_json(found).values()), {})
    if not (run := chain.get("track_run")):
        return None
    labelled = {name: value for name, value in chain.items() if name not in _REBUILT} | run
    try:
        if run.get("track") == "audit":
            return _episode(labelled)
        if run.get("track") == "orchestration":
            return _feed(run) if is_bare_receipt(Fields(run, "")) else _recorded_run(labelled)
    except InvalidValue:
        pass
    return {"format": FORMAT, "chains": [chain]}


def _episode(episode: Json) -> Json:
    """The reader adds the seed to the task's name again."""
    task = episode.get("task", "").removesuffix(f"seed {as_name(episode.get('seed'))}")
    episode = episode | {"task": task.strip()}
    to_chain(episode)
    return episode


def _feed(run: Json) -> Json:
    terms = {name: value for name, value in run.items() if name != "receipt"}
    return terms | {"recent": [run["receipt"]]}


def _recorded_run(run: Json) -> Json:
    """A file cannot show that a server observed it, so it does not keep that condition."""
    if level_of(Fields(run, "")) != "A":
        run = {name: value for name, value in run.items() if name != "condition"}
    run_to_chain(run)
    return run
