"""The whole product in a minute, with no hardware."""

import shutil
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from ..analysis.report.contents import Picture
from ..analysis.run import analyze
from ..experiments.replay import FIELD_DEG, seen_frames
from ..records.study import init_study
from ..rig.displays.offscreen import open_offscreen
from ..schema.cores import meanwhile
from ..schema.errors import InputError, RigError
from ..schema.progress import Track, untracked
from ..schema.protocols import preset
from .cohort import simulate
from .mock_session import run_mock_session
from .pictures import picture

_COHORTS = {"occam": 12, "occam-control": 10, "dimensions": 25}
_OBSERVERS = {"occam": "bayesian-human", "occam-control": "bayesian-human"}
_FOLDERS = (*_COHORTS, "mock-occam", "mock-dimensions", "report", "report-dimensions")
_MARKER = ".occamlab-demo"
_SHORT = {
    "practice": 0,
    "training": 2,
    "standard": 0,
    "equal_error": 2,
    "equal_evidence": 1,
    "general": 1,
}


@dataclass(frozen=True)
class Demo:
    occam_report: Path
    dimensions_report: Path
    limits: tuple[str, ...]
    """What had to be left out, on a machine that cannot load OpenVR or OpenGL."""


def run_demo(out: str | PathLike[str] = "demo", *, track: Track = untracked) -> Demo:
    """Write short mock sessions, full simulated cohorts and each paper's report, under `out`."""
    out, limits = Path(out), []
    _clear_last_demo(out)
    for name in _COHORTS:
        init_study(out / name, name)
    with meanwhile(lambda: {name: _simulate(out, name) for name in _OBSERVERS}) as simulated:
        try:
            mocks = _mock_sessions(out, track)
        except RigError as failure:
            mocks = {}
            limits.append(f"No mock-rig session ran, so the views are of simulated ones. {failure}")
        shown = {"dimensions": _simulate(out, "dimensions", track)} | simulated() | mocks
    try:
        drawing, choosing = ([_view(shown[name])] for name in ("occam", "dimensions"))
    except RigError as failure:
        drawing = choosing = []
        limits.append(f"The reports have no headset view. {failure}")

    def report_on_dimensions() -> Path:
        report = out / "report-dimensions"
        return analyze(out / "dimensions", out=report, pictures=choosing).report_path

    with meanwhile(report_on_dimensions) as reported:
        occam = analyze(
            out / "occam", out / "occam-control", out=out / "report", pictures=drawing, track=track
        )
        (dimensions,) = (wait() for wait in track([reported], "Analysing the dimensions task"))
    return Demo(occam.report_path, dimensions, tuple(limits))


def _simulate(out: Path, name: str, track: Track = untracked) -> Path:
    """A cohort, and its first session's file."""
    people, observer = _COHORTS[name], _OBSERVERS.get(name)
    return simulate(out / name, participants=people, observer=observer, track=track)[0]


def _clear_last_demo(out: Path) -> None:
    present = [out / name for name in _FOLDERS if (out / name).exists()]
    people = [path for kind in ("real", "pilot") for path in out.glob(f"*/{kind}/sessions/*")]
    if present and (people or not (out / _MARKER).exists()):
        raise InputError(
            f"{(people or present)[0]} is not the demo's own, so it stays. Choose another --out."
        )
    for folder in present:
        shutil.rmtree(folder)
    out.mkdir(parents=True, exist_ok=True)
    (out / _MARKER).touch()


def _mock_sessions(out: Path, track: Track) -> dict[str, Path]:
    """A drawing session, a clicking session, and the start of a dimensions session."""
    init_study(out / "mock-occam", preset("occam").changed({"trials": _SHORT}))
    init_study(out / "mock-dimensions", "dimensions")
    drawing, _, choosing = (
        run_mock_session(out / f"mock-{name}", "007", trials=6, observer=_OBSERVERS.get(name)).path
        for name in track(("occam", "occam", "dimensions"), "Running the mock rig")
    )
    return {"occam": drawing, "dimensions": choosing}


def _view(session_file: Path) -> Picture:
    """The fullest moment of the session's first trial, from where the head was."""
    moment = max(
        reversed(list(seen_frames(session_file, range(1, 2)))), key=lambda g: len(g.scene.items)
    )
    with open_offscreen() as offscreen:
        pixels = offscreen.stereo_view(
            moment.scene, moment.task_to_room, moment.viewpoint, size=(640, 520), fov_deg=FIELD_DEG
        )
    caption = "The left and the right eye's views of a simulated participant's first trial."
    return picture("Through the headset", caption, pixels)
