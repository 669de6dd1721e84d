"""Folders and the parts of file names, as columns."""

import re
from collections.abc import Iterator
from itertools import islice

from handoff.readers.mapping.columns import Column
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.expressions import literal
from handoff.readers.mapping.samples import path_columns
from handoff.readers.mapping.scope import Record

_MAX_FOLDERS = 8
_STAMP = r"\d[\d:.TZ-]{5,}"
_REPEAT = "seed|run|trial|rep|repeat|replicate|sample"
_BATCH = f"shard|part|batch|chunk|{'|'.join(v.COPY)}"
# Parts of a name that say when or how often something was run, and not what.
_INCIDENTAL = re.compile(
    rf"(?<![a-z\d])({_STAMP}|({_REPEAT}|{_BATCH}|s|r)[-_ =]?\d+|\d+({_REPEAT})s"
    r"|(?=[a-f]*\d)[\da-f]{8,})(?![a-z\d])",
    re.IGNORECASE,
)


def place_columns(records: list[Record]) -> Iterator[Column]:
    """Innermost first. A column's path is what to call it."""
    for whole in islice(path_columns(records), _MAX_FOLDERS):
        yield from _pieces(whole)


def essence(name: str | None) -> str:
    """A name without its dates, seeds and batch numbers."""
    return _INCIDENTAL.sub("", name or "").strip("_-. ")


def essence_of(column: Column) -> Column:
    plain = {name: essence(name) for name in column.levels}
    return Column("", column.path, [plain.get(name or "") for name in column.labels])


def _pieces(whole: Column) -> Iterator[Column]:
    """MODEL_CONDITION_seed1 falls apart wherever its parts vary independently of each other."""
    names = {name for name in whole.present if name}
    sign = max("_- ", key=lambda each: all(each in name for name in names))
    if len(names) < 2 or not any(sign in name for name in names):
        yield whole
        return
    gap, token = f"{sign}+", f"[^{sign}]+"
    stamps = any(re.search(rf"{sign}{_STAMP}$", name) for name in names)
    ending = f"(?:{sign}{_STAMP})*$" if stamps else "$"
    split = [
        [part for part in re.sub(ending, "", name).split(sign) if part] or [name] for name in names
    ]
    for front, size, back in _spans(split, 0, 0):
        before = f"(?:{token}{gap}){{{front}}}" if front else ""
        after = f"(?:{gap}{token}){{{back}}}" if back else ""
        inner = f"{token}(?:{gap}{token}){{{size - 1}}}" if size and size > 1 else token
        if size is None:
            pattern = f"^{before}(.*?){after}{ending}"
        else:
            pattern = f"({inner}){after}{ending}" if front < 0 else f"^{before}({inner})"
            pattern = f"^.*?{gap}{pattern}" if front < 0 else pattern
        if pattern == "^(.*?)$":
            yield whole
            continue
        found = {name: m[1] if (m := re.search(pattern, name)) else None for name in names}
        values = [found.get(name) for name in whole.values]
        yield Column(f"extract({whole.expression}, {literal(pattern)})", whole.path, values)


def _spans(names: list[list[str]], front: int, back: int) -> Iterator[tuple[int, int | None, int]]:
    """For each piece: the tokens before it (-1 if counted from the end), in it and after it."""
    for size in range(1, min(min(map(len, names)), 4)):
        heads, tails = [name[:size] for name in names], [name[-size:] for name in names]
        after, before = [name[size:] for name in names], [name[:-size] for name in names]
        if _stands_alone(heads, after):
            yield from [(front, size, 0)] if _varies(heads) else []
            yield from _spans(after, front + size, back)
            return
        if _stands_alone(tails, before):
            yield from _spans(before, front, back + size)
            yield from [(-1, size, back)] if _varies(tails) else []
            return
    if _varies(names):
        yield front, None, back


def _varies(parts: list[list[str]]) -> bool:
    return any(part != parts[0] for part in parts)


def _stands_alone(parts: list[list[str]], rests: list[list[str]]) -> bool:
    own, others = ["_".join(part) for part in parts], [essence("_".join(rest)) for rest in rests]
    if not any(map(essence, own)):
        return True
    if len(set(own)) == 1:
        # The word before a number says what the number is, and a model's name stays whole.
        return not v.has(own[0], v.REPEAT, v.STAGE, _BATCH.split("|")) and not v.are_models(own[:1])
    grid = len(set(own)) * len(set(others))
    return len(set(others)) > 1 and len(set(zip(own, others, strict=True))) >= 0.8 * grid
