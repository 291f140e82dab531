"""A learner with its parameters set, taking one trial at a time."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..schema.base import Floats
from ..schema.dimensions import LearnerFit, Odds, Stimulus
from .catalogue import find_learner
from .compiling import compiled
from .learner import FEATURE_COUNT, Learner, belief, softmax, update, value

Display = tuple[Stimulus, Stimulus, Stimulus]


@dataclass(frozen=True, eq=False)
class Agent:
    """It holds no values: they are passed in and handed back, so states can be immutable."""

    learner: Learner
    parameters: Floats

    @classmethod
    def typical(cls, name: str) -> Self:
        """With its parameters at their means."""
        learner = find_learner(name)
        return cls(learner, learner.vector())

    @classmethod
    def fitted(cls, fit: LearnerFit) -> Self:
        learner = find_learner(fit.learner)
        return cls(learner, learner.vector(fit.parameters))

    def choose(self, values: Floats, display: Display, odds: Odds, draw: float) -> int:
        return choose(self.learner, self.parameters, values, display, odds, draw)

    def learn(self, values: Floats, chosen: Stimulus, reward: float, odds: Odds) -> Floats:
        """The values after a trial."""
        after = values.copy()
        _learn(self.learner, self.parameters, after, chosen, float(reward), odds)
        return after

    def beliefs(self, values: Floats) -> Floats:
        """Each feature's chance of being the target."""
        out = np.empty(FEATURE_COUNT)
        _believe(self.learner, self.parameters, values, out)
        return out


@compiled
def choose(
    learner: Learner, parameters: Floats, values: Floats, display: Display, odds: Odds, draw: float
) -> int:
    """The position that a uniform `draw` picks under equation 4."""
    left, middle, _, _ = softmax(
        parameters[-1],
        value(learner, values, display[0], parameters, odds),
        value(learner, values, display[1], parameters, odds),
        value(learner, values, display[2], parameters, odds),
    )
    return (draw >= left) + (draw >= left + middle)


@compiled
def _learn(
    learner: Learner,
    parameters: Floats,
    values: Floats,
    chosen: Stimulus,
    reward: float,
    odds: Odds,
) -> None:
    update(learner, values, chosen, reward, parameters, odds)


@compiled
def _believe(learner: Learner, parameters: Floats, values: Floats, out: Floats) -> None:
    belief(learner, values, parameters, out)
