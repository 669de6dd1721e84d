"""Commands that take an experiment away."""

import sys
from argparse import Namespace

from django.http import QueryDict
from django.utils.http import urlencode

from handoff.cli.console import Refused, say
from handoff.cli.results import subset
from handoff.queries import export as exporting
from handoff.store import pins
from scoring.values import many


def export(arguments: Namespace) -> None:
    chains = subset(arguments)
    given = chains.experiment, chains.results, chains.rows
    sys.stdout.writelines(exporting.export(*given, arguments.rows, arguments.format)[0])


def report(arguments: Namespace) -> None:
    # The report is a page, so this one command draws on the views.
    from handoff.views.report import document

    chains = subset(arguments)
    names = "by", "pairs", "score", "baseline", "rates"
    chosen = {name: getattr(arguments, name) or "" for name in names}
    chosen["full"] = "yes" * arguments.full
    parts = document.report(chains, QueryDict(urlencode(chosen, doseq=True)))
    try:
        with arguments.output.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(parts)
    except OSError as error:
        raise Refused(f"{arguments.output} cannot be written: {error.strerror}") from None
    pinned = (
        0 if chains.selection or any(chosen.values()) else pins.on_view(chains.experiment).count()
    )
    subject = many(pinned, "finding") if pinned else many(len(chains.rows), "chain")
    say(f"{arguments.output}: a report of {subject}.")
