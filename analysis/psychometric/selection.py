"""Fitting psychometric functions: which model to report, its estimates and their intervals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ...schema.base import Floats
from ..newton import Rows
from .logistic import fit_logistic, separated, wald_limits
from .profile import Quantity, profile_limits, read
from .search import search
from .sigmoids import ALPHA, NEAR, PIVOT, STEP, Z_95, Choices, Sigmoid

QUANTITIES: tuple[Quantity, ...] = ("alpha", "bias", "threshold", "floor", "miss")


@dataclass(frozen=True)
class Fits:
    """A row a data set, in the units of its x."""

    curves: Floats
    estimates: dict[Quantity, Floats]
    """Each is (3, sets): the estimate, then its 95% limits, which mean nothing unless asked for."""
    log_likelihood: Floats
    model: Rows
    """Which of the models is reported."""
    status: NDArray[np.str_]


def fit_choices(data: Choices, models: Sequence[Sigmoid], limited: Sequence[Quantity]) -> Fits:
    """The fit of whichever of `models` each data set demands, with limits for the `limited`.

    The models differ only in their asymptotes. The first is the simplest, and the last holds all.
    """
    bias, trials = models[0].bias, data.count.sum(axis=1)
    data, centre, scale = _standardised(data, trials, bias=bias)
    origin = -centre / scale
    curves, height = np.full((len(data), 5), np.nan), np.full(len(data), np.nan)
    chosen = np.zeros(len(data), dtype=np.intp)
    limits = np.full((len(QUANTITIES), 2, len(data)), np.nan)

    informative = (trials > 0) & (data.fidelity > 0).any(axis=1)
    stepwise = separated(data, bias=bias)
    regular = ~stepwise & (data.fidelity == 1).all(axis=1) & (models[-1] == Sigmoid(bias=bias))
    if len(rows := np.flatnonzero(regular)):
        theta, covariance, height[rows] = fit_logistic(
            data if regular.all() else data[rows], bias=bias
        )
        curves[rows] = np.pad(theta, ((0, 0), (0, 3)))
        limits[:3, :, rows] = wald_limits(theta, covariance, origin[rows])
    if len(rows := np.flatnonzero(informative & ~regular)):
        chosen[rows], curves[rows], height[rows], limits[..., rows] = _profile(
            data[rows], models, origin[rows], limited
        )

    one_choice = informative & (np.abs(np.vecdot(data.sign, data.count)) == trials)
    steep = np.abs(curves[:, ALPHA]) == STEP
    # Free asymptotes can flatten any α. That leaves a simpler model's peak an estimate still.
    peaked = ~stepwise & ~steep & (chosen < len(models) - 1)
    unknown = ~informative | (np.isinf(limits[0]).all(axis=0) & ~peaked)
    unknown |= one_choice & (bias | ~stepwise)
    values = np.array([read(name, curves, origin) for name in QUANTITIES])[:, None]
    values[0, 0, steep] *= np.inf
    values[1, 0, steep & bias] = np.nan
    limits[2][:, (limits[0, 0] <= 0) & (limits[0, 1] >= 0) & bias] = [[-np.inf], [np.inf]]
    limits = np.where(np.isnan(limits), values, limits)  # what is fixed has no spread
    estimates = np.where(unknown, np.nan, np.hstack([values, limits]))
    estimates[0] /= scale
    estimates[2] = centre + scale * estimates[2]
    curves[:, ALPHA] /= scale
    curves[:, PIVOT] = centre + scale * curves[:, PIVOT]
    curves[unknown] = np.nan
    status = np.select(
        [one_choice, unknown, steep], ["one-choice", "undetermined", "separated"], "ok"
    )
    return Fits(curves, dict(zip(QUANTITIES, estimates, strict=True)), height, chosen, status)


def _standardised(data: Choices, trials: Floats, *, bias: bool) -> tuple[Choices, Floats, Floats]:
    """The data with x of order 1, and the centre and the scale that took it there."""
    x, centre, trials = data.x, np.zeros(len(data)), np.maximum(trials, 1)
    if bias:
        # Measuring from a trial first leaves exact zeros where x is constant.
        first = x[range(len(x)), data.count.argmax(axis=1)]
        x = np.where(data.count > 0, x - first[:, None], 0)
        mean = np.vecdot(x, data.count) / trials
        x, centre = x - mean[:, None], first + mean
    scale = np.sqrt(np.vecdot(x * data.count, x) / trials)
    scale[scale == 0] = 1
    return replace(data, x=x / scale[:, None]), centre, scale


def _profile(
    data: Choices, models: Sequence[Sigmoid], origin: Floats, limited: Sequence[Quantity]
) -> tuple[Rows, Floats, Floats, Floats]:
    """The model that each data set demands, its curve and log likelihood, and the limits."""
    found = [search(data, model) for model in models]
    heights = np.array([each.height for each in found])
    chosen = (heights - _prices(data, models, found[0].best)).argmax(axis=0)
    cells = chosen, range(len(data))
    curves, height = np.array([each.best for each in found])[cells], heights[cells]
    # Data that do not demand an asymptote may still have one, so the limits allow for it.
    widest = np.where([models[index].symmetric for index in chosen], chosen, len(models) - 1)
    limits = np.full((len(QUANTITIES), 2, len(data)), np.nan)
    for index in np.unique(widest):
        model, rows = models[index], np.flatnonzero(widest == index)
        fixed = {"bias": not model.bias, "threshold": not model.bias}
        fixed |= {"floor": model.guess is not None, "miss": not model.lapse}
        free: list[Quantity] = [name for name in limited if not fixed.get(name)]
        cells = np.ix_([QUANTITIES.index(name) for name in free], [0, 1], rows.tolist())
        limits[cells] = profile_limits(
            data[rows], model, found[index][rows], (curves[rows], height[rows]), origin[rows], free
        )
        if model.symmetric:
            limits[3][:, rows] = limits[4][:, rows]
    return chosen, curves, height, limits


def _prices(data: Choices, models: Sequence[Sigmoid], simplest: Floats) -> Floats:
    """The log likelihood that each model pays for its parameters, as (models, sets).

    An asymptote must pass a test at the 5% level. With many levels it must gain more, since a steep
    curve then has many places to fit noise in. A floor need gain less where the `simplest` curve
    comes near 1 but not near 0, as with accuracy: nothing there speaks for a floor of 0.
    """
    test = Z_95**2 / 2
    levels = 1 + np.count_nonzero(np.diff(np.sort(data.x)), axis=1)
    price = np.maximum(test, 0.75 * np.log(levels))
    lowest, highest = models[0].reach(simplest, data)
    discount = test * np.minimum(2 * lowest, 0.9) * (highest > 1 - NEAR)
    return np.array([each.parameters * price - (each.guess is None) * discount for each in models])
