"""Fields that hold several calls: lists, numbered keys, and lists that run side by side."""

import re
from collections import defaultdict
from typing import Any

from handoff.readers.mapping import reshaping
from handoff.readers.mapping.columns import Column, columns_of, spread
from handoff.readers.mapping.draft import calls
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.draft.calls import Entry
from handoff.readers.mapping.draft.ordering import Part
from handoff.readers.mapping.draft.runs import any_scope
from handoff.readers.mapping.draft.shapes import is_keyed
from handoff.readers.mapping.expressions import literal, quote
from handoff.readers.mapping.functions import FUNCTIONS

# For each item: the row that holds it, and its place there.
Places = list[tuple[int, int]]

# Up to so many are better off as named stages, each with its own fields.
_FEW = 5
NUMBERED = re.compile(r"([^\d#*]*)(\d{1,9})([^\d#*]*)", re.ASCII)
IS_FIRST = "index() == `0`"


def items_of(column: Column, limit: int) -> tuple[list[Any], Places]:
    holders = [(n, x) for n, x in enumerate(column.values) if x and isinstance(x, dict | list)]
    usual = sum(len(holder) for _, holder in spread(holders, 20)) / max(min(len(holders), 20), 1)
    chosen = spread(holders, max(int(limit / max(usual, 1)), 5))
    pairs = [
        (item, (row, place))
        for row, holder in chosen
        for place, item in enumerate(holder.values() if isinstance(holder, dict) else holder)
        if place < limit
    ]
    return [item for item, _ in pairs], [place for _, place in pairs]


def holders_among(columns: list[Column]) -> tuple[list[Column], list[Column]]:
    """The columns whose items may be calls, and the plain ones that are outside them."""
    holders = [column for column in columns if column.kind == "list"]
    inside: list[tuple[str, ...]] = []
    for column in columns:
        keys = {key for x in column.probe if isinstance(x, dict) for key in x}
        is_free = not any(column.path[: len(path)] == path for path in inside)
        if is_free and len(keys) > _FEW and not all(map(NUMBERED.fullmatch, keys)):
            values = [x for x in spread(column.probe, 5) if isinstance(x, dict) and x]
            if all(map(is_keyed, values)):
                holders.append(column)
                inside.append(column.path)
    for holder, members in _numbered(columns):
        holders.append(holder)
        inside += [member.path for member in members]
    taken = set(inside)

    def is_outside(column: Column, end: int) -> bool:
        return not any(column.path[:n] in taken for n in range(1, end + 1))

    plain = [c for c in columns if c.kind != "list" and is_outside(c, len(c.path))]
    outer = [c for c in holders if is_outside(c, len(c.path) - (c.kind != "list"))]
    return outer, plain


def inside(holders: list[Column], columns: list[Column]) -> list[Column]:
    """The columns that lie within the items of these numbered or keyed holders."""
    taken = {holder.expression for holder in holders if holder.kind == "object"}
    paths = {column.path for column in columns if column.expression in taken}
    for holder, members in _numbered(columns):
        paths |= {member.path for member in members if holder.expression in taken}
    return [c for c in columns if any(c.path[:n] in paths for n in range(1, len(c.path)))]


def _numbered(columns: list[Column]) -> list[tuple[Column, list[Column]]]:
    """Such as 1, 2, 3; or hop1_text, hop2_text."""
    families: dict[tuple[tuple[str, ...], str, str], list[Column]] = defaultdict(list)
    for column in columns:
        parts = NUMBERED.fullmatch(column.path[-1]) if column.path else None
        if parts and "(" not in column.expression and (column.is_prose or column.kind == "object"):
            families[column.path[:-1], parts[1], parts[3]].append(column)
    stems = [(parent, stem) for (parent, stem, _), found in families.items() if len(found) > _FEW]
    holders = []
    for (parent, stem, ending), members in families.items():
        if len(members) <= _FEW or (parent, stem) not in stems:
            continue
        if stems.count((parent, stem)) > 1 and ending[:1] == "_":
            ending = "_*"
            stems = [other for other in stems if other != (parent, stem)]
            members = [c for c in columns if c.path[:-1] == parent and c.path[-1].startswith(stem)]
        template = f"{stem}#{ending}"
        rows = zip(*(member.values for member in members), strict=True)
        names = [member.path[-1] for member in members]
        values = [
            FUNCTIONS["numbered"](any_scope(), dict(zip(names, row, strict=True)), template)
            for row in rows
        ]
        values = [{k: x for k, x in (value or {}).items() if x is not None} for value in values]
        source = ".".join(map(quote, parent)) or "@"
        path = (*parent, f"{stem}{ending}".strip("_*") or "stages")
        holders.append((Column(f"numbered({source}, {literal(template)})", path, values), members))
    return holders


