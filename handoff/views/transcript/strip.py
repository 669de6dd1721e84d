"""The whole chain at a glance: its checks and its facts, by hops."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.http import QueryDict
from django.utils.http import urlencode

from handoff.store.checks import rule_in_words
from handoff.views.transcript.annotations import Annotations
from handoff.views.transcript.threads import Step, Thread, anchor
from scoring.facts.results import Followed, Work
from scoring.overrides import Override
from scoring.records import Chain, Stage
from scoring.score import acting_stages, checks_in_force
from scoring.verdicts import Verdict

MAX_HOPS = 100
# With more hops than this, a cell has room only for its sign.
WORDED_HOPS = 6
# With more than this, cells are narrow and only every fifth is numbered.
ROOMY_HOPS = 30
FIRST_FACTS = 8
_OF_ONE_THREAD = ("follow", "phrase", "way", "call", "page")


@dataclass(frozen=True)
class Hop:
    """A column. `heading` is the stage's label or, where there is no room for that, its number."""

    index: int
    stage: Stage
    heading: str


@dataclass(frozen=True)
class Cell:
    step: Step
    href: str

    @property
    def is_turn(self) -> bool:
        """Only these are stops for the Tab key, or a long chain would have hundreds."""
        return self.step.state in ("changed", "lost", "invented")


def hops_around(stages: list[Stage], call: int) -> list[Hop]:
    before = sum(stage.start < call for stage in stages)
    first = max(min(before - MAX_HOPS // 2, len(stages) - MAX_HOPS), 0)
    has_room = len(stages) <= WORDED_HOPS or all(len(stage.label) < 3 for stage in stages)
    shown = enumerate(stages[first : first + MAX_HOPS], first)
    if len(stages) > ROOMY_HOPS:
        return [Hop(i, stage, str(i + 1) if i % 5 == 4 else "") for i, stage in shown]
    return [Hop(index, s, s.label if has_room else str(index + 1)) for index, s in shown]


def density(hops: list[Hop]) -> str:
    return "worded" if len(hops) <= WORDED_HOPS else "roomy" if len(hops) <= ROOMY_HOPS else "dense"


def cells(thread: Thread, hops: list[Hop], address: str) -> list[Cell | None]:
    """`address` is of the page that follows the thread. None where it does not reach the hop."""

    def cell(step: Step) -> Cell:
        call = step.stage.last if step.place[0] is None else step.place[0]
        return Cell(step, f"{address}&call={call}#{anchor(step.place)}")

    return [cell(thread.step(h.index)) if h.index < len(thread.stages) else None for h in hops]


def strip(
    chain: Chain,
    verdict: Verdict,
    added: Sequence[Override],
    followed: Followed,
    notes: Annotations,
    query: QueryDict,
    window: range,
) -> dict[str, Any]:
    found = list(notes.found.values())
    first = [each for each in found if not each.is_checked and followed.work != Work.SOLVING]
    # A link that would add a row or two takes as much room as they do.
    first = first if len(first) <= FIRST_FACTS + 2 else first[:FIRST_FACTS]
    shows_all = query.get("strip") == "all"
    listed = [each for each in found if shows_all or each in first or each is notes.chosen]
    hops = hops_around(acting_stages(chain), window.start) if notes.carried or listed else []
    kept = [(name, values) for name, values in query.lists() if name not in _OF_ONE_THREAD]

    def row(thread: Thread | None) -> dict[str, Any]:
        if thread is None:
            return {"cells": [None] * len(hops)}
        address = "?" + urlencode([*kept, ("follow", thread.name)], doseq=True)
        return {
            "thread": thread,
            "href": f"{address}#stages",
            "cells": cells(thread, hops, address),
            "is_chosen": thread is notes.chosen,
        }

    rules = {check.name: check.rule for check in checks_in_force(chain, added)}
    checks = [
        row(notes.carried.get(result.name))
        | {
            "result": result,
            "rule": rule_in_words(rules.get(result.name) or {}),
            "stage": None if result.call is None else chain.calls[result.call].stage,
            "disagrees": result.mark.disagrees,
        }
        for result in verdict.checks
    ]
    return {
        "hops": hops,
        "hop_count": len(acting_stages(chain)),
        "density": density(hops),
        "has_evidence": bool(checks) or len(hops) <= ROOMY_HOPS,
        "checks": checks,
        "has_claims": any(check.claimed is not None for check in verdict.checks),
        "facts": list(map(row, listed)),
        "checked": sum(each.is_checked and each not in listed for each in found),
        "fact_count": len(found),
        "fates": ", ".join(f"{n} {fate}" for fate, n in Counter(f.fate for f in found).items()),
        "followed": followed,
    }
