"""What scoring produces, for one check and for a whole chain."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

CheckOutcome = Literal["pass", "fail", "unscored"]
Outcome = Literal["pass", "fail", "unscored", "error"]
# What decided: a rule, a judge model, the file's own claim, or (for a chain) rules and claims.
Basis = Literal["recomputed", "model-labelled", "claimed", "mixed"]


class Mark(NamedTuple):
    """What tables count of a check. It is stored as a list: add fields last, with a default."""

    outcome: CheckOutcome
    basis: Basis | None
    claimed: bool | None
    observe: bool = False

    @property
    def is_model_labelled(self) -> bool:
        return self.basis == "model-labelled"

    @property
    def disagrees(self) -> bool | None:
        """Whether the claim is wrong; None where there is no claim or nothing to hold it to."""
        if self.claimed is None or self.basis in (None, "claimed") or self.outcome == "unscored":
            return None
        return self.claimed != (self.outcome == "pass")


@dataclass(slots=True)
class CheckResult:
    """`span` is the evidence within the output of call number `call` (the answer, if None)."""

    name: str
    outcome: CheckOutcome
    detail: str
    basis: Basis | None = "recomputed"
    claimed: bool | None = None
    call: int | None = None
    span: tuple[int, int] | None = None
    observe: bool = False

    @property
    def mark(self) -> Mark:
        return Mark(self.outcome, self.basis, self.claimed, self.observe)


@dataclass(slots=True)
class Verdict:
    outcome: Outcome
    basis: Basis | None
    claimed: bool | None = None
    checks: list[CheckResult] = field(default_factory=list)
    score: float | None = None
    scores: dict[str, float] = field(default_factory=dict)
    hard_fails: list[str] = field(default_factory=list)
    # For each carried check, what became of the fact at each stage: see `scoring.survival`.
    trails: dict[str, str] = field(default_factory=dict)
    # What a track's scorer has to show beyond its checks, as JSON.
    report: dict[str, Any] = field(default_factory=dict)

    @property
    def disagrees(self) -> bool | None:
        """Whether the claim is wrong; None where there is no claim or nothing to hold it to."""
        if self.claimed is None or self.basis in (None, "claimed"):
            return None
        return self.claimed != (self.outcome == "pass")
