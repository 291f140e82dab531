"""The Haply 2DIY pantograph. It only answers requests, and every request commands zero torque."""

import math
import struct

from ...schema.devices import DeviceSettings, Pantograph
from .driver import Driver, Reading

DEVICE_ID = 5
RESET = bytes(2)
ZERO_TORQUE = bytes([2, DEVICE_ID]) + bytes(8)
REPLY = struct.Struct("<Bff")

POLL_S = 0.001
REPLY_WAIT_S = 0.05
QUIET_S = 0.02


def handle_position(
    arm: Pantograph, angle1_deg: float, angle2_deg: float
) -> tuple[float, float] | None:
    """Forward kinematics, in metres from motor 1. None for angles that the links cannot take."""
    if not (-180 < angle1_deg < 360 and -180 < angle2_deg < 360):
        return None
    first, second = math.radians(angle1_deg), math.radians(angle2_deg)
    elbow1 = arm.inner_link_m * complex(math.cos(first), math.sin(first))
    elbow2 = arm.inner_link_m * complex(math.cos(second), math.sin(second)) + arm.motor_spacing_m
    across = elbow2 - elbow1
    span = abs(across)
    if not 0 < span <= 2 * arm.outer_link_m:
        return None
    height = math.sqrt(arm.outer_link_m**2 - (span / 2) ** 2)
    handle = (elbow1 + elbow2) / 2 + height * 1j * across / span
    return handle.real, handle.imag


def set_up_message(arm: Pantograph) -> bytes:
    """Declares two motors and two encoders, and that the handle is at home now."""
    joints = sorted((0, 1), key=lambda joint: arm.ports[joint])
    wiring = [0b11, *(arm.directions[joint] for joint in joints)]
    encoders = (struct.pack("<ff", arm.home_deg[j], arm.counts_per_turn[j]) for j in joints)
    return bytes([1, DEVICE_ID, *wiring, *wiring, 0, 0]) + b"".join(encoders)


class Haply(Driver):
    incremental = False  # after a restart it gives no angles at all: see `start`
    problem = "Check its USB cable, and that the port in rig.toml is the Haply's (Arduino Zero)."

    def __init__(self, settings: DeviceSettings) -> None:
        super().__init__(settings)
        self._arm = settings.haply.pantograph
        self._homed = False
        self._greeting: list[bytes] = []
        self._asked_at: float | None = None
        self._due = 0.0

    def start(self, now: float) -> None:
        super().start(now)
        # A second set-up would declare wherever the handle now is to be home. A board that kept
        # its power has kept counting, and one that lost it gives no angles at all.
        # Zeros go first, because a reset freezes whatever torque another program left on.
        self._greeting = [] if self._homed else [ZERO_TORQUE, RESET, set_up_message(self._arm)]
        self._await_quiet(now)

    def parse(self, data: bytes, now: float) -> list[Reading]:
        if self._asked_at is None:
            self.rejected += not self._greeting
            self._await_quiet(now)
            return []
        self.unparsed += data
        if len(self.unparsed) < REPLY.size:
            return []
        if (position := self._position(self.unparsed)) is None:
            self.rejected += 1
            self.problem = "Its replies make no sense: check the port and model in rig.toml."
            self._await_quiet(now)
            return []
        self.unparsed, self._asked_at, self._homed, self.problem = b"", None, True, Haply.problem
        return [Reading((*position, 0.0))]

    def request(self, now: float) -> bytes:
        if self._asked_at is not None and now > self._asked_at + REPLY_WAIT_S:
            self.rejected += bool(self.unparsed)
            if self._homed and self.unparsed == bytes([DEVICE_ID]):
                self.problem = (
                    "It has restarted and lost its home position. Quit, put the handle at home"
                    " and run again: the session will resume."
                )
            self._await_quiet(now)
        if self._asked_at is not None or now < self._due:
            return b""
        if self._greeting:
            self._await_quiet(now)
            return self._greeting.pop(0)
        self._asked_at, self._due = now, max(self._due + POLL_S, now)
        return ZERO_TORQUE

    def farewell(self) -> bytes:
        return ZERO_TORQUE

    def _position(self, reply: bytes) -> tuple[float, float] | None:
        if len(reply) != REPLY.size or reply[0] != DEVICE_ID:
            return None
        by_port = REPLY.unpack(reply)
        return handle_position(self._arm, *(by_port[port] for port in self._arm.ports))

    def _await_quiet(self, now: float) -> None:
        """Silence is the only mark between replies, as the ID byte also occurs within floats."""
        self.unparsed, self._asked_at, self._due = b"", None, now + QUIET_S
