"""A simulated person in an Occam session. Training has taught them both models exactly."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...experiments.occam.screens import CUE_COLOURS, RED, button_choices
from ...hardware_mocks.arm import STEP_S, Arm, movement, tremor
from ...hardware_mocks.desk import MockDesk
from ...rig.scene import Colour, Line, Scene, Shape, Sphere
from ...schema.base import Floats
from ...schema.occam import Click, Drawing, ModelName, OccamProtocol, OccamTrial
from ...schema.randomness import keyed_rng
from ...schema.recording import LEFT_BUTTON, RIGHT_BUTTON
from ...schema.session import Record, Response, SessionHeader, Step
from ...stimuli.curves import ends_at, observed, protocol_model, protocol_models
from ..participant import Row

if TYPE_CHECKING:
    from .observers import OccamObserver

DRAWING_S = 3.0
REACHING_S = 0.6
REACTION_S = 0.6

_CUES: dict[Colour, ModelName | None] = {colour: model for model, colour in CUE_COLOURS.items()}


@dataclass(frozen=True)
class Percept:
    """All that a trial shows."""

    cue: ModelName | None
    dots_y: tuple[float, ...]
    end_y: float


class OccamParticipant:
    def __init__(self, observer: "OccamObserver", header: SessionHeader) -> None:
        protocol = header.protocol
        assert isinstance(protocol, OccamProtocol)
        self._observer, self._header = observer, header
        self._models = protocol_models(protocol)
        self._path_x, self._scale = protocol.path_x, protocol.scale
        self._only_model = None
        if (length_scale := observer.only_length_scale_cm) is not None:
            settings = protocol.m1.changed({"length_scale_cm": length_scale})
            self._only_model = protocol_model(protocol, settings)
        self._facing: Percept | None = None
        self._click_at = np.inf

    def respond(self, step: Step) -> Response:
        percept = _percept_of(step)
        choice, rng = self._decide(percept)
        if self._header.task == "clicking":
            (button,) = (b for b, model in button_choices(self._header).items() if model == choice)
            return Click(choice=choice, button=button, reaction_time_s=REACTION_S)
        hand = movement(self._plan(percept, choice, rng), DRAWING_S, rng, self._observer.wobble_s)
        hand += tremor(np.linspace(0, STEP_S * len(hand), len(hand), endpoint=False))
        crossed = np.flatnonzero(hand[:, 0] >= self._path_x[-1])
        last = int(crossed[0]) if len(crossed) else len(hand) - 1
        return Drawing(path=hand[last % 3 : last + 1 : 3].round(3), duration_s=last * STEP_S)

    def see(self, scene: Scene, now: float, arm: Arm, desk: MockDesk) -> None:
        spheres = [item for item in scene.items if isinstance(item, Sphere)]
        red = [sphere for sphere in spheres if sphere.colour == RED]
        if not red:
            self._facing = None
            if spheres and not arm.moving:
                self._go_to(spheres[0], now, arm)
            return

        buttons = {item.colour: item.y for item in scene.items if isinstance(item, Shape)}
        if self._facing is None and not any(isinstance(item, Line) for item in scene.items):
            *dots, end = (sphere.y for sphere in red)
            self._facing = Percept(_CUES[spheres[0].colour], tuple(dots), end)
            self._click_at = now + REACTION_S if buttons else np.inf
            if not buttons:
                arm.follow(self._plan(self._facing, *self._decide(self._facing))[1:], DRAWING_S)
        if self._facing is not None and now >= self._click_at:
            choice, _ = self._decide(self._facing)
            desk.press(LEFT_BUTTON if buttons[CUE_COLOURS[choice]] > 0 else RIGHT_BUTTON)
            self._click_at = np.inf

    def ground_truth(self, trials: Sequence[Record]) -> list[Row]:
        return [
            {
                "trial": record.step.number or 0,
                "intended": self._decide(_percept_of(record.step))[0],
                "alpha": self._observer.alpha,
            }
            for record in trials
        ]

    def _decide(self, percept: Percept) -> tuple[ModelName, np.random.Generator]:
        """The choice depends on the percept alone, so it survives a kill and needs no log."""
        rng = keyed_rng(self._header.seed, "participant", repr(percept.dots_y))
        if percept.cue is not None:
            return percept.cue, rng
        errors = self._models.fit_errors(np.array(percept.dots_y), ends_at(percept.end_y))
        return ("M1" if rng.random() < self._observer.p_m1(self._models, *errors) else "M2"), rng

    def _plan(self, percept: Percept, choice: ModelName, rng: np.random.Generator) -> Floats:
        """The curve that the person means to draw, carried a little past the end."""
        posterior = (self._only_model or self._models[choice]).posterior
        given = observed(ends_at(percept.end_y), np.array(percept.dots_y))
        sampling = self._observer.draws == "samples"
        curve = np.column_stack(
            [self._path_x, posterior.sample(given, rng) if sampling else posterior.mean(given)]
        )
        return np.vstack([curve, curve[-1] + [0.6 * self._scale, 0.0]])

    def _go_to(self, start: Sphere, now: float, arm: Arm) -> None:
        centre = np.array([[start.x, start.y]])
        if np.linalg.norm(arm.positions(np.array([now])) - centre) > start.radius / 2:
            arm.follow(centre, REACHING_S)


def _percept_of(step: Step) -> Percept:
    assert isinstance(step, OccamTrial)
    return Percept(step.cue, tuple(step.dots_y.tolist()), step.end_y)
