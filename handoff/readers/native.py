"""`handoff/1`: an object with `chains`, a bare array of chains, or a chain a line."""

from collections.abc import Iterator
from typing import Any

from handoff.readers.documents import Document
from handoff.readers.results import Entry, Header, Problem, Unreadable
from scoring.format import FORMAT, dump, parse_checks
from scoring.values import as_list, as_name, clean

_ENVELOPE = ("format", "experiment", "chains", "checks")


def recognises(document: Document) -> bool:
    first = document.first
    if isinstance(first, dict) and str(first.get("format")).startswith("handoff/"):
        return True
    chains = first.get("chains", [first]) if isinstance(first, dict) else first
    return isinstance(chains, list) and any(_is_chain(chain) for chain in chains)


def read(document: Document, _files: object) -> Iterator[Entry | Header | Problem]:
    experiment = None
    for entry in document.entries():
        if isinstance(entry, Problem):
            yield entry
            continue
        data = entry.data
        prefix = f"{entry.where}, " if entry.where else ""
        if isinstance(data, list):
            chains = [Entry(chain, f"{prefix}[{index}]") for index, chain in enumerate(data)]
        elif isinstance(data, dict) and "calls" not in data and {"chains", "format"} & data.keys():
            header = _header(data)
            experiment = header.experiment
            yield header
            chains = [
                Entry(chain, f"{prefix}chains[{index}]")
                for index, chain in enumerate(as_list(data.get("chains"), "chains"))
            ]
        else:
            chains = [entry]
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


def _is_chain(value: Any) -> bool:
    calls = value.get("calls") if isinstance(value, dict) else None
    return isinstance(calls, list) and (
        not calls or any(isinstance(call, dict) and "output" in call for call in calls)
    )
