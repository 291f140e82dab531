from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
import pytest

from occamlab.hardware_mocks.serial_device import EmulatedDevice, emulate_device
from occamlab.rig.clock import Clock, VirtualClock
from occamlab.rig.devices.opening import open_device
from occamlab.rig.interfaces import HandDevice
from occamlab.schema.devices import DeviceSettings


def figure_of_eight(times):
    """Within the reach of every emulated device but the Haplet, at up to 7 cm/s."""
    return np.column_stack([5 + 2 * np.sin(times), 3 * np.cos(2 * times)])


@dataclass
class Bench:
    """A driver on its emulator."""

    clock: Clock
    emulated: EmulatedDevice
    device: HandDevice

    def run(self, seconds):
        """The samples of this long at 90 frames a second."""
        frames = []
        for _ in range(round(90 * seconds)):
            self.clock.sleep(1 / 90)
            frames.append(self.device.read())
        return np.concatenate(frames)

    def worst_error_mm(self, samples):
        """Against where the hand truly was at each sample's time, so a wrong time shows too."""
        assert len(samples)
        to_task = self.emulated.device_to_task
        reported = samples["position"] @ to_task[:, :3].T + to_task[:, 3]
        return 10 * np.linalg.norm(reported - figure_of_eight(samples["time"]), axis=1).max()


@pytest.fixture
def hand():
    return figure_of_eight


@pytest.fixture
def bench():
    with ExitStack() as stack:

        def open_bench(driver="text-line", *, clock=None, rate_hz=None, prepare=None, **changes):
            clock = clock or VirtualClock()
            settings = DeviceSettings(driver=driver).changed(changes)
            emulating = emulate_device(settings, clock, figure_of_eight, rate_hz=rate_hz)
            emulated = stack.enter_context(emulating)
            if prepare:
                prepare(emulated)
            device = stack.enter_context(open_device(emulated.settings, clock))
            return Bench(clock, emulated, device)

        yield open_bench
