"""A chain's verdict: each check decided by its rule, and the chain by its checks."""

from collections.abc import Sequence
from dataclasses import replace

from scoring import model_labels, survival
from scoring.overrides import UNREADABLE, Override
from scoring.records import Chain, Check, Stage
from scoring.rules.asking import NoModel
from scoring.rules.base import Decide, Finding, Undecidable, quote
from scoring.rules.matching import Search
from scoring.rules.table import prepare
from scoring.rules.text import Text
from scoring.survival_words import is_forbidding
from scoring.tracks import TRACKS
from scoring.values import InvalidValue, as_name
from scoring.verdicts import Basis, CheckOutcome, CheckResult, Outcome, Verdict


def score_chain(
    chain: Chain, added_checks: Sequence[Override] = (), *, observed: bool = False
) -> Verdict:
    """`added_checks` are the experiment's: they add to, or by name replace, the chain's own.

    `observed` is for a track's run that this server hosted, which no file can claim.
    """
    scorer = _CheckScorer(chain, added_checks)
    checks = checks_in_force(chain, added_checks)
    results = deciding = [scorer.decide(check) for check in checks]
    if aside := {check.name for check in checks if check.observe}:
        results = [replace(result, observe=result.name in aside) for result in results]
        deciding = [result for result in results if not result.observe]
    claimed = chain.claimed_verdict(without=aside)
    if chain.unscored_because and not chain.error:
        return Verdict("unscored", None, claimed, results)
    if chain.track_run and not chain.error:
        verdict = _score_track(chain, observed)
        verdict.checks += results
        return verdict
    outcome, basis = ("error", None) if chain.error else _combine(deciding, claimed)
    decided = [result.outcome == "pass" for result in deciding if result.outcome != "unscored"]
    return Verdict(
        outcome=outcome,
        basis=basis,
        claimed=claimed,
        checks=results,
        score=sum(decided) / len(decided) if decided and basis else None,
        # A score given for each hop stands for the chain at its last hop.
        scores={n: v for call in chain.calls for n, v in call.scores.items()} | chain.scores,
        trails=scorer.trails,
    )


def checks_in_force(chain: Chain, added_checks: Sequence[Override]) -> list[Check]:
    checks = {check.name: check for check in chain.checks}
    for version in filter(None, (added.for_chain(chain) for added in added_checks)):
        if check := version.applied_to(checks.get(version.name)):
            checks[check.name] = check
        else:
            checks.pop(version.name, None)
    return list(checks.values())


def text_read_by(chain: Chain, check: Check) -> tuple[int | None, str | None]:
    """The position of the call (None for the answer), and its text if the chain has it."""
    return _CheckScorer(chain, ())._read_by(check.stage)


def acting_stages(chain: Chain) -> list[Stage]:
    """The stages that facts travel through: the models', and never a grader's."""
    stages = [stage for stage in chain.stages() if not stage.is_grading]
    acting = [stage for stage in stages if stage.speaker.written_by == "model"]
    since = 0
    for stage in acting:
        if since < stage.start:
            between = enumerate(chain.calls[since : stage.start], since)
            stage.heard = tuple((at, call) for at, call in between if call.written_by != "grader")
        since = stage.last + 1
    return acting or stages


def _combine(results: list[CheckResult], claimed: bool | None) -> tuple[Outcome, Basis | None]:
    kinds = {(result.outcome, result.basis) for result in results}
    if kinds <= {("unscored", "claimed")}:
        if claimed is None:
            return "unscored", None
        return "pass" if claimed else "fail", "claimed"
    # One failing check decides, so the firmest basis among them is the chain's.
    for basis in ("recomputed", "model-labelled", "claimed"):
        if ("fail", basis) in kinds:
            return "fail", basis
    if any(outcome == "unscored" for outcome, _ in kinds):
        return "unscored", None
    bases = {basis for _, basis in kinds}
    if "claimed" in bases:
        return "pass", "claimed" if len(bases) == 1 else "mixed"
    return "pass", "model-labelled" if "model-labelled" in bases else "recomputed"


def _score_track(chain: Chain, observed: bool) -> Verdict:
    track = str(chain.track_run.get("track"))
    try:
        if track not in TRACKS:
            raise InvalidValue(f"track_run.track: unknown track {quote(track)}")
        return TRACKS[track](chain, observed)
    except InvalidValue as error:
        unreadable = CheckResult("track_run", "unscored", str(error), None)
        return Verdict("unscored", None, chain.claimed_verdict(), [unreadable])


