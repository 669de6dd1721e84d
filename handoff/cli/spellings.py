"""`handoff merge`, and what other commands say of labels that are spelt alike."""

from argparse import Namespace

from handoff.cli.console import say
from handoff.cli.lookup import find_experiment
from handoff.store import spellings
from scoring.spellings import Alike


def merge(arguments: Namespace) -> None:
    experiment = find_experiment(arguments.slug)
    if arguments.undo:
        spellings.undo(experiment, arguments.factor)
        say(f"{experiment.slug}: {arguments.factor or 'every factor'} is counted as stored.")
        return
    found = spellings.decide(experiment, arguments.factor, merge=not arguments.keep_apart)
    for alike in found:
        for kept, *others in alike.groups:
            done = "kept apart from" if arguments.keep_apart else "merged into"
            say(f"{alike.factor}: “{'”, “'.join(others)}” {done} “{kept}”.")
    if not found:
        say(f"{experiment.slug}: no labels that are spelt alike are left to decide.")


def mention(slug: str, found: list[Alike]) -> None:
    for alike in found:
        say(f"{alike} `handoff merge {slug}` merges them; with --keep-apart, it ends this message.")
