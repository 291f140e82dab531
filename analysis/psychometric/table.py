"""Psychometric fits as people read them: threshold, width, asymptotes and lack of fit."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import chdtrc, rel_entr

from ...schema.base import Floats
from .levels import sort_into_bins
from .selection import Fits
from .sigmoids import NEAR, SHAPES, Choices, Sigmoid

POOR_FIT = 0.01
"""The p value below which a fit is called poor."""


def tabulate(data: Choices, fits: Fits, models: list[Sigmoid]) -> pd.DataFrame:
    """A row for each data set, whose cells are in order of x."""
    alpha, bias, threshold, floor, miss = fits.estimates.values()
    reported, model = [models[index] for index in fits.model], models[0]
    with np.errstate(divide="ignore", over="ignore"):
        steepest, gentlest = np.abs(alpha[1:]).max(axis=0), np.abs(alpha[1:]).min(axis=0)
        gentlest[(alpha[1] < 0) & (alpha[2] > 0)] = 0
        width = SHAPES[model.shape].rise / np.array([np.abs(alpha[0]), steepest, gentlest])
        threshold = np.exp(threshold) if model.shape == "weibull" else threshold
    estimates = {"threshold": threshold, "width": width, "alpha": alpha, "bias": bias}
    estimates |= {"floor": floor, "ceiling": 1 - miss[[0, 2, 1]]}
    if not model.bias:
        del estimates["threshold"], estimates["bias"]
    if model.lapse:
        estimates["lapse"] = miss * [1 + each.symmetric for each in reported]
    deviance, bins = _deviance(data, model.chance(fits.curves, data.x))
    freedom = bins - [each.parameters for each in reported]
    p_value = np.where(freedom > 0, chdtrc(np.maximum(freedom, 1), deviance), np.nan)
    ok, flat = fits.status == "ok", np.isinf(width[2]) & model.bias
    # The floor was open to fitting and stayed at 0, though the data never come near it.
    floorless = (floor[0] == 0) & (floor[2] > 0) & (model.reach(fits.curves, data)[0] > NEAR)
    status = np.select(
        [p_value < POOR_FIT, ok & flat, ok & floorless],
        ["poor-fit", "flat", "floor-uncertain"],
        fits.status,
    )
    return pd.DataFrame(
        {
            name + end: values
            for name, estimate in estimates.items()
            for end, values in zip(("", "_low", "_high"), estimate, strict=True)
        }
        | {
            "asymptotes": [each.asymptotes for each in reported],
            "log_likelihood": fits.log_likelihood,
            "deviance": deviance,
            "fit_p": p_value,
            "trials": data.count.sum(axis=1).astype(np.int64),
            "status": status,
        }
    )


def _deviance(data: Choices, chance: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """The deviance of the counts in each set's bins, and how many bins it has."""
    bins = sort_into_bins(data.x, data.count)
    cells = bins + (bins.max() + 1) * np.arange(len(data))[:, None]
    ones, expected, total = (
        np.bincount(
            cells.ravel(), (data.count * share).ravel(), (bins.max() + 1) * len(data)
        ).reshape(len(data), -1)
        for share in (data.sign > 0, chance, 1)
    )
    misfit = rel_entr(ones, expected + 1e-12) + rel_entr(
        total - ones, (total - expected).clip(1e-12)
    )
    return np.maximum(2 * misfit.sum(axis=1), 0), np.count_nonzero(total, axis=1)
