"""A run's stages: each model text in its fields and lists, once, in the order it was written."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from handoff.readers.mapping.columns import Column, columns_of
from handoff.readers.mapping.draft import abreast, calls, lists, measures, texts
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.draft.calls import Entry
from handoff.readers.mapping.draft.ordering import Part, in_order, without_copies
from handoff.readers.mapping.draft.texts import Evidence
from handoff.readers.mapping.expressions import literal

_MAX_STAGES = 40
_MAX_NESTING = 3
_ITEMS = 600


@dataclass
class Stages:
    entries: list[Entry]
    answer: Column | None
    # The columns that hold the stages' texts, or lists of them.
    sources: list[Column]
    # The fields of numbered or keyed stages, which are those stages' and not the run's.
    inner: list[Column]


def stages_of(columns: list[Column], given: list[Column], evidence: Evidence) -> Stages:
    """`given` are columns around the record, where its first text may be."""
    columns = texts.with_text_in_parts(columns)
    parts, copies = _parts(columns, evidence, 0)
    sources = [part.column for part in parts]
    answers = [c for c in copies if c.is_scalar and v.named(c, v.ANSWER, v.LAST)]
    answer = max(answers, key=lambda c: v.named(c, v.LAST), default=None)
    start = texts.starting_text([*columns, *given], evidence, [*sources, *copies])
    entries = [part.entry for part in parts]
    if start and entries:
        _give_first_input(entries[0], start.expression)
        # Where the first stage did not run, the first that always does was given the task.
        sure = next((e for e in entries if "when" not in e and "each" not in e), None)
        if sure and "when" in entries[0]:
            sure.setdefault("input", f"if(previous() == `null`, {start.expression}, `null`)")
    elif len(parts) > 1 and _may_be_source(parts[0].column, evidence):
        entries[0]["written_by"] = "'user'"
    _share_score_names([entry for entry in entries if "each" not in entry])
    scored = [column for part in parts for column in abreast.add_scores(part, columns)]
    return Stages(entries, answer, sources, [*lists.inside(sources, columns), *scored])


def _share_score_names(entries: list[Entry]) -> None:
    """hop1_bleu, hop2_bleu and hop3_bleu are one score, which can then be followed over them."""
    owns = {name for entry in entries for name in entry.get("scores", {})}
    spellings = Counter(map(measures.without_number, owns))
    for entry in (entry for entry in entries if "scores" in entry):
        names = [measures.without_number(name) for name in entry["scores"]]
        entry["scores"] = {
            name if name and spellings[name] > 2 and names.count(name) == 1 else own: x
            for name, (own, x) in zip(names, entry["scores"].items(), strict=True)
        }


def _may_be_source(first: Column, evidence: Evidence) -> bool:
    """With no input on record, a first text that nothing calls a model's is the source."""
    is_called = texts.name_odds(first) > 1 or v.named(first, v.WORK) or v.says(first, "abcd123")
    return first.is_prose and not is_called and evidence.is_same_for_task(first) is not False


def entry_for_list(column: Column, around: list[Column], depth: int = 0) -> Entry | None:
    """The calls that the items of a list or object make, if they hold a model's text."""
    items, places = lists.items_of(column, _ITEMS)
    inner = Column("@", column.path, items)
    entry: Entry = {"each": column.expression}
    if inner.kind == "list" and not texts.with_text_in_parts([inner])[0].is_scalar:
        nested = entry_for_list(inner, [], depth + 1) if depth < _MAX_NESTING else None
        return nested and entry | {"stages": [nested]}
    if inner.kind != "object":
        (text,) = texts.with_text_in_parts([inner])
        is_long = text.is_prose and sum(len(str(x)) for x in text.probe) > 45 * len(text.probe)
        odds = texts.name_odds(text) + 2 * v.named(text, v.STAGE_LIST) + is_long
        if not v.is_text(text) or odds < (1 if text.is_prose else 2.5) or len(text.levels) < 2:
            return None
        return (
            entry | _list_name(column) | {"output": text.expression} | lists.models(column, around)
        )
    columns = texts.with_text_in_parts(columns_of(items))
    owner = Column("", (), [owner for owner, _ in places])
    parts, _ = _parts(columns, Evidence(owner, is_record=False), depth + 1, places)
    if not parts:
        return None
    speaker = calls.speaker_of(columns, parts[0].column)
    if len(parts) > 1 or "each" in parts[0].entry:
        return entry | {"stages": [_as_spoken(part.entry, speaker) for part in parts]}
    call = {key: value for key, value in parts[0].entry.items() if key != "name"}
    speaker = lists.by_parent(column, columns, parts[0].column) or speaker
    own = lists.in_time(column, columns) | lists.source_first(columns, places, call)
    return entry | (speaker or _list_name(column)) | lists.models(column, around) | call | own


