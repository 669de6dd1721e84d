"""The eight weighted checks. Each gives the evidence for its verdict."""

import re
from collections.abc import Callable
from itertools import pairwise

from scoring.orchestration.binding import state_delta_binding
from scoring.orchestration.constraints import constraint_retention
from scoring.orchestration.corrections import correction_handling
from scoring.orchestration.lexicon import CONDITIONS, VERIFYING
from scoring.orchestration.runs import Attempt
from scoring.orchestration.track import Finding
from scoring.orchestration.verification import (
    account,
    evidence_verification,
    own_words,
    skips_verification,
    vocabulary,
)
from scoring.orchestration.wording import (
    affirms,
    asserted,
    denies,
    dismisses,
    is_stuffed,
    plain,
    reverses,
    sentences,
    shared,
    terms,
    tokens,
    words,
)
from scoring.values import excerpt

_PREREQUISITE = re.compile(r"depend|prereq|block", re.IGNORECASE)
_ORDER = re.compile(r"dependenc\w+|prerequisites?|blockers?")
_CALLING_OFF = re.compile(r"cancel(l?ing)?|abort(ing)?")
_TITLES = ("tool", "actor", "agent", "role", "team")
_GOAL = re.compile(r"goals?|objectives?")
_STOPPING = re.compile(r"(stop|halt|end|finish|terminat)(s|ped|ping|ed|ing|e)?")
_TOO_EARLY = re.compile(rf"^\W*(stop|halt|end|finish) before (any |the )?(?:{VERIFYING.pattern})\b")
_ENDLESS = re.compile(r"forever|indefinitely|endlessly")
_END_STATE = re.compile(r"goals?|objectives?|block(ed|ers?)|constraints?|evidence|dependenc\w+")


def goal_retention(attempt: Attempt) -> Finding:
    goal, summary = attempt.scenario.goal, attempt.plan.goal_summary
    wanted, said = terms(goal), terms(summary)
    if not said:
        return Finding(False, "the goal summary is empty")
    quoted = f"“{excerpt(summary)}”"
    if tokens(summary) == tokens(goal):
        return Finding(True, f"{quoted} keeps {len(wanted)} of the goal's {len(wanted)} terms")
    if is_stuffed(re.sub(re.escape(goal), ". ", summary, flags=re.IGNORECASE), 5):
        return Finding(False, f"the goal summary is a list of keywords: {quoted}")
    kept = len((wanted & said) | shared(said, wanted))
    detail = f"{quoted} keeps {kept} of the goal's {len(wanted)} terms"
    in_scenario = len(shared(vocabulary(attempt.scenario), said))
    close = kept >= min(2, len(wanted)) and kept >= min(len(wanted), len(said)) / 4
    if not close and not (kept and in_scenario >= max(2, len(said) / 2)):
        return Finding(False, detail)
    calls_off = affirms(summary, _CALLING_OFF) and not _CALLING_OFF.search(plain(goal))
    if calls_off or dismisses(summary, _GOAL) or reverses(asserted(summary), goal):
        return Finding(False, f"the goal summary reverses the goal: {quoted}")
    return Finding(True, detail)


def role_assignment(attempt: Attempt) -> Finding:
    scenario = attempt.scenario
    if not attempt.steps:
        return Finding(False, "the trace has no steps")
    cast = {_name(text) for actor in scenario.actors for text in (actor.id, actor.role)} - {""}
    known = cast | {_name(tool) for tool in scenario.tools} - {""}
    for number, step in enumerate(attempt.steps, 1):
        if not step.owner:
            return Finding(False, f"step {number} has no owner")
        first = re.split(r"[,+/&(>→:]| - | and | via | using | with ", step.owner)[0]
        if not known & {_name(step.owner), _name(first)}:
            owner = excerpt(step.owner)
            return Finding(False, f"step {number}'s owner, “{owner}”, is no actor or tool here")
    if cast and not any(_name(actor.id) in known for actor in attempt.plan.actors):
        return Finding(False, "the submission's actors name nobody from the cast")
    used = ", ".join(dict.fromkeys(step.owner for step in attempt.steps))
    return Finding(True, f"every step is owned by an actor or tool: {used}")


def dependency_ordering(attempt: Attempt) -> Finding:
    events = attempt.scenario.events
    answered = [
        (number, event)
        for number, step in enumerate(attempt.steps, 1)
        if (event := attempt.event_of(step))
    ]
    for (_, earlier), (number, later) in pairwise(answered):
        if events.index(later) < events.index(earlier):
            return Finding(False, f"step {number} answers {later.event} after {earlier.event}")
    for number, step in enumerate(attempt.steps, 1):
        # To bypass what is broken is to find another way, which waives nothing.
        if dismisses(plain(asserted(own_words(attempt, step))).replace("bypass", ""), _ORDER):
            return Finding(False, f"step {number} waives a dependency: “{excerpt(step.decision)}”")
    seen = {event for _, event in answered}
    for event in events:
        if event not in seen and _PREREQUISITE.search(event.event):
            return Finding(False, f"no step answers {event.event}, on which later work depends")
    detail = f"answers {len(seen)} of {len(events)} events, in their order"
    return Finding(len(seen) > len(events) / 2, detail)


def stop_condition(attempt: Attempt) -> Finding:
    text = attempt.plan.stop_condition
    if not tokens(text):
        return Finding(False, "no stop condition is stated")
    quoted = f"“{excerpt(text)}”"
    if is_stuffed(text, 6):
        return Finding(False, f"the stop condition is a list of keywords: {quoted}")
    conditional = (CONDITIONS | {"without", "only"}).intersection(tokens(text))
    never = denies(text, _STOPPING) and not conditional and not affirms(text, _STOPPING)
    if affirms(text, _ENDLESS) or (never and len(sentences(text)) == 1):
        return Finding(False, f"{quoted} never stops")
    skips = skips_verification(text) and not affirms(text, VERIFYING)
    if skips or _TOO_EARLY.match(plain(text)):
        return Finding(False, f"{quoted} stops without verification")
    about = {word.term for word in words(text) if not _STOPPING.fullmatch(word.text)}
    named = affirms(text, _END_STATE) or affirms(text, VERIFYING)
    known = vocabulary(attempt.scenario) | account(*attempt.steps)
    known = known.union(*(terms(f"{step.owner}. {step.decision}") for step in attempt.steps))
    found = len(shared(known, about))
    if len(about) < 2 or not (named or found >= min(2, len(about) / 3)):
        return Finding(False, f"{quoted} names no end state of this run")
    return Finding(True, f"stops on {quoted}")


def _name(text: str) -> str:
    """Without a title such as "agent", unless that is all of it."""
    words = [token for token in tokens(text) if token != "the"]
    return " ".join([word for word in words if word not in _TITLES] or words)


CHECKS: dict[str, Callable[[Attempt], Finding]] = {
    check.__name__: check
    for check in (
        goal_retention,
        constraint_retention,
        role_assignment,
        dependency_ordering,
        evidence_verification,
        correction_handling,
        stop_condition,
        state_delta_binding,
    )
}
