"""Follows each fact of a chain from hop to hop."""

from scoring.facts.changes import family, is_miscopied, likeness, may_replace
from scoring.facts.finding.scan import Mention
from scoring.facts.matching import find
from scoring.facts.novelty import Known
from scoring.facts.passages import QUANTITIES, Passage
from scoring.facts.results import SOURCE, Cause, Fact, Followed, Hop, State, Step, Work
from scoring.facts.sentences import Template, sentences
from scoring.facts.sources import MAX_TEXT, Distinct, Field, Reader, own_mentions
from scoring.facts.trails import Trail, borrowing, settled
from scoring.facts.translation import are_listed, crosses, is_mistranslated, may_be_unread
from scoring.facts.wording import Seen, is_denied, other_rate, swapped, with_period
from scoring.facts.work import is_solving, is_translation
from scoring.records import Chain, Stage
from scoring.score import acting_stages

MAX_FACTS = 200
MAX_INVENTED = 100

_CANDIDATES = 30
_SURE = 6
# A text with less of its words from earlier ones, and no recorded input, had other material.
_RETOLD, _FEW_WORDS, _MANY_WORDS = 0.4, 12, 400
_LOST, _NOT_YET, _UNCOMPARED = Step(State.LOST), Step(State.NOT_YET), Step(State.UNCOMPARED)


def follow(chain: Chain, template: Template = frozenset()) -> Followed:
    stages = acting_stages(chain)
    return _Following(stages, template).run() if stages else Followed([], [])


