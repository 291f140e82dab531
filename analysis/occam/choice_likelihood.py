"""Each person's likelihood under the choice rule, with its gradient."""

import math
from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd
from numba import njit
from numba.extending import register_jitable

from ...schema.base import Floats
from ..hierarchy.model import LogLikelihood
from .choice_model import (
    CONDITION_PRIORS,
    PRIORS,
    STEEPEST,
    TASK_PRIORS,
    TASK_SHARES,
    TERMS,
    alpha_of,
)

register_jitable(alpha_of)
_compiled = njit(cache=True, error_model="numpy", fastmath={"contract", "reassoc", "arcp"})

_PARAMETERS = [*PRIORS, *TASK_PRIORS, *CONDITION_PRIORS]
_RUN = 64
"""The likelihoods of this many trials are multiplied, and share one logarithm."""


def choice_likelihood(probes: pd.DataFrame, free: Iterable[str]) -> LogLikelihood:
    """Of probes with `person` (from 0), `task`, `TERMS` and `chose_m1`, in `free` parameters."""
    shared = ["person", "task", *TERMS[1:]]
    ordered = probes.sort_values([*shared, "fit_difference"])
    blocks = ordered.groupby(shared).size().reset_index()
    return partial(
        _log_likelihood,
        places=np.array([_PARAMETERS.index(name) for name in free]),
        person=np.array(blocks["person"], dtype=np.int64),
        task_share=np.array(blocks["task"].map(TASK_SHARES), dtype=np.float64),
        terms=np.array(blocks[TERMS[1:]], dtype=np.float64, order="C"),
        edges=np.append(0, blocks[0].cumsum()),
        fit_difference=np.array(ordered["fit_difference"], dtype=np.float64),
        lean=2 * np.array(ordered["chose_m1"], dtype=np.float64) - 1,
    )


@_compiled
def _log_likelihood(
    parameters: Floats,
    places: np.ndarray,
    person: np.ndarray,
    task_share: Floats,
    terms: Floats,
    edges: np.ndarray,
    fit_difference: Floats,
    lean: Floats,
) -> tuple[Floats, Floats]:
    """`own` and `slopes` are in the order of `_PARAMETERS`."""
    sets, people, count = parameters.shape
    heights, gradients = np.zeros((sets, people)), np.zeros((sets, people, count))
    own, slopes, odds = np.zeros(9), np.empty(9), np.empty(len(lean))
    own[7:] = 1
    for each in range(sets):
        for block, share in enumerate(task_share):
            for axis in range(count):
                own[places[axis]] = parameters[each, person[block], axis]
            complexity, log_prior_odds, log_dots = terms[block, 0], terms[block, 1], terms[block, 2]
            alpha = alpha_of(own[0] + share * own[4])
            shift = own[1] * complexity + own[7] * log_prior_odds
            gain = math.exp((own[8] - 1) * log_dots) if log_dots else 1.0
            bias, heed = own[2] + share * own[5], 1 / (1 + math.exp(own[3] + share * own[6]))

            last, against, end = math.inf, 0.0, edges[block + 1]
            for trial in range(edges[block], end):
                if fit_difference[trial] != last:  # half of the probes share two values
                    last = fit_difference[trial]
                    against = math.exp(-alpha * (gain * last + shift) - bias)
                odds[trial] = against
            by_fit = by_bias = by_heed = 0.0
            for first in range(edges[block], end, _RUN):
                run = slice(first, min(first + _RUN, end))
                sums = _sum_run(odds[run], fit_difference[run], lean[run], heed)
                heights[each, person[block]] += sums[0]
                by_fit, by_bias, by_heed = by_fit + sums[1], by_bias + sums[2], by_heed + sums[3]

            by_gain, by_shift = heed * alpha * gain * by_fit, heed * alpha * by_bias
            slopes[0] = (1 - (alpha / STEEPEST) ** 4) * (by_gain + by_shift * shift)
            slopes[1], slopes[2] = by_shift * complexity, heed * by_bias
            slopes[3] = -heed * (1 - heed) * by_heed
            slopes[4], slopes[5] = share * slopes[0], share * slopes[2]
            slopes[6] = share * slopes[3]
            slopes[7], slopes[8] = by_shift * log_prior_odds, by_gain * log_dots
            for axis in range(count):
                gradients[each, person[block], axis] += slopes[places[axis]]
    return heights, gradients


@_compiled
def _sum_run(
    odds: Floats, fit_difference: Floats, lean: Floats, heed: float
) -> tuple[float, float, float, float]:
    """The log likelihood and the sums for its slopes, from the rule's `odds` against M1.

    A response's likelihood is ½ + lean · (P(M1) − ½), where a click leans by 1 or −1.
    """
    product, by_fit, by_bias, by_heed = 1.0, 0.0, 0.0, 0.0
    for trial in range(len(odds)):
        excess = 1 / (1 + odds[trial]) - 0.5
        likelihood = 0.5 + lean[trial] * heed * excess
        pull = lean[trial] / likelihood
        by_fit += pull * (0.25 - excess**2) * fit_difference[trial]
        by_bias += pull * (0.25 - excess**2)
        by_heed += pull * excess
        product *= 2 * likelihood
    return math.log(product) - len(odds) * math.log(2), by_fit, by_bias, by_heed
