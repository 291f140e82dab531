"""Catches garbled readings that parse, since none of the protocols has a checksum.

A reading that leaps in place, time or count waits for the next one. A real leap, such as a gap or
a restart, is borne out by what follows; after a garbled one, the stream goes on from where it was.
"""

import math
from typing import NamedTuple

from .driver import Driver, Reading

LEAP_M = 0.02
RANGE_M = 100.0
LONGEST_USUAL_INTERVAL_S = 0.05


class Trusted(NamedTuple):
    reading: Reading
    arrival: float
    device_s: float
    """The device's clock, unwrapped. A restart shows as a long step forward."""
    missed: int
    restart: bool
    """Whether the device's clock or counter has just gone back."""


class Screening:
    def __init__(self, driver: Driver) -> None:
        self.rejected = 0
        # A wrap of 1 makes every step of an absent clock or counter zero.
        self._tick_s = driver.tick_s or 1.0
        self._tick_wrap = driver.tick_wrap if driver.tick_s else 1
        self._counter_wrap = driver.counter_wrap or 1
        self._longest_gap = min(self._counter_wrap // 2, 2**31)
        self._last: Reading | None = None
        self._suspect: tuple[Reading, float] | None = None
        self._ticks = 0
        self._usual_ticks = 0.0

    def admit(self, readings: list[Reading], arrival: float) -> list[Trusted]:
        """Those that can be trusted so far, in order."""
        trusted = []
        for reading in readings:
            if not math.hypot(*reading.position) < RANGE_M:  # NaN fails too
                self.rejected += 1
                continue
            last = self._last or reading
            if self._suspect:
                if self._borne_out(last, self._suspect[0], reading):
                    trusted.append(self._trust(last, *self._suspect))
                    last = self._suspect[0]
                else:
                    self.rejected += 1
                self._suspect = None
            if self._leaps(last, reading):
                self._suspect = reading, arrival
            else:
                trusted.append(self._trust(last, reading, arrival))
        return trusted

    def interrupt(self) -> None:
        """The stream has stopped, so nothing can bear out a waiting reading."""
        self.rejected += self._suspect is not None
        self._suspect = None

    def _steps(self, earlier: Reading, later: Reading) -> tuple[int, int]:
        return (
            (later.ticks - earlier.ticks) % self._tick_wrap,
            (later.counter - earlier.counter) % self._counter_wrap,
        )

    def _leaps(self, last: Reading, reading: Reading) -> bool:
        ticks, count = self._steps(last, reading)
        return (
            ticks > 1.5 * self._usual_ticks + 1
            or (count != 1 % self._counter_wrap and reading is not last)
            or math.dist(last.position, reading.position) > LEAP_M
        )

    def _borne_out(self, last: Reading, suspect: Reading, following: Reading) -> bool:
        """Whether the suspect lies between its neighbours, in time, count and place."""
        ticks, count = self._steps(suspect, following)
        span_ticks, span_count = self._steps(last, following)
        before, here, after = last.position, suspect.position, following.position
        detour = min(math.dist(before, here), math.dist(here, after)) - math.dist(before, after)
        counted = 0 < count < span_count or self._counter_wrap == 1
        return ticks <= span_ticks and counted and detour < LEAP_M / 2

    def _trust(self, last: Reading, reading: Reading, arrival: float) -> Trusted:
        ticks, count = self._steps(last, reading)
        self._last = reading
        self._ticks += ticks
        if usual := ticks * self._tick_s < LONGEST_USUAL_INTERVAL_S:
            self._usual_ticks += (ticks - self._usual_ticks) / 8
        restart = count > self._longest_gap or (not usual and reading.ticks < last.ticks)
        missed = 0 if restart else max(count - 1, 0)
        return Trusted(reading, arrival, self._ticks * self._tick_s, missed, restart)
