import pandas as pd
import pytest

from occamlab.cli.fit_learners import learners
from occamlab.records.reading import read_session
from occamlab.records.study import init_study
from occamlab.schema.dimensions import BaselineFits
from occamlab.schema.errors import InputError, SettingsError
from occamlab.simulation.cohort import simulate


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    study = init_study(tmp_path_factory.mktemp("study"), "dimensions")
    simulate(study.folder, participants=1)
    return study


def test_fits_to_the_baseline_are_those_made_in_the_break(study, tmp_path, capsys):
    learners(study.folder, tmp_path / "fits.tsv", trials="1-360")
    table = pd.read_table(tmp_path / "fits.tsv")
    assert list(table)[:6] == [
        *("participant", "model", "learning_rate", "decay", "beta", "log_likelihood")
    ]
    records = read_session(study.roster().session_files()[0]).records
    (fits,) = (record.step.fits for record in records if isinstance(record.step, BaselineFits))
    for fit, (_, row) in zip(fits, table.iterrows(), strict=True):
        assert row["model"] == fit.learner
        assert row[list(fit.parameters)].to_dict() == pytest.approx(fit.parameters, rel=1e-3)
    assert "simulated data of 1 person" in capsys.readouterr().out


def test_one_trial_gives_no_values_and_no_means(study, tmp_path, capsys):
    learners(study.folder, tmp_path / "fits.tsv", trials="1-1")
    table = pd.read_table(tmp_path / "fits.tsv")
    assert set(table["status"]) == {"undetermined"}
    assert table[["learning_rate", "decay", "beta"]].isna().all(axis=None)
    printed = capsys.readouterr().out
    assert "rl, undetermined: sim001" in printed
    assert "0.122" not in printed


def test_a_comparison_writes_its_selection_beside_the_fits(study, tmp_path):
    learners(study.folder, tmp_path / "fits.tsv", learner=["bayes", "RL"], compare=True)
    fits = pd.read_table(tmp_path / "fits.tsv")
    assert (fits["held_out_log_likelihood"] < fits["log_likelihood"]).all()
    assert pd.read_table(tmp_path / "fits-selection.tsv")["best_in"].tolist() == [0, 1]


@pytest.mark.slow
def test_a_population_draws_together_the_fits_to_few_trials(tmp_path):
    simulate((study := init_study(tmp_path / "study", "dimensions")).folder, participants=6)
    learners(study.folder, tmp_path / "fits.tsv", trials="1-120", learner=["rl"], hierarchical=True)
    learners(study.folder, tmp_path / "alone.tsv", trials="1-120", learner=["rl"])
    fits, alone = (pd.read_table(tmp_path / name) for name in ("fits.tsv", "alone.tsv"))
    assert set(fits["status"]) == {"ok"}
    assert fits["beta"].between(fits["beta_low"], fits["beta_high"]).all()
    assert fits["beta"].std() < alone["beta"].std()
    population = pd.read_table(tmp_path / "fits-population.tsv", index_col="parameter")
    assert population.at["decay", "median_low"] < 0.466 < population.at["decay", "median_high"]


def test_a_tight_prior_pulls_beta_to_it(study, tmp_path):
    learners(study.folder, tmp_path / "fits.tsv", beta_prior="1e6, 2e-6", learner=["bayes"])
    assert pd.read_table(tmp_path / "fits.tsv")["beta"].tolist() == pytest.approx([2], abs=0.01)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"trials": "500"}, "--trials cannot be '500'"),
        ({"trials": "9-3"}, "no range"),
        ({"trials": "0-3"}, "no range"),
        ({"trials": "2000-3000"}, "no choice to fit in trials 2000-3000"),
        ({"beta_prior": "2;3"}, "--beta-prior cannot be"),
        ({"beta_prior": "2,0"}, "above 0"),
        ({"compare": True, "hierarchical": True}, "only one of"),
        ({"compare": True, "learner": ["rl"]}, "at least two learners"),
        ({"compare": True, "learner": ["rl", "bayes"], "trials": "1-40"}, "Nobody has enough"),
        ({"hierarchical": True}, "at least 3 people"),
        ({"learner": ["q"]}, "There is no learner 'q'"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_written(study, tmp_path, options, cause):
    with pytest.raises((InputError, SettingsError), match=cause):
        learners(study.folder, tmp_path / "fits.tsv", **options)
    assert not list(tmp_path.iterdir())


def test_other_sources_and_outputs_are_refused(study, short_study, tmp_path):
    simulate((occam := short_study(name="occam-control")).folder, participants=1)
    with pytest.raises(InputError, match="only the dimensions task"):
        learners(occam.folder, tmp_path / "fits.tsv")
    with pytest.raises(InputError, match=r"No such file|not found"):
        learners(tmp_path / "absent.mat", tmp_path / "fits.tsv")
    with pytest.raises(InputError, match="could overwrite data"):
        learners(study.folder, study.folder / "protocol.toml")
