import numpy as np
import pytest

from occamlab.hardware_mocks.arm import LAG_S, STEP_S, TREMOR_HZ, Arm, movement
from occamlab.rig.clock import VirtualClock

AHEAD = np.array([[0.0, 0.0], [20.0, 0.0]])


def test_the_hand_lags_its_plan_and_arrives():
    x = movement(AHEAD, 2.0, np.random.default_rng(0), wobble_s=0)[:, 0]
    assert np.interp(10, x, STEP_S * np.arange(len(x))) == pytest.approx(1 + LAG_S, abs=STEP_S)
    assert x[-1] == pytest.approx(20, abs=1e-3)


def test_noise_grows_with_speed():
    def sideways_sd(duration_s):
        rng = np.random.default_rng(0)
        halfway = round(duration_s / 2 / STEP_S)
        return np.std([movement(AHEAD, duration_s, rng)[halfway, 1] for _ in range(300)])

    assert sideways_sd(2.0) / sideways_sd(4.0) == pytest.approx(2, rel=0.2)


def test_a_resting_hand_trembles():
    y = Arm(VirtualClock(), np.random.default_rng(0)).positions(np.arange(0, 10, 0.01))[:, 1]
    assert np.fft.rfftfreq(len(y), 0.01)[np.abs(np.fft.rfft(y)).argmax()] in TREMOR_HZ.round(1)
