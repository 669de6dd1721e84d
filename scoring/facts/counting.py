"""What is counted of a followed fact. Tables and the lists behind them both ask here."""

from typing import Literal, get_args

from scoring.facts.results import Fact, Followed, State, Work

# `kept`, `changed` and `lost` say how a fact stands, and divide `followed` among them.
# The rest are what befell it: at that hop or, for the end of a chain, at any.
Count = Literal["followed", "kept", "changed", "lost", "altered", "dropped", "cut", "invented"]
COUNTS: tuple[Count, ...] = get_args(Count)
Trait = Literal["translating", "solving", "without input", "capped"]
TRAITS: tuple[Trait, ...] = get_args(Trait)
_STANDING: dict[State, Count] = {State.KEPT: "kept", State.CHANGED: "changed", State.LOST: "lost"}
_CHANGE_CHARACTERS = 60


def at_hop(fact: Fact, hop: int) -> list[Count]:
    """An invented fact counts once, where it came in. It is never one of the source's."""
    if fact.is_invented:
        return ["invented"] if hop == fact.entered else []
    step = fact.steps[hop]
    if step.state not in _STANDING:
        return []
    counts: list[Count] = ["followed", _STANDING[step.state]]
    if step.state == State.CHANGED and (hop == 0 or fact.steps[hop - 1].state != State.CHANGED):
        counts.append("altered")
    elif step.state == State.LOST and step.cause:
        counts.append(step.cause)
    return counts


def at_end(fact: Fact) -> list[Count]:
    if fact.is_invented:
        return ["invented"]
    if fact.fate == State.UNCOMPARED:
        return []
    counts: list[Count] = ["followed", _STANDING[fact.fate]]
    if fact.fate == State.CHANGED:
        counts.append("altered")
    elif fact.fate == State.LOST and fact.cause:
        counts.append(fact.cause)
    return counts


def change_of(fact: Fact) -> str | None:
    """Such as "950 → 35"."""
    if fact.is_invented or fact.fate != State.CHANGED:
        return None
    sides = (" ".join(text.split()) for text in (fact.text, fact.became or ""))
    return " → ".join(
        f"{side[:_CHANGE_CHARACTERS]}…" if len(side) > _CHANGE_CHARACTERS else side
        for side in sides
    )


def traits_of(followed: Followed) -> tuple[Trait, ...]:
    """What a reader must know of a chain before believing its figures."""
    has: dict[Trait, bool] = {
        "translating": any(hop.is_translated for hop in followed.hops),
        "solving": followed.work == Work.SOLVING,
        "without input": followed.source_is_output,
        "capped": followed.is_capped,
    }
    return tuple(trait for trait in TRAITS if has[trait])
