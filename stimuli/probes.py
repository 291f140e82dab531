"""Probes that meet a target exactly, and hold no cue beyond it.

A probe has to come from the models' own distribution given the target. So candidates are drawn
from that distribution, the few that fall very near the target are kept, and Newton's method moves
them the last hair's breadth. An optimiser from a random start, or a wide window, would bend it.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from ..schema.base import Floats
from ..schema.errors import SettingsError
from ..schema.occam import OccamProtocol
from .curves import ModelPair, ends_at, protocol_models

_WINDOW = 0.01
_NEWTON_STEPS = 8
_TOLERANCE = 1e-11

_PILOT_PROBES, _PILOT_CANDIDATES = 5, 400_000
"""A target is refused unless this many probes turn up among this many candidates."""

Dots: TypeAlias = tuple[Floats, Floats]
"""The dots, shape (n, dots), and their ends, shape (n, 2)."""


@dataclass(frozen=True)
class EqualError:
    """Both models have this fit error, so only complexity tells them apart: the paper's test."""

    level: float

    def candidates(self, models: ModelPair, ends: Floats, rng: np.random.Generator) -> Floats:
        """The simpler model's dots, given that their fit error is the level."""
        gaussian = models[models.simpler].dots
        directions = rng.standard_normal((len(ends), len(gaussian.offset)))
        lengths = np.sqrt(np.einsum("ij,ij->i", directions, directions) / (2 * self.level))
        return gaussian.mean(ends) + (directions / lengths[:, None]) @ gaussian.factor.T

    def constraints(self, models: ModelPair) -> tuple[Floats, Floats]:
        """Weights and values such that `weights @ (error_m1, error_m2) == values`."""
        return np.eye(2), np.full(2, self.level)

    @property
    def window(self) -> float:
        return _WINDOW * min(1.0, self.level)

    def __str__(self) -> str:
        return f"a fit error of {self.level:g} under both models"


@dataclass(frozen=True)
class EqualEvidence:
    """The log Bayes factor has this value. At 0 a Bayesian is indifferent, and others are not."""

    log_bayes_factor: float = 0.0
    window = _WINDOW

    def candidates(self, models: ModelPair, ends: Floats, rng: np.random.Generator) -> Floats:
        """Dots from either model, with equal chances."""
        from_m1 = rng.random(len(ends)) < 0.5
        dots = np.empty((len(ends), len(models.m1.dots.offset)))
        dots[from_m1] = models.m1.dots.sample(ends[from_m1], rng)
        dots[~from_m1] = models.m2.dots.sample(ends[~from_m1], rng)
        return dots

    def constraints(self, models: ModelPair) -> tuple[Floats, Floats]:
        error_difference = self.log_bayes_factor - models.complexity_difference
        return np.array([[-1.0, 1.0]]), np.array([error_difference])

    def __str__(self) -> str:
        return f"a log Bayes factor of {self.log_bayes_factor:g}"


Target: TypeAlias = EqualError | EqualEvidence


def draw_ends(protocol: OccamProtocol, count: int, rng: np.random.Generator) -> Floats:
    """The end has the same distribution under both models, so it carries no evidence."""
    return ends_at(rng.normal(0.0, protocol.scale * protocol.geometry.end_sd_cm, count))


def draw_probes(
    protocol: OccamProtocol, target: Target, count: int, rng: np.random.Generator
) -> Dots:
    """`count` independent probes at the target."""
    check_reachable(protocol, target)
    return _collect(protocol, target, count, rng)


@lru_cache(maxsize=64)
def check_reachable(protocol: OccamProtocol, target: Target) -> None:
    """Refuse a target that these models meet never, or too rarely to find between two trials."""
    rng = np.random.default_rng(0)
    dots, _ = _collect(protocol, target, _PILOT_PROBES, rng, _PILOT_CANDIDATES)
    if len(dots) < _PILOT_PROBES:
        raise SettingsError(
            f"These two models hardly ever give dots with {target}."
            " Choose another target, or make the models more alike."
        )


def _collect(
    protocol: OccamProtocol,
    target: Target,
    count: int,
    rng: np.random.Generator,
    candidates: float = math.inf,
) -> Dots:
    models = protocol_models(protocol)
    weights, values = target.constraints(models)
    batch = min(512 * count, 8192)
    kept: list[Dots] = []
    found = tried = 0
    while found < count and tried < candidates:
        ends = draw_ends(protocol, batch, rng)
        dots = target.candidates(models, ends, rng)
        misses = weights @ np.array(models.fit_errors(dots, ends)) - values[:, None]
        near = np.abs(misses).max(axis=0) < target.window
        tried += batch
        kept.append(_polish(models, dots[near], ends[near], weights, values))
        found += len(kept[-1][0])
    all_dots, all_ends = zip(*kept, strict=True)
    return np.concatenate(all_dots)[:count], np.concatenate(all_ends)[:count]


def _polish(models: ModelPair, dots: Floats, ends: Floats, weights: Floats, values: Floats) -> Dots:
    """Take the shortest steps onto the target, and drop any probe that does not get there."""
    gaussians = models.m1.dots, models.m2.dots
    metric = models[models.simpler].dots.covariance

    def misses(dots: Floats) -> Floats:
        return np.stack(models.fit_errors(dots, ends), axis=1) @ weights.T - values

    miss = misses(dots)
    for _ in range(_NEWTON_STEPS):
        if (np.abs(miss) < _TOLERANCE).all():
            break
        slopes = weights @ np.stack([g.whiten(dots, ends) @ g.whitener for g in gaussians], axis=1)
        directions = slopes @ metric
        sizes = np.linalg.solve(directions @ slopes.mT, miss[..., None])
        dots = dots - (sizes * directions).sum(axis=1)
        miss = misses(dots)
    exact = (np.abs(miss) < _TOLERANCE).all(axis=1)
    return dots[exact], ends[exact]
