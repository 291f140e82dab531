"""Kernels and means, in gpytorch's terms. A `GaussianProcess` takes any of gpytorch's own too."""

import math
from collections.abc import Iterable
from functools import reduce
from operator import add, mul
from typing import Any

import numpy as np
import torch
from gpytorch import kernels
from gpytorch.kernels import Kernel
from gpytorch.means import Mean
from torch import Tensor

from ..schema.base import Floats
from ..schema.kernels import KernelName


def base_kernel(
    name: KernelName,
    length_scale: float,
    *,
    period: float = 1.0,
    smoothness: float = 2.5,
    mixture: float = 1.0,
) -> Kernel:
    """One kernel with a variance of 1 (at x = 0, if it is linear).

    `length_scale` and `period` are in units of x. `smoothness` is Matérn's ν, and `mixture` the
    rational quadratic's α. A line's slope has an SD of 1 / `length_scale`.
    """
    if name == "linear":
        line = _set(kernels.PolynomialKernel(power=1), offset=length_scale**2)
        return _set(ScaleKernel(line), outputscale=length_scale**-2)
    if name == "periodic":
        # So scaled, it bends over short distances as the squared exponential does.
        bend = (2 * math.pi * length_scale / period) ** 2
        return _set(PeriodicKernel(), lengthscale=bend, period_length=period)
    if name == "rational-quadratic":
        return _set(kernels.RQKernel(), lengthscale=length_scale, alpha=mixture)
    shape = kernels.MaternKernel(smoothness) if name == "matern" else kernels.RBFKernel()
    return _set(shape, lengthscale=length_scale)


def build_kernel(terms: Iterable[tuple[float, Iterable[Kernel]]]) -> Kernel:
    """The sum of `terms`, each an SD and the kernels whose product has that SD."""
    scaled = (_set(ScaleKernel(reduce(mul, own)), outputscale=sd**2) for sd, own in terms)
    return reduce(add, scaled).requires_grad_(False)


def make_kernel(
    length_scale: float, signal_sd: float, shape: type[Kernel] = kernels.RBFKernel
) -> Kernel:
    """A kernel of this `shape`, with `length_scale` in units of x and `signal_sd` in those of y."""
    return build_kernel([(signal_sd, [_set(shape(), lengthscale=length_scale)])])


def length_scales(kernel: Kernel) -> list[float]:
    """Those of its parts, in units of x."""
    return [
        part.length_scale if isinstance(part, PeriodicKernel) else part.lengthscale.min().item()
        for part in kernel.modules()
        if isinstance(part, Kernel) and part.has_lengthscale
    ]


def _set(kernel: Kernel, **values: float) -> Kernel:
    kernel = kernel.double()
    for name, value in values.items():
        setattr(kernel, name, torch.tensor(value, dtype=torch.float64))
    return kernel


class ScaleKernel(kernels.ScaleKernel):
    """Ours have no batch. To find that out, torch would spend half a second importing SymPy."""

    batch_shape: Any = property(lambda self: torch.Size())


class PeriodicKernel(kernels.PeriodicKernel):
    """Where x has been divided by a `stretch`, this lengthens its scale but keeps its period."""

    @property
    def length_scale(self) -> float:
        return (self.lengthscale.sqrt() * self.period_length).item() / (2 * math.pi)

    def forward(self, x1: Tensor, x2: Tensor, diag: bool = False, **options: Any) -> Tensor:
        stretch = options.pop("stretch", 1.0)
        return super().forward(x1 * stretch, x2 * stretch, diag, **options) ** stretch**-2


class ArcsineKernel(Kernel):
    """A wide neural network (Rasmussen & Williams 2006, eq. 4.29).

    Its origin is the middle of `x1`, and its hidden units' steps are spread over the whole of `x1`.
    """

    has_lengthscale = True

    def forward(self, x1: Tensor, x2: Tensor, *_: object, **__: object) -> Tensor:
        variance, middle = torch.var_mean(x1 / self.lengthscale, -2, correction=0, keepdim=True)
        u, v = x1 / self.lengthscale - middle, (x2 / self.lengthscale - middle).mT
        norms = (0.5 + variance + u * u).sqrt() * (0.5 + variance + v * v).sqrt()
        return 2 / math.pi * torch.asin((variance + u * v) / norms)


class SineMean(Mean):
    """A sine wave that rises from zero at `origin`."""

    def __init__(self, amplitude: float, wavelength: float, origin: float) -> None:
        super().__init__()
        self.amplitude, self.wavelength, self.origin = amplitude, wavelength, origin

    def forward(self, x: Tensor) -> Tensor:
        return self.amplitude * torch.sin(2 * math.pi * (x[..., 0] - self.origin) / self.wavelength)


class TabulatedMean(Mean):
    """Straight lines between the heights `y` at the positions `x`, each (points,)."""

    def __init__(self, x: Floats, y: Floats) -> None:
        super().__init__()
        self.x, self.y = x, y

    def forward(self, x: Tensor) -> Tensor:
        return torch.as_tensor(np.interp(x[..., 0].numpy(), self.x, self.y))
