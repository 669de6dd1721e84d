"""What a transcript adds to its texts: evidence, the facts it follows, and a search's hits."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import islice

from handoff.queries import search
from handoff.views.transcript.facts import Fact
from handoff.views.transcript.passages import Mark, Passage, marked
from handoff.views.transcript.places import Place, text_url
from handoff.views.transcript.reasoning import set_apart
from scoring.verdicts import Verdict

MAX_FOLLOWED = 8
_MAX_HITS = 20
# In a longer text, a fact is looked for only when the reader asks to follow it.
_MAX_UNASKED_CHARACTERS = 100_000


@dataclass
class Note:
    """The facts that went, or came back, at one text for one reason."""

    story: str
    is_held: bool
    names: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ShownText:
    """`matters` where a link may lead to it or a note stands on it, so it is not folded away."""

    passage: Passage
    notes: list[Note]
    matters: bool
    reasoning: Passage | None = None


class Annotations:
    def __init__(
        self, verdict: Verdict, facts: dict[str, Fact], follow: str, sought: str, texts_url: str
    ) -> None:
        self.chosen = facts.get(follow)
        lost = [fact for fact in facts.values() if fact.lost_at is not None]
        self.followed = [self.chosen] if self.chosen else lost[:MAX_FOLLOWED]
        self.texts_url = texts_url
        self.texts: list[ShownText] = []
        self._sought = search.pattern_of(sought) if sought else None
        self._evidence: defaultdict[Place, list[Mark]] = defaultdict(list)
        for index, check in enumerate(verdict.checks):
            if check.span:
                title = f"{check.name}: {check.outcome}"
                self._evidence[check.call, "answer" if check.call is None else "output"].append(
                    Mark(*check.span, check.outcome, title, f"evidence-{index}")
                )
        self._notes: defaultdict[Place, dict[str, Note]] = defaultdict(dict)
        for fact in [self.chosen] if self.chosen else lost:
            for place, story, is_held in fact.turns():
                note = self._notes[place].setdefault(story, Note(story, is_held))
                note.names.append(fact.check.name)

    def hits(self, text: str) -> list[Mark]:
        matches = islice(self._sought.finditer(text), _MAX_HITS) if self._sought else ()
        return [Mark(*match.span(), "found", "what you searched for") for match in matches]

    def shown(self, text: str, place: Place) -> ShownText:
        followed = self.followed if self.chosen or len(text) <= _MAX_UNASKED_CHARACTERS else []
        found = (fact.mark(place, anchored=fact is self.chosen) for fact in followed)
        facts = list(filter(None, found))
        hits = self.hits(text)
        marks = [*self._evidence[place], *facts, *hits]
        notes = list(self._notes[place].values())
        matters = bool(notes or hits or (facts and self.chosen))
        whole = text_url(self.texts_url, place)
        if place[1] in ("output", "answer"):
            reasoning, passage = set_apart(text, marks, whole)
        else:
            reasoning, passage = None, marked(text, marks, whole)
        self.texts.append(ShownText(passage, notes, matters, reasoning))
        return self.texts[-1]
