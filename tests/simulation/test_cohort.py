import pandas as pd
import pytest

from occamlab.analysis.run import analyze
from occamlab.records.reading import read_session
from occamlab.records.study import init_study
from occamlab.schema.errors import SettingsError
from occamlab.simulation.cohort import ground_truth_path, simulate
from occamlab.simulation.mock_session import run_mock_session


def contents(paths):
    return [[record.model_dump() for record in read_session(path).records] for path in paths]


def test_a_seed_fixes_the_cohort(short_study):
    first, again, other = (
        contents(simulate(short_study(folder).folder, participants=2, seed=seed))
        for folder, seed in [("a", 1), ("b", 1), ("c", 2)]
    )
    assert first == again != other


def test_simulating_again_adds_people_and_overwrites_nobody(short_study):
    study = short_study()
    first = simulate(study.folder, participants=1)
    before = contents(first)
    simulate(study.folder, participants=3, observer="Fit-Only")
    members = study.roster().members()
    assert [m.participant for m in members] == ["sim001", "sim002", "sim003", "sim004"]
    assert [m.group for m in members] == 2 * ["drawing-first", "clicking-first"]
    assert contents(first) == before


def test_an_unknown_observer_lists_the_known_ones(short_study):
    with pytest.raises(SettingsError, match="bayesian, fit-only, smoothness"):
        simulate(short_study().folder, participants=1, observer="frequentist")


@pytest.mark.slow
def test_analysis_recovers_the_intentions_of_a_full_session_on_the_mock_rig(tmp_path):
    study = init_study(tmp_path / "study", "occam")
    summary = run_mock_session(study.folder, "007")
    assert (summary.header.task, summary.trials, summary.complete) == ("drawing", 600, True)
    intended = pd.read_table(ground_truth_path(summary.path))["intended"]
    ground_truth_path(summary.path).unlink()

    analyze(study.folder, out=tmp_path / "report")
    trials = pd.read_table(tmp_path / "report" / "trials.tsv", dtype={"participant": str})
    assert set(trials["participant"]) == {"007"}
    right = (trials["choice"] == intended).groupby([trials["kind"] == "standard", intended]).mean()
    print(right)
    assert len(right) == 4
    assert right.min() >= 0.95
