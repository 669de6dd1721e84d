"""What a mapping would make of an upload, worked out on an excerpt and stored nowhere."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from handoff.models import Upload
from handoff.models.mappings import SavedMapping
from handoff.readers import reading
from handoff.readers.mapping.draft import Draft
from handoff.readers.mapping.excerpt import MAX_RECORDS, Excerpt, excerpt_of
from handoff.readers.mapping.fingerprint import fingerprint
from handoff.readers.results import Problem, Reading
from handoff.store import blobs
from scoring.records import Chain, recorded_sum
from scoring.score import score_chain
from scoring.values import as_name, excerpt
from scoring.verdicts import Verdict

SHOWN_CHAINS = 3
_MAX_FACTORS = 6


@dataclass(frozen=True)
class Specimen:
    """An upload's files never change, so what follows from them alone is worked out once."""

    upload: Upload

    @cached_property
    def excerpt(self) -> Excerpt:
        return excerpt_of(blobs.sources_of(self.upload))

    @cached_property
    def drafter(self) -> Draft:
        """It samples the whole upload, as `handoff mapping` does, so that the two agree."""
        return Draft(blobs.sources_of(self.upload))

    @property
    def draft(self) -> dict[str, Any]:
        return self.drafter.best

    @cached_property
    def shape(self) -> str | None:
        return fingerprint(self.excerpt.files)

    def saved_mappings(self) -> list[SavedMapping]:
        """Those made for files of this shape, newest first."""
        same = SavedMapping.objects.filter(shape=self.shape).exclude(shape=None)
        return list(same.order_by("-saved"))


def specimen_of(upload: Upload) -> Specimen:
    return _specimen(upload, upload.created)


@lru_cache(maxsize=4)
def _specimen(upload: Upload, _created: object) -> Specimen:
    return Specimen(upload)


@dataclass(frozen=True)
class Scored:
    chain: Chain
    verdict: Verdict
    origin: str

    @cached_property
    def factors(self) -> dict[str, str | None]:
        levels = self.chain.all_factors()
        names = ("model", "condition", *self.chain.factors)
        return {name: as_name(levels.get(name)) for name in names}


@dataclass
class Preview:
    excerpt: Excerpt
    chains: list[Scored] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    stopped: bool = False

    @property
    def is_complete(self) -> bool:
        return not (self.stopped or self.excerpt.cut or self.excerpt.left_out)

    @property
    def coverage(self) -> str:
        part, count = self.excerpt, len(self.chains)
        chains = f"{count:,} chain{'' if count == 1 else 's'}"
        if self.is_complete:
            return f"The whole upload: {chains}."
        files = "the file" if len(part.files) == 1 else f"{len(part.files):,} files"
        if part.left_out:
            files = f"{len(part.files):,} of {len(part.files) + part.left_out:,} files"
        start = "the start of " if part.cut or self.stopped else ""
        return f"A sample: {chains} from {start}{files}. The import reads everything."

    @cached_property
    def by(self) -> list[str]:
        names = (n for each in self.chains for n, level in each.factors.items() if level)
        return sorted(dict.fromkeys(names), key=lambda n: (n != "model", n != "condition"))[
            :_MAX_FACTORS
        ]

    @cached_property
    def groups(self) -> dict[tuple[str | None, ...], list[Scored]]:
        groups = defaultdict(list)
        for each in self.chains:
            groups[tuple(map(each.factors.get, self.by))].append(each)
        return dict(groups)

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        return [
            {"levels": dict(zip(self.by, levels, strict=True)), **_tally(members)}
            for levels, members in self.groups.items()
        ]

    @cached_property
    def first_chains(self) -> list[Scored]:
        """From different rows of the table, where it has several."""
        leading = [members[0] for members in self.groups.values()][:SHOWN_CHAINS]
        others = [
            each for each in self.chains[:SHOWN_CHAINS] if all(each is not x for x in leading)
        ]
        return [*leading, *others][:SHOWN_CHAINS]

    def hints(self) -> Iterator[str]:
        """What would disappoint after the import, and the picker that mends it."""
        if not self.chains:
            return
        chains, verdicts = [e.chain for e in self.chains], [e.verdict for e in self.chains]
        tasks = Counter(chain.task for chain in chains if chain.task is not None)
        if not tasks:
            yield "Pick a task. Without one, conditions cannot be compared in pairs."
        elif len(self.groups) > 1 and max(tasks.values()) == 1 and self.is_complete:
            yield "No task occurs twice, so nothing can be paired. Is the task a run's own id?"
        if len(self.groups) > max(len(chains) // 2, 12):
            yield "Most rows hold one chain. Is the model, condition or a factor an id?"
        if "model" not in self.by:
            yield "No model is named. If the files do not say, choose “Fixed text” under Model."
        if not any(chain.calls for chain in chains):
            yield "No stage is read, so there are no transcripts. Add one if the files hold text."
        if not any(v.outcome in ("pass", "fail") or v.scores for v in verdicts):
            yield "Nothing is measured yet. Pick a stored verdict, or add a check or a score."
        elif {v.basis for v in verdicts} - {None} == {"claimed"}:
            yield "The verdicts are as the files claim. A check with a rule would audit them."
        undecided = Counter(
            (check.name, check.detail)
            for verdict in verdicts
            for check in verdict.checks
            if check.outcome == "unscored" and verdict.outcome != "error"
        )
        for (name, reason), count in undecided.most_common(3):
            yield f"Check “{excerpt(name)}” is unscored in {count:,} of {len(chains):,}: {reason}."


def preview(part: Excerpt, mapping: dict[str, Any], constants: Mapping[str, str]) -> Preview:
    found = Preview(part, problems=list(part.problems))
    for item in reading.read(part.files, mapping, constants):
        if max(len(found.chains), len(found.problems)) > MAX_RECORDS + len(part.files):
            found.stopped = True
            break
        if isinstance(item, Reading):
            origin = ", ".join(filter(None, [item.file, item.where]))
            found.chains.append(Scored(item.chain, score_chain(item.chain), origin))
        elif isinstance(item, Problem):
            found.problems.append(item)
    return found


def _tally(members: list[Scored]) -> dict[str, Any]:
    verdicts = [each.verdict for each in members]
    outcomes = Counter(verdict.outcome for verdict in verdicts)
    scores = defaultdict(list)
    for verdict in verdicts:
        for name, value in verdict.scores.items():
            scores[name].append(value)
    return {
        "chains": len(members),
        "scored": outcomes["pass"] + outcomes["fail"],
        "passed": outcomes["pass"],
        "errors": outcomes["error"],
        "on_claims": sum(verdict.basis in ("claimed", "mixed") for verdict in verdicts),
        "disagreements": recorded_sum([verdict.disagrees for verdict in verdicts]),
        "tokens": recorded_sum([each.chain.usage().tokens for each in members]),
        "scores": {name: {"n": len(v), "mean": _mean(v)} for name, v in scores.items()},
    }


def _mean(values: list[float]) -> float:
    """Each is divided first, so that huge values cannot overflow."""
    return sum(value / len(values) for value in values)