def side_by_side(parts: list[Part]) -> list[Part]:
    """Lists of texts that are about equally long, one an agent, take turns."""
    listed = [part for part in parts if part.column.kind == "list" and "name" not in part.entry]
    listed = [part for part in listed if part.entry.get("output") == "@"]
    sizes = [part.column.sizes for part in listed]
    abreast = [max(row) - min(row) <= 1 and max(row) > 1 for row in zip(*sizes, strict=True)]
    if len(listed) < 2 or sum(abreast) * 2 < len(abreast):
        return parts
    common = set.intersection(*(part.column.words for part in listed))
    names = [part.column.words - common for part in listed]
    sides = {
        part.column.path[-1]
        if len(part.column.path) > 1
        else calls.name_of(part.column, name): part
        for part, name in zip(listed, names, strict=True)
    }
    fields = ", ".join(f"{quote(name)}: {part.column.expression}" for name, part in sides.items())
    rows = zip(*(part.column.values for part in listed), strict=True)
    values = [reshaping.side_by_side(any_scope(), list(row)) for row in rows]
    column = Column(f"side_by_side({{{fields}}})", ("rounds",), values)
    turns = Part(column, {"each": column.expression, "stages": [{"each": "@", "output": "@"}]})
    return [turns if part is listed[0] else part for part in parts if part not in listed[1:]]


def models(texts: Column, columns: list[Column]) -> Entry:
    """From a list of models as long as the list of texts, or one shorter: the first is given."""
    names = (*v.MODEL, "models", "route")
    found = v.best(columns, names, lambda c: c.kind == "list" and c.inner.kind == "text")
    if found is None:
        return {}
    extra = texts.sizes[0] - found.sizes[0]
    entry = {"model": f"get(record().{found.expression}, index())"}
    if extra == 1 and isinstance(texts.values[0], dict):
        return entry | {"when": f"key() != {literal(next(iter(texts.values[0])))}"}
    return entry if extra == 0 else {}


def source_first(columns: list[Column], places: Places, call: Entry) -> Entry:
    """A first text that scores a perfect 1 on everything is the one that the rest are held to."""
    scores = [c for c in columns if c.expression in call.get("scores", {}).values()]
    firsts = [x for c in scores for x, at in zip(c.values, places, strict=True) if not at[1]]
    if len(firsts) > 4 and all(isinstance(x, int | float) and 0.99 < x < 1.01 for x in firsts):
        return {"is_input": IS_FIRST}
    return {}


def in_time(holder: Column, columns: list[Column]) -> Entry:
    """Items that were not written down in the order of their times are put in it."""
    times = [c for c in columns if c.filled == 1 and len({*map(type, c.values)}) == 1]
    beside = ("time", "at")
    time = v.best(times, ("timestamp", "start", "started", "created"), v.is_label, beside)
    if time is None or holder.kind != "list" or len(time.path) > 1:
        return {}
    orders = [columns_of(members) for members in holder.members]
    stamps = [c.values for columns in orders for c in columns if c.path == time.path]
    if all(len({*map(type, order)}) > 1 or order == sorted(order) for order in stamps):
        return {}
    return {"each": f"sort_by({holder.expression}, &{time.expression})"}


def by_parent(holder: Column, columns: list[Column], output: Column) -> Entry:
    """Spans whose own names are all one take the name of the span that they are in."""
    link = parent_link(columns)
    name = v.best(columns, ("agent", "name"), v.is_label, beside=("name",))
    if link is None or name is None or name.path == link[0].path:
        return {}
    if len({x for x, text in zip(name.labels, output.values, strict=True) if text}) > 1:
        return {}
    spans = holder.expression if "(" in holder.expression else f"record().{holder.expression}"
    above = f"find({spans}, {literal(link[0].path[0])}, {link[1].expression})"
    return {"name_from": f"{above}.{name.expression}"}


def parent_link(columns: list[Column]) -> tuple[Column, Column] | None:
    """A field of ids, and one that points at them."""
    own = [c for c in columns if len(c.path) == 1 and v.is_label(c)]
    for parent in (c for c in own if v.named(c, ("parent",))):
        for ids in (c for c in own if c is not parent and v.named(c, v.NUMBER)):
            if len(parent.levels & ids.levels) * 3 >= len(parent.levels) * 2:
                return ids, parent
    return None
