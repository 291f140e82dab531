"""The device's end of a serial line that pyserial can open."""

import os
import socket
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol


class Cable(Protocol):
    port: str
    """What to give pyserial. It stays the same across an unplug."""

    def receive(self) -> bytes | None:
        """What the host has written, or None if no host has the port open."""
        ...

    def send(self, data: bytes) -> int:
        """Write what fits, and say how much that was."""
        ...

    def unplug(self) -> None: ...

    def plug_in(self) -> None: ...

    def close(self) -> None: ...


def lay_cable() -> Cable:
    """A pseudo-terminal, or a loopback socket on a system that has none."""
    cable = SocketCable() if sys.platform == "win32" else TerminalCable()
    cable.plug_in()
    return cable


class TerminalCable:
    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="occamlab-")
        self.port = f"{self._folder.name}/port"
        self._master: int | None = None

    def receive(self) -> bytes | None:
        if self._master is None:
            return None
        data = b""
        try:
            while chunk := os.read(self._master, 4096):
                data += chunk
        except BlockingIOError:
            return data
        except OSError:  # nobody holds the other end
            pass
        return data or None

    def send(self, data: bytes) -> int:
        with suppress(OSError):
            return 0 if self._master is None else os.write(self._master, data)
        return 0

    def unplug(self) -> None:
        if self._master is not None:
            Path(self.port).unlink()
            os.close(self._master)
            self._master = None

    def plug_in(self) -> None:
        import tty  # absent on Windows

        if self._master is None:
            self._master, slave = os.openpty()
            tty.setraw(slave)
            os.set_blocking(self._master, False)
            Path(self.port).symlink_to(os.ttyname(slave))
            os.close(slave)

    def close(self) -> None:
        self.unplug()
        self._folder.cleanup()


class SocketCable:
    def __init__(self) -> None:
        # It listens even while unplugged, so that no other program can take the port's number.
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.setblocking(False)
        self.port = f"socket://127.0.0.1:{self._listener.getsockname()[1]}"
        self._host: socket.socket | None = None
        self._plugged = False

    def receive(self) -> bytes | None:
        if self._host is None:
            with suppress(OSError):
                self._host = self._listener.accept()[0]
                self._host.setblocking(False)
                self._host.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        data = b""
        try:
            while self._host and self._plugged and (chunk := self._host.recv(4096)):
                data += chunk
        except BlockingIOError:
            return data
        except OSError:  # the host has gone
            pass
        self._hang_up()
        return data or None

    def send(self, data: bytes) -> int:
        with suppress(OSError):
            return 0 if self._host is None else self._host.send(data)
        return 0

    def unplug(self) -> None:
        self._plugged = False
        self._hang_up()

    def plug_in(self) -> None:
        self._plugged = True

    def close(self) -> None:
        self._hang_up()
        self._listener.close()

    def _hang_up(self) -> None:
        if self._host is not None:
            self._host.close()
            self._host = None
