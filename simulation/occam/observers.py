"""Ways of choosing between the two models, and of drawing the choice."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ...hardware_mocks.arm import WOBBLE_S
from ...schema.base import Floats
from ...schema.session import SessionHeader
from ...stimuli.curves import ModelPair
from .participant import OccamParticipant


@dataclass(frozen=True, kw_only=True)
class OccamObserver:
    """P(M1) = sigmoid(α · (error_m2 − error_m1 + weight · complexity difference) + bias)."""

    alpha: float = 1.0
    complexity_weight: float = 1.0
    """1 is Bayesian; 0 goes by fit alone."""
    bias: float = 0.0
    """In log odds, towards M1, which is the smoother model in both protocols."""
    draws: Literal["samples", "means"] = "samples"
    """What is drawn of the chosen model's posterior."""
    only_length_scale_cm: float | None = None
    """If set, the person ignores cues and choices, and always draws with this length scale."""
    wobble_s: float = WOBBLE_S
    """Motor error divided by speed, in simulations without the rig."""

    def p_m1(self, models: ModelPair, error_m1: Floats, error_m2: Floats) -> Floats:
        evidence = error_m2 - error_m1 + self.complexity_weight * models.complexity_difference
        return 0.5 + 0.5 * np.tanh((self.alpha * evidence + self.bias) / 2)

    def participant(self, header: SessionHeader) -> OccamParticipant:
        return OccamParticipant(self, header)


_CHOOSERS = {
    "bayesian": OccamObserver(),
    "fit-only": OccamObserver(complexity_weight=0.0),
    "smoothness": OccamObserver(complexity_weight=0.0, bias=2.0),
}

OBSERVERS = {
    **_CHOOSERS,
    **{f"{name}-means": replace(chooser, draws="means") for name, chooser in _CHOOSERS.items()},
    "in-between": OccamObserver(draws="means", only_length_scale_cm=3.5),
}
