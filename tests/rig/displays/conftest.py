import os
import shutil
import subprocess

import numpy as np
import pytest


@pytest.fixture(scope="session")
def x_server():
    """The name of a virtual screen of 1280 × 1024 pixels, with no window manager."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.fail("These tests need a virtual screen: `apt install xvfb xdotool libglx-mesa0`.")
    options = ["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1280x1024x24"]
    with subprocess.Popen(["Xvfb", *options], stdout=subprocess.PIPE, text=True) as server:
        yield f":{int(server.stdout.readline())}"
        server.terminate()


@pytest.fixture
def screen(x_server, monkeypatch):
    monkeypatch.setenv("DISPLAY", x_server)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    return x_server


@pytest.fixture
def xdotool(screen):
    def run(*words):
        command = ["xdotool", *map(str, words)]
        environment = os.environ | {"LC_ALL": "C.UTF-8"}
        return subprocess.check_output(command, env=environment, text=True, timeout=60).strip()

    return run


@pytest.fixture
def centre_of():
    """Finds the pixel (across, down) at the middle of what has one primary colour."""

    def find(picture, channel):
        picture = np.asarray(picture, float)
        excess = picture[..., channel] - np.delete(picture, channel, axis=-1).max(axis=-1)
        down, across = np.nonzero(excess > 60)
        assert len(down) > 3, "nothing has that colour"
        return np.array([across.mean(), down.mean()]) + 0.5

    return find
