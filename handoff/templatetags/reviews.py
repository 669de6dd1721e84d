from typing import Any

from django import template

from handoff.models.reviews import LOCAL_REVIEWER
from handoff.views.labels import reviews

register = template.Library()


@register.inclusion_tag("labels/forms.html", takes_context=True)
def review_panel(context: template.Context, chain_id: int) -> dict[str, Any]:
    scope = context["scope"]
    if scope.results.row_of(chain_id) is None:
        # Scored since the page began.
        return {}
    author = context.get("account") or LOCAL_REVIEWER
    return reviews.panel(scope.experiment, scope.results, chain_id, author) | {
        "can_edit": context.get("can_edit")
    }
