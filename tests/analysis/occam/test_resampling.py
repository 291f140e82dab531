import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from occamlab.analysis.occam.resampling import resample

PATH_X = np.linspace(0.0, 10.0, 11)
ENDS = np.array([0.0, 2.0])


def trace(*corners):
    return np.array(corners, dtype=float)


def test_a_forward_trace_is_interpolated():
    x = np.sort(np.random.default_rng(0).uniform(-1, 11, 200))
    drawn = resample(np.column_stack([x, np.sin(x)]), PATH_X, ENDS)
    assert drawn == pytest.approx(np.interp(PATH_X, x, np.sin(x)))


def test_a_pause_counts_for_nothing():
    paused = trace((0, 0), *[(5, 1)] * 500, (10, 2))
    assert resample(paused, PATH_X, ENDS) == pytest.approx(PATH_X / 5)


def test_a_stretch_that_is_drawn_again_replaces_the_first_try():
    corrected = trace((0, 0), (4, 0), (7, 3), (4, 0), (10, 0))
    assert resample(corrected, PATH_X, ENDS) == pytest.approx(0)


def test_wandering_at_the_start_and_overshoot_at_the_end_are_dropped():
    untidy = trace((0, 0), (2, 3), (-1, 1), (0, 1), (10, 1), (12, 4), (8.5, 5), (10, 2))
    assert resample(untidy, PATH_X, ENDS) == pytest.approx(1)


def test_a_hand_that_stops_inside_the_spheres_is_joined_to_their_centres():
    drawn = resample(trace((2, 1), (8, 1)), PATH_X, ENDS)
    assert drawn == pytest.approx([0, 0.5, 1, 1, 1, 1, 1, 1, 1, 1.5, 2])


@pytest.mark.parametrize("corners", [[], [(10, 2)], [(7, 0), (10, 2)], [(0, 0), (0, 0)]])
def test_a_trace_that_misses_most_of_the_path_is_not_made_into_a_straight_line(corners):
    assert np.isnan(resample(trace(*corners), PATH_X, ENDS)).all()


@given(arrays(float, st.tuples(st.integers(0, 12), st.just(2)), elements=st.integers(-2, 12)))
def test_any_scribble_from_start_to_end_stays_within_what_was_drawn(middle):
    scribble = np.vstack([(0, 0), middle, (10, 2)])
    drawn = resample(scribble, PATH_X, ENDS)
    assert (scribble[:, 1].min() <= drawn).all()
    assert (drawn <= scribble[:, 1].max()).all()
