"""A serial line within one process, which pyserial opens as `memory://N` by this module's name.

A pseudo-terminal hands its bytes on from a kernel thread. On a virtual clock, waiting for that
would be half of a session's time.
"""

from itertools import count
from typing import Any

import serial

serial.protocol_handler_packages.append(__name__.rpartition(".")[0])

_NUMBERS = count(1)
_PLUGGED_IN: dict[str | None, "MemoryCable"] = {}


class MemoryCable:
    """A `Cable`."""

    def __init__(self) -> None:
        self.port = f"memory://{next(_NUMBERS)}"
        self.host: Serial | None = None
        self.to_host, self.to_device = bytearray(), bytearray()
        self.plug_in()

    def receive(self) -> bytes | None:
        data = bytes(self.to_device)
        self.to_device.clear()
        return data if data or self.host else None

    def send(self, data: bytes) -> int:
        self.to_host += data
        return len(data)

    def unplug(self) -> None:
        _PLUGGED_IN.pop(self.port, None)
        self.host = None

    def plug_in(self) -> None:
        _PLUGGED_IN[self.port] = self

    close = unplug


class Serial(serial.SerialBase):
    """The host's end. It never waits."""

    def open(self) -> None:
        cable = _PLUGGED_IN.get(self.port)
        if cable is None or cable.host:
            raise serial.SerialException(f"could not open port {self.port}")
        self._cable, cable.host, self.is_open = cable, self, True
        cable.to_host.clear()

    def read(self, size: int = 1) -> bytes:
        waiting = self._connected().to_host
        data = bytes(waiting[:size])
        del waiting[:size]
        return data

    def write(self, data: Any) -> int:
        self._connected().to_device += data
        return len(data)

    def close(self) -> None:
        if self.is_open and self._cable.host is self:
            self._cable.host = None
        self.is_open = False

    def _connected(self) -> MemoryCable:
        if self._cable.host is not self:
            raise serial.SerialException("device disconnected")
        return self._cable
