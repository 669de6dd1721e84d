"""Guesses a record's stages: from a list, from numbered keys, or from named fields."""

import re
from collections import Counter
from typing import Any

from handoff.readers.mapping.columns import Column, columns_of, words_of
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.draft.results import score_fields, usage_fields
from handoff.readers.mapping.expressions import literal, quote

Stage = dict[str, Any]

_MAX_STAGES = 30
_NOT_STAGES = (*v.START, *v.EXPECTED, *v.FACTS, *v.CHECKS, *v.ASIDE, "options", "choices")
_FILLERS = {*v.OUTPUT, *v.STAGE, *v.STAGE_LIST, "raw", "call"}
_PEOPLE = ("user", "system", "human")


def guess_stages(columns: list[Column], condition: Column | None) -> list[Stage]:
    stages = _from_lists(columns) or _from_numbered_keys(columns)
    stages = stages or _from_names(columns, condition) or _from_texts(columns)
    start = starting_text(columns)
    if stages and start and "input" not in stages[0] and stages[0]["output"] != start.expression:
        first = f"if(index() == `0`, record().{start.expression}, `null`)"
        stages[0]["input"] = first if "each" in stages[0] else start.expression
    return stages


def starting_text(columns: list[Column]) -> Column | None:
    shallow = [column for column in columns if len(column.path) <= 2]
    return v.best(shallow, v.START, lambda c: c.is_prose and not v.says(c, (*v.ASIDE, *v.STAGE)))


def stage_of_items(each: str, items: list[Any], firsts: list[Any]) -> Stage | None:
    """A stage for each item, if the items have a text. `firsts` are each chain's first."""
    columns = columns_of(items)
    call = call_of(columns)
    if call is None:
        return None
    names = (*v.STAGE, "name")
    beside = (*v.ID, "name", "number", "num", "no")
    name = v.best(columns, names, lambda c: c.is_label and v.is_text(c), beside)
    name = name or v.best(columns, names, v.is_label, beside)
    stage: Stage = {"each": each, **v.expressions(name_from=name), **call}
    role = v.best(columns, ("role",), v.is_label, beside=())
    if role and role.levels.intersection(_PEOPLE):
        people = f"contains(['user', 'system', 'human'], {role.expression})"
        stage["written_by"] = f"if({people}, 'user', 'model')"
    elif role and role is not name:
        stage["role"] = role.expression
    # A first text that scores a perfect 1 on everything is the one that the rest are held to.
    perfect = [c for c in columns_of(firsts) if c.expression in call.get("scores", {}).values()]
    if len(firsts) > 4 and perfect and all(_is_one(column) for column in perfect):
        stage["written_by"] = "if(index() == `0`, 'user', 'model')"
    return stage


def _is_one(column: Column) -> bool:
    return all(isinstance(x, int | float) and 0.99 < x < 1.01 for x in column.present)


def call_of(columns: list[Column], output: Column | None = None) -> Stage | None:
    """The fields of one call, among columns that all belong to it."""
    scalars = [c for c in columns if c.is_scalar and not v.says(c, (*v.COUNT, *v.EXPECTED))]
    texts = [c for c in scalars if v.is_text(c) and not v.says(c, v.ASIDE)]
    written = [c for c in texts if not v.says(c, (*v.INPUT, *v.HANDOFF, *v.MODEL))]
    output = (
        output
        or v.best([c for c in written if c.is_prose], v.OUTPUT, v.is_text)
        or v.best(scalars, v.OUTPUT, lambda c: c.kind != "boolean", beside=("raw", "model"))
        or next((c for c in written if c.is_prose and not v.says(c, v.START)), None)
        or v.best(texts, v.HANDOFF, lambda c: c.is_prose)
    )
    if output is None:
        return None
    others = [column for column in texts if column is not output]
    call: Stage = v.expressions(
        model=v.best(others, v.MODEL, v.is_label),
        input=v.best(others, v.INPUT, v.is_text),
        output=output,
        handoff=v.best(others, v.HANDOFF, lambda c: c.is_prose),
        error=v.best(columns, v.ERROR, lambda c: c.kind in ("text", "empty"), beside=("message",)),
    )
    scores = score_fields(columns)
    return call | usage_fields(columns) | ({"scores": scores} if scores else {})


def _from_lists(columns: list[Column]) -> list[Stage]:
    found = []
    for column in columns:
        if column.kind == "list" and not v.says(column, (*v.CHECKS, *v.FACTS, *v.EXPECTED)):
            firsts = [value[0] for value in column.present if isinstance(value, list) and value]
            if stage := stage_of_items(column.expression, column.items, firsts):
                found.append((column, stage))
    if not found:
        return []
    lead, stage = max(found, key=lambda pair: (v.says(pair[0], v.STAGE_LIST), len(pair[0].items)))
    alike = [(c, s) for c, s in found if s["output"] == stage["output"]][:_MAX_STAGES]
    if len(alike) == 1:
        return [stage | _parallel_models(lead, columns)]
    # Several lists of one shape are the turns of several agents.
    common = set.intersection(*(column.words for column, _ in alike))
    stages = []
    for column, turns in alike:
        own = column.words - common
        turns.pop("name_from", None)
        model = v.best([c for c in columns if own and own <= c.words], v.MODEL, v.is_label)
        shared = {"model": f"record().{model.expression}"} if model else {}
        stages.append({"name": _stage_name(column, own), **shared, **turns})
    return stages


