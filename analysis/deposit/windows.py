"""Finding equal-error probes as crowds on the diagonal of the two models' fit errors.

`errors` is always (n, 2): M1's and M2's. `ordinary` holds the errors of many ordinary stimuli,
which show how crowded each place would be without equal-error probes.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ...schema.base import Floats

_NEIGHBOURS = 8
_CROWDED = 10
"""Times as dense as ordinary stimuli. Chance makes about one probe in 100,000 look so."""
_NEAR_DIAGONAL = 0.2
_LEVEL_GAP = 0.04
"""Both are differences of log errors."""
_SMALLEST_LEVEL = 12
_MOST_STRETCH = 10
_EXACT = 1e-3
"""Added to every width, so that the window of exactly equal errors does not close."""


@dataclass(frozen=True)
class Window:
    """The fit errors that count as equal and at a level."""

    levels: Floats
    widths: Floats
    """The furthest that the two errors lie from each other, M1's from the level, and M2's."""

    def nearest_level(self, errors: Floats) -> NDArray[np.intp]:
        return np.abs(errors.mean(axis=1, keepdims=True) - self.levels).argmin(axis=1)

    def distances(self, errors: Floats) -> Floats:
        """Shape (n, 3), to compare with `widths`."""
        level = self.levels[self.nearest_level(errors), None]
        return np.abs(np.column_stack([errors[:, 0] - errors[:, 1], errors - level]))

    def holds(self, errors: Floats) -> NDArray[np.bool_]:
        return np.logical_and.reduce(self.distances(errors) <= self.widths, axis=1)


def find_window(errors: Floats, ordinary: Floats) -> Window | None:
    """The levels, and widths that stop where probes thin out to twice the ordinary density."""
    weight = len(errors) / len(ordinary)
    crowds = _crowds(errors, ordinary, weight)
    if not crowds:
        return None
    levels = np.array([np.quantile(errors[c].mean(axis=1), [0.1, 0.9]).mean() for c in crowds])
    distances = Window(levels, np.zeros(3)).distances(np.concatenate([errors, ordinary]))
    worth = np.repeat([1.0, -2 * weight], [len(errors), len(ordinary)])
    widths = np.quantile(distances[np.concatenate(crowds)], 0.95, axis=0) + _EXACT

    def best_reach(reach: Floats, eligible: NDArray[np.bool_]) -> float:
        rows = np.flatnonzero(eligible)[np.argsort(reach[eligible])]
        return float(reach[rows[worth[rows].cumsum().argmax()]])

    for _ in range(3):
        # All three together first, since a probe can lie beyond two sides at once.
        stretch = (distances / widths).max(axis=1)
        widths *= best_reach(stretch, stretch < _MOST_STRETCH) + _EXACT
        for side in range(3):
            others_hold = np.logical_and.reduce(np.delete(distances <= widths, side, 1), axis=1)
            widths[side] = best_reach(distances[:, side], others_hold) + _EXACT
    return Window(levels, widths)


def concentration(window: Window, errors: Floats, ordinary: Floats) -> float:
    """The log likelihood ratio of the crowd in the window against chance."""
    found = int(window.holds(errors).sum())
    expected = len(errors) * (window.holds(ordinary).sum() + 1) / len(ordinary)
    return float(found * np.log(found / expected) - found + expected)


def _crowds(errors: Floats, ordinary: Floats, weight: float) -> list[NDArray[np.intp]]:
    """The rows of the probes at the heart of each level."""
    logs = np.log(errors)
    rows = np.flatnonzero(np.abs(logs[:, 0] - logs[:, 1]) < _NEAR_DIAGONAL)
    # A stimulus that everybody saw is no crowd by itself.
    distinct = np.unique(errors, axis=0)
    if len(rows) < _SMALLEST_LEVEL or len(distinct) <= _NEIGHBOURS:
        return []
    radius = np.ravel(KDTree(distinct).query(errors[rows], [_NEIGHBOURS + 1])[0])
    around = KDTree(ordinary).query_ball_point(errors[rows], radius, return_length=True)
    rows = rows[_CROWDED * around * weight * len(distinct) / len(errors) < _NEIGHBOURS]
    heights: Floats = logs[rows].mean(axis=1)
    gaps = np.flatnonzero(np.diff(np.sort(heights)) > _LEVEL_GAP) + 1
    crowds = np.split(rows[np.argsort(heights)], gaps)
    return [crowd for crowd in crowds if len(crowd) >= max(_SMALLEST_LEVEL, len(rows) / 50)]
