"""Whether a trace rests on evidence and verifies its work."""

import re

from scoring.orchestration.lexicon import VERIFYING
from scoring.orchestration.runs import Attempt, Scenario, Step
from scoring.orchestration.track import Finding
from scoring.orchestration.wording import (
    affirms,
    is_stuffed,
    plain,
    sentences,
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


def vocabulary(scenario: Scenario) -> set[str]:
    texts = [scenario.goal, *scenario.tools]
    texts += [constraint.text for constraint in scenario.constraints]
    texts += [f"{event.event}. {event.text}" for event in scenario.events]
    return set().union(*map(terms, texts))


def own_words(attempt: Attempt, step: Step) -> str:
    """The decision without any quotation of its event, which is someone else speaking."""
    event = attempt.event_of(step)
    return (
        plain(step.decision).replace(plain(event.text), ". ")
        if event and event.text
        else step.decision
    )


def skips_verification(text: str) -> bool:
    """Whether the text's last word on verifying is to go without."""
    skipped = False
    for sentence in sentences(text):
        if _NOT_OF_THE_WORK.search(plain(sentence)):
            continue
        for word in words(sentence):
            if VERIFYING.fullmatch(word.text) and (not word.negator or word.distance <= 1):
                refused = word.negator in ("not", "never") and word.text in _ORDERS
                unchecked = word.negator == "no" and word.text == "verification"
                skipped = word.dismissed or word.negator == "without" or refused or unchecked
    return skipped


def verification(attempt: Attempt) -> Finding:
    """The first of several steps can only plan to verify, and a later skip undoes a check."""
    finding = Finding(False, "no step verifies the work")
    for number, step in enumerate(attempt.steps, 1):
        quoted = f"“{excerpt(step.decision)}”"
        if skips_verification(own_words(attempt, step)):
            finding = Finding(False, f"step {number} skips verification: {quoted}")
        elif (number > 1 or len(attempt.steps) == 1) and _verifies(step):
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
        on_topic += bool(said & known)
        grounded += any(terms(e) & (known | said) or _ARTEFACT.search(plain(e)) for e in evidence)
    total = len(attempt.steps)
    if on_topic <= total / 2:
        return Finding(False, f"only {on_topic} of {total} steps are about this scenario")
    if grounded < total / 2:
        return Finding(False, f"only {grounded} of {total} steps have evidence that bears on them")
    verified = verification(attempt)
    return Finding(verified.held, f"every step names evidence; {verified.detail}")


def _is_evidence(item: str) -> bool:
    return not _PLACEHOLDER.fullmatch(" ".join(tokens(item))) and not is_stuffed(item, 9)


def _verifies(step: Step) -> bool:
    if is_stuffed(step.decision) or skips_verification(step.observed_result):
        return False
    result = step.observed_result
    in_result = _checks_in(result) - _NOUNS or affirms(result, _PASSED)
    return bool(_checks_in(step.decision) or (in_result and not is_stuffed(result)))


def _checks_in(text: str) -> set[str]:
    return {
        word.text
        for sentence in sentences(text)
        if not plain(sentence).rstrip().endswith((" later", " tomorrow"))
        for word in words(_NOT_OF_THE_WORK.sub("skip", plain(sentence)))
        if VERIFYING.fullmatch(word.text) and not word.negator
    }
