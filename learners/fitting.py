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
from .scoring import climb


class GammaPrior(NamedTuple):
    """A prior on β. Niv et al. (2015) used shape 2 and scale 3."""

    shape: float
    scale: float


def fit_learner(
    learner: Learner,
    choices: Choices,
    *,
    beta_prior: GammaPrior | None = None,
    starts: int = 5,
    seed: int = 0,
) -> LearnerFit:
    """The parameters of highest likelihood, or of highest posterior density given a prior.

    The first start is the learner's mean parameters, which is also the result if there are no
    choices to go on. The others are uniform within the bounds (β: in its logarithm).
    """
    if beta_prior and not all(0 < number < math.inf for number in beta_prior):
        raise SettingsError("The shape and the scale of the prior on β must be above 0.")
    prior = (float(beta_prior[0]), 1 / beta_prior[1]) if beta_prior else (1.0, 0.0)
    limits = np.array([(p.low, p.high) for p in learner.parameters], dtype=np.float64).T
    bounds = _with_log_beta(limits)
    points = keyed_rng(seed, "fit", learner.name).uniform(*bounds, size=(starts, bounds.shape[1]))
    points[0] = _with_log_beta(learner.vector())
    replay = prepare(learner, choices)
    summits = (climb(learner, replay, point, bounds, prior) for point in points)
    best, height, likelihood = max(summits, key=lambda summit: summit[1])
    if not math.isfinite(height):
        raise InputError(
            f"The learner {learner.name} gives values that are not finite numbers."
            " Check its functions and the bounds of its parameters."
        )
    best[-1] = math.exp(best[-1])
    names = [parameter.name for parameter in learner.parameters]
    return LearnerFit(
        learner=learner.name,
        parameters=dict(zip(names, best.clip(*limits).tolist(), strict=True)),
        log_likelihood=likelihood,
        choices=int(choices.scored.sum()),
    )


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


def _with_log_beta(parameters: Floats) -> Floats:
    result = parameters.copy()
    result[..., -1] = np.log(result[..., -1])
    return result
