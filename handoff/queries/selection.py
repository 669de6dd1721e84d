"""Which chains are meant. One filter serves every table, list and link, so their counts agree."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from django.http import QueryDict
from django.utils.http import urlencode

from handoff.errors import BadQuery
from handoff.queries import labels, reviews
from handoff.queries.facts import spots
from handoff.queries.results import MISSING, Results
from scoring.statistics.units import Codes, Mask
from scoring.values import storable

OUTCOMES = {
    "pass": ("pass",),
    "fail": ("fail",),
    "scored": ("pass", "fail"),
    "unscored": ("unscored",),
    "error": ("error",),
    "unbroken": ("pass", "fail", "unscored"),
}
# Each option of the filter with its choices, or None where it takes a name.
OPTIONS: dict[str, tuple[str, ...] | None] = {
    "outcome": tuple(OUTCOMES),
    "claimed": ("pass", "fail", "any"),
    "disagrees": ("yes", "no"),
    "check": None,
    "check_outcome": ("pass", "fail", "scored", "unscored"),
    "has": None,
    "has_score": None,
    "facts": None,
    "upload": None,
    "tag": None,
    "review": reviews.KINDS,
    "labelled": None,
    "hosted": ("yes", "no"),
}
# The parameter for a further filter, which is itself written as a query string.
ALSO = "and"
USAGE = ("tokens", "latency_ms", "cost")


@dataclass(frozen=True)
class Selection:
    """Levels of one factor are alternatives; everything else must hold together.

    `also` has further filters, for conditions on something that this one already names.
    """

    where: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    options: Mapping[str, str] = field(default_factory=dict)
    also: tuple["Selection", ...] = ()

    @classmethod
    def parse(
        cls,
        results: Results,
        where: Iterable[str],
        options: Mapping[str, Any] | None = None,
        also: Iterable[str] = (),
    ) -> "Selection":
        levels: dict[str, tuple[str, ...]] = {}
        for text in filter(None, where):
            name, value = _split(storable(text), results.groupable)
            meant: tuple[str, ...] = (results.spellings.level(name, value),)
            if name == "outcome" and name not in results.factor_names:
                meant = OUTCOMES.get(value, meant)
            levels[name] = (*levels.get(name, ()), *meant)
        given = {n: storable(str(options[n])) for n in OPTIONS if options and options.get(n)}
        for name, value in given.items():
            if (choices := OPTIONS[name]) and value not in choices:
                raise BadQuery(f"`{name}` must be one of {', '.join(choices)}, not “{value}”.")
        if "check" not in given:
            given.pop("check_outcome", None)
        return cls(levels, given, tuple(cls._further(results, text) for text in also if text))

    @classmethod
    def _further(cls, results: Results, text: str) -> "Selection":
        query = QueryDict(text)
        further = cls.parse(results, query.getlist("where"), query)
        if not further or not query.keys() <= {"where", *OPTIONS}:
            raise BadQuery(f"`{ALSO}` is a filter, such as outcome=fail, not “{text}”.")
        return further

    @classmethod
    def from_query(cls, results: Results, query: QueryDict) -> "Selection":
        return cls.parse(results, query.getlist("where"), query, query.getlist(ALSO))

    def __bool__(self) -> bool:
        return bool(self.where or self.options or self.also)

    @property
    def follows_reviews(self) -> bool:
        """Whether what people said of a chain decides if it is in."""
        own = self.options.keys() & {"tag", "review", "labelled"}
        return bool(own) or any(further.follows_reviews for further in self.also)

    def narrowed(self, levels: Mapping[str, str] | None = None, **options: str) -> "Selection":
        """The chains that are in this selection and also meet these conditions."""
        where, own, also = dict(self.where), dict(self.options), list(self.also)
        for name, level in (levels or {}).items():
            if name not in where or level in (allowed or MISSING for allowed in where[name]):
                where[name] = (level,)
            else:
                also.append(Selection({name: (level,)}))
        clashes = [(own[n], value) for n, value in options.items() if own.get(n, value) != value]
        if not clashes:
            own |= options
        elif set(clashes) <= {("pass", "scored"), ("fail", "scored")}:
            own = options | own
        elif (further := Selection(options=options)) not in also:
            also.append(further)
        return Selection(where, own, tuple(also))

    def without(self, option: str) -> "Selection":
        return replace(self, options={n: v for n, v in self.options.items() if n != option})

    def parts(self, called: Callable[[str], str] = str) -> Iterator[tuple[str, "Selection"]]:
        """Each condition in words, with the selection that is left without it."""
        for name, levels in self.where.items():
            text = f"{called(name)}: {' or '.join(level or MISSING for level in levels)}"
            yield text, replace(self, where={n: v for n, v in self.where.items() if n != name})
        for name, value in self.options.items():
            yield f"{name.replace('_', ' ')}: {value}", self.without(name)
        for further in self.also:
            text = ", ".join(text for text, _ in further.parts(called))
            yield f"and {text}", replace(self, also=tuple(f for f in self.also if f != further))

    def parameters(self) -> list[tuple[str, str]]:
        where = [("where", f"{name}={v}") for name, values in self.where.items() for v in values]
        return [*where, *self.options.items(), *((ALSO, each.query()) for each in self.also)]

    def query(self) -> str:
        return urlencode(self.parameters())

    def rows(self, results: Results) -> Codes:
        return np.flatnonzero(self._kept(results))

    def _kept(self, results: Results) -> Mask:
        keep = np.ones(len(results), bool)
        for further in self.also:
            keep &= further._kept(results)
        for name, values in self.where.items():
            keep &= results.levels(name).among(values)
        for name, value in self.options.items():
            keep &= self._matches(results, name, value)
        return keep

    def _matches(self, results: Results, option: str, value: str) -> Mask:
        matches: Any = True
        if option == "outcome":
            matches = results.has("outcome", *OUTCOMES[value])
        elif option == "claimed":
            claims = results.numbers("claimed")
            wanted = np.isfinite(claims) if value == "any" else claims == (value == "pass")
            matches = wanted & ~results.has("outcome", "error")
        elif option == "disagrees":
            matches = results.numbers("disagrees") == (value == "yes")
        elif option == "check":
            results.check(value)
            outcomes = OUTCOMES.get(self.options.get("check_outcome", ""), OUTCOMES)
            matches = results.marks.where(value, lambda mark: mark.outcome in outcomes)
        elif option == "has":
            matches = np.isfinite(
                results.numbers(value) if value in USAGE else results.score(value)
            )
        elif option == "has_score":
            matches = np.isfinite(results.score(value))
        elif option == "facts":
            matches = spots.having(results, value)
        elif option == "upload":
            matches = results.has("upload_id", int(value[:19]) if value.isdecimal() else value)
        elif option == "hosted":
            matches = results.has("upload_id", None) == (value == "yes")
        elif option == "labelled":
            matches = labels.having(results, value)
        elif option in ("tag", "review"):
            matches = reviews.having(results, option, value)
        return np.asarray(matches)


def _split(text: str, factors: list[str]) -> tuple[str, str]:
    """Both a factor's name and its level may hold "=", so known names are tried first."""
    if "=" not in text:
        raise BadQuery(f"A filter is NAME=VALUE, such as condition=summary, not “{text}”.")
    known = [name for name in factors if text.startswith(f"{name}=")]
    name = max(known, key=len) if known else text.partition("=")[0]
    return name.strip(), text[len(name) + 1 :].strip()
