"""The versions of the stages' instructions. Compare fetches this part once it is on view."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe

from handoff.queries import prompts
from handoff.queries.comparisons import short
from handoff.views.compare.comparing import Comparing
from handoff.views.transcript.diffs import Diff, by_sentence
from scoring.prompts import GAP

MAX_CHANGES = 8
MAX_MIXTURES = 4
MAX_NAMED = 4


@dataclass(frozen=True)
class Pair:
    old_name: str
    new_name: str
    diff: Diff


@require_safe
def versions(request: HttpRequest, slug: str) -> HttpResponse:
    scope = Comparing.of(request, slug)
    rows = scope.rows
    changes, read = prompts.changes(scope.results, rows, scope.by) if len(rows) else ([], 0)
    changes.sort(key=lambda change: not change.mixtures)
    shown = changes[:MAX_CHANGES]
    # One wording has one number, whichever stages it was given to.
    texts = dict.fromkeys(each.text for change in shown for each in change.versions)
    numbers = {text: number for number, text in enumerate(texts, 1)}
    compared = dict.fromkeys(
        (change.versions[0].text, each.text) for change in shown for each in change.versions[1:]
    )
    mixtures = _by_stages(
        (change.stages, _mixture(change, each, numbers))
        for change in changes
        for each in change.mixtures
    )
    uses = [(change, each) for change in shown for each in change.versions]
    uses.sort(key=lambda use: numbers[use[1].text])
    context = {
        "uses": _by_stages((c.stages, _use(scope, c, each, numbers)) for c, each in uses),
        "pairs": [
            Pair(_name(old, numbers), _name(new, numbers), by_sentence(old, new))
            for old, new in compared
        ],
        "mixtures": mixtures[:MAX_MIXTURES],
        "more_mixtures": len(mixtures[MAX_MIXTURES:]),
        "more_changes": len(changes) - len(shown),
        "read": read,
        "chains": len(rows),
        "has_gaps": any(GAP in text for text in texts),
    }
    return scope.render(request, "compare/prompts.html", context)


def _name(text: str, numbers: dict[str, int]) -> str:
    return f"Version {numbers[text]}" + ("" if text else ": no instructions found")


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - MAX_NAMED:,} more" if len(names) > MAX_NAMED else ""
    return ", ".join(map(short, names[:MAX_NAMED])) + more


def _by_stages(items: Iterable[tuple[list[str], dict[str, Any]]]) -> list[dict[str, Any]]:
    """What is the same at several stages is said once."""
    merged: dict[str, tuple[list[str], dict[str, Any]]] = {}
    for stages, item in items:
        merged.setdefault(repr(item), ([], item))[0].extend(stages)
    return [item | {"stages": _listed(stages)} for stages, item in merged.values()]


def _use(
    scope: Comparing, change: prompts.Change, used: prompts.Used, numbers: dict[str, int]
) -> dict[str, Any]:
    return {
        "number": numbers[used.text],
        "levels": _listed(list(used.levels)),
        "uploads": sorted(used.uploads)[:MAX_NAMED] if change.mixtures else [],
        "example": scope.transcript_url(min(used.rows)),
    }


def _mixture(
    change: prompts.Change, mixture: prompts.Mixture, numbers: dict[str, int]
) -> dict[str, Any]:
    counts = [(numbers.get(change.versions[i].text), n) for i, n in sorted(mixture.counts.items())]
    return {
        "setting": ", ".join(f"{name} {short(level)}" for name, level in mixture.levels.items()),
        "versions": len(counts),
        "counts": ", ".join(f"{n:,} with version {number}" for number, n in counts if number),
    }


urlpatterns = [path("experiments/<str:slug>/prompts/", versions, name="prompts")]
