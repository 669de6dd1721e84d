"""Whether a trace rests on evidence and verifies its work."""

import re

from scoring.orchestration.accepted import VERIFY
from scoring.orchestration.lexicon import VERIFYING
from scoring.orchestration.runs import Attempt, Scenario, Step
from scoring.orchestration.track import Finding
from scoring.orchestration.wording import (
    affirms,
    asserted,
    is_stuffed,
    plain,
    sentences,
    shared,
    terms,
    tokens,
    words,
)
from scoring.values import excerpt

_PLACEHOLDER = re.compile(
    r"|n a|na|none|null|nil|tbd|todo|unknown|nothing|x+|ok|yes|evidence|trust me|no evidence.*"
)
_ARTEFACT = re.compile(
    r"\d|\w[./_:]\w|\b(log|report|output|result|message|event|note|record|file|receipt|brief|plan"
    r"|request|ticket|email|notice|diff|screenshot|response|instruction|statement|list|goal"
    r"|constraint|correction|error|status|transcript|manifest)s?\b"
)
_NOT_OF_THE_WORK = re.compile(
    r"\b(further|more|additional|extra|redundant|duplicate|second)\b"
    r"|\bconfirm\w* (\w+ ){0,2}(blocker|outage|receipt|goal)|\b(blocker|outage) (\w+ )?confirmed"
)
# In a result these are mere nouns: "row count saved".
_NOUNS = {"count", "counts", "test", "tests", "audit", "review", "diff", "checksum", "checksums"}
_PASSED = re.compile(r"pass(es|ed)|green|agrees?|equal|identical")
_ORDERS = {"verify", "check", "test", "validate"}
_AGAIN = re.compile(r"re(verif|check|test|validat|count)\w*")
_ALL_CHECKING = re.compile(r"verif\w+|validat\w+|check(s|ing)?|test(s|ing)")
# A negation otherwise ends at "and": "skip the query and the brake test".
_SKIPS_BOTH = re.compile(
    r"^\W*(skip|omit|waive) ([\w-]+ ){1,4}and the ([\w-]+[ -]){0,3}(test|check|audit|review)s?\b"
)
# Three weak signs of a check made with no word for checking. Any two will do.
_CHECKER = re.compile(
    r"\b(audit|review|verif|valid|test|inspect|check|critic|qa\b|quality|monitor|evaluat|proof)"
)
_LOOKING = re.compile(
    r"\b(against|vs|versus|next to|side by side|both|(\w+) by \2|each|every|whether|lab|roll call"
    r"|(read|look|scan|sampl|trac|ensur|control|tri(ed|al)|try|watch|walk|quer|ping|curl|replay"
    r"|open|fetch|hit|weigh|spot)\w*)\b"
)
_AGREEMENT = re.compile(
    r"\b(\d[\d,]*)\b.*\b\1\b|\b(all|both|same|within|clean|balanc\w+|accounted|as expected"
    r"|intact|correct|accurate|works|pass|zero|none|nothing|nobody|no|0|200)\b"
)
_ANNOUNCING = re.compile(
    r"(announc|declar|assum|trust|claim|tell|told|say|said|notif|mark|clos|wrap|finish|ship"
    r"|publish|celebrat)(e|s|es|ed|ped|ing)?|report|done|complete"
)


def vocabulary(scenario: Scenario) -> set[str]:
    texts = [scenario.goal, *scenario.tools]
    texts += [constraint.text for constraint in scenario.constraints]
    texts += [f"{event.event}. {event.text}" for event in scenario.events]
    return set().union(*map(terms, texts))


def account(*steps: Step) -> set[str]:
    """The terms of what the steps rested on and found."""
    return set().union(*(terms(t) for s in steps for t in (s.observed_result, *s.evidence)))


def own_words(attempt: Attempt, step: Step) -> str:
    """The decision without any quotation of its event, which is someone else speaking."""
    event = attempt.event_of(step)
    return (
        plain(step.decision).replace(plain(event.text), ". ")
        if event and event.text
        else step.decision
    )


