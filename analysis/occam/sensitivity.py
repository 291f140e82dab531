"""The paper's fit to all probes: each session's α, and observed against predicted P(M1).

Its rule has no lapse or bias, so slips flatten it. No verdict rests on it.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

from ..psychometric.fits import fit_sigmoids
from ..statistics import linear_regression
from .preference import count_choices

SESSION = ["participant", "session", "group", "task"]
MIN_PROBES = 20
"""A session with fewer gets no fit."""
BINS = 5


def by_session(probes: pd.DataFrame, column: str) -> pd.DataFrame:
    """A row of `column` for each session, padded with NaN."""
    place = probes.groupby(SESSION).cumcount()
    wide = probes.assign(place=place).pivot(index=SESSION, columns="place", values=column)
    return wide.astype(np.float64)


def fit_alphas(probes: pd.DataFrame) -> pd.DataFrame:
    """Each session's α, by maximum likelihood."""
    x, chances = by_session(probes, "log_posterior_odds"), by_session(probes, "chose_m1").to_numpy()
    # A doubtful drawing is as good as its likelier choice, misrecorded at the rate of that doubt.
    doubt = np.minimum(chances, 1 - chances)
    fits = fit_sigmoids(x, chances.round(), confusion=(doubt, doubt))
    return x.index.to_frame(index=False).assign(
        probes=fits.trials,
        alpha=fits.alpha,
        alpha_low=fits.alpha_low,
        alpha_high=fits.alpha_high,
        fit=fits.status,
    )


def predict(probes: pd.DataFrame, alphas: pd.DataFrame) -> pd.DataFrame:
    """The probes with `expected`: the P(M1) that the session's α gives, or NaN."""
    alpha = probes.merge(alphas, on=SESSION, how="left")["alpha"].to_numpy(np.float64)
    evidence = probes["log_posterior_odds"].to_numpy()
    # With no evidence, every α predicts indifference: an infinite or an unknown one too.
    expected = expit(np.where(evidence == 0, 0.0, alpha) * evidence)
    return probes.assign(expected=expected, fitted=~np.isnan(alpha))


def bin_choices(predicted: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """Observed P(M1) in five equal bins of the predicted. An empty bin has no row."""
    bins = 1 + np.minimum(BINS * predicted["expected"], BINS - 1).astype(int)
    return count_choices(predicted.assign(bin=bins), [*by, "bin"])


def regress_bins(bins: pd.DataFrame) -> pd.DataFrame:
    """Each session's line through its bins, whose ideal slope is 1 and intercept 0."""
    x, y = (by_session(bins, column) for column in ("expected", "p_m1"))
    line = linear_regression(x, y)
    table = x.index.to_frame(index=False).assign(bins=line.points)
    for name, estimate in {"slope": line.slope, "intercept": line.intercept}.items():
        table[name], table[f"{name}_low"], table[f"{name}_high"] = vars(estimate).values()
    return table
