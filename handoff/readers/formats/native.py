"""`handoff/1`: an object with `chains`, a bare array of chains, or a chain a line."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from handoff.readers.documents import Document
from handoff.readers.results import Entry, Header, Problem, Unreadable
from scoring.format import FORMAT, dump, parse_checks
from scoring.values import as_list, as_name, clean

_ENVELOPE = ("format", "experiment", "chains", "checks")
_HEAD_LINES = 20


def recognises(document: Document) -> bool:
    first = document.first
    if isinstance(first, dict) and str(first.get("format")).startswith("handoff/"):
        return True
    if isinstance(first, dict) and "chains" not in first:
        entries = islice(document.entries(), _HEAD_LINES)
        chains = [entry.data for entry in entries if isinstance(entry, Entry)]
    else:
        chains = first["chains"] if isinstance(first, dict) else first
    return isinstance(chains, list) and _are_chains(chains)


def read(document: Document, _files: object) -> Iterator[Entry | Header | Problem]:
    experiment = None
    for entry in document.entries():
        if isinstance(entry, Problem):
            yield entry
            continue
        data = entry.data
        if isinstance(data, dict) and "calls" not in data and {"chains", "format"} & data.keys():
            header = _header(data)
            experiment = header.experiment
            yield header
            if data.get("chains") == [] and not document.is_lines:
                yield Problem(document.source.path, "", "holds no chains", "note")
            listed = enumerate(as_list(data.get("chains"), "chains"))
            chains = [entry.inner(chain, f"chains[{index}]") for index, chain in listed]
        else:
            chains = entry.items()
        for chain in chains:
            if experiment and isinstance(chain.data, dict):
                chain.data.setdefault("experiment", experiment)
            yield chain


def _header(data: dict[str, Any]) -> Header:
    if data.get("format", FORMAT) != FORMAT:
        raise Unreadable(f"this version reads {FORMAT}, not {as_name(data['format'])}", "format")
    return Header(
        as_name(data.get("experiment")),
        [dump(check) for check in parse_checks(data.get("checks"))],
        clean({name: value for name, value in data.items() if name not in _ENVELOPE}, mask=True),
    )


def _are_chains(values: list[Any]) -> bool:
    """Other shapes have `calls` too: some call must have an `output`, unless there are none."""
    found = [value.get("calls") for value in values if isinstance(value, dict)]
    lists = [calls for calls in found if isinstance(calls, list)]
    return bool(lists) and (
        not any(lists)
        or any(isinstance(call, dict) and "output" in call for calls in lists for call in calls)
    )
