"""A chain's stages laid out for the transcript, a window of them at a time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from handoff.views.passages import Mark, Passage, difference, fields, marked
from scoring.records import Activity, Call, Chain, Stage

WINDOW_STAGES = 12
WINDOW_CALLS = 60

# A text of a chain: a call's position (None for the answer), and the name of the field.
Place = tuple[int | None, str]


@dataclass(frozen=True)
class ShownCall:
    position: int
    call: Call
    received: Passage | None
    repeats_handoff: bool
    wrote: Passage
    changed: Passage | None
    activity: list[tuple[Activity, Passage]]
    fields: list[tuple[str, Passage]]


@dataclass(frozen=True)
class ShownStage:
    stage: Stage
    model: str | None
    calls: list[ShownCall]


def windows(stages: list[Stage]) -> list[range]:
    """The calls' positions, split so that no page has too many stages or calls."""
    starts = {stage.start for stage in stages}
    total = sum(len(stage.calls) for stage in stages)
    found, first, stage_count = [], 0, 0
    for position in range(total):
        is_start = position in starts
        if position - first == WINDOW_CALLS or (is_start and stage_count == WINDOW_STAGES):
            found.append(range(first, position))
            first, stage_count = position, 0
        stage_count += is_start
    return [*found, range(first, total)]


def lay_out(
    chain: Chain,
    window: range,
    marks: Mapping[Place, Sequence[Mark]],
    text_url: Callable[[Place], str],
    json_url: str,
) -> list[ShownStage]:
    def passage(text: str, place: Place) -> Passage:
        return marked(text, marks.get(place, ()), text_url(place))

    def shown(position: int) -> ShownCall:
        call = chain.calls[position]
        return ShownCall(
            position=position,
            call=call,
            received=None if call.input is None else passage(call.input, (position, "input")),
            repeats_handoff=position > 0 and call.input == chain.calls[position - 1].handed_on,
            wrote=passage(call.output, (position, "output")),
            changed=None
            if call.handoff is None
            else difference(call.output, call.handoff, text_url((position, "handoff"))),
            activity=[
                (item, passage(item.text, (position, f"activity.{index}")))
                for index, item in enumerate(call.activity)
            ],
            fields=fields(call.extra, json_url),
        )

    laid_out = []
    for stage in chain.stages():
        positions = range(
            max(stage.start, window.start), min(stage.start + len(stage.calls), window.stop)
        )
        if positions:
            by_model = stage.speaker.written_by == "model"
            model = stage.speaker.model or (chain.model if by_model else None)
            laid_out.append(ShownStage(stage, model, [shown(position) for position in positions]))
    return laid_out


def texts_of(chain: Chain) -> dict[Place, str | None]:
    texts: dict[Place, str | None] = {(None, "answer"): chain.answer}
    for position, call in enumerate(chain.calls):
        texts |= {(position, name): getattr(call, name) for name in ("input", "output", "handoff")}
        texts |= {(position, f"activity.{i}"): item.text for i, item in enumerate(call.activity)}
    return texts
