"""Drawing a sample to be labelled, and finding the strata within which a sample is random."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from scoring.statistics.units import Codes, Mask, renumber

MIN_IN_STRATUM = 5
# Counts of labels less likely than this were not drawn evenly.
UNEVEN = 0.01
# So many of each stratum are shuffled together, so that an item's turn does not tell its stratum.
_BLOCK = 4

Lots = NDArray[np.uint64]


class Uneven(Exception):
    """The labels pass over some level of a factor. Its message is that factor's name."""


def lots(numbers: Codes) -> Lots:
    """A different random number for each number, whatever others there are (SplitMix64)."""
    mixed: Lots = numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return mixed ^ (mixed >> np.uint64(31))


def draw(drawn: Lots, strata: Codes) -> Codes:
    """An order whose every beginning is a random sample, with about as many of each stratum."""
    order = np.lexsort((drawn, strata))
    places = np.arange(len(order)) - np.searchsorted(strata[order], strata[order])
    return order[np.lexsort((drawn[order].astype(np.uint16), places // _BLOCK))]


def strata_of(labelled: Mask, chains: Codes, planned: str, factors: Mapping[str, Codes]) -> Codes:
    """Strata of the `planned` factor, and of any other over which the labels are spread unevenly.

    That happens when chains are added after the labelling, or a sample came from a part of them.
    Raises Uneven where such a stratum has too few labels to stand for it.
    """
    strata: Codes = np.zeros(len(labelled), np.intp)
    for name in dict.fromkeys([planned, *factors]):
        levels, count = renumber(factors[name])
        if count < 2:
            continue
        odd = _odd_levels(labelled, chains, strata, levels, count)
        if name != planned and not odd.any():
            continue
        for split in (levels, np.where(odd[levels], levels, count)):
            finer, _ = renumber(strata * (count + 1) + split)
            if (np.bincount(finer, labelled) >= np.bincount(finer).clip(max=MIN_IN_STRATUM)).all():
                strata = finer
                break
        else:
            raise Uneven(name)
    return strata


def _odd_levels(labelled: Mask, chains: Codes, strata: Codes, levels: Codes, count: int) -> Mask:
    """By a binomial test of each level. A chain's checks may be drawn together, so count once."""
    from scipy.special import bdtr, bdtrc

    _, first, kinds = np.unique(chains * count + levels, return_index=True, return_inverse=True)
    labelled, strata, levels = np.bincount(kinds, labelled) > 0, strata[first], levels[first]
    chances = (np.bincount(strata, labelled) / np.bincount(strata).clip(min=1))[strata]
    n, found = int(labelled.sum()), np.bincount(levels[labelled], minlength=count)
    shares = (np.bincount(levels, chances) / max(n, 1)).clip(max=1)
    tails = np.minimum(bdtr(found, n, shares), bdtrc(found - 1, n, shares))
    odd: Mask = 2 * count * tails < UNEVEN
    return odd
