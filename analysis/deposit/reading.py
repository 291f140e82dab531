"""Genewein and Braun's data deposit (Dryad, doi:10.5061/dryad.94jt2), zipped or unpacked.

The layout is known only at second hand, so everything that the analysis relies on is checked.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ...schema.base import Floats
from ...schema.errors import InputError

MAX_BYTES = 500_000_000
CONTROL = "control"

_SESSION_FILE = re.compile(
    r"(?:^|/)(?:(?P<first>drawing|clicking)first - session(?P<session>[12])"
    r"|spatialfrequency_controlexperiment)/subject(?P<subject>\d+)\.mat$",
    re.IGNORECASE,
)
_FILES = (
    "'DrawingFirst - Session1/Subject<n>.mat' (also ClickingFirst and Session2) and"
    " 'SpatialFrequency_ControlExperiment/Subject<n>.mat'"
)
_TRIALS = "N"
_SHAPES = {
    "TrialType": (_TRIALS,),
    "ChosenModel": (_TRIALS,),
    "TrueGeneratingModel": (_TRIALS,),
    "NoisySamples": (_TRIALS, 7, 3),
    "FirstSample": (_TRIALS, 3),
    "LastSample": (_TRIALS, 3),
    "YUnderlying": (_TRIALS, 29),
    "YSubjectTrajectory": (_TRIALS, 29),
    "xunderlying": (29,),
}
_LATERAL, _FORWARD = 0, 2


@dataclass(frozen=True)
class DepositSession:
    """One file. Arrays have a row a trial, and lengths are in the deposit's unstated unit."""

    file: str
    group: str
    """One of "drawing-first", "clicking-first" and `CONTROL`."""
    subject: int
    session: int
    path_x: Floats
    dot_points: tuple[int, ...]
    standard: NDArray[np.bool_]
    true_model: Floats
    chosen_model: Floats
    """Both as the deposit codes them: 1 is M1, and one other code is M2."""
    ends: Floats
    dots: Floats
    curves: Floats
    trajectories: Floats
    """Machine-drawn in clicking sessions."""


class _LayoutError(Exception):
    """What differs from the expected layout."""


def read_deposit(path: str | PathLike[str]) -> list[DepositSession]:
    """Every session, in order of group, subject and session."""
    path = Path(path)
    try:
        sessions = [_session(name, contents) for name, contents in _matlab_files(path)]
        _check_together(sessions)
    except _LayoutError as difference:
        raise InputError(
            f"{path} differs from the deposit's layout: {difference}.\n"
            "Use Data.zip as published, or rearrange this copy to match."
        ) from None
    except (zipfile.BadZipFile, zlib.error, RuntimeError):
        raise InputError(
            f"{path} is damaged, has a password or is not a zip file. Download it again."
        ) from None
    except OSError as failure:
        raise InputError(f"{path} cannot be read ({failure.strerror}). Check the path.") from None
    return sorted(sessions, key=lambda s: (s.group, s.subject, s.session))


def _matlab_files(path: Path) -> Iterator[tuple[str, bytes]]:
    if path.is_dir():
        sizes = {f.relative_to(path).as_posix(): f.lstat().st_size for f in path.rglob("*")}
        yield from ((name, (path / name).read_bytes()) for name in _wanted(sizes))
    else:
        with zipfile.ZipFile(path) as archive:
            sizes = {member.filename: member.file_size for member in archive.infolist()}
            yield from ((name, archive.read(name)) for name in _wanted(sizes))


def _wanted(sizes: dict[str, int]) -> list[str]:
    # Hidden files include the "._" companions that macOS adds to a zip.
    names = sorted(name for name in sizes if PurePosixPath(name.lower()).match("[!.]*.mat"))
    if not names:
        raise _LayoutError(f"it has no .mat file, where {_FILES} are expected")
    if sum(sizes[name] for name in names) > MAX_BYTES:
        raise _LayoutError(f"its .mat files are over the limit of {MAX_BYTES // 10**6} MB")
    return names


def _session(name: str, contents: bytes) -> DepositSession:
    place = _SESSION_FILE.search(name)
    if place is None:
        raise _LayoutError(f"it has {name!r}, where only {_FILES} are expected")
    try:
        found = _variables(contents)
        standard = _standard_trials(found)
        ends = np.column_stack([found[end][:, _LATERAL] for end in ("FirstSample", "LastSample")])
        dots, dot_points = found["NoisySamples"][..., _LATERAL], _dot_points(found)
        _check_on_curves(found["YUnderlying"][standard], ends[standard], dots[standard], dot_points)
    except _LayoutError as difference:
        raise _LayoutError(f"in {name!r}, {difference}") from None
    return DepositSession(
        file=name,
        group=f"{place['first'].lower()}-first" if place["first"] else CONTROL,
        subject=int(place["subject"]),
        session=int(place["session"] or 1),
        path_x=found["xunderlying"],
        dot_points=dot_points,
        standard=standard,
        true_model=found["TrueGeneratingModel"],
        chosen_model=found["ChosenModel"],
        ends=ends,
        dots=dots,
        curves=found["YUnderlying"],
        trajectories=found["YSubjectTrajectory"],
    )


