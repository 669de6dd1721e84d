"""An experiment as one HTML file that works offline. It has no links to the server."""

import base64
import hashlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain as joined
from typing import Any

import numpy as np
from django import forms
from django.conf import settings
from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.http import urlencode
from django.utils.safestring import mark_safe

from handoff import __version__
from handoff.output.charts.spec import CORRECTED
from handoff.output.table import Table
from handoff.output.tables.agreement import with_agreement
from handoff.output.tables.corrected import corrected_differences, corrected_rates
from handoff.queries import history
from handoff.queries.answer import Answer
from handoff.queries.caveats import BROKEN, broken_in_any_mean
from handoff.queries.corrected import correction
from handoff.queries.subset import Subset
from handoff.store import chains, verdicts
from handoff.views.checks import claims
from handoff.views.common.forms import Choice, cleaned
from handoff.views.common.scope import Scope
from handoff.views.compare import differences, effects
from handoff.views.compare.comparing import SETTINGS, Comparing
from handoff.views.experiment import overview
from handoff.views.facts import page as facts
from handoff.views.findings import standing
from handoff.views.labels import notices
from handoff.views.transcript import brief
from scoring.statistics import wording

MAX_TRANSCRIPTS = 300
MAX_DISAGREEMENTS = 500
# What holds megabytes is put in its place afterwards: a template's context outlives the request.
_TRANSCRIPTS, _SCRIPTS = "<!-- transcripts -->", "<!-- scripts -->"
_STYLES = ("base", "tables", "reading", "compare", "facts", "transcript", "report")


class _Extent(forms.Form):
    full = Choice(["yes"])
    rates = Choice([CORRECTED])


def report(subset: Subset, asked: QueryDict) -> Iterator[str]:
    """The findings, if there are any and nothing is `asked` or filtered. Else the full report.

    That follows the settings of the Compare tab.
    """
    from plotly.offline import get_plotlyjs

    chosen = [(name, value) for name in SETTINGS for value in asked.getlist(name) if value]
    scope = Scope(subset.experiment, subset.results, subset.selection, QueryDict(urlencode(chosen)))
    static = settings.ASSETS / "static"
    scripts = [get_plotlyjs(), (static / "js/charts.js").read_text("utf-8")]
    hashes = (base64.b64encode(hashlib.sha256(s.encode()).digest()).decode() for s in scripts)
    styles = "".join((static / f"css/{name}.css").read_text("utf-8") for name in _STYLES)
    context = {
        "offline": True,
        "scope": scope,
        "experiment": scope.experiment,
        "version": __version__,
        "made": timezone.now(),
        "run": next(run for run in history.runs(scope.experiment) if run["on_view"]),
        "has_verdicts": bool(scope.results.marks.names or np.isfinite(scope.results.passed).any()),
        "styles": mark_safe(styles),
        "script_hashes": list(hashes),
    }
    extent = cleaned(_Extent, asked)
    body = {} if chosen or scope.selection or any(extent.values()) else _findings(scope)
    if not body and len(scope.rows):
        body = _body(scope, bool(extent["rates"]))
    page, _, end = render_to_string("report/page.html", context | body).rpartition(_SCRIPTS)
    before, _, after = page.rpartition(_TRANSCRIPTS)
    transcripts = _transcripts(scope, body.get("transcripts", []))
    return joined([before], transcripts, [after], map("<script>{}</script>".format, scripts), [end])


def _findings(scope: Scope) -> dict[str, Any]:
    if not (findings := standing.in_order(scope.experiment)):
        return {}
    exhibits = [finding.exhibit for finding in findings if finding.exhibit]
    return {
        "pinned": findings,
        "methods": {name for exhibit in exhibits for name in exhibit.methods}
        | {table.method for exhibit in exhibits for table in exhibit.all_tables},
        "tests": wording.methods([made for exhibit in exhibits for made in exhibit.comparisons]),
    }


