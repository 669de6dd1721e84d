"""What the queue shows of a chain: its texts and its questions, and nothing else that it holds."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from handoff.views.labels.questions import in_words
from scoring.records import Chain, Check, Stage
from scoring.rules import paths
from scoring.rules.base import Undecidable
from scoring.score import text_read_by

_CAPTIONS = {"reasoning": "Reasoning", "tool_call": "Tool call", "tool_result": "Tool result"}


def shown(
    chain: Chain, checks: list[Check], name: str | None, levels: Iterable[str]
) -> dict[str, Any]:
    """`name` is the check to be judged, or None for the whole chain. `levels` are to be hidden."""
    own = next((check for check in checks if check.name == name), Check(name or ""))
    asked = [check for check in checks if not check.observe] if name is None else [own]
    stages = [stage for stage in chain.stages() if not stage.is_grading]
    names = _names(stages, levels)
    call, text = text_read_by(chain, own)
    is_grading = call is not None and chain.calls[call].written_by == "grader"
    return {
        "questions": [_question(chain, check, names) for check in asked],
        "task": next((c.input for stage in stages[:1] for c in stage.calls if c.input), None),
        "text": None if is_grading else text,
        "steps": _steps(stages, names) if len(chain.calls) > 1 or chain.answer else [],
    }


def _names(stages: list[Stage], levels: Iterable[str]) -> dict[str, str]:
    """Stages may be named after a model or a condition. They are then only numbered."""
    words = f" {_plain(' '.join(stage.label for stage in stages))} "
    is_telling = any(f" {_plain(level)} " in words for level in levels)
    return {s.label: f"Step {n}" if is_telling else s.label for n, s in enumerate(stages, 1)}


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _question(chain: Chain, check: Check, names: dict[str, str]) -> dict[str, Any]:
    spec = check.rule or {}
    with suppress(Undecidable):
        spec = paths.filled(spec, chain) if "from" in spec else spec
    return {"name": check.name, "stage": names.get(check.stage or ""), "words": in_words(spec)}


def _steps(stages: list[Stage], names: dict[str, str]) -> list[tuple[str, list[tuple[str, str]]]]:
    """Each stage's texts by caption, without those that only repeat the one before."""
    steps, last = [], None
    for stage in stages:
        texts = []
        for call in (call for call in stage.calls if call.written_by != "grader"):
            texts += [("Received", call.input)] if call.input and call.input != last else []
            for done in call.activity:
                texts.append(
                    (" · ".join(filter(None, [_CAPTIONS[done.kind], done.name])), done.text)
                )
            texts.append(("Wrote", call.output))
            texts += [("Handed on", call.handed_on)] * (call.handed_on != call.output)
            last = call.handed_on
        steps.append((names[stage.label], texts))
    return steps
