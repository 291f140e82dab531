"""The maxima of many smooth functions, from their values on one even grid."""

import numpy as np
from numpy.polynomial.polynomial import polyder, polyval

from ..schema.base import Floats

_WINDOW = 13
_NODES = np.arange(_WINDOW) - _WINDOW // 2
_TO_POLYNOMIAL = np.linalg.inv(np.vander(_NODES.astype(np.float64), increasing=True))


def interpolated_peak(values: Floats) -> tuple[Floats, Floats]:
    """Each row's maximum: its position in grid steps, and its height. NaN rows give NaN.

    Every local maximum on the grid is refined, since the highest sample may lie on a lower peak.
    """
    rises = values[:, 1:] > values[:, :-1]
    edge = np.ones((len(values), 1), dtype=bool)
    rows, nodes = np.nonzero(np.hstack([edge, rises]) & np.hstack([~rises, edge]))
    last = values.shape[1] - 1
    centre = np.clip(nodes, _NODES[-1], last - _NODES[-1])
    polynomial = _TO_POLYNOMIAL @ values[rows, centre + _NODES[:, None]]
    slope = polyder(polynomial)
    bend = polyder(slope)

    offset = (nodes - centre).astype(np.float64)
    low, high = np.maximum(nodes - 1, 0) - centre, np.minimum(nodes + 1, last) - centre
    for _ in range(5):
        step = _at(slope, offset) / np.maximum(np.abs(_at(bend, offset)), 1e-300)
        offset = np.clip(offset + np.clip(step, -0.5, 0.5), low, high)
    heights = _at(polynomial, offset)

    best = np.full(len(values), -np.inf)
    np.fmax.at(best, rows, heights)
    winners = heights == best[rows]
    position = np.full(len(values), np.nan)
    position[rows[winners]] = (centre + offset)[winners]
    return position, np.where(np.isnan(position), np.nan, best)


def _at(coefficients: np.ndarray, x: Floats) -> Floats:
    return np.asarray(polyval(x, coefficients, tensor=False), dtype=np.float64)
