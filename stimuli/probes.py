"""Probes that meet a target exactly, and hold no cue beyond it.

A probe has to come from the models' own distribution given the target. So candidates are drawn
from that distribution, the few that fall very near the target are kept, and Newton's method moves
them the last hair's breadth. An optimiser from a random start, or a wide window, would bend it.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..schema.base import Floats
from ..schema.occam import OccamProtocol
from .curves import ModelPair, ends_at, protocol_models

_WINDOW = 0.01
_NEWTON_STEPS = 8
_TOLERANCE = 1e-11

_LARGEST_BATCH, _TURNS = 16_384, 16
_CANDIDATES_A_PROBE = 80_000
"""The usual need is a few hundred. This many take about 20 ms."""

Dots: TypeAlias = tuple[Floats, Floats]
"""The dots, shape (n, dots), and their ends, shape (n, 2)."""


@dataclass(frozen=True)
class EqualError:
    """Both models have this fit error, so only complexity tells them apart: the paper's test."""

    level: float

    def nearly(self, models: ModelPair, ends: Floats, rng: np.random.Generator) -> Dots:
        """Draw the simpler model's dots given its fit error, and keep those that suit the other."""
        own, other = models[models.simpler].dots, models[models.flexible].dots
        spokes = _directions(len(own.offset), len(ends), rng)
        spokes *= np.sqrt(2 * self.level / np.einsum("ij,ij->j", spokes, spokes))
        # The other model's whitened residual is affine in spokes and ends, which spares us
        # building the dots of all the candidates that fail.
        at_0, at_1 = other.whiten(own.mean(ends_at([0, 1])), ends_at([0, 1]))
        whitened = other.whitener @ own.factor @ spokes
        whitened += np.column_stack([at_0, at_1 - at_0]) @ [np.ones(len(ends)), ends[:, 1]]
        error = 0.5 * np.einsum("ij,ij->j", whitened, whitened)
        near = np.flatnonzero(np.abs(error - self.level) < _WINDOW * min(1.0, self.level))
        return own.mean(ends[near]) + spokes[:, near].T @ own.factor.T, ends[near]

    def constraints(self, models: ModelPair) -> tuple[Floats, Floats]:
        """Weights and values such that `weights @ (error_m1, error_m2) == values`."""
        return np.eye(2), np.full(2, self.level)

    def advice(self, error_m1: Floats, error_m2: Floats, complexity_difference: float) -> str:
        """For a target that is too rare, from the fit errors of many dots of both models."""
        if len(alike := error_m1[np.abs(error_m1 - error_m2) < 0.25]) < len(error_m1) / 200:
            return "Make the models more alike, add noise, or set trials.equal_error = 0."
        low, high = np.quantile(alike, [0.1, 0.9])
        return f"Choose error_levels from {low:.2g} to {high:.2g}."

    def __str__(self) -> str:
        return f"a fit error of {self.level:g} under both models"


@dataclass(frozen=True)
class EqualEvidence:
    """The log Bayes factor has this value. At 0 a Bayesian is indifferent, and others are not."""

    log_bayes_factor: float = 0.0

    def nearly(self, models: ModelPair, ends: Floats, rng: np.random.Generator) -> Dots:
        """Draw dots from either model, with equal chances, and keep those near the target."""
        from_m1 = rng.random(len(ends)) < 0.5
        dots = np.empty((len(ends), len(models.m1.dots.offset)))
        dots[from_m1] = models.m1.dots.sample(ends[from_m1], rng)
        dots[~from_m1] = models.m2.dots.sample(ends[~from_m1], rng)
        near = np.abs(models.log_bayes_factor(dots, ends) - self.log_bayes_factor) < _WINDOW
        return dots[near], ends[near]

    def constraints(self, models: ModelPair) -> tuple[Floats, Floats]:
        error_difference = self.log_bayes_factor - models.complexity_difference
        return np.array([[-1.0, 1.0]]), np.array([error_difference])

    def advice(self, error_m1: Floats, error_m2: Floats, complexity_difference: float) -> str:
        low, high = np.quantile(error_m2 - error_m1 + complexity_difference, [0.1, 0.9])
        if low < self.log_bayes_factor < high:
            return "Make the models more alike, add noise, or set trials.equal_evidence = 0."
        return f"Choose a target_log_bayes_factor from {low:.2g} to {high:.2g}."

    def __str__(self) -> str:
        return f"a log Bayes factor of {self.log_bayes_factor:g}"


Target: TypeAlias = EqualError | EqualEvidence


def draw_ends(protocol: OccamProtocol, count: int, rng: np.random.Generator) -> Floats:
    """The end has the same distribution under both models, so it carries no evidence."""
    return ends_at(rng.normal(0.0, protocol.scale * protocol.geometry.end_sd_cm, count))


def draw_probes(
    protocol: OccamProtocol, target: Target, count: int, rng: np.random.Generator
) -> Dots:
    """`count` independent probes at a target that is known to be within reach."""
    kept = [try_probes(protocol, target, count, rng)]
    while (missing := count - sum(len(dots) for dots, _ in kept)) > 0:
        kept.append(try_probes(protocol, target, missing, rng))
    return _joined(kept, count)


def try_probes(
    protocol: OccamProtocol, target: Target, count: int, rng: np.random.Generator
) -> Dots:
    """`count` probes, or fewer if they are too rare."""
    models, batch = protocol_models(protocol), min(512 * count, _LARGEST_BATCH)
    kept: list[Dots] = []
    found = 0
    while found < count and len(kept) * batch < count * _CANDIDATES_A_PROBE:
        kept.append(target.nearly(models, draw_ends(protocol, batch, rng), rng))
        found += len(kept[-1][0])
    return _polish(models, *_joined(kept, count), *target.constraints(models))


def _directions(size: int, count: int, rng: np.random.Generator) -> Floats:
    """Columns that point every way alike, shape (size, count). Any three are independent.

    Drawing normals is most of the work. So a full batch draws a few, and turns them by each of
    several random rotations. With one candidate in hundreds kept, that is independence enough.
    """
    if count < _LARGEST_BATCH or size > 2 * _TURNS:
        return rng.standard_normal((size, count))
    turns, upper = np.linalg.qr(rng.standard_normal((_TURNS, size, size)))
    turns *= np.sign(upper.diagonal(0, 1, 2))[:, None]  # or some would be likelier than others
    few = rng.standard_normal((size, count // _TURNS))
    return (turns.swapaxes(0, 1).reshape(-1, size) @ few).reshape(size, count)


def _joined(parts: list[Dots], count: int) -> Dots:
    dots, ends = zip(*parts, strict=True)
    return np.concatenate(dots)[:count], np.concatenate(ends)[:count]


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
