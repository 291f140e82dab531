"""Polhemus Liberty and Patriot trackers, streaming binary frames over RS-232."""

import re
import struct
from typing import Literal

from ...schema.devices import DeviceSettings
from .driver import Driver, Reading

STOP = b"P"
IDENTIFY = b"\x050\rF0\r\x16\r"  # echo off, text replies, "who are you?"
QUIET_S = 0.15

# Milliseconds, frame number and position: 30 bytes, where 240 Hz at 115200 baud allows 48.
FRAME_BYTES = 30
_FRAME = re.compile(rb"(?:LY|PA|LU)([\x01-\x10]).(.).\x16\x00(.{20})\r\n", re.DOTALL)
_BODY = struct.Struct("<IIfff")
_NO_ERROR = (b"\x00", b" ")


class Polhemus(Driver):
    incremental = False
    tick_s = 1e-3
    counter_wrap = 2**32
    problem = (
        "It takes 10 s to start, and its USB cable silences RS-232 until it is switched off."
        " Check the port and baud in rig.toml."
    )

    def __init__(self, settings: DeviceSettings) -> None:
        super().__init__(settings)
        self._stage: Literal["new", "stopping", "identifying", "setting up", "streaming"] = "new"
        self._quiet_at = 0.0
        self._in_step = True

    def start(self, now: float) -> None:
        super().start(now)
        self._stage, self._quiet_at = "new", now

    def parse(self, data: bytes, now: float) -> list[Reading]:
        if self._stage != "streaming":
            self.unparsed = (self.unparsed + data)[:1000]
            if self._stage != "new":
                self._quiet_at = now + QUIET_S
            return []
        stream, readings, end = self.unparsed + data, [], 0
        for frame in _FRAME.finditer(stream):
            self.rejected += self._in_step and frame.start() > end
            self._in_step, end = True, frame.end()
            readings += self._readings(*frame.groups())
        if len(stream) - end >= FRAME_BYTES:
            self.rejected += self._in_step
            self._in_step, end = False, len(stream) - FRAME_BYTES + 1
        self.unparsed = stream[end:]
        return readings

    def request(self, now: float) -> bytes:
        """The start-up, a step each time that the line has gone quiet."""
        if self._stage == "streaming" or now < self._quiet_at:
            return b""
        match self._stage:
            case "new":
                self._stage, command = "stopping", b"\r" + STOP
            case "stopping":
                self._stage, command = "identifying", IDENTIFY
            case "identifying" if b"00v" in self.unparsed.lower():
                self._stage, command = "setting up", self._set_up()
            case "setting up" if not self.unparsed:  # settings are answered only if refused
                self._stage, command = "streaming", b"C\r"
                self.problem = (
                    f"Check its power, and that a sensor is in station"
                    f" {self.settings.polhemus.station}."
                )
            case _:
                if self.unparsed:
                    self.problem = (
                        f"While {self._stage} it answered {repr(self.unparsed[:40])[1:]}:"
                        " check the port and baud in rig.toml."
                    )
                return b""
        self.unparsed, self._quiet_at = b"", now + QUIET_S
        return command

    def farewell(self) -> bytes:
        return STOP

    def _set_up(self) -> bytes:
        sign, axis = self.settings.polhemus.hemisphere
        pole = ",".join(str(int(f"{sign}1") * (name == axis)) for name in "xyz")
        return f"U1\rO*,8,9,2,1\rH*,{pole}\rF1\rQ0\r".encode()

    def _readings(self, station: bytes, error: bytes, body: bytes) -> list[Reading]:
        if station[0] != self.settings.polhemus.station:
            return []
        if error not in _NO_ERROR:
            self.rejected += 1
            self.problem = (
                f"It flags its data with error {repr(error)[1:]}: check the source's cable,"
                " and bring the sensor nearer to the source."
            )
            return []
        milliseconds, number, x, y, z = _BODY.unpack(body)
        return [Reading((x / 100, y / 100, z / 100), milliseconds, number)]
