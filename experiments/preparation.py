"""Giving a freshly opened rig its workspace, before a session starts."""

from ..calibration.drift import check_drift
from ..calibration.usable import require_usable
from ..records.calibrations import newest_calibration
from ..records.roster import Roster
from ..rig.loop import Rig
from ..rig.placement import before_eyes, mouse_workspace
from ..schema.calibration import Calibration
from ..schema.protocols import StudyProtocol
from ..schema.rig import RigSettings
from .pages import GO_ON, page
from .studies import hand_reach


def prepare(
    rig: Rig, settings: RigSettings, roster: Roster, protocol: StudyProtocol
) -> Calibration | None:
    """Set the rig's workspace, and return the calibration that it came from, if one is needed."""
    if settings.uses_mouse:
        if settings.display.kind != "window":
            _place_before_eyes(rig)
        return None
    calibration = require_usable(newest_calibration(roster), settings, hand_reach(protocol))
    rig.workspace = calibration.workspace
    rig.play(check_drift(calibration, settings))
    return calibration


def _place_before_eyes(rig: Rig) -> None:
    """With no hand to line up with, the task goes wherever the participant is looking."""
    scene = page("Sit comfortably and look straight ahead.", prompt=True)
    while True:
        frame = rig.flip(scene)
        if frame.refresh.head is not None and not frame.fault:
            rig.workspace = mouse_workspace(before_eyes(frame.refresh.head))
            if frame.pressed(*GO_ON):
                return
