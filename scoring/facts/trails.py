"""A fact while it is being followed, and what is said of it at the end."""

from collections import Counter
from dataclasses import dataclass, replace

from scoring.facts.finding.scan import WORD, Mention
from scoring.facts.matching import find
from scoring.facts.passages import Passage
from scoring.facts.results import Fact, Hop, State
from scoring.facts.wording import Seen, rounded


@dataclass(slots=True, eq=False)
class Trail:
    fact: Fact
    first: Seen
    # The fact, or what it has become, where it last stood. None while it is lost.
    last: Seen | None
    became: Seen | None = None
    rough: Seen | None = None

    def find_in(self, text: Passage, is_foreign: bool = False) -> Mention | None:
        """Its own value or a rounding of it, which a later hop may pass on with no hedge."""
        if found := find(*self.first, text, is_foreign):
            return found
        if self.became and find(*self.became, text, is_foreign):
            return None
        if found := rounded(*self.first, text):
            self.rough = found, text
            return found
        return find(*self.rough, text, is_foreign) if self.rough else None


def borrowing(standing: dict[Trail, tuple[State, Mention]]) -> list[Trail]:
    """Lost counts that seem back only by a figure that counts another thing, and is another's."""
    holders = {found: trail for trail, (_, found) in standing.items() if trail.last}
    return [
        trail
        for trail, (_, found) in standing.items()
        if not trail.last
        and found in holders
        and found.noun
        and found.noun.isdisjoint(trail.first[0].noun)
        and _hops_kept(trail) < _hops_kept(holders[found])
    ]


def _hops_kept(trail: Trail) -> int:
    return sum(step.state is State.KEPT for step in trail.fact.steps)


def settled(trails: list[Trail], hops: list[Hop]) -> list[Fact]:
    """With their fates, the source's first. Two that read alike are told by what they count."""
    written = Counter(trail.fact.text.lower() for trail in trails)
    for trail in trails:
        fact, (mention, home) = trail.fact, trail.first
        is_one_of_two = mention.noun and written[fact.text.lower()] > 1
        if is_one_of_two and (noun := WORD.search(home.low, mention.end)):
            fact.text = home.locate(replace(mention, end=noun.end()))[1]
        _settle(fact, hops)
    return sorted((trail.fact for trail in trails), key=lambda fact: fact.is_invented)


def _settle(fact: Fact, hops: list[Hop]) -> None:
    states = [step.state for step in fact.steps]
    if states[-1] is State.KEPT:
        return
    if states[-1] is State.UNCOMPARED:
        fact.fate = State.UNCOMPARED
    else:
        fact.fate = State.CHANGED if State.CHANGED in states else State.LOST
    fact.at = states.index(fact.fate)
    fact.stage, step = hops[fact.at].label, fact.steps[fact.at]
    fact.became, fact.cause = step.text if fact.fate is State.CHANGED else None, step.cause
