"""A learner fitted to everyone at once: each person's parameters come from a population.

On the logit of a parameter's place between its bounds, people are normal round a centre.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from ...learners.learner import Learner, Parameter
from ...learners.likelihood import cohort_likelihood
from ...schema.base import Floats
from ...schema.choices import Choices
from ...schema.cores import in_forks
from ...schema.errors import InputError
from ...schema.progress import Track
from ...schema.randomness import keyed_rng
from ..hierarchy.model import Costly, Prior
from ..hierarchy.posterior import Interval, Posterior, sample_posterior
from ..hierarchy.sampler import Draws, Sampler

LEAST_PEOPLE = 3
CENTRE_SD, SPREAD_SCALE = 1.5, 1.0
"""Of the centre's normal prior, round the learner's typical value, and the spread's half-normal."""


@dataclass(frozen=True, eq=False)
class Population:
    learner: Learner
    participants: list[str]
    posterior: Posterior
    """For each parameter: everyone's, the population's `_median`, and its `_spread` in logits."""

    def summary(self) -> pd.DataFrame:
        """A row a parameter: the population's median and spread, with 95% intervals.

        R-hat and the effective sample size are the worst of those two and of every person's.
        """
        checks, rows = self.posterior.diagnostics.set_index("variable"), []
        for name in (parameter.name for parameter in self.learner.parameters):
            own = checks.loc[[name, f"{name}_median", f"{name}_spread"]]
            rows.append(
                {"model": self.learner.name, "parameter": name}
                | _columns("median", self.posterior.variables[f"{name}_median"])
                | _columns("spread", self.posterior.variables[f"{name}_spread"])
                | {"r_hat": own["r_hat"].max(), "bulk_ess": own["bulk_ess"].min()}
                | {"converged": self.posterior.converged}
            )
        return pd.DataFrame(rows)

    def people(self) -> pd.DataFrame:
        """A row a person: each parameter's posterior mean, with its `_low` and `_high`."""
        rows = []
        for index, participant in enumerate(self.participants):
            row: dict[str, object] = {"participant": participant, "model": self.learner.name}
            for name in (parameter.name for parameter in self.learner.parameters):
                row |= _columns(name, self.posterior.variables[name][..., index])
            rows.append(row)
        return pd.DataFrame(rows)


def fit_each_population(
    learners: Sequence[Learner], people: Mapping[str, Choices], seed: int, track: Track
) -> list[Population]:
    """A core each."""

    def sample(learner: Learner) -> Posterior:
        return fit_population(learner, people, seed=seed).posterior

    with in_forks(sample, learners) as posteriors:
        fitted = zip(track(learners, "Fitting populations"), posteriors, strict=True)
        return [Population(learner, list(people), posterior) for learner, posterior in fitted]


def fit_population(learner: Learner, people: Mapping[str, Choices], *, seed: int = 0) -> Population:
    """Sample until the chains converge, or have had three tries."""
    if len(people) < LEAST_PEOPLE:
        raise InputError(
            f"A population needs at least {LEAST_PEOPLE} people with choices, and there"
            f" {'is' if len(people) == 1 else 'are'} {len(people)}. Fit each person alone."
        )

    def derive(draws: Draws) -> dict[str, Floats]:
        variables = {}
        for parameter in learner.parameters:
            name = parameter.name
            variables[f"{name}_median"] = _bounded(parameter, draws.centre[name])
            variables[f"{name}_spread"] = draws.spread[name]
            variables[name] = _bounded(parameter, draws.people[name])
        return variables

    _, posterior = sample_posterior(start_sampler(learner, people, seed), derive)
    return Population(learner, list(people), posterior)


def start_sampler(learner: Learner, people: Mapping[str, Choices], seed: int) -> Sampler:
    (low, high), likelihood = learner.bounds, cohort_likelihood(learner, list(people.values()))
    return Sampler(
        Costly(lambda points: likelihood(low + (high - low) * expit(points))),
        priors(learner),
        people=len(people),
        rng=keyed_rng(seed, "population", learner.name),
    )


def priors(learner: Learner) -> dict[str, Prior]:
    low, high = learner.bounds
    centres = logit((learner.vector() - low) / (high - low))
    return {
        parameter.name: Prior(mean=centre, sd=CENTRE_SD, spread=SPREAD_SCALE)
        for parameter, centre in zip(learner.parameters, centres, strict=True)
    }


def _bounded(parameter: Parameter, logits: Floats) -> Floats:
    return parameter.low + (parameter.high - parameter.low) * expit(logits)


def _columns(name: str, draws: Floats) -> dict[str, float]:
    interval = Interval.of(np.asarray(draws))
    return {name: interval.mean, f"{name}_low": interval.low, f"{name}_high": interval.high}
