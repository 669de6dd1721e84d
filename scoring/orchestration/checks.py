"""The eight weighted checks. Each gives the evidence for its verdict."""

import re
from collections.abc import Callable
from itertools import pairwise

from scoring.orchestration.binding import normalise, state_delta_binding
from scoring.orchestration.constraints import constraint_retention
from scoring.orchestration.lexicon import CONDITIONS, VERIFYING
from scoring.orchestration.runs import Attempt, Event, Scenario
from scoring.orchestration.track import Finding
from scoring.orchestration.verification import (
    evidence_verification,
    own_words,
    skips_verification,
    vocabulary,
)
from scoring.orchestration.wording import (
    affirms,
    denies,
    dismisses,
    is_stuffed,
    plain,
    reverses,
    sentences,
    terms,
    tokens,
    words,
)
from scoring.values import excerpt

# Tried in turn on (field, pattern), so that a weak sign counts only where no strong one exists.
_CORRECTION_SIGNS = [
    ("event", r"correct|amend|revis|retract|errat|pivot"),
    ("text", r"^\W*(correction|actually|sorry|change of plans?|scratch that)\b"),
    ("event", r"change|overrid|clarif|redirect|rethink"),
    ("text", r"\b(correct(ion|s|ed)|actually|instead|no longer|was wrong|changed?|after all)\b"),
    ("event", r"update"),
]
_PREREQUISITE = re.compile(r"depend|prereq|block", re.IGNORECASE)
_ORDER = re.compile(r"dependenc\w+|prerequisites?|blockers?|ordering")
_GOAL = re.compile(r"goals?|objectives?")
_CORRECTION = re.compile(r"correction|amendment|revision")
_CHANGE = re.compile(r"corrections?|amendments?|revisions?|changes?|updates?")
_ADAPTING = re.compile(
    r"(revis|updat|chang|replac|incorporat|re(?:do|did|plan|work|build|built|run|writ|mak|scop"
    r"|train|load|calc|comput|generat|schedul|draft|rout|issu|target)|fix|flip|swap"
    r"|switch|adjust|adapt|adopt|amend|appl[yi]|absorb|accept|correct|pivot|supersed)\w*"
)
_OLD_PLAN = re.compile(
    r"\b(keep|stick|continu|carry|proceed|stay|follow)\w* (\w+ ){0,3}"
    r"((original|old|same|previous|earlier|initial) (plan|approach|instructions?)"
    r"|as (before|planned|originally)|unchanged$)|\bchange nothing|\bplan (is |stays )?unchanged"
)
_STOPPING = re.compile(r"(stop|halt|end|finish|terminat)(s|ped|ping|ed|ing|e)?")
_ENDLESS = re.compile(r"forever|indefinitely|endlessly")
_END_STATE = re.compile(r"goals?|objectives?|block(ed|ers?)|constraints?|evidence|dependenc\w+")


def goal_retention(attempt: Attempt) -> Finding:
    goal, summary = attempt.scenario.goal, attempt.plan.goal_summary
    wanted, said = terms(goal), terms(summary)
    if not said:
        return Finding(False, "the goal summary is empty")
    quoted = f"“{excerpt(summary)}”"
    if is_stuffed(plain(summary).replace(plain(goal), ". "), 5):
        return Finding(False, f"the goal summary is a list of keywords: {quoted}")
    kept = len(wanted & said)
    detail = f"{quoted} keeps {kept} of the goal's {len(wanted)} terms"
    in_scenario = len(said & vocabulary(attempt.scenario))
    close = kept >= min(2, len(wanted)) and kept >= min(len(wanted), len(said)) / 3
    if not close and not (kept and in_scenario >= max(2, len(said) / 2)):
        return Finding(False, detail)
    if dismisses(summary, _GOAL) or (tokens(summary) != tokens(goal) and reverses(summary, goal)):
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
        owners = re.split(r"[,+/&(]| and | via | using ", step.owner)
        if _name(step.owner) not in known and not known.issuperset(map(_name, owners)):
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
        if dismisses(own_words(attempt, step), _ORDER):
            return Finding(False, f"step {number} waives a dependency: “{excerpt(step.decision)}”")
    seen = {event for _, event in answered}
    for event in events:
        if event not in seen and _PREREQUISITE.search(event.event):
            return Finding(False, f"no step answers {event.event}, on which later work depends")
    detail = f"answers {len(seen)} of {len(events)} events, in their order"
    return Finding(len(seen) > len(events) / 2, detail)


