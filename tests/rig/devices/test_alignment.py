import numpy as np
import pytest

from occamlab.rig.devices.alignment import ClockAlignment


def errors_ms(true_s, device_s, burst_s):
    """Aligned less true time, over a link with bursts, jitter and an 80 ms stall every 7 s."""
    polls = np.arange(0.0013, true_s[-1] + 1, burst_s)
    polls = np.sort(polls + np.random.default_rng(0).exponential(1e-4, len(polls)))
    polls = polls[(polls % 7 < 3) | (polls % 7 > 3.08)]
    poll_of = np.searchsorted(polls, true_s)
    alignment, aligned = ClockAlignment(), []
    for burst in np.split(np.arange(len(true_s)), np.flatnonzero(np.diff(poll_of)) + 1):
        alignment.observe(device_s[burst[-1]], polls[poll_of[burst[-1]]])
        aligned += map(alignment.session_time, device_s[burst])
    return 1000 * np.abs(aligned - true_s)


@pytest.mark.parametrize("drift", [-5e-3, 5e-5, 5e-3])
@pytest.mark.parametrize("burst_s", [0.001, 0.016])
def test_times_hold_to_a_millisecond_through_drift_bursts_and_stalls(drift, burst_s):
    true_s = np.arange(0, 60, 0.001)
    errors = errors_ms(true_s, 1234 + true_s * (1 + drift), burst_s)
    assert errors[true_s > 1].max() < 1
    assert errors.max() < 5


@pytest.mark.parametrize("jump_s", [1800, -0.2])
def test_it_recovers_from_a_clock_that_jumps(jump_s):
    true_s = np.arange(0, 30, 0.001)
    errors = errors_ms(true_s, true_s + jump_s * (true_s > 12), 0.001)
    assert errors[true_s > 14].max() < 1
