"""A short profile of some files with the language's reference, for the user's own assistant."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from handoff.readers.mapping.draft import Draft
from handoff.readers.mapping.draft.answers import listing
from handoff.readers.mapping.draft.shapes import is_keyed, shapes_of
from scoring.values import clean, excerpt, many

_SHAPES = 8
_FIELDS = 60
_CHARACTERS = 4_000

REFERENCE = """\
A mapping is a JSON object. Values are JMESPath expressions, except description, experiment, files,
encoding, fill, across_files, name, stage and a rule object. Fixed text is 'quoted', a number `3`.

Finding runs (each row, line or array item is a record; a file with one object is one record):
- files: globs; "!name" leaves out. encoding: of a table.
- records: a list of expressions, each going down into a list or object; "@" is the value itself.
- header: true for a line that describes those after it. fill: columns whose blanks repeat.
- filter: keeps rows, before grouping. when: keeps runs, after it.
- rerun: values that a crashed row (see error) shares with the later row that replaces it.
- group, order: rows with the same group values are one run. across_files: true spans files.
- tree: a node's children. links: {id, parent} of rows. Each path from root to leaf is a run.
- joins: {NAME: {files, records, key, on}} finds a record of another file.
- readings: a list of mappings, one for each shape of file. They share the keys outside the list.

A run: id, task (the same for runs to be compared), model, condition, condition_name (plain
text: what pages call it), factors {name: expression},
repeat (a seed), error (the run broke), answer, claimed {passed, score}, scores {name: expression},
total_usage {tokens, grader_tokens, latency_ms, cost}, stages, checks.
- A stage: output (required), name or name_from, input, handoff, model, role, tokens_in, tokens_out,
  tokens_total, latency_ms, cost, scores, written_by, error, blame, activity. each makes one call of
  every item of a list or object; when skips; is_input makes the text the next call's input. With
  its own list of stages in place of output, an entry makes several calls of each item.
- A check: name or name_from, rule such as {"type": "contains"} or {"type": "number"},
  expected, claimed, carried, observe, stage or stage_from, each, when.

Functions: path() (folders and file stem), record(), record_keys(), parents(), header(), rows(),
joined('NAME'), key(), index(), position(), previous(), outer(), get(value, key),
find(list, 'field', value), numbered(@, 'hop#'), side_by_side({a: a, b: b}),
unpivot(@, ['plain', 'listed']) (a record for each level in its fields' names), text(parts),
number(value), one_of(value, ['pass']), extract(text, 'pattern'), concat('-', a, b),
if(condition, a, b), multiply(a, b), parse(text)."""


def prompt_for(draft: Draft) -> str:
    """Secrets are masked, and texts are cut short."""
    shapes = shapes_of(draft.profile.documents.values())
    parts = [
        "Write a mapping that reads these result files of an LLM experiment. One run is one task "
        "done by one model under one condition; its stages are the texts that models wrote, in "
        "order. Reply with the mapping's JSON alone.",
        f"## The language\n\n{REFERENCE}",
        "## The files",
    ]
    for documents in shapes[:_SHAPES]:
        paths = listing([document.source.path for document in documents], 6, width=200)
        values = documents[0].values
        outline = "\n".join(_outline(clean(_start_of(values[0]), mask=True), "  "))
        parts.append(
            f"{paths}\nThe first of {many(len(values), 'record')}:\n{outline[:_CHARACTERS]}"
        )
    first_try = json.dumps(draft.best, ensure_ascii=False, indent=1)
    return "\n\n".join([*parts, f"## A first try, which may be wrong\n\n{first_try}\n"])


def _start_of(value: Any, depth: int = 8) -> Any:
    """One item stands for a list, and two for an object whose keys are data."""
    if not isinstance(value, dict | list):
        return value
    if not depth or not value:
        return "…" if value else None
    if isinstance(value, list):
        return {f"[0] of {len(value):,}": _start_of(value[0], depth - 1)}
    shown = 2 if is_keyed(value) else _FIELDS
    start = {key: _start_of(item, depth - 1) for key, item in islice(value.items(), shown)}
    return start | ({"…": listing(list(value)[shown:], 12)} if len(value) > shown else {})


def _outline(value: Any, indent: str) -> Iterator[str]:
    for key, item in value.items() if isinstance(value, dict) else [("value", value)]:
        if isinstance(item, dict):
            yield f"{indent}{excerpt(key)}:"
            yield from _outline(item, indent + "  ")
        else:
            shown = excerpt(item, 200 if key == "…" else 80) if isinstance(item, str) else item
            yield f"{indent}{excerpt(key)}: {json.dumps(shown, ensure_ascii=False)}"
