"""Signs in the data that a mapping misreads it. Each that shows becomes a question."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from handoff.readers.mapping.columns import Column, combinations, is_prose
from handoff.readers.mapping.draft import rivals, texts
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.draft.answers import (
    Question,
    field_in,
    files_in_words,
    levels_of,
    listing,
)
from handoff.readers.mapping.draft.compose import Pool
from handoff.readers.mapping.draft.layouts import are_totals
from handoff.readers.mapping.draft.search import Search
from handoff.readers.mapping.draft.totals import Total
from handoff.readers.mapping.draft.trial import Trial
from scoring.score import score_chain
from scoring.values import excerpt, many, storable


@dataclass(frozen=True)
class Doubt:
    """`question` is the one of the three whose other answers may settle it."""

    question: Question
    text: str
    # True where it only asks which of two close answers is meant.
    is_a_choice: bool = False


def doubts_about(trial: Trial, search: Search, totals: list[Total]) -> Iterator[Doubt]:
    if not trial.count:
        yield Doubt("run", "No run was found in these files. Where are the runs?")
        return
    pool = search.pool_of(trial.shapes)
    signs: dict[Question, list[Iterator[str]]] = {
        "run": [_files(trial, search), _records(trial), _unread_text(trial), _keys(trial)],
        "varied": [_design(trial, pool)],
        "pass": [_verdicts(trial, totals)],
    }
    for question, found in signs.items():
        yield from (Doubt(question, storable(text)) for sign in found for text in sign)


def _files(trial: Trial, search: Search) -> Iterator[str]:
    used = {*trial.documents, *trial.joined}
    wanted = [p for p in search.piles if p.holds_runs and (p.part == "runs" or p.is_unsure)]
    if left := [d.source.name for pile in wanted for d in pile.documents if d not in used]:
        yield f"The runs in {files_in_words(left)} are left out. Should they be imported too?"
    for pile in search.piles:
        added = [d for d in pile.documents if d in trial.joined and d not in trial.documents]
        joined = files_in_words([document.source.name for document in added])
        if joined and pile.part == "runs" and not pile.is_unsure:
            yield (
                f"The records in {joined} only add fields to other runs, but they have results "
                "of their own. Are they another condition?"
            )
    if twice := [document.source.name for document in search.copies if document in trial.documents]:
        yield (
            f"The runs in {files_in_words(twice)} are in another file too. Should they count twice?"
        )


def _records(trial: Trial) -> Iterator[str]:
    chains = trial.chains
    if trial.refusals:
        yield (
            f"Some runs cannot be read, such as {excerpt(trial.refusals[0], 200)}. Leave them out?"
        )
    if all(runs.fields and are_totals(runs.fields) for runs in trial.shapes):
        yield "These records look like averages over many runs. Is each really one run?"
    elif chains and not any(c.calls or c.scores or c.claimed or c.checks for c in chains):
        yield "No text, verdict or score is read from these runs. Where are their results?"
    elif trial.count < 3 and any(_holds_records(chain.extra) for chain in chains):
        yield (
            f"Only {many(trial.count, 'run')} can be read this way, and some lists are unread. "
            "Are the runs in those lists?"
        )


def _holds_records(value: Any, depth: int = 4) -> bool:
    if not depth or not isinstance(value, dict | list):
        return False
    items = list(value.values()) if isinstance(value, dict) else value
    nested = [item for item in items[:50] if isinstance(item, dict)]
    return len(nested) > 4 or any(_holds_records(item, depth - 1) for item in items[:50])


def _unread_text(trial: Trial) -> Iterator[str]:
    """Much prose that differs from run to run, and that no name marks as given."""
    read = sum(len(call.output) for chain in trial.chains for call in chain.calls)
    left: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for chain in trial.chains:
        for extra in (chain.extra, *(call.extra for call in chain.calls[:20])):
            for path, text in _prose_in(extra, ()):
                if not any(text[:200] in call.output for call in chain.calls[:20]):
                    left[path].add(text)
    fields = {c.path: c for runs in trial.shapes[:1] for c in runs.fields}
    evidence = texts.Evidence(trial.task if len(trial.shapes) == 1 else None)
    joins = {
        n for runs in trial.shapes if not runs.joined_to_each for n in runs.layout.get("joins", {})
    }
    sizes = Counter(
        {
            path: sum(map(len, found))
            for path, found in left.items()
            if len(found) > 1 or trial.count == 1
            if texts.name_odds(column := fields.get(path) or Column("", path, [])) >= 0
            if column.name_words != {"answer"} and path[0] not in joins
            if not v.says(column, v.DETAIL_LIST, v.INPUT) or v.named(column, v.OUTPUT)
            if not (column.is_scalar and evidence.is_same_for_task(column))
        }
    )
    if sizes.total() > 0.3 * read:
        names = listing([".".join(path) for path, _ in sizes.most_common(3)])
        yield f"The text in {names} will not be shown as a stage. Did a model write it?"


def _prose_in(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            if key != "header":
                yield from _prose_in(item, (*path, key.removeprefix("source_")))
    elif isinstance(value, list):
        for item in value[:20]:
            yield from _prose_in(item, path)
    elif is_prose(value) and not value.startswith('{"'):
        yield path, value


def _keys(trial: Trial) -> Iterator[str]:
    """A text that is the same for a task under every model is an input or a key."""
    for _, plan, runs in trial.readings:
        task = texts.Evidence(runs.column(plan["task"]) if "task" in plan else None)
        outputs = [
            s["output"].text
            for s in plan.get("stages", [])[-1:]
            if "output" in s and "each" not in s
        ]
        for column in (c for c in runs.fields if c.expression in outputs):
            odds = texts.name_odds(column)
            if odds == texts.KEY_ODDS or (odds < 2 and task.is_same_for_task(column)):
                yield (
                    f"{field_in(column.expression)} looks like the right answer or an input. "
                    "Did a model write it?"
                )


def _design(trial: Trial, pool: Pool) -> Iterator[str]:
    def named(column: Column) -> str:
        return f"{field_in(column.expression or 'path()[-1]')} ({listing(levels_of(column), 3)})"

    if missed := rivals.missed_factors(trial, pool):
        yield f"Runs that differ in {named(missed[0])} count as one group. Did you vary it?"
    elif hidden := rivals.hidden_factors(trial, pool):
        yield (
            f"Many runs have the same task and factors, but differ in {named(hidden[0])}. Are "
            "they repeats?"
        )
    elif not trial.varied and (options := [c for c in pool.design.rivals if len(c.levels) < 13]):
        yield f"No model or condition varies. Is it {named(options[0])}?"
    yield from _partial_files(trial)
    design = pool.design
    others = [*design.rivals, *pool.places, *filter(None, [design.repeat])]
    accounts = [design.varied, [trial.task], *([*design.varied, other] for other in others)]
    for column in trial.varied:
        is_designed = any(map(column.follows_from, accounts))
        if not is_designed or (combinations([column]) * 2 > trial.count > 24):
            yield (
                f"{named(column)} is not spread over the tasks like a setting that you varied. "
                "Is it a result or an id?"
            )


def _partial_files(trial: Trial) -> Iterator[str]:
    """A file with a few of another's tasks may be a pilot or a later step, and no condition."""
    for column in (c for c in trial.varied if "path()" in c.expression):
        tasks: dict[str | None, set[str | None]] = defaultdict(set)
        for level, task in zip(column.labels, trial.task.labels, strict=True):
            tasks[level].add(task)
        least, most = (pick(tasks, key=lambda level: len(tasks[level])) for pick in (min, max))
        if tasks[least] < tasks[most] and len(tasks[least]) * 2 < len(tasks[most]):
            yield (
                f"{excerpt(least or '')} has only {len(tasks[least]):,} of the "
                f"{len(tasks[most]):,} tasks of {excerpt(most or '')}. Is it really a condition?"
            )


def _verdicts(trial: Trial, totals: list[Total]) -> Iterator[str]:
    rates = [total for total in totals if total.is_pass_rate] or totals
    if trial.is_whole and rates and sum(total.matches for total in rates) * 3 < len(rates):
        first = next(total for total in rates if not total.matches)
        yield (
            f"{first.file} gives {first.place} as {first.stored:g}, but these runs give "
            f"{first.found:.4g}. Are they all the runs, and is this the verdict that was counted?"
        )
    claims = {claim for claim in trial.claims if claim is not None}
    stored = trial.column("claimed", "passed").expression
    if len(claims) == 1 and trial.count > 7 and not v.has(stored, v.VERDICT) and not rates:
        yield (
            f"{field_in(stored)} is the same in every run. Does it only say that the run finished?"
        )
    overturned = sum(bool(score_chain(chain).disagrees) for chain in trial.chains)
    if overturned * 4 > len(trial.chains) and trial.overturned:
        yield (
            f"The checks disagree with {many(trial.overturned, 'stored verdict')}. Is the rule the "
            "right one?"
        )
