"""Ordinary logistic regression on one predictor, for many data sets at once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from ..schema.base import Floats

Z_95 = float(ndtri(0.975))

# Single precision finds the peak three times as fast; double precision then takes about one step.
_STAGES = ((np.float32, 1e-2), (np.float64, 1e-5))
_MAX_STEPS = 30


@dataclass(frozen=True)
class Slopes:
    """Fits of P = sigmoid(αx + bias), one value a data set."""

    alpha: Floats
    low: Floats
    high: Floats
    bias: Floats
    lapse: Floats
    log_likelihood: Floats


def separated(x: Floats, sign: Floats, *, bias: bool) -> NDArray[np.bool_]:
    """Whether a step, at zero or with `bias` anywhere, leaves no choice on the wrong side."""
    if not bias:
        signed = sign * x
        return (signed.min(axis=1) >= 0) | (signed.max(axis=1) <= 0)
    ones, zeros = np.where(sign > 0, x, np.nan), np.where(sign < 0, x, np.nan)
    overlap = np.fmin.reduce(ones, axis=1) < np.fmax.reduce(zeros, axis=1)
    return ~(overlap & (np.fmin.reduce(zeros, axis=1) < np.fmax.reduce(ones, axis=1)))


def fit_logistic(x: Floats, sign: Floats, *, bias: bool) -> Slopes:
    """Newton's method, with Wald intervals. The log likelihood is NaN where there is no peak.

    `x` is (sets, trials) and of order 1; `sign` is +1 or −1 for the two choices and 0 for none.
    """
    alpha, offset = np.zeros(len(x)), np.zeros(len(x))
    variance, log_likelihood = np.full(len(x), np.nan), np.full(len(x), np.nan)
    peaked = np.flatnonzero(~separated(x, sign, bias=bias))
    signed = sign * x
    with np.errstate(all="ignore"):
        for precision, tolerance in _STAGES:
            rows = peaked
            features = [f.astype(precision, copy=False) for f in ([signed, sign][: 1 + bias])]
            for _ in range(_MAX_STEPS):
                active = features if len(rows) == len(x) else [f[rows] for f in features]
                p, step, offset_step, variance[rows] = _newton(active, alpha[rows], offset[rows])
                alpha[rows] += step
                offset[rows] += offset_step
                size = np.abs(step) + np.abs(offset_step)
                moving = size > tolerance * (1 + np.abs(alpha[rows]))
                if precision is np.float64:
                    log_likelihood[rows] = np.where(moving, np.nan, np.log(p).sum(axis=1))
                if not len(rows := rows[moving]):
                    break
        margin = Z_95 * np.sqrt(variance)
    absent = x.shape[1] - np.vecdot(sign, sign)  # each went in as a probability of a half
    log_likelihood[~np.isfinite(log_likelihood + alpha + margin)] = np.nan
    log_likelihood += absent * np.log(2)
    return Slopes(alpha, alpha - margin, alpha + margin, offset, np.zeros(len(x)), log_likelihood)


def _newton(
    features: list[np.ndarray], alpha: Floats, offset: Floats
) -> tuple[np.ndarray, Floats, Floats, Floats]:
    """Each choice's probability, the steps in α and in the offset, and α's variance."""
    signed, *sign = features
    p = signed * -alpha.astype(signed.dtype)[:, None]
    if sign:
        p -= sign[0] * offset.astype(signed.dtype)[:, None]
    np.exp(p, out=p)
    p += 1
    np.reciprocal(p, out=p)
    q = 1 - p
    pull = signed * q
    gradient, curvature = np.vecdot(signed, q), np.vecdot(pull, signed * p)
    if not sign:
        return p, gradient / curvature, np.zeros_like(offset), 1 / curvature
    signed_p = sign[0] * p
    own, cross = np.vecdot(signed_p, sign[0] * q), np.vecdot(pull, signed_p)
    offset_gradient = np.vecdot(sign[0], q)
    variance = own / (curvature * own - cross**2)
    step = variance * (gradient - cross * offset_gradient / own)
    return p, step, (offset_gradient - cross * step) / own, variance
