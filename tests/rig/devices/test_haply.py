"""The byte strings and positions are those of the vendor's HaplyHAPI 1.0.1, run on a terminal."""

import numpy as np
import pytest

from occamlab.hardware_mocks.firmware.haply import HaplyBoard
from occamlab.hardware_mocks.serial_device import emulate_device
from occamlab.rig.clock import VirtualClock
from occamlab.rig.devices.haply import Haply, handle_position
from occamlab.rig.devices.opening import open_device
from occamlab.schema.devices import DeviceSettings

ZEROS = "02 05 00 00 00 00 00 00 00 00"
SET_UP = {
    "gen2": "01 05 03 00 01 03 00 01 00 00 00 00 74 c2 00 00 28 46 00 00 71 43 00 00 28 46",
    "gen3": "01 05 03 01 01 03 01 01 00 00 00 00 40 41 00 80 98 45 00 00 28 43 00 80 98 45",
}
REPLY = bytes.fromhex("05 00 00 34 42 00 00 07 43")


def settings_for(model, **overrides):
    return DeviceSettings(driver="haply").changed({"haply": {"model": model, **overrides}})


def started(model):
    """A driver that awaits its first reply, and what it has sent."""
    driver = Haply(settings_for(model))
    driver.start(0.0)
    return driver, [driver.request(0.1 * step).hex(" ") for step in range(1, 5)]


@pytest.mark.parametrize("model", SET_UP)
def test_it_zeroes_the_motors_resets_sets_up_and_polls(model):
    assert started(model)[1] == [ZEROS, "00 00", SET_UP[model], ZEROS]


@pytest.mark.parametrize(
    ("model", "reply", "position"),
    [
        ("gen2", "05 00 00 74 c2 00 00 71 43", (0, 0.022133)),
        ("gen2", "05 00 00 70 42 00 00 16 43", (-0.032265, 0.120416)),
        ("gen3", "05 00 00 40 41 00 00 28 43", (0.019, 0.035742)),
        ("gen3", "05 00 00 34 42 00 00 07 43", (0.019, 0.107876)),
        ("gen3", "05 00 00 70 42 00 00 16 43", (-0.004908, 0.105682)),
    ],
)
def test_replies_decode_as_the_vendors_do_even_a_byte_at_a_time(model, reply, position):
    driver, _ = started(model)
    (reading,) = [r for byte in bytes.fromhex(reply) for r in driver.parse(bytes([byte]), 0.4)]
    assert reading.position == pytest.approx((*position, 0), abs=1e-6)


@pytest.mark.parametrize(
    ("model", "home"), [("haplet", (0.010, 0.036056)), ("gen3-stretched", (0.019, 0.155001))]
)
def test_the_other_models_are_at_their_known_homes(model, home):
    arm = settings_for(model).haply.pantograph
    assert handle_position(arm, *arm.home_deg) == pytest.approx(home, abs=1e-6)


@pytest.mark.parametrize("reply", [b"\x06" + REPLY[1:], REPLY + b"\x05", b"\x05" + b"\xff" * 8])
def test_a_bad_reply_is_counted_and_polling_waits_for_silence(reply):
    driver, _ = started("gen3")
    assert driver.parse(reply, 0.4) == []
    assert driver.rejected == 1
    assert driver.request(0.41) == b""
    assert driver.request(0.45).hex(" ") == ZEROS
    assert len(driver.parse(REPLY, 0.45)) == 1


@pytest.mark.parametrize(
    "table",
    [
        {"model": "gen2"},
        {"model": "gen3-stretched", "home_deg": (97.23, 82.77), "counts_per_turn": (5300, 5219)},
        {"ports": (1, 2), "directions": (0, 1)},
    ],
)
def test_other_models_and_wirings_follow_the_hand(bench, table):
    rig = bench("haply", haply=table)
    assert rig.worst_error_mm(rig.run(2)) < 0.4


def test_torque_is_always_zero_and_a_torque_left_on_is_cleared_at_the_close(hand):
    clock = VirtualClock()
    emulating = emulate_device(settings_for("gen3"), clock, hand)
    with emulating as emulated, open_device(emulated.settings, clock):
        for _ in range(100):
            clock.sleep(0.001)
        emulated.catch_up()
        emulated.board.torques = (0.1, 0.1)
    assert emulated.board.count > 50
    assert emulated.board.peak_torque == 0
    assert emulated.board.torques == (0, 0)


def test_a_board_that_lost_its_home_gives_a_lasting_fault_and_no_position(bench):
    rig = bench("haply")
    rig.emulated.unplug()
    rig.emulated.power_cycle()
    rig.run(1)
    rig.emulated.plug_in()
    assert len(rig.run(10)) == 0
    assert "put the handle at home" in rig.device.health().fault


def test_the_emulator_answers_an_unknown_id_with_that_byte_alone(hand):
    assert HaplyBoard(settings_for("gen3"), hand).run(bytes.fromhex(ZEROS), 0.0) == b"\x05"


def test_the_emulator_takes_any_pose_for_home(hand):
    board = HaplyBoard(settings_for("gen3"), hand)
    board.held_at_home = False
    reply = board.run(bytes.fromhex(f"{SET_UP['gen3']} {ZEROS}"), 0.0)
    assert np.frombuffer(reply[1:], "<f4") == pytest.approx([12, 168], abs=360 / 4880)
