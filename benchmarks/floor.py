"""The least that could do the job: json, sqlite3 and substring checks. No evidence, no survival."""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

SCHEMA = """
PRAGMA journal_mode=WAL;
CREATE TABLE chains (id INTEGER PRIMARY KEY, task, model, condition, checks);
CREATE TABLE calls (chain, stage, input, output, tokens_in, tokens_out, PRIMARY KEY (chain, stage));
CREATE TABLE verdicts (chain, name, passed);
"""
_CALL = ("stage", "input", "output", "tokens_in", "tokens_out")


def measured(workload: Path) -> tuple[dict[str, float], dict[str, list[bool]]]:
    """The seconds of an import, which also scores, and of a rescore; and the verdicts."""
    with (
        TemporaryDirectory(dir=workload.parent) as folder,
        closing(sqlite3.connect(f"{folder}/floor.sqlite3")) as database,
    ):
        start = time.perf_counter()
        load(workload, database)
        loaded = time.perf_counter()
        passed = score(database)
        end = time.perf_counter()
    return {"import": end - start, "rescore": end - loaded}, passed


def load(workload: Path, database: sqlite3.Connection) -> None:
    database.executescript(SCHEMA)
    with database, workload.open() as lines:
        for chain in map(json.loads, lines):
            row = (chain["id"], chain["task"], chain["model"], chain["condition"])
            database.execute(
                "INSERT INTO chains VALUES (?, ?, ?, ?, ?)", (*row, json.dumps(chain["checks"]))
            )
            database.executemany(
                "INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?)",
                [(int(chain["id"]), *(call[name] for name in _CALL)) for call in chain["calls"]],
            )


def score(database: sqlite3.Connection) -> dict[str, list[bool]]:
    finals = "SELECT id, checks, output FROM chains JOIN calls ON chain = id AND stage = 'C'"
    passed = {}
    with database:
        database.execute("DELETE FROM verdicts")
        for chain, checks, output in database.execute(finals):
            text = output.lower()
            rows = [(chain, c["name"], c["rule"]["value"] in text) for c in json.loads(checks)]
            database.executemany("INSERT INTO verdicts VALUES (?, ?, ?)", rows)
            passed[str(chain)] = [row[2] for row in rows]
    return passed
