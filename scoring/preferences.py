"""How an experiment's owner wants it read: its measure, baselines, and levels' order and names.

An experiment keeps these among its details, so they travel with its export. Details may come from
any file's header, so what has another shape is passed over.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from scoring.records import ROUTE_SEPARATOR
from scoring.spellings import family, parts
from scoring.values import Json, as_name

Better = Literal["higher", "lower"]
T = TypeVar("T")


@dataclass(frozen=True)
class Scale:
    """What the user said of a graded score. None is for what they left open."""

    better: Better | None = None
    least: float | None = None
    most: float | None = None

    def as_json(self) -> Json:
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class Preferences:
    """`scales` are by score, and the rest by factor. Levels go by their stored names."""

    measure: str | None = None
    scales: dict[str, Scale] = field(default_factory=dict)
    baselines: dict[str, str] = field(default_factory=dict)
    orders: dict[str, list[str]] = field(default_factory=dict)
    labels: dict[str, dict[str, str]] = field(default_factory=dict)

    @classmethod
    def of(cls, details: Json) -> "Preferences":
        return cls(
            _name(details.get("primary_measure")),
            _each(details.get("score_scales"), _scale),
            _each(details.get("baseline_levels"), _name),
            _each(details.get("level_order"), _names),
            _each(details.get("level_names"), lambda names: _each(names, _name)),
        )

    def label(self, factor: str, level: str) -> str:
        """The level's display name. A model has the same one in every stage and route."""
        if not (labels := self.labels.get(family(factor))):
            return level
        return labels.get(level) or ROUTE_SEPARATOR.join(
            labels.get(part, part) for part in parts(factor, level)
        )

    def order(self, factor: str) -> list[str]:
        return self.orders.get(family(factor), [])

    def as_details(self) -> Json:
        scales = {name: scale.as_json() for name, scale in self.scales.items()}
        return {
            "primary_measure": self.measure,
            "score_scales": _filled(scales),
            "baseline_levels": _filled(self.baselines),
            "level_order": _filled(self.orders),
            "level_names": _filled(self.labels),
        }


def in_order(levels: Iterable[str], order: Sequence[str]) -> list[str]:
    """Levels that were given no place come last, as they stood."""
    places = {name: place for place, name in enumerate(order)}
    return sorted(levels, key=lambda name: places.get(name, len(places)))


def _each(given: Any, read: Callable[[Any], T | None]) -> dict[str, T]:
    items = given.items() if isinstance(given, dict) else ()
    return {name: found for name, value in items if (found := read(value))}


def _filled(given: Json) -> Json:
    return {name: value for name, value in given.items() if value}


def _name(given: Any) -> str | None:
    return None if isinstance(given, dict | list) else as_name(given)


def _names(given: Any) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_name, given)))) if isinstance(given, list) else []


def _scale(given: Any) -> Scale | None:
    if not isinstance(given, dict):
        return None
    better = given.get("better")
    least, most = (_number(given.get(end)) for end in ("least", "most"))
    scale = Scale(better if better in ("higher", "lower") else None, least, most)
    return scale if scale.as_json() else None


def _number(given: Any) -> float | None:
    return float(given) if type(given) in (int, float) and abs(given) < 1e300 else None
