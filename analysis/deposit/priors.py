"""A generating model, estimated from its true curves and their dots.

Curves are scored given their own two ends. That is right whether or not the authors pinned them.
"""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import chdtrc

from ...schema.base import Floats
from ...stimuli.curves import squared_exponential
from ...stimuli.gaussian import Conditional, complexity, condition, fit_error
from ..occam.dataset import Prior

_BLUR = 1e-5
"""Noise of this share of the curves' variance is allowed for in data and model alike, so that the
fit does not rest on how the curves were rounded."""
_ZERO_MEAN_P = 1e-4


@dataclass(frozen=True)
class PriorEstimate:
    prior: Prior
    curves: int
    roughness: float
    """The SD of what the kernel leaves unexplained: near 0 if it is the right kernel."""
    log_spread: Floats
    """(3, 3): independent sampling errors in the logs of length scale, signal SD and noise SD."""
    mean_spread: Floats
    """(points, k): the same for the mean. A mean that is taken as zero has none."""

    @property
    def freedom(self) -> int:
        return 3 + self.mean_spread.shape[1]

    def shifted(self, errors: Floats) -> Prior:
        """The prior, moved by this many standard errors along each of `freedom` directions."""
        prior = self.prior
        lengths = np.array([prior.length_scale, prior.signal_sd, prior.noise_sd])
        lengths *= np.exp(self.log_spread @ errors[:3])
        return Prior(prior.mean + self.mean_spread @ errors[3:], *lengths.tolist())


def estimate_prior(
    path_x: Floats, dot_points: tuple[int, ...], curves: Floats, dots: Floats
) -> PriorEstimate:
    """By maximum likelihood. The mean is zero unless the curves show otherwise."""
    count, points = curves.shape
    ends, inner = [0, points - 1], list(range(1, points - 1))
    scatter = np.cov(curves.T)
    blur = _BLUR * scatter.diagonal().mean()
    scatter += blur * np.eye(points)

    def given_ends(logs: Floats) -> Conditional:
        """At unit signal SD. `logs` are those of the length scale and of a white variance."""
        length_scale, white = np.exp(logs)
        covariance = squared_exponential(path_x, length_scale) + white * np.eye(points)
        zero = torch.zeros(points, dtype=torch.float64)
        return condition(zero, torch.from_numpy(covariance), of=inner, on=ends)

    def signal_variance(model: Conditional) -> float:
        whiten = model.whitener @ (np.eye(points)[inner] - model.gain @ np.eye(points)[ends])
        return float(np.trace(whiten @ scatter @ whiten.T)) / len(inner)

    def cost(logs: Floats) -> float:
        model = given_ends(logs)
        return complexity(model) + len(inner) / 2 * np.log(signal_variance(model))

    span = np.ptp(path_x)
    start = np.log([span / 6, _BLUR])
    logs = minimize(
        cost,
        start,
        method="Nelder-Mead",
        bounds=np.log([(span / 200, 20 * span), (1e-11, 1e3)]).tolist(),
        options={"initial_simplex": start + np.eye(3, 2) / 2, "xatol": 1e-3, "fatol": 1e-6},
    ).x
    model = given_ends(logs)
    variance = signal_variance(model)

    average = curves.mean(axis=0)
    distance = 2 * count / variance * fit_error(model, average[inner], average[ends])
    mean, mean_spread = np.zeros(points), np.zeros((points, 0))
    if chdtrc(len(inner), distance) < _ZERO_MEAN_P:
        mean, mean_spread = average, np.zeros((points, points))
        mean_spread[1:-1, 1:-1] = model.root * np.sqrt(variance / count)
        # Curves that were pinned at their ends say nothing of the mean there.
        mean_spread[np.ix_(inner + ends, ends)] = np.vstack([model.gain, np.eye(2)]) * mean.std()

    noise = dots - curves[:, dot_points]
    log_spread = np.diag([0.0, 0.0, 1 / np.sqrt(2 * noise.size)])
    log_spread[:2, :2] = _kernel_spread(model, given_ends(logs + np.array([1e-4, 0])), 1e-4, count)
    length_scale, white = np.exp(logs).tolist()
    return PriorEstimate(
        prior=Prior(mean, length_scale, variance**0.5, float(np.sqrt(np.mean(noise**2)))),
        curves=count,
        roughness=max(white * variance - blur, 0.0) ** 0.5,
        log_spread=log_spread,
        mean_spread=mean_spread,
    )


def _kernel_spread(model: Conditional, longer: Conditional, step: float, count: int) -> Floats:
    """From the Fisher information on log length scale and log signal SD."""
    white = model.whitener
    by_length = white @ (longer.covariance - model.covariance) @ white.T / step
    slopes = np.array([by_length.ravel(), 2 * np.eye(len(white)).ravel()])
    return np.linalg.cholesky(np.linalg.inv(count / 2 * slopes @ slopes.T)).astype(np.float64)
