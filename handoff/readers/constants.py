"""`NAME=VALUE` settings that give every chain of an upload a model, condition or other factor."""

from collections.abc import Iterable

from handoff.errors import BadQuery
from scoring.values import storable


def parse_constants(settings: Iterable[str]) -> dict[str, str]:
    constants = {}
    for setting in filter(str.strip, map(storable, settings)):
        name, _, value = map(str.strip, setting.partition("="))
        if not name or not value:
            raise BadQuery(f"A setting is NAME=VALUE, such as model=small, not “{setting}”.")
        constants[name] = value
    return constants
