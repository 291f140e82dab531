import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from occamlab.calibration.fit import fit_marks
from occamlab.calibration.procedure import marks_over
from occamlab.calibration.reach import corners
from occamlab.rig.scene import Area
from occamlab.schema.calibration import Mark

AREA = Area(1.87, 20.44, 6.5)
FITTED, HELD_OUT = marks_over(AREA)
POINTS = np.array(FITTED + HELD_OUT, dtype=float)


def marks_at(positions, points=POINTS):
    return [
        Mark(x_cm=x, y_cm=y, position_m=tuple(position), held_out=index >= len(FITTED))
        for index, ((x, y), position) in enumerate(zip(points, positions, strict=True))
    ]


def in_metres(points):
    return np.column_stack([points, np.zeros(len(points))]) / 100


@pytest.mark.parametrize("planar", [True, False])
def test_any_rotation_shift_scale_or_mirror_is_recovered_to_a_millimetre(planar):
    """With 0.3 mm of noise, and the 30 samples a mark that a 60 Hz device gives."""
    rng, worst_mm = np.random.default_rng(0), []
    for _ in range(200):
        turn = Rotation.from_rotvec(rng.uniform(-3, 3, 3) * (not planar, not planar, 1)).as_matrix()
        axes = turn * rng.uniform(0.5, 2, 3) * (rng.choice([-1, 1]), 1, 1)
        shift = rng.uniform(-1, 1, 3)
        noise = np.median(rng.normal(0, 0.3e-3, (30, len(POINTS), 3)), axis=0)
        fit = fit_marks(marks_at(in_metres(POINTS) @ axes.T + shift + noise), limit_mm=3)
        assert fit.failure is None
        sensed = np.column_stack([in_metres(corners(AREA)) @ axes.T + shift, np.ones(4)])
        worst_mm.append(10 * np.hypot(*(sensed @ fit.device_to_task.T - corners(AREA)).T).max())
    assert max(worst_mm) < 1


def test_a_trackers_height_above_the_sheet_does_not_move_the_cursor():
    noise = np.random.default_rng(0).normal(0, 0.3e-3, (len(POINTS), 3))
    fit = fit_marks(marks_at(in_metres(POINTS) + noise), limit_mm=3)
    assert fit.device_to_task @ [0.1, 0.02, 0.03, 1] == pytest.approx([10, 2], abs=0.05)


@pytest.mark.parametrize("working_axes", [(1, 0, 0), (0, 0, 0)])
def test_a_dead_axis_is_refused(working_axes):
    noise = np.random.default_rng(0).normal(0, 0.3e-3, (len(POINTS), 3)) * any(working_axes)
    marks = marks_at(in_metres(POINTS) * working_axes + noise)
    assert "one line" in fit_marks(marks, limit_mm=1000).failure


def test_collinear_marks_are_refused_though_they_fit_exactly():
    points = POINTS[:, :1] * (1, 0.5)
    assert "one line" in fit_marks(marks_at(in_metres(points), points), limit_mm=3).failure


@pytest.mark.parametrize("index", range(len(POINTS)))
def test_any_mark_that_is_a_square_out_is_refused(index):
    positions = in_metres(POINTS)
    positions[index, 1] += 0.01
    x, y = POINTS[index]
    assert f"x = {x:g}, y = {y:g} is" in fit_marks(marks_at(positions), limit_mm=3).failure


def test_held_out_marks_take_no_part_in_the_fit():
    positions = in_metres(POINTS)
    positions[len(FITTED) :, 0] += 0.002
    errors_mm = fit_marks(marks_at(positions), limit_mm=3).errors_mm
    assert errors_mm == pytest.approx([0] * len(FITTED) + [2] * len(HELD_OUT), abs=1e-9)
