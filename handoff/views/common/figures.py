"""From an address's parameters to a figure, which `common/chart.html` draws."""

from collections.abc import Mapping
from typing import Any

from django import forms

from handoff.output.charts.build import build
from handoff.output.charts.figure import Figure
from handoff.output.charts.spec import CORRECTED, MARKS, SCALES, SORTS, Spec
from handoff.queries.subset import Subset
from handoff.views.common.forms import Choice, Text, cleaned


class FigureForm(forms.Form):
    x = Text()
    colour = Text()
    panel = Text()
    score = Text()
    mark = Choice(MARKS)
    sort = Choice(SORTS)
    rates = Choice([CORRECTED])
    scale = Choice(SCALES)
    score_title = Text()
    x_title = Text()
    colour_title = Text()
    panel_title = Text()
    baseline = Text()
    pairs = Text()


def spec_of(query: Mapping[str, Any]) -> Spec:
    return Spec(**cleaned(FigureForm, query))


def figure_of(scope: Subset, query: Mapping[str, Any]) -> Figure:
    """`figure.spec.parameters()` is a query that gives the same figure again."""
    return build(scope, spec_of(query))
