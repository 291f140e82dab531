"""The likelihood of curves under a zero-mean GP, at many noise levels.

The covariance is s²(K + gI), where K is the kernel and g = (noise SD / signal SD)². The best s² is
yᵀ(K + gI)⁻¹y / n, which leaves that form and log|K + gI| to compute. One rotation makes K
tridiagonal, and every g then costs O(n). A long curve under the squared exponential has two more
exact ways, and the cheapest is taken.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cholesky_banded, lapack

from ...schema.base import Floats
from ..newton import Rows
from .kernels import REACH, CurveKernel, squared_exponential

_SMALL = 100
_BLOCK = 60_000
"""Entries of K made at a time, so that they stay in the processor's cache."""


@dataclass(frozen=True)
class Curves:
    """A row a curve, in order of x. The first column is spare, and short rows end in padding."""

    x: Floats
    y: Floats
    points: Rows

    @classmethod
    def stack(cls, curves: Sequence[tuple[Floats, Floats]]) -> Self:
        points = np.array([len(x) for x, _ in curves])
        xs, ys = np.zeros((2, len(curves), points.max() + 1))
        for row, (x, y) in enumerate(curves):
            xs[row], xs[row, 1 : len(x) + 1], ys[row, 1 : len(x) + 1] = x[0], x, y
        return cls(xs, ys, points)

    def __getitem__(self, row: int) -> tuple[Floats, Floats]:
        own = slice(1, self.points[row] + 1)
        return self.x[row, own], self.y[row, own]


def profile_likelihoods(
    kernel: CurveKernel, curves: Curves, owners: Rows, theta: Floats, noise_ratios: Floats
) -> tuple[Floats, Floats]:
    """The log marginal likelihood at each g, and the s² that attains it.

    Each row of `theta` is tried on the curve of its owner. `noise_ratios` is (ratios,) or
    (rows, ratios).
    """
    points, size = curves.points[owners], curves.x.shape[1]
    g = np.broadcast_to(noise_ratios, (len(owners), noise_ratios.shape[-1]))
    diagonals, links = np.zeros((2, len(owners), size))
    banded = {}

    def rotate(row: int, bordered: Floats) -> None:
        """`bordered` is K below a row of y. The rotation turns y onto the first axis of K."""
        n = len(bordered)
        _, diagonals[row, :n], links[row, : n - 1], _, _ = lapack.dsytrd(
            bordered.T, 1, n if n <= _SMALL else 32 * n, 1
        )

    if kernel.name == "squared-exponential" and size > _SMALL:
        for row, owner in enumerate(owners):
            x, y = curves[owner]
            # Gaps wider than the kernel's reach change nothing.
            x = np.minimum(np.diff(x, prepend=x[0]) * np.exp(-theta[row]), REACH).cumsum()
            spacing = 2 * np.pi / (x[-1] + REACH)
            frequencies = np.arange(spacing / 2, REACH, spacing)
            n, rank = len(y), 2 * len(frequencies)
            band = int((np.searchsorted(x, x + REACH) - np.arange(n)).max())
            dense_cost, spectral_cost = 3 * n**3, 2 * n * rank**2 + 4 * rank**3
            if g.shape[1] * n * band**2 < min(dense_cost, spectral_cost):
                banded[row] = _banded(x, y, g[row], band)
            elif spectral_cost < dense_cost:
                rotate(row, _bordered(*_spectral(x, y, frequencies)))
            else:
                rotate(row, _bordered(squared_exponential(x[:, None] - x), y))
    else:
        block = max(1, _BLOCK // size**2)
        for first in range(0, len(owners), block):
            rows = slice(first, first + block)
            matrices = kernel.matrices(curves.x[owners[rows]], theta[rows])
            matrices[:, 0] = curves.y[owners[rows]]
            for row, (matrix, n) in enumerate(
                zip(matrices, points[rows].tolist(), strict=True), first
            ):
                rotate(row, matrix[: n + 1, : n + 1])
    with np.errstate(divide="ignore", invalid="ignore"):
        form, log_determinant = _eliminate(diagonals, links, points, g)
        for row, own in banded.items():
            form[row], log_determinant[row] = own
        variance = form / points[:, None]
        heights = -0.5 * (points[:, None] * np.log(2 * np.pi * np.e * variance) + log_determinant)
    return heights, variance


def _bordered(kernel: Floats, y: Floats) -> Floats:
    bordered = np.pad(kernel, (1, 0))
    bordered[0, 1:] = y
    return bordered


def _spectral(x: Floats, y: Floats, frequencies: Floats) -> tuple[Floats, Floats]:
    """For long length scales: K = ΦΦᵀ for a few sines, so K and y shrink to their span."""
    weights = np.sqrt(squared_exponential(frequencies) * 4 * frequencies[0] / np.sqrt(2 * np.pi))
    phases = x[:, None] * frequencies
    columns = np.column_stack([weights * np.cos(phases), weights * np.sin(phases), y])
    shrunk = np.asarray(np.linalg.qr(columns, mode="r"))
    return shrunk[:, :-1] @ shrunk[:, :-1].T, shrunk[:, -1]


def _banded(x: Floats, y: Floats, g: Floats, band: int) -> tuple[Floats, Floats]:
    """For short length scales: K vanishes away from its diagonal."""
    ahead = np.lib.stride_tricks.sliding_window_view(np.pad(x, (0, band - 1), mode="edge"), band)
    diagonals = squared_exponential(ahead - x[:, None]).T
    form, log_determinant = np.empty((2, len(g)))
    for i, ratio in enumerate(g):
        diagonals[0] = 1 + ratio
        factor = cholesky_banded(diagonals, lower=True, check_finite=False)
        whitened, _ = lapack.dtbtrs(factor, y, uplo="L")
        form[i], log_determinant[i] = np.square(whitened).sum(), 2 * np.log(factor[0]).sum()
    return form, log_determinant


def _eliminate(diagonals: Floats, links: Floats, points: Rows, g: Floats) -> tuple[Floats, Floats]:
    """Gaussian elimination of every rotated K at every g, in step, from the last axis up."""
    size = int(np.flatnonzero(diagonals.any(axis=0) | links.any(axis=0)).max(initial=0))
    diagonals, links, ratios = diagonals.T.copy(), links.T.copy() ** 2, g.T.copy()
    pivot, product = np.ones_like(ratios), np.ones_like(ratios)
    size = min(size + 1, len(diagonals) - 1)
    empty = (points - size).astype(np.float64)
    log_determinant = empty * np.log(ratios)  # an empty axis has the pivot g
    for step in range(size, 0, -1):
        np.subtract(diagonals[step], np.divide(links[step], pivot, out=pivot), out=pivot)
        pivot += ratios
        product *= pivot
        if step % 25 == 1:  # logarithms are dear, and 25 pivots cannot underflow
            log_determinant += np.log(product)
            product.fill(1)
    return (links[0] / pivot).T, log_determinant.T
