"""`handoff facts`, and the following of facts for any command that turns out to need them."""

from argparse import Namespace
from collections.abc import Callable

from handoff.cli.console import Refused, show
from handoff.cli.progress import run_on_all_cores
from handoff.cli.results import subset
from handoff.errors import Stale
from handoff.jobs.on_demand import with_facts
from handoff.output.tables.stages import of_facts
from handoff.queries.facts.tallies import facts_table


def facts(arguments: Namespace) -> None:
    chains = subset(arguments)
    show(facts_table(chains.results, chains.rows, arguments.by), of_facts, arguments.format)


def again_with_facts(command: Callable[[], int | None]) -> int | None:
    try:
        return with_facts(command, run_on_all_cores)
    except Stale as error:
        raise Refused(str(error)) from None