def _parts(
    columns: list[Column], evidence: Evidence, depth: int, places: lists.Places | None = None
) -> tuple[list[Part], list[Column]]:
    """The parts in order, and the texts that only repeat one of them."""
    written_at = {column.path: place for place, column in enumerate(columns)}
    lists_beside = [column for column in columns if column.kind == "list"]
    holders, columns = lists.holders_among(columns)
    found = []
    for holder in holders if depth < _MAX_NESTING else []:
        is_detail = v.named(holder, v.DETAIL_LIST, v.KEY, v.INPUT) and not v.named(holder, v.OUTPUT)
        if not is_detail and (entry := entry_for_list(holder, lists_beside, depth)):
            found.append(Part(holder, entry))
    written = texts.outputs_among(columns, evidence, has_lists=bool(found))
    plain = [c for c in written if not v.named(c, v.HANDOFF)] or written
    is_only = len(plain) == 1 and not evidence.is_record
    handoffs = {
        output: next((c for c in columns if calls.is_handoff_of(c, output, is_only)), None)
        for output in plain
    }
    found += [Part(column, {}) for column in written if column not in handoffs.values()]
    found.sort(key=lambda part: written_at.get(part.column.path, len(written_at)))
    kept, copies = without_copies(found[: 3 * _MAX_STAGES])
    outputs = [part.column for part in kept if not part.entry]
    others = [c for c in columns if c not in outputs and c not in evidence.labels[:1]]
    for part in kept:
        if not part.entry:
            own = _own_columns(part.column, outputs, others, len(kept) == 1 and bool(depth))
            call = calls.call_of(part.column, own, handoffs.get(part.column))
            part.entry = {"name": calls.name_of(part.column), **_when(part, kept), **call}
            part.input = next((c for c in own if c.expression == call.get("input")), None)
    _name_lists([part for part in kept if part.column not in outputs], columns)
    ordered = in_order(lists.side_by_side(kept)[:_MAX_STAGES], columns, places)
    return ordered, copies


def _own_columns(
    output: Column, outputs: list[Column], columns: list[Column], is_alone: bool
) -> list[Column]:
    """Those that share its label. A text without one has the usage that no other has."""
    label = calls.label_of(output)
    if is_alone:
        return columns
    if label:
        return [column for column in columns if label <= column.words]
    labels = [other for other in map(calls.label_of, outputs) if other]
    unclaimed = [c for c in columns if not any(other <= c.words for other in labels)]
    is_staged = any(any(map(str.isdecimal, other)) for other in labels)
    usage = [c for c in unclaimed if v.says(c, v.COUNT, v.DURATION, ("cost",)) and is_staged]
    return usage + [c for c in unclaimed if v.named(c, v.INPUT) and c.is_prose]


def _when(part: Part, parts: list[Part]) -> Entry:
    """A stage without a text did not run, unless it is the only one."""
    column = part.column
    if part.when:
        return {"when": part.when}
    missing = None in column.values and (len(parts) > 1 or column.filled < 0.7)
    return {"when": f"{column.expression} != `null`"} if missing else {}


def _list_name(column: Column) -> Entry:
    if column.kind == "object":
        return {}
    longest = max(column.sizes, default=0)
    label = calls.label_of(column) or column.words & {*v.SPEAKER}
    if longest > 26 or not label or column.expression == "@":
        return {"name_from": "position()"} if longest > 26 else {}
    return {"name_from": f"concat(' ', {literal(calls.name_of(column, label))}, position())"}


def _name_lists(parts: list[Part], columns: list[Column]) -> None:
    """Several lists of like items are the turns of several agents."""
    turns = [p for p in parts if p.entry.get("output", "@") != "@" and p.column.kind == "list"]
    for part in turns if len(turns) > 1 else []:
        label = part.column.words - set.intersection(*(other.column.words for other in turns))
        model = v.best([c for c in columns if label and label <= c.words], v.MODEL, v.is_label)
        part.entry.pop("name_from", None)
        part.entry["name"] = calls.name_of(part.column, label)
        if model:
            part.entry.setdefault("model", f"record().{model.expression}")


def _as_spoken(entry: Entry, speaker: Entry) -> Entry:
    """One of several texts of a turn is named for its speaker too, where that has a name."""
    name = speaker.get("name_from")
    if "each" in entry or not name or v.has(name, v.TURN):
        return entry
    return entry | {"name_from": f"concat(' ', {name}, {literal(entry['name'])})"}


def _give_first_input(entry: dict[str, Any], start: str) -> None:
    if "input" in entry or "is_input" in entry or "stages" in entry:
        return
    if "each" not in entry:
        entry["input"] = start
    elif not start.startswith("text("):
        rooted = start if "(" in start else f"record().{start}"
        entry["input"] = f"if(index() == `0`, {rooted}, `null`)"
