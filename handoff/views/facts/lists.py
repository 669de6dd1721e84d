"""What the lists behind the Facts tab's numbers share."""

from collections.abc import Callable, Iterator
from typing import Any

from handoff.queries import chains
from handoff.store import chains as stored_chains
from handoff.views.common.scope import Scope
from scoring.records import Chain

PAGE_SIZE = 25
MAX_FACTORS = 4
Item = dict[str, Any]


def listed(
    scope: Scope, rows: list[int], quoted: Callable[[int, Chain, list[int]], Iterator[Item]]
) -> list[Item]:
    """An item for each row. `quoted` reads a chain once, for all its places in the list."""
    results = scope.results
    factors = results.design(scope.rows)[:MAX_FACTORS]
    summaries = [chains.summary(results, row) for row in rows]
    places: dict[int, list[int]] = {}
    for at, summary in enumerate(summaries):
        summary["levels"] = list(filter(None, chains.labels(results, summary["factors"], factors)))
        places.setdefault(summary["number"], []).append(at)
    items = {
        at: summaries[at] | item
        for pk, chain in stored_chains.stream(list(places), stored_chains.load)
        for at, item in zip(places[pk], quoted(pk, chain, places[pk]), strict=True)
    }
    return [items[at] for at in sorted(items)]
