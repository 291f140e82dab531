"""Every drawing's fit error under every style and size of noise, and its gradient.

This is most of the work of reading drawings. Left to torch, it would be spent on filling large
temporary tensors.
"""

from typing import Any

import numpy as np
import torch
from numba import njit
from numpy.typing import NDArray
from torch import Tensor

from ...schema.base import Floats

Singles = NDArray[np.float32]

_compiled = njit(cache=True, fastmath=True)


def pulled_errors(whitener: Tensor, pull: Tensor, departures: Singles, pulls: Singles) -> Tensor:
    """½ |`whitener` · (`departures` − `pull` · `pulls`)|², shape (styles, sizes, trials).

    `whitener` is (styles, sizes, waves, waves) and lower triangular, and `pull` is (styles,). The
    other two are (styles, waves, trials), and get no gradient.
    """
    return _PulledErrors.apply(whitener, pull, departures, pulls)


class _PulledErrors(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, whitener: Tensor, pull: Tensor, *data: Singles) -> Tensor:
        ctx.given = *(t.detach().float().contiguous().numpy() for t in (whitener, pull)), *data
        return torch.from_numpy(_forward(*ctx.given))

    @staticmethod
    def backward(ctx: Any, *by_error: Tensor) -> tuple[Tensor | None, ...]:
        # Unlikely styles would bring subnormal numbers, on which arithmetic is many times slower.
        gradients = _backward(by_error[0].hardshrink(1e-15).contiguous().numpy(), *ctx.given)
        return *map(torch.from_numpy, gradients), None, None


@_compiled
def _forward(whitener: Singles, pull: Singles, departures: Singles, pulls: Singles) -> Singles:
    styles, sizes, waves, _ = whitener.shape
    trials = departures.shape[-1]
    errors = np.zeros((styles, sizes, trials), np.float32)
    residuals, whitened = np.empty((waves, trials), np.float32), np.empty(trials, np.float32)
    for style in range(styles):
        _subtract(departures[style], pull[style], pulls[style], residuals)
        for size in range(sizes):
            for wave in range(waves):
                _whiten(whitener[style, size, wave], wave, residuals, whitened)
                for trial in range(trials):
                    errors[style, size, trial] += np.float32(0.5) * whitened[trial] ** 2
    return errors


@_compiled
def _backward(
    by_error: Singles, whitener: Singles, pull: Singles, departures: Singles, pulls: Singles
) -> tuple[Floats, Floats]:
    styles, sizes, waves, _ = whitener.shape
    trials = departures.shape[-1]
    by_whitener, by_pull = np.zeros(whitener.shape), np.zeros(styles)
    residuals, whitened = np.empty((waves, trials), np.float32), np.empty(trials, np.float32)
    for style in range(styles):
        _subtract(departures[style], pull[style], pulls[style], residuals)
        for size in range(sizes):
            for wave in range(waves):
                row = whitener[style, size, wave]
                _whiten(row, wave, residuals, whitened)
                for other in range(wave + 1):
                    along_residual = along_pull = np.float32(0)
                    for trial in range(trials):
                        weight = by_error[style, size, trial] * whitened[trial]
                        along_residual += weight * residuals[other, trial]
                        along_pull += weight * pulls[style, other, trial]
                    by_whitener[style, size, wave, other] = along_residual
                    by_pull[style] -= row[other] * along_pull
    return by_whitener, by_pull


@_compiled
def _subtract(departures: Singles, pull: np.float32, pulls: Singles, out: Singles) -> None:
    for wave in range(len(out)):
        for trial in range(out.shape[1]):
            out[wave, trial] = departures[wave, trial] - pull * pulls[wave, trial]


@_compiled
def _whiten(row: Singles, wave: int, residuals: Singles, out: Singles) -> None:
    out[:] = 0
    for other in range(wave + 1):
        for trial in range(len(out)):
            out[trial] += row[other] * residuals[other, trial]
