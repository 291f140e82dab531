"""The choice rule and its priors.

    P(M1) = lapse/2 + (1 − lapse) · sigmoid(α · evidence + bias)
    evidence = fit difference · (dots / usual dots)^(exponent − 1) + weight · ΔC
               + prior weight · log prior odds

Both differences are M2's less M1's, so a Bayesian has bias 0 and all else 1. Where people both
draw and click, log α, the bias and the lapse's log odds may differ between the tasks: drawing gets
half of each difference added, and clicking half taken away.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from ...schema.base import Floats
from ..hierarchy.model import Prior

PRIORS = {
    "log_alpha": Prior(sd=1.0, spread=0.5),
    "complexity_weight": Prior(sd=1.5, spread=0.7),
    "bias": Prior(sd=2.0, spread=1.0),
    "lapse_log_odds": Prior(mean=-3.0, sd=1.5, spread=1.0),
}
"""Symmetric about no razor and no bias, and wide beside what a cohort of six can tell."""
SHIFT = Prior(sd=4.0, spread=2.0)
"""Of weight · ΔC, where that stands for the bias too."""
TASK_PRIORS = {
    "task_log_alpha": Prior(sd=1.0, spread=0.3),
    "task_bias": Prior(sd=1.0, spread=0.5),
    "task_lapse_log_odds": Prior(sd=1.0, spread=0.5),
}
CONDITION_PRIORS = {
    "prior_weight": Prior(mean=1.0, sd=1.0, spread=0.5),
    "dots_exponent": Prior(mean=1.0, sd=0.5, spread=0.2),
}
"""Each is a Bayesian's unless the design varies what it acts on."""
IDEAL = {
    "log_alpha": np.array(0.0),
    "complexity_weight": np.array(1.0),
    "bias": np.array(0.0),
    "lapse_log_odds": np.array(-np.inf),
}
TERMS = ["fit_difference", "complexity_difference", "log_prior_odds", "log_dots"]
"""What the rule takes from a probe. The last is the log of its dots over the usual number."""
TASK_SHARES = {"drawing": 0.5, "clicking": -0.5}


STEEPEST = 10.0
"""α levels off here. No session tells it from a step, on whose cliffs a sampler would stall."""


def alpha_of(log_alpha: Any) -> Any:
    """exp(log_alpha), to within 1% up to 4, and never above `STEEPEST`."""
    return 1 / np.sqrt(np.sqrt(np.exp(-4 * log_alpha) + STEEPEST**-4))


def usual_dots(counts: ArrayLike) -> float:
    """The median of the numbers of dots that a design has. α and the weights hold at this one."""
    return float(np.median(np.unique(counts)))


def p_m1(
    person: Mapping[str, Floats],
    fit_difference: Floats | float,
    complexity_difference: Floats | float,
    log_prior_odds: Floats | float = 0.0,
    log_dots: Floats | float = 0.0,
    *,
    task_share: Floats | float = 0.0,
) -> Floats:
    """The rule, for parameters named as in the priors. By default it lies between the tasks."""

    def in_task(name: str) -> Floats:
        return person[name] + task_share * person.get(f"task_{name}", 0.0)

    evidence = (
        fit_difference * np.exp((person.get("dots_exponent", 1.0) - 1) * log_dots)
        + person["complexity_weight"] * complexity_difference
        + person.get("prior_weight", 1.0) * log_prior_odds
    )
    lapse = expit(in_task("lapse_log_odds"))
    return lapse / 2 + (1 - lapse) * expit(
        alpha_of(in_task("log_alpha")) * evidence + in_task("bias")
    )
