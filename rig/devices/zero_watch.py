"""Notices when a device that counts from its power-up pose has begun again from a new one."""

import math

from .driver import Driver
from .screening import Trusted

SAME_PLACE_M = 0.001


class ZeroWatch:
    def __init__(self, driver: Driver, settled_at: float) -> None:
        """Until `settled_at`, readings from before the port opened may still come through."""
        self.lost = False
        """Once set, no position can be trusted again."""
        self._incremental, self._settled_at = driver.incremental, settled_at
        self._restarts_show = bool(driver.tick_s or driver.counter_wrap)
        self._power_up: list[tuple[float, float, float]] = [(0.0, 0.0, 0.0)]
        self._last: tuple[float, float, float] | None = None

    def port_reopened(self) -> None:
        self.lost |= bool(self._incremental)

    def see(self, readings: list[Trusted], *, after_fault: bool) -> None:
        if self._incremental is False:
            return
        for trusted in readings:
            position = trusted.reading.position
            if self._last is None or (trusted.restart and trusted.arrival < self._settled_at):
                self._power_up.append(position)
            elif trusted.restart or (after_fault and not self._restarts_show):
                # Declared or not, such a device gives itself away by leaping to where it began.
                leapt = math.dist(position, self._last) > 2 * SAME_PLACE_M
                began = any(math.dist(position, pose) < SAME_PLACE_M for pose in self._power_up)
                self.lost |= (leapt and began) or bool(self._incremental and trusted.restart)
            self._last, after_fault = position, False
