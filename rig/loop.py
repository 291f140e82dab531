"""The frame loop: show a scene, wait for the display, read the hand and the buttons."""

import math
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from ..schema.base import Floats
from ..schema.errors import RigError
from ..schema.markers import Marker
from ..schema.recording import LEFT_BUTTON, RIGHT_BUTTON, Press, Samples
from ..schema.workspace import Workspace
from .clock import Clock
from .devices.servo import Push
from .fields import ForceField
from .interfaces import Desk, Display, HandDevice, Motors, Refresh
from .markers.sender import MarkerOutput
from .prediction import NO_LEAD, Predictor
from .scene import Scene

Result = TypeVar("Result")

_BUTTONS = ((1, LEFT_BUTTON), (2, RIGHT_BUTTON))

NO_FORCE = (
    "This study uses force, which is not on.\nIt needs a Haply, enabled = true under"
    " [device.force] in rig.toml, and then `occamlab check`."
)


@dataclass(frozen=True, slots=True)
class Frame:
    """What happened while the last scene was going up."""

    time: float
    shown_at: float
    """When that scene lit up: the zero of a reaction time."""
    hand: tuple[float, float] | None
    """The newest position in task space; None until the device's first sample."""
    moves: Floats
    """Every position since the frame before, shape (n, 2)."""
    samples: Samples
    """The same, as the device gave them. With force enabled, they have a field "force" too."""
    presses: tuple[Press, ...]
    refresh: Refresh
    fault: str | None = None
    """Why the display, the device or the markers cannot be trusted just now."""
    work_s: float = 0.0
    draw_s: float = 0.0
    markers: tuple[Marker, ...] = ()
    """Those that have left since the frame before."""
    lead: tuple[float, float] = NO_LEAD
    """How far the hand is expected to move before the next scene lights up."""

    @property
    def cursor(self) -> tuple[float, float] | None:
        """Where to draw the hand. Decide and store by `hand`, which is as measured."""
        return self.hand and (self.hand[0] + self.lead[0], self.hand[1] + self.lead[1])

    def pressed(self, *names: str) -> Press | None:
        """The first press of any of these buttons or keys."""
        return next((press for press in self.presses if press.name in names), None)


Screen: TypeAlias = Generator[Scene, Frame, Result]
"""An interaction written top to bottom: `frame = yield scene`, and at last `return result`.

A screen sees only frames, so it runs unchanged on hardware, on mocks and in a replay.
"""


def play(screen: Screen[Result], flip: Callable[[Scene], Frame]) -> Result:
    """Run a screen to its end."""
    try:
        scene = next(screen)
        while True:
            scene = screen.send(flip(scene))
    except StopIteration as end:
        return end.value


def linger(scene: Scene, seconds: float) -> Screen[None]:
    """Show `scene` for `seconds`, to the nearest frame, and for one frame at least."""
    frame = yield scene
    until = frame.shown_at + seconds
    while 1.5 * frame.refresh.photon_time - 0.5 * frame.shown_at < until:
        frame = yield scene


class Dwell:
    """Tells when the hand has stayed within `radius` cm of `centre` for `seconds`."""

    def __init__(self, centre: tuple[float, float], radius: float, seconds: float) -> None:
        self._centre, self._radius, self._seconds = centre, radius, seconds
        self._entered = math.inf

    def done(self, frame: Frame) -> bool:
        """Call it with every frame."""
        inside = frame.hand is not None and math.dist(frame.hand, self._centre) <= self._radius
        self._entered = min(self._entered, frame.time) if inside else math.inf
        return frame.time - self._entered >= self._seconds


class Rig:
    """An open display, hand device and desk, on one clock."""

    def __init__(
        self,
        display: Display,
        device: HandDevice,
        desk: Desk,
        clock: Clock,
        workspace: Workspace,
        *,
        motors: Motors | None = None,
        markers: MarkerOutput | None = None,
        predictor: Predictor | None = None,
    ) -> None:
        self.display = display
        self.device = device
        self.desk = desk
        self.clock = clock
        self.workspace = workspace
        self.markers = markers
        self.motors_confirmed = False
        """No force flows until the caller has seen to the motors' directions, and set this."""
        self._motors, self._predictor = motors, predictor
        self._fault: str | None = None
        self._hand: tuple[float, float] | None = None
        self._buttons = 0
        self._refresh = display.wait_frame()
        self._woke = time.perf_counter()

    def flip(self, scene: Scene, *, limp: bool = False) -> Frame:
        """Show `scene` for one frame. With `limp`, as after a fault, its field is left out."""
        if limp or self._fault:
            self.release()
        else:
            self._push(scene.field)
        drawing = time.perf_counter()
        self.display.show(scene, self.workspace.task_to_room)
        work_s, draw_s = drawing - self._woke, time.perf_counter() - drawing
        shown_at = self._refresh.photon_time

        self._refresh = self.display.wait_frame()
        self._woke = time.perf_counter()
        presses = self.desk.presses()
        samples = self.device.read()
        moves = self.workspace.to_task(samples["position"])
        if len(samples):
            self._hand = tuple(moves[-1].tolist())
            presses += self._device_presses(samples)
        self._fault, markers = self._refresh.fault or self.device.health().fault, ()
        if self.markers:
            markers, self._fault = self.markers.sent(), self._fault or self.markers.fault
        photon_time, predictor = self._refresh.photon_time, self._predictor
        return Frame(
            time=self.clock.now(),
            shown_at=shown_at,
            hand=self._hand,
            moves=moves,
            samples=samples,
            presses=tuple(presses),
            refresh=self._refresh,
            fault=self._fault,
            work_s=work_s,
            draw_s=draw_s,
            markers=markers,
            lead=predictor.follow(samples, self._hand, photon_time) if predictor else NO_LEAD,
        )

    def play(self, screen: Screen[Result]) -> Result:
        return play(screen, self.flip)

    def place(self, workspace: Workspace) -> None:
        """For a screen that moves the task as it plays."""
        self.workspace = workspace

    def release(self) -> None:
        """Turn the motors off at once, with no ramp."""
        if self._motors:
            self._motors.push(None)

    def _push(self, field: ForceField | None) -> None:
        if self._motors and self.motors_confirmed:
            (xx, xy, _, x), (yx, yy, _, y) = self.workspace.device_to_task.tolist()
            axes = xx / 100, xy / 100, yx / 100, yy / 100
            self._motors.push(Push(field, axes, complex(x, y) / 100, self.clock.now()))
        elif field is not None:
            raise RigError(NO_FORCE)

    def _device_presses(self, samples: Samples) -> list[Press]:
        """A device's first two buttons act as the mouse's."""
        presses = []
        for index, down in enumerate(samples["buttons"].tolist()):
            if rising := down & ~self._buttons:
                when = float(samples["time"][index])
                presses += [Press(when, name) for bit, name in _BUTTONS if rising & bit]
            self._buttons = down
        return presses
