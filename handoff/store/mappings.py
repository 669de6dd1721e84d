"""Saved mappings."""

from typing import Any

from handoff.errors import BadQuery
from handoff.models.mappings import MAX_NAME, SavedMapping
from scoring.values import storable


def checked_name(name: str) -> str:
    name = " ".join(storable(name).split())
    if not 0 < len(name) <= MAX_NAME:
        raise BadQuery(f"A saved mapping needs a name of at most {MAX_NAME} characters.")
    return name


def save(name: str, mapping: dict[str, Any], shape: str | None) -> SavedMapping:
    """Takes the place of a mapping of that name."""
    fields = {"mapping": mapping, "shape": shape}
    return SavedMapping.objects.update_or_create(name=checked_name(name), defaults=fields)[0]


def save_beside(name: str, mapping: dict[str, Any], shape: str | None) -> None:
    """Replaces none, and adds no copy of one that is already offered for this shape."""
    if all(saved.mapping != mapping for saved in SavedMapping.objects.filter(shape=shape)):
        save(free_name(name), mapping, shape)


def named(name: str) -> SavedMapping:
    saved = SavedMapping.objects.filter(name=checked_name(name)).first()
    if saved is None:
        raise BadQuery(f"No mapping is saved as “{name}”.")
    return saved


def free_name(wish: str) -> str:
    stem = " ".join(wish.split())[: MAX_NAME - 10].strip() or "mapping"
    taken = set(SavedMapping.objects.values_list("name", flat=True))
    numbered = (f"{stem} {number}" for number in range(2, len(taken) + 3))
    return next(name for name in (stem, *numbered) if name not in taken)
