"""Which account of the probes suits each person best.

Within one protocol the difference in complexity is a constant, so a free weight on it and a bias
are one model: α·(fit + w·complexity) = α·(log Bayes factor) + bias.
"""

import numpy as np
import pandas as pd
from scipy.special import xlogy

from ..psychometric import fit_sigmoids
from .sensitivity import by_session, confusion_rates

PARAMETERS = {"Bayesian": 1, "fit only": 1, "weight or bias": 2, "lapse": 2, "ignores dots": 1}
DECISIVE_BIC = 2.0
"""A smaller lead is no lead (Kass & Raftery 1995)."""
UNDECIDED = "undecided"


def fit_choice_models(probes: pd.DataFrame, complexity_difference: float) -> pd.DataFrame:
    """One row a session: each model's BIC, and the parameters that go beyond α."""
    evidence, choices = by_session(probes, "log_bayes_factor"), by_session(probes, "chose_m1")
    fit = (evidence - complexity_difference).round(6)
    confusion = m1_as_m2, m2_as_m1 = confusion_rates(probes)
    biased = fit_sigmoids(evidence, choices, bias=True, confusion=confusion)
    lapsing = fit_sigmoids(evidence, choices, lapse=True, confusion=confusion)
    trials, chose_m1 = biased.trials, choices.sum(axis=1).to_numpy()
    rate = np.clip(chose_m1 / trials, m2_as_m1, 1 - m1_as_m2)
    log_likelihoods = (
        fit_sigmoids(evidence, choices, confusion=confusion).log_likelihood,
        fit_sigmoids(fit, choices, confusion=confusion).log_likelihood,
        biased.log_likelihood,
        lapsing.log_likelihood,
        xlogy(chose_m1, rate) + xlogy(trials - chose_m1, 1 - rate),
    )
    table = evidence.index.to_frame(index=False)
    for (model, count), log_likelihood in zip(PARAMETERS.items(), log_likelihoods, strict=True):
        table[model] = count * np.log(trials) - 2 * log_likelihood
    pull = biased.alpha * complexity_difference
    weight = 1 + biased.bias / np.where(pull == 0, np.nan, pull)
    return table.assign(complexity_weight=weight, bias=biased.bias, lapse_rate=lapsing.lapse)


def best_models(fits: pd.DataFrame) -> pd.DataFrame:
    """One row a person: each model's BIC above the lowest, summed over their sessions."""
    bic = fits.groupby("participant")[list(PARAMETERS)].sum()
    above = bic.sub(bic.min(axis=1), axis=0)
    decided = (above < DECISIVE_BIC).sum(axis=1) == 1
    return above.assign(best=above.idxmin(axis=1).where(decided, UNDECIDED)).reset_index()
