import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy.special import logit
from scipy.stats import binom, binomtest, ks_2samp, norm

from benchmarks.stand_in import compare_verdicts
from occamlab.analysis.occam.choice_model import p_m1
from occamlab.analysis.occam.estimates import estimate
from occamlab.analysis.occam.study import read_experiment
from occamlab.analysis.sources import open_source
from occamlab.records.study import init_study
from occamlab.schema.errors import InputError, SettingsError
from occamlab.schema.protocols import preset
from occamlab.simulation.cohort import ground_truth_path, simulate
from occamlab.simulation.power import Power, estimate_power, tabulate_power
from occamlab.stimuli.curves import protocol_models
from occamlab.studies.occam.observers import OBSERVERS, OccamObserver
from occamlab.studies.occam.planning.population import People, read_pilot, simulate_hands
from occamlab.studies.occam.planning.power import VERDICT, PlannedOccam
from occamlab.studies.occam.planning.probes import simulate_probes
from occamlab.studies.occam.planning.reduction import Measures, Reduction

OCCAM, HUMAN = preset("occam"), OBSERVERS["bayesian-human"]
CLICKING = OCCAM.changed({"tasks": ["clicking"]})
CLICKS = {"clicking": [np.ones(1)]}


def plan(bias=0.0, hands=CLICKS, probes=45):
    """People who are all alike, and have no razor."""
    people = People.like(OccamObserver(complexity_weight=0, bias=bias))
    return PlannedOccam.of(OCCAM.changed({"tasks": [*hands]}), people, hands, [probes / 90])


def verdict(table):
    return table[table["test"] == VERDICT]


def pooled(table):
    return table[table["test"].str.contains("pooled")]


def exact_power(people, p_above):
    """With an odd number of probes there are no ties."""
    rejected = [k for k in range(people + 1) if binomtest(k, people).pvalue < 0.05]
    return binom.pmf(rejected, people, p_above).sum()


def test_power_of_the_sign_test_is_the_exact_binomial_value():
    sizes, studies = [6, 12, 20], 3000
    table = pooled(tabulate_power(plan(logit(0.57)), sizes, studies, jobs=1))
    for column, p_above in [("power", binom.sf(22, 45, 0.57)), ("false_positive_rate", 0.5)]:
        exact = np.array([exact_power(people, p_above) for people in sizes])
        errors = (table[column] - exact) / np.sqrt(exact * (1 - exact) / studies)
        assert errors.abs().max() < 3.3


def test_uncertain_drawings_cost_power_but_add_no_false_positives():
    def drawing(sure):
        table = tabulate_power(plan(0.15, {"drawing": [np.array(sure)]}), [20], 600, jobs=1)
        return table.iloc[:2]

    clear, doubtful = drawing([1.0]), drawing([0.5, 0.6, 0.9, 1.0])
    assert (doubtful["power_high"] < clear["power_low"]).all()
    assert (doubtful["false_positive_rate_low"] < 0.05).all()
    assert (drawing([])["power"] == 0).all(), "everyone ignores the cue"


def test_there_is_no_verdict_from_too_few_people_or_probes():
    assert list(verdict(tabulate_power(plan(3.0), [5, 6], 20, jobs=1))["power"]) == [0, 1]
    short = CLICKING.changed({"trials": {"general": 0, "equal_evidence": 0}})
    planned = PlannedOccam.of(short, People.like(HUMAN), CLICKS, [19 / 90, 20 / 90])
    assert list(verdict(tabulate_power(planned, [25], 20, jobs=1))["power"]) == [0, 1]


def test_only_the_conditions_with_even_odds_carry_a_verdict_that_has_no_weight():
    def precision(*odds):
        conditions = [{"name": f"c{n}", "prior_odds": value} for n, value in enumerate(odds)]
        protocol = CLICKING.changed({"conditions": conditions})
        return PlannedOccam.of(protocol, People.like(HUMAN), CLICKS, [1]).pool_precisions.mean()

    assert 0.4 < precision(1, 1.2) / precision(1, 1) < 0.7
    with pytest.raises(SettingsError, match="following base rates"):
        precision(1.1, 1.2)


def test_false_positives_stay_at_their_level_in_a_large_study():
    planned = PlannedOccam.of(CLICKING, People.like(HUMAN), CLICKS, [0.25])
    row = verdict(tabulate_power(planned, [5000], 150, jobs=1)).iloc[0]
    assert row["false_positive_rate_low"] < 0.05 < row["false_positive_rate_high"]


def test_the_reduced_posterior_is_that_of_importance_sampling_from_the_priors():
    rng, count = np.random.default_rng(0), 2_000_000
    measured, error = np.array([0.9, -0.4, 1.3, 0.2, 0.7, 1.8]), np.linspace(0.1, 0.6, 6)
    centre = 2.6 * rng.normal(0, 1.5, count) + rng.normal(0, 2, count)
    spread = np.hypot(2.6 * rng.normal(0, 0.7, count), rng.normal(0, 1, count))
    weights = norm.pdf(measured, centre[:, None], np.hypot(spread[:, None], error)).prod(axis=1)
    tail = Reduction(False, 2.6, 1.0, 2.6).tail(
        Measures(error**-2, measured / error**2), np.ones((1, 6))
    )
    assert tail.item() == pytest.approx(2 * np.average(centre < 0, weights=weights), rel=0.04)


