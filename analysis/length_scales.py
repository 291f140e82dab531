"""The length scale of each drawing, under the posterior predictive given the dots it went through.

Drawings on the path's grid all have the same covariance at a given length scale, so one
factorisation a candidate serves a whole cohort. Lengths are in cm, as shown.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray

from ..schema.base import Floats
from ..schema.occam import ModelName, OccamProtocol
from ..stimuli.curves import observed, protocol_mean, squared_exponential
from .peaks import interpolated_peak

Kernel = Callable[[Floats, Floats, float], Floats]
"""From positions (n), length scales (m) and a signal SD to covariances (m, n, n)."""

_CANDIDATES = 96
"""Enough to interpolate each peak to 0.05%."""
_BLOCK = 256


@dataclass(frozen=True)
class DrawingModel:
    """Everything that the likelihood of a drawing depends on, but for the length scale."""

    path_x: Floats
    dot_points: tuple[int, ...]
    mean: Floats
    signal_sd: float
    noise_sd: float
    """Of the dots."""
    motor_covariance: Floats
    """Of the hand round the curve that it means to draw."""
    kernel: Kernel = squared_exponential

    @property
    def bounds(self) -> tuple[float, float]:
        """The length scales that the grid can tell apart: half its step to twice its span."""
        return float(self.path_x[1] - self.path_x[0]) / 2, 2 * float(np.ptp(self.path_x))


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


def drawing_model(protocol: OccamProtocol, model: ModelName = "M1") -> DrawingModel:
    """One of a protocol's models, with a steady hand. `dataclasses.replace` varies it."""
    settings = protocol.m1 if model == "M1" else protocol.m2
    x, scale = protocol.path_x, protocol.scale
    return DrawingModel(
        path_x=x,
        dot_points=protocol.geometry.dot_points,
        mean=protocol_mean(protocol, settings),
        signal_sd=scale * settings.signal_sd_cm,
        noise_sd=scale * settings.noise_sd_cm,
        motor_covariance=steady_hand(x),
    )


def drawing_log_likelihoods(
    drawings: Floats,
    ends: Floats,
    dots: Floats,
    model: DrawingModel,
    *,
    length_scale: ArrayLike,
    noise_sd: ArrayLike | None = None,
) -> Floats:
    """log p(drawing | ends, dots) for each drawing and candidate: shape (drawings, *candidates).

    `drawings` is (n, points), `ends` (n, 2) and `dots` (n, dots). The candidates are
    `length_scale` broadcast against `noise_sd`, which is the model's unless given.
    """
    scales, noises = np.broadcast_arrays(
        np.asarray(length_scale, dtype=np.float64),
        np.asarray(model.noise_sd if noise_sd is None else noise_sd, dtype=np.float64),
    )
    points = len(model.path_x)
    sources = np.array([0, points - 1, *model.dot_points, *range(points)])
    given = len(sources) - points
    joint = model.kernel(model.path_x, scales.ravel(), model.signal_sd)[
        :, sources[:, None], sources
    ]
    joint[:, range(2, given), range(2, given)] += noises.reshape(-1, 1) ** 2
    joint[:, given:, given:] += model.motor_covariance

    # With what is given first, the last rows of L⁻¹ whiten the drawing conditionally on it.
    factor = torch.linalg.cholesky(torch.from_numpy(joint))
    identity = torch.eye(len(sources), dtype=factor.dtype)
    whitener = torch.linalg.solve_triangular(factor, identity, upper=False)[:, given:]
    complexity = np.log(factor.numpy().diagonal(axis1=1, axis2=2)[:, given:]).sum(axis=1)
    residuals = np.concatenate([observed(ends, dots), drawings], axis=1) - model.mean[sources]
    heights = _half_quadratic_forms(residuals, -(whitener.mT @ whitener).numpy())
    heights -= complexity + points / 2 * np.log(2 * np.pi)
    return heights.reshape(len(drawings), *scales.shape)


def fit_length_scales(
    drawings: Floats,
    ends: Floats,
    dots: Floats,
    model: DrawingModel,
    *,
    bounds: tuple[float, float] | None = None,
) -> LengthScaleFits:
    """Each drawing's most likely length scale within `bounds`, which default to the model's."""
    low, high = bounds or model.bounds
    candidates = np.geomspace(low, high, _CANDIDATES)
    position, log_likelihood = interpolated_peak(
        drawing_log_likelihoods(drawings, ends, dots, model, length_scale=candidates)
    )
    share = position / (_CANDIDATES - 1)
    return LengthScaleFits(low * (high / low) ** share, log_likelihood, (share == 0) | (share == 1))


def _half_quadratic_forms(vectors: Floats, matrices: Floats) -> Floats:
    """½ vᵀMv for every pair, as one matrix product over the distinct terms vᵢvⱼ."""
    size = vectors.shape[1]
    rows, columns = np.triu_indices(size)
    weights = matrices[:, rows, columns] * np.where(rows == columns, 0.5, 1.0)
    starts = np.flatnonzero(rows == columns)
    forms = np.empty((len(vectors), len(matrices)))
    terms = np.empty((len(rows), _BLOCK))
    for first in range(0, len(vectors), _BLOCK):
        block = vectors[first : first + _BLOCK].T.copy()
        products = terms[:, : block.shape[1]]
        for i, start in enumerate(starts):
            np.multiply(block[i], block[i:], out=products[start : start + size - i])
        np.matmul(products.T, weights.T, out=forms[first : first + _BLOCK])
    return forms
