"""What the mapping editor's page sends."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import QueryDict

from handoff.readers.constants import parse_constants
from handoff.readers.mapping import load_mapping
from handoff.readers.mapping.draft import QUESTIONS
from handoff.readers.mapping.language import Mapping
from handoff.views.common.forms import Given, Text, Whole, cleaned


class Edit(forms.Form):
    place = Text()
    how = Text()
    value = Text(strip=False)

    def clean_place(self) -> list[Any]:
        try:
            return list(forms.JSONField().to_python(self.cleaned_data["place"]) or [])
        except (TypeError, RecursionError):
            raise forms.ValidationError("Give a JSON array of keys.") from None


class Asking(forms.Form):
    question = forms.ChoiceField(choices=list(QUESTIONS.items()))


class Saving(forms.Form):
    save_as = Text()
    offered_name = Text()
    confirmed = Given()
    download = Given()


class Typed(forms.Form):
    """The page's fields as they were sent, to show again after a refusal."""

    mapping = Text(strip=False)
    settled = Text(strip=False)
    experiment = Text(strip=False)
    set = Text(strip=False)
    save_as = Text(strip=False)
    offered_name = Text(strip=False)


class _WorkForm(Typed):
    reading = Whole()


class Opening(forms.Form):
    start = Text(strip=False)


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
        given = cleaned(_WorkForm, sent)
        return cls(
            load_mapping(given["mapping"]),
            given["experiment"].strip(),
            parse_constants(given["set"].splitlines()),
            frozenset(given["settled"].split()),
            given["reading"] or 0,
        )
