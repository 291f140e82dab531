"""Ordinary logistic regression on one predictor, for many data sets at once."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from ...schema.base import Floats
from ..newton import Rows, Terms, maximize
from .sigmoids import Z_95, Choices

# Single precision finds the peak three times as fast; double precision then takes about one step.
_STAGES = ((np.float32, 1e-4), (np.float64, 1e-8))


def separated(data: Choices, *, bias: bool) -> NDArray[np.bool_]:
    """Whether a step, at zero or with `bias` anywhere, leaves no choice on the wrong side."""
    if not bias:
        signed = data.sign * data.x
        return (signed.min(axis=1) >= 0) | (signed.max(axis=1) <= 0)
    ones, zeros = np.where(data.sign > 0, data.x, np.nan), np.where(data.sign < 0, data.x, np.nan)
    overlap = np.fmin.reduce(ones, axis=1) < np.fmax.reduce(zeros, axis=1)
    return ~(overlap & (np.fmin.reduce(zeros, axis=1) < np.fmax.reduce(ones, axis=1)))


def fit_logistic(data: Choices, *, bias: bool) -> tuple[Floats, Floats, Floats]:
    """(α, offset), its covariance and the log likelihood. x is of order 1, and not separated."""
    features = [data.sign * data.x, data.sign][: 1 + bias]
    theta = np.zeros((len(data), len(features)))
    peaks = None
    with np.errstate(all="ignore"):
        for precision, tolerance in _STAGES:
            parts = [part.astype(precision, copy=False) for part in (data.count, *features)]
            peaks = maximize(partial(_terms, parts), theta, stride=30, tolerance=tolerance)
            theta = peaks.point
    assert peaks is not None
    covariance = np.asarray(np.linalg.inv(peaks.curvature), dtype=np.float64)
    theta += np.vecdot(covariance, peaks.gradient[:, None])  # a last step, too small to check
    missing = (0, 2 - len(features))
    return (
        np.pad(theta, ((0, 0), missing)),
        np.pad(covariance, ((0, 0), missing, missing)),
        peaks.height,
    )


def wald_limits(theta: Floats, covariance: Floats, origin: Floats) -> Floats:
    """95% limits of α, of the bias at `origin`, and by Fieller's method of the threshold."""
    (alpha, offset), ((of_alpha, shared), (_, of_offset)) = theta.T, covariance.T
    margin = Z_95 * np.array([[-1], [1]])
    of_bias = of_offset + 2 * origin * shared + origin**2 * of_alpha
    a, b = alpha**2 - Z_95**2 * of_alpha, alpha * offset - Z_95**2 * shared
    spread = np.sqrt(np.abs(b**2 - a * (offset**2 - Z_95**2 * of_offset)))
    return np.array(
        [
            alpha + margin * np.sqrt(of_alpha),
            offset + alpha * origin + margin * np.sqrt(of_bias),
            np.where(a > 0, (np.sign(margin) * spread - b) / a, margin * np.inf),
        ]
    )


def _terms(parts: list[np.ndarray], theta: Floats, rows: Rows) -> Terms:
    count, *features = parts if len(rows) == len(parts[0]) else [part[rows] for part in parts]
    weights = -theta.T[:, :, None].astype(count.dtype)
    p = features[0] * weights[0]
    if len(features) > 1:
        p += features[1] * weights[1]
    np.exp(p, out=p)
    p += 1
    np.reciprocal(p, out=p)
    pull = 1 - p
    pull *= count
    gradient = [np.vecdot(pull, feature) for feature in features]
    pull *= p
    curvature = [[np.vecdot(pull * one, other) for other in features] for one in features]
    height = np.vecdot(np.log(p, out=p), count)
    return height.astype(float), np.array(gradient, float).T, np.array(curvature, float).T
