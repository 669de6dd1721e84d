"""Problems as pages list them: each message once, with the places that it concerns."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from handoff.readers.results import Problem

# Readers send people to the command line, where a page has a button.
_COMMAND = "draft a mapping with `handoff mapping`"


@dataclass(frozen=True)
class Gathered:
    message: str
    # For each file, its name and then the places in it.
    places: list[str]
    count: int
    first: Problem

    def __str__(self) -> str:
        more = f" (and {self.count - 1:,} more like it)" if self.count > 1 else ""
        return f"{self.first}{more}"


def gathered(problems: Iterable[Problem]) -> list[Gathered]:
    """So that a message repeated for every row does not bury the others."""
    alike = defaultdict(list)
    for problem in problems:
        alike[problem.message.replace(_COMMAND, "map it")].append(problem)
    return [Gathered(message, _places(same), len(same), same[0]) for message, same in alike.items()]


def _places(problems: list[Problem]) -> list[str]:
    by_file = defaultdict(list)
    for problem in problems:
        by_file[problem.file].append(problem.where)
    places = (", ".join(filter(None, [file, *wheres])) for file, wheres in by_file.items())
    return list(filter(None, places))
