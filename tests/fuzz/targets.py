"""What the fuzzer drives. Each takes any bytes, and may raise only where the product is wrong."""

import json
from contextlib import suppress

from handoff.readers.mapping import InvalidMapping, load_mapping
from handoff.readers.mapping.draft import Draft
from handoff.readers.reading import read
from handoff.readers.results import Reading
from handoff.readers.sources import from_bytes
from scoring.audit.arithmetic import calculate
from scoring.format import dump, parse_chain
from scoring.score import score_chain
from scoring.values import InvalidValue

NAMES = ("a.json", "a.jsonl", "a.csv", "a.zip")
RECORD = {"id": 1, "q": "Which day?", "steps": [{"by": "A", "text": "Friday, 12"}], "ok": "yes"}


def readers(data):
    """The first byte chooses the file's name."""
    sources = [from_bytes(NAMES[sum(data[:1]) % len(NAMES)], data[1:])]
    if not _score_all(read(sources)):
        _score_all(read(sources, Draft(sources).best))


def mapping(data):
    with suppress(InvalidMapping):
        _score_all(read([from_bytes("a.json", json.dumps([RECORD]).encode())], load_mapping(data)))


def number(data):
    """The value, the tolerance and the text, with a bar between."""
    value, tolerance, text = [*data.decode(errors="replace").split("|", 2), "", ""][:3]
    rule = {"type": "number", "value": value, "tolerance": tolerance, "after": "="}
    chain = parse_chain({"calls": [{"output": text}], "checks": [{"rule": rule}]})
    [check] = score_chain(chain).checks
    assert check.span is None or 0 <= check.span[0] < check.span[1] <= len(text)


def recompute(data):
    with suppress(InvalidValue):
        float(calculate(data.decode(errors="replace")))


def _score_all(items):
    """Whatever is read must be storable, as strict JSON in UTF-8, and must be scored."""
    chains = [item.chain for item in items if isinstance(item, Reading)]
    for chain in chains:
        json.dumps(dump(chain), allow_nan=False, ensure_ascii=False).encode()
        json.dumps(score_chain(chain).report, allow_nan=False)
    return chains
