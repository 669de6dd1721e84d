"""Where the fuzzer starts."""

import json
from pathlib import Path

from tests.fuzz.targets import RECORD
from tests.readers.formats.test_damage import LOGS, RUNS
from tests.readers.support import zipped

ROOT = Path(__file__).parents[2]
_DEMO = [path.read_bytes().splitlines()[0] for path in sorted(ROOT.glob("handoff/demo/*.jsonl"))]
_MAPPING = {"task": "q", "stages": [{"each": "steps", "name": "by", "output": "text"}]}

SEEDS = {
    "readers": [
        *(
            b"\0" + json.dumps(log).encode()
            for log in [[RECORD], *(log for log, _ in LOGS.values()), *RUNS.values()]
        ),
        *(b"\1" + lines for lines in _DEMO),
        b'\2task;output;score\r\na;"Friday, 12";0,5\r\n',
        b"\3" + zipped({"a.json": _DEMO[0]}),
    ],
    "mapping": [
        json.dumps(_MAPPING).encode(),
        *(path.read_bytes() for path in sorted(ROOT.glob("examples/mappings/*.json"))),
    ],
    "number": [b"4200|0.5|total = $4,200.00.", "-5|0|from \u22125 to 1e3, 10-12".encode()],
    "recompute": [b"(1,200.50 - 3) * -2 / 7"],
}
