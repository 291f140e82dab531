"""What a model participant asks their hand to trace."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from ...schema.base import Floats
from ...schema.occam import ModelName, OccamProtocol
from ...stimuli.curves import GaussianProcess, ends_at, observed, protocol_models
from ...stimuli.gaussian import Conditional
from .habits import Form

if TYPE_CHECKING:
    from .observers import OccamObserver

Style: TypeAlias = Literal["curve", "idle", "joined", "flick", "miss", "click"]

# In cm, at a scale of 1.
FOLLOW_THROUGH = 0.6
IDLE_BOW_SD = 0.25
MISSES_BY = (6.0, 10.0)

_LENGTH_STEP = 1.03
"""Length scales are rounded to steps of this ratio, so that trials can share posteriors."""


@dataclass(frozen=True)
class Percept:
    """All that a trial shows."""

    cue: ModelName | None
    dot_points: tuple[int, ...]
    dots_y: tuple[float, ...]
    end_y: float


@dataclass(frozen=True)
class Intent:
    """What a person is about to do."""

    protocol: OccamProtocol
    """The trial's condition as they take it to be, with its dots placed."""
    model: ModelName
    """The one that is drawn or clicked, after any slip."""
    slipped: bool
    style: Style
    form: Form
    length_error: float
    """This trial's departure from the person's own length scale, in logs."""
    wait_s: float
    """Until the click, or until the hand sets off."""
    moving_s: float


class Strokes:
    """One person's way of drawing in one condition, with its dots placed."""

    def __init__(self, observer: "OccamObserver", protocol: OccamProtocol) -> None:
        self._observer, self._models = observer, protocol_models(protocol)
        self._x, self._scale = protocol.path_x, protocol.scale
        self._corners_x = np.concatenate([self._x[:1], protocol.dot_x, self._x[-1:]])
        self._along = np.arange(len(self._x)) / (len(self._x) - 1)

        habits, only = observer.habits, observer.only_length_scale_cm
        self._lengths = {"M1": protocol.m1.length_scale_cm, "M2": protocol.m2.length_scale_cm}
        self._own_lengths = {
            "M1": habits.m1_length * (only or self._lengths["M1"]),
            "M2": habits.m2_length * (only or self._lengths["M2"]),
        }

    def plan(self, percept: Percept, intent: Intent, rng: np.random.Generator) -> Floats:
        """The points to pass through, carried a little past the end: shape (n, 2), in cm."""
        if intent.style in ("idle", "flick"):
            bow = rng.normal(0, IDLE_BOW_SD * self._scale) * np.sin(np.pi * self._along)
            y = percept.end_y * self._along + bow
        elif intent.style == "joined":
            y = self._joined(percept)
        else:
            y = self._curve(percept, intent, rng)
        if intent.style == "miss":
            # Across the midline, where there is the most room.
            stray = math.copysign(rng.uniform(*MISSES_BY) * self._scale, -percept.end_y)
            y += stray * self._along**4
        points = np.column_stack([self._x, y])
        return np.vstack([points, points[-1] + [FOLLOW_THROUGH * self._scale, 0.0]])

    def _curve(self, percept: Percept, intent: Intent, rng: np.random.Generator) -> Floats:
        posterior = self._posterior(intent)
        given = observed(ends_at(percept.end_y), np.array(percept.dots_y))
        sampling = self._observer.draws == "samples"
        y = posterior.sample(given, rng) if sampling else posterior.mean(given)
        pull = self._observer.habits.pull
        return y + pull * (self._joined(percept) - y) if pull else y

    def _joined(self, percept: Percept) -> Floats:
        """The arm's lag rounds the corners."""
        return np.interp(self._x, self._corners_x, [0.0, *percept.dots_y, percept.end_y])

    def _posterior(self, intent: Intent) -> Conditional[Floats]:
        own, form, only = self._own_lengths, intent.form, self._observer.only_length_scale_cm
        # A beginner's two length scales lie halfway to their geometric mean.
        blur = (math.sqrt(own["M1"] * own["M2"]) / own[intent.model]) ** (form.unlearnt / 2)
        length = own[intent.model] * blur * form.length * math.exp(intent.length_error)

        model = "M1" if only else intent.model
        taught = only or self._lengths[model]
        rounded = taught * _LENGTH_STEP ** round(math.log(length / taught, _LENGTH_STEP))
        return _stretched_posterior(self._models[model], rounded / self._lengths[model])


@lru_cache(maxsize=512)
def _stretched_posterior(model: GaussianProcess, factor: float) -> Conditional[Floats]:
    return model.scaled(factor).posterior
