"""Conditional Gaussians, and the terms of the paper's equation 2.1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from ..schema.base import Floats


@dataclass(frozen=True)
class Conditional:
    """A Gaussian over n values whose mean is linear in k given ones.

    The covariance does not depend on what is given, so one factorisation serves every trial.
    Methods take any leading batch shape: `given` is (..., k) and `values` is (..., n).
    """

    offset: Floats
    gain: Floats
    covariance: Floats

    def mean(self, given: Floats) -> Floats:
        return self.offset + given @ self.gain.T

    def sample(self, given: Floats, rng: np.random.Generator) -> Floats:
        mean = self.mean(given)
        return mean + rng.standard_normal(mean.shape) @ self.root

    def whiten(self, values: Floats, given: Floats) -> Floats:
        """L⁻¹r, for the residual r of `values` about the mean."""
        return (values - self.mean(given)) @ self.whitener.T

    @cached_property
    def factor(self) -> Floats:
        """The Cholesky factor L. Noise-free curves have none."""
        return torch.linalg.cholesky(torch.from_numpy(self.covariance)).numpy()

    @cached_property
    def whitener(self) -> Floats:
        """L⁻¹."""
        factor = torch.from_numpy(self.factor)
        identity = torch.eye(len(factor), dtype=factor.dtype)
        return torch.linalg.solve_triangular(factor, identity, upper=False).numpy()

    @cached_property
    def root(self) -> Floats:
        """The symmetric square root, which is unique and exists for noise-free curves too."""
        variances, axes = np.linalg.eigh(self.covariance)
        resolved = variances > 1e-13 * variances.max()
        return (axes * np.sqrt(np.where(resolved, variances, 0.0))) @ axes.T


def fit_error(gaussian: Conditional, values: Floats, given: Floats) -> Floats:
    """½ rᵀΣ⁻¹r: how badly the model fits."""
    whitened = gaussian.whiten(values, given)
    return 0.5 * np.einsum("...i,...i->...", whitened, whitened)


def complexity(gaussian: Conditional) -> float:
    """½ log|Σ|: how many data sets the model could explain."""
    return float(np.log(gaussian.factor.diagonal()).sum())


def log_evidence(gaussian: Conditional, values: Floats, given: Floats) -> Floats:
    """log p(values | model), with its constant."""
    constant = 0.5 * len(gaussian.offset) * np.log(2 * np.pi)
    return -fit_error(gaussian, values, given) - complexity(gaussian) - constant


def condition(
    mean: torch.Tensor, covariance: torch.Tensor, *, of: list[int], on: list[int]
) -> Conditional:
    """The variables `of` a joint Gaussian, given the variables `on`."""
    cross = covariance[on][:, of]
    gain = torch.cholesky_solve(cross, torch.linalg.cholesky(covariance[on][:, on])).T
    remaining = covariance[of][:, of] - gain @ cross
    return Conditional(
        offset=(mean[of] - gain @ mean[on]).numpy(),
        gain=gain.numpy(),
        covariance=((remaining + remaining.T) / 2).numpy(),
    )
