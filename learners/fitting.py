"""Fitting a learner to one person's choices."""

import math
from typing import NamedTuple

import numpy as np

from ..schema.base import Floats
from ..schema.choices import Choices
from ..schema.dimensions import LearnerFit
from ..schema.errors import InputError, SettingsError
from ..schema.randomness import keyed_rng
from .learner import Learner
from .likelihood import log_likelihood, prepare
from .scoring import MAX_STEPS, Peak, Prior, climb


class GammaPrior(NamedTuple):
    """A prior on β. Niv et al. (2015) used shape 2 and scale 3."""

    shape: float
    scale: float


def fit_learner(
    learner: Learner,
    choices: Choices,
    *,
    beta_prior: GammaPrior | None = None,
    population_prior: bool = False,
    starts: int = 5,
    seed: int = 0,
) -> LearnerFit:
    """The parameters of `learner` that best explain `choices`, from `starts` drawn with `seed`.

    They have the highest likelihood, or else the highest posterior density: under a `beta_prior`,
    or with `population_prior` under the learner's own means and SDs. There are always values, as a
    session needs them; `judge_fit` says which of them the choices determine.
    """
    points = starting_points(learner, starts=starts, seed=seed)
    peak = _highest(learner, choices, points, _prior(learner, beta_prior, population_prior))
    if not math.isfinite(peak.height):
        raise InputError(
            f"The learner {learner.name} gives values that are not finite numbers."
            " Check its functions and the bounds of its parameters."
        )
    best = np.append(peak.point[:-1], math.exp(peak.point[-1]))
    names = [parameter.name for parameter in learner.parameters]
    return LearnerFit(
        learner=learner.name,
        parameters=dict(zip(names, best.clip(*learner.bounds).tolist(), strict=True)),
        log_likelihood=peak.log_likelihood,
        choices=int(choices.scored.sum()),
    )


def measure_peak(
    learner: Learner,
    choices: Choices,
    fit: LearnerFit,
    beta_prior: GammaPrior | None,
    population: bool,
) -> tuple[Peak, Floats]:
    """The slope and curvature at a `fit`, and the bounds. All have log β in place of β."""
    points, prior = learner.vector(fit.parameters)[None], _prior(learner, beta_prior, population)
    return _highest(learner, choices, points, prior, steps=1), _with_log_beta(learner.bounds)


def starting_points(learner: Learner, *, starts: int, seed: int) -> Floats:
    """The learner's means, then rows that are uniform within its bounds (β: in its logarithm)."""
    low, high = _with_log_beta(learner.bounds)
    points = keyed_rng(seed, "fit", learner.name).uniform(low, high, (starts, len(low)))
    points[:, -1] = np.exp(points[:, -1])
    points[0] = learner.vector()
    return points


def held_out_log_likelihood(learner: Learner, choices: Choices, *, folds: int = 2) -> float:
    """The log likelihood of each game under a fit that did not see it; NaN with only one game.

    Games are dealt into the folds in turn, so that each fold spans the whole session.
    """
    games = np.unique(choices.game[choices.scored])
    if len(games) < 2:
        return math.nan
    total = 0.0
    for fold in range(min(folds, len(games))):
        held_out = np.isin(choices.game, games[fold::folds])
        fit = fit_learner(learner, choices.scoring(~held_out))
        total += log_likelihood(learner, fit.parameters, choices.scoring(held_out))
    return total


def _prior(learner: Learner, on_beta: GammaPrior | None, population: bool) -> Prior:
    if on_beta and not all(0 < number < math.inf for number in on_beta):
        raise SettingsError("The shape and the scale of the prior on β must be above 0.")
    mean, variance = learner.vector(), np.array([p.sd**2 for p in learner.parameters])
    if population and not on_beta:
        on_beta = GammaPrior(mean[-1] ** 2 / variance[-1], variance[-1] / mean[-1])
    shape, scale = on_beta or (1, math.inf)
    return Prior(float(shape), float(1 / scale), mean, population / variance)


def _highest(
    learner: Learner, choices: Choices, starts: Floats, prior: Prior, steps: int = MAX_STEPS
) -> Peak:
    replay, bounds = prepare(learner, choices), _with_log_beta(learner.bounds)
    size = len(prior.mean)
    peak = Peak(np.zeros(size), np.zeros(size), np.zeros((size, size)))
    for point in _with_log_beta(starts):
        peak = climb(learner, replay, point, bounds, prior, peak, steps)
    return peak


def _with_log_beta(parameters: Floats) -> Floats:
    result = parameters.copy()
    result[..., -1] = np.log(result[..., -1])
    return result
