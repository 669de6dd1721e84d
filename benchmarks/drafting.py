"""Ten megabytes of invented results, in each kind of file that is drafted."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from openpyxl import Workbook

from benchmarks import workload
from benchmarks.product import Bench, say

_CHAINS = 2_400


def drafts(bench: Bench) -> None:
    with bench.store() as store:
        for kind, upload in uploads(bench.folder):
            took = median(store.run("mapping", upload).seconds for _ in range(3))
            say(f"draft of {kind}: {took:.1f} s")


def uploads(folder: Path) -> Iterator[tuple[str, Path]]:
    """The workbook holds the same rows as the others, so its file is smaller."""
    workload.write(native := folder / "native.jsonl", _CHAINS)
    rows = [_row(json.loads(line)) for line in native.read_text().splitlines()]
    (lines := folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    yield "JSON Lines", lines
    (document := folder / "rows.json").write_text(json.dumps({"results": rows}))
    yield "one JSON document", document
    with (table := folder / "rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    yield "CSV", table
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for cells in (rows[0], *(row.values() for row in rows)):
        sheet.append(list(cells))
    book.save(folder / "rows.xlsx")
    yield "a workbook", folder / "rows.xlsx"
    (files := folder / "runs").mkdir()
    for number, row in enumerate(rows):
        (files / f"{number}.json").write_text(json.dumps(row))
    yield "a file a run", files


def _row(chain: dict[str, Any]) -> dict[str, Any]:
    texts = {f"{call['stage']}_output": call["output"] for call in chain["calls"]}
    labels = {name: chain[name] for name in ("task", "model", "condition")}
    return {**labels, "question": chain["calls"][0]["input"], **texts, **chain["claimed"]}