def _from_texts(columns: list[Column]) -> list[Stage]:
    """A list of texts, or of lists that hold one text each."""
    for column in sorted(columns, key=lambda c: not v.says(c, v.STAGE_LIST)):
        wrapped = all(isinstance(item, list) and len(item) == 1 for item in column.items)
        texts = Column("", (), [item[0] if wrapped else item for item in column.items])
        fits = texts.is_prose or (v.is_text(texts) and v.says(column, v.STAGE_LIST))
        if fits and not v.says(column, _NOT_STAGES):
            stage = {"each": column.expression, "output": "[0]" if wrapped else "@"}
            long = {"name_from": "position()"} if len(column.present[0] or []) > 26 else {}
            return [stage | long | _parallel_models(column, columns)]
    return []


def _model_list(columns: list[Column]) -> Column | None:
    return v.best(
        columns,
        (*v.MODEL, "models", "route"),
        lambda c: bool(c.items) and all(isinstance(item, str) for item in c.items),
    )


def _parallel_models(stages: Column, columns: list[Column]) -> Stage:
    models = _model_list(columns)
    if models is None or len(models.items) != len(stages.items):
        return {}
    return {"model": f"get(record().{models.expression}, index())"}


def _from_numbered_keys(columns: list[Column]) -> list[Stage]:
    """Such as 1, 2, 3; or hop1, hop2; or step1_output, step1_model, step2_output."""
    families: dict[tuple[tuple[str, ...], str], dict[int, Column]] = {}
    for column in columns:
        parts = re.fullmatch(r"([^\d#*]*)(\d{1,9})([^\d#*]*)", column.path[-1], re.ASCII)
        if parts and len(column.path) <= 2 and (column.is_prose or column.kind == "object"):
            template = f"{parts[1]}#{parts[3]}"
            families.setdefault((column.path[:-1], template), {})[int(parts[2])] = column
    sizes = Counter({key: len(members) for key, members in families.items() if len(members) > 1})
    for (parent, template), _ in sizes.most_common():
        members = families[parent, template]
        first = members[min(members)]
        source = ".".join(map(quote, parent))
        each = f"numbered({source or '@'}, {literal(template)})"
        if v.says(first, (*v.CHECKS, *v.FACTS, *v.EXPECTED)):
            continue
        if first.kind == "object":
            items = [item for column in members.values() for item in column.present[:30]]
            if stage := stage_of_items(each, items, first.present):
                return [stage]
        elif len(members) > 5:  # a few are better off as named stages, each with its own fields
            return [{"each": each, "output": "@", **_numbered_models(members, columns)}]
    return []


def _numbered_models(members: dict[int, Column], columns: list[Column]) -> Stage:
    models = _model_list(columns)
    if models is None or not isinstance(models.present[0], list):
        return {}
    stage = {"model": f"get(record().{models.expression}, index())"}
    first = min(members)
    if len(models.present[0]) == len(members) - 1:  # no model wrote the first text
        start = f"if(index() == `0`, record().{members[first].expression}, `null`)"
        return stage | {"when": f"key() > `{first}`", "input": start}
    return stage if len(models.present[0]) == len(members) else {}


def _from_names(columns: list[Column], condition: Column | None) -> list[Stage]:
    """Such as a_output, output_b, writer.reply or plan. A stage's other fields share its words."""
    outputs = [column for column in columns if _is_output(column)]
    by_label: dict[frozenset[str], Column] = {}
    for column in outputs:
        label = frozenset(column.words - _FILLERS)
        if label not in by_label or label == frozenset():
            by_label[label or frozenset(column.words)] = column
    if len(by_label) > 1:
        answer = answer_field(columns)
        by_label = {label: c for label, c in by_label.items() if c is not answer}
    stages = []
    for label, output in list(by_label.items())[:_MAX_STAGES]:
        own = [c for c in columns if len(by_label) == 1 or label <= c.words]
        own = [c for c in own if c is output or c not in by_label.values()]
        stage = {"name": _stage_name(output, set(label)), **(call_of(own, output) or {})}
        # Missing for whole conditions, it did not run; missing now and then, it wrote nothing.
        ran = Column("", (), [value is not None for value in output.values])
        if None in output.values and condition and ran.follows_from([condition]):
            stage["when"] = f"{output.expression} != `null`"
        stages.append(stage)
    return stages


def answer_field(columns: list[Column]) -> Column | None:
    beside = ("final", "model", "extracted", "parsed")
    return v.best([c for c in columns if len(c.path) == 1], v.ANSWER, lambda c: c.is_scalar, beside)


def _is_output(column: Column) -> bool:
    if not column.is_scalar or column.kind == "boolean":
        return False
    if v.says(column, (*v.COUNT, *v.ASIDE, *v.INPUT, *v.START, *v.FACTS, *v.CHECKS, *v.SCORE)):
        return False
    if column.words.intersection(v.EXPECTED) - {"solution"} or v.says(column, v.CONDITION):
        return False
    if v.says(column, v.HANDOFF) and not column.words <= {"handoff", *v.OUTPUT}:
        return False
    named = column.name_words.intersection(("output", "response", "completion", "reply", "answer"))
    if len(column.path) > 1 and not column.name_words.intersection(v.OUTPUT):
        staged = column.is_prose and v.says(column, (*v.STAGE_LIST, *v.STAGE, *v.ROLES))
        return staged or (len(column.path) == 2 and v.says(column, ("outputs", "responses")))
    return bool(named) or (
        column.is_prose and not column.is_json_text and not v.says(column, v.TASK)
    )


def _stage_name(column: Column, label: set[str]) -> str:
    name = " ".join(word for word in words_of(" ".join(column.path)) if word in label)
    return name.upper() if len(name) == 1 else name or column.path[-1]
