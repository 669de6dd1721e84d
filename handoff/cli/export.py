"""Commands that take an experiment away."""

import sys
from argparse import Namespace

from django.http import QueryDict
from django.utils.http import urlencode

from handoff.cli.console import Refused, say
from handoff.cli.lookup import find_experiment
from handoff.cli.results import selected
from handoff.queries import export as exporting
from handoff.queries.results import load
from handoff.queries.selection import Selection


def export(arguments: Namespace) -> None:
    experiment = find_experiment(arguments.slug)
    parts, _ = exporting.export(experiment, *selected(arguments), arguments.rows, arguments.format)
    sys.stdout.writelines(parts)


def report(arguments: Namespace) -> None:
    from handoff.views.common.scope import Scope
    from handoff.views.report.page import report as as_html

    experiment = find_experiment(arguments.slug)
    results = load(experiment)
    chosen = {name: getattr(arguments, name) or "" for name in ("by", "pairs", "score", "baseline")}
    query = QueryDict(urlencode(chosen, doseq=True))
    scope = Scope(experiment, results, Selection.parse(results, arguments.where), query)
    parts = as_html(scope)
    try:
        with arguments.output.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(parts)
    except OSError as error:
        raise Refused(f"{arguments.output} cannot be written: {error.strerror}") from None
    say(f"{arguments.output}: a report of {len(scope.rows):,} chains.")
