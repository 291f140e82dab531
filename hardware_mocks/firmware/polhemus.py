"""A Polhemus Liberty with one sensor, starting from its factory settings."""

import re
import struct

import numpy as np

from ...schema.devices import DeviceSettings
from .board import Board, Hand

IDENTITY = b"00v  \r\nPolhemus Liberty (emulated)\r\nFirmware 0.0\r\n"


class PolhemusBoard(Board):
    rate_hz = 240.0
    tag = b"LY"
    error = 0
    """The error byte of each data frame."""
    attitude_deg = (0.0, 0.0, 0.0)

    def __init__(self, settings: DeviceSettings, hand: Hand) -> None:
        # The source is askew to the table, which lies on the side that the settings name.
        sign, axis = settings.polhemus.hemisphere
        x, y, z = (0.4 * int(f"{sign}1") if name == axis else 0.05 for name in "xyz")
        super().__init__(hand, np.array([[0.8, 0.576, 0.168], [0.6, -0.768, -0.224]]), (x, y, z))
        self._station = settings.polhemus.station
        self._factory_reset()

    def power_on(self, now: float) -> None:
        super().power_on(now)
        self._factory_reset()

    def run(self, received: bytes, now: float) -> bytes:
        samples = self.take_samples(now)
        output, self._greeting = self._greeting, b""
        if self.streaming:
            output += b"".join(self._record(b"C", *sample) for sample in samples)
        for byte in received.upper():
            if byte == ord("P") and not self._command:
                self.streaming = False
                position = self.sense(np.array([now]))[0].tolist()
                output += self._record(b"P", self.count, self.clock_s, position)
            elif byte == ord("\r"):
                command, self._command = self._command, ""
                output += self._obey(command)
            else:
                self._command += chr(byte)
        return output

    def _factory_reset(self) -> None:
        self.streaming = self._binary = self._centimetres = False
        self._items, self._pole = [2, 4, 1], [1, 0, 0]
        self._command, self._greeting = "", b"LIBERTY Ready!\r\n"

    def _obey(self, command: str) -> bytes:
        if command == "\x16":
            return self._frame(b"v", 0, IDENTITY[5:]) if self._binary else IDENTITY
        if command == "C":
            self.streaming = True
        elif command in ("F0", "F1"):
            self._binary = command == "F1"
        elif command in ("U0", "U1"):
            self._centimetres = command == "U1"
        elif command == "Q0":
            self.clock_s, self.count = 0.0, 0
        elif re.fullmatch(r"O\*(,[012489])+", command):
            self._items = [int(item) for item in command.split(",")[1:]]
        elif re.fullmatch(r"H\*(,-?[01]){3}", command):
            self._pole = [int(part) for part in command.split(",")[1:]]
        elif command not in ("", "\x050"):
            refusal = b"Invalid Command\r\n"
            return self._frame(b"?", 1, refusal) if self._binary else refusal
        return b""

    def _record(self, command: bytes, count: int, clock_s: float, position: list[float]) -> bytes:
        # The field is symmetric, so a sensor in the wrong hemisphere reads as its own opposite.
        side = 1 if sum(p * q for p, q in zip(position, self._pole, strict=True)) >= 0 else -1
        scale = side * (100 if self._centimetres else 100 / 2.54)
        triples = {2: [scale * value for value in position], 4: self.attitude_deg}
        wholes = {8: round(clock_s * 1000) % 2**32, 9: count % 2**32}
        body = b""
        for item in self._items:
            if item in triples:
                values = tuple(triples[item])
                body += struct.pack("<3f", *values) if self._binary else b"%8.3f " * 3 % values
            elif item in wholes:
                body += struct.pack("<I", wholes[item]) if self._binary else b"%d " % wholes[item]
            else:
                body += b"\r\n" if item else b" "
        if self._binary:
            return self._frame(command, self.error, body)
        return b"%02d%c " % (self._station, self.error or 32) + body

    def _frame(self, command: bytes, error: int, body: bytes) -> bytes:
        return struct.pack("<2sBcBxH", self.tag, self._station, command, error, len(body)) + body
