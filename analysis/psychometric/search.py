"""The global maximum of a psychometric function's likelihood.

With asymptotes or misrecorded choices it can have several peaks, and can level off as α grows. So
curves of every steepness are tried, up to a step.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import xlogy

from ...schema.base import Floats
from ..newton import Rows
from .sigmoids import ALPHA, PIVOT, STEP, Choices, Sigmoid

_SLOPES = 6
"""How many are tried in each direction."""
_CLIMBED = 4


@dataclass(frozen=True)
class Search:
    """A row a data set."""

    best: Floats
    height: Floats
    gentle: Floats
    step: Floats
    """The best of the curves that are not steep, and the best step."""
    curves: Floats
    heights: Floats
    """All that were tried, (sets, curves, 5), and their log likelihoods."""

    def __getitem__(self, rows: Rows) -> Self:
        return type(self)(*(part[rows] for part in vars(self).values()))


def search(data: Choices, model: Sigmoid) -> Search:
    """`data` has x of order 1."""
    sets = np.arange(len(data))

    def climb(starts: Floats, *, keep_alpha: bool) -> tuple[Floats, Floats]:
        owners = sets.repeat(starts.shape[1])
        fixed = np.full(len(owners), ALPHA) if keep_alpha else None
        curves, heights = model.climb(data, owners, starts.reshape(-1, 5), fixed)
        return curves.reshape(starts.shape), heights.reshape(starts.shape[:2])

    def highest(curves: Floats, heights: Floats) -> tuple[Floats, Floats]:
        return curves[sets, heights.argmax(axis=1)], heights.max(axis=1)

    steps = np.stack([_best_step(data, model, way) for way in (-1, 1)], axis=1)
    starts = steps[:, None].repeat(_SLOPES + 1, axis=1)
    starts[:, :-1, :, ALPHA] *= _slopes(data, steps[..., PIVOT]) / STEP
    grid, levels = climb(starts.reshape(len(data), -1, 5), keep_alpha=True)
    promising = np.argsort(-levels[:, :-2], axis=1)[:, :_CLIMBED]
    peaks, heights = climb(grid[sets[:, None], promising], keep_alpha=False)
    best, height = highest(peaks, heights)
    step, step_height = highest(grid[:, -2:], levels[:, -2:])
    steep = step_height >= height - 1e-6
    return Search(
        best=np.where(steep[:, None], step, best),
        height=np.where(steep, step_height, height),
        gentle=highest(grid[:, :-6], levels[:, :-6])[0],
        step=step,
        curves=np.hstack([grid, peaks]),
        heights=np.hstack([levels, heights]),
    )


def _slopes(data: Choices, pivots: Floats) -> Floats:
    """From a rise that spans all the levels to one among those nearest each of two pivots."""
    distances = np.abs(data.x[:, None] - pivots[..., None])
    distances = np.sort(np.where((distances > 0) & (data.count[:, None] > 0), distances, np.inf))
    last = np.isfinite(distances).sum(axis=2, keepdims=True) - 1
    near, far = (np.take_along_axis(distances, i, 2)[..., 0] for i in (last.clip(0) // 20, last))
    far, near = (np.where(np.isinf(distance), 1, distance) for distance in (far, near))
    return np.geomspace(0.7 / far, 4 / near, _SLOPES, axis=1)


def _best_step(data: Choices, model: Sigmoid, way: int) -> Floats:
    """The step that fits best, rising or falling. It lies between two levels, or on one.

    Choices right on it take any chance between its floor and its ceiling.
    """
    steps = np.tile([way * STEP, 0, 0.03, 0.03, 0], (len(data), 1))
    if not model.bias:
        return steps
    order = np.argsort(way * data.x, axis=1)
    x, sign, count = (
        np.take_along_axis(a, order, 1) for a in (way * data.x, data.sign, data.count)
    )
    counts = np.stack([sign > 0, sign < 0]) * count
    running = counts.cumsum(axis=2)
    first = np.diff(x, axis=1, prepend=-np.inf) > 0
    earlier = np.maximum.accumulate(np.where(first, running - counts, 0), axis=2)
    before = np.concatenate([running, earlier], axis=2)
    after = np.tile(running[..., -1:] - running, 2)
    at = running[..., -1:] - before - after

    def share(pair: Floats) -> Floats:
        return pair[0] / np.maximum(pair.sum(axis=0), 1)

    floor, miss = share(before), share(after[::-1])
    (*_, least, _), (*_, most, most_missed) = model.bounds
    floor, miss = np.clip(floor, least, most), np.minimum(miss, most_missed)
    if model.symmetric:
        floor = miss = np.minimum(share(before + after[::-1]), most_missed)
    slip = data.slip.mean(axis=1, keepdims=True) + 1e-12
    low, high = np.maximum(floor, slip), 1 - np.maximum(miss, slip)
    parts = zip((before, at, after), (low, np.clip(share(at), low, high), high), strict=True)
    fit = np.sum([xlogy(n[0], p) + xlogy(n[1], 1 - p) for n, p in parts], axis=0)
    gap = np.diff(x, axis=1, append=x[:, -1:] + 1)
    fit[:, : x.shape[1]] += 1e-7  # where both fit alike, the step is between the levels
    best = range(len(x)), np.where(np.tile(gap > 0, 2) & (low < high), fit, -np.inf).argmax(axis=1)
    steps[:, 2:] = np.column_stack(
        [floor[best], miss[best], way * np.hstack([x + gap / 2, x])[best]]
    )
    return steps