def _variables(contents: bytes) -> dict[str, Floats]:
    from scipy.io import loadmat  # slow to import

    try:
        stored = loadmat(cast(Any, io.BytesIO(contents)), squeeze_me=True)  # the stubs omit files
    except Exception as failure:  # a damaged file raises errors of many kinds
        raise _LayoutError(f"the data is not MATLAB's version 7 or older ({failure})") from None
    names = {name.lower(): name for name in stored if not name.startswith("__")}
    if absent := [name for name in _SHAPES if name.lower() not in names]:
        present = ", ".join(names.values())[:200] or "nothing"
        raise _LayoutError(f"there is no {', '.join(absent)} (it holds {present})")
    found = {name: np.asarray(stored[names[name.lower()]]) for name in _SHAPES}
    for name, values in found.items():
        shape = tuple(found["TrialType"].size if n == _TRIALS else n for n in _SHAPES[name])
        if values.dtype.kind not in "fiub":
            raise _LayoutError(f"{name} is not an array of numbers")
        if values.shape != shape:
            has, wanted = (" × ".join(map(str, sizes)) or "1" for sizes in (values.shape, shape))
            raise _LayoutError(f"{name} is {has}, not {wanted}")
    return {name: values.astype(np.float64) for name, values in found.items()}


def _standard_trials(found: dict[str, Floats]) -> NDArray[np.bool_]:
    """Which trials are standard. A probe needs no true curve, and a drawing may have gaps."""
    if not np.isin(found["TrialType"], [1, 2]).all():
        raise _LayoutError(f"TrialType holds {_codes(found['TrialType'])}, not just 1 and 2")
    standard = found["TrialType"] == 1
    for name, values in found.items():
        needed = values[standard] if name in ("YUnderlying", "TrueGeneratingModel") else values
        if name != "YSubjectTrajectory" and not np.isfinite(needed).all():
            raise _LayoutError(f"{name} has missing values")
    return standard


def _dot_points(found: dict[str, Floats]) -> tuple[int, ...]:
    path_x, forward = found["xunderlying"], found["NoisySamples"][..., _FORWARD]
    step = np.diff(path_x).min()
    if step <= 0:
        raise _LayoutError("xunderlying does not rise")
    points = np.abs(forward[0, :, None] - path_x).argmin(axis=1)
    inner_and_rising = np.diff([0, *points, len(path_x) - 1]).min() > 0
    if not inner_and_rising or np.abs(forward - path_x[points]).max() > 0.05 * step:
        raise _LayoutError(
            "the third coordinate of NoisySamples is not the same 7 inner points of xunderlying"
            " in every trial (the order should be lateral, height, forward)"
        )
    return tuple(points.tolist())


def _check_on_curves(curves: Floats, ends: Floats, dots: Floats, points: tuple[int, ...]) -> None:
    """Catches another unit, sign or order of coordinates."""
    if len(curves) < 50:  # too few to tell
        return
    if np.abs(ends - curves[:, [0, -1]]).mean() > 0.05 * curves.std():
        raise _LayoutError(
            "the first coordinates of FirstSample and LastSample are not the ends of YUnderlying"
        )
    true = curves[:, points].ravel()
    if not 0.6 * true.var() < np.cov(true, dots.ravel())[0, 1] < 1.6 * true.var():
        raise _LayoutError("the first coordinate of NoisySamples is not YUnderlying plus noise")


def _check_together(sessions: Sequence[DepositSession]) -> None:
    seen: dict[tuple[str, int, int], DepositSession] = {}
    firsts: dict[bool, DepositSession] = {}
    for s in sessions:
        if (twin := seen.setdefault((s.group, s.subject, s.session), s)) is not s:
            raise _LayoutError(f"{twin.file!r} and {s.file!r} are the same session")
        first = firsts.setdefault(s.group == CONTROL, s)
        if first.dot_points != s.dot_points or not np.allclose(first.path_x, s.path_x):
            raise _LayoutError(f"{first.file!r} and {s.file!r} have different forward positions")
    for name, codes in {
        "TrueGeneratingModel": np.concatenate([s.true_model[s.standard] for s in sessions]),
        "ChosenModel": np.concatenate([s.chosen_model for s in sessions]),
    }.items():
        if len(np.unique(codes[codes != 1])) > 1:
            raise _LayoutError(f"{name} holds {_codes(codes)}, not 1 for M1 and one code for M2")


def _codes(values: Floats) -> str:
    distinct = [f"{code:g}" for code in np.unique(values)]
    return ", ".join(distinct[:6]) + ", …" * (len(distinct) > 6)
