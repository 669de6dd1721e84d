"""Guesses whether rows are stages, and which fields gather them into chains."""

from typing import Any

from handoff.readers.mapping.columns import Column
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.draft.labels import guess_labels

_NUMBERING = (*v.ID, "name", "number", "num", "no", "order")


def guess_grouping(columns: list[Column]) -> dict[str, Any]:
    """`group` and `order`, where a field numbers or names stages and the rest repeat over it."""
    own = [column for column in columns if len(column.path) == 1]
    varied = [column for column in own if v.is_label(column) and len(column.levels) > 1]
    number = v.best(varied, (*v.STAGE, "order"), v.is_number, beside=_NUMBERING)
    stage = number or v.best(varied, v.STAGE, v.is_label, beside=_NUMBERING)
    if stage is None or any(c.kind == "list" and v.says(c, v.STAGE_LIST) for c in own):
        return {}
    # A group never spans files, and an id that each row has to itself is not a chain's.
    file = [column for column in columns if column.expression.startswith("path()")]
    rest = [
        c for c in columns if c not in file and len(c.levels) < len(c.values) and c is not stage
    ]
    labels = guess_labels(rest, None)
    model = labels.named.pop("model", None)
    keys = list(dict.fromkeys([*labels.named.values(), *labels.factors.values()]))
    if not keys:
        prose = v.best(rest, v.START, lambda column: column.is_prose)
        keys = [prose] if prose else []
    row = Column("", (), list(range(len(stage.values))))
    distinct = row.follows_from([*file, *keys, stage])
    if model and (not distinct or model.follows_from([*file, *keys])):
        keys.append(model)
    if not keys and len(file[0].levels) > 1 and distinct:
        return {"group": ["path()[-1]"], **v.expressions(order=number)}
    if not keys or row.follows_from([*file, *keys]):
        return {}
    return {"group": [key.expression for key in keys], **v.expressions(order=number)}
