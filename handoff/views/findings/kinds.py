"""What can be pinned. Each kind draws its page's exhibit from a query, or raises BadQuery."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.http import urlencode

from handoff.errors import BadQuery, Unfollowed
from handoff.models import Chain, Experiment, Pin
from handoff.output import display
from handoff.output.tables.groups import basis_notes, value_on
from handoff.queries.comparisons import ALL_PAIRS, Finding, named_caveats
from handoff.queries.results import is_derived, load
from handoff.queries.selection import Selection
from handoff.store import anchors, chains, pins, verdicts
from handoff.views.common.figures import figure_of
from handoff.views.common.forms import Whole, cleaned
from handoff.views.common.scope import Scope
from handoff.views.compare import differences, effects, fate, ranking, reliability, tasks
from handoff.views.compare.comparing import Comparing
from handoff.views.experiment import overview
from handoff.views.facts import page as facts
from handoff.views.findings.exhibit import Exhibit, Written, written
from handoff.views.labels import notices
from handoff.views.transcript import brief
from scoring.values import as_name, to_json
from scoring.verdicts import Verdict

# What a transcript's address says about the chain, rather than about the list that led to it.
_READING = ("follow", "phrase", "way", "before", "after", "call", "layout", "text", "strip")


class _Which(forms.Form):
    chain = Whole()


def on_page(experiment: Experiment, kind: str, query: QueryDict) -> Exhibit:
    if kind == "transcript":
        chain = experiment.chains.filter(pk=cleaned(_Which, query)["chain"]).first()
        return _transcript(experiment, chain, query)
    # Drawn again from its state, just as the pin will be.
    return _drawn(experiment, kind, QueryDict(_drawn(experiment, kind, query).state))


def of_pin(pin: Pin) -> Exhibit:
    if pin.kind == "transcript":
        return _transcript(pin.experiment, anchors.chain_of(pin), QueryDict(pin.state))
    return _drawn(pin.experiment, pin.kind, QueryDict(pin.state))


def _drawn(experiment: Experiment, kind: str, query: QueryDict) -> Exhibit:
    if kind not in KINDS:
        raise BadQuery(f"This version cannot show a finding of the kind “{kind}”.")
    scope = Comparing.asking(experiment, query)
    exhibit = KINDS[kind](scope)
    if not (kind == "facts" or exhibit.corrected or (exhibit.is_figure and query.get("rates"))):
        exhibit.bias = notices.bias(scope, kind)
    return exhibit


def _answer(scope: Comparing) -> Exhibit:
    shown = overview.summary(_filled(scope), scope.given["by"])
    factor, found = scope.given["by"] or shown["factor"], shown["answer"]
    table = overview.one_table(scope, factor, shown.get("chart"))
    title = scope.measure.title + f" by {scope.results.called(factor)}" * bool(factor)
    return replace(
        _exhibit(scope, title, "experiment", by=factor),
        summary=f"{found.headline} {found.detail}" if found else "",
        corrected=shown["corrected"],
        corrected_sentence=shown["corrected_sentence"],
        caveats=[*(found.caveats if found else []), *basis_notes(scope, scope.measure)],
        chart=shown.get("chart"),
        tables=[table],
        comparisons=[finding.comparison for finding in found.findings] if found else [],
        other_figures=_headline_figures(scope, found.findings if found else []),
    )


def _headline_figures(scope: Scope, findings: list[Finding]) -> list[Written]:
    whole = value_on(scope, scope.whole, scope.measure)
    figures = [written("whole", f"All chains · {scope.measure.title}", whole)]
    if findings:
        clear = sum(finding.is_clear for finding in findings)
        figures.append(["clear", "Clear differences", f"{clear:,} of {len(findings):,}"])
    return figures


def _table(scope: Comparing) -> Exhibit:
    shown = overview.grouped(_filled(scope))
    state = {"by": shown["by"], "layout": shown["layout"]}
    return replace(
        _exhibit(scope, shown["table"].title, "table", **state),
        tables=[shown["table"]],
        corrected=shown["corrected"],
        uncorrected=shown["uncorrected"],
    )


def _comparison(scope: Comparing) -> Exhibit:
    if not (shown := differences.table(_filled(scope))):
        raise BadQuery(f"There are not two levels of {scope.results.called(scope.by)} to compare.")
    baseline = scope.baseline or ("" if scope.typed_pairs() else ALL_PAIRS)
    state = scope.settings() | {"by": scope.by, "baseline": baseline, "score": scope.measure.name}
    title = f"{scope.measure.title}: differences by {scope.results.called(scope.by)}"
    return replace(
        _exhibit(scope, title, "compare", "differences", **state),
        summary=shown["sentence"] if len(shown["made"]) == 1 and not shown["corrected"] else "",
        corrected=shown["corrected"],
        corrected_sentence=shown["corrected_sentence"],
        grader_sentence=shown["sentence"] if shown["corrected"] else "",
        chart=shown["chart"],
        tables=[shown["table"]],
        caveats=list(named_caveats(scope.results, scope.by, shown["made"]).values()),
        comparisons=[finding.comparison for finding in shown["made"]],
    )


def _effects(scope: Comparing) -> Exhibit:
    state = {"with": scope.given["with"], "score": _filled(scope).measure.name}
    # Its links would else carry the settings of the comparison below it.
    scope = replace(scope, query=QueryDict(urlencode(state, doseq=True)))
    if not (shown := effects.summary(scope)):
        raise BadQuery("Fewer than two factors vary among these chains.")
    exhibit = _exhibit(scope, f"{scope.measure.title}: which factors matter", "compare", **state)
    exhibit.methods.add("effects")
    return replace(
        exhibit, summary=shown["sentence"], chart=shown["chart"], tables=[shown["table"]]
    )


def _part(name: str, view: Callable[[Comparing], dict[str, Any]], scope: Comparing) -> Exhibit:
    """One of Compare's pages of tables, at the page that was on view."""
    shown = view(_filled(scope))
    tables = [table for table in shown.get("tables", [shown.get("table")]) if table and table.rows]
    if not tables:
        raise BadQuery("These chains leave that table empty.")
    state = {key: scope.query.get(key) for key in ("page", "levels")} | {"by": scope.by}
    state |= {"with": scope.given["with"], **{key: shown.get(key) for key in ("baseline", "field")}}
    exhibit = _exhibit(scope, shown.get("title") or tables[0].title, "compare", name, **state)
    return replace(exhibit, chart=shown.get("chart"), tables=tables, caveats=shown.get("notes", []))


