"""Coverage-guided fuzzing: `python -m tests.fuzz TARGET [libFuzzer's options]`, or `make fuzz`."""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["handoff", "scoring"]):
    from tests.fuzz import targets
    from tests.fuzz.seeds import SEEDS

name, *options = sys.argv[1:]
corpus = Path(tempfile.mkdtemp(prefix=f"fuzz-{name}-"))
for index, seed in enumerate(SEEDS[name]):
    (corpus / str(index)).write_bytes(seed)
limits = ["-timeout=10", "-rss_limit_mb=1500", f"-artifact_prefix={corpus}/"]
atheris.Setup([sys.argv[0], *limits, *options, str(corpus)], getattr(targets, name))
atheris.Fuzz()
