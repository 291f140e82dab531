"""An ordinary monitor as the participant's display."""

import math
from typing import TYPE_CHECKING

import numpy as np

from ...schema.base import Floats
from ..clock import Clock
from ..interfaces import Refresh
from ..scene import Scene

if TYPE_CHECKING:
    from .window import Window

_TEST_SWAPS = 12


class MonitorDisplay:
    """Paced by vsync where that is seen to work, and otherwise by the clock."""

    def __init__(self, window: "Window", clock: Clock) -> None:
        self._window = window
        self._clock = clock
        self.refresh_rate_hz = window.refresh_rate_hz
        self._period_s = 1 / self.refresh_rate_hz
        self._has_vsync = self._test_vsync()
        window.wait_for_vsync(self._has_vsync)
        pacing = "vsync" if self._has_vsync else "no vsync"
        self.name = f"Window on {window.monitor_name}, {pacing}"
        self._began: float | None = None
        self._fault: str | None = None

    def wait_frame(self) -> Refresh:
        self._window.graphics.activate()
        # A hidden window's swap does not wait.
        by_vsync = self._has_vsync and not self._fault
        if by_vsync:
            self._window.graphics.gl.finish()  # drivers queue the swap; this waits until it is done
        now = self._clock.now()
        if self._began is None:
            refreshes, self._began = 1, now
        elif by_vsync:
            refreshes, self._began = round((now - self._began) / self._period_s), now
        else:
            refreshes = max(math.floor((now - self._began) / self._period_s), 1)
            self._began += refreshes * self._period_s
            self._clock.sleep(self._began - now)
        self._fault = self._window.poll()
        return Refresh(
            # With no vsync a frame goes up as soon as it is drawn.
            photon_time=self._clock.now() + (self._period_s if by_vsync else 0.0),
            dropped=max(refreshes - 1, 0),
            fault=self._fault,
        )

    def show(self, scene: Scene, task_to_room: Floats) -> None:
        self._window.graphics.activate()
        self._window.desk.mouse.area = scene.area
        self._window.renderer.load(scene.items)
        self._window.present()

    def _test_vsync(self) -> bool:
        """Drivers, remote desktops and virtual screens may accept the request and ignore it."""
        self._window.wait_for_vsync(True)
        times = []
        for _ in range(_TEST_SWAPS):
            self._window.poll()
            self._window.present()
            self._window.graphics.gl.finish()
            times.append(self._clock.now())
        return math.isclose(np.median(np.diff(times)), self._period_s, rel_tol=0.05)
