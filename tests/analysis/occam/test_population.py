"""The population model, on people with bad habits. The full run is a benchmark."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from scipy.stats import chisquare

from benchmarks import people
from benchmarks.cohorts import CONTROL, MAIN, as_responses, experiment, judge, make_pool
from occamlab.analysis.hierarchy.posterior import Posterior
from occamlab.analysis.hierarchy.sampler import Sampler
from occamlab.analysis.occam.checks import predictive_check
from occamlab.analysis.occam.choice_likelihood import choice_likelihood
from occamlab.analysis.occam.choice_model import CONDITION_PRIORS, PRIORS, TASK_PRIORS, TERMS, p_m1
from occamlab.analysis.occam.estimates import estimate
from occamlab.analysis.occam.findings import analyze_experiments
from occamlab.analysis.occam.population import ENTRIES, fit_population
from occamlab.analysis.occam.verdicts import state_findings

CLICKING = MAIN.changed({"tasks": ["clicking"]})
SLIPS = people.Habits(slips=0.03)


def cohort(protocol, habits, size, **rule):
    made = [
        people.make_person(protocol, people.Population(**rule), habits, [size, n])
        for n in range(size)
    ]
    sessions = [s for n, person in enumerate(made) for s in as_responses(protocol, person, f"p{n}")]
    return experiment(protocol, sessions, excluded={"drawings": {s.participant for s in sessions}})


def analysed(*experiments):
    analysis = analyze_experiments(experiments)
    return analysis.results["population"], [f.answer for f in analysis.report.findings]


def test_the_compiled_likelihood_is_the_rules_and_has_its_gradient():
    rng, names = np.random.default_rng(0), [*PRIORS, *CONDITION_PRIORS, *TASK_PRIORS]
    probes = pd.DataFrame(
        {
            "person": rng.integers(2, size=3000),
            "task": rng.choice(["drawing", "clicking"], 3000),
            "fit_difference": rng.normal(0, 3, 3000).round(1),
            "complexity_difference": rng.choice([2.6, -3.0], 3000),
            "log_prior_odds": rng.choice([0, 1.1], 3000),
            "log_dots": rng.choice([-0.8, 0, 0.6], 3000),
            "chose_m1": rng.normal(0.5, 1, 3000).clip(0, 1),
        }
    )
    own = probes.query("person == 1")

    def plain(values):
        person, share = dict(zip(names, values, strict=True)), (own["task"] == "drawing") - 0.5
        p = p_m1(person, *own[TERMS].to_numpy().T, task_share=share)
        return np.log(p * own["chose_m1"] + (1 - p) * (1 - own["chose_m1"])).sum()

    parameters = rng.normal(0, 0.5, (1, 2, 9))
    heights, gradients = choice_likelihood(probes, names)(parameters)
    assert heights[0, 1] == pytest.approx(plain(parameters[0, 1]))
    assert gradients[0, 1] == pytest.approx(approx_fprime(parameters[0, 1], plain, 1e-6), abs=0.01)


def test_smooth_idle_drawers_with_no_razor_are_not_given_one():
    habits = people.Habits(length_factor=1.4, sampling=(0, 0), idle_probes=0.3, slips=0.05)
    population, answers = analysed(cohort(MAIN, habits, 8, weight=0, weight_sd=0, bias_sd=0))
    assert answers[0].startswith("No preference was found.")
    assert population["equal_error_p_simpler"].mean == pytest.approx(0.5, abs=0.04)
    assert population["task_difference"].side_of(0) == 0
    assert population["complexity_weight"] is population["bias"] is None
    assert "cannot tell a weight on complexity from a bias" in answers[1]


def test_the_control_tells_a_partial_razor_from_a_taste_for_smoothness():
    rule = {"weight": 0.49, "bias": 2.5}
    population, answers = analysed(
        cohort(CLICKING, SLIPS, 12, **rule), cohort(CONTROL, SLIPS, 10, **rule)
    )
    assert tuple(population) == ENTRIES
    assert answers[0].startswith("Yes.")
    for name, true in {"alpha": 1, "complexity_weight": 0.49, "bias": 2.5, "lapse": 0.06}.items():
        assert population[name].side_of(true) == 0
    assert population["complexity_weight"].high - population["complexity_weight"].low < 0.45
    assert population["task_difference"] is None


def test_a_taste_for_smoothness_alone_is_no_razor():
    rule = {"weight": 0, "bias": 2}
    _, answers = analysed(cohort(CLICKING, SLIPS, 8, **rule), cohort(CONTROL, SLIPS, 7, **rule))
    assert [answer.split(".")[0] for answer in answers[:3]] == [
        "No sign of it was found",
        "Yes",
        "No, they chose the more complex",
    ]


def test_a_real_difference_between_the_tasks_is_found():
    keen, blunt = (
        estimate(cohort(CLICKING, SLIPS, 10, alpha=alpha)).probes for alpha in (1.4, 0.7)
    )
    population = fit_population(keen.assign(task="drawing"), blunt)
    assert population.verdict("task_difference", 0) == 1
    assert population.estimate("task_difference").side_of(np.log(2)) == 0


@pytest.fixture(scope="module")
def clickers():
    found = estimate(cohort(CLICKING, SLIPS, 6))
    return found, fit_population(found.probes)


def test_five_people_get_an_estimate_and_no_verdict(clickers):
    five = fit_population(clickers[0].probes.query("participant != 'p0'"))
    assert five.estimate("equal_error_p_simpler").low > 0.5
    assert state_findings(clickers[:1], five)[0].answer.startswith("Too few people")
    assert state_findings(clickers[:1], clickers[1])[0].answer.startswith("Yes.")


def test_chains_that_have_not_converged_give_no_verdict_and_no_estimate(clickers):
    found, population = clickers
    variables = dict(population.posterior.variables)
    variables["alpha"] = variables["alpha"] + np.arange(4)[:, None]
    stuck = replace(population, posterior=Posterior(variables))
    assert {stuck.estimate(name) for name in ENTRIES} == {None}
    assert state_findings([found], stuck)[0].answer.startswith("No conclusion")


def test_the_predictive_check_notices_a_fall_over_the_levels(clickers):
    found, population = clickers
    assert predictive_check(population)["p"].min() > 0.01
    flipped = (found.probes["level"] == 4.5) & (found.probes["trial"] % 4 == 0)
    falling = found.probes.assign(chose_m1=found.probes["chose_m1"].mask(flipped, 0))
    check = predictive_check(fit_population(falling)).set_index("probes").loc["equal-error 4.5"]
    assert check["p"] < 0.01
    assert check["chosen"] < check["low"]


@pytest.mark.slow
def test_cohorts_with_every_habit_and_no_razor_are_judged_rightly():
    rule = people.Population(weight=0)
    pool = make_pool(MAIN, rule, people.TOGETHER, 60, seed=5)
    rows = judge([pool], people.centre(MAIN, rule, people.TOGETHER), 16, seed=5)
    assert pool.kept.mean() >= 0.95
    assert rows["converged"].mean() > 0.9
    assert rows[["prefers_simpler", "tasks_differ"]].sum().max() <= 3
    assert rows.filter(like="_covered").mean().mean() > 0.87
    assert abs(rows["error"].mean()) < 0.025


@pytest.mark.slow
@pytest.mark.parametrize("oddity", ["always M1", "never errs", "guesses"])
def test_one_odd_person_in_each_experiment_does_not_cost_the_verdict(oddity):
    def with_oddity(protocol, size):
        probes = estimate(cohort(protocol, SLIPS, size)).probes
        odd = {
            "always M1": 1.0,
            "never errs": 1.0 * (probes["log_bayes_factor"] > 0),
            "guesses": probes["trial"] % 2,
        }[oddity]
        return probes.assign(chose_m1=probes["chose_m1"].mask(probes["participant"] == "p0", odd))

    population = fit_population(with_oddity(CLICKING, 12), with_oddity(CONTROL, 10))
    assert population.verdict("complexity_weight", 0) == 1


@pytest.mark.slow
def test_simulation_based_calibration():
    """Cohorts drawn from the priors rank evenly among their posteriors' draws."""
    priors, ranks = PRIORS | TASK_PRIORS, []
    for seed in range(120):
        rng = np.random.default_rng([seed, 2])
        centre = {name: rng.normal(p.mean, p.sd) for name, p in priors.items()}
        spread = {name: abs(rng.normal(0, p.spread)) for name, p in priors.items()}
        own = {name: rng.normal(centre[name], spread[name], 4) for name in priors}
        who, drawn = np.arange(320) % 4, rng.random(320) < 0.5
        fit, difference = rng.normal(0, 3, 320), rng.choice([2.6, -3.0], 320)
        m1 = rng.random(320) < p_m1(
            {k: v[who] for k, v in own.items()}, fit, difference, task_share=drawn - 0.5
        )
        # A drawing's log odds are those of a noisy signal of the choice.
        chose_m1 = np.where(drawn, expit(rng.normal(np.where(m1, 4.5, -4.5), 3)), m1)
        probes = pd.DataFrame(
            {
                "person": who,
                "task": np.where(drawn, "drawing", "clicking"),
                "fit_difference": fit,
                "complexity_difference": difference,
                "log_prior_odds": 0.0,
                "log_dots": 0.0,
                "chose_m1": chose_m1,
            }
        )
        draws = Sampler(choice_likelihood(probes, priors), priors, people=4, rng=rng).draw(50)
        ranks.append(
            [
                (found[name][:, 9::10].ravel()[:19] < true[name]).sum()
                for found, true in ((draws.centre, centre), (draws.spread, spread))
                for name in priors
            ]
        )
    counts = np.array([np.bincount(column // 4, minlength=5) for column in np.transpose(ranks)])
    print(counts)
    assert chisquare(counts, axis=1).pvalue.min() > 0.01 / len(counts)
    assert chisquare(counts.sum(axis=0)).pvalue > 0.01
