"""The likeliest reading of a whole upload, and the rivals that differ in what one run is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from handoff.readers.mapping.draft import companions, globs
from handoff.readers.mapping.draft.companions import Part, Pile
from handoff.readers.mapping.draft.compose import Pool, compose
from handoff.readers.mapping.draft.copies import copies_among
from handoff.readers.mapping.draft.layouts import Layout, layouts_of
from handoff.readers.mapping.draft.profile import Profile, Sampled
from handoff.readers.mapping.draft.runs import Runs, runs_of
from handoff.readers.mapping.draft.shapes import shapes_of, variants_of
from handoff.readers.mapping.language import Mapping
from handoff.readers.sources import Source
from scoring.values import clean

_FEW_FILES = 50
# Files that were left out may be the very ones wanted: far enough behind to raise no doubt.
_INSTEAD = 3.4


@dataclass(frozen=True)
class Proposal:
    """Each shape of file with its part and layout. It trails the best by `behind`."""

    parts: tuple[tuple[Pile, Part, Layout], ...]
    behind: float = 0.0

    @property
    def count(self) -> int:
        return sum(len(layout.runs.records) for _, part, layout in self.parts if part == "runs")


class Search:
    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.copies: list[Sampled] = []
        self._mappings: dict[Proposal, Mapping] = {}
        self._pools: dict[tuple[Runs, ...], Pool] = {}
        shapes = shapes_of(profile.documents.values())
        piles = [pile for shape in shapes for pile in self._piles(shape) if pile.runs.records]
        self.piles = companions.arrange(piles) if piles else []

    def proposals(self) -> Iterator[Proposal]:
        """The best, then those that differ from it in one choice."""
        best = [(pile, pile.part, pile.layouts[0]) for pile in self.piles]
        yield from [Proposal(tuple(best))] if best else []
        for index, (pile, part, first) in enumerate(best):
            rivals: list[tuple[Part, Layout, float]] = [
                (part, each, first.odds - each.odds) for each in pile.layouts[1:] if part == "runs"
            ]
            if index and pile.holds_runs:
                others: list[Part] = ["runs", "joined", "left out"]
                others = [p for p in others if p != part and (p != "joined" or pile.joins)]
                rivals += [
                    (p, first, (0.5 if pile.is_unsure else 3) + n) for n, p in enumerate(others)
                ]
            for other, layout, behind in rivals:
                yield Proposal((*best[:index], (pile, other, layout), *best[index + 1 :]), behind)
            if index and pile.holds_runs and part == "left out":
                yield Proposal(((pile, "runs", first),), _INSTEAD)

    def mapping_of(self, proposal: Proposal) -> Mapping:
        if proposal not in self._mappings:
            self._mappings[proposal] = self._composed(proposal)
        return self._mappings[proposal]

    def _composed(self, proposal: Proposal) -> Mapping:
        read = {pile: layout for pile, part, layout in proposal.parts if part == "runs"}
        joined = [pile for pile, part, _ in proposal.parts if part == "joined"]
        shapes = []
        for target, layout in read.items():
            own = [pile for pile in joined if target in pile.joins]
            joins = {self._join_name(pile, joined): self._join(pile, target) for pile in own}
            joinable = tuple(d for pile in own for d in pile.documents if d not in layout.documents)
            keys = layout.keys | ({"joins": joins} if joins else {})
            shapes.append(runs_of(layout.documents, keys, joinable))
        files = [self._globs(layout, index > 0) for index, layout in enumerate(read.values())]
        mapping: Mapping = clean(compose(self.pool_of(shapes), files))
        return mapping

    def pool_of(self, shapes: list[Runs]) -> Pool:
        if tuple(shapes) not in self._pools:
            self._pools[tuple(shapes)] = Pool(shapes)
        return self._pools[tuple(shapes)]

    def _piles(self, documents: list[Sampled]) -> Iterator[Pile]:
        layouts, beside = layouts_of(documents)
        if not layouts[0].runs.records:
            layouts = layouts[1:] or layouts
        copies = copies_among(runs_of(documents, _ungathered(layouts[0].keys)))
        self.copies += copies
        for variant in variants_of(layouts[0].runs):
            if own := [document for document in variant if document not in copies]:
                yield Pile([Layout(own, each.keys, each.odds) for each in layouts])
        for layout in beside if not copies and len(documents) < _FEW_FILES else []:
            yield Pile([layout], share=0.01)

    def _others(self, documents: list[Sampled]) -> list[Source]:
        own = {document.source for document in documents}
        return [source for source in self.profile.documents if source not in own]

    def _globs(self, layout: Layout, by_name: bool) -> list[str]:
        """Files that were not looked at go with the main shape."""
        others = [s for s in self._others(layout.documents) if not self._is_broken(s) or by_name]
        by_name &= len(self.profile.documents) < len(self.profile.sources)
        name = globs.names_for if by_name else globs.globs_for
        return name(layout.documents, others)

    def _is_broken(self, source: Source) -> bool:
        """Such a file stays among those to read, so that its fault is reported."""
        document = self.profile.documents[source]
        return bool(document.found) and not document.values

    def _join(self, pile: Pile, target: Pile) -> Mapping:
        is_beside = pile.documents == target.documents
        files = not is_beside and globs.names_for(pile.documents, self._others(pile.documents))
        return {
            key: value for key, value in {"files": files, **pile.joins[target]}.items() if value
        }

    def _join_name(self, pile: Pile, joined: list[Pile]) -> str:
        stems = [p.runs.name if p.share < 1 else _ending(p.documents) for p in joined]
        stem = stems[joined.index(pile)]
        return stem if stems.count(stem) == 1 else f"{stem} {joined.index(pile) + 1}"


def _ending(documents: list[Sampled]) -> str:
    """The last word of their names where several files share it, or else the first one's name."""
    words = {re.split("[-_. ]", document.source.stem)[-1] for document in documents}
    is_shared = len(words) == 1 < len(documents) and all(words)
    return (words.pop() if is_shared else documents[0].source.stem)[-40:]


def _ungathered(keys: Mapping) -> Mapping:
    return {k: x for k, x in keys.items() if k not in ("group", "order", "across_files", "links")}
