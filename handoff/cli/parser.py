"""Every subcommand and its arguments. Imports nothing slow, so that --help is instant."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from handoff import __version__
from handoff.cli.options import FORMATS, add_command, add_format
from handoff.cli.team_parser import add_team_commands
from handoff.output.charts.spec import CORRECTED, MARKS, SCALES, SORTS, TITLED

_EXAMPLES = """examples:
  handoff serve --demo
  handoff import results/ --experiment relay
  handoff table relay --by condition --where model=small
  handoff compare relay --pairs template:summary

Data lives in HANDOFF_HOME (~/.handoff), unless DATABASE_URL names PostgreSQL.
Exit status: 0 done, 1 some input refused, 2 wrong usage."""


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="handoff",
        description="Rescore, compare and read the results of LLM handoff experiments.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"handoff {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for add in (_add_server_commands, _add_file_commands, _add_experiment_commands):
        add(commands)
    _add_label_commands(commands)
    add_team_commands(commands)
    return parser


def _add_server_commands(commands: Any) -> None:
    serve = add_command(commands, "serve", "serve:serve", "serve the pages and the API")
    serve.add_argument("--demo", action="store_true", help="load the demo first")
    serve.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1, this machine only")
    serve.add_argument("--port", type=_port, default=8000, help="default: 8000; 0 takes a free one")

    worker = add_command(commands, "worker", "worker:worker", "run a Celery worker on REDIS_URL")
    worker.add_argument("--embedded", action="store_true", help=argparse.SUPPRESS)


def _add_file_commands(commands: Any) -> None:
    store = add_command(
        commands, "import", "importing:import_files", "store and score result files"
    )
    _add_files(store, _path)
    store.add_argument("--experiment", metavar="SLUG", help="default: as the files say")
    store.add_argument(
        "--guess",
        action="store_true",
        help="read an unknown shape by the draft, if it has no doubt",
    )
    store.add_argument(
        "--replace",
        action="store_true",
        help="replace stored chains with the same id, task and factors, not add further repeats",
    )
    store.add_argument(
        "--watch", action="store_true", help="keep importing as the files grow or appear"
    )

    score = add_command(commands, "score", "files:score", "score result files, storing nothing")
    score.set_defaults(needs_store=False)
    _add_files(score)
    add_format(score)

    mapping = add_command(
        commands, "mapping", "drafting:mapping", "draft a mapping for unknown files"
    )
    mapping.set_defaults(needs_store=False)
    _add_paths(mapping)
    other = mapping.add_mutually_exclusive_group()
    other.add_argument("--choices", action="store_true", help="print up to five, best first")
    other.add_argument(
        "--check", type=Path, metavar="FILE", help="print the doubts about your own mapping"
    )
    other.add_argument(
        "--prompt", action="store_true", help="print a profile of the files, for an assistant"
    )


def _add_experiment_commands(commands: Any) -> None:
    add_format(add_command(commands, "list", "results:list_experiments", "list the experiments"))

    table = add_command(commands, "table", "results:table", "pass rates, grouped by any factors")
    _add_experiment(table)
    table.add_argument("--by", metavar="FACTORS", help="default: model,condition")
    _add_measure(table, "also give this measure")
    _add_corrected(table)
    add_format(table)

    compare = add_command(commands, "compare", "results:compare", "test the gaps between levels")
    _add_experiment(compare)
    _add_comparison(compare, "condition")
    compare.add_argument(
        "--with",
        metavar="SLUG",
        dest="others",
        action="append",
        default=[],
        help="take in another experiment; `experiment` is then a factor",
    )
    compare.add_argument(
        "--fail-on-regression",
        action="store_true",
        help="end with status 1 if any b is clearly worse than its a",
    )
    add_format(compare)

    effects = add_command(commands, "effects", "results:effects", "which factors matter")
    _add_experiment(effects)
    _add_measure(effects)
    add_format(effects)

    facts = add_command(
        commands, "facts", "facts:facts", "what each hop kept, changed, lost and invented"
    )
    _add_experiment(facts)
    facts.add_argument("--by", metavar="FACTORS", help="also split by these factors")
    add_format(facts)

    survival = add_command(commands, "survival", "results:survival", "where carried facts are lost")
    _add_experiment(survival)
    survival.add_argument("--by", metavar="FACTORS", help="also split by these factors")
    add_format(survival)

    rescore = add_command(commands, "rescore", "rescore:rescore", "score an experiment again")
    _add_experiment(rescore)
    rescore.add_argument(
        "--checks",
        metavar="FILE",
        type=_existing_path,
        help="a JSON array of checks that add to, or by name replace, each chain's",
    )
    rescore.add_argument("--reset", action="store_true", help="drop the checks added earlier")
    rescore.add_argument(
        "--dry-run", action="store_true", help="only say what would change, and the judge's cost"
    )

    merge = add_command(commands, "merge", "spellings:merge", "merge labels that are spelt alike")
    merge.add_argument("slug", metavar="SLUG", help="the experiment")
    merge.add_argument("--factor", metavar="NAME", help="default: all")
    instead = merge.add_mutually_exclusive_group()
    instead.add_argument("--keep-apart", action="store_true", help="they differ; stop saying so")
    instead.add_argument("--undo", action="store_true", help="forget what was decided")

    export = add_command(commands, "export", "export:export", "everything, as handoff/1")
    _add_experiment(export)
    export.add_argument(
        "--rows", choices=("chains", "checks", "facts", "labels"), help="tidy rows instead"
    )
    export.add_argument(
        "--format", choices=(*FORMATS, "jsonl"), help="json or jsonl; with --rows any, default csv"
    )

    _add_figure(commands)

    report = add_command(commands, "report", "export:report", "one HTML file that works offline")
    _add_experiment(report)
    report.add_argument("--output", metavar="FILE", type=Path, required=True)
    report.add_argument(
        "--full",
        action="store_true",
        help="the full report in place of the findings, as with a filter or a choice below",
    )
    _add_comparison(report, "the factor that the Overview compares")


def _add_figure(commands: Any) -> None:
    figure = add_command(commands, "figure", "figure:figure", "a figure for print, and its caption")
    _add_experiment(figure)
    along = "a factor, or stage, k, tokens, cost or latency_ms"
    figure.add_argument("--x", metavar="FACTOR", required=True, help=along)
    figure.add_argument("--colour", "--color", metavar="FACTOR", help="in a heat map, its rows")
    figure.add_argument("--panel", metavar="FACTOR")
    _add_measure(figure)
    figure.add_argument("--mark", choices=MARKS, help="default: the fittest")
    figure.add_argument("--sort", choices=SORTS, help="value orders x, the others the colours")
    figure.add_argument("--baseline", metavar="LEVEL", help="with --mark differences")
    figure.add_argument("--pairs", metavar="A:B,B:C", help="with --mark differences")
    figure.add_argument("--scale", choices=SCALES, help="of a numeric x; default: the fittest")
    for field, what in TITLED.items():
        figure.add_argument(f"--{field}-title", metavar="TEXT", help=f"what to call {what}")
    _add_corrected(figure)
    figure.add_argument("--columns", type=int, choices=(1, 2), help="its width on a page")
    kinds = "a .pdf, .svg or .png, or its data as .csv or .json"
    figure.add_argument("--output", metavar="FILE", type=Path, required=True, help=kinds)


def _add_label_commands(commands: Any) -> None:
    label = add_command(commands, "label", "labels:label", "store people's verdicts from CSV")
    _add_experiment(label)
    columns = "columns id, check, verdict, author, and any factors"
    label.add_argument("file", metavar="FILE", type=_existing_path, help=columns)
    label.add_argument("--random", action="store_true", help="its chains were drawn at random")
    label.add_argument("--remove", action="store_true", help="take these labels away instead")

    agreement = add_command(
        commands, "agreement", "labels:agreement", "a grader against people, and corrected rates"
    )
    _add_experiment(agreement)
    agreement.add_argument("--check", metavar="NAME", help="'*' pools all; default: whole chains")
    agreement.add_argument("--by", metavar="FACTORS", help="default: condition")
    agreement.add_argument("--claimed", action="store_true", help="the grader is the file's claims")
    add_format(agreement)


def _add_comparison(parser: argparse.ArgumentParser, default_factor: str) -> None:
    parser.add_argument("--by", metavar="FACTOR", help=f"default: {default_factor}")
    parser.add_argument("--pairs", metavar="A:B,B:C", action="append", default=[])
    _add_measure(parser)
    parser.add_argument("--baseline", metavar="LEVEL", help="compare every other level with it")
    _add_corrected(parser)


def _add_corrected(parser: argparse.ArgumentParser) -> None:
    also = "also what people would have found, judging by their random labels"
    parser.add_argument(
        "--corrected", dest="rates", action="store_const", const=CORRECTED, help=also
    )


def _add_measure(parser: argparse.ArgumentParser, use: str = "default: the primary one") -> None:
    kinds = "outcome, a score's name, check.NAME, facts.kept, tokens, cost or latency_ms"
    parser.add_argument("--score", metavar="MEASURE", help=f"{kinds}; {use}")


def _add_paths(parser: argparse.ArgumentParser, kind: Callable[[str], Path] | None = None) -> None:
    text = "a file, folder or zip"
    parser.add_argument("paths", metavar="PATH", nargs="+", type=kind or _existing_path, help=text)


def _add_files(parser: argparse.ArgumentParser, kind: Callable[[str], Path] | None = None) -> None:
    _add_paths(parser, kind)
    parser.add_argument("--mapping", metavar="FILE", type=_existing_path, help="for other shapes")
    parser.add_argument(
        "--set",
        metavar="NAME=VALUE",
        dest="constants",
        action="append",
        default=[],
        help="give every chain this model, condition or other factor",
    )


def _add_experiment(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("slug", metavar="SLUG", help="the experiment")
    parser.add_argument(
        "--where", metavar="NAME=VALUE", action="append", default=[], help="only these chains"
    )


def _path(text: str) -> Path:
    """It need not be there yet, but no text is not the working folder."""
    return Path(text) if text else _existing_path(text)


def _existing_path(text: str) -> Path:
    path = Path(text)
    if not text or not (path.is_file() or path.is_dir()):
        raise argparse.ArgumentTypeError(f"{text!r} is not a file or folder")
    return path


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)
