"""Profile-likelihood intervals for psychometric functions.

An interval holds each value with which some curve's log likelihood comes within 1.92 of the fit's.
"""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
from scipy.optimize.elementwise import find_root

from ...schema.base import Floats
from ..newton import Rows
from .search import Search
from .sigmoids import ALPHA, FLOOR, MISS, OFFSET, PIVOT, Z_95, Choices, Sigmoid

Quantity: TypeAlias = Literal["alpha", "bias", "threshold", "floor", "miss"]

_FIXES = {"alpha": ALPHA, "bias": OFFSET, "threshold": OFFSET, "floor": FLOOR, "miss": MISS}
_ENDLESS = 1e10
_STAGES = (1.0, 2.0, 3.5, 6.0, 12.0, 24.0)
"""The distances at which a limit is looked for. Distance d is sinh(d) units."""


def profile_limits(
    data: Choices,
    model: Sigmoid,
    found: Search,
    estimate: tuple[Floats, Floats],
    origin: Floats,
    quantities: Sequence[Quantity],
) -> Floats:
    """The 95% limits of each quantity, as (quantities, 2, sets).

    `estimate` is the reported curves with their log likelihoods, and `origin` the x at which the
    bias is read. Each limit is traced outwards from the furthest curve that `found` has within it.
    """
    fit, top = estimate
    curves = np.hstack([fit[:, None], found.curves])
    inside = np.column_stack([top, found.heights]) >= top[:, None] - Z_95**2 / 2
    kinds, ways, owners = np.indices((len(quantities), 2, len(data))).reshape(3, -1)
    ways = 2 * ways - 1
    known = np.array([_read(name, curves, origin[:, None]) for name in quantities])[kinds, owners]
    known = np.where(inside[owners] & ~np.isnan(known), ways[:, None] * known, -np.inf)
    furthest, first = curves[owners, known.argmax(axis=1)], known.max(axis=1)
    scales = [_scale(name, model, found) for name in quantities]
    units = np.array([np.broadcast_to(unit, len(data)) for unit, _ in scales])[kinds, owners]
    ends = ways * np.array([ends for _, ends in scales])[kinds, (ways + 1) // 2]
    fixed = np.array([_FIXES[name] for name in quantities])[kinds]

    def value(distance: Floats, rows: Rows) -> Floats:
        outward = np.minimum(first[rows] + units[rows] * np.sinh(distance), ends[rows])
        return np.where(ways[rows] > 0, outward, -outward)

    def excess(distance: Floats, rows: Rows) -> Floats:
        """Negative within the interval, and nearly linear in the quantity."""
        rows = rows.astype(np.intp)
        sets, values = owners[rows], value(distance, rows)
        starts = np.stack([furthest[rows], found.gentle[sets], found.step[sets]])
        for kind, name in enumerate(quantities):
            own = kinds[rows] == kind
            starts[:, own] = _moved(name, starts[:, own], values[own], origin[sets[own]])
        ended, heights = model.climb(
            data, np.tile(sets, 3), starts.reshape(-1, 5), np.tile(fixed[rows], 3)
        )
        best = heights.reshape(3, -1).argmax(axis=0) * len(rows) + np.arange(len(rows))
        beyond = np.sqrt(2 * np.clip(top[sets] - heights[best], 0, 1e6)) - Z_95
        furthest[rows[beyond < 0]] = ended[best[beyond < 0]]
        return beyond

    limits = ways * ends
    bracket, excesses = np.zeros((2, 2, len(first)))
    rows = np.flatnonzero(np.isfinite(first) & (first < ends))
    excesses[1] = -Z_95
    for stage in _STAGES:
        if len(rows):
            bracket[0, rows], excesses[0, rows] = bracket[1, rows], excesses[1, rows]
            bracket[1, rows], excesses[1, rows] = stage, excess(np.full(len(rows), stage), rows)
            at_end = value(bracket[1, rows], rows) == limits[rows]
            rows = rows[(excesses[1, rows] < 0) & ~at_end]

    def bracketed(distance: Floats, rows: Rows) -> Floats:
        """The ends keep the signs that they were found with, and cost nothing more."""
        for end, known in zip(bracket, excesses, strict=True):
            if np.array_equal(distance, end[rows.astype(np.intp)]):
                return known[rows.astype(np.intp)]
        return excess(distance, rows)

    if len(rows := np.flatnonzero(excesses[1] >= 0)):
        inner, outer = bracket[:, rows]
        root = find_root(
            bracketed, (inner, outer), args=(rows,), tolerances={"xatol": 1e-4, "fatol": 1e-4}
        )
        limits[rows] = value(root.x, rows)
    stretched = np.isin(quantities, ("alpha", "bias"))[kinds]
    limits[stretched] = np.sinh(limits[stretched])
    limits = np.where(np.abs(limits) > _ENDLESS / 2, np.copysign(np.inf, limits), limits)
    return limits.reshape(len(quantities), 2, -1)


def read(quantity: Quantity, curves: Floats, origin: Floats) -> Floats:
    """A quantity of each curve."""
    alpha, offset, pivot = curves[..., ALPHA], curves[..., OFFSET], curves[..., PIVOT]
    if quantity == "bias":
        endless = (np.abs(alpha) > _ENDLESS) & (np.abs(origin - pivot) > 1 / _ENDLESS)
        return offset + alpha * (origin - pivot) * np.where(endless, _ENDLESS, 1)
    if quantity == "threshold":
        return pivot - offset / np.where(alpha == 0, np.nan, alpha)
    return curves[..., _FIXES[quantity]]


def _read(quantity: Quantity, curves: Floats, origin: Floats) -> Floats:
    """As `read`, on the scale of the search. α and the bias range over many powers of ten."""
    values = read(quantity, curves, origin)
    return np.arcsinh(values) if quantity in ("alpha", "bias") else values


def _scale(
    quantity: Quantity, model: Sigmoid, found: Search
) -> tuple[Floats | float, Floats | list[float]]:
    """The unit of the search for a quantity's limits, and its two ends."""
    if quantity == "threshold":
        return 0.5 / np.abs(found.gentle[:, ALPHA]), [-_ENDLESS, _ENDLESS]
    if quantity in ("alpha", "bias"):
        return 0.3, np.arcsinh([-_ENDLESS, _ENDLESS])
    return 0.06, model.bounds[:, _FIXES[quantity]]


def _moved(quantity: Quantity, curves: Floats, values: Floats, origin: Floats) -> Floats:
    """`curves`, changed as little as gives the quantity these values on the scale of the search."""
    if quantity == "threshold":
        curves[..., PIVOT], curves[..., OFFSET] = values, 0
    elif quantity == "bias":
        old, new = read("bias", curves, origin), np.sinh(values)
        # Far from the origin, the bias changes by a change of slope about the threshold.
        curves[..., ALPHA] *= np.divide(new, old, out=np.ones_like(old), where=np.abs(old) > 2)
        curves[..., PIVOT], curves[..., OFFSET] = origin, new
    else:
        curves[..., _FIXES[quantity]] = np.sinh(values) if quantity == "alpha" else values
    return curves
