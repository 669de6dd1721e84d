"""The workload through Phoenix's client. Runs in Phoenix's venv, and prints its figures as JSON.

The tasks are a dataset, with an experiment for each model and condition. Runs are logged directly,
which is quicker than replaying them, and one evaluator gives all eight checks as its label.
"""

import asyncio
import json
import sys
import time
from collections import defaultdict
from contextlib import redirect_stdout
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from phoenix.client import AsyncClient

AT_ONCE = 8


def facts(output: dict[str, Any], expected: dict[str, Any]) -> str:
    text = output["calls"][-1]["output"].lower()
    return json.dumps([fact in text for fact in expected["facts"]])


async def load(client: AsyncClient, workload: Path) -> list[str]:
    cells, tasks = defaultdict(list), {}
    for chain in map(json.loads, workload.open()):
        cells[f"{chain['model']} {chain['condition']}"].append(chain)
        tasks[chain["task"]] = [check["rule"]["value"] for check in chain["checks"]]
    dataset = await client.datasets.create_dataset(
        name="bench",
        inputs=[{"task": task} for task in tasks],
        outputs=[{"facts": values} for values in tasks.values()],
    )
    examples = {example["input"]["task"]: example["id"] for example in dataset.examples}
    turn, now, ids = asyncio.Semaphore(AT_ONCE), datetime.now(UTC), []

    async def log(chain: dict[str, Any]) -> None:
        async with turn:
            await client.experiments.log_run(
                experiment_id=ids[-1],
                dataset_example_id=examples[chain["task"]],
                output={"id": chain["id"], "calls": chain["calls"]},
                start_time=now,
                end_time=now,
            )

    for name, chains in cells.items():
        made = await client.experiments.create(dataset_id=dataset.id, experiment_name=name)
        ids.append(made["id"])
        await asyncio.gather(*map(log, chains))
    return ids


async def score(client: AsyncClient, ids: list[str], name: str) -> dict[str, list[bool]]:
    verdicts = {}
    for experiment_id in ids:
        scored = await client.experiments.evaluate_experiment(
            experiment=await client.experiments.get_experiment(experiment_id=experiment_id),
            evaluators={name: facts},
            print_summary=False,
            concurrency=AT_ONCE,
        )
        chain_of = {run["id"]: run["output"]["id"] for run in scored["task_runs"]}
        for run in scored["evaluation_runs"]:
            if run.name == name:
                verdicts[chain_of[run.experiment_run_id]] = json.loads(run.result["label"])
    return verdicts


async def measure(url: str, workload: Path) -> dict[str, Any]:
    client, start = AsyncClient(base_url=url), time.perf_counter()
    await score(client, ids := await load(client, workload), "first")
    loaded = time.perf_counter()
    verdicts = await score(client, ids, "again")
    return {"import": loaded - start, "rescore": time.perf_counter() - loaded, "verdicts": verdicts}


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):
        figures = asyncio.run(measure(sys.argv[1], Path(sys.argv[2])))
    print(json.dumps(figures))
