"""The texts of a chain, each by its place."""

from django.utils.http import urlencode

from scoring.records import Chain

# A call's position (None for the answer), and the name of the field.
Place = tuple[int | None, str]
ANSWER: Place = (None, "answer")


def texts_of(chain: Chain) -> dict[Place, str | None]:
    texts: dict[Place, str | None] = {ANSWER: chain.answer}
    for position, call in enumerate(chain.calls):
        texts |= {(position, name): getattr(call, name) for name in ("input", "output", "handoff")}
        texts |= {(position, f"activity.{i}"): item.text for i, item in enumerate(call.activity)}
    return texts


def text_url(route: str, place: Place) -> str:
    """Empty without a route, as in a report."""
    call = {} if place[0] is None else {"call": str(place[0])}
    return route and f"{route}?{urlencode({**call, 'of': place[1]})}"
