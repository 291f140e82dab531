"""How much of a workspace the handle can cover."""

import math

import numpy as np

from ..rig.scene import Area
from ..schema.base import Floats

_ANGLES = np.linspace(0, 2 * np.pi, 72, endpoint=False)
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


def corners(area: Area) -> Floats:
    """Anticlockwise, shape (4, 2)."""
    near, far, half = area.near_x, area.far_x, area.half_width
    return np.array([(near, -half), (far, -half), (far, half), (near, half)])


def outermost(points: Floats) -> list[int]:
    """Indices of the points, shape (n, 2), that outline the rest: a convex hull, anticlockwise."""
    return (points @ _DIRECTIONS).argmax(axis=0).tolist()


def share_within(outline: Floats, area: Area) -> float:
    """The largest factor, up to 1, on `area` that keeps it inside a convex outline round (0, 0)."""
    edges = np.roll(outline, -1, axis=0) - outline
    outward = np.column_stack([edges[:, 1], -edges[:, 0]])
    room = (outward * outline).sum(axis=1)
    needed = (outward @ corners(area).T).max(axis=1)
    limits = room[needed > 0] / needed[needed > 0]
    return float(np.clip(limits.min(), 0, 1)) if len(limits) else 0.0


def scaled(area: Area, factor: float) -> Area:
    return Area(factor * area.near_x, factor * area.far_x, factor * area.half_width)


def share_covered(covered: Area, needed: Area) -> float:
    """The largest factor on `needed`, up to 1, that keeps it within a calibrated rectangle.

    The near edge takes no part: every calibration starts with the handle on (0, 0).
    """
    return min(1.0, covered.far_x / needed.far_x, covered.half_width / needed.half_width)


def proposed_scale(scale: float, share: float) -> float:
    """The protocol's `scale` that fits, rounded down."""
    return math.floor(100 * scale * share + 1e-9) / 100
