"""A mapping's answers to the three questions, in the user's terms and with its counts."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Literal

from handoff.readers.mapping.columns import Column
from handoff.readers.mapping.draft import rules
from handoff.readers.mapping.draft.trial import SCORED, Trial
from handoff.readers.mapping.language import Mapping, several
from scoring.values import as_text, clean, excerpt, many

Question = Literal["run", "varied", "pass"]
QUESTIONS: dict[Question, str] = {
    "run": "What is one run?",
    "varied": "What varied?",
    "pass": "What counts as a pass?",
}
_NONE_SCORED, _WITHOUT = "no run is scored", "; leaves out "


@dataclass(frozen=True)
class Answer:
    """`says` is the answer, `counts` what it gives, and `example` a real value from the files."""

    says: str
    counts: str
    example: str
    mapping: Mapping

    def __str__(self) -> str:
        return f"{self.says[:1].lower()}{self.says[1:]} ({self.counts})"

    def beside(self, other: "Answer") -> str:
        """In a question between the two, less the files that both go without."""
        own, theirs = (each.counts.partition(_WITHOUT) for each in (self, other))
        return str(replace(self, counts=own[0]) if own[2] == theirs[2] else self)


def answer_to(question: Question, trial: Trial) -> Answer:
    if not trial.count:
        return Answer("Nothing is read", "0 runs", "", trial.mapping)
    says, counts, example = {"run": _run, "varied": _varied, "pass": _pass}[question](trial)
    return Answer(says, counts, excerpt(clean(example, mask=True), 160), trial.mapping)


def field_in(expression: str) -> str:
    """What the user calls the thing that an expression reads."""
    if "path()" in expression:
        place = "file name" if "path()[-1]" in expression else "folder"
        return f"part of the {place}" if expression.startswith("extract(") else f"the {place}"
    if expression.startswith("'"):
        return "the list"
    if "record_keys()" in expression or "key()" in expression:
        return "the key"
    inner = re.sub(r"^(not_null|one_of|number|text)\((.+?)(, .*)?\)$", r"\2", expression)
    plain = re.sub(r"(parents\(\)\[\d+\]|header\(\)|record\(\)|joined\(.*?\))\.", "", inner)
    return "“" + excerpt(plain.replace('"', ""), 50) + "”"


def listing(names: list[str], most: int = 4, width: int = 48) -> str:
    names = list(dict.fromkeys(names))
    shown = [
        n if len(n) < width else excerpt(n, width // 2) + n[-width // 2 :] for n in names[:most]
    ]
    return ", ".join(shown) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def files_in_words(names: list[str]) -> str:
    """Several long names go by how they end, or else by the first."""
    names = list(dict.fromkeys(names))
    if len(names) < 2 or (len(names) < 4 and sum(map(len, names)) < 60):
        return listing(names)
    endings = {re.split("[-_ ]", name)[-1] for name in names}
    if len(endings) == 1:
        return f"the {len(names):,} files that end in {listing([*endings])}"
    return f"{listing(names[:1])} and {many(len(names) - 1, 'other file')}"


def _run(trial: Trial) -> tuple[str, str, str]:
    each = (_unit(keys, runs.documents[0].was_table, trial) for keys, _, runs in trial.readings)
    units = list(dict.fromkeys(each))
    files = len(trial.file.levels)
    sizes = sorted({len(chain.stages()) for chain in trial.chains}) or [0]
    span = f"{sizes[0]} to {sizes[-1]} stages" if len(sizes) > 1 else many(sizes[0], "stage")
    counts = f"{many(trial.count, 'run')} {f'of {span}' if sizes[-1] else 'with no text'}"
    counts += f", in {many(files, _part(trial))}" if files > 1 else ""
    if trial.left_out:
        counts += _WITHOUT + files_in_words([document.source.name for document in trial.left_out])
    calls = (call for chain in trial.chains for call in chain.calls[::-1])
    texts = (call.output for call in calls if call.output and call.written_by != "grader")
    says = ", or ".join(units[:3])
    if joined := [document.source.name for document in trial.joined]:
        says += f", plus its match in {files_in_words(joined)}"
    return says[0].upper() + says[1:], counts + _sampled(trial), next(texts, "")


def _part(trial: Trial) -> str:
    """A workbook's sheets are read as files in a folder of its name."""
    folders = (PurePosixPath(document.source.path).parent for document in trial.documents)
    return "sheet" if all(each.suffix.lower() in (".xlsx", ".xlsm") for each in folders) else "file"


