"""An emulated manipulandum behind a serial port, for the real drivers to open."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from ..rig.clock import Clock
from ..schema.base import Floats
from ..schema.devices import DeviceSettings
from ..schema.errors import RigError
from .firmware.board import Board, Hand
from .firmware.haply import HaplyBoard
from .firmware.polhemus import PolhemusBoard
from .firmware.text_line import TextLineBoard
from .protocol_memory import MemoryCable
from .serial_cable import Cable, lay_cable

BOARDS: dict[str, Callable[[DeviceSettings, Hand], Board]] = {
    "text-line": TextLineBoard,
    "haply": HaplyBoard,
    "polhemus": PolhemusBoard,
}

# A write this small always fits an emptied pseudo-terminal, whatever the kernel's timing.
MAX_WRITE_BYTES = 4000


class EmulatedDevice:
    """A board on a cable, and the things that can go wrong with them."""

    def __init__(self, settings: DeviceSettings, clock: Clock, board: Board, cable: Cable) -> None:
        self.settings = settings.model_copy(update={"port": cable.port})
        self.board = board
        """Its `rate_hz`, `noise_mm`, `drift` and `buttons` may be changed at any time."""
        self.silent = False
        """While set, the port stays open but nothing comes out of it."""
        self.garble: Callable[[bytes], bytes] = bytes
        """Applied to everything that the board sends."""
        self._clock = clock
        self._cable = cable
        self._unsent = bytearray()
        self._connected = False
        self._lock = threading.Lock()
        board.power_on(clock.now())

    @property
    def device_to_task(self) -> Floats:
        """The true map, shape (2, 4), which a calibration should recover."""
        return self.board.device_to_task

    def unplug(self) -> None:
        """Pull the data cable. The board keeps its power."""
        with self._lock:
            self._cable.unplug()

    def plug_in(self) -> None:
        with self._lock:
            self._cable.plug_in()

    def power_cycle(self) -> None:
        """Restart the board, which forgets its clock, its settings and its home."""
        with self._lock:
            self.board.power_on(self._clock.now())

    def catch_up(self) -> None:
        """Answer the host, and send every sample that has fallen due."""
        with self._lock:
            now, received = self._clock.now(), self._cable.receive()
            if received is not None and not self._connected:
                self.board.port_opened(now)
            self._connected = received is not None
            output = self.board.run(received or b"", now)
            if self.silent or not self._connected:
                self._unsent.clear()
            elif output:
                self._unsent += self.garble(output)
            if self._unsent:
                del self._unsent[: self._cable.send(bytes(self._unsent[:MAX_WRITE_BYTES]))]


@contextmanager
def emulate_device(
    settings: DeviceSettings,
    clock: Clock,
    hand: Hand,
    *,
    rate_hz: float | None = None,
    noise_mm: float = 0.02,
    in_memory: bool = False,
) -> Iterator[EmulatedDevice]:
    """Serve the protocol of `settings.driver` on a new port, which the result's `settings` name.

    `hand(times)` gives task-space centimetres, shape (n, 2), at rising times on `clock`.
    `rate_hz` defaults to the device's usual rate; a Haply answers as often as it is asked.
    `noise_mm` is the SD of its sensor's noise. A port `in_memory` is quick, but only this process
    can open it.
    """
    if settings.driver not in BOARDS:
        raise RigError(
            f"There is no emulator for the driver {settings.driver!r}."
            f" For a mock run, set device.driver in rig.toml to one of {', '.join(BOARDS)}."
        )
    board = BOARDS[settings.driver](settings, hand)
    board.rate_hz, board.noise_mm = rate_hz or board.rate_hz, noise_mm
    with closing(MemoryCable() if in_memory else lay_cable()) as cable:
        device = EmulatedDevice(settings, clock, board, cable)
        with clock.repeating(device.catch_up):
            yield device
        device.catch_up()  # hear the driver's last words
