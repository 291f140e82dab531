"""A quick stand-in for the verdict of `fit_population`, for when thousands are needed.

The verdict is on the sign of one number. That is the weight on complexity if the design tells it,
and otherwise the lean: the log odds of M1 at equal errors, before lapses. Each person's likelihood
is reduced to a Gaussian in their own number, which is taken to be normal across people. That
model's posterior needs only a grid of spreads.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import i0e, ndtr, softmax

from ....analysis.hierarchy.approximation import find_quadratics
from ....analysis.hierarchy.model import Prior
from ....analysis.hierarchy.whitening import integrate
from ....analysis.occam.choice_likelihood import choice_likelihood
from ....analysis.occam.choice_model import PRIORS
from ....analysis.occam.cohort import Cohort
from ....schema.base import Floats
from .population import People, Rules

_SPREADS = np.geomspace(0.01, 5, 160)
"""In units of their prior's scale. Steps of 4% are fine enough for 5,000 people."""


class Measures(NamedTuple):
    """Each person's log likelihood of a value x is slope · x − precision · x² / 2."""

    precision: Floats
    slope: Floats


def lean(rules: Rules, complexity_difference: float) -> Floats:
    pull = rules["complexity_weight"] * complexity_difference
    return np.exp(rules["log_alpha"]) * pull + rules["bias"]


@dataclass(frozen=True)
class Reduction:
    """The hierarchical model, as it bears on the verdict."""

    of_weight: bool
    """Whether the verdict is on the weight, and not on the lean."""
    complexity_difference: float
    """The mean of the conditions that the verdict rests on."""
    lean_sd: float
    """Across people."""
    weight_factor: float
    """The lean that a unit of weight on complexity gives: the population's α times ΔC."""

    @classmethod
    def of(
        cls, people: People, difference: float, of_weight: bool, rng: np.random.Generator
    ) -> Self:
        return cls(
            of_weight=of_weight,
            complexity_difference=difference,
            lean_sd=float(np.std([lean(people.draw(1, rng), difference) for _ in range(1000)])),
            weight_factor=np.exp(np.median(people.centre["log_alpha"])) * difference,
        )

    def measured(self, rules: Rules) -> Floats:
        """Each person's true value."""
        return (
            rules["complexity_weight"]
            if self.of_weight
            else lean(rules, self.complexity_difference)
        )

    @property
    def lean_prior(self) -> Prior:
        weight, bias = PRIORS["complexity_weight"], PRIORS["bias"]
        return Prior(
            sd=np.hypot(self.weight_factor * weight.sd, bias.sd),
            spread=np.hypot(self.weight_factor * weight.spread, bias.spread),
        )

    def measures(self, cohort: Cohort, rng: np.random.Generator) -> Measures:
        """Of `cohort.people`, with their other parameters integrated out."""
        # With ΔC taken from its mean, the bias is the whole lean.
        difference = cohort.numbered["complexity_difference"] - self.complexity_difference
        priors, people = cohort.priors | {"bias": self.lean_prior}, len(cohort.people)
        centred = cohort.numbered.assign(complexity_difference=difference * self.of_weight)
        likelihood = choice_likelihood(centred, priors)
        mean, sd, spread = np.array([(p.mean, p.sd, p.spread) for p in priors.values()]).T

        def standardised(points: Floats) -> tuple[Floats, Floats]:
            heights, gradients = likelihood(mean + sd * points)
            return heights, gradients * sd

        names, widths = list(priors), np.hypot(1, spread / sd)
        widths[names.index("bias")] = self.lean_sd / self.lean_prior.sd
        widths[axis := names.index("complexity_weight" if self.of_weight else "bias")] = 0
        quadratics = find_quadratics(standardised, people, spread / sd, rng)
        row = integrate(quadratics, widths[:, None].repeat(people, axis=1)).marginal[axis]
        return Measures(row[axis] / sd[axis] ** 2, -row[-1] / sd[axis])

    def tail(self, measures: Measures, enrolled: np.ndarray) -> Floats:
        """Twice the posterior's lesser mass on one side of 0: under 0.05 if its interval omits 0.

        `measures` are (..., people), `enrolled` (studies, people) and the result (..., studies).
        """
        prior = PRIORS["complexity_weight"] if self.of_weight else self.lean_prior
        members = enrolled.astype(np.float64)
        spreads = prior.spread * _SPREADS
        precision, slope = (part[..., None] for part in measures)
        share = 1 / (1 + precision * spreads**2)
        total, pull = members @ (precision * share) + prior.sd**-2, members @ (slope * share)
        fit = members @ (np.log(share) + share * (slope * spreads) ** 2)
        log_evidence = (fit + pull**2 / total - np.log(total)) / 2
        weights = softmax(log_evidence + self._log_prior(spreads), axis=-1)
        above = np.vecdot(weights, ndtr(pull / np.sqrt(total)))
        return 2 * np.minimum(above, 1 - above)

    def _log_prior(self, spreads: Floats) -> Floats:
        """Of the log spread. The lean's, a hypotenuse of half-normals, has Hoyt's distribution."""
        if self.of_weight:
            return np.log(spreads) - (spreads / PRIORS["complexity_weight"].spread) ** 2 / 2
        by_weight = max(abs(self.weight_factor) * PRIORS["complexity_weight"].spread, 1e-6)
        narrow, wide = (spreads / scale for scale in sorted([by_weight, PRIORS["bias"].spread]))
        return np.log(spreads**2 * i0e((narrow**2 - wide**2) / 4)) - wide**2 / 2
