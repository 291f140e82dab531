"""Puts a device's clock on the session's.

Delivery can only delay a sample. So arrival time less device time is a line, set by the two
clocks' offset and rates, plus a delay that is never negative, and the promptest arrivals trace
that line whatever the bursts between them. The shortest delay itself cannot be seen.
"""

import math
from collections import deque

BIN_S = 0.25
BINS = 120
MAX_DRIFT = 0.02  # a ceramic resonator, as on an Arduino Uno, is good to about 0.5%
JUMP_S = 0.1
LATE_FOR_S = 1.0


class ClockAlignment:
    def __init__(self) -> None:
        self._rate = 1.0
        self._offset = math.inf
        self._promptest: deque[tuple[float, float]] = deque(maxlen=BINS)
        self._bin_ends = -math.inf
        self._on_time_at = 0.0

    def restart(self) -> None:
        """Forget the offset, as the device's clock may have stopped or begun again."""
        self._offset = math.inf

    def observe(self, device_s: float, arrival: float) -> None:
        """Learn from the newest sample of a delivery."""
        delay = arrival - self.session_time(device_s)
        if delay < JUMP_S:
            self._on_time_at = arrival
        if delay < -JUMP_S or arrival > self._on_time_at + LATE_FOR_S:
            self._promptest.clear()
            self._offset, self._bin_ends = math.inf, -math.inf
        point = device_s, arrival
        if arrival >= self._bin_ends:
            self._refit()
            self._promptest.append(point)
            self._bin_ends = arrival + BIN_S
        elif self._lead(point) < self._lead(self._promptest[-1]):
            self._promptest[-1] = point
        self._offset = min(self._offset, self._lead(point))

    def session_time(self, device_s: float) -> float:
        return self._offset + self._rate * device_s

    def _lead(self, point: tuple[float, float]) -> float:
        """The offset of the line through this point."""
        return point[1] - self._rate * point[0]

    def _refit(self) -> None:
        """Draw the line through the promptest of the oldest third and of the newest third."""
        points = list(self._promptest)
        if not (third := len(points) // 3):
            return
        old, new = min(points[:third], key=self._lead), min(points[-third:], key=self._lead)
        if new[0] > old[0]:
            rate = (new[1] - old[1]) / (new[0] - old[0])
            self._rate = min(max(rate, 1 - MAX_DRIFT), 1 + MAX_DRIFT)
        self._offset = min(map(self._lead, points[-third:]))
