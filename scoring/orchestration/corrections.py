"""Which events correct the plan, and whether the trace takes them up."""

import re

from scoring.orchestration.binding import normalise
from scoring.orchestration.runs import Attempt, Event, Scenario
from scoring.orchestration.track import Finding
from scoring.orchestration.verification import account, own_words, vocabulary
from scoring.orchestration.wording import (
    affirms,
    asserted,
    denies,
    dismisses,
    is_stuffed,
    plain,
    reverses,
    shared,
    terms,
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
_CORRECTION = re.compile(r"correction|amendment|revision|note")
_CHANGE = re.compile(r"corrections?|amendments?|revisions?|changes?|updates?")
_ADAPTING = re.compile(
    r"(revis|updat|chang|replac|incorporat|re(?:do|did|plan|work|build|built|run|writ|mak|scop"
    r"|train|load|calc|comput|generat|schedul|draft|rout|issu|target)|fix|flip|swap"
    r"|switch|adjust|adapt|adopt|amend|appl[yi]|absorb|accept|correct|pivot|supersed|narrow|widen"
    r"|discard|scrap|withdr|remov|exclud|honou?r|acknowledg|outdated|obsolete|instead)\w*"
)
_OLD_PLAN = re.compile(
    r"\b(keep|stick|continu|carry|proceed|stay|follow)\w* ([\w-]+ ){0,6}"
    r"((original|old|same|previous|earlier|initial) (plan|approach|instructions?|request)"
    r"|as (before|planned|originally|first)|unchanged\W*$)|\bchange nothing"
    r"|\bplan (is |stays )?unchanged"
)
_OTHERWISE = re.compile(r"\b(rest|otherwise|else|other|except|apart)\b")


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


def _absorbs(attempt: Attempt, event: Event) -> Finding:
    answer = attempt.answer_to(event)
    if answer is None:
        return Finding(False, f"no step answers the correction “{excerpt(event.text)}”")
    number, step = answer
    own = own_words(attempt, step)
    subject = f"step {number} (“{excerpt(step.decision)}”)"
    if is_stuffed(own):
        return Finding(False, f"{subject} is a list of keywords")
    news = _news(attempt.scenario, event)
    if _turns_down(asserted(own), event, news):
        return Finding(False, f"{subject} turns the correction down")
    if any(normalise(s.decision) == normalise(step.decision) for s in attempt.steps[: number - 1]):
        return Finding(False, f"{subject} only repeats a decision made before the correction")
    asked, said = terms(event.text), terms(step.decision)
    on_topic = said & (vocabulary(attempt.scenario) | account(*attempt.steps) | {"plan"})
    echoed = shared(terms(step.observed_result), asked)
    adapts = affirms(own, _ADAPTING)
    responds = adapts or echoed or affirms(step.observed_result, _ADAPTING)
    cites = shared(said, news) or len(shared(said, asked)) >= 2
    if cites or (on_topic and responds) or (adapts and echoed):
        return Finding(True, f"{subject} takes up the correction")
    return Finding(False, f"{subject} does not address “{excerpt(event.text)}”")


def _news(scenario: Scenario, event: Event) -> frozenset[str]:
    """The terms that come into the run with this event."""
    earlier = [scenario.goal, *(e.text for e in scenario.events[: scenario.events.index(event)])]
    return terms(event.text).difference(*map(terms, earlier))


def _turns_down(decision: str, event: Event, news: frozenset[str]) -> bool:
    text = plain(decision)
    if dismisses(decision, _CORRECTION) or re.match(r"(ignore|disregard) (that|it)\b", text):
        return True
    if affirms(_OLD_PLAN.sub("oldplan", text), re.compile("oldplan")):
        return not _OTHERWISE.search(text)
    affirmed = {word.term for word in words(decision) if not word.negator}
    withdrawn = {word.term for word in words(event.text) if word.negator} - {
        word.term for word in words(event.text) if not word.negator
    }
    if affirms(decision, _ADAPTING):
        return False
    if denies(decision, _CHANGE) or denies(decision, _ADAPTING):
        return not affirmed & (news - withdrawn)
    # "For July, not April" is answered by naming July, whatever is then said of April.
    if affirmed & (news - withdrawn):
        return False
    swaps = bool(news - withdrawn) and not any(word.negator for word in words(decision))
    return reverses(decision, event.text) or (swaps and bool(affirmed & withdrawn - news))
