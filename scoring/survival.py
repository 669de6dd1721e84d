"""What became of a carried fact at each stage of one chain. A trail has a letter a stage."""

from collections.abc import Callable, Iterator
from enum import IntFlag, StrEnum, auto
from functools import lru_cache

from scoring.records import Call, Stage


class Fate(StrEnum):
    HELD = "H"
    SUPPLIED_AGAIN = "S"  # lost earlier, but back in this stage's input
    REGAINED = "R"  # lost earlier, and handed on although the input lacked it
    DROPPED = "D"  # received, but not written
    CUT_LEAVING = "C"  # written, but not in what was handed on
    CUT_ARRIVING = "A"  # handed on by the stage before, but not in this stage's input
    NEVER_SUPPLIED = "N"
    NOT_YET = "Y"  # a user or a tool supplies it to a later stage
    UNKNOWN = "U"  # not in the first stage's output, and its input was not recorded
    STILL_MISSING = "M"


HOLDING = frozenset({Fate.HELD, Fate.SUPPLIED_AGAIN, Fate.REGAINED})
_UNSEEN = Fate.NEVER_SUPPLIED + Fate.UNKNOWN + Fate.STILL_MISSING


class Event(IntFlag):
    """What is counted at a stage. The four causes divide FIRST_LOST among them."""

    REACHED = auto()
    HELD = auto()
    FIRST_LOST = auto()
    DROPPED = auto()
    CUT = auto()
    NEVER_SUPPLIED = auto()
    UNKNOWN = auto()
    REGAINED = auto()
    LOST_AGAIN = auto()
    STILL_MISSING = auto()


CAUSES = (Event.DROPPED, Event.CUT, Event.NEVER_SUPPLIED, Event.UNKNOWN)
_CAUSE_OF: dict[str, Event] = {
    Fate.DROPPED: Event.DROPPED,
    Fate.CUT_LEAVING: Event.CUT,
    Fate.CUT_ARRIVING: Event.CUT,
    Fate.NEVER_SUPPLIED: Event.NEVER_SUPPLIED,
    Fate.UNKNOWN: Event.UNKNOWN,
}


@lru_cache(maxsize=4096)
def events(trail: str) -> tuple[Event, ...]:
    found = []
    held_before, ever_lost = True, False
    for fate in trail:
        if fate == Fate.NOT_YET:
            found.append(Event.STILL_MISSING | Event.REACHED)
            continue
        held = fate in HOLDING
        if held:
            event = Event.HELD if held_before else Event.HELD | Event.REGAINED
        elif not ever_lost:
            event = Event.FIRST_LOST | _CAUSE_OF[fate]
        else:
            event = Event.LOST_AGAIN if held_before else Event.STILL_MISSING
        found.append(event | Event.REACHED)
        held_before, ever_lost = held, ever_lost or not held
    return tuple(found)


def supplied(stage: Stage) -> Iterator[tuple[int, str, str]]:
    """What the stage had to go on, by call and field: its inputs, and what came in meanwhile."""
    for position, call in enumerate(stage.calls, stage.start):
        if call.input is not None:
            yield position, "input", call.input
        if position <= stage.last:
            yield from _brought_in(position, call, is_speaker=position == stage.last)
    for position, call in stage.heard:
        yield from _brought_in(position, call, is_speaker=False)


def _brought_in(position: int, call: Call, is_speaker: bool) -> Iterator[tuple[int, str, str]]:
    if call.written_by in ("user", "tool") and not is_speaker:
        yield position, "output", call.output
    for index, item in enumerate(call.activity):
        if item.kind == "tool_result":
            yield position, f"activity.{index}", item.text


def follow(
    stages: list[Stage],
    holds: Callable[[str], bool],
    final: str | None,
    supplies: Callable[[str], bool] | None = None,
    forbidding: bool = False,
) -> str:
    """`final` is the text that the check itself read; it stands for the last stage's handoff.

    `supplies` takes the place of `holds` for what a stage received. A `forbidding` check holds
    while its text is in none of that.
    """
    trail = ""
    before: bool | None = None
    ever = False
    for stage in stages:
        call = stage.speaker
        handed = holds(final if final is not None and stage is stages[-1] else call.handed_on)
        if handed and before is not False:
            trail += Fate.HELD
        else:
            received = before
            sources = (
                f for _, f, text in supplied(stage) if (supplies or holds)(text) != forbidding
            )
            if source := next(sources, None):
                received = not forbidding
                is_first_seen = trail and not forbidding and not trail.strip(_UNSEEN)
                if is_first_seen and any(field != "input" for field in (source, *sources)):
                    trail = Fate.NOT_YET * len(trail)
            elif any(each.input is not None for each in stage.calls):
                received = forbidding
            fate = _fate(before, received, holds(call.output), handed, ever)
            ever = ever or fate not in (Fate.NEVER_SUPPLIED, Fate.STILL_MISSING)
            trail += fate
        ever = ever or handed
        before = handed
    return trail


def _fate(
    before: bool | None, received: bool | None, wrote: bool, handed: bool, ever: bool
) -> Fate:
    if handed:
        return Fate.SUPPLIED_AGAIN if received else Fate.REGAINED
    if wrote:
        return Fate.CUT_LEAVING
    if received:
        return Fate.DROPPED
    if before:
        return Fate.CUT_ARRIVING
    if received is None:
        return Fate.UNKNOWN
    return Fate.STILL_MISSING if ever else Fate.NEVER_SUPPLIED
