"""A real session in a real window, sat by xdotool, which goes by screenshots alone."""

import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import ImageGrab

from occamlab.records.reading import read_session
from occamlab.schema.rig import desktop_rig


def until(condition, meanwhile=lambda: None):
    deadline = time.monotonic() + 120
    while (result := condition()) is None or result is False:
        assert time.monotonic() < deadline
        meanwhile()
        time.sleep(0.1)
    return result


def find(screen, colour):
    """The mean pixel (across, down) of the red, or of the yellow or green, on the screen."""
    red, green, blue = np.array(ImageGrab.grab(xdisplay=screen), dtype=int).transpose(2, 0, 1)[:3]
    down, across = np.nonzero(red - green > 80 if colour == "red" else green - blue > 40)
    return (round(across.mean()), round(down.mean())) if len(down) > 20 else None


@contextmanager
def running(*arguments):
    with subprocess.Popen([sys.executable, "-m", "occamlab.cli", *arguments]) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_desktop_session_is_drawn_with_the_mouse_and_steered_by_keys(
    short_study, screen, xdotool
):
    study = short_study(rig=desktop_rig(), tasks=["drawing"], trials={"training": 3})

    def session():
        return read_session(until(lambda: next(iter(study.roster("real").session_files()), None)))

    with running("run", study.folder, "--participant", "007") as process:
        session()
        window = xdotool("search", "--sync", "--onlyvisible", "--name", "occamlab")
        xdotool("windowfocus", window, "mousemove", "--window", window, 50, 50)
        until(lambda: len(session().finished) >= 1, lambda: xdotool("click", 1))
        until(lambda: len(session().finished) >= 2, lambda: xdotool("key", "space"))

        across, down = until(lambda: find(screen, "cue"))
        xdotool("mousemove", across, down)
        until(lambda: find(screen, "red"))
        for step in range(1, 41):  # forward, and to the left
            xdotool("mousemove", across - 3 * step, max(down - 20 * step, 0))
        until(lambda: len(session().trials) == 1)

        xdotool("key", "F3")
        xdotool("type", "Fine so far")
        xdotool("key", "Return", "Escape", "y")
        assert process.wait(120) == 0

    done = session()
    path = done.trials[0].response.path
    assert (done.header.kind, done.complete) == ("real", False)
    assert path[0] == pytest.approx([1.87, 0], abs=0.1)
    assert path[-1, 0] >= 20.44
    assert np.polyfit(*path.T, 1)[0] == pytest.approx(3 / 20, abs=0.01)
    assert [event.detail for event in done.events if event.name == "note"] == ["Fine so far"]

    with running("replay", study.folder, "--participant", "007") as process:
        until(lambda: find(screen, "red"))
        assert process.wait(120) == 0
