from dataclasses import replace

import numpy as np
import pytest
from joblib import parallel_config
from scipy.special import logit
from scipy.stats import binom, binomtest

from occamlab.records.study import init_study
from occamlab.schema.errors import InputError, SettingsError
from occamlab.schema.protocols import preset
from occamlab.simulation.cohort import simulate
from occamlab.simulation.occam.power import Hands, PlannedOccam
from occamlab.simulation.power import Power, estimate_power, tabulate_power

CLICKERS = PlannedOccam(
    tasks=("clicking",),
    levels=3,
    cued_trials=175,
    trial_counts=(45,),
    log_odds=np.array([logit(0.57)]),
    hands=Hands.flawless(),
)


def pooled(table):
    return table[table["test"].str.contains("pooled")]


def exact_power(people, p_above):
    """With an odd number of probes there are no ties."""
    rejected = [k for k in range(people + 1) if binomtest(k, people).pvalue < 0.05]
    return binom.pmf(rejected, people, p_above).sum()


def test_power_of_the_sign_test_is_the_exact_binomial_value():
    sizes, studies = [6, 12, 20], 3000
    table = pooled(tabulate_power(CLICKERS, sizes, studies, jobs=1))
    for column, p_above in [("power", binom.sf(22, 45, 0.57)), ("false_positive_rate", 0.5)]:
        exact = np.array([exact_power(people, p_above) for people in sizes])
        errors = (table[column] - exact) / np.sqrt(exact * (1 - exact) / studies)
        assert errors.abs().max() < 3.3


def test_misreading_costs_power_but_adds_no_false_positives():
    def drawing(cued, probes):
        hands = Hands(np.array([cued]), np.array([probes]))
        plan = replace(CLICKERS, tasks=("drawing",), hands=hands, log_odds=np.array([0.25]))
        return pooled(tabulate_power(plan, [20], 600, jobs=1)).iloc[0]

    clean, lopsided = drawing([0, 0], [0, 0]), drawing([0, 0.03], [0.1, 0.2])
    assert lopsided["power_high"] < clean["power_low"]
    assert lopsided["false_positive_rate_low"] < 0.05
    assert drawing([0.3, 0.3], [0.3, 0.3])["power"] == 0, "everyone fails the cued trials"


def test_the_size_needed_allows_for_dips_in_power():
    table = pooled(tabulate_power(CLICKERS, [6, 8, 10, 12], 1, jobs=1))
    power = Power(preset("occam"), table.assign(power=[0.85, 0.75, 0.9, 0.95]), "", 1, 0)
    assert list(power.people_needed()["participants"]) == [10]
    assert power.people_needed(0.99)["participants"].isna().all()


def test_the_population_can_come_from_a_pilot(tmp_path):
    def power_after(observer):
        folder = init_study(tmp_path / observer, "occam-control").folder
        simulate(folder, participants=4, observer=observer)
        found = estimate_power(folder, participants=[8], lengths=[1], studies=100, pilot=folder)
        assert "fits of α" in found.assumptions
        return found.table["power"].iloc[0]

    assert power_after("bayesian") > 0.95
    assert power_after("fit-only") < 0.6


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
        estimate_power(short_study().folder, pilot=other)
