"""The authors' own rates and means, wherever they are, held against a mapping's table."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from handoff.readers.mapping.columns import words_of
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.draft.profile import Profile
from handoff.readers.mapping.draft.trial import Trial

_MAX_FIGURES = 1_500
_MAX_ITEMS = 80
_MEAN = {"mean", "avg", "average", "overall", "rate", "pct", "percent", "score", "value", "final"}
_NEUTRAL = {
    *(*_MEAN, *v.RECORD_LIST, *v.CONDITION, *v.MODEL, "summary", "metrics", "stats", "statistics"),
    *("by", "per", "total", "aggregate", "num", "n", "count", "is", "eval", "evaluation"),
}
_PASSING = {*v.PASSED, "accuracy", "acc", "success", "exact", "match"}
_FIGURE = re.compile(r"-?\d{1,9}(\.(\d+))?%?")


@dataclass(frozen=True)
class Total:
    """One stored figure, beside the table's."""

    file: str
    place: str
    stored: float
    found: float
    runs: int
    matches: bool
    is_pass_rate: bool


@dataclass(frozen=True)
class _Figure:
    file: str
    keys: tuple[str, ...]
    # The texts in its row or object, such as the name of a model.
    beside: tuple[str, ...]
    written: str


def totals_of(profile: Profile, trial: Trial) -> list[Total]:
    table = _Table(trial)
    figures = islice(_figures(profile, trial), _MAX_FIGURES)
    found = [(_holder(figure), total) for figure in figures if (total := table.against(figure))]
    # Beside a rate that matches, another one counts something else.
    settled = {holder for holder, total in found if total.is_pass_rate and total.matches}
    return [t for holder, t in found if t.matches or not t.is_pass_rate or holder not in settled]


def _holder(figure: _Figure) -> tuple[str, ...]:
    return figure.file, *figure.beside, *figure.keys[:-1]


class _Table:
    def __init__(self, trial: Trial) -> None:
        self._trial = trial
        self._scopes = _Scopes(trial)
        self._values = cache(trial.scores)
        named = ((name, {*words_of(name)}) for name in trial.names("scores"))
        self._scores = {name: words - _MEAN or words for name, words in named}

    def against(self, figure: _Figure) -> Total | None:
        """A figure that does not match counts only where all of its name is understood."""
        words = {word for key in figure.keys for word in words_of(key)}
        last = {*words_of(figure.keys[-1])}
        fitting = [n for n, own in self._scores.items() if own <= words and (own | _MEAN) & last]
        score = max(fitting, key=lambda name: len(self._scores[name]), default="")
        is_rate = words & _PASSING and last & (_PASSING | _MEAN)
        if not score and not is_rate:
            return None
        places, is_placed = self._scopes.of(figure)
        rates = _pass_figures(self._trial, places, last) if is_rate else []
        ours = [*rates, *self._mean(score, places)]
        matching = [x for x in ours for scale in (1, 100) if _rounds_to(x * scale, figure.written)]
        stored = float(figure.written.rstrip("%"))
        known = {*_NEUTRAL, *_PASSING, *self._scores.get(score, ()), *self._scopes.words}
        is_understood = is_placed and words <= known
        if not ours or not (is_understood or (matching and stored not in (0, 1, 100))):
            return None
        found = (matching or ours)[0]
        found *= 100 if isinstance(found, float) and found <= 1 < stored else 1
        place = " › ".join((*figure.beside[:3], *figure.keys))
        return Total(figure.file, place, stored, found, len(places), bool(matching), bool(rates))

    def _mean(self, score: str, places: list[int]) -> list[float]:
        values = self._values(score) if score else []
        numbers = [x for place in places if values and (x := values[place]) is not None]
        return [sum(number / len(numbers) for number in numbers)] if numbers else []


def _pass_figures(trial: Trial, places: list[int], name: set[str]) -> list[float]:
    """Of the stored verdicts, since those are what the authors counted."""
    claims = [claim for place in places if (claim := trial.claims[place]) is not None]
    if not claims:
        return []
    rates = [sum(claims) / len(claims), sum(claims) / len(places)]
    return rates if name & (_MEAN | {"accuracy", "acc", "em"}) else [sum(claims), *rates]


