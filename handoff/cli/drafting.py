"""`handoff mapping`, and the guess that `handoff import --guess` takes."""

import json
from argparse import Namespace
from typing import Any

from handoff.cli.console import REFUSED, Refused, say
from handoff.cli.files import mapping_at
from handoff.readers import reading
from handoff.readers.mapping.draft import QUESTIONS, Draft
from handoff.readers.mapping.draft.answers import listing
from handoff.readers.mapping.draft.prompt import prompt_for
from handoff.readers.sources import Source, from_paths


def mapping(arguments: Namespace) -> int:
    own = mapping_at(arguments.check)
    draft = Draft(from_paths(arguments.paths))
    if own is not None:
        doubts = draft.doubts(own)
        print("".join(f"{doubt.text}\n" for doubt in doubts), end="")
        _describe(draft, own)
        return REFUSED if doubts else 0
    if arguments.prompt:
        print(prompt_for(draft), end="")
        return 0
    found = draft.choices() if arguments.choices else draft.best
    print(json.dumps(found, ensure_ascii=False, indent=2))
    return 0


def guess(sources: list[Source]) -> dict[str, Any] | None:
    """None where the files are read as they are."""
    known, unknown = reading.by_recognition(sources)
    if not unknown:
        return None
    if known:
        raise Refused(
            f"Some files are read as they are ({listing(known)}) and some need a mapping "
            f"({listing(unknown)}). Import them apart."
        )
    draft = Draft(sources)
    _describe(draft, draft.best)
    if doubts := draft.best.get("doubts"):
        for doubt in doubts:
            say(f"? {doubt}")
        raise Refused(
            "Nothing was imported. `handoff mapping` prints this reading, and with --choices its "
            "rivals; give the right one to --mapping."
        )
    return draft.best


def _describe(draft: Draft, mapping: dict[str, Any]) -> None:
    review = draft.review(mapping)
    for question, answer in review.answers.items():
        say(f"{QUESTIONS[question]} {answer.says}: {answer.counts}.")
    if review.totals:
        matching = sum(total.matches for total in review.totals)
        say(f"Of the files' own totals, {matching:,} of {len(review.totals):,} match.")
