"""Ten minutes of drawing on the real clock, at 90 Hz, with a 1 kHz device and the reader process.

The suite's work in a frame runs from the display's wake-up to the start of drawing. It includes
waiting for the interpreter while trials are made and committed, and while the emulator, a thread
of this same process, writes its samples. A boundary is the frames from one response to the first
frame of the next trial. Lost samples are counted from the device's own counter.
"""

import os
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from occamlab.records.reading import read_recording, read_session
from occamlab.records.study import init_study
from occamlab.rig.clock import RealClock
from occamlab.simulation.mock_session import run_mock_session

from .race import Row

MINUTES = float(os.environ.get("RIG_MINUTES", 10))
FRAME_S = 1 / 90


def run(study):
    """The session file, and the memory in use twice a second."""
    clock, process, memory, rigs = RealClock(), psutil.Process(), [], []

    def on_open(mock):
        mock.device.board.rate_hz = 1000
        rigs.append((mock, clock.now() + 60 * MINUTES))
        mock.watchers.append(watch)

    def watch(scene):
        mock, until = rigs[0]
        if mock.runtime.frames % 45 == 0:
            memory.append(process.memory_info().rss / 1e6)
            if clock.now() > until:
                mock.desk.press("escape", "y")

    return run_mock_session(study, "bench", clock=clock, on_open=on_open).path, np.array(memory)


def rows(data):
    with TemporaryDirectory() as study:
        init_study(study, "occam")
        path, memory = run(study)
        recordings = [read_recording(path, record) for record in read_session(path).records]
    # The first frames of all hold the start-up, before any trial.
    frames = np.concatenate([recording.frames for recording in recordings[1:]])
    samples = np.concatenate([recording.samples for recording in recordings[1:]])
    boundary = max(r.frames["work_s"][: r.first_frame + 2].max() for r in recordings[1:]) / FRAME_S
    typical = np.percentile(frames["work_s"], 99) / FRAME_S
    lost, rate = int(samples["missed"].sum()), len(samples) / np.ptp(samples["time"])
    _, early, *_, late = (np.median(part) for part in np.array_split(memory, 10))

    job = f"Rig, {MINUTES:g} minutes:"
    yield Row(
        f"{job} samples lost", f"{lost} of {len(samples):,}", "", f"{rate:.0f} Hz", "0", not lost
    )
    yield Row(
        f"{job} own work, 99th percentile",
        f"{1000 * typical * FRAME_S:.2f} ms",
        "",
        f"{typical:.1%} of a frame; {frames['dropped'].sum()} of {len(frames):,} frames dropped",
        "10%",
        typical < 0.1,
    )
    yield Row(
        f"{job} worst trial boundary",
        f"{1000 * boundary * FRAME_S:.2f} ms",
        "",
        f"{boundary:.0%} of a frame",
        "50%",
        boundary < 0.5,
    )
    yield Row(
        f"{job} memory",
        f"{late:.0f} MB",
        "",
        f"{late - early:+.1f} MB since the second tenth",
        "flat",
        late - early < 10,
    )