@pytest.mark.slow
def test_the_stand_in_gives_the_verdicts_of_the_real_fit():
    cohorts, planned = compare_verdicts(24)
    assert 0.3 < planned < 0.7
    assert binomtest(int(cohorts["real"].sum()), len(cohorts), planned).pvalue > 0.01
    assert (cohorts["real"] == cohorts["stand_in"]).mean() >= 0.8
    assert (cohorts["real_tail"] - cohorts["stand_in_tail"]).abs().median() < 0.025


def test_people_are_those_that_the_observer_draws():
    rng = np.random.default_rng(0)
    one_by_one = [HUMAN.person(rng) for _ in range(2000)]
    values = [(np.log(p.alpha), p.complexity_weight, p.bias, logit(p.lapse)) for p in one_by_one]
    together = People.like(HUMAN).draw(2000, rng)
    for ours, theirs in zip([*together.values()][:4], np.transpose(values), strict=True):
        assert ks_2samp(ours, theirs).pvalue > 0.001


def test_simulated_readings_err_as_much_as_those_of_whole_sessions(tmp_path):
    protocol = OCCAM.changed({"tasks": ["drawing"]})
    files = simulate(init_study(tmp_path, protocol).folder, participants=4, observer=HUMAN)
    truth = pd.concat([pd.read_csv(ground_truth_path(file), sep="\t") for file in files])
    read = estimate(read_experiment(open_source(tmp_path))[0]).probes
    real_error = np.abs(read["chose_m1"] - (truth["intended"] == "M1").to_numpy()[read.index])

    rng = np.random.default_rng(0)
    always_m1 = People.like(OccamObserver(alpha=1e-9, bias=50)).draw(200, rng)
    probes = simulate_probes(protocol, always_m1, simulate_hands(protocol, HUMAN, {}), rng)
    assert real_error.mean() > 0.03
    assert 1 - probes["chose_m1"].mean() == pytest.approx(real_error.mean(), rel=0.2)


def test_the_size_needed_allows_for_dips_in_power():
    table = pooled(tabulate_power(plan(), [6, 8, 10, 12], 1, jobs=1))
    power = Power(preset("occam"), table.assign(power=[0.85, 0.75, 0.9, 0.95]), "", 1, 0)
    assert list(power.people_needed()["participants"]) == [10]
    assert power.people_needed(0.99)["participants"].isna().all()


def test_the_population_can_come_from_a_pilot(tmp_path):
    def power_after(observer):
        folder = init_study(tmp_path / observer, "occam-control").folder
        simulate(folder, participants=4, observer=observer)
        found = estimate_power(folder, participants=[8], lengths=[1], studies=100, pilot=folder)
        assert "hierarchical fit" in found.assumptions
        return found.table["power"].iloc[0]

    assert power_after("bayesian") > 0.95
    assert power_after("fit-only") < 0.6


def test_a_pilots_noise_is_not_variation_and_its_razor_carries_over_to_other_models(tmp_path):
    short = {"tasks": ["clicking"], "trials": {"equal_error": 30, "general": 60}}
    folder = init_study(tmp_path, OCCAM.changed(short)).folder
    simulate(folder, participants=12, observer=OccamObserver(complexity_weight=0.3))
    control, rng = preset("occam-control"), np.random.default_rng(0)
    people, difference = (
        read_pilot(folder, control)[0],
        protocol_models(control).complexity_difference,
    )
    chances = np.array([1 - p_m1(people.draw(50, rng), 0.0, difference) for _ in range(200)])
    true = 1 / (1 + np.exp(0.3 * difference))
    assert chances.mean() == pytest.approx(true, abs=0.05)
    assert chances.std(axis=1).mean() < np.sqrt(true * (1 - true) / 30), "one person's noise"


def test_occam_power_is_the_same_with_any_number_of_workers():
    planned = plan(0.2)
    alone, shared = (tabulate_power(planned, [6, 12], 40, jobs=jobs) for jobs in (1, 2))
    assert alone.equals(shared)


@pytest.fixture
def look_ahead(tmp_path):
    return init_study(tmp_path, preset("dimensions").changed({"rule": "look-ahead"})).folder


def test_a_strong_manipulation_is_found_and_an_absent_one_is_not(look_ahead):
    table = estimate_power(look_ahead, participants=[3, 12], lengths=[0.2, 1], studies=12).table
    interaction = table[table["test"] == "Interaction in final accuracy"]
    assert list(interaction["trials"]) == [288, 288, 1440, 1440]
    assert interaction["power"].iloc[0] < 0.5 < interaction["power"].iloc[-1]
    assert table["false_positive_rate"].mean() < 0.15


@pytest.mark.slow
def test_any_number_of_workers_and_a_dask_cluster_give_the_same_numbers(look_ahead):
    from distributed import Client, LocalCluster

    def table(jobs):
        return estimate_power(look_ahead, participants=[3, 5], studies=16, seed=4, jobs=jobs).table

    alone = table(1)
    assert table(2).equals(alone)
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client, parallel_config(backend="dask"):
        assert table(-1).equals(alone)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize(
    "options", [{"participants": [1]}, {"participants": [10**6]}, {"lengths": [0]}, {"studies": 0}]
)
def test_sizes_out_of_range_are_refused(look_ahead, options):
    with pytest.raises(SettingsError):
        estimate_power(look_ahead, **options)


def test_a_pilot_of_the_other_study_is_refused(short_study, tmp_path):
    games = {"baseline_games": 1, "games_per_condition": 1}
    other = init_study(tmp_path / "other", preset("dimensions").changed({"games": games})).folder
    simulate(other, participants=1)
    with pytest.raises(InputError, match="not an Occam study"):
        estimate_power(short_study(trials={"general": 20}).folder, pilot=other)
