"""Models' verdicts as an export carries them, for where those models cannot be asked.

Each names the rule and the texts that it was given for by a hash, so it decides no others.
"""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

import msgspec

from scoring.records import Chain, Check
from scoring.rules.base import Finding
from scoring.survival import Fate, supplied
from scoring.verdicts import Verdict

FIELD = "model_labels"
_SOURCE = " (as the file records it, from {})"


class Label(msgspec.Struct, omit_defaults=True):
    """`marks` are those of an audit episode's rationale."""

    check: str
    of: str
    model: str
    passed: bool
    detail: str
    span: tuple[int, int] | None = None
    trail: str | None = None
    marks: list[dict[str, Any]] | None = None

    def finding(self, text: str) -> Finding:
        span = self.span if self.span and 0 <= self.span[0] < self.span[1] <= len(text) else None
        detail = self.detail + _SOURCE.format(self.model)
        return Finding(self.passed, detail, span, "model-labelled")

    def trail_of(self, stages: int) -> str | None:
        fits = self.trail is not None and len(self.trail) == stages
        return self.trail if fits and set(self.trail or "") <= set(Fate) else None


def label_for(chain: Chain, check: Check) -> Label | None:
    """A field of that name that holds anything else is only an unknown field."""
    given = chain.extra.get(FIELD)
    for item in given if isinstance(given, list) else ():
        if isinstance(item, dict) and item.get("check") == check.name:
            try:
                label = msgspec.convert(item, Label)
            except msgspec.ValidationError:
                return None
            return label if label.of == _hash_of(chain, check) else None
    return None


def labels_of(chain: Chain, checks: Iterable[Check], verdict: Verdict, model: str) -> list[Any]:
    """As JSON. `checks` are those that the verdict was reached by."""
    by_name, labels = {check.name: check for check in checks}, []
    for result in verdict.checks:
        if result.basis != "model-labelled":
            continue
        check = by_name.get(result.name) or Check(result.name)
        label = label_for(chain, check)
        if label is None or not result.detail.endswith(_SOURCE.format(label.model)):
            label = Label(
                *(check.name, _hash_of(chain, check), model or "a model"),
                *(result.outcome == "pass", result.detail, result.span),
                trail=verdict.trails.get(check.name),
                marks=None if check.rule else verdict.report.get("rationale", {}).get("marks"),
            )
        labels.append(msgspec.to_builtins(label))
    return labels


def _hash_of(chain: Chain, check: Check) -> str:
    written = [(call.output, call.handoff) for call in chain.calls]
    received = [text for stage in chain.stages() for _, _, text in supplied(stage)]
    content = json.dumps([check.rule, check.stage, chain.answer, written, received], sort_keys=True)
    return hashlib.sha256(content.encode()).hexdigest()[:16]
