"""Emulators in processes of their own. Hardware does not share the suite's interpreter either."""

import multiprocessing
import time
from contextlib import contextmanager

from occamlab.hardware_mocks.serial_device import EmulatedDevice
from occamlab.rig.clock import RealClock

LOOK_S = 0.0005


class Apart(RealClock):
    """Forks each emulator. What they saw is here once the rig has closed."""

    def __init__(self):
        self.written = []
        """The time of each of the device's writes."""
        self.pulses = []
        self._to_device = None

    def share(self, arm):
        """Pass each of the arm's plans on to the device's copy of it."""
        follow = arm.follow

        def follow_there(*plan, **options):
            follow(*plan, **options)
            self._to_device.send(arm._plan)

        arm.follow = follow_there

    @contextmanager
    def repeating(self, action, due=None):
        emulator, (ours, theirs) = action.__self__, multiprocessing.Pipe()
        if is_device := isinstance(emulator, EmulatedDevice):
            self._to_device, emulator.board.rate_hz = ours, 1000
        child = multiprocessing.get_context("fork").Process(
            target=self._serve, args=(emulator, theirs), daemon=True
        )
        child.start()
        try:
            yield
        finally:
            ours.send(None)
            (self.written if is_device else self.pulses).extend(ours.recv())
            child.join()

    def _serve(self, emulator, orders):
        written = []
        emulator.garble = lambda data: written.append(self.now()) or data
        while True:
            emulator.catch_up()
            time.sleep(LOOK_S)
            if orders.poll():
                if (plan := orders.recv()) is None:
                    return orders.send(written or emulator.pulses)
                emulator.board._hand.__self__._plan = plan
