"""A stored trial again: its recorded frames are fed through the screens that first showed it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ..records.drafts import drafting
from ..records.reading import read_recording, read_session
from ..records.study import open_study
from ..rig.clock import RealClock
from ..rig.displays.offscreen import open_offscreen
from ..rig.displays.opening import open_display
from ..rig.interfaces import Refresh
from ..rig.loop import Frame, play
from ..rig.placement import SEATED_EYES, looking_at, on_table
from ..rig.prediction import Predictor
from ..rig.recorder import recorded_frames
from ..rig.scene import GREY, Scene, Text
from ..schema.base import Floats
from ..schema.displays import DisplaySettings
from ..schema.errors import InputError
from ..schema.progress import Track, untracked
from ..schema.recording import SAMPLE
from ..schema.session import Record, Session, SessionKind
from ..studies.definition import find_study
from .pages import Pages
from .script import Screens

ANIMATION_HZ = 25
ANIMATION_SIZE = (560, 420)
MAX_ANIMATION_S = 120
FIELD_DEG = 32
"""The height of a headset view, which holds the task from half a metre away."""


@dataclass(frozen=True)
class SeenFrame:
    """One frame, as the participant had it."""

    scene: Scene
    duration_s: float
    task_to_room: Floats
    head: Floats | None
    """None on a monitor, and in sessions simulated without a rig."""

    @property
    def viewpoint(self) -> Floats:
        """Where the head was, turned to the task, since nobody knows where the eyes pointed."""
        area = self.scene.area
        centre = self.task_to_room @ [(area.near_x + area.far_x) / 2, 0, 0, 1]
        eyes = SEATED_EYES if self.head is None else self.head[:3, 3]
        return looking_at(centre[:3], eyes)


def replay_trials(
    study: str | PathLike[str],
    participant: str,
    *,
    session: int = 1,
    trials: range | None = None,
    out: str | PathLike[str] | None = None,
    kind: SessionKind | None = None,
    track: Track = untracked,
) -> None:
    """Show a `participant`'s `session` again, in a window or as the animation `out`.

    `trials` are numbered from 1: by default all in a window, and the first in an animation. `kind`
    chooses among the `study` folder's sessions.
    """
    member = open_study(study).roster(kind).member(participant)
    paths = {summary.header.session: summary.path for summary in member.sessions}
    if session not in paths:
        raise InputError(f"{member.participant} has no session {session}, only {list(paths)}.")
    if out is None:
        _show(seen_frames(paths[session], trials))
    else:
        _animate(seen_frames(paths[session], trials or range(1, 2)), Path(out), track)


def seen_frames(session_file: Path, trials: range | None = None) -> Iterator[SeenFrame]:
    """Every frame of the finished trials with these numbers."""
    session = read_session(session_file)
    done = session.trials
    if not done or (trials is not None and not 1 <= trials[0] <= trials[-1] <= len(done)):
        raise InputError(f"That session has {len(done)} finished trials. Choose among them.")
    screens = find_study(session.header.protocol.name).screens(session.header)
    chosen = done if trials is None else [done[number - 1] for number in trials]
    return (g for record in chosen for g in _relive(session_file, session, record, screens))


def _relive(
    path: Path, session: Session, record: Record, screens: Screens[Any, Any]
) -> list[SeenFrame]:
    workspace = session.sittings[record.sitting].workspace
    task_to_room = workspace.task_to_room if workspace else on_table()
    frames, seen = _frames(path, session, record), []

    def flip(scene: Scene) -> Frame:
        frame = next(frames)
        duration_s = frame.refresh.photon_time - frame.shown_at
        labelled = _labelled(scene, session.header.kind, record)
        seen.append(SeenFrame(labelled, duration_s, task_to_room, frame.refresh.head))
        return frame

    if workspace:
        play(screens.ask(record.step), flip)
    play(Pages(session.header).feedback_or_notice(record, screens), flip)
    return seen


def _frames(path: Path, session: Session, record: Record) -> Iterator[Frame]:
    """The step's own frames, then its feedback's, which open the next record's recording.

    Where those run out, time passes and nothing moves.
    """
    frame = Frame(0.0, 0.0, None, np.empty((0, 2)), np.empty(0, SAMPLE), (), Refresh(0.0))
    sitting, predictor = session.sittings[record.sitting], Predictor()
    if workspace := sitting.workspace:
        records = [other for other in session.records if other.sitting == record.sitting]
        index = next(i for i, other in enumerate(records) if other is record)
        # The record before only tells the predictor how the hand was moving.
        for source in records[max(index - 1, 0) : index + 2]:
            recording = read_recording(path, source)
            assert recording is not None
            first = 0
            if source is record:
                first = recording.first_frame
                # The frame before the recording's first lit up one interval earlier.
                lit, began = (recording.frames[field][0] for field in ("photon_time", "time"))
                interval = began - (record.started_s or 0.0) if first == 0 else 0.0
                frame = replace(frame, refresh=Refresh(float(lit - interval)))
            stored = list(recorded_frames(recording, workspace, before=frame))
            if sitting.rig and sitting.rig.cursor.predict:
                stored = [
                    replace(f, lead=predictor.follow(f.samples, f.hand, f.refresh.photon_time))
                    for f in stored
                ]
            if index == 0 or source is not records[index - 1]:
                yield from stored[first:]
            frame = stored[-1] if stored else frame
    for time in count(frame.refresh.photon_time, 0.01):
        refresh = replace(frame.refresh, photon_time=time + 0.01)
        yield replace(frame, time=time, shown_at=time, presses=(), refresh=refresh)


def _labelled(scene: Scene, kind: SessionKind, record: Record) -> Scene:
    size = (scene.area.far_x - scene.area.near_x) / 32
    text = f"{kind.capitalize()} session, trial {record.step.number}"
    label = Text(text, scene.area.near_x + size, 0.0, size, GREY)
    return replace(scene, items=(*scene.items, label))


def _resampled(film: Iterator[SeenFrame], rate_hz: float) -> Iterator[SeenFrame]:
    """What is on show at each tick."""
    ahead_s = 0.0
    for seen in film:
        ahead_s += seen.duration_s
        while ahead_s > 0:
            yield seen
            ahead_s -= 1 / rate_hz


def _show(film: Iterator[SeenFrame]) -> None:
    with open_display(DisplaySettings(kind="window"), RealClock()) as (display, desk):
        assert desk is not None
        for seen in _resampled(film, display.refresh_rate_hz):
            display.wait_frame()
            display.show(seen.scene, seen.task_to_room)
            if any(press.name == "escape" for press in desk.presses()):
                return


def _animate(film: Iterator[SeenFrame], out: Path, track: Track) -> None:
    if out.suffix.lower() not in (".gif", ".png", ".webp"):
        raise InputError(f"{out} is not an animation's name. End it in .gif, .png or .webp.")
    ticks = []
    for seen in _resampled(film, ANIMATION_HZ):
        ticks.append(seen)
        if len(ticks) > MAX_ANIMATION_S * ANIMATION_HZ:
            raise InputError(f"An animation lasts at most {MAX_ANIMATION_S} s. Take fewer trials.")

    images = []
    with open_offscreen() as offscreen:
        for g in track(ticks, "Rendering"):
            pixels = (
                offscreen.monitor_view(g.scene, size=ANIMATION_SIZE)
                if g.head is None or g.scene.upright
                else offscreen.eye_view(
                    g.scene, g.task_to_room, g.viewpoint, size=ANIMATION_SIZE, fov_deg=FIELD_DEG
                )
            )
            images.append(Image.fromarray(pixels).quantize(method=Image.Quantize.FASTOCTREE))
    first, *rest = images
    with drafting(out.parent) as draft:
        first.save(
            draft / out.name,
            save_all=True,
            append_images=rest,
            duration=1000 // ANIMATION_HZ,
            loop=0,
        )
