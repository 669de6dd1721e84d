"""A mapping's preview laid out for the editor: its table, transcripts and fields."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from handoff.output import display
from handoff.output.table import AnyCell, Cell, Table, Value, count_cell
from handoff.queries.preview import Preview, Scored
from handoff.readers.mapping.edits import with_lists
from handoff.readers.mapping.fields import Fields
from handoff.readers.mapping.language import Mapping
from handoff.views.intake.controls import plain_name
from handoff.views.intake.problems import gathered
from handoff.views.transcript.passages import Mark, difference, marked
from handoff.views.transcript.reasoning import set_apart
from scoring.values import excerpt

_ROWS = 200
_SCORES = 3
_LABEL = 80
_STAGES = 4
_CHECKS = 8
_PROBLEMS = 5
_FIELDS = 200

Row = dict[str, Any]


def laid_out(found: Preview, fields: Fields, mapping: Mapping) -> dict[str, Any]:
    """`mapping` is the reading that `fields` were surveyed under."""
    refused = [problem for problem in found.problems if problem.is_refusal]
    ignored = [problem for problem in found.problems if problem.kind == "ignored"]
    notes = gathered(p for p in found.problems if p.kind == "note")
    lists = [("", fields.record)] + [
        (f"{plain_name(str(stage['each']))} › ", own)
        for stage, own in zip(with_lists(mapping).get("stages") or [], fields.stages, strict=True)
        if own is not fields.record
    ]
    named = {
        prefix + plain_name(field.expression): field
        for prefix, own in lists
        for field in own
        if field.kind != "object"
    }
    called = str(mapping.get("condition_name") or "condition")
    return {
        "preview": found,
        "hints": list(found.hints()),
        "refused": gathered(refused)[:_PROBLEMS],
        "refused_count": len(refused),
        "notes": notes[:_PROBLEMS],
        "ignored": ignored,
        "notes_count": len(notes),
        "table": _table(found, called),
        "called": called,
        "constant": [(name, *levels) for name, levels in found.levels.items() if len(levels) == 1],
        "all_scores": _scores(found),
        "chains": [_transcript(each, ["task", *_varied(found)]) for each in found.first_chains],
        "fields": list(named.items())[:_FIELDS],
        "field_count": len(named),
        "unused": [name for name, field in named.items() if field.unused],
    }


def _table(found: Preview, called: str) -> Table:
    rows = found.rows
    claimed = sum(row["on_claims"] for row in rows) == sum(row["scored"] for row in rows)
    scores, by = list(found.whole["scores"]), _varied(found)
    columns: list[tuple[str, Callable[[Row], AnyCell]]] = [("Runs", _count("chains"))]
    if any(row["scored"] for row in rows):
        columns.append(("Passed (claimed)" if claimed else "Passed", _passed))
        if any(map(_unscored, rows)):
            columns.append(("Unscored", lambda row: count_cell(_unscored(row), kind="warn")))
    if any(row["errors"] for row in rows):
        columns.append(("Errors", _count("errors", "warn")))
    if any(row["disagreements"] is not None for row in rows):
        columns.append(("Disagreements", _count("disagreements", "warn")))
    columns += [(excerpt(name, 40), _mean(name)) for name in scores[:_SCORES]]
    if any(row["tokens"] is not None for row in rows):
        columns.append(("Tokens", _count("tokens")))
    labelled = [
        ([excerpt(row["levels"][name] or "(none)", _LABEL) for name in by], row)
        for row in (rows[:_ROWS] if by else [])
    ]
    labelled.append(
        (["All" if found.is_complete else "The sample", *[""] * len(by[1:])], found.whole)
    )
    cells: list[list[AnyCell]] = [
        [*(Cell(label, kind="label") for label in labels), *(cell(row) for _, cell in columns)]
        for labels, row in labelled
    ]
    notes = []
    if len(rows) > _ROWS:
        notes.append(f"The first {_ROWS} of {len(rows):,} groups are listed.")
    if pooled := [n for n, levels in found.levels.items() if len(levels) > 1 and n not in by]:
        notes.append(
            f"These also vary, but have no column here: {excerpt(', '.join(pooled), 200)}."
        )
    if any(_is_uneven(found, name) for name in scores):
        notes.append(
            "Means here count every run once. After the import every task counts once, and a "
            "mean that this moves is marked “weighted”."
        )
    title = "Preview" if found.is_complete else "Preview, on a sample"
    headings = [called if n == "condition" else n for n in by] or ["Group"]
    return Table(title, [*headings, *(name for name, _ in columns)], cells, len(headings), notes)


def _is_uneven(found: Preview, score: str) -> bool:
    """Whether some tasks have this score in more runs than others."""
    runs = Counter(each.task for each in found.chains if each.task and score in each.verdict.scores)
    return len(set(runs.values())) > 1


def _varied(found: Preview) -> list[str]:
    return [name for name in found.by if len(found.levels[name]) > 1]


def _scores(found: Preview) -> list[tuple[str, AnyCell]]:
    """Every score over all the runs, where the table has no room for them."""
    names = found.whole["scores"]
    return [(name, _mean(name)(found.whole)) for name in names] if len(names) > _SCORES else []


def _count(key: str, kind: str = "") -> Callable[[Row], AnyCell]:
    return lambda row: count_cell(row[key], kind=kind)


def _unscored(row: Row) -> int:
    return int(row["chains"] - row["scored"] - row["errors"])


def _passed(row: Row) -> Cell:
    return Cell(f"{row['passed']:,}/{row['scored']:,}") if row["scored"] else Cell()


def _mean(name: str) -> Callable[[Row], AnyCell]:
    def cell(row: Row) -> AnyCell:
        score = row["scores"].get(name)
        return Value(score["mean"], display.NUMBER, score["n"]) if score else Cell()

    return cell


def _transcript(each: Scored, named: list[str]) -> dict[str, Any]:
    """A long chain shows its first stages and its last."""
    chain, checks = each.chain, each.verdict.checks

    def marks(position: int | None) -> list[Mark]:
        found = [check for check in checks if check.call == position]
        return [Mark(*c.span, c.outcome, f"{c.name}: {c.outcome}") for c in found if c.span]

    stages = chain.stages()
    shown = stages if len(stages) <= _STAGES else [*stages[: _STAGES - 1], stages[-1]]
    return {
        "each": each,
        "labels": [
            (n, v) for n, v in {"task": each.task, **each.factors}.items() if v and n in named
        ],
        "stages": [
            {
                "stage": stage,
                "received": stage.calls[0].input and marked(stage.calls[0].input),
                "wrote": set_apart(stage.speaker.output, marks(stage.last), ""),
                "changed": stage.speaker.handed_on != stage.speaker.output
                and difference(stage.speaker.output, stage.speaker.handed_on),
            }
            for stage in shown
        ],
        "more_stages": len(stages) - len(shown),
        "answer": chain.answer is not None and set_apart(chain.answer, marks(None), ""),
        "checks": checks[:_CHECKS],
        "more_checks": len(checks[_CHECKS:]),
    }
