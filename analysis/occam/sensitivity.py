"""Choices against the Bayes factor over all probes: α, and observed against predicted P(M1).

`probes` is a table of usable probes, with each one's `chose_m1`, `m1_as_m2` and `m2_as_m1`.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

from ...schema.base import Floats
from ..psychometric import SigmoidFits, fit_sigmoids
from ..statistics import linear_regression
from .preference import count_choices, recorded_rate

SESSION = ["participant", "session", "group", "task"]
MIN_PROBES = 20
"""A session with fewer gets no fit."""
BINS = 5


def by_session(probes: pd.DataFrame, column: str) -> pd.DataFrame:
    """A row of `column` for each session, padded with NaN."""
    place = probes.groupby(SESSION).cumcount()
    wide = probes.assign(place=place).pivot(index=SESSION, columns="place", values=column)
    return wide.astype(np.float64)


def confusion_rates(probes: pd.DataFrame) -> tuple[Floats, Floats]:
    rates = probes.groupby(SESSION)[["m1_as_m2", "m2_as_m1"]].first()
    return rates["m1_as_m2"].to_numpy(), rates["m2_as_m1"].to_numpy()


def fit_alphas(probes: pd.DataFrame) -> pd.DataFrame:
    """Each session's α, with its confusion rates in the likelihood and without."""
    x, choices = by_session(probes, "log_bayes_factor"), by_session(probes, "chose_m1")
    corrected = fit_sigmoids(x, choices, confusion=confusion_rates(probes))
    return x.index.to_frame(index=False).assign(
        probes=corrected.trials,
        **_alpha_columns(corrected, "alpha"),
        **_alpha_columns(fit_sigmoids(x, choices), "uncorrected"),
        fit=corrected.status,
    )


def predict(probes: pd.DataFrame, alphas: pd.DataFrame) -> pd.DataFrame:
    """The probes with `expected`: how often the session's α would have M1 recorded, or NaN."""
    alpha = probes.merge(alphas, on=SESSION, how="left")["alpha"].to_numpy(np.float64)
    evidence = probes["log_bayes_factor"].to_numpy()
    # With no evidence, every α predicts indifference: an infinite or an unknown one too.
    meant = expit(np.where(evidence == 0, 0.0, alpha) * evidence)
    expected = recorded_rate(meant, probes["m1_as_m2"], probes["m2_as_m1"])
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


def _alpha_columns(fits: SigmoidFits, name: str) -> dict[str, Floats]:
    return {name: fits.alpha, f"{name}_low": fits.alpha_low, f"{name}_high": fits.alpha_high}
