"""The whole rig on mocks: the real drivers, over an emulated device and VR runtime."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from ..rig.assembly import open_rig
from ..rig.clock import Clock
from ..rig.interfaces import Display, Refresh
from ..rig.loop import Rig
from ..rig.placement import controller_workspace, on_table
from ..rig.scene import Scene
from ..schema.base import Floats
from ..schema.rig import RigSettings
from ..schema.workspace import Workspace
from .arm import Arm
from .desk import MockDesk
from .serial_device import EmulatedDevice, emulate_device
from .trigger_box import EmulatedBox, emulate_box
from .vr_runtime import MockRuntime, mock_vr_runtime

_EYE_SIZE = (256, 256)


@dataclass(frozen=True)
class MockRig:
    """An open rig, and the handles on the world round it."""

    rig: Rig
    settings: RigSettings
    """Those that the rig was opened with: the emulator's port, and the mock headset."""
    arm: Arm
    desk: MockDesk
    runtime: MockRuntime
    device: EmulatedDevice | None
    """None where the device is on no serial port."""
    box: EmulatedBox | None
    watchers: list[Callable[[Scene], None]]
    """Each is called with every scene, once it has been shown."""


@contextmanager
def mock_hardware(
    settings: RigSettings,
    clock: Clock,
    arm: Arm,
    eye_size: tuple[int, int] = _EYE_SIZE,
    *,
    in_memory: bool = False,
) -> Iterator[tuple[RigSettings, MockRuntime, EmulatedDevice | None]]:
    """A mock headset and the device that `settings` names, with the settings that open them."""
    markers: dict[str, object] = {"photodiode": "none"}
    if stream := settings.markers.lsl_stream:
        markers |= {"lsl_stream": f"{stream[:80]} (simulated)", "needs_recorder": False}
    device = {"driver": "mouse"} if settings.uses_pen else {}  # a headset has no use for a pen
    settings = settings.changed(
        {"display": {"kind": "openvr", "mirror": False}, "device": device, "markers": markers}
    )
    with mock_vr_runtime(clock, eye_size=eye_size) as runtime:
        runtime.controllers[settings.device.controller.hand].path = _over_table(arm)
        if not settings.uses_port:
            yield settings, runtime, None
        else:
            emulating = emulate_device(settings.device, clock, arm.positions, in_memory=in_memory)
            with emulating as board:
                yield settings.model_copy(update={"device": board.settings}), runtime, board


@contextmanager
def mock_box(
    settings: RigSettings, clock: Clock
) -> Iterator[tuple[RigSettings, EmulatedBox | None]]:
    """The trigger box that `settings` names, if any, with the settings that open it."""
    if settings.markers.box == "none":
        yield settings, None
    else:
        with emulate_box(settings.markers, clock) as box:
            yield settings.model_copy(update={"markers": box.settings}), box


@contextmanager
def mock_rig(
    settings: RigSettings,
    clock: Clock,
    *,
    seed: int = 0,
    draw_every: int = 1,
    eye_size: tuple[int, int] = _EYE_SIZE,
) -> Iterator[MockRig]:
    """An open rig on `mock_hardware`, perfectly calibrated, and with its motors trusted."""
    arm = Arm(clock, np.random.default_rng(seed))
    desk = MockDesk(clock, arm)
    hardware = mock_hardware(settings, clock, arm, eye_size, in_memory=not clock.system_wide)
    with (
        hardware as (settings, runtime, device),
        mock_box(settings, clock) as (settings, box),
        open_rig(settings, clock, desk=desk, draw_every=draw_every) as rig,
    ):
        if device is not None:
            rig.workspace = Workspace(device_to_task=device.device_to_task, task_to_room=on_table())
        elif settings.uses_controller:
            rig.workspace = controller_workspace(on_table())
            desk.controller = runtime.controllers[settings.device.controller.hand]
        rig.motors_confirmed = True
        rig.display = watched = WatchedDisplay(rig.display)
        yield MockRig(rig, settings, arm, desk, runtime, device, box, watched.watchers)


def _over_table(arm: Arm) -> Callable[[float], Floats]:
    task_to_room = on_table()[:3]
    return lambda time: task_to_room @ (*arm.positions(np.array([time]))[0], 0.0, 1.0)


class WatchedDisplay:
    """A display with eyes on it."""

    def __init__(self, display: Display) -> None:
        self._display = display
        self.name, self.refresh_rate_hz = display.name, display.refresh_rate_hz
        self.watchers: list[Callable[[Scene], None]] = []
        self._unseen: Scene | None = None

    def wait_frame(self) -> Refresh:
        if self._unseen is not None:
            for watcher in self.watchers:
                watcher(self._unseen)
        return self._display.wait_frame()

    def show(self, scene: Scene, task_to_room: Floats) -> None:
        self._display.show(scene, task_to_room)
        self._unseen = scene
