"""Trials gathered by their level of x, to be fitted, tested for lack of fit, and drawn."""

import numpy as np

from ...schema.base import Floats
from ..newton import Rows
from .sigmoids import Choices


def pool(x: Floats, tally: Floats, groups: list[Rows], size: int) -> list[tuple[Rows, Choices]]:
    """Batches of groups, each of about `size` cells at most, with their choices in order of x.

    `tally` is (2, rows): each row's 1s and 0s. Like choices at one level share a cell.
    """
    cells = []
    for rows in groups:
        levels, counts = count_levels(x[rows], tally[:, rows])
        level, kind = np.nonzero(counts.T)
        cells.append(np.array([levels[level], 1 - 2 * kind, counts[kind, level]]))
    lengths = np.array([own.shape[1] for own in cells])
    magnitudes = np.ceil(np.log2(np.maximum(lengths, 32)))  # groups of like size share a batch
    batches = []
    for magnitude in np.unique(magnitudes):
        alike = np.flatnonzero(magnitudes == magnitude)
        most = int(np.clip(size // 2**magnitude, 1, 1000))
        for members in np.array_split(alike, -(-len(alike) // most)):
            padded = np.zeros((3, len(members), max(lengths[members].max(), 1)))
            for row, member in enumerate(members):
                padded[:, row, : lengths[member]] = cells[member]
            faithful = np.ones((len(members), 1))
            batches.append((members, Choices(*padded, slip=0 * faithful, fidelity=faithful)))
    return batches


def count_levels(x: np.ndarray, tally: Floats) -> tuple[Floats, Floats]:
    """The distinct values of `x` in order, and the sum of each row of `tally` at each."""
    levels, places = np.unique(x, return_inverse=True)
    return levels, np.array([np.bincount(places, row, len(levels)) for row in tally], float)


def sort_into_bins(x: Floats, count: Floats) -> Rows:
    """The bin of each cell, along rows that are in order of `x`.

    A bin is a level, unless the levels are many and thin, as after a staircase. Neighbours then
    share 8 to 20 bins of about equal numbers of trials.
    """
    first = (np.diff(x, prepend=-np.inf) != 0) & (count > 0)
    level = np.maximum(first.cumsum(axis=-1) - 1, 0)
    running = count.cumsum(axis=-1)
    total, levels = np.maximum(running[..., -1:], 1), level[..., -1:] + 1
    earlier = np.maximum.accumulate(np.where(first, running - count, 0), axis=-1)
    shared = (earlier / total * np.clip(total // 10, 8, 20)).astype(np.intp)
    return np.where(levels <= np.maximum(total // 10, 8), level, shared)
