import csv
import io
import json
import zipfile

from handoff.readers.reading import read
from handoff.readers.results import Problem, Reading
from handoff.readers.sources import from_bytes
from scoring.format import dump


def sources_of(files):
    """Bytes and text are written as they are; other values as JSON, a line each in a .jsonl."""
    return [from_bytes(name, _content(name, value)) for name, value in files.items()]


def read_sources(sources, mapping=None, **constants):
    items = list(read(sources, mapping, constants))
    chains = [item.chain for item in items if isinstance(item, Reading)]
    return chains, [f"{item.kind}: {item}" for item in items if isinstance(item, Problem)]


def read_files(files, mapping=None, **constants):
    """The chains as handoff/1, and the problems as text."""
    chains, problems = read_sources(sources_of(files), mapping, **constants)
    return [dump(chain) for chain in chains], problems


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, value in files.items():
            archive.writestr(name, _content(name, value))
    return buffer.getvalue()


def _content(name, value):
    if isinstance(value, bytes):
        return value
    if isinstance(value, str):
        return value.encode()
    if name.endswith(".jsonl"):
        return "".join(json.dumps(line) + "\n" for line in value).encode()
    if name.endswith(".csv"):
        text = io.StringIO()
        writer = csv.DictWriter(text, list(value[0]))
        writer.writeheader()
        writer.writerows(value)
        return text.getvalue().encode()
    return json.dumps(value).encode()
