"""The workload through Inspect's own API. Runs in Inspect's venv, and prints its figures as JSON.

Logs are in the `.eval` format, one for each model and condition of each file. They are built
directly, which is quicker than replaying the chains through `eval()`. One scorer returns all
eight checks, and tables read only the logs' sample summaries.
"""

import json
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from inspect_ai import score
from inspect_ai.analysis import EvalModel, EvalTask, SampleSummary, samples_df
from inspect_ai.log import (
    EvalConfig,
    EvalDataset,
    EvalLog,
    EvalSample,
    EvalSpec,
    read_eval_log,
    read_eval_log_sample_summaries,
    write_eval_log,
)
from inspect_ai.model import ChatMessageAssistant, ChatMessageUser, ModelOutput
from inspect_ai.scorer import Score, Target, accuracy, scorer
from inspect_ai.solver import TaskState


@scorer(metrics={"*": [accuracy()]})
def facts() -> Any:
    async def check(state: TaskState, target: Target) -> Score:
        text = state.output.completion.lower()
        held = {f"fact-{index}": fact in text for index, fact in enumerate(target)}
        return Score(value=held | {"all": all(held.values())})

    return check


def to_sample(chain: dict[str, Any]) -> EvalSample:
    calls = chain["calls"]
    return EvalSample(
        id=chain["id"],
        epoch=1,
        input=calls[0]["input"],
        target=[check["rule"]["value"] for check in chain["checks"]],
        messages=[
            ChatMessageUser(content=calls[0]["input"]),
            *(ChatMessageAssistant(content=call["output"]) for call in calls),
        ],
        output=ModelOutput.from_content(chain["model"], calls[-1]["output"]),
        metadata={"task": chain["task"]},
    )


def score_and_write(log: EvalLog, path: Path) -> None:
    scored = score(log, facts(), action="overwrite", display="none", copy=False)
    write_eval_log(scored, path)


def load(workload: Path) -> None:
    cells = defaultdict(list)
    for chain in map(json.loads, workload.open()):
        cells[chain["model"], chain["condition"]].append(to_sample(chain))
    for (model, condition), samples in cells.items():
        spec = EvalSpec(
            created="2026-01-01T00:00:00Z",
            task=condition,
            model=f"mockllm/{model}",
            dataset=EvalDataset(),
            config=EvalConfig(),
        )
        log = EvalLog(status="success", eval=spec, samples=samples)
        score_and_write(log, workload.with_suffix("") / f"{model}-{condition}.eval")


def grouped_table(folder: Path) -> Any:
    frame = samples_df(str(folder), [*EvalModel, *EvalTask, *SampleSummary], quiet=True)
    passed = frame["score_facts"].map(lambda value: json.loads(value)["all"])
    return passed.groupby([frame["model"], frame["task_name"]]).mean()


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def main(parts: list[Path]) -> None:
    """The table is of the first part alone."""
    figures: dict[str, Any] = {"import": seconds(lambda: [load(part) for part in parts])}
    logs = [log for part in parts for log in part.with_suffix("").glob("*.eval")]
    figures["rescore"] = seconds(lambda: [score_and_write(read_eval_log(p), p) for p in logs])
    figures["table"] = min(seconds(lambda: grouped_table(parts[0].with_suffix(""))) for _ in "abc")
    figures["verdicts"] = {
        sample.id: [sample.scores["facts"].value[f"fact-{index}"] for index in range(8)]
        for log in logs
        for sample in read_eval_log_sample_summaries(log)
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
