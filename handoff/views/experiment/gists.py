"""The line under each listed chain: what it wrote last, and what went wrong with its facts."""

from dataclasses import dataclass

from handoff.queries.facts import stored as facts
from handoff.queries.last_words import last_words
from handoff.queries.results import Results
from scoring.statistics.units import Codes
from scoring.values import excerpt

_NAMED = 3
_LONGEST = 24


@dataclass(frozen=True)
class Gist:
    """All but `said` are None for a chain whose facts have not been followed."""

    said: str
    changed: str | None = None
    lost: str | None = None
    invented: str | None = None


def gists(results: Results, rows: Codes) -> dict[int, Gist]:
    """By row. It shows the facts at hand, and starts no work."""
    pks = results.pks[rows].tolist()
    said, missed = last_words(pks), facts.missed(results, rows)
    found = {}
    for row, pk in zip(rows.tolist(), pks, strict=True):
        if pk in said and row in missed:
            own = [fact for fact in missed[row] if not fact.is_invented]
            invented = [_short(fact.fact) for fact in missed[row] if fact.is_invented]
            changed = [f"{_short(f.fact)} → {_short(f.became)}" for f in own if f.became]
            lost = [_short(fact.fact) for fact in own if not fact.became]
            found[row] = Gist(
                said[pk], _listed(changed, 1), _listed(lost, _NAMED), _listed(invented, 2)
            )
        elif pk in said:
            found[row] = Gist(said[pk])
    return found


def _short(text: str) -> str:
    return excerpt(text, _LONGEST)


def _listed(names: list[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")
