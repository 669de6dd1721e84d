"""Commands that read files and need no store."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from handoff.cli.console import REFUSED, Refused, say, show
from handoff.output.tables.commands import score_table
from handoff.python.offline import score_files
from handoff.readers.constants import parse_constants
from handoff.readers.mapping import InvalidMapping, load_mapping
from handoff.readers.results import Problem


def score(arguments: Namespace) -> int:
    constants = parse_constants(arguments.constants)
    scored = score_files(arguments.paths, mapping_at(arguments.mapping), constants)
    items = list(tqdm(scored, "Scoring", unit=" chains", delay=1, leave=False, disable=None))
    chains = [item for item in items if isinstance(item, dict)]
    problems = [item for item in items if isinstance(item, Problem)]
    for problem in problems:
        say(str(problem))
    if chains or arguments.format == "json":
        show({"chains": chains}, score_table, arguments.format)
    return REFUSED if any(problem.is_refusal for problem in problems) else 0


def mapping_at(path: Path | None) -> dict[str, Any] | None:
    try:
        return None if path is None else load_mapping(path.read_bytes())
    except (InvalidMapping, OSError) as error:
        raise Refused(f"{path}: {error}") from None