def _figure(scope: Comparing) -> Exhibit:
    figure = figure_of(_filled(scope), scope.query)
    if not figure or not figure.spec:
        raise BadQuery("None of these chains has a result to draw.")
    state = figure.spec.parameters() | {"with": scope.given["with"]}
    exhibit = _exhibit(scope, figure.title, "compare", "charts", **state)
    # Its caption states its method.
    return replace(exhibit, chart=figure, tables=[figure.table], is_figure=True, methods=set())


def _facts(scope: Comparing) -> Exhibit:
    shown = facts.for_report(_filled(scope))
    if "unfollowed" in shown:
        raise Unfollowed([scope.experiment.pk])
    found, carried, asked = shown["found"], shown["carried"], scope.query.get("fact", "")
    if asked and asked not in (facts.ALL_CHECKS, *shown["check_names"]):
        raise BadQuery(f"These chains have no carried check “{asked}”.")
    if not (lead := found or carried):
        raise BadQuery("These chains have no fact to follow.")
    state = {"by": shown["by"], "fact": asked or facts.ALL_CHECKS * bool(carried), "score": ""}
    tables = [lead["table"] if found else shown["checks"], lead["by_level"]]
    return replace(
        _exhibit(scope, lead["title"], "facts", **state),
        caveats=[
            *(f"In {each['count']:,} chains {each['text']}." for each in shown.get("caveats", [])),
            *lead.get("notes", []),
        ],
        chart=lead["chart"],
        tables=list(filter(None, tables)),
        methods={"found" if found else "checks"},
    )


KINDS: dict[str, Callable[[Comparing], Exhibit]] = {
    "answer": _answer,
    "table": _table,
    "comparison": _comparison,
    "effects": _effects,
    "figure": _figure,
    "facts": _facts,
    "ranking": partial(_part, "ranking", ranking.ranking),
    "reliability": partial(_part, "reliability", reliability.reliability),
    "tasks": partial(_part, "tasks", tasks.task_grid),
    "fate": partial(_part, "fate", fate.table),
}


def _filled(scope: Comparing) -> Comparing:
    if not len(scope.rows):
        raise BadQuery("No chain matches its filter." if scope.selection else "There is no chain.")
    return scope


def _exhibit(scope: Scope, title: str, page: str, /, *part: str, **state: Any) -> Exhibit:
    if "score" not in state:
        state["score"] = scope.measure.name
    href = scope.url(page, *part, **state)
    filters = [text for text, _ in scope.selection.parts(scope.results.called)]
    filters += [f"with {slug}" for slug in scope.results.slugs[1:]]
    methods = {"rates", "unscored"} if scope.whole.unscored else {"rates"}
    return Exhibit(title, href.partition("?")[2], href, filters, methods=methods)


def _transcript(experiment: Experiment, row: Chain | None, query: QueryDict) -> Exhibit:
    stored = row and experiment.current_run.verdicts.filter(chain=row).first()
    if not row or not stored:
        raise BadQuery("Its chain is no longer in this experiment.")
    results = load(experiment)
    scope = Scope(experiment, results, Selection(), query)
    # The filter only says which chains come before and after it, so the pin outlasts it.
    with suppress(BadQuery):
        filtered = replace(scope, selection=Selection.from_query(results, query))
        scope = filtered if len(filtered.rows) else scope
    chain = chains.load(experiment.chains.filter(pk=row.pk))[row.pk]
    verdict = verdicts.from_row(stored)
    shown = brief.as_on_view(scope, chain, verdict, query)
    reading = {name: query.get(name) for name in _READING}
    href = scope.url("transcript", row.pk, score="", **reading)
    texts = [chain.answer, *([call.input, call.output, call.handoff] for call in chain.calls)]
    digest = hashlib.sha256(to_json(texts).encode()).hexdigest()[:6]
    # As stored, since a display name is no part of the data.
    levels = [as_name(level) for name, level in chain.all_factors().items() if not is_derived(name)]
    outcome, *checks = _verdict_figures(verdict)
    figures = [
        outcome,
        ["labels", "Labels", " · ".join(filter(None, levels)) or display.DASH],
        ["text", "Text", f"{len(chain.calls):,} calls, version {digest}"],
        *checks,
    ]
    title, anchor = f"Transcript: {shown['name']}", pins.anchor_of(row)
    state = href.partition("?")[2]
    return Exhibit(title, state, href, transcript=shown, other_figures=figures, anchor=anchor)


def _verdict_figures(verdict: Verdict) -> list[Written]:
    return [
        ["outcome", "Outcome", verdict.outcome],
        *([f"check {c.name}", f"Check {c.name}", c.outcome] for c in verdict.checks),
        *([f"score {name}", name, display.number(value)] for name, value in verdict.scores.items()),
    ]
