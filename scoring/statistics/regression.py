"""Least squares over a design's cells, with errors clustered by task.

An observation is one task's mean in one cell. All of a cell's observations have the same row in
the design matrix, so matrices have a row for each cell, however many chains there are.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoring.statistics.units import Codes, Floats, Mask

# Less than this share of a column, a leverage or a variance is rounding.
TOLERANCE = 1e-9


@dataclass(frozen=True)
class Noise:
    """The sum of squares that a term would have by chance, and how well that is known."""

    expected: float
    above: float  # degrees of freedom of the term
    below: float  # and of `expected`


@dataclass(frozen=True, eq=False)
class Observations:
    values: Floats
    cells: Codes
    units: Codes

    @cached_property
    def sizes(self) -> Codes:
        return np.bincount(self.cells)

    @cached_property
    def sums(self) -> Floats:
        return _sum_by(self.cells, self.values)

    @cached_property
    def alone(self) -> Mask:
        """The observations that are their unit's only one."""
        alone: Mask = np.bincount(self.units)[self.units] == 1
        return alone

    @cached_property
    def several(self) -> tuple[Codes, Codes]:
        """The units with more than one observation, and each such observation's place in them."""
        return np.unique(self.units[~self.alone], return_inverse=True)

    def noise(self, directions: Floats, residuals: Floats, leverage: Floats) -> Noise | None:
        """The cluster-robust variance along a term's directions; None if nothing can measure it.

        Each unit estimates that variance, and weighs as much as it bears on the term. Their plain
        mean is taken where it is larger, since a small level whose few verdicts happen to agree
        would otherwise look certain. In a balanced design the two are the same.
        """
        lengths = np.square(directions).sum(axis=1)[self.cells]
        free = np.where(leverage < 1 - TOLERANCE, 1 - leverage, 0.0)
        # Fitting shrinks a residual by its leverage.
        scaled = np.divide(residuals, np.sqrt(free), np.zeros(free.size), where=free > 0)
        squares, spread = self._scores(directions, lengths, scaled)
        weights = _sum_by(self.units, lengths * (free > 0))
        whole = float(lengths.sum())
        telling = weights > TOLERANCE * whole / weights.size
        if not telling.any():
            return None
        weights, squares = weights[telling], squares[telling]
        variance = max(squares.sum() / weights.sum(), (squares / weights).mean())
        # Box's degrees of freedom above the line, and Satterthwaite's below it.
        above = np.trace(spread) ** 2 / np.square(spread).sum() if spread.any() else 1.0
        freedom = _sum_by(self.units, lengths * free)[telling] / weights
        below = weights.sum() ** 2 / (np.square(weights) / freedom).sum()
        return Noise(float(variance * whole), float(above), float(below))

    def _scores(self, directions: Floats, lengths: Floats, errors: Floats) -> tuple[Floats, Floats]:
        """Each unit's squared pull along the directions, and the covariance of all the pulls."""
        lone = np.square(errors) * self.alone
        squares = _sum_by(self.units, lone * lengths)
        spread = directions.T @ (directions * _sum_by(self.cells, lone)[:, None])
        units, places = self.several
        cells, errors = self.cells[~self.alone], errors[~self.alone]
        pulls = np.array([_sum_by(places, each[cells] * errors) for each in directions.T.copy()])
        squares[units] = np.square(pulls).sum(axis=0)
        return squares, spread + pulls @ pulls.T


class Design:
    """A matrix with a row for each cell. Its columns are picked by masks."""

    def __init__(self, matrix: Floats, data: Observations) -> None:
        self.data = data
        self.norms = np.sqrt(data.sizes @ np.square(matrix))
        self.norms[self.norms == 0] = 1.0
        self.matrix = matrix / self.norms
        self.gram = self.matrix.T @ (self.matrix * data.sizes[:, None])

    def beyond(self, wanted: Mask, given: Mask) -> Floats:
        """What the wanted columns add to the given: directions, orthonormal over observations."""
        basis = _whitening(self.gram[np.ix_(given, given)])
        shared = basis.T @ self.gram[np.ix_(given, wanted)]
        own = _whitening(self.gram[np.ix_(wanted, wanted)] - shared.T @ shared)
        weights = np.zeros((wanted.size, own.shape[1]))
        weights[wanted] = own
        weights[given] = -basis @ (shared @ own)
        return self.matrix @ weights

    def fit(self, columns: Mask) -> tuple[Floats, Floats]:
        """Each observation's residual and leverage."""
        basis = self.matrix[:, columns] @ _whitening(self.gram[np.ix_(columns, columns)])
        fitted, cells = basis @ (self.data.sums @ basis), self.data.cells
        return self.data.values - fitted[cells], np.square(basis).sum(axis=1)[cells]


def _whitening(gram: Floats) -> Floats:
    """Combinations of the columns that are orthonormal, and span what those span."""
    sizes, vectors = np.linalg.eigh(gram)
    combinations: Floats = vectors[:, sizes > TOLERANCE] / np.sqrt(sizes[sizes > TOLERANCE])
    return combinations


def _sum_by(groups: Codes, values: Floats) -> Floats:
    return np.bincount(groups, values).astype(np.float64)
