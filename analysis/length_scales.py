"""The length scale of each drawing, under the posterior predictive given the dots it went through.

Drawings on the path's grid all have the same covariance at a given length scale, so one
factorisation a candidate serves a whole cohort. Lengths are in cm, as shown.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..schema.base import Floats
from ..schema.occam import ModelName, OccamProtocol
from ..stimuli.curves import GaussianProcess, observed, protocol_models
from .peaks import interpolated_peak

_CANDIDATES = 96
"""Enough to interpolate each peak to 0.05%."""
_BLOCK = 512
_MOST_ENTRIES = 250_000
"""Of the covariances that are factorised at a time."""


@dataclass(frozen=True)
class LengthScaleFits:
    """One value a drawing; NaN for a drawing that holds a NaN."""

    length_scale: Floats
    log_likelihood: Floats
    at_bound: NDArray[np.bool_]
    """The likelihood still rises at a bound, so `length_scale` is that bound and no estimate."""


def steady_hand(path_x: Floats) -> Floats:
    """Motor noise: 1 mm of Matérn-3/2 with a length of 1 cm, plus 0.3 mm of white."""
    distance = np.sqrt(3) * np.abs(path_x[:, None] - path_x)
    return 0.1**2 * (1 + distance) * np.exp(-distance) + 0.03**2 * np.eye(len(path_x))


def drawing_model(protocol: OccamProtocol, model: ModelName = "M1") -> GaussianProcess:
    """This `model` of `protocol`, with a steady hand. `dataclasses.replace` varies it."""
    return replace(protocol_models(protocol)[model], motor_covariance=steady_hand(protocol.path_x))


def length_scale_bounds(model: GaussianProcess) -> tuple[float, float]:
    """The length scales that the grid can tell apart: half its step to twice its span."""
    return float(model.path_x[1] - model.path_x[0]) / 2, 2 * float(np.ptp(model.path_x))


def drawing_log_likelihoods(
    drawings: Floats,
    ends: Floats,
    dots: Floats,
    model: GaussianProcess,
    *,
    length_scale: ArrayLike,
    noise_sd: ArrayLike | None = None,
    precision: type[np.floating] = np.float64,
) -> Floats:
    """log p(drawing | ends, dots) for each drawing and candidate: shape (drawings, *candidates).

    `drawings` is (n, points), `ends` (n, 2) and `dots` (n, dots). The candidates are
    `length_scale` broadcast against `noise_sd`, which is that of `model` unless given. Single
    `precision` is twice as quick, and gives about six digits.
    """
    scales, noises = np.broadcast_arrays(
        np.asarray(length_scale, dtype=np.float64),
        np.asarray(model.noise_sd if noise_sd is None else noise_sd, dtype=np.float64),
    )
    mean = model.prior_mean
    residuals = np.hstack(
        [observed(ends, dots) - mean[[0, -1, *model.dot_points]], drawings - mean]
    )
    heights = np.empty((len(drawings), scales.size))
    at_once = max(1, _MOST_ENTRIES // residuals.shape[1] ** 2)
    for some in (slice(first, first + at_once) for first in range(0, scales.size, at_once)):
        stretched = model.scaled(scales.ravel()[some] / model.length_scale)
        drawing = replace(stretched, noise_sd=noises.ravel()[some]).drawing.numpy()
        # This is `log_evidence`, with one matrix to whiten all that a trial holds.
        whitener = np.concatenate([-drawing.whitener @ drawing.gain, drawing.whitener], axis=-1)
        np.subtract(
            drawing.log_peak, _half_squares(whitener, residuals, precision), heights[:, some]
        )
    return heights.reshape(len(drawings), *scales.shape)


def fit_length_scales(
    drawings: Floats,
    ends: Floats,
    dots: Floats,
    model: GaussianProcess,
    *,
    bounds: tuple[float, float] | None = None,
) -> LengthScaleFits:
    """Each drawing's most likely length scale under `model`, in the unit of its path.

    `drawings` is (n, points), `ends` (n, 2) and `dots` (n, dots). `bounds` default to half the
    path's step and twice its span.
    """
    low, high = bounds or length_scale_bounds(model)
    candidates = np.geomspace(low, high, _CANDIDATES)
    position, log_likelihood = interpolated_peak(
        drawing_log_likelihoods(
            drawings, ends, dots, model, length_scale=candidates, precision=np.float32
        )
    )
    share = position / (_CANDIDATES - 1)
    return LengthScaleFits(low * (high / low) ** share, log_likelihood, (share == 0) | (share == 1))


def _half_squares(
    matrices: Floats, vectors: Floats, precision: type[np.floating]
) -> NDArray[np.floating]:
    """½ |Mv|² for every pair, shape (vectors, matrices).

    Many of each share one matrix product, over the distinct terms vᵢvⱼ of the quadratic forms.
    """
    size = vectors.shape[1]
    if min(len(vectors), 8 * len(matrices)) < 8 * size:
        rounded = vectors.astype(precision)
        whitened = (rounded @ each.T for each in matrices.astype(precision))
        return np.array([np.vecdot(each, each) / 2 for each in whitened]).T

    # Along these axes every form is nearly diagonal, so its terms do not cancel and lose digits.
    forms = matrices.mT @ matrices
    _, axes = np.linalg.eigh(forms.sum(axis=0))
    rows, columns = np.triu_indices(size)
    weights = (axes.T @ forms @ axes)[:, rows, columns] * np.where(rows == columns, 0.5, 1.0)
    weights, turned = weights.astype(precision), (axes.T @ vectors.T).astype(precision)

    halves = np.empty((len(vectors), len(matrices)), precision)
    terms = np.empty((len(rows), _BLOCK), precision)
    for first in range(0, len(vectors), _BLOCK):
        block = turned[:, first : first + _BLOCK].copy()
        products = terms[:, : block.shape[1]]
        for i, start in enumerate(np.flatnonzero(rows == columns)):
            np.multiply(block[i], block[i:], out=products[start : start + size - i])
        np.matmul(products.T, weights.T, out=halves[first : first + _BLOCK])
    return halves
