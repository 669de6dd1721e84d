"""What the routes' serializers share. Those of replies only feed the OpenAPI description."""

from typing import Any

from rest_framework import serializers as s

from handoff.output.charts.spec import CORRECTED
from handoff.queries.selection import ALSO, OPTIONS

_OPTION_HELP = {
    "facts": "Chains with such a fact, as in `lost`, `cut at B` or `invented money`.",
    "outcome": "`scored` is a pass or a fail.",
    "claimed": "The verdict that the file claims.",
    "disagrees": "Whether the claimed verdict differs from the recomputed one.",
    "check": "Only chains that have this check.",
    "check_outcome": "The outcome of `check`.",
    "has": "Only chains that record this score, or `tokens`, `latency_ms` or `cost`.",
    "has_score": "Only chains that record this score, whatever its name.",
    "tag": "Only chains with this tag, on themselves or on a check.",
    "review": "A reviewer's verdict, or whether it `agrees` with the one on view or `differs`.",
    "labelled": "People against the grader, as in `both pass` or `only people fail on CHECK`.",
    "hosted": "Whether the run was played on this server's live tracks.",
    "upload": "Only chains that this upload added.",
}


class Plain(s.Serializer[Any]):
    pass


def optional_text(help_text: str) -> s.CharField:
    return s.CharField(required=False, allow_blank=True, help_text=help_text)


def texts(help_text: str) -> s.ListField:
    child = s.CharField(allow_blank=True, trim_whitespace=False)
    return s.ListField(child=child, required=False, default=list, help_text=help_text)


def rates_option() -> s.ChoiceField:
    also = "Also what people would have found, judging by their random labels."
    return s.ChoiceField([CORRECTED], required=False, allow_blank=True, help_text=also)


def figure() -> s.FloatField:
    return s.FloatField(allow_null=True)


def tally() -> s.IntegerField:
    return s.IntegerField(allow_null=True)


def name() -> s.CharField:
    return s.CharField(allow_null=True)


class Refusal(Plain):
    detail = s.CharField(required=False)


class Corrected(Plain):
    """The figures are null where `why_not` gives a reason."""

    low = figure()
    high = figure()
    more_labels = s.IntegerField(allow_null=True, help_text="To halve the interval.")
    why_not = name()


class CorrectedRate(Corrected):
    rate = figure()
    labels = s.IntegerField(help_text="Those drawn at random.")
    skipped = s.IntegerField()
    tied = s.IntegerField()


class CorrectedGap(Corrected):
    difference = figure()
    p = figure()
    p_holm = figure()
    labels_a = s.IntegerField()
    labels_b = s.IntegerField()


class FilterQuery(Plain):
    where = texts("NAME=VALUE, repeatable. Values of one factor are alternatives.")

    def get_fields(self) -> dict[str, Any]:
        also = texts("A further filter that must hold too, as a query string. Repeatable.")
        return (
            super().get_fields()
            | {ALSO: also}
            | {
                option: s.ChoiceField(
                    choices, required=False, allow_blank=True, help_text=_OPTION_HELP[option]
                )
                if choices
                else optional_text(_OPTION_HELP[option])
                for option, choices in OPTIONS.items()
            }
        )


MEASURE = (
    "A measure: outcome, a score's name, check.NAME, facts.kept, facts.changed, facts.invented, "
    "tokens, cost or latency_ms."
)
REFUSALS = {400: Refusal, 404: Refusal}


def validated(serializer: type[Plain], data: Any) -> dict[str, Any]:
    checked = serializer(data=data)
    checked.is_valid(raise_exception=True)
    return dict(checked.validated_data)
