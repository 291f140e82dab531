"""Squared-exponential GP fits to curves on any x, by maximum marginal likelihood.

The search is global: every length scale on a grid meets every noise level, and each promising peak
is then refined.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize.elementwise import find_minimum

from ..schema.base import Floats
from ..schema.errors import InputError
from ..schema.progress import Track, untracked
from .curve_likelihood import profile_likelihoods
from .grouping import By, Column, column, numbers, split
from .peaks import interpolated_peak

MAX_POINTS = 10_000
NOISE_TO_SIGNAL = (1e-5, 1e2)
LONGEST = 100.0
"""The longest length scale, in spans of x."""

_LOG_RATIOS = 2 * np.log(np.geomspace(*NOISE_TO_SIGNAL, num=29))
_GRID_STEP = 0.45
_FILL_WITHIN = 3.0
_BATCH_POINTS = 4000

Owners: TypeAlias = NDArray[np.intp]
"""For each length scale under trial, the curve that it is tried on."""


@dataclass(frozen=True)
class CurveFit:
    length_scale: float = np.nan
    signal_sd: float = np.nan
    noise_sd: float = np.nan
    log_likelihood: float = np.nan
    status: str = "ok"
    """One of:

    - "ok"
    - "length-at-bound", "noise-at-bound": the likelihood still rises there, so the value is a
      bound and no estimate.
    - "far-from-zero": y lies over five of its own SDs from zero, so the fit mostly explains that
      offset. Use `center`.
    - "no-signal": white noise fits as well as any curve, so there is no length scale.
    - "constant", "too-few-points": y never varies, or x has under three values. All is NaN.
    """


@dataclass(frozen=True)
class _Curve:
    """Sorted by x, which runs from 0 to 1. The largest y is ±1."""

    x: Floats
    y: Floats
    span: float
    size: float
    grid: Floats
    """The log length scales to try, from bound to bound."""

    @classmethod
    def scaled(cls, x: Floats, y: Floats) -> Self:
        order = np.lexsort((y, x))
        span, size = float(np.ptp(x)), float(np.abs(y).max())
        low, high = np.log(shortest_length_scale(x) / span), np.log(LONGEST)
        # Beyond a few spans the likelihood changes slowly.
        grid = np.append(np.arange(low, 1.0, _GRID_STEP), np.linspace(1.3, high, 5))
        return cls((x[order] - x.min()) / span, y[order] / size, span, size, grid)


def shortest_length_scale(x: Floats) -> float:
    """The lower bound of the search: a third of the median gap, and at most 1% of the span."""
    span = float(np.ptp(x))
    return float(np.clip(np.median(np.diff(np.unique(x))) / 3, 1e-8 * span, 0.01 * span))


def fit_curves(
    data: pd.DataFrame | None = None,
    *,
    x: Column,
    y: Column,
    by: By = None,
    center: bool = False,
    track: Track = untracked,
) -> pd.DataFrame:
    """A row for each curve, with the fields of `CurveFit` in the units of `x` and `y`.

    `x`, `y` and `by` are columns of `data`, or arrays. The GP's mean is zero, or with `center`
    each curve's own mean. Rows that lack x or y are left out and counted as `missing`.
    """
    xs, ys = numbers(column(data, x, "x")), numbers(column(data, y, "y"))
    groups = split(data, by, xs, ys)
    points = np.array([len(rows) for rows in groups.rows])
    if points.max() > MAX_POINTS:
        raise InputError(
            f"A curve has {points.max():,} points, over the limit of {MAX_POINTS:,}. Name the"
            " columns that tell curves apart with --by (in Python, by=), or thin the curve."
        )
    means = np.array([ys[rows].mean() if center and len(rows) else 0.0 for rows in groups.rows])
    curves = [(xs[rows], ys[rows] - mean) for rows, mean in zip(groups.rows, means, strict=True)]
    order = np.argsort(points, kind="stable")  # curves of like size share a batch
    starts = np.flatnonzero(np.diff(points[order].cumsum() // _BATCH_POINTS)) + 1
    fits = [
        vars(fit)
        for batch in track(np.split(order, starts), "Fitting curves")
        for fit in _fit_batch([curves[index] for index in batch])
    ]
    results = pd.DataFrame(fits, index=order).sort_index().assign(points=points)
    if center:
        results.insert(0, "mean", np.where(points > 0, means, np.nan))
    return groups.table(results)


def _fit_batch(curves: Sequence[tuple[Floats, Floats]]) -> list[CurveFit]:
    fits: dict[int, CurveFit] = {}
    varied: dict[int, _Curve] = {}
    for index, (x, y) in enumerate(curves):
        if len(np.unique(x)) < 3:
            fits[index] = CurveFit(status="too-few-points")
        elif np.ptp(y) == 0:
            fits[index] = CurveFit(status="constant")
        else:
            varied[index] = _Curve.scaled(x, y)
    if varied:
        fits.update(zip(varied, _search(list(varied.values())), strict=True))
    return [fits[index] for index in range(len(curves))]


def _search(curves: list[_Curve]) -> list[CurveFit]:
    everyone = np.arange(len(curves))
    lows, highs = np.array([curve.grid[[0, -1]] for curve in curves]).T

    def likelihoods(log_scales: Floats, owners: Owners, ratios: Floats) -> tuple[Floats, Floats]:
        pairs = zip(owners.tolist(), np.exp(-log_scales).tolist(), strict=True)
        return profile_likelihoods([(curves[i].x * by, curves[i].y) for i, by in pairs], ratios)

    def best_noise(log_scales: Floats, owners: Owners) -> tuple[Floats, Floats]:
        return interpolated_peak(likelihoods(log_scales, owners, np.exp(_LOG_RATIOS))[0])

    def heights_on(grids: list[Floats]) -> list[Floats]:
        sizes = [len(grid) for grid in grids]
        _, heights = best_noise(np.concatenate(grids), everyone.repeat(sizes))
        return np.split(heights, np.cumsum(sizes)[:-1])

    def mirrored(log_scales: Floats, owners: Owners) -> Floats:
        """Reflecting at the bounds gives a peak there a bracket like any other."""
        low, high = lows[owners], highs[owners]
        return high - np.abs(high - low - np.abs(log_scales - low))

    def cost(log_scales: Floats, owners: Floats) -> Floats:
        indices = owners.astype(np.intp)
        return -best_noise(mirrored(log_scales, indices), indices)[1]

    coarse = heights_on([curve.grid for curve in curves])
    extras = [_fill(curve.grid, heights) for curve, heights in zip(curves, coarse, strict=True)]
    brackets = [
        _brackets(np.append(curve.grid, extra), np.append(first, second))
        for curve, extra, first, second in zip(
            curves, extras, coarse, heights_on(extras), strict=True
        )
    ]
    owners = everyone.repeat([len(bracket) for bracket in brackets])
    left, middle, right = np.concatenate(brackets).T
    found = find_minimum(
        cost, (left, middle, right), args=(owners,), tolerances={"xatol": 1e-3, "fatol": 1e-4}
    )
    # On a flat likelihood, rounding can spoil a bracket. Its middle is then as good as any.
    peaks = mirrored(np.where(np.isfinite(found.x), found.x, middle), owners)
    positions, heights = best_noise(peaks, owners)
    # A plateau that runs on to a bound is reported as that bound.
    for end, bounds in ((0, lows), (-1, highs)):
        level = np.array([own[end] for own in coarse])[owners] > heights - 1e-4
        if level.any():
            peaks[level] = bounds[owners[level]]
            positions[level], heights[level] = best_noise(peaks[level], owners[level])
    winners = pd.Series(heights).groupby(owners).idxmax().to_numpy()
    log_ratios = np.interp(positions[winners], range(len(_LOG_RATIOS)), _LOG_RATIOS)
    heights, variances = likelihoods(peaks[winners], everyone, np.exp(log_ratios)[:, None])
    return list(map(_result, curves, peaks[winners], log_ratios, heights[:, 0], variances[:, 0]))


def _fill(grid: Floats, heights: Floats) -> Floats:
    """More grid points where the likelihood is high, since twin peaks can hide in one step."""
    high = np.maximum(heights[:-1], heights[1:]) > heights.max() - _FILL_WITHIN
    return (grid[:-1][high, None] + np.diff(grid)[high, None] * [0.25, 0.5, 0.75]).ravel()


def _brackets(grid: Floats, heights: Floats) -> Floats:
    """Three grid points round each of the peaks that could turn out highest."""
    grid, heights = np.sort(grid), heights[np.argsort(grid)]
    around = np.pad(heights, 1, mode="reflect")
    drop = heights - np.minimum(around[:-2], around[2:])
    peak = heights >= np.maximum(around[:-2], around[2:])
    # A parabola rises above its highest sample by an eighth of `drop` at most; allow for more.
    hopeful = np.flatnonzero(peak & (heights + drop / 2 >= heights.max()))
    nodes = hopeful[np.argsort(-heights[hopeful])[:3]]
    return np.pad(grid, 1, mode="reflect", reflect_type="odd")[nodes[:, None] + [0, 1, 2]]


def _result(
    curve: _Curve, log_scale: float, log_ratio: float, height: float, variance: float
) -> CurveFit:
    n = len(curve.y)
    units = n * np.log(curve.size)
    power = np.mean(curve.y**2)
    white = -n / 2 * np.log(2 * np.pi * np.e * power)
    if height < white + 1e-3:
        return CurveFit(np.nan, 0.0, curve.size * np.sqrt(power), white - units, "no-signal")
    status = "ok"
    if abs(curve.y.mean()) > 5 * curve.y.std():
        status = "far-from-zero"
    elif log_scale in curve.grid[[0, -1]]:
        status = "length-at-bound"
    elif log_ratio in _LOG_RATIOS[[0, -1]]:
        status = "noise-at-bound"
    return CurveFit(
        length_scale=curve.span * np.exp(log_scale),
        signal_sd=curve.size * np.sqrt(variance),
        noise_sd=curve.size * np.sqrt(variance * np.exp(log_ratio)),
        log_likelihood=height - units,
        status=status,
    )
