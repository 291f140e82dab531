import numpy as np
import pytest

from occamlab.hardware_mocks.firmware.polhemus import IDENTITY, PolhemusBoard
from occamlab.rig.devices.polhemus import Polhemus
from occamlab.schema.devices import DeviceSettings
from occamlab.schema.errors import RigError

FRAME = bytes.fromhex(
    "4c 59 01 43 00 00 16 00 e8 03 00 00 f0 00 00 00 00 00 c8 41 00 00 a0 c0 00 00 20 41 0d 0a"
)
MANUALS_RECORD = b"01    16.082   -0.387    0.713    3.051    1.126   -0.674 \r\n"
SETTINGS = DeviceSettings(driver="polhemus")


def streaming():
    driver = Polhemus(SETTINGS)
    driver.start(0.0)
    sent = []
    for second, answer in enumerate([MANUALS_RECORD, IDENTITY, b"", b""]):
        sent.append(driver.request(second))
        if answer:
            assert driver.parse(answer, second) == []
    return driver, sent


def patched(place, replacement):
    return FRAME[:place] + replacement + FRAME[place + len(replacement) :]


def test_it_stops_identifies_sets_up_and_streams():
    assert streaming()[1] == [
        b"\rP",
        b"\x050\rF0\r\x16\r",
        b"U1\rO*,8,9,2,1\rH*,1,0,0\rF1\rQ0\r",
        b"C\r",
    ]


@pytest.mark.parametrize("frame", [FRAME, patched(0, b"PA"), patched(3, b"c"), patched(4, b" ")])
def test_a_frame_decodes_even_a_byte_at_a_time(frame):
    driver, _ = streaming()
    (reading,) = [r for byte in frame for r in driver.parse(bytes([byte]), 5.0)]
    assert reading.position == pytest.approx((0.25, -0.05, 0.10))
    assert (reading.ticks * driver.tick_s, reading.counter, driver.rejected) == (1.0, 240, 0)


@pytest.mark.parametrize(
    "bad",
    [FRAME[:17] + FRAME[18:], FRAME[:17] + b"\0" + FRAME[17:], patched(4, b"u"), MANUALS_RECORD],
)
def test_a_short_long_flagged_or_text_record_is_one_reject(bad):
    driver, _ = streaming()
    stream = FRAME + bad + FRAME
    assert len([r for byte in stream for r in driver.parse(bytes([byte]), 5.0)]) == 2
    assert driver.rejected == 1


def test_other_stations_are_passed_over():
    driver, _ = streaming()
    assert len(driver.parse(patched(2, b"\x02") + FRAME, 5.0)) == 1
    assert driver.rejected == 0


def test_a_tracker_that_refuses_centimetres_is_never_streamed_from(bench):
    def refuse_units(emulated):
        run = emulated.board.run
        emulated.board.run = lambda received, now: run(received.replace(b"U1", b"?"), now)

    with pytest.raises(RigError, match="Invalid Command"):
        bench("polhemus", prepare=refuse_units)


def test_the_hemisphere_and_the_station_are_settings(bench):
    rig = bench("polhemus", polhemus={"hemisphere": "-z", "station": 3})
    assert rig.worst_error_mm(rig.run(2)) < 0.6


def test_a_source_fault_pauses_and_is_named(bench):
    rig = bench("polhemus")
    rig.emulated.board.error = ord("a")
    rig.run(1.5)
    assert "error 'a'" in rig.device.health().fault
    rig.emulated.board.error = 0
    assert rig.worst_error_mm(rig.run(1)) < 0.6
    assert rig.device.health().fault is None


def test_the_emulator_in_its_factory_state_prints_the_manuals_record():
    board = PolhemusBoard(SETTINGS, lambda times: np.zeros((len(times), 2)))
    board.origin_m = np.array([0.408483, -0.009830, 0.018110])
    board.attitude_deg = (3.051, 1.126, -0.674)
    assert board.run(b"p", 0.0) == b"LIBERTY Ready!\r\n" + MANUALS_RECORD
