"""The three spaces, and the maps between them.

- Device space: metres, in the device's own axes.
- Task space: centimetres; x forward, y to the left, z up from the plane that scenes lie in.
- Room space: the VR runtime's, in metres; right-handed, +y up, −z forward.
"""

from .base import Floats, Frozen, StoredArray


class Workspace(Frozen):
    """Where the task lies for the device and in the room."""

    device_to_task: StoredArray
    """Affine map of shape (2, 4), from (x, y, z, 1) in device space to task x and y."""
    task_to_room: StoredArray
    """Homogeneous map of shape (4, 4), which includes the change from centimetres to metres."""

    def to_task(self, positions: Floats) -> Floats:
        """Task-space points, shape (n, 2), of device positions, shape (n, 3)."""
        return positions.dot(self.device_to_task[:, :3].T) + self.device_to_task[:, 3]
