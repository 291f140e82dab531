from contextlib import ExitStack

import pytest

from occamlab.calibration.procedure import guided_calibration
from occamlab.hardware_mocks.assembly import mock_rig
from occamlab.rig.clock import VirtualClock
from occamlab.rig.scene import Area
from occamlab.schema.rig import RigSettings
from occamlab.simulation.mock_calibration import MockOperator

REACH = Area(1.87, 20.44, 6.5)


class Lab:
    """A mock rig with an operator at it."""

    def __init__(self, mock, aim_mm):
        self.mock, self.settings, self.reach = mock, mock.settings, REACH
        self.operator = MockOperator(mock, aim_mm=aim_mm)
        self.texts = []
        mock.watchers.extend([self._read, self.operator.see])

    def calibrate(self):
        def preview(workspace):
            self.mock.rig.workspace = workspace

        return self.mock.rig.play(guided_calibration(self.settings, self.reach, preview))

    def when(self, words, action):
        """Act once, as soon as the heading has these words."""
        waiting = [action]
        self.mock.watchers.insert(
            0, lambda scene: waiting and words in scene.items[0].text and waiting.pop()()
        )

    def _read(self, scene):
        assert self.mock.rig.clock.now() < 300, f"stuck at {self.texts[-1]}"
        text = " ".join(f"{scene.items[0].text} {scene.items[1].text}".split())
        if text not in self.texts[-1:]:
            self.texts.append(text)


def _labs():
    with ExitStack() as stack:

        def open_lab(*, aim_mm=0.3, **device):
            settings = RigSettings().changed({"device": device})
            opening = mock_rig(settings, VirtualClock(), draw_every=100_000, eye_size=(16, 16))
            return Lab(stack.enter_context(opening), aim_mm)

        yield open_lab


lab = pytest.fixture(_labs, name="lab")


@pytest.fixture(scope="session")
def calibration():
    """A good one, of the default rig."""
    (made,) = [open_lab().calibrate() for open_lab in _labs()]
    return made
