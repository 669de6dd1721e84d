"""Any mapping, run on the profile: its runs' labels and outcomes, and some of its chains whole."""

from collections import Counter
from collections.abc import Collection
from functools import cached_property
from typing import Any

from handoff.readers.mapping.chains import ChainBuilder
from handoff.readers.mapping.columns import Column, spread
from handoff.readers.mapping.draft.profile import Profile, Sampled
from handoff.readers.mapping.draft.runs import LAYOUT, Runs, fresh, runs_of
from handoff.readers.mapping.language import Mapping, Plan, compile_mapping, readings_of
from handoff.readers.mapping.records import selects
from handoff.readers.mapping.scope import Scope, TooCostly
from handoff.readers.results import Problem
from scoring.format import parse_chain
from scoring.records import Chain
from scoring.score import score_chain
from scoring.values import InvalidValue, as_number, as_verdict

_WHOLE_CHAINS = 40
SCORED = 2_500


class Trial:
    """`with_runs` are the files that could be read as runs. Raises InvalidMapping."""

    def __init__(
        self, profile: Profile, mapping: Mapping, with_runs: Collection[Sampled] = ()
    ) -> None:
        self.mapping = mapping
        self.joined: list[Sampled] = []
        # For each reading that has runs: its keys as written, as compiled, and the runs.
        self.readings: list[tuple[Mapping, Plan, Runs]] = []
        plans = readings_of(compile_mapping(mapping))
        for reading, plan in zip(readings_of(mapping), plans, strict=True):
            documents = profile.documents.values()
            globs = [join["files"] for join in plan.get("joins", {}).values() if "files" in join]
            joined = tuple(d for d in documents if any(selects(g, d.source.path) for g in globs))
            own = [d for d in documents if selects(plan.get("files", []), d.source.path)]
            own = [document for document in own if document not in joined]
            keys = (*LAYOUT, "rerun", "error") if reading.get("rerun") else LAYOUT
            layout = {key: reading[key] for key in keys if reading.get(key)}
            self.joined += joined
            if own and (runs := runs_of(own, layout, joined)).records:
                self.readings.append((reading, plan, runs))
        self.shapes = [runs for _, _, runs in self.readings]
        self.documents = [document for runs in self.shapes for document in runs.documents]
        used = {*self.documents, *self.joined}
        self.left_out = [document for document in with_runs if document not in used]
        self.count = sum(len(runs.records) for runs in self.shapes)
        self.is_whole = profile.is_whole and not any(runs.is_thinned for runs in self.shapes)
        self.has_checks = any(plan.get("checks") for _, plan, _ in self.readings)
        self.refusals: list[str] = []

    def column(self, *key: str) -> Column:
        """The values at one key of the mapping, such as "claimed", "passed"."""
        values: list[Any] = []
        text = ""
        for _, plan, runs in self.readings:
            found: Any = plan
            for name in key:
                found = found.get(name) if isinstance(found, dict) else None
            values += runs.column(found).values if found else [None] * len(runs.records)
            text = text or (found.text if found else "")
        return Column(text, key[-1:], values)

    def names(self, key: str) -> list[str]:
        named = [plan[key] for _, plan, _ in self.readings if isinstance(plan.get(key), dict)]
        return list(dict.fromkeys(name for each in named for name in each))

    @cached_property
    def task(self) -> Column:
        return self.column("task")

    @cached_property
    def file(self) -> Column:
        return Column("", ("file",), [x for runs in self.shapes for x in runs.file.values])

    @cached_property
    def factors(self) -> list[Column]:
        keys = [("model",), ("condition",), *(("factors", n) for n in self.names("factors"))]
        return [column for key in keys if (column := self.column(*key)).levels]

    @cached_property
    def varied(self) -> list[Column]:
        return [column for column in self.factors if len(set(column.labels)) > 1]

    @cached_property
    def cells(self) -> Counter[tuple[str | None, ...]]:
        levels = zip(*(column.labels for column in self.varied), strict=True)
        return Counter(levels) or Counter({(): self.count})

    @cached_property
    def chains(self) -> list[Chain]:
        """A few, with the fields that the mapping leaves over."""
        built = (
            self.chain_at(place, with_leftovers=True)
            for place in spread(self._places, _WHOLE_CHAINS)
        )
        return list(filter(None, built))

    @cached_property
    def claims(self) -> list[bool | None]:
        return [_read(as_verdict, value) for value in self.column("claimed", "passed").values]

    @cached_property
    def outcomes(self) -> dict[int, str]:
        """By the run's place. Where checks decide, a large upload has them for a sample."""
        if self.has_checks:
            places = spread(range(self.count), SCORED)
            chains = {place: self.texts_at(place) for place in places}
            return {place: score_chain(chain).outcome for place, chain in chains.items() if chain}
        errors = self.column("error").values
        words = {True: "pass", False: "fail", None: "unscored"}
        return {
            place: "error"
            if error and parse_chain({"calls": [], "error": error}).error
            else words[claim]
            for place, (error, claim) in enumerate(zip(errors, self.claims, strict=True))
        }

    @cached_property
    def overturned(self) -> int:
        """How many stored verdicts the checks decide otherwise."""
        wrong = {True: "fail", False: "pass", None: ""}
        return sum(outcome == wrong[self.claims[place]] for place, outcome in self.outcomes.items())

    def scores(self, name: str) -> list[float | None]:
        return [_read(as_number, value) for value in self.column("scores", name).values]

    def texts_at(self, place: int) -> Chain | None:
        """A run with no more than its checks need."""
        plan, scope = self._places[place]
        keys = ("error", "checks", "claimed", "answer", "stages")
        return self.chain_at(({key: plan[key] for key in keys if key in plan}, scope))

    def chain_at(self, place: tuple[Plan, Scope], with_leftovers: bool = False) -> Chain | None:
        plan, scope = place
        try:
            return parse_chain(
                ChainBuilder(plan, fresh(scope), {}).build(with_leftovers=with_leftovers)
            )
        except (InvalidValue, TooCostly) as error:
            self.refusals.append(str(Problem(scope.record.file, scope.record.where, str(error))))
            return None

    @cached_property
    def _places(self) -> list[tuple[Plan, Scope]]:
        return [(plan, scope) for _, plan, runs in self.readings for scope in runs.scopes]


def _read(read: Any, value: Any) -> Any:
    try:
        return read(value, "")
    except InvalidValue:
        return None
