"""Result files to pandas, with no server."""

import json
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from handoff.python.offline import score_files
from handoff.readers.mapping import load_mapping
from handoff.readers.results import Problem
from handoff.store.checks import read_checks

PathLike = str | os.PathLike[str]
_LABELS = ("id", "task", "model", "condition", "repeat", "factors")


@dataclass(frozen=True)
class Scored:
    """A row for each chain, a row for each check of a chain, and what could not be read."""

    chains: pd.DataFrame
    checks: pd.DataFrame
    problems: list[str]


def score(
    path: PathLike,
    *more: PathLike,
    mapping: PathLike | dict[str, Any] | None = None,
    set: Mapping[str, Any] | None = None,
    checks: Sequence[dict[str, Any]] = (),
) -> Scored:
    """As `handoff score`. It warns if some input is refused, and raises ValueError if all is."""
    items = list(
        score_files(
            existing([path, *more]),
            None if mapping is None else load_mapping(mapping_text(mapping)),
            {name: str(value) for name, value in (set or {}).items()},
            read_checks(list(checks)),
        )
    )
    chains = [item for item in items if isinstance(item, dict)]
    problems = [str(item) for item in items if isinstance(item, Problem) and item.is_refusal]
    if not chains:
        raise ValueError(problems[0])
    warn_of(problems)
    check_rows = [
        {"chain": index, **{name: chain[name] for name in _LABELS}, "check": check.pop("name")}
        | check
        for index, chain in enumerate(chains)
        for check in chain.pop("checks")
    ]
    return Scored(frame(chains), frame(check_rows), problems)


def frame(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """Nested objects become columns such as `scores.bleu`. A column may hold missing values."""
    flat = pd.json_normalize(rows)
    # Pandas' plain booleans have no missing value.
    truths = [name for name in flat if pd.api.types.infer_dtype(flat[name]) == "boolean"]
    return flat.astype(dict.fromkeys(truths, "boolean"))


def existing(paths: Sequence[PathLike]) -> list[Path]:
    found = [Path(path).expanduser() for path in paths]
    for path in found:
        path.stat()
    return found


def mapping_text(mapping: PathLike | dict[str, Any]) -> bytes:
    return json.dumps(mapping).encode() if isinstance(mapping, dict) else Path(mapping).read_bytes()


def warn_of(problems: list[str]) -> None:
    if problems:
        more = f" (and {len(problems) - 1:,} more)" if len(problems) > 1 else ""
        warnings.warn(f"Some input was refused: {problems[0]}{more}", stacklevel=3)