def _body(scope: Scope, is_corrected: bool) -> dict[str, Any]:
    results, rows = scope.results, scope.rows
    comparing = Comparing.beside(scope)
    if len(comparing.results.slugs) > 1:
        # The factor and the score may be another experiment's. Only the comparison takes that in.
        scope = replace(scope, query=QueryDict())
    disputed = claims.disputed(results, rows)
    failing = rows[results.has("outcome", "fail")[rows]]
    # Evenly spaced, since files often run through one model or condition after another.
    spaced = np.linspace(0, len(failing) - 1, min(len(failing), MAX_TRANSCRIPTS)).astype(int)
    shown = _figures(scope, comparing) | facts.for_report(scope)
    used = {"rates": True, "unscored": scope.whole.unscored}
    used |= {name: shown[name] for name in ("effects", "found", "checks")}
    rates, gaps = _corrected(comparing, shown["compared"]) if is_corrected else (None, None)
    used |= {table.method: True for table in (rates, gaps) if table}
    return shown | {
        "onward": [],
        **_said_once(scope, shown["answer"]),
        "corrected": rates,
        "corrected_gaps": gaps,
        "bias": None if rates and rates.method else notices.bias(scope),
        "methods": {name for name, is_used in used.items() if is_used},
        "disputed": len(disputed),
        "disagreements": claims.listed(scope, disputed[:MAX_DISAGREEMENTS].tolist()),
        "failing": len(failing),
        "transcripts": results.pks[failing[spaced]].tolist(),
    }


def _said_once(scope: Scope, found: Answer | None) -> dict[str, Any]:
    """The answer's caveats cover the tables below it, which then leave them out."""
    if not found:
        return {}
    broken = broken_in_any_mean(scope.results, scope.rows, scope.measure)
    caveats = [note for note in found.caveats if not note.startswith(BROKEN)] + broken
    return {"answer": replace(found, caveats=caveats), "said": found.caveats + broken}


def _figures(scope: Scope, comparing: Comparing) -> dict[str, Any]:
    """The overview and the comparisons, with the methods of the tests that they rest on."""
    is_alone = len(comparing.results.slugs) == 1
    summary = overview.summary(scope, comparing.by if is_alone else "")
    found: Answer | None = summary["answer"]
    if comparing.query.keys() & {"baseline", "pairs", "with"}:
        # The overview's answer tests other pairs, so its p would not be the table's.
        found = None
    elif found and found.baseline and not scope.given["by"]:
        against_leader = comparing.settings() | {"by": comparing.by, "baseline": found.baseline}
        comparing = replace(comparing, query=QueryDict(urlencode(against_leader, doseq=True)))
    is_asked = comparing.query.keys() - {"score"} or (found and found.findings)
    compared = differences.table(comparing) if is_asked else {}
    findings = [*compared.get("made", []), *(found.findings if found else [])]
    return summary | {
        **overview.all_tables(scope, summary["factor"]),
        "effects": effects.summary(comparing),
        "answer": found,
        "comparing": comparing,
        "compared": compared,
        "tests": wording.methods([finding.comparison for finding in findings]),
    }


def _corrected(scope: Comparing, compared: dict[str, Any]) -> tuple[Table, Table | None]:
    found = correction(scope, scope.measure, [scope.by])
    pairs = [(each.a, each.b) for each in compared.get("made", [])]
    # Where the page has no such table, this one says why for each pair.
    gaps = compared.get("corrected") or corrected_differences(found.differences(pairs))
    return with_agreement(corrected_rates(scope, found), found), gaps


def _transcripts(scope: Scope, pks: list[int]) -> Iterator[str]:
    run = scope.experiment.current_run
    added = run.overrides
    stored = {row.chain_id: row for row in run.verdicts.filter(chain__in=pks)}
    for pk, chain in chains.stream(sorted(stored), chains.load):
        shown = brief.from_the_start(scope.results, chain, verdicts.from_row(stored[pk]), added)
        yield render_to_string("transcript/brief.html", {"offline": True, "chain": shown})