def _rounds_to(number: float, written: str) -> bool:
    whole, _, decimals = written.rstrip("%").partition(".")
    digits = min(max(len(decimals), 2 if whole in ("0", "1") else 0), 6)
    return abs(number - float(written.rstrip("%"))) <= 0.5001 * 10.0**-digits


class _Scopes:
    """Which runs a figure is about: those in its file or folder, with the levels that it names."""

    def __init__(self, trial: Trial) -> None:
        self._trial = trial
        self._phrases = {c: {x: _phrase(x) for x in c.levels} for c in trial.factors}
        self.words = {w for c in trial.factors for level in c.levels for w in words_of(level)}
        self._known: dict[object, list[int]] = {}

    def of(self, figure: _Figure) -> tuple[list[int], bool]:
        trial, path = self._trial, PurePosixPath(figure.file)
        said = " | ".join(map(_phrase, (*figure.keys, *figure.beside, path.stem)))
        levels = {
            column: max(named, key=len)
            for column, phrases in self._phrases.items()
            if column in trial.varied
            and (named := [x for x, phrase in phrases.items() if phrase in said])
        }
        is_read = figure.file in trial.file.levels
        folders = [f"{folder}/" for folder in path.parents]
        around = (f for f in folders if any(x.startswith(f) for x in trial.file.levels))
        near = figure.file if is_read else next(around, "")
        key = (near, *levels.items())
        if key not in self._known:
            places = [n for n, file in enumerate(trial.file.values) if file.startswith(near)]
            for column, level in levels.items():
                places = [place for place in places if column.labels[place] == level]
            self._known[key] = places
        places = self._known[key]
        # In a row of its own, a label that is none of ours means some other selection of runs.
        strangers = [text for text in figure.beside if not {*words_of(text)} <= self.words]
        some = places[:: len(places) // 50 + 1]
        is_pooled = len({tuple(c.labels[n] for c in trial.varied) for n in some}) > 1
        is_vague = len(trial.file.levels) > 1 and not levels and not is_read
        return places, not (is_pooled and (strangers or is_vague))


def _phrase(text: str) -> str:
    return f" {' '.join(words_of(text))} "


def _figures(profile: Profile, trial: Trial) -> Iterator[_Figure]:
    records = [record for runs in trial.shapes for record in runs.records]
    inside = {id(x) for r in records for x in (r.value, *(r.rows or ()))}
    for runs in trial.shapes:
        if "unpivot(" in str(runs.layout.get("records", [])[-1:]):
            inside.update(id(record.parents[-1]) for record in runs.records)
    flat = {d for runs in trial.shapes if not runs.layout.get("records") for d in runs.documents}
    for document in profile.documents.values():
        if (
            document not in flat
            and document not in trial.left_out
            and len(values := document.values) <= _MAX_ITEMS
        ):
            for value in values:
                yield from _figures_in(value, document.source.path, (), (), inside)


def _figures_in(
    value: Any, file: str, keys: tuple[str, ...], beside: tuple[str, ...], runs: set[int]
) -> Iterator[_Figure]:
    if id(value) in runs or len(keys) > 5 or not isinstance(value, dict) or len(value) > 200:
        return
    if any((v.has(key, ("id",)) and v.has(key, v.TASK)) or key == "id" for key in value):
        return
    labels = [x for x in value.values() if isinstance(x, str) and 0 < len(x) < 80]
    beside = (*beside, *(x for x in labels if not _FIGURE.fullmatch(x)))
    for key, item in value.items():
        if isinstance(item, list):
            for inner in item if len(item) <= _MAX_ITEMS else ():
                yield from _figures_in(inner, file, (*keys, key), beside, runs)
        elif isinstance(item, dict):
            yield from _figures_in(item, file, (*keys, key), beside, runs)
        elif _FIGURE.fullmatch(written := str(item)[:40]):
            yield _Figure(file, (*keys, key), beside, written)
