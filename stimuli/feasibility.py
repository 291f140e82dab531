"""Refusing a protocol whose trials could not be made, or would not mean what it says."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import numpy as np

from ..schema.errors import SettingsError
from ..schema.occam import MODELS, OccamProtocol
from .curves import protocol_models
from .probes import Target, try_probes
from .schedule import probe_slots
from .trials import draw_curves, draw_places

_PILOT_PROBES = 5
_PILOT_CURVES = 2000
_MOST_SWING = 10
"""How many times as far as the end itself the end may move any other point of a curve."""
_LEAST_EVIDENCE = 0.01
"""The root mean square of the log Bayes factor. Below this nobody could tell the models apart."""


@lru_cache(maxsize=16)
def check_protocol(protocol: OccamProtocol) -> None:
    """Raise a `SettingsError` that names the first impossible condition, and a cure."""
    for name, part in protocol.parts().items():
        with naming(protocol, name):
            _check_models(part)
            check_control(part)
            mix = protocol.trials.model_copy(update={"error_levels": part.trials.error_levels})
            for slot in dict.fromkeys(probe_slots(part.model_copy(update={"trials": mix}))):
                if isinstance(slot.source, Target):
                    check_reachable(part, slot.source)


@contextmanager
def naming(protocol: OccamProtocol, condition: str) -> Iterator[None]:
    """Within this block, a refusal says which condition it is about."""
    try:
        yield
    except SettingsError as error:
        where = f"The condition {condition!r} is impossible. " if protocol.conditions else ""
        raise SettingsError(f"{where}{error}") from None


def check_control(part: OccamProtocol) -> None:
    """The control's verdict tells a razor from a taste for smoothness only if these conflict."""
    if (
        part.name == "occam-control"
        and (models := protocol_models(part)).simpler != models.wigglier
    ):
        raise SettingsError(
            f"In a control the simpler model must be the wigglier, but {models.simpler} is both"
            ' simpler and smoother. For a main study, set name = "occam". For a control, start'
            " from `occamlab init --protocol occam-control`."
        )


def check_reachable(part: OccamProtocol, target: Target) -> None:
    """Refuse a target that these models meet never, or too rarely to find between two trials."""
    rng = np.random.default_rng(0)
    if part.geometry.fresh_places:  # most will do, since places that fail are drawn again
        tries = (
            try_probes(draw_places(part, rng), target, 1, rng) for _ in range(2 * _PILOT_PROBES)
        )
    else:
        tries = [try_probes(part, target, _PILOT_PROBES, rng)]
    if sum(len(dots) for dots, _ in tries) < _PILOT_PROBES:
        difference = protocol_models(part).complexity_difference
        error_m1, error_m2 = _fit_errors(part)
        raise SettingsError(
            f"These two models hardly ever give dots with {target}."
            f" {target.advice(error_m1, error_m2, difference)}"
        )


def _check_models(part: OccamProtocol) -> None:
    models = protocol_models(part)
    for name in MODELS:
        try:
            swing = np.abs(models[name].curve.gain).max()
        except RuntimeError:  # torch's, for a covariance that is singular
            swing = np.inf
        if swing > _MOST_SWING:
            span = part.geometry.end_x_cm - part.geometry.start_x_cm
            raise SettingsError(
                f"{name}'s curves must end nearly where they start, so they cannot reach the end"
                f" sphere. Choose a period_cm that does not divide the path's {span:g} cm, or add"
                ' "+ linear" to the kernel.'
            )
    evidence = models.weigh(*_fit_errors(part))
    if np.sqrt(np.mean(evidence**2)) < _LEAST_EVIDENCE:
        raise SettingsError(
            "M1 and M2 give almost the same dots, so nobody could tell them apart. Make the models"
            " differ more, add dots, or lower the noise."
        )


def _fit_errors(part: OccamProtocol) -> np.ndarray:
    """Under M1 and under M2, of dots from both: shape (2, many)."""
    rng, models = np.random.default_rng(0), protocol_models(part)
    return np.hstack(
        [models.fit_errors(*draw_curves(part, m, _PILOT_CURVES, rng)[1:]) for m in MODELS]
    )
