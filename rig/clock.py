"""Time is injected, so that mock sessions can run faster than life."""

import time
from collections.abc import Callable
from typing import Protocol


class Clock(Protocol):
    """Monotonic seconds."""

    def now(self) -> float: ...

    def sleep(self, seconds: float) -> None: ...


class RealClock:
    """The system's performance counter, which all processes on a machine share."""

    def now(self) -> float:
        return time.perf_counter()

    def sleep(self, seconds: float) -> None:
        time.sleep(max(seconds, 0.0))


class VirtualClock:
    """A clock that moves only when something sleeps on it."""

    def __init__(self) -> None:
        self._now = 0.0
        self.listeners: list[Callable[[], None]] = []
        """Called after each sleep, so that mocks can catch up with the new time."""

    def now(self) -> float:
        return self._now

    def sleep(self, seconds: float) -> None:
        self._now += max(seconds, 0.0)
        for listener in self.listeners:
            listener()
