"""The Gaussian process, and the Occam study's pair of them."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import starmap
from typing import Self

import numpy as np
import torch
from gpytorch.kernels import Kernel
from gpytorch.means import Mean
from numpy.typing import ArrayLike
from torch import Tensor

from ..schema.base import Floats
from ..schema.curves import CurveSettings
from ..schema.kernels import KernelName
from ..schema.occam import Conditioning, ModelName, OccamProtocol
from .gaussian import Conditional, complexity, condition, fit_error, log_evidence
from .kernels import SineMean, base_kernel, build_kernel, length_scales

_GIVEN_ENDS: dict[Conditioning, int] = {"start-and-end": 2, "start": 1, "none": 0}


@dataclass(frozen=True, eq=False)
class GaussianProcess:
    """Curves with a gpytorch `kernel` and `mean`, seen through dots with noise of `noise_sd`.

    Curves have a y at each of `path_x` (points,), and `dot_points` index those that get a dot.
    `conditioning` says which ends the evidence is given. `motor_covariance` (points, points) is
    that of a hand round the curve that it draws. `stretch` multiplies every length scale of the
    kernel, and `amplitude` its SD. Lengths are in any one unit: cm as shown, for a protocol.

    `dataclasses.replace` gives the same process other dots, or any other field. `condition` passes
    gradients back to `noise_sd`, `stretch`, `amplitude` and the kernel, and takes a batch of the
    first two. Everywhere, `dots` is (..., dots) and `ends` (..., 2): the y of the start and end.
    """

    kernel: Kernel
    mean: Mean
    noise_sd: Floats | Tensor | float
    path_x: Floats
    dot_points: tuple[int, ...]
    conditioning: Conditioning = "start-and-end"
    motor_covariance: Floats | float = 0.0
    stretch: Floats | Tensor | float = 1.0
    amplitude: Tensor | float = 1.0

    @cached_property
    def prior_mean(self) -> Floats:
        return self.mean.forward(torch.tensor(self.path_x)[:, None]).detach().double().numpy()

    @cached_property
    def prior_covariance(self) -> Tensor:
        stretch = _tensor(self.stretch)[..., None, None]
        x = torch.tensor(self.path_x)[:, None] / stretch
        return self.amplitude**2 * self.kernel.forward(x, x, stretch=stretch).to_dense()

    @property
    def length_scale(self) -> float:
        """The kernel's shortest, or the path's span if it has none."""
        span = float(np.ptp(self.path_x))
        return float(self.stretch) * min(length_scales(self.kernel), default=span)

    @property
    def signal_sd(self) -> float:
        """Of curves round the mean, over the path."""
        return self.prior_covariance.diagonal().mean().sqrt().item()

    @property
    def bending(self) -> float:
        """The mean square of its curves' second differences along the path."""
        bend = np.diff(np.eye(len(self.path_x)), 2, axis=0)
        spread = bend @ self.prior_covariance.numpy() @ bend.T
        return float(np.mean(spread.diagonal() + (bend @ self.prior_mean) ** 2))

    def scaled(self, length: Floats | Tensor | float, signal: Tensor | float = 1.0) -> Self:
        """With every length scale times `length`, and the SD times `signal`. The mean stays."""
        stretch = _tensor(length) * _tensor(self.stretch)
        return replace(self, stretch=stretch, amplitude=signal * self.amplitude)

    def condition(self, *, of: str, on: tuple[str, ...]) -> Conditional[Tensor]:
        """One of "curve", "drawing" and "dots", given any of "start", "end" and "dots" in turn."""
        path = range(len(self.path_x))
        points = {"start": path[:1], "end": path[-1:], "dots": self.dot_points}
        parts = [(name, point) for name in (*on, of) for point in points.get(name, path)]
        sources = torch.tensor([point for _, point in parts])
        noisy = torch.tensor([name == "dots" for name, _ in parts])
        noise = torch.diag_embed(_tensor(self.noise_sd)[..., None] ** 2 * noisy)
        joint = self.prior_covariance.index_select(-2, sources).index_select(-1, sources) + noise
        given = sum(len(points[name]) for name in on)
        found = condition(_tensor(self.prior_mean)[sources], joint, given)
        if of == "drawing":
            return replace(found, covariance=found.covariance + _tensor(self.motor_covariance))
        return found

    @cached_property
    def curve(self) -> Conditional[Floats]:
        """The curve, given `ends`."""
        return self.condition(of="curve", on=("start", "end")).numpy()

    @cached_property
    def dots(self) -> Conditional[Floats]:
        """The dots, given `ends` as far as the conditioning admits them: the evidence."""
        given = _GIVEN_ENDS[self.conditioning]
        dots = self.condition(of="dots", on=("start", "end")[:given]).numpy()
        return replace(dots, gain=np.pad(dots.gain, [(0, 0), (0, 2 - given)]))

    @cached_property
    def posterior(self) -> Conditional[Floats]:
        """The curve, given `observed(ends, dots)`."""
        return self.condition(of="curve", on=("start", "end", "dots")).numpy()

    @property
    def drawing(self) -> Conditional[Tensor]:
        """The curve as the hand draws it, given `observed(ends, dots)`."""
        return self.condition(of="drawing", on=("start", "end", "dots"))

    def sample(self, ends: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Curves between `ends`, shape (..., points), and their noisy dots."""
        curves = self.curve.sample(ends, rng)
        return curves, rng.normal(curves[..., self.dot_points], float(self.noise_sd))

    def fit_error(self, dots: Floats, ends: Floats) -> Floats:
        return fit_error(self.dots, dots, ends)

    def complexity(self) -> float:
        return float(complexity(self.dots))

    def log_evidence(self, dots: Floats, ends: Floats) -> Floats:
        return log_evidence(self.dots, dots, ends)


@dataclass(frozen=True)
class ModelPair:
    """The two models that a participant chooses between, `m1` and `m2`, with the same dots.

    `prior_odds` is how many curves come from M1 for each one from M2.
    """

    m1: GaussianProcess
    m2: GaussianProcess
    prior_odds: float = field(default=1.0, kw_only=True)

    def __getitem__(self, name: ModelName) -> GaussianProcess:
        return self.m1 if name == "M1" else self.m2

    def changed(self, **fields: object) -> Self:
        """With these fields of both models replaced, such as `conditioning` or `dot_points`."""
        return replace(self, m1=replace(self.m1, **fields), m2=replace(self.m2, **fields))

    @cached_property
    def complexity_difference(self) -> float:
        """½ log|Σ₂| − ½ log|Σ₁|: the log Bayes factor of every equal-error probe."""
        return self.m2.complexity() - self.m1.complexity()

    @property
    def simpler(self) -> ModelName:
        return "M1" if self.complexity_difference >= 0 else "M2"

    @property
    def flexible(self) -> ModelName:
        return "M2" if self.simpler == "M1" else "M1"

    @property
    def wigglier(self) -> ModelName:
        return "M2" if self.m2.bending >= self.m1.bending else "M1"

    def fit_errors(self, dots: Floats, ends: Floats) -> tuple[Floats, Floats]:
        return self.m1.fit_error(dots, ends), self.m2.fit_error(dots, ends)

    def log_bayes_factor(self, dots: Floats, ends: Floats) -> Floats:
        """Positive for M1."""
        return self.weigh(*self.fit_errors(dots, ends))

    def weigh(self, error_m1: Floats, error_m2: Floats) -> Floats:
        """The log Bayes factor of dots with these fit errors."""
        return error_m2 - error_m1 + self.complexity_difference


@lru_cache(maxsize=256)
def protocol_models(protocol: OccamProtocol) -> ModelPair:
    """M1 and M2 of `protocol`, on its path and at its scale. Lengths are in cm, as shown.

    For those of its conditions, give each of `protocol.parts()`.
    """
    x, scale = protocol.path_x, protocol.scale

    def model(own: CurveSettings) -> GaussianProcess:
        return GaussianProcess(
            kernel=_kernel(own, scale),
            mean=SineMean(scale * own.mean_amplitude_cm, scale * own.mean_wavelength_cm, x[0]),
            noise_sd=scale * own.noise_sd_cm,
            path_x=x,
            dot_points=protocol.geometry.dot_points,
            conditioning=protocol.conditioning,
        )

    return ModelPair(model(protocol.m1), model(protocol.m2), prior_odds=protocol.prior_odds)


@lru_cache(maxsize=64)
def _kernel(model: CurveSettings, scale: float) -> Kernel:
    def factor(name: KernelName, own: CurveSettings) -> Kernel:
        length, period = scale * own.length_scale_cm, scale * own.period_cm
        return base_kernel(
            name, length, period=period, smoothness=own.smoothness, mixture=own.mixture
        )

    return build_kernel((scale * sd, starmap(factor, own)) for sd, own in model.terms())


def ends_at(end_y: ArrayLike) -> Floats:
    """`ends` (..., 2) for paths that start at y = 0, as all of ours do, and end at `end_y`."""
    ends = np.zeros((*np.shape(end_y), 2))
    ends[..., 1] = end_y
    return ends


def observed(ends: Floats, dots: Floats) -> Floats:
    """What a posterior is given: `ends` (..., 2), then `dots` (..., dots)."""
    return np.concatenate([ends, dots], axis=-1)


def _tensor(value: Floats | Tensor | float) -> Tensor:
    return torch.as_tensor(value, dtype=torch.float64)
