"""A simulated headset: its optics, its vsync, and the things that can happen to it."""

import math
from dataclasses import dataclass, field

import numpy as np

from ..rig.clock import Clock
from ..rig.rendering.cameras import head_pose
from ..schema.base import Floats

TABLE = np.array([[0, -0.01, 0, 0], [0, 0, 0.01, 0.8], [-0.01, 0, 0, -0.2], [0, 0, 0, 1]])
"""Task to room for a table in front of the default head, with its origin at (0, 0.8, −0.2)."""

FRUSTA = ((-1.05, 0.85, -1.0, 0.9), (-0.85, 1.05, -1.0, 0.9))
"""Tangents of the left, right, lower and upper edges of each eye's view. Lopsided, as real ones."""

VSYNC_TO_PHOTONS_S = 0.011


class ContractError(AssertionError):
    """The program did something that a real runtime would refuse, or would show wrongly."""


def require(condition: object, rule: str) -> None:
    if not condition:
        raise ContractError(rule)


@dataclass
class MockHeadset:
    """Set the fields at any time; the program finds out at its next frame."""

    clock: Clock
    eye_size: tuple[int, int]
    refresh_rate_hz: float
    head: Floats = field(default_factory=lambda: head_pose((0, 1.2, 0), down_deg=50))
    """Head to room, where the room is as it was before any recentring."""
    tracking: bool = True
    focus: bool = True
    worn: bool = True
    frames: int = 0
    """How many frames have been submitted in full."""
    dropped_frames: int = 0
    vsync: int | None = None
    """The number of the refresh that began the current frame."""

    def wait_for_vsync(self) -> int:
        """Sleep until the next refresh, and return how many went by unused."""
        now = self.clock.now()
        vsync = self.vsync_at(now) + 1
        if self.vsync is not None:
            vsync = max(vsync, self.vsync + 1)  # a real sleep may end a shade early
        missed = 0 if self.vsync is None else vsync - self.vsync - 1
        self.vsync = vsync
        self.dropped_frames += missed
        self.clock.sleep(vsync / self.refresh_rate_hz - now)
        return missed

    def vsync_at(self, time: float) -> int:
        """The number of the last refresh, allowing for the rounding of a virtual clock."""
        return math.floor(time * self.refresh_rate_hz + 1e-6)

    def stop_counting(self) -> None:
        """Refreshes are not the program's to miss while it has no session or no focus."""
        self.vsync = None
