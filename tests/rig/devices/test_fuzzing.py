import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from occamlab.hardware_mocks.serial_device import BOARDS
from occamlab.rig.devices.driver import BUILT_IN, load_driver
from occamlab.rig.devices.screening import LEAP_M, RANGE_M, Screening
from occamlab.schema.devices import DeviceSettings

TOKENS = [b"\n", b"\r\n", b",", b"-", b".", b"1", b"9" * 25, b"e99", b"\x05", b"\xff" * 4]
TOKENS += [b"LY\x01C\0\0\x16\0", b"00v", bytes(8)]
NOISE = st.lists(st.binary(max_size=12) | st.sampled_from(TOKENS), max_size=12).map(b"".join)


@pytest.mark.parametrize("name", BUILT_IN)
@given(st.lists(st.tuples(st.integers(0, 149), NOISE), max_size=30))
def test_any_bytes_at_any_stage_leave_a_driver_working(name, intrusions):
    settings = DeviceSettings(driver=name)
    board = BOARDS[name](settings, lambda times: np.tile([5.0, 0.0], (len(times), 1)))
    driver, noise, request = load_driver(settings), dict(intrusions), b""
    screening, trusted = Screening(driver), []
    for step in range(300):
        now = step / 100
        if step in (0, 150):  # the pump starts a driver over when it gives no samples
            driver.start(now)
        data = noise.get(step, b"") + board.run(request, now)
        trusted += screening.admit(driver.parse(data, now) if data else [], now)
        request = driver.request(now)
        assert len(driver.unparsed) <= 1000
    assert all(np.linalg.norm(t.reading.position) < RANGE_M for t in trusted)
    assert trusted[-1].arrival > 2.9
    assert trusted[-1].reading.position == pytest.approx(board.sense(np.zeros(1))[0], abs=3e-4)


def damage(kind, rng):
    """Spoils about one delivery in ten."""

    def garble(data):
        if rng.random() > 0.1:
            return data
        place = rng.integers(len(data))
        before, after = data[:place], data[place + 1 :]
        return {
            "lost": before + data[place + rng.integers(1, 40) :],
            "added": before + b"\xfe\x00" + data[place:],
            "changed": before + bytes([data[place] ^ 1 << rng.integers(8)]) + after,
        }[kind]

    return garble


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.parametrize("kind", ["lost", "added", "changed"])
def test_damage_on_the_line_is_counted_and_never_throws_the_cursor(bench, name, kind):
    rig = bench(name)
    rig.run(1)
    rig.emulated.garble = damage(kind, np.random.default_rng(0))
    taken = rig.emulated.board.count
    samples = rig.run(30)
    assert rig.device.health().rejected > 50
    assert 0.8 < len(samples) / (rig.emulated.board.count - taken) <= 1
    assert np.all(np.diff(samples["time"]) >= 0)
    # With no checksum, one plausible number in place of another cannot be seen.
    visible = kind == "added" or (kind == "lost" and name != "text-line")
    assert rig.worst_error_mm(samples) < (0.5 if visible else 1000 * LEAP_M + 2)
