"""Two chains of one task, stage against stage, with the differences marked."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

import numpy as np

from handoff import models
from handoff.errors import BadQuery
from handoff.output import display
from handoff.output.table import Cell, Table
from handoff.queries import chains, tasks
from handoff.queries.comparisons import known_level, level_names, short
from handoff.queries.measures import check
from handoff.queries.ranking import ranked
from handoff.store import chains as stored
from handoff.views.common.forms import page_of
from handoff.views.compare.comparing import Comparing
from handoff.views.compare.tasks import failed_checks
from handoff.views.transcript.diffs import one_sided
from handoff.views.transcript.passages import Passage, Segment, marked
from handoff.views.transcript.reasoning import split
from scoring.records import Stage
from scoring.statistics.units import Codes

STAGES_A_PAGE = 12
MAX_CHOICES = 200
MAX_RESULT_ROWS = 100
# Only the start of a longer text is compared; the transcript has the rest.
MAX_COMPARED = 30_000
_OUTCOMES = {"pass": "✓ pass", "fail": "✗ fail"}


@dataclass(frozen=True)
class Texts:
    """One kind of text on both sides. A side that lacks it has None."""

    heading: str
    passages: list[Passage | None]
    same: bool
    is_related: bool


def task(scope: Comparing) -> dict[str, Any]:
    results = scope.results
    task = results.spellings.level("task", scope.given["task"])
    name = known_level(task, "task", level_names(results, scope.rows, "task"))
    rows = scope.rows[results.levels("task").among([name], scope.rows)]
    pair = _chosen(scope, rows)
    pks = [int(results.pks[row]) for row in pair]
    loaded = stored.load(models.Chain.objects.filter(pk__in=pks))
    if not all(pk in loaded for pk in pks):
        raise BadQuery("These chains have just been replaced. Load the page again.")
    left, right = (loaded[pk] for pk in pks)
    sides = [chains.summary(results, row) for row in pair]
    pages = [side["page"] for side in sides]
    aligned = _aligned(left.stages(), right.stages())
    page = page_of(aligned, STAGES_A_PAGE, scope.query)
    answers = [chain.answer and split(chain.answer)[1] for chain in (left, right)]
    offered = np.union1d(rows[:MAX_CHOICES], pair)
    names = _chain_names(scope, offered)
    return {
        "task": name,
        "sides": [
            side | {"parameter": parameter, "error": chain.error, "failed": failed_checks(side)}
            for side, parameter, chain in zip(sides, ("left", "right"), (left, right), strict=True)
        ],
        "choices": [(int(results.pks[row]), text) for row, text in names.items()],
        "table": _results(scope, pair, sides),
        "stages": [_stage_pair(stages, pages) for stages in page.object_list],
        "answer": None if page.has_next() else _texts("Answer", answers, pages),
        "page": page,
    }


def _chosen(scope: Comparing, rows: Codes) -> tuple[int, int]:
    """The chains asked for, or a telling pair of the levels asked for, or of best and worst."""
    results = scope.results
    order = [group.levels[scope.by] for group in ranked(results, rows, scope.by, scope.measure)]
    order = order if len(order) > 1 else level_names(results, rows, scope.by)
    sides = []
    for chain, level, default in (("left", "a", order[0]), ("right", "b", order[-1])):
        asked = rows[results.pks[rows] == scope.given[chain]]
        at_level = rows[results.levels(scope.by).among([scope.given[level] or default], rows)]
        sides.append(next(side for side in (asked, at_level, rows) if side.size))
    return tasks.telling_pair(results, sides[0], sides[1], scope.by, scope.measure)


def _level(scope: Comparing, row: int, factor: str = "") -> str:
    levels = scope.results.levels(factor or scope.by)
    name = levels.name(int(levels.codes[row]))
    return short(scope.results.preferences.label(factor or scope.by, name))


def _chain_names(scope: Comparing, rows: Codes) -> dict[int, str]:
    """Each chain by what tells it from the task's others, and by its outcome."""
    results = scope.results
    design = results.design(rows)
    repeats = np.ptp(results.levels("repeat").codes[rows]) > 0
    names, measure = {}, scope.measure
    for row in rows.tolist():
        parts = [_level(scope, row, name) for name in dict.fromkeys([scope.by, *design[:4]])]
        parts += [f"repeat {_level(scope, row, 'repeat')}"] if repeats else []
        result = _level(scope, row, "outcome")
        if not measure.is_outcome and np.isfinite(value := measure.values[row]):
            result = (
                ("fail", "pass")[int(value)] if measure.is_verdict else measure.unit.write(value)
            )
        names[row] = f"{' · '.join(parts)}: {result}"
    return names


