"""What the parsers of all subcommands are built from."""

from argparse import ArgumentParser
from typing import Any

FORMATS = ("json", "csv", "md", "latex", "booktabs")


def add_command(commands: Any, name: str, run: str, summary: str) -> ArgumentParser:
    """`run` is MODULE:FUNCTION within this package."""
    parser: ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=run, needs_store=True)
    return parser


def add_format(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=FORMATS, help="default: a table for the terminal")
