"""Standard places for the task plane, where no calibration gives one."""

import numpy as np

from ..schema.base import Floats
from ..schema.workspace import Workspace
from .scene import Area

_METRES_PER_CM = 0.01
_UP = np.array([0.0, 1.0, 0.0])

VIEWING_DISTANCE_M = 0.5
SEATED_EYES = np.array([0.0, 1.2, 0.0])


def plane(origin: Floats, forward: Floats, normal: Floats) -> Floats:
    """Task to room, for a plane through `origin` with these unit vectors as its x and z."""
    task_to_room = np.eye(4)
    axes = np.column_stack([forward, np.cross(normal, forward), normal])
    task_to_room[:3, :3] = _METRES_PER_CM * axes
    task_to_room[:3, 3] = origin
    return task_to_room


def on_table() -> Floats:
    """Flat on a table in front of someone seated at the room's origin."""
    return plane(np.array([0.0, 0.8, -0.2]), np.array([0.0, 0.0, -1.0]), _UP)


def before_eyes(head: Floats) -> Floats:
    """Like a monitor: square to the gaze, level, and with the usual area centred."""
    normal = head[:3, 2]
    upwards = _upwards(normal)
    centre_m = _METRES_PER_CM * (Area().near_x + Area().far_x) / 2
    return plane(head[:3, 3] - VIEWING_DISTANCE_M * normal - centre_m * upwards, upwards, normal)


def looking_at(target: Floats, eyes: Floats) -> Floats:
    """Head to room, for a level head at `eyes` that faces `target`."""
    back = (eyes - target) / np.linalg.norm(eyes - target)
    head = np.eye(4)
    head[:3] = np.column_stack([np.cross(upwards := _upwards(back), back), upwards, back, eyes])
    return head


def mouse_workspace(task_to_room: Floats | None = None) -> Workspace:
    """The mouse reports task space itself, in metres."""
    return Workspace(
        device_to_task=np.eye(2, 4) / _METRES_PER_CM,
        task_to_room=on_table() if task_to_room is None else task_to_room,
    )


def _upwards(back: Floats) -> Floats:
    """The top of the view along −`back`, with no roll. Looking straight down, that is forward."""
    hint = _UP if abs(back[1]) < 0.999 else np.array([0.0, 0.0, -1.0])
    upwards = hint - (hint @ back) * back
    return upwards / np.linalg.norm(upwards)
