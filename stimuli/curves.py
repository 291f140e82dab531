"""The two Gaussian-process models of the Occam study. Lengths are in cm, as shown."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import torch
from gpytorch.kernels import RBFKernel, ScaleKernel
from gpytorch.means import Mean
from numpy.typing import ArrayLike

from ..schema.base import Floats
from ..schema.occam import Conditioning, CurveSettings, ModelName, OccamProtocol
from .gaussian import Conditional, complexity, condition, fit_error

_GIVEN_ENDS: dict[Conditioning, int] = {"start-and-end": 2, "start": 1, "none": 0}


class SineMean(Mean):
    """A sine wave that rises from zero at `origin`."""

    def __init__(self, amplitude: float, wavelength: float, origin: float) -> None:
        super().__init__()
        self.amplitude, self.wavelength, self.origin = amplitude, wavelength, origin

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.amplitude * torch.sin(2 * math.pi * (x[..., 0] - self.origin) / self.wavelength)


def squared_exponential(x: Floats, length_scale: ArrayLike, signal_sd: float = 1.0) -> Floats:
    """The kernel's matrix at `x`: shape (n, n), or (m, n, n) for m length scales."""
    scales = torch.tensor(np.asarray(length_scale, dtype=np.float64))
    kernel = ScaleKernel(RBFKernel(batch_shape=scales.shape)).double()
    kernel.base_kernel.lengthscale = scales[..., None, None]
    kernel.outputscale = torch.full_like(scales, signal_sd**2)
    with torch.no_grad():
        return kernel(torch.tensor(x)[:, None]).to_dense().numpy()


@dataclass(frozen=True)
class CurveModel:
    """What one model expects. `ends` is (..., 2): the y of the start and of the end."""

    curve: Conditional
    """The curve at the path's points, given `ends`."""
    dots: Conditional
    """The dots, given `ends` as far as the conditioning admits them: this gives the evidence."""
    posterior: Conditional
    """The curve, given `ends` followed by the dots (see `observed`)."""
    noise_sd: float


def curve_model(
    mean: Floats,
    covariance: Floats,
    *,
    noise_sd: float,
    dot_points: tuple[int, ...],
    conditioning: Conditioning = "start-and-end",
) -> CurveModel:
    """The model whose curves have this prior at the path's points."""
    path = list(range(len(mean)))
    ends = [path[0], path[-1]]
    dots = list(range(len(path), len(path) + len(dot_points)))
    sources = [*path, *dot_points]
    joint_mean = torch.from_numpy(mean[sources])
    joint = torch.from_numpy(covariance[np.ix_(sources, sources)])
    joint[dots, dots] += noise_sd**2

    given = _GIVEN_ENDS[conditioning]
    scored = condition(joint_mean, joint, of=dots, on=ends[:given])
    return CurveModel(
        curve=condition(joint_mean, joint, of=path, on=ends),
        dots=replace(scored, gain=np.pad(scored.gain, [(0, 0), (0, 2 - given)])),
        posterior=condition(joint_mean, joint, of=path, on=ends + dots),
        noise_sd=noise_sd,
    )


def protocol_mean(protocol: OccamProtocol, settings: CurveSettings) -> Floats:
    """The prior mean at the path's points."""
    x, scale = protocol.path_x, protocol.scale
    mean = SineMean(scale * settings.mean_amplitude_cm, scale * settings.mean_wavelength_cm, x[0])
    return np.asarray(mean(torch.from_numpy(x)))


def protocol_model(protocol: OccamProtocol, settings: CurveSettings) -> CurveModel:
    """The model with these settings, on the protocol's path and at its scale."""
    x, scale = protocol.path_x, protocol.scale
    return curve_model(
        protocol_mean(protocol, settings),
        squared_exponential(x, scale * settings.length_scale_cm, scale * settings.signal_sd_cm),
        noise_sd=scale * settings.noise_sd_cm,
        dot_points=protocol.geometry.dot_points,
        conditioning=protocol.conditioning,
    )


@dataclass(frozen=True)
class ModelPair:
    """The two models that a participant chooses between."""

    m1: CurveModel
    m2: CurveModel

    def __getitem__(self, name: ModelName) -> CurveModel:
        return self.m1 if name == "M1" else self.m2

    @cached_property
    def complexity_difference(self) -> float:
        """½ log|Σ₂| − ½ log|Σ₁|: the log Bayes factor of every equal-error probe."""
        return complexity(self.m2.dots) - complexity(self.m1.dots)

    @property
    def simpler(self) -> ModelName:
        return "M1" if self.complexity_difference >= 0 else "M2"

    @property
    def flexible(self) -> ModelName:
        return "M2" if self.simpler == "M1" else "M1"

    def fit_errors(self, dots: Floats, ends: Floats) -> tuple[Floats, Floats]:
        return fit_error(self.m1.dots, dots, ends), fit_error(self.m2.dots, dots, ends)

    def log_bayes_factor(self, dots: Floats, ends: Floats) -> Floats:
        """Positive for M1."""
        error_m1, error_m2 = self.fit_errors(dots, ends)
        return error_m2 - error_m1 + self.complexity_difference


@lru_cache(maxsize=16)
def protocol_models(protocol: OccamProtocol) -> ModelPair:
    """M1 and M2 of a protocol."""
    return ModelPair(protocol_model(protocol, protocol.m1), protocol_model(protocol, protocol.m2))


def ends_at(end_y: ArrayLike) -> Floats:
    """`ends` for paths that start at y = 0, as all of ours do."""
    ends = np.zeros((*np.shape(end_y), 2))
    ends[..., 1] = end_y
    return ends


def observed(ends: Floats, dots: Floats) -> Floats:
    """What a posterior is given: start, end, then the dots."""
    return np.concatenate([ends, dots], axis=-1)