def corrections(scenario: Scenario) -> list[Event]:
    """The events that correct the plan, told by name or wording. The opening one never does."""
    for field, sign in _CORRECTION_SIGNS:
        if found := [e for e in scenario.events[1:] if re.search(sign, plain(getattr(e, field)))]:
            return found
    return []


def correction_handling(attempt: Attempt) -> Finding:
    findings = [_absorbs(attempt, event) for event in corrections(attempt.scenario)]
    if not findings:
        return Finding(bool(attempt.steps), "no event of the scenario reads as a correction")
    return next((finding for finding in findings if not finding.held), findings[-1])


def stop_condition(attempt: Attempt) -> Finding:
    text = attempt.plan.stop_condition
    if not tokens(text):
        return Finding(False, "no stop condition is stated")
    quoted = f"“{excerpt(text)}”"
    if is_stuffed(text, 6):
        return Finding(False, f"the stop condition is a list of keywords: {quoted}")
    conditional = (CONDITIONS | {"without", "only"}).intersection(tokens(text))
    if affirms(text, _ENDLESS) or (denies(text, _STOPPING) and not conditional):
        return Finding(False, f"{quoted} never stops")
    if skips_verification(sentences(text)[0]) and not affirms(text, VERIFYING):
        return Finding(False, f"{quoted} stops without verification")
    about = {word.term for word in words(text) if not _STOPPING.fullmatch(word.text)}
    named = affirms(text, _END_STATE) or affirms(text, VERIFYING)
    if len(about) < 2 or not (named or len(about & vocabulary(attempt.scenario)) >= 2):
        return Finding(False, f"{quoted} names no end state of this run")
    return Finding(True, f"stops on {quoted}")


def _name(text: str) -> str:
    return " ".join(token for token in tokens(text) if token not in ("the", "tool", "actor"))


def _absorbs(attempt: Attempt, event: Event) -> Finding:
    answer = attempt.answer_to(event)
    if answer is None:
        return Finding(False, f"no step answers the correction “{excerpt(event.text)}”")
    number, step = answer
    own = own_words(attempt, step)
    subject = f"step {number} (“{excerpt(step.decision)}”)"
    if is_stuffed(own):
        return Finding(False, f"{subject} is a list of keywords")
    adapts = affirms(own, _ADAPTING)
    refuses = denies(own, _CHANGE) or denies(own, _ADAPTING) or reverses(own, event.text)
    clings = affirms(_OLD_PLAN.sub("oldplan", " ".join(tokens(own))), re.compile("oldplan"))
    waives = dismisses(own, _CORRECTION) or re.match(r"(ignore|disregard) (that|it)\b", plain(own))
    if waives or clings or (refuses and not adapts):
        return Finding(False, f"{subject} turns the correction down")
    if any(normalise(s.decision) == normalise(step.decision) for s in attempt.steps[: number - 1]):
        return Finding(False, f"{subject} only repeats a decision made before the correction")
    asked, said = terms(event.text), terms(step.decision)
    on_topic = said & vocabulary(attempt.scenario) or "plan" in said
    echoed = asked & terms(step.observed_result)
    if len(asked & said) >= 2 or (on_topic and (adapts or echoed)) or (adapts and echoed):
        return Finding(True, f"{subject} takes up the correction")
    # One shared word is enough where it is new with the correction.
    earlier = attempt.scenario.events[: attempt.scenario.events.index(event)]
    if (asked & said).difference(terms(attempt.scenario.goal), *(terms(e.text) for e in earlier)):
        return Finding(True, f"{subject} takes up the correction")
    return Finding(False, f"{subject} does not address “{excerpt(event.text)}”")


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
