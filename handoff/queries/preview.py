"""What a mapping would make of an upload, worked out on an excerpt and stored nowhere."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, NoReturn

from handoff.models import Experiment, Upload, slug_of
from handoff.queries.specimens import Specimen as Specimen
from handoff.queries.specimens import specimen_of as specimen_of
from handoff.readers import reading
from handoff.readers.mapping.excerpt import MAX_RECORDS, Excerpt
from handoff.readers.mapping.reader import MappedReader
from handoff.readers.results import Problem, Reading
from scoring.overrides import Override
from scoring.records import Chain, recorded_sum
from scoring.rules.asking import judged_by
from scoring.rules.base import Undecidable
from scoring.score import checks_in_force, score_chain
from scoring.spellings import Alike, Merges, find_alike
from scoring.values import as_name, excerpt, many
from scoring.verdicts import Verdict

SHOWN_CHAINS = 3
_MAX_FACTORS = 6


@dataclass(frozen=True)
class Destination:
    """What an experiment does to the chains that come into it. A new one does nothing."""

    slug: str = ""
    checks: list[Override] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def named(cls, name: str) -> "Destination":
        found = Experiment.objects.select_related("run").filter(slug=slug_of(name)).first()
        if found is None:
            return cls()
        return cls(found.slug, found.current_run.overrides, found.details)

    @cached_property
    def merges(self) -> Merges:
        return Merges(self.details)


@dataclass(frozen=True)
class Scored:
    chain: Chain
    verdict: Verdict
    origin: str
    destination: Destination = field(default_factory=Destination)

    @property
    def task(self) -> str | None:
        return as_name(self.destination.merges.level("task", self.chain.task))

    @cached_property
    def factors(self) -> dict[str, str | None]:
        levels = self.destination.merges.applied_to(self.chain.all_factors())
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
        part, chains = self.excerpt, many(len(self.chains), "chain")
        if self.is_complete:
            return f"The whole upload: {chains}."
        files = "the file" if len(part.files) == 1 else f"{len(part.files):,} files"
        if part.left_out:
            files = f"{len(part.files):,} of {len(part.files) + part.left_out:,} files"
        start = "the start of " if part.cut or self.stopped else ""
        return f"A sample: {chains} from {start}{files}. The import reads everything."

    @cached_property
    def levels(self) -> dict[str, set[str | None]]:
        """Of each factor that any chain has, with the model and the condition first."""
        names = dict.fromkeys(n for e in self.chains for n, level in e.factors.items() if level)
        ranked = sorted(names, key=lambda name: (name != "model", name != "condition"))
        return {name: {each.factors.get(name) for each in self.chains} for name in ranked}

    @cached_property
    def by(self) -> list[str]:
        """Where there are too many factors, those that vary come first."""
        kept = sorted(self.levels, key=lambda name: len(self.levels[name]) == 1)[:_MAX_FACTORS]
        return [name for name in self.levels if name in kept]

    @cached_property
    def whole(self) -> dict[str, Any]:
        return _tally(self.chains)

    @property
    def alike(self) -> list[Alike]:
        counted = ((each.factors | {"task": each.task}, 1) for each in self.chains)
        return find_alike(counted, self.chains[0].destination.details) if self.chains else []

    @cached_property
    def checked_by(self) -> Destination | None:
        """The experiment, if its own checks bear on any of the chains."""
        for each in self.chains:
            chain, added = each.chain, each.destination.checks
            if added and checks_in_force(chain, added) != checks_in_force(chain, ()):
                return each.destination
        return None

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
        tasks = Counter(each.task for each in self.chains if each.task is not None)
        for alike in self.alike:
            yield f"{alike} The experiment's page offers to merge them."
        if not tasks:
            yield "Pick a task under “More”, so that conditions are compared on the same tasks."
        elif len(self.groups) > 1 and max(tasks.values()) == 1 and self.is_complete:
            yield "No task occurs twice, so nothing can be paired. Is the task a run's own id?"
        if len(self.groups) > max(len(chains) // 2, 12):
            yield "Most groups have one run. Is the model, condition or a factor really an id?"
        if "model" not in self.levels:
            yield "No model is named. If the files do not say, give it under “More”, as fixed text."
        if not any(chain.calls for chain in chains):
            yield "No stage is read, so there are no transcripts. Add one if the files hold text."
        if not any(v.outcome in ("pass", "fail") or v.scores for v in verdicts):
            yield "Nothing is measured yet. Pick a stored verdict, or add a check or a score."
        elif {v.basis for v in verdicts} - {None} == {"claimed"}:
            yield "Pass and fail are taken from the files. To recompute them, add a check."
        undecided = Counter(
            (check.name, check.detail)
            for verdict in verdicts
            for check in verdict.checks
            if check.outcome == "unscored" and verdict.outcome != "error"
        )
        for (name, reason), count in undecided.most_common(3):
            yield f"Check “{excerpt(name)}” is unscored in {count:,} of {len(chains):,}: {reason}."


def preview(
    part: Excerpt,
    mapping: dict[str, Any],
    constants: Mapping[str, str],
    experiment_of: Callable[[str | None], str] | None = None,
) -> Preview:
    """`experiment_of` is given the experiment that a chain names, and says where it goes."""
    reader = MappedReader(mapping)
    used = {file.path for file in part.files if reader.selects(file) or reader.is_joined(file)}
    # Shortening a file that is not read loses nothing.
    found = Preview(replace(part, cut=0) if used <= part.whole else part, [], list(part.problems))
    destination_named = cache(Destination.named)
    for item in reading.read(part.files, mapping, constants):
        if max(len(found.chains), len(found.problems)) > MAX_RECORDS + len(part.files):
            found.stopped = True
            break
        if isinstance(item, Reading):
            origin = ", ".join(filter(None, [item.file, item.where]))
            to = (
                destination_named(experiment_of(item.experiment))
                if experiment_of
                else Destination()
            )
            with judged_by(_no_model_yet, _no_model_yet):
                verdict = score_chain(item.chain, to.checks)
            found.chains.append(Scored(item.chain, verdict, origin, to))
        elif isinstance(item, Problem):
            found.problems.append(item)
    return found


def preview_of(
    upload: Upload, mapping: dict[str, Any], constants: Mapping[str, str], experiment: str | None
) -> Preview:
    """With the checks and merged labels of the experiment that the chains would go to."""
    part = specimen_of(upload).excerpt
    return preview(part, mapping, constants, lambda named: experiment or named or upload.name)


def _no_model_yet(_question: object) -> NoReturn:
    raise Undecidable("a preview asks no model")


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
