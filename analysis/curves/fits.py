"""Gaussian process fits to curves on any x, by maximum marginal likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
from scipy.linalg import solve

from ...schema.base import Floats
from ...schema.errors import InputError
from ...schema.progress import Track, untracked
from ..grouping import By, Column, column, numbers, split
from ..newton import Rows
from .kernels import CurveKernel
from .likelihood import Curves
from .search import Optimum, search

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_POINTS = 10_000
MAX_DENSE_POINTS = 1_000
"""For every kernel but the squared exponential. Their time grows as the cube of the points."""

_BATCH_POINTS = 5000
_DRAWN_POINTS = 2000


@dataclass(frozen=True)
class _Curve:
    """Sorted by x, which spans 1 and has a mean of 0. The largest y is ±1."""

    x: Floats
    y: Floats
    middle: float
    span: float
    mean: float
    size: float

    @classmethod
    def scaled(cls, x: Floats, y: Floats, mean: float) -> Self:
        order = np.lexsort((y, x))
        middle, span, size = float(x.mean()), float(np.ptp(x)), float(np.abs(y - mean).max())
        return cls((x[order] - middle) / span, (y[order] - mean) / size, middle, span, mean, size)


def fit_curves(
    data: pd.DataFrame | None = None,
    *,
    x: Column,
    y: Column,
    by: By = None,
    kernel: str | Sequence[str] = "squared-exponential",
    center: bool = True,
    keep_repeats: bool = False,
    plot: str | PathLike[str] | None = None,
    track: Track = untracked,
) -> pd.DataFrame:
    """A row for each curve and kernel, with its parameters in the units of `x` and `y`.

    `x`, `y` and `by` are columns of `data`, or arrays. `kernel` is such as "matern" or
    "periodic * matern + linear"; several are compared. The GP's mean is each curve's own, or
    without `center` zero. Rows that lack x or y are left out and counted as `missing`. So are
    consecutive copies of a point, as `repeats`, unless `keep_repeats`. `plot` names a file in which
    to draw the fits.
    """
    parsed = map(CurveKernel.parse, [kernel] if isinstance(kernel, str) else kernel)
    if not (kernels := list({each.name: each for each in parsed}.values())):
        raise InputError("There is no kernel to fit. Name one, or leave the option out.")
    across, up = column(data, x, "x"), column(data, y, "y")
    xs, ys = numbers(across), numbers(up)
    groups = split(data, by, xs, ys)
    kept = [rows if keep_repeats else _moving(xs, ys, rows) for rows in groups.rows]
    points = np.array([len(rows) for rows in kept])
    _check_size(points.max(), kernels)
    panels = None
    if plot is not None:
        from ..fit_plots import Panels

        panels = Panels(Path(plot), groups.titles())

    counts, curves, unfit = [], {}, {}
    for group, (rows, given) in enumerate(zip(kept, groups.rows, strict=True)):
        mean = float(ys[rows].mean()) if len(rows) else np.nan
        counts.append({"mean": mean, "points": len(rows), "repeats": len(given) - len(rows)})
        if len(np.unique(xs[rows])) < 3:
            unfit[group] = {"status": "too-few-points"}
        elif np.ptp(ys[rows]) == 0:
            unfit[group] = {"status": "constant"}
        else:
            curves[group] = _Curve.scaled(xs[rows], ys[rows], mean * center)
    optima = _fit(curves, kernels, track)
    results = pd.DataFrame(
        {"kernel": each.name}
        | (unfit.get(group) or _result(curves[group], each, optima[group, each.name]))
        | own
        for group, own in enumerate(counts)
        for each in kernels
    ).set_axis(np.arange(len(counts)).repeat(len(kernels)))
    results = _arranged(results, kernels, center=center)

    def draw(ax: "Axes", group: int) -> None:
        from ..fit_plots import draw_curve

        fits = results.loc[[group]]
        lines = [
            _predict(curves[group], k, optima[group, k.name]) for k in kernels if group in curves
        ]
        draw_curve(ax, xs[kept[group]], ys[kept[group]], lines, fits)

    if panels:
        panels.save(draw, str(across.name), str(up.name))
    return groups.table(results)


def _moving(x: Floats, y: Floats, rows: Rows) -> Rows:
    """`rows`, less those that repeat the one before.

    A resting hand gives many copies of a point, which would pass for proof that there is no noise.
    """
    moved = np.ones(len(rows), dtype=bool)
    moved[1:] = (np.diff(x[rows]) != 0) | (np.diff(y[rows]) != 0)
    return rows[moved]


def _check_size(points: int, kernels: list[CurveKernel]) -> None:
    for kernel in kernels:
        limit = MAX_POINTS if kernel.name == "squared-exponential" else MAX_DENSE_POINTS
        if points > limit:
            raise InputError(
                f"A curve has {points:,} points, over the limit of {limit:,} for {kernel.name}."
                " Name the columns that tell curves apart with --by (in Python, by=), or thin it."
            )


def _fit(
    curves: dict[int, _Curve], kernels: list[CurveKernel], track: Track
) -> dict[tuple[int, str], Optimum]:
    order = sorted(curves, key=lambda group: len(curves[group].x))  # like sizes share a batch
    sizes = np.array([len(curves[group].x) for group in order])
    keys = np.array([sizes.cumsum() // _BATCH_POINTS, np.log2(sizes.clip(32)) // 1])
    batches = np.split(order, np.flatnonzero(np.diff(keys).any(axis=0)) + 1) if order else []
    optima = {}
    for batch, kernel in track([(b, k) for b in batches for k in kernels], "Fitting curves"):
        found = search(kernel, Curves.stack([(curves[i].x, curves[i].y) for i in batch]))
        optima |= {(group, kernel.name): best for group, best in zip(batch, found, strict=True)}
    return optima


def _result(curve: _Curve, kernel: CurveKernel, best: Optimum) -> dict[str, float | str]:
    n = len(curve.y)
    units, power = n * np.log(curve.size), np.vecdot(curve.y, curve.y) / n
    white = -n / 2 * np.log(2 * np.pi * np.e * power)
    if best.log_likelihood < white + 1e-3:
        fit = {"signal_sd": 0.0, "noise_sd": curve.size * np.sqrt(power)}
        return {**fit, "log_likelihood": white - units, "status": "no-signal"}
    status = "ok"
    if curve.y.mean() ** 2 > 25 / 26 * power:  # over five SDs
        status = "far-from-zero"
    elif best.length_at_bound:
        status = "length-at-bound"
    elif best.noise_at_bound:
        status = "noise-at-bound"
    signal_sd = curve.size * np.sqrt(best.variance)
    return {
        **kernel.describe(curve.x, best.theta, curve.span, signal_sd),
        "noise_sd": signal_sd * np.sqrt(best.noise_ratio),
        "log_likelihood": best.log_likelihood - units,
        "status": status,
    }


def _arranged(results: pd.DataFrame, kernels: list[CurveKernel], *, center: bool) -> pd.DataFrame:
    """Every column that these kernels have, in order, with the comparison if there are several."""
    own = dict.fromkeys(name for kernel in kernels for name in kernel.columns)
    names = ["kernel", *["mean"] * center, *own, "noise_sd", "log_likelihood"]
    results = results.reindex(columns=[*names, "status", "points", "repeats"])
    if len(kernels) > 1:
        free = results["kernel"].map({each.name: len(each.columns) + 1 for each in kernels})
        bic = free * np.log(results["points"].clip(lower=1)) - 2 * results["log_likelihood"]
        odds = np.exp((bic.groupby(level=0).transform("min") - bic) / 2)
        results.insert(len(names), "bic", bic)
        results.insert(len(names) + 1, "weight", odds / odds.groupby(level=0).transform("sum"))
        results.insert(len(names) + 2, "best", bic.groupby(level=0).rank(method="first") == 1)
    return results


def _predict(curve: _Curve, kernel: CurveKernel, best: Optimum) -> Floats:
    """Rows of x, and of the posterior's mean and SD there. A long curve is thinned for this."""
    given = np.linspace(0, len(curve.x) - 1, min(len(curve.x), _DRAWN_POINTS)).astype(int)
    n, at = len(given), np.linspace(curve.x[0], curve.x[-1], max(200, len(given)))
    joint = kernel.matrices(np.append(curve.x[given], at)[None], best.theta[None])[0]
    weights = solve(joint[:n, :n] + best.noise_ratio * np.eye(n), joint[:n, n:], assume_a="sym")
    variance = best.variance * (joint.diagonal()[n:] - np.vecdot(weights.T, joint[n:, :n]))
    mean, sd = curve.y[given] @ weights, np.sqrt(variance.clip(0))
    return np.array(
        [curve.middle + curve.span * at, curve.mean + curve.size * mean, curve.size * sd]
    )
