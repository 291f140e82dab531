"""Whole Occam studies, reduced to what the verdict and the sign tests use.

Every study has new people, so no finite pool's own mean can pass for an effect. A pool, whose
probes go through the real likelihood, says only how well someone is measured, by their lean.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, cast

import numpy as np

from ....analysis.occam.choice_model import TASK_SHARES, p_m1
from ....analysis.occam.cohort import MIN_VERDICT, Cohort
from ....analysis.occam.preference import preference_test
from ....analysis.occam.sensitivity import MIN_PROBES
from ....schema.base import Floats
from ....schema.errors import SettingsError
from ....schema.occam import OccamProtocol
from ....schema.randomness import keyed_rng
from ....stimuli.feasibility import check_protocol
from .. import STUDY
from ..observers import OccamObserver
from .population import Hands, People, Rules, read_pilot, simulate_hands
from .probes import ideal_cohort, simulate_probes
from .reduction import Measures, Reduction

VERDICT = "Verdict of the hierarchical model"

_SPREAD = 0.5
"""The SD of log α, and of the weight on complexity, round an observer whose people are alike."""
_PROBES = ("equal_error", "equal_evidence", "general", "adaptive")
_POOL = 48
"""People with the effect. As many have none."""


@dataclass(frozen=True, eq=False)
class PlannedOccam:
    people: People
    null_people: People
    hands: Hands
    levels: int
    """Of fit error, for the sign tests. 0 where the design is not one that they suit."""
    fewest: int
    """The people that a verdict takes, which is more if groups are compared."""
    trial_counts: tuple[int, ...]
    reduction: Reduction
    pool_sizes: Floats
    """Of what is measured, rising. With signs, the pool's unevenness would pass for an effect."""
    pool_precisions: Floats
    """Shape (trial counts, pool). NaN for someone who is left out."""
    assumptions: str = ""

    @classmethod
    def of(
        cls, protocol: OccamProtocol, people: People, hands: Hands, lengths: Sequence[float]
    ) -> Self:
        design, rng = _answerable(protocol), keyed_rng("pool")
        told = design.cells[design.even | design.separable]
        reduction = Reduction.of(
            people, told["complexity_difference"].mean(), design.separable, rng
        )
        null = people.without("complexity_weight", *([] if design.separable else ["bias"]))
        drawn = [kind.draw(1, rng) for kind in (people, null) * _POOL]
        drawn.sort(key=lambda person: abs(reduction.measured(person).item()))
        pool = {name: np.hstack([person[name] for person in drawn]) for name in people.centre}

        paper = not design.separable and design.cells["prior_odds"].tolist() == [1]
        if paper and not protocol.trials.equal_error:
            raise SettingsError("The sign test needs equal-error probes. Set trials.equal_error.")
        mixes = _stretched(protocol, ["equal_error"] if paper else _PROBES, lengths)
        precisions = np.full((len(mixes), len(drawn)), np.nan)
        for row, mix in zip(precisions, mixes.values(), strict=True):
            if len(probes := simulate_probes(mix, pool, hands, rng)):
                cohort = Cohort(probes[probes["condition"].isin(told["condition"])])
                row[cohort.people["participant"]] = reduction.measures(cohort, rng).precision
        return cls(
            people=people,
            null_people=null,
            hands=hands,
            levels=len(protocol.trials.error_levels) * paper,
            fewest=MIN_VERDICT * (2 if design.separable and not design.within else 1),
            trial_counts=tuple(mixes),
            reduction=reduction,
            pool_sizes=np.abs(reduction.measured(pool)),
            pool_precisions=precisions,
        )

    @property
    def tests(self) -> list[str]:
        parts = ("all levels pooled", "one level") if self.levels else ()
        return [VERDICT, *(f"Sign test on {task}, {part}" for task in self.hands for part in parts)]

    def p_values(self, sizes: Sequence[int], seed: int, *, null: bool) -> Floats:
        rng = keyed_rng(seed, "null" if null else "effect")
        rules = (self.null_people if null else self.people).draw(sizes[-1], rng)
        enrolled = np.arange(sizes[-1]) < np.array(sizes)[:, None]
        p_values = [self._verdict(rules, enrolled, rng)]
        for task in self.hands if self.levels else ():
            p_values += self._sign_tests(task, rules, enrolled, rng)
        return np.array(p_values)

    def _verdict(self, rules: Rules, enrolled: np.ndarray, rng: np.random.Generator) -> Floats:
        true = self.reduction.measured(rules)
        nearest = np.searchsorted((self.pool_sizes[1:] + self.pool_sizes[:-1]) / 2, np.abs(true))
        precision = self.pool_precisions[:, nearest]
        kept = (~np.isnan(precision)[:, None] & enrolled).sum(axis=-1)
        precision = np.fmax(precision, 0)
        measures = Measures(precision, rng.normal(precision * true, np.sqrt(precision)))
        return np.where(kept >= self.fewest, self.reduction.tail(measures, enrolled), 1.0)

    def _sign_tests(
        self, task: str, rules: Rules, enrolled: np.ndarray, rng: np.random.Generator
    ) -> list[Floats]:
        """The probes are alike, so choices are binomial, and summed readings nearly normal."""
        chance = p_m1(
            rules, 0.0, self.reduction.complexity_difference, task_share=TASK_SHARES[task]
        )
        # A reading lies sure − ½ from a half: towards the model meant, with the chance `sure`.
        clarities = [np.mean((2 * s - 1) ** 2) if len(s) else np.nan for s in self.hands[task]]
        clarity = rng.choice(np.array(clarities), len(chance))
        kept, clarity = enrolled & ~np.isnan(clarity), np.nan_to_num(clarity)

        counts, p_values = np.array(self.trial_counts)[:, None, None], []
        for probes in (counts, -(-counts // self.levels)):
            excess = clarity * (rng.binomial(probes, chance) - probes / 2)
            chose_m1 = rng.normal(
                probes / 2 + excess, np.sqrt(probes * clarity * (1 - clarity)) / 2
            )
            p_values.append(preference_test(chose_m1.round(1), probes * kept).p_value)
        return p_values


def plan_occam(
    protocol: OccamProtocol, lengths: Sequence[float], observer: str | None, pilot: Path | None
) -> PlannedOccam:
    check_protocol(protocol)
    _answerable(protocol)  # before the hands are simulated, which is slow
    typical = cast(OccamObserver, STUDY.observer(protocol, observer or "bayesian-human"))
    if not typical.habits.varied:
        varied = replace(typical.habits, log_alpha_sd=_SPREAD, weight_sd=_SPREAD)
        typical = replace(typical, habits=varied)

    if pilot is None:
        people, known, who = People.like(typical), {}, _describe(typical)
    else:
        people, known, found = read_pilot(pilot, protocol)
        who = (
            "Each study's population is one draw from the hierarchical fit to the pilot's"
            f" {found.probes['participant'].nunique()} {found.experiment.kind} people, so power is"
            " averaged over what the pilot leaves uncertain."
        )
    hands = simulate_hands(protocol, typical, known)
    if "drawing" in hands:
        who += (
            f" Drawings are as uncertain as those of {len(hands['drawing'])}"
            f" {'sessions of the pilot' if 'drawing' in known else 'simulated hands'}, as `analyze`"
            " reads them, and their misreadings are taken to favour neither model."
        )
    plan = PlannedOccam.of(protocol, people, hands, lengths)
    trials = (
        "equal-error probes; its other probes stay as they are. The sign tests are two-sided"
        if plan.levels
        else "probes of every kind"
    )
    claim, own, null = (
        ("weight on complexity omits 0", "weight is", "")
        if plan.reduction.of_weight
        else ("equal-error P(simpler) omits a half", "log odds at equal errors are", " and no bias")
    )
    return replace(
        plan,
        assumptions=f"{who} Trials are a session's {trials}. The verdict is that the 95% interval"
        f" of the population's {claim}, on either side, and it needs {plan.fewest} people. It is"
        f" approximated, with no sampler: each person's {own} measured with normal error, of the"
        " size that the analysis's likelihood gives, and normal across people, under the analysis's"
        f" priors. With no effect, the population's centre has no weight on complexity{null}, and"
        " all else is the same.",
    )


def _answerable(protocol: OccamProtocol) -> Cohort:
    if protocol.trials.probes < MIN_PROBES:
        raise SettingsError(f"A verdict needs {MIN_PROBES} probes a session. Add some.")
    design = ideal_cohort(protocol, 1)
    if not (design.separable or design.even.any()):
        raise SettingsError(
            "No number of people would let this design tell a razor from following base rates."
            " `occamlab preview` says what it lacks."
        )
    return design


def _stretched(
    protocol: OccamProtocol, kinds: Sequence[str], lengths: Sequence[float]
) -> dict[int, OccamProtocol]:
    """With each length's multiple of these kinds of probe, by how many of them it then has."""
    mixes = {}
    for length in sorted(lengths):
        counts = {k: max(int(n > 0), round(length * n)) for k, n in protocol.trials if k in kinds}
        trials = protocol.trials.model_copy(update=counts)
        mixes[sum(counts.values())] = protocol.model_copy(update={"trials": trials})
    return mixes


def _describe(typical: OccamObserver) -> str:
    habits = typical.habits
    return (
        f"Across people, α is log-normal with median {typical.alpha:g} and log SD"
        f" {habits.log_alpha_sd:g}. The weight on complexity is normal with mean"
        f" {typical.complexity_weight:g} and SD {habits.weight_sd:g}, and the bias to M1 with mean"
        f" {typical.bias:g} and SD {habits.bias_sd:g}. The median lapse is {typical.lapse:.2g}."
        " These values are assumed."
    )
