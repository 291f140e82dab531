"""Poses and projections, as (4, 4) matrices that act on column vectors."""

import numpy as np
from numpy.typing import ArrayLike

from ...schema.base import Floats
from ..scene import Area

NEAR_M = 0.02
FAR_M = 100.0


def homogeneous(pose: ArrayLike) -> Floats:
    """The full matrix of a pose whose last row may be left out, as it is in recordings."""
    full = np.eye(4)
    full[:3] = np.asarray(pose)[:3]
    return full


def head_pose(position: ArrayLike, *, down_deg: float = 0.0, left_deg: float = 0.0) -> Floats:
    """Head to room, for an upright head at `position` that has turned left and then looks down."""
    down, left = np.radians([down_deg, left_deg])
    right = [np.cos(left), 0.0, -np.sin(left)]
    back = [np.sin(left) * np.cos(down), np.sin(down), np.cos(left) * np.cos(down)]
    return homogeneous(np.column_stack([right, np.cross(back, right), back, position]))


def frustum(left: float, right: float, down: float, up: float) -> Floats:
    """Eye to clip space, from the tangents of the view's edges; left and down are negative."""
    depth = NEAR_M - FAR_M
    return np.array(
        [
            [2 / (right - left), 0, (right + left) / (right - left), 0],
            [0, 2 / (up - down), (up + down) / (up - down), 0],
            [0, 0, (FAR_M + NEAR_M) / depth, 2 * FAR_M * NEAR_M / depth],
            [0, 0, -1, 0],
        ]
    )


def fit_area(area: Area, size: tuple[int, int]) -> Area:
    """All that a picture of `size` pixels covers when `area` just fits in its middle."""
    width, height = size
    cm_per_pixel = max(2 * area.half_width / width, (area.far_x - area.near_x) / height)
    middle, half_height = (area.near_x + area.far_x) / 2, cm_per_pixel * height / 2
    return Area(middle - half_height, middle + half_height, cm_per_pixel * width / 2)


def top_down(area: Area, size: tuple[int, int]) -> Floats:
    """Task to clip space for a monitor: forward is up, and +y is to the left."""
    shown = fit_area(area, size)
    depth = shown.far_x - shown.near_x
    return np.array(
        [
            [0, -1 / shown.half_width, 0, 0],
            [2 / depth, 0, 0, -(shown.far_x + shown.near_x) / depth],
            [0, 0, -1 / depth, 0],
            [0, 0, 0, 1],
        ]
    )