class _Following:
    def __init__(self, stages: list[Stage], template: Template) -> None:
        self.stages, self.template = stages, template
        self.reader, self.known, self.distinct = Reader(), Known(), Distinct()
        self.trails: list[Trail] = []
        self.result = Followed([], [])
        self.invented = 0
        # Of the hop in hand: what users and tools gave it, and whether its language is another.
        self.given: list[Passage] = []
        self.is_foreign = self.is_listed = False
        self.source = self.reader.text("")

    def run(self) -> Followed:
        result, reader, stages = self.result, self.reader, self.stages
        given = reader.given(stages[0], is_first=True)
        if not any("." not in field.name for field in given):
            result.source_is_output = True
            given.insert(0, reader.output(stages[0]))
        source = self.source = self._task_text(given)
        handed = [reader.handed_on(stage) for stage in stages]
        # A lone output that is its own source could only keep every fact.
        is_alone = result.source_is_output and [f.raw for f in given] == [f.raw for f in handed]
        is_alone &= len(stages) == 1
        result.is_capped = any(len(field.raw) > MAX_TEXT for field in (*given, *handed))
        result.source_words = source.length
        for stage, field in zip(stages, handed, strict=True):
            is_foreign = is_translation(source, field.text)
            shared = len(source.words & field.text.words)
            overlap = shared / len(source.words) if source.words and not is_foreign else None
            result.hops.append(Hop(stage.label, stage.last, field.text.length, overlap, is_foreign))
        if any(hop.is_translated for hop in result.hops):
            result.work = Work.TRANSLATION
        elif is_solving(source, [field.text for field in handed], stages):
            result.work = Work.SOLVING
        for index, stage in enumerate([] if is_alone else stages):
            self._enter(
                index, reader.given(stage, is_first=False) if index else given, handed[index].text
            )
            self._hop(index, handed[index])
        result.facts = settled(self.trails, result.hops)
        result.uncompared = sum(fact.fate is State.UNCOMPARED for fact in result.facts)
        return result

    def _task_text(self, given: list[Field]) -> Passage:
        """What the first stage was asked, less the template."""
        asked = [field for field in given if "." not in field.name]
        whole = "\n".join(field.raw[:MAX_TEXT] for field in asked)
        if self.template:
            own = [whole[slice(*at)] for each, at in sentences(whole) if each not in self.template]
            whole = "".join(own) or whole
        return self.reader.text(whole)

    def _enter(self, index: int, given: list[Field], retold: Passage) -> None:
        self.given = [field.text for field in given]
        for field in given:
            for mention in own_mentions(field, self.template, retold):
                if len(self.trails) - self.invented >= MAX_FACTS:
                    self.result.is_capped = True
                    break
                if self.distinct.is_new(mention):
                    self._begin(index, field, mention)
            self.known.add(field.text)

    def _begin(
        self, index: int, field: Field, mention: Mention, inventor: str | None = None
    ) -> Trail:
        place, written = field.locate(mention)
        fact = Fact(
            written,
            mention.kind,
            SOURCE if inventor is None else inventor,
            is_invented=inventor is not None,
            place=place,
            entered=index,
            steps=[_NOT_YET] * index,
            fate=State.KEPT,
        )
        self.trails.append(trail := Trail(fact, (mention, field.text), (mention, field.text)))
        return trail

    def _hop(self, index: int, field: Field) -> None:
        text, is_foreign = field.text, self.result.hops[index].is_translated
        self.is_foreign, self.is_listed = is_foreign, are_listed(self.source, text)
        standing, gone, denied = self._look_for(field)
        used = bytearray(len(text.low) + 1)
        for trail, (state, found) in standing.items():
            self._mark(trail, state, field, found)
            used[found.start : found.end] = b"\1" * (found.end - found.start)
        fresh = [
            mention
            for mention in text.mentions[: 10 * MAX_FACTS]
            if not (mention.is_weak or used[mention.end - 1])
            and (not is_foreign or crosses(mention, text, self.is_listed))
            and not self.known.has(mention, text)
        ]
        for trail, mention in self._changes([t for t in gone if t.last], fresh, text):
            self._mark(trail, State.CHANGED, field, mention)
            trail.became = mention, text
            gone.remove(trail)
            fresh = [each for each in fresh if each.values != mention.values]
        for trail in gone:
            if trail in denied:
                self._mark(trail, State.KEPT, field, denied[trail])
            elif is_foreign and may_be_unread(trail.first[0], text):
                trail.fact.steps.append(_UNCOMPARED)
            else:
                trail.fact.steps.append(self._loss(index, trail))
                trail.last = None
        if fresh and self.result.work is not Work.SOLVING and not is_foreign:
            self._invent(index, field, fresh)
        self.known.add(text)

    def _look_for(
        self, field: Field
    ) -> tuple[dict[Trail, tuple[State, Mention]], list[Trail], dict[Trail, Mention]]:
        """The facts that stand, those gone, and of these the ones that are there but denied."""
        text, is_foreign = field.text, self.is_foreign
        is_retold = not is_foreign and self.result.work is not Work.SOLVING
        standing, gone, denied = {}, [], {}
        for trail in self.trails:
            if is_foreign and not crosses(*trail.first, self.is_listed):
                trail.fact.steps.append(_UNCOMPARED)
                continue
            found = trail.find_in(text, is_foreign)
            if found and is_retold and is_denied(*trail.first, found, text):
                denied[trail], found = found, None
            if found and is_retold and (rate := other_rate(*trail.first, found, text)):
                standing[trail] = State.CHANGED, rate
                trail.fact.text = trail.first[1].locate(with_period(*trail.first))[1]
            elif found:
                standing[trail] = State.KEPT, found
            elif trail.became and (found := find(*trail.became, text, is_foreign)):
                standing[trail] = State.CHANGED, found
            elif len(field.raw) > MAX_TEXT:
                trail.fact.steps.append(_UNCOMPARED)
            else:
                gone.append(trail)
        for trail in borrowing(standing):
            del standing[trail]
            gone.append(trail)
        kept = [
            trail for trail, (state, _) in standing.items() if is_retold and state is State.KEPT
        ]
        for at, other in swapped([(t.first, standing[t][1]) for t in kept], text).items():
            standing[kept[at]] = State.CHANGED, other
        return standing, gone, denied

    def _mark(self, trail: Trail, state: State, field: Field, found: Mention) -> None:
        trail.fact.steps.append(Step(state, *field.locate(found)))
        if not (self.is_foreign and trail.last and state is State.KEPT):
            trail.last = found, field.text

    def _changes(
        self, gone: list[Trail], fresh: list[Mention], text: Passage
    ) -> list[tuple[Trail, Mention]]:
        """Each fact that has gone with the new value in its place, the surest pairs first."""
        pairs = []
        families: dict[str, list[Trail]] = {}
        for trail in gone if fresh else ():
            families.setdefault(family(trail.first[0]), []).append(trail)
        for name, old in families.items():
            new = [each for each in fresh if may_replace(each, old[0].first[0])][:_CANDIDATES]
            is_only = len(old) == 1 == len({each.values for each in new if family(each) == name})
            for trail in old[:_CANDIDATES]:
                # As it last stood, and as the source had it: a retelling may be near to either.
                forms = dict.fromkeys((trail.last or trail.first, trail.became or trail.first))
                for mention in new:
                    scores = [
                        self._likeness(form, (mention, text), is_only)
                        for form in forms
                        if may_replace(mention, form[0])
                    ]
                    if any(scores):
                        pairs.append((max(scores), trail, mention))
        chosen: dict[Trail, Mention] = {}
        for _, trail, mention in sorted(pairs, key=lambda pair: -pair[0]):
            if trail not in chosen and mention not in chosen.values():
                chosen[trail] = mention
        return list(chosen.items())

    def _likeness(self, old: Seen, new: Seen, is_only: bool) -> int:
        """A solution is full of new values, so there only a slip in copying is a change."""
        if self.is_foreign:
            return is_only and is_mistranslated(old[0], *new, self.is_listed)
        if self.result.work is not Work.SOLVING:
            return likeness(*old, *new, is_only)
        if old[0].kind in QUANTITIES and not is_miscopied(old[0], new[0]):
            return 0
        score = likeness(*old, *new, is_only=False)
        return score if score > _SURE else 0

    def _loss(self, index: int, trail: Trail) -> Step:
        if trail.last is None:
            return _LOST
        stage, seen = self.stages[index], trail.became or trail.rough or trail.first
        if stage.speaker.handoff is not None:
            output = self.reader.output(stage)
            if found := find(*seen, output.text):
                return Step(State.LOST, *output.locate(found), cause="cut")
        cause: Cause = "dropped"
        if trail.fact.entered < index:
            inputs, is_whole = self._inputs(index)
            if not is_whole and not any(find(*seen, text) for text in (*inputs, *self.given)):
                cause = "cut"
        return Step(State.LOST, cause=cause)

    def _inputs(self, index: int) -> tuple[list[Passage], bool]:
        return self.reader.inputs(self.stages[index], self.stages[index - 1].speaker.handed_on)

    def _invent(self, index: int, field: Field, fresh: list[Mention]) -> None:
        stage, text = self.stages[index], field.text
        if self._had_other_material(index, text):
            return
        for supplied in (
            self.reader.text(stage.speaker.model or ""),
            *self.reader.instructions(stage),
            *(self._inputs(index)[0] if index else ()),
        ):
            self.known.add(supplied)
        for mention in fresh[:MAX_INVENTED]:
            if self.known.has(mention, text) or self.known.explains(mention, text):
                continue
            if self.invented >= MAX_INVENTED:
                self.result.is_capped = True
            elif self.distinct.is_new(mention):
                self.invented += 1
                self._mark(
                    self._begin(index, field, mention, stage.label), State.KEPT, field, mention
                )

    def _had_other_material(self, index: int, text: Passage) -> bool:
        """It is far longer than all that came before, or has no input and retells nothing."""
        if len(text.words) > max(4 * len(self.known.words), _MANY_WORDS):
            return True
        if any(call.input is not None for call in self.stages[index].calls):
            return False
        earlier = [self.reader.handed_on(self.stages[max(index - 1, 0)]).text, *self.given]
        unheard = text.content.difference(*(each.words for each in earlier))
        return len(unheard) > max((1 - _RETOLD) * len(text.content), _FEW_WORDS)
