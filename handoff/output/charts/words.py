"""What any figure's title and caption say of its factors and its filter."""

from handoff.output.charts.spec import CHECKS, Spec
from handoff.queries.subset import Subset
from scoring.values import excerpt


def title_of(scope: Subset, quantity: str, along: str, spec: Spec) -> str:
    colour = "check" if spec.colour == CHECKS else spec.colour
    named = (colour, spec.colour_title), (spec.panel, spec.panel_title)
    each = " and ".join(title or scope.results.called(factor) for factor, title in named if factor)
    return f"{quantity} {along}" + f", for each {each}" * bool(each)


def filter_notes(scope: Subset) -> list[str]:
    parts = "; ".join(excerpt(text, 120) for text, _ in scope.selection.parts(scope.results.called))
    return [f"Only chains with {parts}."] if parts else []
