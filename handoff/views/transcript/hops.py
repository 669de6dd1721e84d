"""Any two hops of a chain, compared."""

from dataclasses import replace
from typing import Any

from handoff.views.transcript.diffs import by_sentence
from handoff.views.transcript.found import Found
from handoff.views.transcript.passages import Mark
from handoff.views.transcript.places import Place, text_url, texts_of
from handoff.views.transcript.reasoning import split
from scoring.facts.results import State
from scoring.records import Chain
from scoring.score import acting_stages


def comparison(
    chain: Chain, before: int | None, after: int | None, texts_url: str, found: dict[str, Found]
) -> dict[str, Any]:
    """Hops are numbered from 1, and 0 is the source. A number past the end means the last."""
    hops = _hops(chain)
    if len(hops) < 2:
        return {}
    context: dict[str, Any] = {"choices": [(number, name) for number, (name, _) in hops.items()]}
    wanted = before or 0, max(hops) if after is None else after
    numbers = [max(min(number, max(hops)), min(hops)) for number in wanted]
    if before is not None or after is not None:
        (old_name, old), (new_name, new) = (hops[number] for number in numbers)
        wholes = text_url(texts_url, old), text_url(texts_url, new)
        differing = [each for each in found.values() if len({_form(each, n) for n in numbers}) > 1]
        texts, marks = zip(*(_read(chain, place, differing) for place in (old, new)), strict=True)
        diff = by_sentence(texts[0], texts[1], wholes, (marks[0], marks[1]))
        context |= {"diff": diff, "old_name": old_name, "new_name": new_name}
        # A sentence cut out of a list or a table is no Markdown by itself.
        context["is_formatted"] = not diff.is_related
    return context | {"before": numbers[0], "after": numbers[1]}


def _hops(chain: Chain) -> dict[int, tuple[str, Place]]:
    hops: dict[int, tuple[str, Place]] = {}
    for number, stage in enumerate(acting_stages(chain), 1):
        if number == 1 and stage.calls[0].input is not None:
            hops[0] = "The source", (stage.start, "input")
        elif number == 1 and stage.heard:
            hops[0] = "The source", (stage.heard[0][0], "output")
        is_changed = stage.speaker.handoff is not None
        name = f"{stage.label}, as handed on" if is_changed else stage.label
        hops[number] = name, (stage.last, "handoff" if is_changed else "output")
    return hops


def _form(found: Found, hop: int) -> str | None:
    """The fact's first wording if the hop has its value, or what it has become."""
    fact = found.fact
    if hop == 0:
        return None if fact.is_invented or fact.entered else fact.text
    step = fact.steps[hop - 1]
    forms = {State.KEPT: fact.text, State.UNCOMPARED: fact.text, State.CHANGED: step.text}
    return forms.get(step.state)


def _read(chain: Chain, place: Place, facts: list[Found]) -> tuple[str, list[Mark]]:
    """The text without its reasoning, and where the facts stand in that."""
    raw = texts_of(chain)[place] or ""
    text = split(raw)[1] if place[1] == "output" else raw
    marks = []
    for mark in filter(None, (each.mark(place) for each in facts)):
        words = raw[mark.start : mark.end]
        # It has moved up by no more than what was taken out.
        if (at := text.find(words, max(mark.start - len(raw) + len(text), 0))) >= 0:
            marks.append(replace(mark, start=at, end=at + len(words)))
    return text, marks
