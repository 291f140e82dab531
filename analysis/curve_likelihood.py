"""The likelihood of curves under a zero-mean, squared-exponential GP, at many noise levels.

The covariance is s²(K + gI), where K has the length scale and g = (noise SD / signal SD)². The
best s² is yᵀ(K + gI)⁻¹y / n, which leaves that form and log|K + gI| to compute. Three exact ways
do so, and the cheapest is taken. The kernel is written out here so that no fit waits for torch.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from scipy.linalg import cholesky_banded, lapack

from ..schema.base import Floats

Tridiagonal: TypeAlias = tuple[Floats, Floats]
"""K's diagonal and off-diagonal after a rotation that turns y onto the last axis. The length of y
ends the off-diagonal. Axes along which both K and y vanish may be left out."""

_REACH = 8.5
"""In length scales. Beyond it the kernel, and likewise its spectrum, is lost in rounding."""
_SMALL = 100


def profile_likelihoods(
    curves: Sequence[tuple[Floats, Floats]], noise_ratios: Floats
) -> tuple[Floats, Floats]:
    """The log marginal likelihood of each curve at each g, and the s² that attains it.

    A curve is its sorted x, in length scales, and its y. `noise_ratios` is (ratios,) or
    (curves, ratios).
    """
    points = np.array([len(y) for _, y in curves])[:, None]
    g = np.broadcast_to(noise_ratios, (len(curves), noise_ratios.shape[-1]))
    form, log_determinant = np.empty(g.shape), np.empty(g.shape)
    rotated: dict[int, Tridiagonal] = {}
    for row, (x, y) in enumerate(curves):
        if len(y) <= _SMALL:
            rotated[row] = _dense(x, y)
            continue
        x = np.minimum(np.diff(x, prepend=x[0]), _REACH).cumsum()  # wider gaps change nothing
        spacing = 2 * np.pi / (x[-1] + _REACH)
        frequencies = np.arange(spacing / 2, _REACH, spacing)
        n, rank = len(y), 2 * len(frequencies)
        band = int((np.searchsorted(x, x + _REACH) - np.arange(n)).max())
        dense_cost, spectral_cost = 3 * n**3, 2 * n * rank**2 + 4 * rank**3
        if g.shape[1] * n * band**2 < min(dense_cost, spectral_cost):
            form[row], log_determinant[row] = _banded(x, y, g[row], band)
        else:
            rotated[row] = (
                _spectral(x, y, frequencies) if spectral_cost < dense_cost else _dense(x, y)
            )
    if rows := list(rotated):
        form[rows], log_determinant[rows] = _eliminate([*rotated.values()], points[rows], g[rows])
    variance = form / points
    return -0.5 * (points * np.log(2 * np.pi * np.e * variance) + log_determinant), variance


def _kernel(distance: Floats) -> Floats:
    exponent = distance * distance
    exponent *= -0.5
    # The floor keeps out subnormal numbers, on which arithmetic is many times slower.
    return np.exp(np.maximum(exponent, -(_REACH**2), out=exponent), out=exponent)


def _dense(x: Floats, y: Floats) -> Tridiagonal:
    return _rotate(_kernel(x[:, None] - x), y)


def _spectral(x: Floats, y: Floats, frequencies: Floats) -> Tridiagonal:
    """For long length scales: K = ΦΦᵀ for a few sines, so the problem shrinks to their span."""
    weights = np.sqrt(_kernel(frequencies) * 4 * frequencies[0] / np.sqrt(2 * np.pi))
    phases = x[:, None] * frequencies
    columns = np.column_stack([weights * np.cos(phases), weights * np.sin(phases), y])
    shrunk = np.asarray(np.linalg.qr(columns, mode="r"))
    return _rotate(shrunk[:, :-1] @ shrunk[:, :-1].T, shrunk[:, -1])


def _banded(x: Floats, y: Floats, g: Floats, band: int) -> tuple[Floats, Floats]:
    """For short length scales: K vanishes away from its diagonal."""
    ahead = np.lib.stride_tricks.sliding_window_view(np.pad(x, (0, band - 1), mode="edge"), band)
    diagonals = _kernel(ahead - x[:, None]).T
    form, log_determinant = np.empty((2, len(g)))
    for i, ratio in enumerate(g):
        diagonals[0] = 1 + ratio
        factor = cholesky_banded(diagonals, lower=True, check_finite=False)
        whitened, _ = lapack.dtbtrs(factor, y, uplo="L")
        form[i], log_determinant[i] = np.square(whitened).sum(), 2 * np.log(factor[0]).sum()
    return form, log_determinant


def _rotate(kernel: Floats, y: Floats) -> Tridiagonal:
    n = len(y)
    bordered = np.zeros((n + 1, n + 1), order="F")
    bordered[:n, :n], bordered[:n, n] = kernel.T, y
    block = 1 if n <= _SMALL else 32
    _, diagonal, beside, _, _ = lapack.dsytrd(bordered, lwork=block * (n + 1), overwrite_a=True)
    return diagonal[:n], beside


def _eliminate(matrices: list[Tridiagonal], points: np.ndarray, g: Floats) -> tuple[Floats, Floats]:
    """Gaussian elimination of every matrix at every g, in step: O(n) each."""
    size = max(len(diagonal) for diagonal, _ in matrices)
    diagonals, links = np.zeros((size, len(matrices))), np.zeros((size + 1, len(matrices)))
    for column, (diagonal, beside) in enumerate(matrices):
        diagonals[-len(diagonal) :, column], links[-len(beside) :, column] = diagonal, beside
    links *= links
    ratios = g.T.copy()
    pivot, product = np.ones_like(ratios), np.ones_like(ratios)
    log_determinant = (points.T - size) * np.log(ratios)  # an empty axis has the pivot g
    for step in range(size):
        np.subtract(diagonals[step], np.divide(links[step], pivot, out=pivot), out=pivot)
        pivot += ratios
        product *= pivot
        if (size - 1 - step) % 25 == 0:  # logarithms are dear, and 25 pivots cannot underflow
            log_determinant += np.log(product)
            product.fill(1)
    return (links[-1] / pivot).T, log_determinant.T
