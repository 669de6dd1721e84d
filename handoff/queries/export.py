"""An experiment as `handoff/1`, streamed: its chains as given, and all that was added to them."""

from collections.abc import Iterator
from typing import Any

from handoff.models import Experiment, ScoringRun, Verdict
from handoff.output.writers import ROW_FORMATS, known_format, stream
from handoff.queries import condition, reviews, rows
from handoff.queries.results import Results
from handoff.store import chains, pins, sql, verdicts
from handoff.store.reviews import FIELD
from scoring import model_labels
from scoring.format import FORMAT, parse_chain
from scoring.score import checks_in_force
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
    header |= {name: value for name, value in experiment.details.items() if name != condition.KEY}
    if results.condition_name:
        header[condition.KEY] = results.condition_name
    if checks := experiment.current_run.checks:
        header["checks"] = checks
    # Findings quote figures of chains that a filter may leave out.
    if len(picked) == len(results) and (findings := pins.exported(experiment)):
        header[pins.FIELD] = findings
    lines = _chains(experiment.current_run, results, picked)
    return (_lines if form == "jsonl" else _document)(header, lines), form


def _lines(header: dict[str, Any], lines: Iterator[str]) -> Iterator[str]:
    yield to_json(header) + "\n"
    yield from (f"{line}\n" for line in lines)


def _document(header: dict[str, Any], lines: Iterator[str]) -> Iterator[str]:
    yield to_json(header).removesuffix("}") + ',"chains":['
    for index, line in enumerate(lines):
        yield (",\n" if index else "\n") + line
    yield "\n]}\n"


def _chains(run: ScoringRun, results: Results, picked: Codes) -> Iterator[str]:
    notes = {int(results.pks[row]): found for row, found in reviews.by_row(results, picked).items()}
    is_labelled = results.marks.having(lambda mark: mark.is_model_labelled)
    labelled, overrides = set(results.pks[is_labelled].tolist()), run.overrides
    for pk, chain in chains.stream(sorted(results.pks[picked].tolist()), chains.load_json):
        if pk in labelled and (row := Verdict.objects.filter(run=run, chain=pk).first()):
            record = parse_chain(chain)
            checks, verdict = checks_in_force(record, overrides), verdicts.from_row(row)
            chain[model_labels.FIELD] = model_labels.labels_of(record, checks, verdict, run.judge)
        if pk in notes:
            chain[FIELD] = [review.exported() for review in notes[pk]]
        yield sql.encode(chain)
