"""What the emulated boards have in common: a sensor on the hand, and a clock of their own."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ...schema.base import Floats
from ...schema.randomness import keyed_rng

Hand: TypeAlias = Callable[[Floats], Floats]
"""Task-space centimetres, shape (n, 2), at rising times, shape (n,)."""


class Board(ABC):
    rate_hz = 1000.0
    noise_mm = 0.0
    """SD of the sensor's noise along each axis."""
    drift = 50e-6
    """How much faster than the session's clock the board's runs."""
    buttons = 0

    def __init__(self, hand: Hand, axes: Floats, origin_m: tuple[float, float, float]) -> None:
        """The rows of `axes`, shape (2, 3), are task x and y as unit vectors in device space."""
        self._hand = hand
        self._axes_m = axes / 100
        self.origin_m = np.array(origin_m)
        """Task (0, 0) in device space. Changing it is a knock to the device."""
        self._noise = keyed_rng("sensor noise")
        self._sampled_at = 0.0
        self.clock_s = 0.0
        """The board's own clock at its last sample."""
        self.count = 0
        """Samples taken since power-on."""

    @property
    def device_to_task(self) -> Floats:
        linear = np.linalg.pinv(self._axes_m).T.astype(np.float64)
        return np.column_stack([linear, -linear @ self.origin_m])

    def power_on(self, now: float) -> None:
        self._sampled_at, self.clock_s, self.count = now, 0.0, 0

    def port_opened(self, now: float) -> None:  # noqa: B027  (most boards do not notice)
        """The host has just opened the port."""

    @abstractmethod
    def run(self, received: bytes, now: float) -> bytes:
        """Take in the host's bytes, and return all that the board sends up to `now`."""

    def reaches(self, point_cm: Floats) -> bool:
        """Whether the handle can be put on this point of task space."""
        return True

    def to_device(self, points_cm: Floats) -> Floats:
        return points_cm @ self._axes_m + self.origin_m

    def sense(self, times: Floats) -> Floats:
        """Noisy device-space metres, shape (n, 3)."""
        noise = self._noise.normal(0.0, self.noise_mm / 1000, (len(times), 3))
        return self.to_device(self._hand(times)) + noise

    def take_samples(self, now: float) -> list[tuple[int, float, list[float]]]:
        """The count, the board's clock and the position of each sample that is due."""
        own_interval = 1 / self.rate_hz
        interval = own_interval / (1 + self.drift)
        due = int((now - self._sampled_at) / interval)
        if due <= 0:
            return []
        times = self._sampled_at + interval * np.arange(1, due + 1, dtype=np.float64)
        samples = [
            (self.count + step, self.clock_s + own_interval * step, position)
            for step, position in enumerate(self.sense(times).tolist(), start=1)
        ]
        self._sampled_at += interval * due
        self.count, self.clock_s, _ = samples[-1]
        return samples
