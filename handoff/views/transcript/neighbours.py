"""A transcript's previous and next, within the list that it was opened from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from handoff.views.common.scope import Scope
from handoff.views.transcript.forms import TranscriptForm
from scoring.statistics.units import Codes

# How the reader has set the page up, which stays so from chain to chain.
_VIEW = ("layout", "text", "follow", "strip", "before", "after")


@dataclass(frozen=True)
class Listing:
    """A list of facts has a chain once for each, and names them in `facts`."""

    page: str
    name: str
    state: dict[str, Any]
    rows: Codes
    page_size: int
    facts: NDArray[Any] | None = None
    # Where each row's items begin, in a list that has several for a chain and goes by chains.
    starts: Codes | None = None


def neighbours(scope: Scope, listing: Listing, pk: int) -> dict[str, Any]:
    pks = scope.results.pks[listing.rows]
    found = np.flatnonzero(pks == pk).tolist()
    if not found:
        return {"list_name": listing.name, "list_url": scope.url(listing.page, **listing.state)}
    asked = scope.asked(TranscriptForm)
    facts, view = listing.facts, {name: asked[name] for name in _VIEW}
    at = next((i for i in found if facts is not None and facts[i] == view["follow"]), found[0])

    def beside(index: int) -> str | None:
        if not 0 <= index < len(pks):
            return None
        followed = {} if facts is None else {"follow": facts[index]}
        return scope.url("transcript", int(pks[index]), **listing.state | view | followed)

    item = at if listing.starts is None else int(listing.starts[at])
    return {
        "position": at + 1,
        "listed": len(pks),
        "previous_url": beside(at - 1),
        "next_url": beside(at + 1),
        "list_name": listing.name,
        "list_url": scope.url(listing.page, page=item // listing.page_size + 1, **listing.state),
    }
