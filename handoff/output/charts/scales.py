"""How numbers are spaced along a line."""

import math
from itertools import pairwise
from statistics import median

from handoff.output.charts.spec import EVEN, LINEAR, LOG

# Past this many places on a line, intervals are bands, and not every place needs a name.
FEW_PLACES = 12


def placed(numbers: list[float], scale: str) -> list[float]:
    if scale == EVEN:
        return [float(place) for place in range(len(numbers))]
    return list(map(math.log10, numbers)) if scale == LOG else numbers


def evenness(places: list[float]) -> float:
    """The narrowest gap as a share of the mean gap, so 1 for equal steps."""
    gaps = [after - before for before, after in pairwise(places)]
    return min(gaps) * len(gaps) / sum(gaps) if any(gaps) else 1


def fitting(numbers: list[float], are_doses: bool) -> tuple[str, ...]:
    """The fittest comes first. A few doses each need room for a name; stages need a true slope."""
    if len(numbers) < 3:
        return ()
    true = [LINEAR, LOG] if numbers[0] > 0 else [LINEAR]
    room = {scale: round(evenness(placed(numbers, scale)), 6) for scale in true}
    if not are_doses or len(numbers) > FEW_PLACES:
        is_skewed = numbers[-1] >= 30 * numbers[0] and median(numbers) < numbers[-1] / 5
        best = true[-1] if is_skewed else LINEAR
    elif room[LINEAR] >= 0.7:
        best = LINEAR
    else:
        best = max(true, key=room.__getitem__) if max(room.values()) > 0.5 else EVEN
    return tuple(dict.fromkeys([best, *true, EVEN]))


def padded(values: list[float], share: float) -> tuple[float, float]:
    low, high = min(values), max(values)
    pad = high * share - low * share if high > low else abs(low) / 10 or 1
    return low - pad, high + pad
