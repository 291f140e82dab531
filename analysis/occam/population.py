"""One model of everyone's choices, over people, tasks and experiments. The verdicts rest on it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ...schema.randomness import keyed_rng
from ..hierarchy.posterior import Interval, Posterior, sample_posterior
from ..hierarchy.sampler import Draws, Sampler
from .choice_likelihood import choice_likelihood
from .choice_model import p_m1
from .cohort import MIN_ESTIMATE, MIN_VERDICT, Cohort

ENTRIES = (
    "alpha",
    "complexity_weight",
    "bias",
    "lapse",
    "equal_error_p_simpler",
    "task_difference",
    "prior_weight",
    "dots_exponent",
)
"""Those of `population` in results.json."""


@dataclass(frozen=True)
class Population:
    """A cohort, fitted."""

    cohort: Cohort
    draws: Draws
    """Of the rule's own parameters. Those that the design cannot tell apart mean nothing alone."""
    posterior: Posterior

    def estimate(self, name: str) -> Interval | None:
        """The population's centre, or None if the data cannot give it or the chains disagree."""
        draws = self.posterior.variables.get(name)
        return Interval.of(draws) if draws is not None and self.posterior.converged else None

    def verdict(self, name: str, null: float) -> int | None:
        """The side of `null` on which the interval lies, 0 for neither, or None for no verdict."""
        estimate = self.estimate(name)
        enough = self.cohort.support.get(name, 0) >= MIN_VERDICT
        return estimate.side_of(null) if estimate and enough else None

    @cached_property
    def people(self) -> pd.DataFrame:
        """Each person's estimates with 95% intervals, and the `account` that they admit."""
        table = self.cohort.people.drop(columns="tasks")
        for name in ("p_simpler", "weight", "alpha", "lapse"):
            if (draws := self.posterior.variables.get(f"person_{name}")) is not None:
                table[name] = draws.mean(axis=(0, 1))
                limits = np.quantile(draws, [0.025, 0.975], axis=(0, 1))
                table[f"{name}_low"], table[f"{name}_high"] = limits
        bayesian, fit_only = map(self._admits_weight, (1, 0))
        cases = [bayesian & fit_only, bayesian, fit_only]
        table["account"] = np.select(cases, ["undecided", "Bayesian", "fit only"], "weight or bias")
        return table

    def _admits_weight(self, weight: float) -> np.ndarray:
        """Whether each person's interval holds it or, with one ΔC, is indifferent where it is."""
        cohort, people = self.cohort, self.draws.people
        above = people["complexity_weight"] > weight
        if not cohort.within:
            difference, odds = (
                cohort.over_own_cells(cohort.cells[term].to_numpy())
                for term in ("complexity_difference", "log_prior_odds")
            )
            above = p_m1(people, -weight * difference - odds, difference, odds) > 0.5
        return np.abs(above.mean(axis=(0, 1)) - 0.5) < 0.475


@threadpool_limits.wrap(1)
def fit_population(*probes: pd.DataFrame, seed: int = 0) -> Population | None:
    """Fit the `Estimates.probes` of any number of experiments. None if there are none."""
    if not (tables := [table for table in probes if len(table)]):
        return None
    cohort = Cohort(pd.concat(tables, ignore_index=True))
    sampler = Sampler(
        choice_likelihood(cohort.numbered, cohort.priors),
        cohort.priors,
        people=len(cohort.people),
        rng=keyed_rng(seed, "population"),
    )
    persist = max(cohort.support.values(), default=0) >= MIN_ESTIMATE
    return Population(cohort, *sample_posterior(sampler, cohort.derive, persist=persist))
