"""Which model and settings a file of lm-evaluation-harness samples is from: its results say."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from handoff.readers.documents import Document
from handoff.readers.formats.naming import label, settings_text
from handoff.readers.formats.nodes import Node, has
from handoff.readers.formats.related import Files, Recogniser, documents, surveyed
from scoring.values import InvalidValue, Json

_STAMP = re.compile(r"_(\d{4}-\d\d-\d\dT[\d.-]+)$")
_MODEL_ARGUMENTS = ("peft", "delta", "pretrained", "model", "path", "engine")
_NO_RESULTS = (
    "its results file is not in the upload, so the model is named after the folder or file"
)


@dataclass(slots=True)
class Run:
    task: str
    labels: Json
    note: str | None = None


def is_results(document: Document) -> bool:
    return has(document.first, "results", "configs", "versions", "n-shot")


def run_of(results: Node, task: str) -> Run:
    config = results["config"]
    given = config["model_args"]
    pairs = (pair.partition("=") for pair in given.text.split(","))
    arguments = Node(given.value if has(given.value) else {k.strip(): v for k, _, v in pairs})
    settings = {
        "shots": results["n-shot"][task].value or None,
        "system": label(results["system_instruction"].text),
        **arguments.keep("revision"),
        **config.keep("gen_kwargs"),
    }
    group = _group(results, task)
    labels = {
        "model": (
            results["model_name"] or arguments.first(*_MODEL_ARGUMENTS) or config["model"]
        ).name,
        "condition": label(f"{group} {settings_text(settings)}"),
        "factors": {} if group == task else {"subtask": task},
    }
    return Run(task, labels)


def runs_beside(files: Files, has_samples: Recogniser) -> dict[str, Run]:
    return surveyed(files, runs_beside, lambda: _runs(files, has_samples))


def _runs(files: Files, has_samples: Recogniser) -> dict[str, Run]:
    results = {
        PurePosixPath(document.source.path): Node(document.first)
        for document in documents(files, is_results)
    }
    runs = {}
    for document in documents(files, has_samples):
        path = PurePosixPath(document.source.path)
        name = _STAMP.sub("", path.stem).removeprefix("samples_")
        run = Run(name, {"model": path.parent.name or path.stem, "condition": name}, _NO_RESULTS)
        if found := _results_of(path, list(results)):
            with suppress(InvalidValue):
                # Before version 0.4.3 a file's name began with the model's arguments.
                tasks = list(results[found]["configs"].fields)
                named = [task for task in tasks if f"_{name}".endswith(f"_{task}")]
                if named or len(tasks) == 1:
                    run = run_of(results[found], max(named or tasks, key=len))
        runs[document.source.path] = run
    _keep_apart(runs)
    return runs


def _results_of(samples: PurePosixPath, results: list[PurePosixPath]) -> PurePosixPath | None:
    """The one with the same time in its name or, where either has none, its folder's only one."""
    stamp = _stamp(samples)
    stamped = [path for path in results if stamp and _stamp(path) == stamp]
    beside = [path for path in stamped or results if path.parent == samples.parent]
    if stamped:
        return (beside or stamped)[0]
    return beside[0] if len(beside) == 1 and not (stamp and _stamp(beside[0])) else None


def _keep_apart(runs: dict[str, Run]) -> None:
    """Two runs of a task under the same labels differed in something that the files do not say."""

    def identity(run: Run) -> tuple[str, ...]:
        return run.task, run.labels["model"], run.labels["condition"]

    alike = Counter(map(identity, runs.values()))
    in_folder = Counter((identity(run), PurePosixPath(file).parent) for file, run in runs.items())
    for file, run in runs.items():
        path = PurePosixPath(file)
        if alike[identity(run)] > 1:
            shares_folder = in_folder[identity(run), path.parent] > 1
            mark = _stamp(path) or path.stem if shares_folder else "/".join(path.parts[1:-1])
            run.labels["condition"] = label(f"{run.labels['condition']} {mark}")


def _stamp(path: PurePosixPath) -> str | None:
    found = _STAMP.search(path.stem)
    return found[1] if found else None


def _group(results: Node, task: str) -> str:
    """The outermost group of tasks that it is in, such as a benchmark of many subjects."""
    above = {sub.text: group for group, subs in results["group_subtasks"].items() for sub in subs}
    while task in above:
        task = above.pop(task)
    return task
