"""The Occam study's trials and responses, as they are stored."""

from typing import Literal

from pydantic import Field

from .base import StoredArray
from .occam import SOLE, ModelName, OccamProtocol, TrialKind
from .steps import Response, Step


class OccamTrial(Step):
    """A cloud of dots. Lengths are in cm as shown, with the protocol's `scale` applied."""

    type: Literal["occam"] = "occam"
    kind: TrialKind
    """The kind of trial. All but standard are probes."""
    end_y: float = Field(json_schema_extra={"unit": "cm"})
    """Leftward position of the end sphere. The start is at 0."""
    dots_y: StoredArray
    """Leftward positions of the dots in cm, from near to far."""
    error_m1: float
    """Fit error of the dots under model M1: half the squared distance."""
    error_m2: float
    """The same under model M2."""
    log_bayes_factor: float
    """Natural log of the evidence for M1 over that for M2."""
    condition: str | None = None
    """The trial's condition. Format version 1 has none, nor the next three fields."""
    dots_x: StoredArray | None = None
    """Forward positions of the dots in cm."""
    complexity_difference: float | None = None
    """The complexity of M2 less that of M1, in nats."""
    prior_odds: float | None = None
    """How many curves come from M1 for each one from M2."""
    level: float | None = None
    """The fit error of both models in an equal-error probe."""
    model: ModelName | None = None
    """The generating model of a standard trial, where it is the cue, or of a general probe."""
    curve_y: StoredArray | None = None
    """Its curve at the path's points in cm. Only standard trials show it."""
    machine_curves_y: StoredArray | None = None
    """What a click on M1 and on M2 would draw in cm, shape (2, points). Only one is shown."""

    @property
    def cue(self) -> ModelName | None:
        """The model that the participant is told of: none in a probe."""
        return self.model if self.kind == "standard" else None

    def made_under(self, protocol: OccamProtocol) -> OccamProtocol:
        """The part of `protocol` that is this trial's condition, with its dots where they were."""
        part = protocol.parts()[self.condition or SOLE]
        if self.dots_x is None or not part.geometry.fresh_places:
            return part
        return part.with_dots(protocol.points_at(self.dots_x))


class Drawing(Response):
    """A drawn response."""

    type: Literal["drawing"] = "drawing"
    path: StoredArray
    """The trace as shown, in time order: shape (n, 2), x and y in cm. It may turn back."""
    duration_s: float
    """From the frame that showed the dots until the hand reached the end."""
    crossing_s: float | None = None
    """The time taken over the middle 80% of the path. None with no rig, and in format version 1."""


class Click(Response):
    """A clicked response."""

    type: Literal["click"] = "click"
    choice: ModelName
    """The model that was clicked."""
    button: str
    """The mouse button. M1 is on the left where the session's counterbalance is 0."""
    reaction_time_s: float
    """From the frame that showed the dots."""
