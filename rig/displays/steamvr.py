"""SteamVR, through pyopenvr."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import openvr
from openvr import error_code

from ...schema.base import Floats
from ...schema.errors import RigError
from ..clock import Clock
from ..interfaces import Refresh
from ..rendering.cameras import FAR_M, NEAR_M, homogeneous
from ..rendering.context import Graphics, system_gl
from .headset import (
    FOCUS_LOST,
    HEADSET_OFF,
    ROOM_MOVED,
    SEAT_RECENTRED,
    TRACKING_LOST,
    Paint,
    loader_muted,
)

_HEADSET = openvr.k_unTrackedDeviceIndex_Hmd
_EYES = (openvr.Eye_Left, openvr.Eye_Right)
_WAS_LATE = openvr.VRCompositor_ReprojectionReason_Cpu | openvr.VRCompositor_ReprojectionReason_Gpu

_RESTART = "Start SteamVR and run the command again."
_UPDATE = "Update SteamVR, which is older than the `openvr` package."
_CONNECT = "Plug the headset in, switch it on, and wait until SteamVR shows it as ready."
_CURES = {
    openvr.VRInitError_Init_InterfaceNotFound: _UPDATE,
    openvr.VRInitError_Init_HmdNotFound: _CONNECT,
    openvr.VRInitError_Init_HmdNotFoundPresenceFailed: _CONNECT,
}
_INSTALL = 'Install and start SteamVR, or set kind = "window" under [display] in rig.toml.'


@contextmanager
def connect_steamvr() -> Iterator[None]:
    """Needs no graphics, so a missing runtime is reported before any window opens."""
    try:
        try:
            with loader_muted():
                openvr.init(openvr.VRApplication_Scene)
            openvr.VRCompositor()
        except error_code.InitError as failure:
            cause = openvr.getVRInitErrorAsEnglishDescription(failure.error_value)
            cure = _CURES.get(failure.error_value, _INSTALL)
            raise RigError(f"SteamVR did not start: {cause}.\n{cure}") from None
        yield
    finally:
        openvr.shutdown()


class SteamVR:
    """The `Runtime` of a connected SteamVR.

    Room space is its standing space, which lasts from day to day, while the seated space moves
    with every "reset seated position". If the standing origin is moved during a sitting, poses are
    mapped back, so the task stays under the hand.
    """

    def __init__(self, graphics: Graphics, clock: Clock) -> None:
        self._gl = graphics.gl
        self._clock = clock
        self._system: Any = openvr.VRSystem()
        self._compositor: Any = openvr.VRCompositor()
        self._compositor.setTrackingSpace(openvr.TrackingUniverseStanding)

        system = self._system
        with _failures_explained():
            model = system.getStringTrackedDeviceProperty(_HEADSET, openvr.Prop_ModelNumber_String)
            self.name = f"SteamVR {system.getRuntimeVersion()}, {model}"
            self.refresh_rate_hz = self._number(openvr.Prop_DisplayFrequency_Float)
            self._vsync_to_photons_s = self._number(openvr.Prop_SecondsFromVsyncToPhotons_Float)
        self._senses_wearer = self._has_proximity_sensor()

        textures = [self._gl.texture(system.getRecommendedRenderTargetSize(), 4) for _ in _EYES]
        self._targets = [self._gl.framebuffer(texture) for texture in textures]
        self._textures = [
            openvr.Texture_t(texture.glo, openvr.TextureType_OpenGL, openvr.ColorSpace_Gamma)
            for texture in textures
        ]
        self._head_to_clip = self._read_optics()
        self._raw_to_room = _matrix(system.getRawZeroPoseToStandingAbsoluteTrackingPose())
        self._standing_to_room = np.eye(4)

        self._poses = (openvr.TrackedDevicePose_t * 1)()
        self._event = openvr.VREvent_t()
        self._head: Floats | None = None
        self._frame_index: int | None = None
        self._has_focus = False
        self._dashboard_open = False
        self._has_quit = False

    def wait_frame(self) -> Refresh:
        self._refuse_after_quit()
        self._has_focus = self._call_compositor(self._compositor.waitGetPoses, self._poses, None)
        if not self._has_focus:
            # The call came back without waiting for the display.
            self._clock.sleep(1 / self.refresh_rate_hz)
        events = self._handle_events()

        pose = self._poses[0]
        located = self._has_focus and pose.bPoseIsValid and pose.bDeviceIsConnected
        # A pose with rotation only is no good as data, but it keeps the view steady.
        self._head = (
            self._standing_to_room @ _matrix(pose.mDeviceToAbsoluteTracking) if located else None
        )
        tracked = located and pose.eTrackingResult == openvr.TrackingResult_Running_OK

        _, since_vsync_s, _ = self._system.getTimeSinceLastVsync()
        to_photons_s = 1 / self.refresh_rate_hz - since_vsync_s + self._vsync_to_photons_s
        has_timing, last_frame = self._compositor.getFrameTiming(1)
        return Refresh(
            photon_time=self._clock.now() + to_photons_s,
            head=self._head if tracked else None,
            dropped=self._count_dropped(),
            reprojected=bool(has_timing and last_frame.m_nReprojectionFlags & _WAS_LATE),
            fault=self._fault(tracked),
            events=events,
        )

    def submit(self, paint: Paint | None) -> None:
        self._refuse_after_quit()
        if not self._has_focus:
            return
        if paint:
            room_to_head = None if self._head is None else np.linalg.inv(self._head)
            for target, head_to_clip in zip(self._targets, self._head_to_clip, strict=True):
                paint(target, None if room_to_head is None else head_to_clip @ room_to_head)
        for eye, texture in zip(_EYES, self._textures, strict=True):
            self._call_compositor(self._compositor.submit, eye, texture)
        system_gl().glFlush()
        self._gl.clear_errors()

    def _fault(self, tracked: bool) -> str | None:
        if not self._has_focus or self._dashboard_open or self._system.shouldApplicationPause():
            return FOCUS_LOST
        if not tracked:
            return TRACKING_LOST
        # With no sensor the activity level follows movement, and a still head would count as off.
        if self._senses_wearer and self._system.getTrackedDeviceActivityLevel(_HEADSET) not in (
            openvr.k_EDeviceActivityLevel_UserInteraction,
            openvr.k_EDeviceActivityLevel_Unknown,
        ):
            return HEADSET_OFF
        return None

    def _handle_events(self) -> tuple[str, ...]:
        notes = []
        while self._system.pollNextEvent(self._event):
            match self._event.eventType:
                case openvr.VREvent_Quit:
                    self._system.acknowledgeQuit_Exiting()
                    self._has_quit = True
                    self._refuse_after_quit()
                case openvr.VREvent_DashboardActivated:
                    self._dashboard_open = True
                case openvr.VREvent_DashboardDeactivated:
                    self._dashboard_open = False
                case openvr.VREvent_IpdChanged:
                    self._head_to_clip = self._read_optics()
                    distance_mm = self._event.data.ipd.ipdMeters * 1000
                    notes.append(f"The eye distance changed to {distance_mm:.1f} mm")
                case openvr.VREvent_SeatedZeroPoseReset:
                    notes.append(SEAT_RECENTRED)
                case (
                    openvr.VREvent_StandingZeroPoseReset
                    | openvr.VREvent_ChaperoneRoomSetupCommitted
                ):
                    raw = _matrix(self._system.getRawZeroPoseToStandingAbsoluteTrackingPose())
                    self._standing_to_room = self._raw_to_room @ np.linalg.inv(raw)
                    notes.append(ROOM_MOVED)
        return tuple(notes)

    def _count_dropped(self) -> int:
        has_timing, timing = self._compositor.getFrameTiming()
        before = self._frame_index
        self._frame_index = timing.m_nFrameIndex if has_timing and self._has_focus else None
        if before is None or self._frame_index is None:
            return 0
        return max(self._frame_index - before - 1, timing.m_nNumDroppedFrames)

    def _read_optics(self) -> list[Floats]:
        # These projections put depth from 0 to 1, which is harmless with no depth buffer.
        return [
            np.array(self._system.getProjectionMatrix(eye, NEAR_M, FAR_M).m, np.float64)
            @ homogeneous(np.linalg.inv(_matrix(self._system.getEyeToHeadTransform(eye))))
            for eye in _EYES
        ]

    def _number(self, name: int) -> float:
        return self._system.getFloatTrackedDeviceProperty(_HEADSET, name)

    def _has_proximity_sensor(self) -> bool:
        name = openvr.Prop_ContainsProximitySensor_Bool
        try:
            return bool(self._system.getBoolTrackedDeviceProperty(_HEADSET, name))
        except error_code.TrackedPropertyError:
            return False

    def _call_compositor(self, call: Any, *arguments: Any) -> bool:
        """Whether this program has the compositor's focus."""
        try:
            call(*arguments)
        except error_code.CompositorError_DoNotHaveFocus:
            return False
        except error_code.CompositorError as failure:
            raise _explained(failure) from None
        return True

    def _refuse_after_quit(self) -> None:
        if self._has_quit:
            raise RigError(f"SteamVR has quit.\n{_RESTART}")


def _matrix(pose: Any) -> Floats:
    return homogeneous(np.frombuffer(pose, np.float32).reshape(3, 4))


def _explained(failure: Exception) -> RigError:
    # These exceptions have no message.
    return RigError(f"SteamVR failed with {type(failure).__name__}.\n{_RESTART}")


@contextmanager
def _failures_explained() -> Iterator[None]:
    try:
        yield
    except error_code.OpenVRError as failure:
        raise _explained(failure) from None
