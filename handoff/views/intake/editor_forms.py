"""What the mapping editor's page sends."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import QueryDict

from handoff.errors import BadQuery
from handoff.readers.constants import parse_constants
from handoff.readers.mapping import load_mapping
from handoff.readers.mapping.draft import QUESTIONS
from handoff.readers.mapping.edits import Mapping
from scoring.values import storable


class _WorkForm(forms.Form):
    mapping = forms.CharField(required=False, strip=False)
    experiment = forms.CharField(required=False)
    set = forms.CharField(required=False)
    settled = forms.CharField(required=False)
    reading = forms.IntegerField(required=False, min_value=0)


class Edit(forms.Form):
    place = forms.CharField(required=False)
    how = forms.CharField()
    value = forms.CharField(required=False, strip=False)

    def clean_place(self) -> list[Any]:
        try:
            return list(forms.JSONField().to_python(self.cleaned_data["place"]) or [])
        except (TypeError, RecursionError):
            raise forms.ValidationError("Give a JSON array of keys.") from None


class Asking(forms.Form):
    question = forms.ChoiceField(choices=list(QUESTIONS.items()))


class Saving(forms.Form):
    save_as = forms.CharField(required=False)
    offered_name = forms.CharField(required=False)


@dataclass
class Work:
    """The editor's state. `settled` has the keys of doubts that were answered or dismissed."""

    mapping: Mapping
    experiment: str
    constants: dict[str, str]
    settled: frozenset[str] = frozenset()
    reading: int = 0

    @classmethod
    def of(cls, sent: QueryDict) -> "Work":
        """Raises InvalidMapping or BadQuery."""
        given = checked(_WorkForm, sent)
        return cls(
            load_mapping(given["mapping"]),
            given["experiment"],
            parse_constants(given["set"].splitlines()),
            frozenset(given["settled"].split()),
            given["reading"] or 0,
        )


def checked(kind: type[forms.Form], sent: QueryDict) -> dict[str, Any]:
    form = kind({name: storable(sent.get(name, "")) for name in kind.base_fields})
    for name, errors in form.errors.items():
        raise BadQuery(f"`{name}`: {errors[0]}")
    return form.cleaned_data
