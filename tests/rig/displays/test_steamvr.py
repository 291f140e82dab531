import os
import subprocess
import sys

import numpy as np
import openvr
import pytest

from occamlab.hardware_mocks import vr_tables
from occamlab.hardware_mocks.vr_runtime import mock_vr_runtime
from occamlab.rig.clock import RealClock, VirtualClock
from occamlab.rig.displays.opening import open_display
from occamlab.rig.placement import on_table
from occamlab.rig.scene import Scene, Sphere
from occamlab.schema.displays import DisplaySettings
from occamlab.schema.errors import RigError

SETTINGS = DisplaySettings(mirror=False)


@pytest.fixture
def headset():
    clock = VirtualClock()
    with mock_vr_runtime(clock) as runtime, open_display(SETTINGS, clock) as (display, _):
        yield runtime, display


def frame(display):
    refresh = display.wait_frame()
    display.show(Scene((Sphere(12, 0, 2, (1, 0, 0)),)), on_table())
    return refresh


def test_a_new_eye_distance_is_logged_and_changes_the_disparity(headset, centre_of):
    runtime, display = headset

    def disparity():
        left, right = (centre_of(image, 0)[0] for image in runtime.eye_images())
        return left - right

    frame(display)
    before = disparity()
    runtime.change_ipd(0.073)
    assert frame(display).events == ("The eye distance changed to 73.0 mm",)
    focal_length_px, distance_m = 256 / 1.9, np.hypot(0.4, 0.32)
    assert disparity() - before == pytest.approx(0.01 * focal_length_px / distance_m, abs=0.4)


def test_the_dashboard_and_a_request_to_pause_are_faults(headset):
    runtime, display = headset
    runtime.show_dashboard(True)
    assert "dashboard" in frame(display).fault
    assert "dashboard" in frame(display).fault
    runtime.show_dashboard(False)
    assert frame(display).fault is None
    runtime.paused = True
    assert "dashboard" in frame(display).fault


def test_focus_may_be_lost_between_waiting_and_submitting(headset):
    runtime, display = headset
    display.wait_frame()
    runtime.focus = False
    display.show(Scene(), on_table())
    assert frame(display).fault
    runtime.focus = True
    assert frame(display).fault is None


def test_a_headset_with_no_proximity_sensor_is_never_taken_for_removed(monkeypatch):
    def unknown(self, device, name, error):
        error._obj.value = openvr.TrackedProp_UnknownProperty

    monkeypatch.setattr(vr_tables.System, "getBoolTrackedDeviceProperty", unknown)
    clock = VirtualClock()
    with mock_vr_runtime(clock) as runtime, open_display(SETTINGS, clock) as (display, _):
        runtime.worn = False
        assert frame(display).fault is None


def test_a_late_frame_is_marked_as_reprojected(headset):
    runtime, display = headset
    assert not frame(display).reprojected
    runtime.clock.sleep(0.015)
    assert frame(display).reprojected


def test_a_stall_on_the_real_clock_drops_frames():
    clock = RealClock()
    with mock_vr_runtime(clock) as runtime, open_display(SETTINGS, clock) as (display, _):
        frame(display)
        clock.sleep(0.05)
        assert frame(display).dropped == runtime.dropped_frames >= 4


def test_a_quit_is_acknowledged(headset):
    runtime, display = headset
    runtime.quit()
    with pytest.raises(RigError):
        display.wait_frame()
    assert runtime.quit_acknowledged


def test_a_compositor_error_is_named(headset, monkeypatch):
    failure = openvr.VRCompositorError_TextureIsOnWrongDevice
    monkeypatch.setattr(vr_tables.Compositor, "submit", lambda *arguments: failure)
    with pytest.raises(RigError, match="TextureIsOnWrongDevice"):
        frame(headset[1])


@pytest.mark.parametrize(
    ("kind", "cure"), [("openvr", "Install and start SteamVR"), ("openxr", "active OpenXR runtime")]
)
def test_with_no_runtime_the_real_loader_leaves_two_lines_on_the_terminal(kind, cure, tmp_path):
    program = f"""
from occamlab.rig.displays.opening import *
try:
    open_display(DisplaySettings(kind={kind!r}), None).__enter__()
except RigError as error:
    raise SystemExit(error)
"""
    nowhere = dict.fromkeys(["VR_PATHREG_OVERRIDE", "XR_RUNTIME_JSON"], str(tmp_path / "none"))
    result = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | nowhere, capture_output=True, text=True
    )
    _, second = (result.stdout + result.stderr).splitlines()
    assert cure in second


@pytest.mark.parametrize(
    ("kind", "library", "module", "cure"),
    [
        ("openvr", "openvr", "steamvr", "x86-64"),
        ("openxr", "xr", "openxr", r"pip install pyopenxr"),
        ("window", "glfw", "window", "pip install"),
    ],
)
def test_a_library_that_cannot_load_is_explained(monkeypatch, kind, library, module, cure):
    monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.delitem(sys.modules, f"occamlab.rig.displays.{module}", raising=False)
    with pytest.raises(RigError, match=cure) as raised:
        open_display(DisplaySettings(kind=kind), VirtualClock()).__enter__()
    assert len(str(raised.value).splitlines()) == 2