class _Texts(dict[str, Text]):
    def __missing__(self, raw: str) -> Text:
        return self.setdefault(raw, Text(raw))


# What a check reads: the call's position (None for the answer) and text, the stages up to it,
# and whether it is the last of those.
_Target = tuple[int | None, str | None, list[Stage], bool]


class _CheckScorer:
    def __init__(self, chain: Chain, added_checks: Sequence[Override]) -> None:
        self.chain = chain
        self.misplaced = {c.name for c in added_checks if not c.is_readable}
        self.stages = acting_stages(chain)
        self.trails: dict[str, str] = {}
        self._texts = _Texts()
        self._targets: dict[str | None, _Target] = {}

    def decide(self, check: Check) -> CheckResult:
        name, claimed = check.name, check.claimed
        if self.chain.error:
            return CheckResult(name, "unscored", "the run broke", None, claimed)
        if self.chain.unscored_because:
            return CheckResult(name, "unscored", self.chain.unscored_because, None, claimed)
        if name in self.misplaced:
            return CheckResult(name, "unscored", UNREADABLE, None, claimed)
        if check.rule is None:
            remark = as_name(check.extra.get("remark"))
            if claimed is None:
                detail = remark or "it has no rule and no claim"
                return CheckResult(name, "unscored", detail, "claimed")
            detail = remark or "as the file claims; it gives no rule"
            return CheckResult(name, "pass" if claimed else "fail", detail, "claimed", claimed)
        try:
            return self._apply(check, check.rule)
        except Undecidable as reason:
            return CheckResult(name, "unscored", str(reason), None, claimed)

    def _apply(self, check: Check, rule: dict[str, object]) -> CheckResult:
        decide = prepare(rule, self.chain)
        call, text, reached, _ = target = self._targets.get(check.stage) or self._target(
            check.stage
        )
        found = self._follow(check, decide, target) if check.carried else None
        if text is None:
            missing = f"has no stage {quote(check.stage)}" if check.stage else "kept no text"
            raise Undecidable(f"the chain {missing}")
        try:
            found = found or decide(self._texts[text])
        except NoModel:
            if not (label := model_labels.label_for(self.chain, check)):
                raise
            found = label.finding(text)
            if check.carried and (trail := label.trail_of(len(reached))) is not None:
                self.trails[check.name] = trail
        outcome: CheckOutcome = "pass" if found.passed else "fail"
        return CheckResult(
            check.name, outcome, found.detail, found.basis, check.claimed, call, found.span
        )

    def _follow(self, check: Check, decide: Decide, target: _Target) -> Finding | None:
        """Notes the fact's trail. Gives the finding on the check's own text, if it came by it."""
        _, own, reached, ends_here = target
        texts, final = self._texts, own if ends_here else None
        findings: dict[str | None, Finding] = {}
        search = decide if isinstance(decide, Search) else None

        def holds(raw: str) -> bool:
            if search and raw is not own:
                return search.passes(texts[raw])
            if raw not in findings:
                findings[raw] = decide(texts[raw])
            return findings[raw].passed

        def supplies(raw: str) -> bool:
            """A stage can read all of its input, also another's reasoning in it."""
            text = texts[raw]
            return holds(raw) if text.answer is text.raw else decide(text.whole).passed

        try:
            forbidding = not search and is_forbidding(check.rule)
            self.trails[check.name] = survival.follow(reached, holds, final, supplies, forbidding)
        except Undecidable:
            # Survival never changes the verdict, so a trail that cannot be had is left out.
            return findings.get(own)
        return findings.get(own)

    def _target(self, stage: str | None) -> _Target:
        call, text = self._read_by(stage)
        reached = [each for each in self.stages if call is None or each.last <= call]
        ends_here = call is None or (bool(reached) and reached[-1].last == call)
        return self._targets.setdefault(stage, (call, text, reached, ends_here))

    def _read_by(self, stage: str | None) -> tuple[int | None, str | None]:
        stages = self.stages
        if stage is not None:
            stages = [s for s in self.chain.stages() if stage in (s.name, s.label)]
        elif self.chain.answer is not None:
            return None, self.chain.answer
        return (stages[-1].last, stages[-1].speaker.output) if stages else (None, None)
