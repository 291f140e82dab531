"""The stimulus of each Occam trial. Each function takes one condition's part of a protocol."""

import numpy as np

from ..schema.base import Floats
from ..schema.occam import MODELS, ModelName, OccamProtocol
from ..schema.occam_trials import OccamTrial
from .curves import observed, protocol_models
from .probes import EqualError, Target, draw_ends, try_probes
from .schedule import Slot


def draw_places(protocol: OccamProtocol, rng: np.random.Generator) -> OccamProtocol:
    """With the dots where one trial has them. Fresh places are all equally likely."""
    path = protocol.geometry
    if not path.fresh_places:
        return protocol
    points = 1 + rng.choice(path.points - 2, len(path.dot_points), replace=False)
    return protocol.with_dots(tuple(sorted(points.tolist())))


def draw_probe(
    protocol: OccamProtocol, target: Target, rng: np.random.Generator
) -> tuple[OccamProtocol, Floats, Floats]:
    """The places, dots and ends of one probe. Places that hardly allow it are drawn again."""
    while True:
        dots, ends = try_probes(placed := draw_places(protocol, rng), target, 1, rng)
        if len(dots):
            return placed, dots[0], ends[0]


def draw_curves(
    protocol: OccamProtocol, name: ModelName, count: int, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """Curves from one model, with their noisy dots and their ends."""
    ends = draw_ends(protocol, count, rng)
    return *protocol_models(protocol)[name].sample(ends, rng), ends


def draw_trial(
    protocol: OccamProtocol,
    slot: Slot,
    rng: np.random.Generator,
    *,
    number: int | None = None,
    clicking: bool = False,
) -> OccamTrial:
    """A fresh stimulus for a slot."""
    if isinstance(source := slot.source, str):
        protocol = draw_places(protocol, rng)
        (curve,), (dots,), (ends,) = draw_curves(protocol, source, 1, rng)
    else:
        assert source is not None, "an adaptive probe is placed first"
        curve = None
        protocol, dots, ends = draw_probe(protocol, source, rng)

    models, machine_curves = protocol_models(protocol), None
    if clicking:
        given = observed(ends, dots)
        machine_curves = np.array([models[name].posterior.sample(given, rng) for name in MODELS])

    error_m1, error_m2 = models.fit_errors(dots, ends)
    return OccamTrial(
        number=number,
        kind=slot.kind,
        end_y=ends[1],
        dots_y=dots,
        error_m1=float(error_m1),
        error_m2=float(error_m2),
        log_bayes_factor=float(models.weigh(error_m1, error_m2)),
        condition=slot.condition,
        dots_x=protocol.dot_x,
        complexity_difference=models.complexity_difference,
        prior_odds=protocol.prior_odds,
        level=source.level if isinstance(source, EqualError) else None,
        model=source if isinstance(source, str) else None,
        curve_y=curve,
        machine_curves_y=machine_curves,
    )
