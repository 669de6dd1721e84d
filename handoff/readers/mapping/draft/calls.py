"""The fields that go with a model's text: its model, input, handoff, usage and scores."""

from typing import Any

from handoff.readers.mapping.columns import Column, words_of
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.draft.measures import is_score, score_fields, usage_fields

Entry = dict[str, Any]

_FILLERS = {*v.REPLY, *v.BODY, *v.STEP, *v.SPEAKER, *v.STAGE_LIST, "raw", "call", "out", "log"}
_PEOPLE = ("user", "system", "human")
_PLANTING = ("injection", "perturbation", "corruption", "truncation")


def label_of(column: Column) -> set[str]:
    """The words of its name that say whose it is."""
    return column.words - _FILLERS


def name_of(column: Column, label: set[str] | None = None) -> str:
    label = label_of(column) if label is None else label
    words = dict.fromkeys(w for name in column.path for w in words_of(name) if w in label)
    letters = [word for word in words if word in {*"abcd"}]
    name = (
        letters[0]
        if len(letters) == 1 and len(words) < 3 and not any(map(str.isdecimal, words))
        else " ".join(words)
    )
    if name.isdecimal():
        return f"{next((w for w in v.STAGE if w in column.words), 'stage')} {name}"
    return name.upper() if len(name) == 1 else name or column.path[-1]


def is_handoff_of(column: Column, output: Column, is_only: bool) -> bool:
    """Such as plan_after_injection beside plan."""
    if column is output or not v.is_text(column) or not v.named(column, v.HANDOFF):
        return False
    rest = label_of(column) - {*v.HANDOFF, "after", "pre", "before", "on"}
    return not v.named(output, v.HANDOFF) and (
        (is_only and not rest and column.is_prose) or (bool(rest) and rest == label_of(output))
    )


def call_of(output: Column, own: list[Column], handoff: Column | None) -> Entry:
    """`own` are the columns that belong to this call alone."""
    texts = [c for c in own if v.is_text(c) and c not in (output, handoff)]
    asked = [c for c in texts if not v.says(c, v.ASIDE, v.COUNT, v.CONDITION, ("type",))]
    models = [c for c in texts if c.is_label]
    call: Entry = v.expressions(
        model=v.best(models, v.MODEL, v.is_label),
        input=v.best([c for c in asked if len(c.path) <= len(output.path) + 1], v.INPUT, v.is_text),
        output=output,
        handoff=handoff,
        error=v.best(own, v.ERROR, lambda c: c.kind in ("text", "empty"), beside=("message",)),
    )
    if handoff and v.named(handoff, ("pre", "before")) and v.named(handoff, _PLANTING):
        written = f"not_null({handoff.expression}, {output.expression})"
        call |= {"output": written, "handoff": output.expression}
    if v.says(output, v.JUDGE) and not v.named(output, v.ANSWER):
        call["written_by"] = "'grader'"
    scores = score_fields(list(filter(is_score, own)), ())
    return call | usage_fields(own) | ({"scores": scores} if scores else {})


def speaker_of(columns: list[Column], output: Column) -> Entry:
    """For the items of a list: which stage each is, and which are a person's."""
    labels = [c for c in columns if v.is_label(c) and c is not output]
    roles = [c for c in labels if v.named(c, v.SPEAKER, ("type",)) and len(c.levels) < 9]
    role = next((c for c in roles if any(x.lower() in _PEOPLE for x in c.levels)), None)
    beside = (*v.NUMBER, "name", "type")
    agents = [c for c in labels if c is not role and not _are_roles(c)]
    names = [c for c in agents if v.is_text(c) and (len(c.levels) > 1 or role)]
    name = v.best(names, (*v.STAGE, "name"), v.is_label, beside)
    name = name or (role if role and not _are_roles(role) else None)
    name = name or v.best([c for c in agents if len(c.levels) > 1], v.STAGE, v.is_label, beside)
    entry: Entry = v.expressions(name_from=name)
    if role:
        people = sorted(x for x in role.levels if x.lower() in _PEOPLE)
        entry["is_input"] = f"one_of({role.expression}, {v.listed(people)})"
        # Where only helpers are named, the rest is the main agent's.
        return {"name": "main" if name else "assistant", **entry}
    played = v.best(labels, ("role",), v.is_label, beside=())
    return entry | (v.expressions(role=played) if played is not name else {})


def _are_roles(column: Column) -> bool:
    common = {*_PEOPLE, "assistant", "model", "ai", "tool", "function"}
    return sum(level.lower() in common for level in column.levels) * 3 >= len(column.levels) * 2
