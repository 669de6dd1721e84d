"""Survival in words. An `absent` check holds while its text stays out, so it has its own."""

from typing import Any

from scoring.rules.table import kind_of
from scoring.survival import Event, Fate

# Each wording is for a fact that should travel, and then for a text that should stay out.
_EVENTS = {
    Event.REACHED: ("reached", "reached"),
    Event.HELD: ("held", "kept out"),
    Event.FIRST_LOST: ("first lost", "first let in"),
    Event.DROPPED: ("the model dropped it", "the model brought it in"),
    Event.CUT: ("cut on the way", "added on the way"),
    Event.NEVER_SUPPLIED: ("never supplied", "there from the start"),
    Event.UNKNOWN: ("cause unknown", "cause unknown"),
    Event.REGAINED: ("regained", "taken out"),
    Event.LOST_AGAIN: ("lost again", "let in again"),
    Event.STILL_MISSING: ("still missing", "still there"),
}
_FATES: dict[str, tuple[str, str]] = {
    Fate.HELD: ("held", "kept out"),
    Fate.SUPPLIED_AGAIN: ("supplied", "taken out"),
    Fate.REGAINED: ("regained", "taken out"),
    Fate.DROPPED: ("dropped", "brought in"),
    Fate.CUT_LEAVING: ("cut on leaving", "added on leaving"),
    Fate.CUT_ARRIVING: ("cut on arrival", "added on arrival"),
    Fate.NEVER_SUPPLIED: ("never supplied", "passed on"),
    Fate.NOT_YET: ("not yet supplied", "not yet supplied"),
    Fate.UNKNOWN: ("not written", "written"),
    Fate.STILL_MISSING: ("missing", "still there"),
}
_STORIES: dict[str, tuple[str, str]] = {
    Fate.HELD: ("{} handed it on.", "{} kept it out."),
    Fate.SUPPLIED_AGAIN: (
        "It was supplied to {} from elsewhere, and handed on.",
        "It was taken out before it reached {}.",
    ),
    Fate.REGAINED: (
        "{} brought it back, though it was not handed to that stage.",
        "{} received it, but did not hand it on.",
    ),
    Fate.DROPPED: (
        "The model dropped it: {} received it, but did not write it.",
        "The model brought it in: {} wrote it without having received it.",
    ),
    Fate.CUT_LEAVING: (
        "It was cut on the way: {} wrote it, but it is not in what was handed on.",
        "It was added on the way: {} did not write it, but it is in what was handed on.",
    ),
    Fate.CUT_ARRIVING: (
        "It was cut on the way: it was handed on, but is not in what {} received.",
        "It was added on the way: it was not handed on, but is in what {} received.",
    ),
    Fate.NEVER_SUPPLIED: (
        "It was never supplied: it is not in what {} received.",
        "It was there from the start: {} received it, and handed it on.",
    ),
    Fate.NOT_YET: ("It was supplied only after {}.", "It was supplied only after {}."),
    Fate.UNKNOWN: (
        "{} did not write it. Its input was not recorded, so the cause is unknown.",
        "{} wrote it. Its input was not recorded, so the cause is unknown.",
    ),
    Fate.STILL_MISSING: ("It is still missing at {}.", "It is still there at {}."),
}


def is_forbidding(rule: dict[str, Any] | None) -> bool:
    return kind_of(rule or {}) == "absent"


def event_name(event: Event, forbidding: bool = False) -> str:
    return _EVENTS[event][forbidding]


def fate_name(fate: str, forbidding: bool) -> str:
    return _FATES[fate][forbidding]


def story(fate: str, stage: str, forbidding: bool) -> str:
    return _STORIES[fate][forbidding].format(stage)