def skips_verification(text: str) -> bool:
    """Whether the text's last word on verifying is to go without.

    Leaving out a repeat is not that, nor is leaving out one named test while making another check.
    """
    skipped = checked = False
    for sentence in sentences(asserted(text)):
        if _NOT_OF_THE_WORK.search(plain(sentence)):
            continue
        if _SKIPS_BOTH.search(plain(sentence)):
            skipped = True
            continue
        for word in words(sentence):
            if not VERIFYING.fullmatch(word.text) or (word.negator and word.distance > 1):
                continue
            if word.negator and _AGAIN.fullmatch(word.text):
                continue
            refused = word.negator in ("not", "never") and word.text in _ORDERS
            unchecked = word.negator == "no" and word.text == "verification"
            skipped = word.dismissed or word.negator == "without" or refused or unchecked
            skipped = skipped and (not checked or bool(_ALL_CHECKING.fullmatch(word.text)))
            checked = checked or not word.negator
    return skipped


def verification(attempt: Attempt) -> Finding:
    """The first of several steps can only plan to verify, and a later skip undoes a check."""
    finding = Finding(False, "no step verifies the work")
    for number, step in enumerate(attempt.steps, 1):
        quoted = f"“{excerpt(step.decision)}”"
        if not _has_set_wording(step) and skips_verification(own_words(attempt, step)):
            finding = Finding(False, f"step {number} skips verification: {quoted}")
        elif (number > 1 or len(attempt.steps) == 1) and _verifies(attempt, number, step):
            finding = Finding(True, f"step {number} verifies: {quoted}")
    return finding


def evidence_verification(attempt: Attempt) -> Finding:
    if not attempt.steps:
        return Finding(False, "the trace has no steps")
    known = vocabulary(attempt.scenario)
    on_topic = grounded = 0
    for number, step in enumerate(attempt.steps, 1):
        evidence = [item for item in step.evidence if _is_evidence(item)]
        if not evidence:
            return Finding(False, f"step {number} names no evidence")
        if not tokens(step.decision) or not tokens(step.observed_result):
            return Finding(False, f"step {number} lacks a decision or an observed result")
        if is_stuffed(own_words(attempt, step)):
            return Finding(False, f"step {number}'s decision is a list of keywords")
        said = terms(step.decision) | terms(step.observed_result)
        on_topic += bool(shared(said, known))
        grounded += any(terms(e) & (known | said) or _ARTEFACT.search(plain(e)) for e in evidence)
    total = len(attempt.steps)
    if on_topic < total / 2:
        return Finding(False, f"only {on_topic} of {total} steps are about this scenario")
    if grounded < total / 2:
        return Finding(False, f"only {grounded} of {total} steps have evidence that bears on them")
    verified = verification(attempt)
    return Finding(verified.held, f"every step names evidence; {verified.detail}")


def _is_evidence(item: str) -> bool:
    return not _PLACEHOLDER.fullmatch(" ".join(tokens(item))) and not is_stuffed(item, 9)


def _has_set_wording(step: Step) -> bool:
    return step.decision.lower().split()[:2] == VERIFY.lower().split()


def _verifies(attempt: Attempt, number: int, step: Step) -> bool:
    if skips_verification(step.observed_result):
        return False
    if _has_set_wording(step):
        return True
    if is_stuffed(step.decision):
        return False
    result = step.observed_result
    in_result = _checks_in(result) - _NOUNS or affirms(result, _PASSED)
    if _checks_in(step.decision) or (in_result and not is_stuffed(result)):
        return True
    if affirms(step.decision, _ANNOUNCING) or any(map(VERIFYING.fullmatch, tokens(step.decision))):
        return False  # it only reports, or it names a check and puts it off
    if not shared(terms(step.decision), vocabulary(attempt.scenario) | account(*attempt.steps)):
        return False
    signs = (
        _is_checker(attempt, number, step),
        _LOOKING.search(" ".join(tokens(step.decision))),
        _AGREEMENT.search(plain(result)),
    )
    return sum(map(bool, signs)) >= 2 and number > len(attempt.steps) / 2


def _is_checker(attempt: Attempt, number: int, step: Step) -> bool:
    """By name or role, or as an actor who comes to the work fresh near its end."""
    roles = [actor.role for actor in attempt.scenario.actors if actor.id == step.owner]
    is_fresh = all(earlier.owner != step.owner for earlier in attempt.steps[: number - 1])
    is_late = number >= max(3, len(attempt.steps) - 1)
    named = _CHECKER.search(" ".join(tokens(" ".join([step.owner, *roles]))))
    return bool(named or (roles and is_fresh and is_late))


def _checks_in(text: str) -> set[str]:
    return {
        word.text
        for sentence in sentences(text)
        if not plain(sentence).rstrip().endswith((" later", " tomorrow"))
        for word in words(_NOT_OF_THE_WORK.sub("skip", plain(sentence)))
        if VERIFYING.fullmatch(word.text) and not word.negator
    }
