"""The life of a run on either track: its secret, its deadline, and one change at a time."""

import math
import secrets
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import timedelta
from difflib import get_close_matches

from django.conf import settings
from django.db import transaction

from handoff.access.accounts import digest
from handoff.models.live import LiveRun
from handoff.tracks import files, results
from handoff.tracks.calls import Caller, Refusal, flag, within
from handoff.tracks.results import Result
from scoring.orchestration.runs import Fields
from scoring.values import Json, excerpt, to_json

MAX_NAME = 120
MAX_IGNORED = 20
MAX_STATE = 2**19
KEPT_PAST_DEADLINE = timedelta(days=1)
_HOUR = timedelta(hours=1)


@dataclass(frozen=True)
class Change:
    """A call's reply, with the run's next state or, if the call ends the run, its result."""

    reply: Json
    state: Json | None = None
    result: Result | None = None


def agent_name(body: Fields) -> str:
    return within(" ".join(body.filled("agent_name").split()), "agent_name", MAX_NAME)


def ignored(body: Fields, known: Collection[str]) -> Json:
    """What a reply to `start` says of unknown fields. Clients may send their own, so it starts."""
    names = [name for name in body.data if name != "action" and name not in known][:MAX_IGNORED]
    if not names:
        return {}
    notes = []
    for name in names:
        meant = get_close_matches(excerpt(name).lower(), known, n=1)
        notes.append(f"{excerpt(name)} (did you mean {meant[0]}?)" if meant else excerpt(name))
    fate = "not be stored" if flag(body, "dry_run") else "be stored if it is submitted"
    return {
        "ignored_fields": [excerpt(name) for name in names],
        "warning": f"Ignored, as no field of start: {', '.join(notes)}. This run will {fate}.",
    }


def begin(
    track: str, body: Fields, caller: Caller, state: Json, declared: Json, seconds: int
) -> Json:
    """Opens a run. The reply is the only place where its secret ever stands."""
    dry_run = flag(body, "dry_run")
    _limit_starts(caller)
    LiveRun.objects.filter(deadline__lt=caller.arrived - KEPT_PAST_DEADLINE).delete()
    secret = secrets.token_hex(16)
    run = LiveRun.objects.create(
        id=secrets.token_hex(8),
        track=track,
        secret_hash=digest(secret),
        address=caller.address,
        dry_run=dry_run,
        started=caller.arrived,
        deadline=caller.arrived + timedelta(seconds=seconds),
        declared=declared,
        state=state,
    )
    return {
        "run_id": run.id,
        "challenge_secret": secret,
        "deadline_seconds": seconds,
        "dry_run": dry_run,
    }


def advance(track: str, body: Fields, caller: Caller, play: Callable[[LiveRun], Change]) -> Json:
    """Plays a call on the run that the body names.

    `play` may be slow, so it runs with nothing locked. If another call changed the run meanwhile,
    this one is played again on the new state, or finds that the run is over.
    """
    while True:
        run = _open_run(track, body, caller)
        change = play(run)
        if len(to_json(change.state)) > MAX_STATE:
            raise Refusal(413, f"body: a run's calls may total {MAX_STATE:,} characters; submit it")
        with transaction.atomic():
            unchanged = LiveRun.objects.filter(pk=run.pk, version=run.version)
            if not unchanged.update(state=change.state, version=run.version + 1):
                continue
            if change.result is None:
                return change.reply
            stored = None if run.dry_run else results.store(track, change.result)
        ending = {"run_id": run.id, "dry_run": run.dry_run}
        return change.reply | ending | results.links(stored, caller.site)


def timing(run: LiveRun, caller: Caller) -> Json:
    """What the server observed of a submission."""
    return {
        "channel": caller.channel,
        "latency_ms": round((caller.arrived - run.started).total_seconds() * 1000),
        "submitted_at": caller.arrived.isoformat(timespec="milliseconds"),
    }


def download(track: str, body: Fields, _caller: Caller) -> Json:
    """The stored run as a file, for an agent that has its secret but no login."""
    run = _own_run(track, body)
    if run.state is not None:
        raise Refusal(409, "run_id: this run has not been submitted")
    file = files.run_file(results.hosted(track).filter(label=run.id))
    if file is None:
        raise Refusal(404, "run_id: this run is not stored; it was a dry run, or has been removed")
    return file


def _own_run(track: str, body: Fields) -> LiveRun:
    run_id, secret = body.filled("run_id"), body.filled("challenge_secret")
    run = LiveRun.objects.filter(pk=run_id, track=track).first()
    if run is None:
        raise Refusal(404, f"run_id: no such run on the {track} track")
    if not secrets.compare_digest(run.secret_hash, digest(secret)):
        raise Refusal(403, "challenge_secret: not this run's secret")
    return run


def _open_run(track: str, body: Fields, caller: Caller) -> LiveRun:
    run = _own_run(track, body)
    if run.state is None:
        raise Refusal(409, "run_id: this run has been submitted; start another")
    if caller.arrived > run.deadline:
        raise Refusal(410, "run_id: this run's deadline has passed; start another")
    return run


def _limit_starts(caller: Caller) -> None:
    if not (limit := settings.LIVE_STARTS_PER_HOUR):
        raise Refusal(503, "action: this server is set to start no runs")
    lately = LiveRun.objects.filter(address=caller.address, started__gt=caller.arrived - _HOUR)
    if lately.count() >= limit:
        blocking = lately.order_by("-started").values_list("started", flat=True)[limit - 1]
        wait = math.ceil((blocking + _HOUR - caller.arrived).total_seconds())
        detail = f"action: over the limit of {limit:,} starts an hour; try again in {wait} seconds"
        raise Refusal(429, detail, wait)
