"""An experiment as `handoff/1`, streamed: its chains as given, its added checks and its notes."""

from collections.abc import Iterator
from typing import Any

from handoff.models import Experiment
from handoff.output.writers import ROW_FORMATS, known_format, stream
from handoff.queries import reviews, rows
from handoff.queries.results import Results
from handoff.store import chains, sql
from handoff.store.reviews import FIELD
from scoring.format import FORMAT
from scoring.statistics.units import Codes
from scoring.values import to_json


def export(
    experiment: Experiment, results: Results, picked: Codes, kind: str | None, form: str | None
) -> tuple[Iterator[str], str]:
    """The text in parts, and its format. `kind` asks for tidy rows of chains or checks instead."""
    if kind:
        form = known_format(form or "csv", ROW_FORMATS)
        return stream(*rows.tidy(results, picked, kind), form), form
    form = known_format(form or "json", ("json", "jsonl"))
    header: dict[str, Any] = {"format": FORMAT, "experiment": experiment.name}
    header |= experiment.details
    if checks := experiment.current_run.checks:
        header["checks"] = checks
    return (_lines if form == "jsonl" else _document)(header, _chains(results, picked)), form


def _lines(header: dict[str, Any], lines: Iterator[str]) -> Iterator[str]:
    yield to_json(header) + "\n"
    yield from (f"{line}\n" for line in lines)


def _document(header: dict[str, Any], lines: Iterator[str]) -> Iterator[str]:
    yield to_json(header).removesuffix("}") + ',"chains":['
    for index, line in enumerate(lines):
        yield (",\n" if index else "\n") + line
    yield "\n]}\n"


def _chains(results: Results, picked: Codes) -> Iterator[str]:
    notes = {int(results.pks[row]): found for row, found in reviews.by_row(results, picked).items()}
    for pk, chain in chains.stream(sorted(results.pks[picked].tolist()), chains.load_json):
        if pk in notes:
            chain[FIELD] = [review.exported() for review in notes[pk]]
        yield sql.encode(chain)