def _unit(reading: Mapping, is_table: bool, trial: Trial) -> str:
    def listed(key: str) -> list[str]:
        return [str(item) for item in several(reading.get(key)) if item]

    if reading.get("tree") or reading.get("links"):
        return "a path from the root of a tree to a leaf"
    if group := listed("group"):
        return f"the rows that share {' and '.join(map(field_in, group))}"
    if not (steps := listed("records")):
        is_one_a_file = trial.count == len(trial.file.levels)
        return "a row" if is_table else "a file" if is_one_a_file else "a record"
    if steps[-1].startswith("unpivot("):
        levels = re.findall("'(.*?)'", steps[-1])
        return f"a record, taken once for each of {listing(levels)}"
    named = [step for step in steps if step != "@" and "(" not in step]
    if not named:
        return "an entry inside " * (len(steps) - 1) + "an entry of the file"
    return f"an item {'of' if named[-1] == steps[-1] else 'inside'} {field_in(named[-1])}"


def _varied(trial: Trial) -> tuple[str, str, str]:
    tasks = f", on {many(len(trial.task.levels), 'task')}" if trial.task.levels else ""
    if not trial.varied:
        return "Nothing", f"one group of {many(trial.count, 'run')}{tasks}{_sampled(trial)}", ""
    says = " × ".join(map(_factor, trial.varied)).replace(
        "the file name", f"the {_part(trial)} name"
    )
    low, high = min(trial.cells.values()), max(trial.cells.values())
    size = many(low, "run") if low == high else f"{low:,} to {high:,} runs"
    example = " × ".join(listing(levels_of(column), 3) for column in trial.varied)
    example = "" if f"({example})" in says else example
    counts = f"{many(len(trial.cells), 'group')} of {size}{tasks}{_sampled(trial)}"
    return says[0].upper() + says[1:], counts, example


def _factor(column: Column) -> str:
    """A key or a folder has no name of its own, so its first levels stand for it."""
    source, count = field_in(column.expression), len(set(column.labels))
    if not source.startswith("“"):
        return f"{source} ({listing(levels_of(column), 2)})"
    return f"{source} ({many(count, 'value')})"


def levels_of(column: Column) -> list[str]:
    return [label for label in dict.fromkeys(column.labels) if label is not None]


def _pass(trial: Trial) -> tuple[str, str, str]:
    tally = Counter(trial.outcomes.values())
    scored = tally["pass"] + tally["fail"]
    counts = f"{tally['pass']:,} of {scored:,} pass" if scored else _NONE_SCORED
    if tally["error"]:
        counts += f"; {tally['error']:,} ended in an error"
    if tally["unscored"] and scored:
        counts += f"; {tally['unscored']:,} unscored"
    if trial.is_whole and trial.count > SCORED and trial.has_checks:
        counts += ", in a sample"
    _, plan, runs = trial.readings[0]
    stored = trial.column("claimed", "passed")
    if check := next(iter(plan.get("checks", [])), None):
        if any(claim is not None for claim in trial.claims):
            counts += f"; disagrees with {many(trial.overturned, 'stored verdict')}"
        key = check.get("expected")
        is_one = len(plan["checks"]) == 1 and "each" not in check
        if not (is_one and key and isinstance(check["rule"], dict)):
            within = f" in {field_in(check['each'].text)}" if "each" in check else ""
            return f"All checks hold{within}", counts + _sampled(trial), ""
        says = rules.in_words(check["rule"], field_in(key.text))
        example = f"{key.text} = {as_text(next(iter(runs.column(key).present), None))}"
        return says[0].upper() + says[1:], counts + _sampled(trial), example
    if stored.expression:
        return _stored(stored.expression), counts + _sampled(trial), _stored_example(trial)
    staged = (name for c in trial.chains[:1] for call in c.calls for name in call.scores)
    if scores := [*trial.names("scores"), *staged]:
        counts = counts.replace(_NONE_SCORED, f"measured by {listing(scores, 3)}")
        return "No pass or fail: the runs have scores instead", counts, ""
    return "Nothing: no run is marked pass or fail", counts, ""


def _stored(expression: str) -> str:
    if mark := re.fullmatch(r"(.+) >= `(.+)`", expression):
        return f"{field_in(mark[1])} is at least {mark[2]} in the files"
    grades = re.fullmatch(r"one_of\(.+?, \[(.*)\]\)", expression)
    passing = grades[1].replace("', '", " or ").strip("'") if grades else "true"
    return f"{field_in(expression)} is {passing} in the files"


def _stored_example(trial: Trial) -> str:
    _, plan, runs = trial.readings[0]
    claim = plan.get("claimed", {}).get("passed")
    inner = re.fullmatch(r"one_of\((.+), \[.*\]\)", claim.text) if claim else None
    column = runs.column(inner[1] if inner else claim) if claim else None
    return listing(levels_of(column), 6) if column else ""


def _sampled(trial: Trial) -> str:
    return "" if trial.is_whole else ", in a sample"
