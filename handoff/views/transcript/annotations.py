"""What a transcript adds to its texts: evidence, the facts it follows, and a search's hits."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import islice

from handoff.queries import search
from handoff.views.transcript.carried import Fact
from handoff.views.transcript.found import Found
from handoff.views.transcript.passages import Mark, Passage, marked
from handoff.views.transcript.places import Place, text_url
from handoff.views.transcript.quotes import sentence_around
from handoff.views.transcript.reasoning import set_apart
from handoff.views.transcript.threads import Thread, anchor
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
    anchor: str = ""  # for links to the followed fact, where the text does not hold it


class Annotations:
    """`chosen` is the one thread that the reader follows. Without it, losses are shown."""

    def __init__(
        self,
        verdict: Verdict,
        carried: dict[str, Fact],
        found: dict[str, Found] | None = None,
        chosen: Thread | None = None,
        sought: str = "",
        texts_url: str = "",
        is_relay: bool = True,
    ) -> None:
        self.carried, self.found, self.chosen = carried, found or {}, chosen
        # Carried checks say which facts matter, and most found facts would only repeat them.
        telling = carried.values() or (self.found.values() if is_relay else ())
        self.lost: list[Thread] = [each for each in telling if each.lost_at is not None]
        self.followed = [chosen] if chosen else self.lost[:MAX_FOLLOWED]
        self._odd = list(self.found.values()) if is_relay and not chosen else []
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
        for fact in [chosen] if chosen else self.lost:
            for place, story, is_held in fact.turns():
                note = self._notes[place].setdefault(story, Note(story, is_held))
                note.names.append(fact.name)

    def hits(self, text: str) -> list[Mark]:
        matches = islice(self._sought.finditer(text), _MAX_HITS) if self._sought else ()
        return [Mark(*match.span(), "found", "what you searched for") for match in matches]

    def shown(self, text: str, place: Place) -> ShownText:
        followed = self.followed if self.chosen or len(text) <= _MAX_UNASKED_CHARACTERS else []
        facts = [mark for each in followed if (mark := each.mark(place))]
        odd = (each.mark(place) for each in self._odd if each not in followed)
        facts += [mark for mark in odd if mark and mark.kind != "fact"]
        if self.chosen and facts:
            sentence = Mark(*sentence_around(text, facts[0])[0], "sentence", "")
            facts = [replace(facts[0], anchor=anchor(place)), sentence]
        hits = self.hits(text)
        marks = [*self._evidence[place], *facts, *hits]
        notes = list(self._notes[place].values())
        matters = bool(notes or hits or (facts and self.chosen))
        whole = text_url(self.texts_url, place)
        if place[1] in ("output", "answer"):
            reasoning, passage = set_apart(text, marks, whole)
        else:
            reasoning, passage = None, marked(text, marks, whole)
        unheld = anchor(place) if self.chosen and not facts else ""
        self.texts.append(ShownText(passage, notes, matters, reasoning, unheld))
        return self.texts[-1]
