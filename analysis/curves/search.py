"""The kernel parameters and noise level of greatest marginal likelihood, for a batch of curves.

Parameters are tried all over their range, each at its best noise level, and the promising ones are
then refined.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from ...schema.base import Floats
from ..newton import Peaks, Rows, by_differences, maximize
from ..peaks import interpolated_peak
from .kernels import LONGEST, CurveKernel, median_gap
from .likelihood import Curves, profile_likelihoods

NOISE_TO_SIGNAL = (1e-5, 1e2)

_LOG_RATIOS = 2 * np.log(np.geomspace(*NOISE_TO_SIGNAL, num=43))
_GRID_STEP = 0.21
_FILL_WITHIN, _CLIMB_WITHIN = 4.0, 1.5
"""Of the highest log likelihood so far."""
_ROUGH, _TOLERANCE = 0.1, 5e-4
_STRIDES = {"length_scale": 0.5, "period": 0.05, "signal_sd": 2.0}
_LIKELY = {"run": (-3, 1), "mixture": (-1, 4), "signal_sd": (-6, 6)}
"""Where starts are scattered, as logarithms."""

Heights: TypeAlias = Callable[[Floats, Rows], Floats]
"""The log likelihood of rows of parameters, each on its owner's curve at the best noise level."""


@dataclass(frozen=True)
class Optimum:
    """Of one curve."""

    theta: Floats
    noise_ratio: float
    variance: float
    log_likelihood: float
    length_at_bound: bool
    noise_at_bound: bool


def search(kernel: CurveKernel, curves: Curves) -> list[Optimum]:
    """`curves` have an x that spans 1 and has a mean of 0."""
    everyone = np.arange(len(curves.points))
    low, high = kernel.bounds(np.array([median_gap(curves[row][0]) for row in everyone.tolist()]))
    lengths = [kind == "length_scale" for kind, _ in kernel.parameters]
    tried: list[tuple[Rows, Floats, Floats, Floats]] = []

    def heights(theta: Floats, owners: Rows) -> Floats:
        at_each, _ = profile_likelihoods(kernel, curves, owners, theta, np.exp(_LOG_RATIOS))
        positions, best = interpolated_peak(at_each)
        best = np.nan_to_num(best, nan=-1e300)
        tried.append((owners, theta, positions, best))
        return best

    stride = np.array([_STRIDES.get(kind, 1.0) for kind, _ in kernel.parameters])

    def climb(owners: Rows, starts: Floats, tolerance: float) -> Peaks:
        spacing = np.tile(stride / 20, (len(starts), 1))
        terms = by_differences(lambda theta, rows: heights(theta, owners[rows]), spacing)
        return maximize(
            terms, starts, low[owners], high[owners], stride=stride, tolerance=tolerance
        )

    if len(kernel.parameters) == 1:
        owners, starts = _grid_starts(heights, low[:, 0])
    else:
        owners, starts = _scattered_starts(heights, kernel, curves, low, high)
        rough = climb(owners, starts, _ROUGH)
        ranks = pd.Series(-rough.height).groupby(owners).rank(method="first").to_numpy()
        owners, starts = owners[ranks <= 2], rough.point[ranks <= 2]
    climb(owners, starts, _TOLERANCE)

    owners, theta, positions, best = map(np.concatenate, zip(*tried, strict=True))
    within = ((low[owners] <= theta) & (theta <= high[owners])).all(axis=1)
    at_bound = ((theta == low[owners]) | (theta == high[owners]))[:, lengths].any(axis=1)
    # A plateau that runs on to a bound is reported as that bound.
    merit = np.where(within, best + _TOLERANCE * at_bound, -np.inf)
    winners = pd.Series(merit).groupby(owners).idxmax().to_numpy()
    theta, positions = theta[winners], positions[winners]
    ratios = np.exp(np.interp(positions, range(len(_LOG_RATIOS)), _LOG_RATIOS))
    best, variances = profile_likelihoods(kernel, curves, everyone, theta, ratios[:, None])
    noisy = np.isin(positions, [0, len(_LOG_RATIOS) - 1])
    return list(map(Optimum, theta, ratios, variances[:, 0], best[:, 0], at_bound[winners], noisy))


