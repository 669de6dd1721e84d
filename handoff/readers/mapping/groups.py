"""Rows gathered into chains: by values that they share, or by their parents' ids."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from handoff.readers.mapping.language import Plan
from handoff.readers.mapping.rows import Key, Rows, key_of
from handoff.readers.mapping.scope import Record, scope_of
from handoff.readers.results import Problem
from scoring.format import MAX_CALLS
from scoring.values import InvalidValue, as_number, excerpt, unexpected

Rank = tuple[float, str]


@dataclass
class _Group:
    rows: list[tuple[Rank, Record]] = field(default_factory=list)
    lost: Problem | None = None


def gathered(rows: Rows, plan: Plan) -> Rows:
    groups: dict[Key, _Group] = {}
    # Each row's group in the order of the files or, for a row that has none, why not.
    sequence: list[Key | Problem] = []
    for row in rows:
        placed = row if isinstance(row, Problem) else _place(row, plan, groups)
        if isinstance(placed, Problem):
            yield placed
        if not isinstance(placed, Problem) or placed.is_refusal:
            sequence.append(placed)
    _blame_lost_rows(groups, sequence)
    tied = [g.rows for g in groups.values() if len({rank for rank, _ in g.rows}) < len(g.rows)]
    if tied and "order" in plan:
        message = (
            f"groups with two rows at the same place in their order: {len(tied):,}; "
            "if those are different chains, add the field that tells them apart to group"
        )
        yield Problem(tied[0][0][1].file, tied[0][0][1].where, message, "note")
    for group in groups.values():
        members = [row for _, row in sorted(group.rows, key=lambda member: member[0])]
        if "links" in plan:
            yield from _branches(members, plan["links"])
        elif members:
            cause = group.lost and f"a row that may be one of its own was refused ({group.lost})"
            yield replace(_merged(group.rows[0][1], members), lacks=cause or None)


def _place(row: Record, plan: Plan, groups: dict[Key, _Group]) -> Key | Problem:
    group = None
    try:
        if not isinstance(row.value, dict):
            raise unexpected(row.value, "row", "an object")
        scope = scope_of(row)
        key = key_of(plan.get("group", []), scope)
        if key and not any(key):
            raise InvalidValue("group: the row has no value to be grouped by")
        group = groups.setdefault(key, _Group())
        rank = _rank(key_of([plan["order"]], scope)[0]) if "order" in plan else (0.0, "")
    except InvalidValue as error:
        problem = Problem(row.file, row.where, str(error))
        if group:
            group.lost = problem
        return problem
    group.rows.append((rank, row))
    return key


def _rank(label: str | None) -> Rank:
    """Numbers in numeric order, then text."""
    if label is None:
        raise InvalidValue("order: the row has no value to be ordered by")
    try:
        return as_number(label, "order") or 0.0, ""
    except InvalidValue:
        return float("inf"), label


def _blame_lost_rows(groups: dict[Key, _Group], sequence: list[Key | Problem]) -> None:
    """A row that cannot be read does not say whose it is, so each likely chain is marked.

    Where the lost rows are just what the short chains lack, those are the ones. Otherwise it is
    the chains on either side and, where chains' rows are mixed in the file, all the short ones.
    """
    claimed = {group.lost for group in groups.values()}
    lost = [item for item in sequence if isinstance(item, Problem) and item not in claimed]
    keys = [item for item in sequence if not isinstance(item, Problem)]
    if not lost or not keys:
        return
    sizes = {key: len(group.rows) + bool(group.lost) for key, group in groups.items()}
    full = max(sizes.values())
    explained = sum(full - size for size in sizes.values()) == len(lost)
    mixed = sum(a != b for a, b in pairwise(keys)) >= len(groups)
    neighbours = dict(_neighbours(sequence, {*lost}))
    explained &= mixed or all(key in neighbours for key, size in sizes.items() if size < full)
    for key, problem in neighbours.items():
        if not explained or sizes[key] < full:
            groups[key].lost = groups[key].lost or problem
    for key, size in sizes.items():
        if size < full and (explained or mixed):
            groups[key].lost = groups[key].lost or lost[0]


def _neighbours(sequence: list[Key | Problem], lost: set[Problem]) -> Iterator[tuple[Key, Problem]]:
    for items in (sequence, sequence[::-1]):
        waiting = None
        for item in items:
            if isinstance(item, Problem):
                waiting = item if item in lost else waiting
            elif waiting:
                yield item, waiting
                waiting = None


def _branches(rows: list[Record], links: Plan) -> Rows:
    """Each path from a row without a parent to one without children."""
    parents: dict[str | None, tuple[str | None, Record]] = {}
    for row in rows:
        try:
            own, parent = key_of([links["id"], links["parent"]], scope_of(row))
            if own is None or own in parents:
                raise InvalidValue("links.id: the row has no id of its own")
            parents[own] = parent, row
        except InvalidValue as error:
            yield Problem(row.file, row.where, str(error))
    inner = {parent for parent, _ in parents.values()}
    reached: set[str | None] = set()
    for leaf in [own for own in parents if own not in inner]:
        path: dict[str | None, Record] = {}
        at = leaf
        while at in parents and at not in path and len(path) <= MAX_CALLS:
            above, path[at] = parents[at]
            at = above
        reached.update(path)
        members = list(path.values())[::-1]
        whole = at in (None, "-1", "0", "root") and at not in parents
        cause = None if whole else f"its rows lead back to {excerpt(at or '')}, not to a first one"
        yield replace(_merged(members[-1], members), lacks=cause)
    for own in parents.keys() - reached:
        row = parents[own][1]
        yield Problem(row.file, row.where, "links.parent: the row is its own ancestor")


def _merged(place: Record, rows: list[Record]) -> Record:
    """A chain's own value has, for each field, the last value that any of its rows gives."""
    values = [row.value for row in rows]
    merged = dict.fromkeys(values[0]) | {
        name: item for value in values for name, item in value.items() if item is not None
    }
    return replace(place, value=merged, rows=values)
