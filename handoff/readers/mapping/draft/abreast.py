"""Scores of a run's stages that are kept apart from their texts: in other fields, or files."""

from collections import defaultdict
from collections.abc import Iterator

from handoff.readers.mapping.columns import Column, columns_of
from handoff.readers.mapping.draft import lists, measures
from handoff.readers.mapping.draft.ordering import Part
from handoff.readers.mapping.expressions import literal, quote


def add_scores(part: Part, columns: list[Column]) -> list[Column]:
    """Gives them to the part's entry. Returns the columns that they came from."""
    entry, holder = part.entry, part.column
    if entry.get("each") != holder.expression or "output" not in entry:
        return []
    finder = _numbered_alike if holder.kind == "object" else _listed_alike
    used: list[Column] = []
    for beside, members in finder(holder, columns):
        root = f"get({beside.expression}, key())"
        inner = columns_of(beside.items, root) or [Column(root, beside.path, beside.items)]
        found = measures.score_fields(list(filter(measures.is_score, inner)), ())
        known = entry.get("scores", {})
        if scores := {name: x for name, x in found.items() if name not in known}:
            entry["scores"] = known | scores
            used += [c for c in columns if any(_is_within(c, member) for member in members)]
    if used and entry.get("is_input") == lists.IS_FIRST:
        # An input has no scores, and the source's are where the others start from.
        entry["written_by"] = f"if({entry.pop('is_input')}, 'user', 'model')"
    return used


def _is_within(column: Column, other: Column) -> bool:
    return f"{column.expression}.".startswith(f"{other.expression}.")


def _numbered_alike(holder: Column, columns: list[Column]) -> Iterator[tuple[Column, list[Column]]]:
    """Such as bleu_1, bleu_2 beside text_1, text_2. They must go on to the last stage."""
    keys = [str(key) for key in max(holder.present, key=len)]
    families: dict[tuple[str, str], dict[str, Column]] = defaultdict(dict)
    for column in columns:
        if column.kind in ("number", "object") and (m := lists.NUMBERED.fullmatch(column.path[-1])):
            parent = column.expression.removesuffix(quote(column.path[-1])).removesuffix(".")
            families[parent, f"{m[1]}#{m[3]}"][str(int(m[2]))] = column
    for (parent, template), found in families.items():
        if len(found) > 2 and keys[-1] in found and found.keys() <= {*keys}:
            members = list(found.values())
            source = parent if "(" in parent else f"record().{parent}".removesuffix(".")
            rows = [list(row) for row in zip(*(c.values for c in members), strict=True)]
            name = measures.without_number(members[0].path[-1])
            path = (*members[0].path[:-1], *filter(None, [name]))
            yield Column(f"numbered({source}, {literal(template)})", path, rows), members


def _listed_alike(holder: Column, columns: list[Column]) -> Iterator[tuple[Column, list[Column]]]:
    """The same list in a joined file. Items go by their place, so none may be missing."""
    for column in columns:
        if column.kind == "list" and column is not holder and column.path == holder.path:
            pairs = zip(column.sizes, holder.sizes, strict=True)
            if "(" in column.expression and all(size in (0, own) for size, own in pairs):
                yield column, [column]
