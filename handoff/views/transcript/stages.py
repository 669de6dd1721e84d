"""A chain's stages laid out for the transcript, a window of them at a time."""

from dataclasses import dataclass
from typing import Any

from handoff.views.transcript.annotations import Annotations, ShownText
from handoff.views.transcript.passages import Passage, difference, fields
from handoff.views.transcript.places import text_url
from handoff.views.transcript.threads import Step, steps_of
from scoring.preferences import Preferences
from scoring.records import Activity, Call, Chain, Stage

WINDOW_STAGES = 12
WINDOW_CALLS = 60
MAX_ACTIVITY = 100
INDEXED_STAGES = 150


@dataclass(frozen=True)
class ShownCall:
    position: int
    call: Call
    received: ShownText | None
    repeats_handoff: bool
    wrote: ShownText
    handed_on: ShownText | None
    changed: Passage | None
    activity: list[tuple[Activity, ShownText]]
    more_activity: int
    fields: list[tuple[str, Passage]]

    @property
    def has_hit_in_fields(self) -> bool:
        return any(passage.is_marked for _, passage in self.fields)


@dataclass(frozen=True)
class ShownStage:
    """`step` is what became of the one fact that the reader follows."""

    stage: Stage
    model: str | None
    calls: list[ShownCall]
    step: Step | None
    model_name: str


@dataclass(frozen=True)
class IndexedStage:
    stage: Stage
    is_blamed: bool
    step: Step | None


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


def opening_call(asked: dict[str, Any], chain: Chain, notes: Annotations) -> int:
    """The one that the address names, or else the first that lost something."""
    losses = [notes.chosen] if notes.chosen else notes.lost
    wanted = [
        asked["call"],
        *(stage.start for stage in chain.stages() if stage.label == asked["stage"]),
        *sorted(at for each in losses if (at := each.lost_at) is not None),
    ]
    return next((call for call in wanted if call in range(len(chain.calls))), None) or 0


def on_view(
    asked: dict[str, Any], chain: Chain, notes: Annotations, names: Preferences, json_url: str
) -> dict[str, Any]:
    stages, opening = chain.stages(), opening_call(asked, chain, notes)
    parts = windows(stages)
    at = next((i for i, window in enumerate(parts) if opening in window), 0)
    # A conversation with a user or tools reads better from top to bottom.
    is_conversation = any(stage.speaker.written_by in ("user", "tool") for stage in stages)
    stacked = (asked["layout"] or "rows" * is_conversation) == "rows"
    return {
        "stages": lay_out(chain, parts[at], notes, names, json_url),
        "stage_index": _index(stages, parts[at], notes),
        "has_inputs": any(call.input is not None for call in chain.calls),
        "opening": opening,
        "window": parts[at],
        "earlier": parts[at - 1] if at else None,
        "later": parts[at + 1] if at + 1 < len(parts) else None,
        "stacked": stacked,
        # Each box opens at its sentence, so that one fact reads across the stages.
        "is_boxed": bool(notes.chosen) and not stacked,
    }


def lay_out(
    chain: Chain, window: range, notes: Annotations, names: Preferences, json_url: str = ""
) -> list[ShownStage]:
    steps = _steps(notes)
    laid_out = []
    for stage in chain.stages():
        end = stage.start + len(stage.calls)
        if positions := range(max(stage.start, window.start), min(end, window.stop)):
            by_model = stage.speaker.written_by == "model"
            model = stage.speaker.model or (chain.model if by_model else None)
            calls = [_shown(chain, position, notes, json_url) for position in positions]
            name = names.label("model", model) if model else ""
            laid_out.append(ShownStage(stage, model, calls, steps.get(stage.start), name))
    return laid_out


def _index(stages: list[Stage], window: range, notes: Annotations) -> list[IndexedStage]:
    """The stages to jump to: all of them or, of very many, those around the window."""
    steps = _steps(notes)
    before = sum(stage.start < window.start for stage in stages)
    first = max(min(before - INDEXED_STAGES // 2, len(stages) - INDEXED_STAGES), 0)
    return [
        IndexedStage(stage, any(call.blame for call in stage.calls), steps.get(stage.start))
        for stage in stages[first : first + INDEXED_STAGES]
    ]


def _steps(notes: Annotations) -> dict[int, Step]:
    return {step.stage.start: step for step in steps_of(notes.chosen)} if notes.chosen else {}


def _shown(chain: Chain, position: int, notes: Annotations, json_url: str) -> ShownCall:
    call = chain.calls[position]
    handed_on = changed = None
    if call.handoff is not None:
        handed_on = notes.shown(call.handoff, (position, "handoff"))
        whole = text_url(notes.texts_url, (position, "handoff"))
        changed = difference(call.output, call.handoff, whole, fold=True)
    return ShownCall(
        position=position,
        call=call,
        received=None if call.input is None else notes.shown(call.input, (position, "input")),
        repeats_handoff=position > 0 and call.input == chain.calls[position - 1].handed_on,
        wrote=notes.shown(call.output, (position, "output")),
        handed_on=handed_on,
        changed=changed,
        activity=[
            (item, notes.shown(item.text, (position, f"activity.{number}")))
            for number, item in enumerate(call.activity[:MAX_ACTIVITY])
        ],
        more_activity=max(len(call.activity) - MAX_ACTIVITY, 0),
        fields=fields(call.extra, json_url, notes.hits),
    )
