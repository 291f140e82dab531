"""Two sessions on the real clock at 90 Hz, with markers on: Occam drawing, and the curl example.

The suite's work in a frame runs from the display's wake-up to the start of drawing. It includes
waiting for the interpreter while trials are made and committed. The emulators run in other
processes. A boundary is the frames from one response to the first frame of the next
trial. Lost samples are counted from the 1 kHz device's own counter, and from the Haply's
replies. Trigger bytes are timed by the emulated box, which looks every half millisecond, so their
scatter includes its own. Torques are timed at the board's end of the wire, in a run of their own.

RIG_MINUTES sets each session's length and RIG_KILLS the number of kills. The markers also go to
Lab Streaming Layer if there is no network but loopback, as under scripts/loopback-only.
"""

import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from occamlab.records.reading import read_recording, read_session
from occamlab.records.study import init_study
from occamlab.schema.protocols import preset
from occamlab.simulation.mock_session import run_mock_session
from occamlab.studies.definition import find_study

from .apart import Apart
from .motor_bench import held_spring
from .race import Row

MINUTES = float(os.environ.get("RIG_MINUTES", 10))
KILLS = int(os.environ.get("RIG_KILLS", 100))
FRAME_S = 1 / 90
VISUAL = ("stimulus", "feedback")


@dataclass
class Run:
    memory_mb: list = field(default_factory=list)
    """Twice a second."""
    stolen_s: list = field(default_factory=list)
    """Likewise: the time for which a virtual machine's host has so far withheld its cores."""

    def sit(self, protocol):
        clock, process = Apart(), psutil.Process()
        alone = [name for name, state in psutil.net_if_stats().items() if state.isup] == ["lo"]
        markers = {"box": "brain-products", "lsl_stream": "bench" if alone else ""}
        rig = find_study(protocol.name).rig(protocol).changed({"markers": markers})

        def on_open(mock):
            until = clock.now() + 60 * MINUTES

            def watch(scene):
                if mock.runtime.frames % 45 == 0:
                    self.memory_mb.append(process.memory_info().rss / 1e6)
                    self.stolen_s.append(getattr(psutil.cpu_times(), "steal", 0))
                    if clock.now() > until:
                        mock.desk.press("escape", "y")

            clock.share(mock.arm)
            mock.watchers.append(watch)

        with TemporaryDirectory() as study:
            init_study(study, protocol, rig=rig)
            path = run_mock_session(study, "bench", clock=clock, on_open=on_open).path
            self.session = read_session(path)
            # The first frames of all hold the start-up, before any trial.
            self.recordings = [read_recording(path, record) for record in self.session.records[1:]]
        self.written, self.pulses = clock.written * rig.device.force.enabled, clock.pulses
        return self


def rows(data):
    sys.path.append(str(Path(__file__).parents[1] / "examples"))
    drawing = Run().sit(preset("occam"))
    yield from session_rows(f"Rig, {MINUTES:g} minutes of drawing:", drawing)
    _, early, *_, late = (np.median(part) for part in np.array_split(drawing.memory_mb, 10))
    yield Row(
        f"Rig, {MINUTES:g} minutes of drawing: memory",
        f"{late:.0f} MB",
        "",
        f"{late - early:+.1f} MB since the second tenth",
        "flat",
        late - early < 10,
    )
    reaching = Run().sit(preset("curl").changed({"baseline": 0, "exposure": 1000}))
    yield from session_rows(f"Rig, {MINUTES:g} minutes with force:", reaching)
    yield from motor_rows()


def session_rows(job, run):
    frames = np.concatenate([recording.frames for recording in run.recordings])
    samples = np.concatenate([recording.samples for recording in run.recordings])
    lost, rate = int(samples["missed"].sum()), len(samples) / np.ptp(samples["time"])
    if run.written:  # a Haply answers once to a request, so replies and arrivals alternate
        first, last = np.searchsorted(run.written, samples["arrival"][[0, -1]])
        lost = last - first + 1 - len(samples)
    dropped = frames["dropped"].sum()
    spoiled = sum("force was cut" in (record.spoiled or "") for record in run.session.records)
    yield Row(
        f"{job} samples lost, frames dropped",
        f"{lost} of {len(samples):,}; {dropped} of {len(frames):,}",
        "",
        f"{rate:.0f} Hz; the host withheld {np.ptp(run.stolen_s):.2f} s"
        + f"; force cut in {spoiled} trials" * bool(run.written),
        "0",
        not lost and not dropped,
    )
    boundary = max(r.frames["work_s"][: r.first_frame + 2].max() for r in run.recordings)
    for name, work_s, limit in (
        ("own work, 99th percentile", np.percentile(frames["work_s"], 99), 0.05),
        ("worst trial boundary", boundary, 0.5),
    ):
        share = work_s / FRAME_S
        yield Row(
            f"{job} {name}",
            ms(work_s),
            "",
            f"{share:.1%} of a frame",
            f"{limit:.0%}",
            share < limit,
        )

    sent = [marker for marker in run.session.markers(0) if marker.code]
    assert [marker.code for marker in sent] == [pulse.code for pulse in run.pulses[: len(sent)]]
    seen = [(m, p) for m, p in zip(sent, run.pulses, strict=False) if m.name in VISUAL]
    delays_s = np.array([pulse.start - marker.time for marker, pulse in seen])
    written_s = np.array([marker.sent - marker.time for marker, _ in seen])
    yield Row(
        f"{job} photon time to trigger byte, SD",
        ms(delays_s.std()),
        "",
        f"{len(seen)} markers, median delay {ms(np.median(delays_s))};"
        f" SD {ms(written_s.std())} as written",
        "0.5 ms",
        delays_s.std() < 0.0005,
    )


def motor_rows():
    with held_spring() as held:
        held.serve(lambda: False, patience_s=6 * MINUTES)
    median, high = np.percentile(held.delays_s, [50, 99])
    yield Row(
        "Force: sample to torque, 99th percentile",
        ms(high),
        "",
        f"median {ms(median)}, of {len(held.delays_s):,}",
        "1 ms",
        high < 0.001,
    )
    if not KILLS:
        return
    stops_s = []
    for _ in range(KILLS):
        with held_spring(ballast_mb=400) as held:
            held.serve(lambda: False, patience_s=0.15)
            stops_s.append(held.seconds_to_stop(held.process.kill))
    in_time = np.sum(np.array(stops_s) < 0.05)
    yield Row(
        "Force: zero torque within 50 ms of a kill",
        f"{in_time} of {KILLS}",
        "",
        f"median {ms(np.median(stops_s))}, longest {ms(max(stops_s))}",
        "all",
        in_time == KILLS,
    )


def ms(seconds):
    return f"{1000 * seconds:.2f} ms"
