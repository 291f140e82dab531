"""The likelihood of one curve under a zero-mean, squared-exponential GP, at many noise levels.

The covariance is s²(K + gI), where K has the length scale and g = (noise SD / signal SD)². The
best s² is yᵀ(K + gI)⁻¹y / n, which leaves that form and log|K + gI| to compute. Three exact ways
do so, and the cheapest is taken. The kernel is written out here so that no fit waits for torch.
"""

import numpy as np
from scipy.linalg import cholesky_banded, lapack

from ..schema.base import Floats

_REACH = 8.5
"""In length scales. Beyond it the kernel, and likewise its spectrum, is lost in rounding."""
_SMALL = 100


def profile_likelihood(
    x: Floats, y: Floats, length_scale: float, noise_ratios: Floats
) -> tuple[Floats, Floats]:
    """The log marginal likelihood at each g, and the s² that attains it. `x` must be sorted."""
    n = len(y)
    u = x / length_scale
    form, log_determinant = (_dense if n <= _SMALL else _cheapest)(u, y, noise_ratios)
    variance = form / n
    return -0.5 * (n * np.log(2 * np.pi * np.e * variance) + log_determinant), variance


def _cheapest(u: Floats, y: Floats, g: Floats) -> tuple[Floats, Floats]:
    n = len(y)
    u = np.minimum(np.diff(u, prepend=u[0]), _REACH).cumsum()  # wider gaps change nothing
    spacing = 2 * np.pi / (u[-1] + _REACH)
    frequencies = np.arange(spacing / 2, _REACH, spacing)
    rank = 2 * len(frequencies)
    band = int((np.searchsorted(u, u + _REACH) - np.arange(n)).max())
    dense, spectral, banded = 3 * n**3, 2 * n * rank**2 + 4 * rank**3, len(g) * n * band**2
    if banded < min(dense, spectral):
        return _banded(u, y, g, band)
    return _spectral(u, y, g, frequencies) if spectral < dense else _dense(u, y, g)


def _kernel(distance: Floats) -> Floats:
    # The cap keeps out subnormal numbers, on which arithmetic is many times slower.
    return np.exp(-0.5 * np.minimum(distance * distance, 2 * _REACH**2))


def _dense(u: Floats, y: Floats, g: Floats) -> tuple[Floats, Floats]:
    return _tridiagonal(_kernel(u[:, None] - u), y, g)


def _spectral(u: Floats, y: Floats, g: Floats, frequencies: Floats) -> tuple[Floats, Floats]:
    """For long length scales: K = ΦΦᵀ for a few sines, so the problem rotates into their span."""
    weights = np.sqrt(_kernel(frequencies) * 4 * frequencies[0] / np.sqrt(2 * np.pi))
    phases = u[:, None] * frequencies
    columns = np.column_stack([weights * np.cos(phases), weights * np.sin(phases), y])
    rotated = np.linalg.qr(columns, mode="r")
    features = rotated[:, :-1]
    form, log_determinant = _tridiagonal(features @ features.T, rotated[:, -1], g)
    return form, log_determinant + (len(y) - len(rotated)) * np.log(g)


def _banded(u: Floats, y: Floats, g: Floats, band: int) -> tuple[Floats, Floats]:
    """For short length scales: K vanishes away from its diagonal."""
    ahead = np.lib.stride_tricks.sliding_window_view(np.pad(u, (0, band - 1), mode="edge"), band)
    diagonals = _kernel(ahead - u[:, None]).T
    form, log_determinant = np.empty((2, len(g)))
    for i, ratio in enumerate(g):
        diagonals[0] = 1 + ratio
        factor = cholesky_banded(diagonals, lower=True, check_finite=False)
        whitened, _ = lapack.dtbtrs(factor, y, uplo="L")
        form[i], log_determinant[i] = np.square(whitened).sum(), 2 * np.log(factor[0]).sum()
    return form, log_determinant


def _tridiagonal(kernel: Floats, y: Floats, g: Floats) -> tuple[Floats, Floats]:
    """One rotation makes K tridiagonal and turns y onto the last axis. Each g then costs O(n)."""
    n = len(y)
    bordered = np.zeros((n + 1, n + 1), order="F")
    bordered[:n, :n], bordered[:n, n] = kernel, y
    _, diagonal, beside, _, _ = lapack.dsytrd(bordered, lwork=32 * (n + 1), overwrite_a=True)
    length = beside[-1]
    # With zeros between them, the matrices for every g factorise as one.
    links = np.zeros((len(g), n))
    links[:, :-1] = beside[:-1]
    pivots, _, _ = lapack.dpttrf((diagonal[:n] + g[:, None]).ravel(), links.ravel()[:-1])
    pivots = pivots.reshape(len(g), n)
    return length**2 / pivots[:, -1], np.log(pivots).sum(axis=1)
