"""A page's table or figure as a file: its address, with `table` or `figure`, and `download`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeVar

from django import forms
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from handoff.output.attachments import saved_as
from handoff.output.charts import files
from handoff.output.charts.figure import Figure
from handoff.output.charts.spec import PICTURES
from handoff.output.table import Table
from handoff.output.writers import FILE_TYPES, TABLE_FORMATS, WRITERS
from handoff.views.common.forms import Choice, Text, cleaned

_MAX_KEY_LENGTH = 120
_PARTIAL = "These results are partial: an import had not finished."
T = TypeVar("T")


class DownloadForm(forms.Form):
    table = Text()
    download = Choice(TABLE_FORMATS)


class FigureDownloadForm(forms.Form):
    figure = Text()
    download = Choice(files.FORMATS)
    columns = Choice("12")


def page_or_file(
    request: HttpRequest,
    template: str,
    context: dict[str, Any],
    name: str,
    status: int = 200,
    is_partial: bool = False,
) -> HttpResponse:
    """The page, whose menu offers each table in its context, or the table that was asked for."""
    tables = _by_key(context) if request.method != "POST" and status == 200 else None
    if tables is not None and "figure" in request.GET:
        return _figure_file(cleaned(FigureDownloadForm, request.GET), context, name, is_partial)
    asked = cleaned(DownloadForm, request.GET)
    if tables is not None and asked["table"] and (form := asked["download"]):
        if (table := tables.get(asked["table"])) is None:
            raise Http404("This page has no such table.")
        if is_partial:
            records = [record | {"partial": True} for record in table.as_records()]
            table = replace(table, notes=[_PARTIAL, *table.notes], records=records)
        return HttpResponse(WRITERS[form](table), headers=saved_as(f"{name} {table.title}", form))
    offered = [(t.title, _links(request, key)) for key, t in (tables or {}).items() if t.rows]
    context = context | {"downloads": [*offered, *context.get("downloads", [])]}
    return render(request, template, context, status=status)


def exports(figure: Figure, page: str) -> list[tuple[str, list[tuple[str, str]]]]:
    """The rows of a figure's own menu. `page` is the address of the page that draws it."""
    path, _, asked = page.partition("?")
    query = QueryDict(asked, mutable=True)
    query["figure"] = figure.key

    def links(formats: tuple[str, ...], more: str = "") -> list[tuple[str, str]]:
        address = f"{path}?{query.urlencode()}{more}"
        return [(FILE_TYPES[form].title, f"{address}&download={form}") for form in formats]

    return [
        ("One column wide", links(PICTURES, "&columns=1")),
        ("Two columns wide", links(PICTURES, "&columns=2")),
        ("Its data and words", links(("csv", "booktabs", "txt"))),
    ]


def _figure_file(
    asked: dict[str, Any], context: dict[str, Any], name: str, is_partial: bool
) -> HttpResponse:
    figure = next((f for f in _found(Figure, context) if f.key == asked["figure"]), None)
    if figure is None:
        raise Http404("This page no longer has that figure.")
    if is_partial:
        figure = replace(figure, warnings=[_PARTIAL, *figure.warnings])
        name += " partial"
    form = asked["download"] or "pdf"
    content = files.written(figure, form, int(asked["columns"] or 0))
    return HttpResponse(content, headers=saved_as(f"{name} {figure.title}", form))


def in_each_format(address: str, parameter: str) -> list[tuple[str, str]]:
    return [(FILE_TYPES[form].title, f"{address}&{parameter}={form}") for form in TABLE_FORMATS]


def _links(request: HttpRequest, key: str) -> list[tuple[str, str]]:
    query = request.GET.copy()
    query["table"] = key
    query.pop("page", None)
    return in_each_format(f"{request.path}?{query.urlencode()}", "download")


def _by_key(context: dict[str, Any]) -> dict[str, Table]:
    """By title, numbered from its second use on the page."""
    seen: Counter[str] = Counter()
    tables = {}
    for table in _found(Table, context):
        key = " ".join((table.name or table.title).split())[:_MAX_KEY_LENGTH].strip()
        seen[key] += 1
        tables[key if seen[key] == 1 else f"{key} ({seen[key]})"] = table
    return tables


def _found(kind: type[T], item: object) -> Iterator[T]:
    if isinstance(item, kind):
        yield item
    elif isinstance(item, Table):
        yield from _found(kind, item.figure)
    elif isinstance(item, dict | list | tuple):
        for each in item.values() if isinstance(item, dict) else item:
            yield from _found(kind, each)
