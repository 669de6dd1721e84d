"""The followed facts of some results. Reading them starts no work."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from handoff.errors import Unfollowed
from handoff.models import Call, FactTemplate, ScoringRun
from handoff.queries.kept import kept
from handoff.queries.results import Results
from handoff.store.facts import segments, templates
from handoff.store.facts.layout import Columns, FactRow
from handoff.store.facts.templates import Basis, Sample
from scoring.facts.results import Followed
from scoring.records import Chain
from scoring.statistics.units import Codes, Floats, Mask

_ENOUGH_PASSES = 5
_NEXT_TO_NONE = 0.1


@dataclass(frozen=True)
class Stored:
    """`place` has each chain's row in `columns`, or -1 if it broke or is `missing`."""

    columns: Columns
    place: Codes
    missing: Mask

    @property
    def nbytes(self) -> int:
        return self.columns.nbytes + self.place.nbytes + self.missing.nbytes

    def by_chain(self, values: np.ndarray) -> Floats:
        """A column in the order of the results, with NaN for a chain that is not in it."""
        return np.append(values.astype(float), np.nan)[self.place]


def so_far(results: Results) -> Stored:
    """It may be partial, and whoever shows it must say so."""
    return _read(results, tuple(pk for b in bases(results) for pk in segments.listed(b)))


def whole(results: Results) -> Stored:
    if (stored := so_far(results)).missing.any():
        raise Unfollowed([basis.experiment_id for basis in bases(results)])
    return stored


def at_hand(results: Results) -> Stored | None:
    """The whole, if that takes no work."""
    if _is_settled(results) and not (stored := so_far(results)).missing.any():
        return stored
    return None


def share(part: np.ndarray, total: np.ndarray) -> Floats:
    """NaN of nothing."""
    shares = np.full(len(total), np.nan)
    np.divide(part, total, out=shares, where=total > 0, dtype=float)
    return shares


def are_needless(results: Results, stored: Stored, rows: Codes) -> bool:
    """Whether even chains that pass keep next to no facts, so that the task is not to relay them.

    Where too few of the rows pass to tell, as in a list of failures, all the chains are asked.
    """
    end = stored.columns.end
    shares = stored.by_chain(share(end.named("kept"), end.named("followed")))
    is_telling = np.isfinite(shares) & results.has("outcome", "pass")
    for passed in (shares[rows][is_telling[rows]], shares[is_telling]):
        if passed.size >= _ENOUGH_PASSES:
            return bool(passed.mean() < _NEXT_TO_NONE)
    return False


def followed(results: Results, chain: Chain) -> Followed:
    """One chain of one experiment, as the tables count it."""
    # The finder is slow to import, and most requests never need it.
    from scoring.facts.follow import follow

    [basis] = bases(results)
    return follow(chain, basis.template)


def instructions(results: Results) -> list[str]:
    """The sentences of first inputs that were not taken for source."""
    lines = {line for basis in bases(results) for line in basis.template}
    return sorted(line for line in lines if any(map(str.isalpha, line)))


def fact_rows(results: Results, rows: Codes) -> Iterator[tuple[int, list[FactRow]]]:
    """Each row that has been followed, with its facts."""
    pks = results.pks[rows].tolist()
    found: dict[int, list[FactRow]] = {}
    for basis in bases(results):
        found |= segments.fact_rows(basis, pks)
    return ((row, found[pk]) for row, pk in zip(rows.tolist(), pks, strict=True) if pk in found)


def missed(results: Results, rows: Codes) -> dict[int, list[FactRow]]:
    """By row, the facts that were changed, lost or invented. A row not yet followed is absent.

    Stages that solve a problem lose nothing by not repeating it.
    """
    if not _is_settled(results):
        return {}
    stored = so_far(results)
    needless = are_needless(results, stored, results.everything)

    def is_missed(row: int, fact: FactRow) -> bool:
        is_solving = needless or "solving" in stored.columns.traits.item(stored.place[row])
        return fact.is_invented or fact.fate in ("changed", "" if is_solving else "lost")

    return {
        row: [fact for fact in facts if is_missed(row, fact)]
        for row, facts in fact_rows(results, rows[stored.place[rows] >= 0])
    }


@kept
def has_texts(results: Results) -> bool:
    owners = ScoringRun.objects.filter(pk__in=results.run_ids).values("experiment")
    calls = Call.objects.filter(chain__experiment__in=owners, chain__hidden=False)
    return calls.exclude(output="").exists()


@kept
def bases(results: Results) -> list[Basis]:
    return list(map(templates.basis_of, _samples(results)))


def _is_settled(results: Results) -> bool:
    """Whether the templates are stored, so that no text need be read for them."""
    owners = FactTemplate.objects.filter(experiment__runs__in=results.run_ids)
    digests = set(owners.values_list("experiment", "sample"))
    return bool(digests) and all((s.experiment_id, s.digest) in digests for s in _samples(results))


@kept
def _samples(results: Results) -> list[Sample]:
    runs = ScoringRun.objects.filter(pk__in=results.run_ids).only("experiment")
    return list(map(templates.sample_of, runs))


@kept
def _read(results: Results, segment_ids: tuple[int, ...]) -> Stored:
    columns = segments.columns(segment_ids)
    pks, first = np.unique(columns.pk.array, return_index=True)
    at = np.searchsorted(pks, results.pks)
    is_intact = ~results.has("outcome", "error")
    is_held = (np.append(pks, -1)[at] == results.pks) & is_intact
    return Stored(columns, np.where(is_held, np.append(first, -1)[at], -1), is_intact & ~is_held)
