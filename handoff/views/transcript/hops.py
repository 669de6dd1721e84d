"""Any two hops of a chain, compared."""

from typing import Any

from handoff.views.transcript.diffs import by_sentence
from handoff.views.transcript.places import Place, text_url, texts_of
from handoff.views.transcript.reasoning import split
from scoring.records import Chain
from scoring.score import acting_stages


def comparison(
    chain: Chain, before: int | None, after: int | None, texts_url: str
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
        diff = by_sentence(_text(chain, old), _text(chain, new), wholes)
        context |= {"diff": diff, "old_name": old_name, "new_name": new_name}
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


def _text(chain: Chain, place: Place) -> str:
    text = texts_of(chain)[place] or ""
    return split(text)[1] if place[1] == "output" else text