def _results(scope: Comparing, pair: tuple[int, int], sides: list[dict[str, Any]]) -> Table | None:
    """The checks and scores of both chains, those that differ first."""
    headings, rows = [_level(scope, row) for row in pair], []
    for kind in ("checks", "scores"):
        for name in dict.fromkeys(name for side in sides for name in side[kind]):
            values = [side[kind].get(name) for side in sides]
            texts = [
                _OUTCOMES.get(v, v) if isinstance(v, str) else display.number(v) for v in values
            ]
            same = values[0] == values[1]
            cells = [
                Cell(
                    text,
                    href=side["page"],
                    kind="quiet" if same else "clear",
                    values={} if isinstance(value, str) else {"": value},
                    basis=scope.basis(check(scope.results, name), np.array([row]))
                    if kind == "checks"
                    else "",
                )
                for text, side, value, row in zip(texts, sides, values, pair, strict=True)
            ]
            rows.append((same, [Cell(name, kind="label"), *cells]))
    rows.sort(key=lambda row: row[0])
    shown = [cells for _, cells in rows[:MAX_RESULT_ROWS]]
    notes = [f"The first {len(shown)} of {len(rows):,}."] if len(shown) < len(rows) else []
    return Table("Checks and scores", ["name", *headings], shown, notes=notes) if rows else None


def _aligned(left: list[Stage], right: list[Stage]) -> list[tuple[Stage | None, Stage | None]]:
    """Stages of one name face each other. Between those, the others do so in order."""
    labels = [[stage.label for stage in stages] for stages in (left, right)]
    steps = SequenceMatcher(None, labels[0], labels[1], autojunk=False).get_opcodes()
    return [pair for _, i1, i2, j1, j2 in steps for pair in zip_longest(left[i1:i2], right[j1:j2])]


def _stage_pair(stages: tuple[Stage | None, Stage | None], pages: list[str]) -> dict[str, Any]:
    links = [
        f"{page}?call={stage.start}#call-{stage.start}" if stage else ""
        for stage, page in zip(stages, pages, strict=True)
    ]
    received = [stage.calls[0].input if stage else None for stage in stages]
    wrote = [_wrote(stage) if stage else None for stage in stages]
    thought = [_reasoning(stage) if stage else None for stage in stages]
    kinds = {"Received": received, "Reasoning": thought, "Wrote": wrote}
    texts = [_texts(heading, each, links) for heading, each in kinds.items()]
    if any(stage and stage.speaker.handoff is not None for stage in stages):
        handed = [_handed_on(stage) if stage else None for stage in stages]
        texts.append(_texts("Handed on", handed, links))
    return {"sides": list(zip(stages, links, strict=True)), "texts": list(filter(None, texts))}


def _handed_on(stage: Stage) -> str:
    """A recorded handoff stands as it is: the next stage could read any reasoning in it."""
    call = stage.speaker
    return split(call.output)[1] if call.handoff is None else call.handoff


def _reasoning(stage: Stage) -> str | None:
    texts = []
    for call in stage.calls:
        texts += [item.text for item in call.activity if item.kind == "reasoning"]
        texts.append(split(call.output)[0])
    return "\n\n".join(filter(None, texts)) or None


def _wrote(stage: Stage) -> str:
    """The calls' outputs, each with the tools it called."""
    texts = []
    for call in stage.calls:
        tools = (item for item in call.activity if item.kind == "tool_call")
        texts += [
            split(call.output)[1],
            *(f"[{item.name or 'tool'}] {item.text}" for item in tools),
        ]
    return "\n\n".join(filter(None, texts))


def _texts(heading: str, texts: list[str | None], links: list[str]) -> Texts | None:
    before, after = starts = [text and text[:MAX_COMPARED] for text in texts]
    if before is None and after is None:
        return None
    marks = ([], []) if before is None or after is None else one_sided(before, after)
    sides = [marked(s or "", m).segments for s, m in zip(starts, marks or ([], []), strict=True)]
    passages: list[Passage | None] = []
    for text, side, link in zip(texts, sides, links, strict=True):
        rest = len(text or "") - MAX_COMPARED
        end = [Segment(f"{rest:,} more characters are not compared", "gap")] if rest > 0 else []
        passages.append(None if text is None else Passage([*side, *end], link))
    return Texts(heading, passages, texts[0] == texts[1], marks is not None)