def _grid_starts(heights: Heights, low: Floats) -> tuple[Rows, Floats]:
    """The peaks of a lone length scale that could turn out highest, and the curves they are of.

    The grid is made finer where the likelihood is high, since twin peaks can hide in one step.
    """
    steps = np.arange(4 * np.ceil((1.3 - low.min()) / _GRID_STEP / 4) + 1)
    # Beyond a few spans the likelihood changes slowly.
    nodes = np.append(
        np.linspace(np.log(LONGEST), 1.3, 4, endpoint=False), 1.3 - _GRID_STEP * steps
    )
    grid = np.maximum(nodes, low[:, None])
    found = np.full(grid.shape, -np.inf)
    wanted = np.zeros(grid.shape, dtype=bool)
    wanted[:, ::4] = np.diff(grid[:, ::4], prepend=np.inf) < 0
    for gap in (2, 1, 0):
        owners, _ = np.nonzero(wanted)
        found[wanted] = heights(grid[wanted][:, None], owners)
        high = found >= found.max(axis=1, keepdims=True) - _FILL_WITHIN
        if gap:
            wanted = _beside(high, gap, False).any(axis=0) & np.isinf(found) & (grid > low[:, None])
    around = _beside(found, 1, -np.inf)
    peak = (found >= around.max(axis=0)) & (
        found > found.max(axis=1, keepdims=True) - _CLIMB_WITHIN
    )
    # A plateau is all peaks.
    peak &= np.where(peak, -found, np.inf).argsort(axis=1).argsort(axis=1) < 3
    owners, _ = np.nonzero(peak)
    # Start from the top of the parabola through each peak and its neighbours.
    with np.errstate(divide="ignore", invalid="ignore"):
        longer, shorter = found[peak] - around[:, peak]
        shift = np.nan_to_num(_GRID_STEP / 2 * (shorter - longer) / (shorter + longer))
    return owners, (grid[peak] + shift)[:, None]


def _beside(values: np.ndarray, gap: int, beyond: float) -> np.ndarray:
    """What lies `gap` columns to the left, and to the right."""
    padded = np.pad(values, ((0, 0), (gap, gap)), constant_values=beyond)
    return np.stack([padded[:, : -2 * gap], padded[:, 2 * gap :]])


def _scattered_starts(
    heights: Heights, kernel: CurveKernel, curves: Curves, low: Floats, high: Floats
) -> tuple[Rows, Floats]:
    """The best of many evenly scattered points, and the curves they are of."""
    from scipy.stats.qmc import Sobol  # slow to import, and the usual kernel does without

    count, size = low.shape
    unit = Sobol(size, rng=0).random_base2(min(4 + size, 9))
    theta = np.empty((count, len(unit), size))
    for i, (kind, _) in enumerate(kernel.parameters):
        if kind == "period":  # its peaks are too narrow to meet by chance
            periods = np.array([_periods(*curves[row], low[row, i]) for row in range(count)])
            theta[..., i] = periods[:, (unit[:, i] * periods.shape[1]).astype(int)]
        else:
            first, last = (low[:, [i]] + 1, 1.0) if kind == "length_scale" else _LIKELY[kind]
            theta[..., i] = first + unit[:, i] * (last - first)
    theta = np.clip(theta, low[:, None], high[:, None])
    found = heights(theta.reshape(-1, size), np.arange(count).repeat(len(unit))).reshape(count, -1)
    # Each stretch of the period, or else of the first parameter, sends its best, so starts differ.
    key = next((i for i, (kind, _) in enumerate(kernel.parameters) if kind == "period"), None)
    strata = np.argsort(unit[:, key or 0]).reshape(8 if key or size > 3 else 4, -1)
    places = strata[range(len(strata)), found[:, strata].argmax(axis=2)]
    owners = np.arange(count).repeat(len(strata))
    return owners, theta[owners, places.ravel()]


def _periods(x: Floats, y: Floats, shortest: float) -> Floats:
    """Log periods to try: the periodogram's peaks, multiples of its highest, and two long ones."""
    from scipy.signal import lombscargle

    cycles = np.arange(0.25, np.exp(-shortest), 0.05)
    detrended = y - np.polyval(np.polyfit(x, y, 1), x)
    power = np.asarray(lombscargle(x, detrended, 2 * np.pi * cycles), dtype=np.float64)
    peak = power >= _beside(power[None], 1, 0).max(axis=0)[0]
    best = 1 / np.resize(cycles[peak][np.argsort(-power[peak])], 4)
    return np.log([*best, 2 * best[0], 3 * best[0], 1.2, 3])
