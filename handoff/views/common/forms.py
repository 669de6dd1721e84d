"""Input passes through a form before a view uses it. These fields may all be left out."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from django.core.paginator import Page, Paginator

from handoff.errors import BadQuery
from scoring.values import excerpt, storable


class Text(forms.Field):
    """Any text. What a database could not hold is replaced rather than refused."""

    def __init__(self, strip: bool = True) -> None:
        super().__init__(required=False)
        self.strip = strip

    def to_python(self, value: Any) -> str:
        text = storable(str(value or ""))
        return text.strip() if self.strip else text


class Texts(forms.Field):
    """A parameter that may be repeated. Empty ones are dropped."""

    widget = forms.MultipleHiddenInput

    def __init__(self) -> None:
        super().__init__(required=False)

    def to_python(self, value: Any) -> list[str]:
        return [storable(text) for text in value or () if text]


class Choice(Text):
    def __init__(self, choices: Iterable[str]) -> None:
        super().__init__()
        self.choices = list(choices)

    def validate(self, value: str) -> None:
        if value and value not in self.choices:
            choices = ", ".join(self.choices)
            raise forms.ValidationError(f"must be one of {choices}, not “{excerpt(value, 60)}”.")


class Given(forms.Field):
    """Whether the parameter was sent at all, as a button without a value is."""

    def __init__(self) -> None:
        super().__init__(required=False)

    def to_python(self, value: Any) -> bool:
        return value is not None


class Whole(forms.IntegerField):
    def __init__(self, least: int = 0) -> None:
        words = f"must be a whole number, from {least} up."
        messages = {"invalid": words, "min_value": words, "max_value": "is too large."}
        super().__init__(
            required=False, min_value=least, max_value=2**63 - 1, error_messages=messages
        )


def cleaned(form: type[forms.Form], given: Mapping[str, Any]) -> dict[str, Any]:
    """The values of the form's fields. A bad one is a 400 that names it."""
    bound = form(given)
    for name, (message, *_) in bound.errors.items():
        joint = ":" * str(message)[:1].isupper()
        raise BadQuery(f"`{name}`{joint} {message}")
    return bound.cleaned_data


class _Paging(forms.Form):
    page = Whole(least=1)


def page_of(items: Any, size: int, given: Mapping[str, Any]) -> "Page[Any]":
    """A page past the end is the last one, since a list can shrink under an open tab."""
    return Paginator(items, size).get_page(cleaned(_Paging, given)["page"])
