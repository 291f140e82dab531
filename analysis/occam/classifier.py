"""Which model a drawing follows.

A drawing is scored by its departure from each model's posterior mean. The departure's covariance
is γ × the posterior's (1 for someone who draws samples, 0 for someone who draws the mean) plus a
mix of motor noises, and is fitted to each person's cued trials. The evidence of the dots never
enters: a classifier that used it would find Occam's razor in anyone.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import nnls

from ...schema.base import Floats
from ...schema.occam import MODELS
from ...stimuli.curves import observed, squared_exponential
from .dataset import Design, Flags, Labels

_FOLDS = 5
_EXPONENTIAL_CM = 3.0
_SMOOTH_CM = (0.7, 1.4, 2.8)
_FINEST_CM = 0.005
"""No hand is taken to be steadier than this, which keeps every covariance invertible."""

TYPICAL_WEIGHTS = np.array([1.0, 0.03**2, 0.1**2, 0.05**2, 0.05**2, 0.05**2])
"""A hand that draws samples, with a little over 1 mm of noise: for want of cued trials."""


@dataclass(frozen=True)
class Hand:
    """How one person's drawings scatter round the posterior mean."""

    gamma: float
    motor: Floats
    """The motor noise's covariance at the design's `drawn_points`."""

    @property
    def motor_sd(self) -> float:
        return float(np.sqrt(self.motor.diagonal().mean()))


@dataclass(frozen=True)
class Classification:
    """One person's drawings, classified."""

    hand: Hand
    log_odds: Floats
    """Positive for M1; NaN for a drawing that holds a NaN."""
    risk: Floats
    """Shape (model, trial): how often that model's cued drawings would be misread, were their
    departures from the posterior mean laid over this trial's. Some dots make the models draw alike.
    """


@dataclass(frozen=True)
class Classifier:
    """Classifies drawings, shape (n, points), made for the stimuli `ends` and `dots`."""

    design: Design

    def log_odds(
        self, drawings: Floats, ends: Floats, dots: Floats, hand: Hand | None = None
    ) -> Floats:
        """Positive for M1. With no `hand`, a typical one is assumed."""
        residuals = self._residuals(drawings, ends, dots)
        return self._score(residuals, hand or self._hand(TYPICAL_WEIGHTS))

    def cross_validate(
        self, drawings: Floats, ends: Floats, dots: Floats, cue: Labels
    ) -> Classification:
        """Learn the hand from the cued drawings, each of which is scored by a fit without it."""
        residuals = self._residuals(drawings, ends, dots)
        cued = np.array([cue == name for name in MODELS]) & np.isfinite(residuals).all(axis=(0, 2))
        hand = self._fit(residuals, cued)
        log_odds = self._score(residuals, hand)
        fold = (cued * (1 + cued.cumsum(axis=1) % _FOLDS)).sum(axis=0)
        for held_out in (fold == number for number in np.unique(fold[fold > 0])):
            others = self._fit(residuals, cued & ~held_out)
            log_odds[held_out] = self._score(residuals[:, held_out], others)
        return Classification(hand, log_odds, self._risk(residuals, cued, hand))

    def _residuals(self, drawings: Floats, ends: Floats, dots: Floats) -> Floats:
        """Shape (model, trial, drawn point)."""
        given, models = observed(ends, dots), self.design.models
        means = np.array([models[name].posterior.mean(given) for name in MODELS])
        return (drawings - means)[..., self.design.drawn_points]

    def _score(self, residuals: Floats, hand: Hand) -> Floats:
        m1, m2 = _log_densities(residuals, self._whiteners(hand))
        return m1 - m2

    def _risk(self, residuals: Floats, cued: Flags, hand: Hand) -> Floats:
        whiteners = self._whiteners(hand)
        risk = np.zeros(residuals.shape[:2])
        for own, other in ((0, 1), (1, 0)):
            departures = residuals[own, cued[own]]
            densities = _log_densities(departures, whiteners)
            gaps = (residuals[other] - residuals[own]) @ whiteners[other].T
            # What moving a departure by each gap costs it under the other model, for every pair.
            cost = departures @ whiteners[other].T @ gaps.T + np.vecdot(gaps, gaps) / 2
            misread = (densities[other] - densities[own])[:, None] > cost
            risk[own] = misread.sum(axis=0) / max(len(departures), 1)
        return risk

    def _whiteners(self, hand: Hand) -> Floats:
        return _inverse_factors(hand.gamma * self._components[:, 0] + hand.motor)

    def _fit(self, residuals: Floats, cued: Flags) -> Hand:
        """Maximum likelihood by Fisher scoring, each step a non-negative least-squares fit."""
        weights = TYPICAL_WEIGHTS
        if not cued.any():
            return self._hand(weights)
        counts = cued.sum(axis=1)[:, None, None]
        scatter = np.array([r[rows].T @ r[rows] for r, rows in zip(residuals, cued, strict=True)])
        target = scatter / np.maximum(counts, 1) - self._floor
        for _ in range(30):
            covariances = np.tensordot(weights, self._components, (0, 1)) + self._floor
            whiteners = _inverse_factors(covariances) * counts**0.25
            columns = whiteners[:, None] @ self._components @ whiteners.mT[:, None]
            columns = columns.swapaxes(0, 1).reshape(len(weights), -1)
            step, _ = nnls(columns.T, (whiteners @ target @ whiteners.mT).ravel())
            change = np.linalg.norm((step - weights) @ columns)
            weights = step
            if change < 0.1:  # in standard errors, roughly
                break
        return self._hand(weights)

    def _hand(self, weights: Floats) -> Hand:
        motor = np.tensordot(weights[1:], self._components[0, 1:], 1) + self._floor
        return Hand(float(weights[0]), motor)

    @cached_property
    def _components(self) -> Floats:
        """Shape (model, 6, n, n): the posterior's covariance, then motor noises of SD 1 cm."""
        design, points = self.design, self.design.drawn_points
        x = design.path_x[points] / design.paper_cm
        white, exponential = np.eye(len(x)), np.exp(-np.abs(x[:, None] - x) / _EXPONENTIAL_CM)
        motor = design.paper_cm**2 * np.array(
            [white, exponential, *squared_exponential(x, _SMOOTH_CM)]
        )
        posteriors = (design.models[name].posterior.covariance for name in MODELS)
        return np.array([[posterior[np.ix_(points, points)], *motor] for posterior in posteriors])

    @property
    def _floor(self) -> Floats:
        return _FINEST_CM**2 * self._components[0, 1]


def _log_densities(residuals: Floats, whiteners: Floats) -> Floats:
    """Shape (model, trial), less their constant."""
    misfit = 0.5 * np.square(residuals @ whiteners.mT).sum(axis=2)
    return np.log(whiteners.diagonal(0, 1, 2)).sum(axis=1, keepdims=True) - misfit


def _inverse_factors(covariances: Floats) -> Floats:
    return np.asarray(np.linalg.inv(np.linalg.cholesky(covariances)), dtype=np.float64)
