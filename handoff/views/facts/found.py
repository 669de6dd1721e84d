"""The facts found in the source, as a sentence and as tables. Each count opens those facts."""

from dataclasses import replace
from typing import Any

from handoff.output import display
from handoff.output.charts import courses
from handoff.output.table import AnyCell, Cell, Table, Value, count_cell, label
from handoff.output.tables.groups import MAX_ROWS, rows_left_out
from handoff.queries.facts.measured import KEPT
from handoff.queries.facts.spots import Spot
from handoff.queries.facts.tallies import Found, HopTally, Tally
from handoff.views.common.scope import Scope
from handoff.views.facts.stages import by_level
from scoring.facts.counting import Count

MAX_CHANGES = 10
# What a hop did, as a heading and in a sentence.
HERE: dict[Count, tuple[str, str]] = {
    "dropped": ("dropped here", "dropped"),
    "cut": ("cut here", "cut on the way"),
    "altered": ("changed here", "changed"),
    "invented": ("invented here", "invented"),
}
_HARMS: tuple[Count, ...] = ("dropped", "cut", "altered")


def view(scope: Scope, found: Found, by: str) -> dict[str, Any]:
    parts = found.by_factors([by])
    curves = [
        (group, {hop.name: _kept(scope.within(group.levels), hop) for hop in part.hops})
        for group, part in parts[: scope.row_limit(MAX_ROWS)]
    ]
    shown = by_level(scope, courses.of_facts(scope, found.stored), by, curves, len(parts))
    changes, different = found.changes(scope.row_limit(MAX_CHANGES))
    return shown | {
        "notes": list(filter(None, [found.unevenness, found.repetition])),
        "lead": lead(scope, found),
        "table": _by_hop(scope, found),
        "kinds": _by_kind(scope, found),
        "changes": _changes(scope, changes),
        "different_changes": different * (different > len(changes)),
        "changes_url": list_url(scope, Spot("changed")),
        "compare_url": len(parts) > 1 and scope.url("compare", by=by, score=KEPT),
    }


def lead(scope: Scope, found: Found) -> dict[str, Any]:
    """The share that reaches the end, and the hop that does most harm."""
    end = found.end
    harms = [sum(map(hop.count, _HARMS)) for hop in found.hops]
    worst = found.hops[harms.index(max(harms))]
    mostly = {trait for trait, count in found.traits.items() if count * 2 > found.rows.size}
    source = "first output" if "without input" in mostly else "source"
    things = "facts"
    if "translating" in mostly and found.hops[-1].compared * 2 < found.hops[-1].entries.size:
        things = "comparable facts"
    return {
        "kept": _kept(scope, end),
        "counted": display.share(end.count("kept"), end.count("followed"), end.estimate.mean),
        "base": found.base,
        "base_url": scope.chains_url(facts="followed"),
        "subject": f"the {source}’s {things}",
        "is_solving": "solving" in mostly or found.are_needless,
        "are_needless": found.are_needless,
        "stage": worst.name if any(harms) else None,
        "has_rivals": len(harms) > 1,
        "is_tied": harms.count(max(harms)) > 1,
        "causes": [
            (HERE[name][1], _count(scope, worst, name)) for name in _HARMS if worst.count(name)
        ],
    }


def caveats(scope: Scope, found: Found) -> list[dict[str, Any]]:
    return [
        {
            "text": found.caveat(trait),
            "count": count,
            "is_all": count == found.rows.size,
            "href": scope.chains_url(facts=trait),
        }
        for trait, count in found.traits.items()
        # The page's sentence says that itself.
        if not (trait == "solving" and count == found.rows.size and found.end.count("followed"))
    ]


def list_url(scope: Scope, spot: Spot) -> str:
    return scope.url("facts-chains", show=str(spot))


def _spot(tally: Tally, name: Count) -> Spot:
    if isinstance(tally, HopTally):
        return Spot(name, stage=tally.name)
    return Spot(name, kind=tally.name or None)


def _kept(scope: Scope, tally: Tally) -> Value:
    return courses.kept(tally, list_url(scope, _spot(tally, "followed")))


def _count(scope: Scope, tally: Tally, name: Count) -> Cell:
    return count_cell(tally.count(name), list_url(scope, _spot(tally, name)))


def _invented(found: Found) -> list[Count]:
    return ["invented"] if found.shows_invented else []


def _by_hop(scope: Scope, found: Found) -> Table:
    hops = found.hops[: scope.row_limit(MAX_ROWS)]
    here = [name for name in _HARMS if any(hop.count(name) for hop in hops)] + _invented(found)

    def chains(hop: HopTally) -> Cell:
        cell = count_cell(hop.base, scope.chains_url(facts=str(_spot(hop, "followed"))))
        return replace(cell, note=f"of {hop.entries.size:,}" * (hop.base < hop.entries.size))

    def row(hop: HopTally) -> list[AnyCell]:
        counts: list[Count] = ["changed", "lost", *here]
        means = [
            (hop.words, display.COUNT, hop.entries.size, "written"),
            (hop.overlap, display.SHARE, hop.compared, "compared"),
        ]
        return [
            label(hop.name),
            chains(hop),
            _kept(scope, hop),
            *(_count(scope, hop, name) for name in counts),
            *(
                Value(mean, unit, n, href=scope.chains_url(facts=f"{how} at {hop.name}") * (n > 0))
                for mean, unit, n, how in means
            ),
        ]

    words = f"words (source: {display.number(found.source_words)})"
    headings = [
        "stage",
        "chains",
        "kept",
        "changed",
        "lost",
        *(HERE[n][0] for n in here),
        words,
        "overlap",
    ]
    notes = rows_left_out(scope, len(found.hops))
    return Table(
        "After each hop", headings, list(map(row, hops)), notes=notes, fields={words: "words"}
    )


def _by_kind(scope: Scope, found: Found) -> Table:
    is_cut = any(kind.count("cut") for kind in found.kinds)
    lost: list[Count] = ["dropped", "cut"] if is_cut else ["lost"]
    counts: list[Count] = ["changed", *lost, *_invented(found)]
    rows: list[list[AnyCell]] = [
        [label(kind.name), _kept(scope, kind), *(_count(scope, kind, name) for name in counts)]
        for kind in found.kinds
    ]
    return Table("By kind of fact", ["kind", "kept", *counts], rows)


def _changes(scope: Scope, changes: list[tuple[str, int]]) -> Table | None:
    rows: list[list[AnyCell]] = [
        [label(change, href), count_cell(count, href)]
        for change, count in changes
        for href in [list_url(scope, Spot("changed", change=change))]
    ]
    title = "Commonest changes" if len(rows) > 1 else "Changes"
    return Table(title, ["change", "times"], rows) if rows else None
