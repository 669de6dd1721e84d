"""Labels that differ only in case, width or a final full stop, and what was decided about them.

An experiment keeps the decisions among its details, so they travel with its export.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from scoring.records import ROUTE_SEPARATOR
from scoring.values import Json, as_name, excerpt

# Each holds labels by factor: the spelling that the others merge into, or all that stay apart.
MERGED, APART = "merged_labels", "distinct_labels"
_NARROW = {
    code: unicodedata.normalize("NFKC", chr(code)) for code in (0x3000, *range(0xFF01, 0xFFEF))
}
_NAMED = 3


@dataclass(frozen=True)
class Alike:
    """One factor's labels that may be one. A group counts chains by spelling, commonest first."""

    factor: str
    groups: list[dict[str, int]]

    def __str__(self) -> str:
        named = [" and ".join(f"“{excerpt(s)}”" for s in group) for group in self.groups[:_NAMED]]
        more = [f"{len(self.groups) - _NAMED:,} more"] * (len(self.groups) > _NAMED)
        return (
            f"Levels of {self.factor} that differ only in case, width or a final full stop are "
            f"counted apart: {'; '.join(named + more)}."
        )


class Merges:
    def __init__(self, details: Json) -> None:
        self._into = {
            factor: {plain(label): label for label in labels}
            for factor, labels in decided(details, MERGED).items()
        }

    def __bool__(self) -> bool:
        return bool(self._into)

    def level(self, factor: str, value: Any) -> Any:
        """The level that a value counts under."""
        into, name = self._into.get(family(factor)), as_name(value)
        if not into or name is None:
            return value
        given = parts(factor, name)
        merged = [into.get(plain(part), part) for part in given]
        if merged == given:
            return value
        # A chain that names no model takes its route, unless all its stages have the same one.
        is_one = factor == "model" and len(set(merged)) == 1
        return merged[0] if is_one else ROUTE_SEPARATOR.join(merged)

    def applied_to(self, levels: Json) -> Json:
        return {factor: self.level(factor, value) for factor, value in levels.items()}


def plain(label: str) -> str:
    narrow = label if label.isascii() else unicodedata.normalize("NFC", label.translate(_NARROW))
    text = narrow.casefold()
    return text[:-1].rstrip() if text.endswith((".", "。")) else text


def decided(details: Json, kind: str) -> dict[str, list[str]]:
    """Details may come from any file's header, so what has another shape is passed over."""
    given = details.get(kind)
    return {
        factor: list(filter(None, map(as_name, labels)))
        for factor, labels in (given.items() if isinstance(given, dict) else ())
        if isinstance(labels, list) and labels
    }


def find_alike(counted: Iterable[tuple[Json, int]], details: Json) -> list[Alike]:
    """`counted` gives levels by factor, each with its number of chains."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for levels, chains in counted:
        labels = dict.fromkeys(
            (family(factor), part)
            for factor, value in levels.items()
            if chains and (name := as_name(value))
            for part in parts(factor, name)
        )
        for factor, label in labels:
            counts[factor][label] += chains
    merged, apart = decided(details, MERGED), decided(details, APART)
    found = []
    for factor, chains_by_label in counts.items():
        groups: dict[str, dict[str, int]] = defaultdict(dict)
        for label, chains in chains_by_label.most_common():
            groups[plain(label)][label] = chains
        one, distinct = set(map(plain, merged.get(factor, []))), set(apart.get(factor, []))
        undecided = [
            group
            for key, group in groups.items()
            if len(group) > 1 and key not in one and not group.keys() <= distinct
        ]
        found += [Alike(factor, undecided)] if undecided else []
    return found


def family(factor: str) -> str:
    """A model is the same model in every stage and route."""
    return "model" if factor == "route" or factor.startswith("model.") else factor


def parts(factor: str, name: str) -> list[str]:
    return name.split(ROUTE_SEPARATOR) if family(factor) == "model" else [name]
