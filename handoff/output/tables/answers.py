"""What `handoff table` and `handoff compare` print. Their CSV has the fields of their JSON."""

from dataclasses import replace
from typing import Any

from handoff.output.table import Table
from handoff.output.tables.commands import without_levels
from handoff.output.tables.corrected import corrected_differences, corrected_rates
from handoff.output.tables.differences import differences_table
from handoff.output.tables.groups import terminal_table
from handoff.queries.compared import Compared
from handoff.queries.tables import Grouped

# The heading of a CSV file that has no rows.
_FIELDS = (
    "a",
    "b",
    "test",
    "pairs",
    "a_only",
    "b_only",
    "difference",
    "low",
    "high",
    "p",
    "p_holm",
)


def grouped_table(grouped: Grouped, answer: dict[str, Any]) -> Table:
    scope, found = grouped.chains, grouped.correction
    table, below = terminal_table(scope, grouped), [corrected_rates(scope, found)] if found else []
    return replace(table, records=without_levels(answer["rows"]), below=below)


def compared_table(compared: Compared, answer: dict[str, Any]) -> Table:
    """Its sentences take the place of the last columns, for which a terminal has no room."""
    if not (findings := compared.findings):
        notes = [f"There are not two levels of {compared.by}.", *compared.warnings]
        return Table("Comparisons", list(_FIELDS), [], 2, notes)
    table = differences_table(compared.chains, compared.by, findings)
    end = table.headings.index("Finding")
    sentences = [" ".join([finding.sentence, *finding.caveats]) for finding in findings]
    return replace(
        table,
        headings=table.headings[:end],
        rows=[row[:end] for row in table.rows],
        notes=[*sentences, *table.notes, *compared.warnings],
        records=answer["comparisons"],
        below=list(filter(None, [corrected_differences(compared.corrected)])),
    )
