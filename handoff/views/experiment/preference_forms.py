"""The forms of an experiment's preferences: one for its measures, and one for each factor.

A field is named after its score or level, never its place, so a page that was opened before more
chains came still means what it showed. What such a page did not show is left as it is.
"""

import hashlib
from dataclasses import replace
from typing import Any

import numpy as np
from django import forms
from django.http import QueryDict

from handoff.output import display
from handoff.queries import measures
from handoff.queries.results import Results
from scoring.preferences import Preferences, Scale, in_order
from scoring.spellings import family
from scoring.values import as_name, storable

MAX_SCORES = 100
MAX_LEVELS = 200
MAX_LABEL = 100
_DIRECTIONS = [("", "Not said"), ("higher", "Higher is better"), ("lower", "Lower is better")]


def key(name: object) -> str:
    return hashlib.blake2b(repr(name).encode(), digest_size=8).hexdigest()


def version(values: dict[str, object]) -> str:
    """Of a section's fields, as a browser sends them."""
    return key(sorted((name, "" if v is None else str(v)) for name, v in values.items()))


class PreferenceForm(forms.Form):
    """It has a row of `columns` for each of its `names`."""

    columns: tuple[str, ...]
    names: list[str]

    def part(self, preferences: Preferences) -> object:
        """All that it sets. A save is refused if this has changed since the page was made."""
        raise NotImplementedError

    def applied_to(self, preferences: Preferences) -> Preferences:
        raise NotImplementedError

    def shown(self) -> str:
        """Empty after a refusal, when what it shows is still to be saved."""
        return "" if self.is_bound else version({field.html_name: field.value() for field in self})

    def add(self, name: str, column: str, field: forms.Field) -> None:
        field.widget.attrs["aria-label"] = f"{field.label} of {name}"
        self.fields[f"{column}-{key(name)}"] = field

    def rows(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [(n, [self[f"{column}-{key(n)}"] for column in self.columns]) for n in self.names]

    def sent(self) -> dict[str, list[Any]]:
        """The values of each row that the page had."""
        return {
            name: [self.cleaned_data.get(field.name) for field in fields]
            for name, fields in self.rows()
            if fields[0].html_name in self.data
        }


class MeasuresForm(PreferenceForm):
    columns = ("better", "least", "most")

    def __init__(self, results: Results, data: QueryDict | None = None) -> None:
        super().__init__(data, prefix="measures")
        now = results.preferences
        self.names = results.scores.names[:MAX_SCORES]
        # Not the results themselves: a form is a cycle, which would keep them in memory.
        self.spans = {name: _span(results.score(name)) for name in self.names if self.is_bound}
        offered = measures.choices(results, results.everything, now.measure)
        self.fields["measure"] = forms.ChoiceField(
            choices=[("", "Automatic"), *offered], required=False, initial=now.measure
        )
        for name in self.names:
            scale = now.scales.get(name, Scale())
            direction = forms.ChoiceField(
                label="Direction", choices=_DIRECTIONS, required=False, initial=scale.better
            )
            self.add(name, "better", direction)
            for end, label in (("least", "Least possible"), ("most", "Most possible")):
                bound = forms.FloatField(label=label, required=False, initial=getattr(scale, end))
                self.add(name, end, bound)

    def clean(self) -> None:
        for name, (_, least, most) in self.sent().items():
            low, high = self.spans[name]
            if (least is not None and least > low) or (most is not None and most < high):
                span = f"{display.number(low)} to {display.number(high)}"
                self.add_error(None, f"The range of {name} must hold its values, {span}.")

    def part(self, preferences: Preferences) -> object:
        return preferences.measure, sorted(preferences.scales.items())

    def applied_to(self, preferences: Preferences) -> Preferences:
        scales = {
            name: Scale(better or None, *ends) for name, (better, *ends) in self.sent().items()
        }
        measure = self.cleaned_data["measure"] or None
        return replace(preferences, measure=measure, scales=preferences.scales | scales)


def _span(values: np.ndarray) -> tuple[float, float]:
    return np.nanmin(values, initial=np.inf), np.nanmax(values, initial=-np.inf)


class LevelsForm(PreferenceForm):
    columns = ("label", "place")

    def __init__(self, results: Results, factor: str, data: QueryDict | None = None) -> None:
        super().__init__(data, prefix=key(factor))
        self.factor, now = factor, results.preferences
        self.title = results.called(factor)
        self.names = levels_of(results, factor)
        self.labels = now.labels.get(factor, {})
        baseline = now.baselines.get(factor)
        # A baseline whose chains have gone may yet get them back.
        offered = dict.fromkeys(filter(None, [*self.names, baseline]))
        self.fields["baseline"] = forms.ChoiceField(
            choices=[("", "None: compare all pairs"), *((name, name) for name in offered)],
            required=False,
            initial=baseline,
        )
        for place, name in enumerate(self.names, 1):
            label = forms.CharField(
                label="Display name",
                required=False,
                max_length=MAX_LABEL,
                initial=self.labels.get(name),
            )
            self.add(name, "label", label)
            self.add(name, "place", forms.FloatField(label="Place", required=False, initial=place))

    def clean(self) -> None:
        shown: dict[str, str] = {}
        labels = self._labels()
        for name in self.names:
            if (other := shown.setdefault(label := labels.get(name, name), name)) != name:
                self.add_error(None, f"{other} and {name} would both be shown as “{label}”.")

    def part(self, preferences: Preferences) -> object:
        factor = self.factor
        labels = sorted(preferences.labels.get(factor, {}).items())
        return preferences.baselines.get(factor), preferences.order(factor), labels

    def applied_to(self, preferences: Preferences) -> Preferences:
        factor, sent = self.factor, self.sent()
        shown = [name for name in self.names if name in sent]

        def place(name: str) -> tuple[float, int]:
            # A level that is given another's place goes past it, in the direction that it moved.
            return np.inf if sent[name][1] is None else sent[name][1], -shown.index(name)

        order = sorted(shown, key=place) if any(p is not None for _, p in sent.values()) else []
        return replace(
            preferences,
            baselines=preferences.baselines | {factor: self.cleaned_data["baseline"]},
            orders=preferences.orders | ({} if order == shown else {factor: order}),
            labels=preferences.labels | {factor: self._labels()},
        )

    def _labels(self) -> dict[str, str]:
        typed = {name: as_name(storable(row[0] or "")) for name, row in self.sent().items()}
        return {name: label for name, label in {**self.labels, **typed}.items() if label}


def levels_of(results: Results, factor: str) -> list[str]:
    """The models are those of every stage too."""
    members = [n for n in results.factor_names if family(n) == factor and n != "route"]
    names = dict.fromkeys(level for name in members for level in results.levels(name).names)
    return in_order(names, results.preferences.order(factor))
