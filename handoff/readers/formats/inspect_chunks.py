"""A large Inspect sample, which an `.eval` keeps as a folder of chunks, put together again."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from handoff.readers.formats.inspect_events import MAX_REFERENCES, referred_to
from handoff.readers.formats.nodes import Node
from scoring.values import InvalidValue, Json, as_list

_FOLDER = re.compile(r"samples/.*_epoch_\d+/", re.DOTALL)
_CHUNK = re.compile(r"(messages|events|attachments)/(\d{1,12})\.json")


def members_by_sample(names: Iterable[str]) -> dict[str, list[str]]:
    """By the sample's one member, or by its folder, whose name ends in a slash."""
    samples: dict[str, list[str]] = {}
    for name in names:
        if name.startswith("samples/") and name.endswith(".json"):
            folder = _FOLDER.match(name)
            samples.setdefault(folder[0] if folder else name, []).append(name)
    return samples


def assembled(folder: str, members: list[str], load: Callable[[str], Node]) -> Json:
    if f"{folder}sample.json" not in members:
        raise InvalidValue("sample.json is missing")
    shell = load(f"{folder}sample.json")
    lists: dict[str, list[Any]] = {"messages": [], "events": [], "attachments": []}
    chunks = filter(None, (_CHUNK.fullmatch(name, len(folder)) for name in members))
    # A chunk is named by the index of its first item.
    for chunk in sorted(chunks, key=lambda chunk: int(chunk[2])):
        items = lists[chunk[1]]
        if int(chunk[2]) != len(items):
            raise InvalidValue(f"the chunk before {chunk[0]} is missing")
        items += as_list(load(chunk.string).value, chunk[0])
    metadata = f"{folder}metadata.json"
    return shell.fields | {
        "messages": _conversation(shell["message_refs"], lists["messages"]),
        "events": lists["events"],
        "events_data": {"messages": lists["messages"]},
        "attachments": {str(index): text for index, text in enumerate(lists["attachments"])},
        "metadata": load(metadata).value if metadata in members else None,
    }


def _conversation(ranges: Node, pool: list[Any]) -> list[Any]:
    messages: list[Any] = []
    for span in ranges:
        messages += referred_to(span, pool, "the sample's messages")
        if len(messages) > MAX_REFERENCES:
            raise InvalidValue(f"{span.path}: over the limit of {MAX_REFERENCES:,} references")
    return messages
