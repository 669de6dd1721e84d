"""The Claims tab: the verdicts that the files stored, against those that were recomputed."""

import numpy as np
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe

from handoff.output.table import Cell, Table, count_cell
from handoff.queries import chains
from handoff.queries.results import Results
from handoff.views.common.scope import Scope
from handoff.views.experiment.chains import chain_cells, own_factors
from scoring.statistics.units import Codes

MAX_REASONS = 4
_WORDS = {True: "pass", False: "fail", None: "no claim"}


@require_safe
def claims(request: HttpRequest, slug: str) -> HttpResponse:
    scope = Scope.of(request, slug)
    page = scope.paged(disputed(scope.results, scope.rows).tolist())
    audited, disagreeing = scope.whole.audited, scope.whole.disagreements or 0
    context = {
        "audited": audited,
        "disagreeing": disagreeing,
        "only_checks": page.paginator.count - disagreeing,
        "unaudited": (scope.whole.claims.n if scope.whole.claims else 0) - audited,
        "crossed": _crossed(scope),
        "table": listed(scope, list(page)),
        "page": page,
    }
    return scope.render(request, "checks/claims.html", context)


def disputed(results: Results, rows: Codes) -> Codes:
    """The chains whose claimed verdict disagrees, then those where only a check's claim does."""
    disagreeing = results.numbers("disagrees")[rows] == 1
    in_part = results.marks.having(lambda mark: mark.disagrees)[rows]
    return np.concatenate([rows[disagreeing], rows[in_part & ~disagreeing]])


def listed(scope: Scope, rows: list[int]) -> Table:
    results, factors = scope.results, own_factors(scope.results)
    evidence = chains.evidence(results, rows)
    cells = []
    for row in rows:
        chain, marks = chains.summary(results, row), results.marks.at(row)
        # Where the file claims nothing for its checks, the failing ones explain a false pass.
        names = [name for name, mark in marks.items() if mark.disagrees]
        deciding = [name for name, mark in marks.items() if not mark.observe]
        names = names or [name for name in deciding if marks[name].outcome == chain["outcome"]]
        details = evidence.get(row, {})
        why = [f"{n} {marks[n].outcome}: {details.get(n, '')}" for n in names[:MAX_REASONS]]
        why += [f"and {len(names) - MAX_REASONS} more"] * (len(names) > MAX_REASONS)
        basis = "" if chain["basis"] == "recomputed" else chain["basis"] or ""
        cells.append(
            [
                *chain_cells(scope, row, factors),
                Cell(_WORDS[chain["claimed"]], kind="text"),
                Cell(chain["outcome"], basis, kind="text" + " warn" * bool(chain["disagrees"])),
                Cell("\n".join(why), kind="text note"),
            ]
        )
    headings = ["Chain", *factors, "Claimed", "Rescored", "Why"]
    table = Table("Disagreements", headings, cells, len(headings), main="Rescored")
    return table.calling(scope.results.called)


def _crossed(scope: Scope) -> Table:
    def cell(claimed: str, outcome: str) -> Cell:
        options = {"claimed": claimed, "disagrees": "no" if claimed == outcome else "yes"}
        rows = scope.selection.narrowed(None, **options).rows(scope.results)
        href = scope.chains_url(None, **options)
        return count_cell(len(rows), href, "" if claimed == outcome else "warn")

    verdicts = ("pass", "fail")
    rows = [
        [Cell(f"Claimed {claimed}", kind="label"), *(cell(claimed, found) for found in verdicts)]
        for claimed in verdicts
    ]
    audited = scope.rows[np.isfinite(scope.results.numbers("disagrees")[scope.rows])]
    headings = ["Chains", "Rescored pass", "Rescored fail"]
    return Table("Claimed against rescored", headings, rows, basis=scope.basis(rows=audited))


urlpatterns = [path("experiments/<str:slug>/claims/", claims, name="claims")]
