import numpy as np
import pytest

from occamlab.records.study import init_study
from occamlab.schema.protocols import preset
from occamlab.simulation.preview import preview_protocol
from occamlab.simulation.recovery import recover


def test_choice_models_and_their_parameters_are_recovered(tmp_path):
    found = recover(init_study(tmp_path, "occam").folder, participants=30)
    agreement = found.agreement.set_index("parameter").loc[["α", "weight on complexity"]]
    assert (agreement["rank_correlation"] > 0.85).all()
    assert (agreement["median_error"].abs() < 0.1).all()
    assert found.confusion.sum(axis=1).to_numpy() == pytest.approx(1)
    assert found.confusion.loc["Bayesian", "Bayesian"] > 0.75
    assert found.confusion.loc["fit only", "Bayesian"] < 0.1


def test_learners_are_recovered_better_from_more_games(tmp_path):
    def recovery(games):
        protocol = preset("dimensions").changed({"games": {"baseline_games": games}})
        return recover(init_study(tmp_path / str(games), protocol).folder, participants=30)

    few, many = recovery(1), recovery(24)
    assert (many.agreement["median_absolute_error"] < few.agreement["median_absolute_error"]).all()
    assert np.diagonal(many.confusion).min() > 0.9


def test_a_preview_follows_the_protocol_as_edited(tmp_path):
    def answers(folder, changes):
        study = init_study(tmp_path / folder, preset("occam-control").changed(changes))
        report = preview_protocol(study.folder)
        bins = report.plots[-1].tables[0].rows
        return " ".join(finding.answer for finding in report.findings), bins["α = 1"].sum()

    usual, probes = answers("usual", {})
    assert "M2. The complexity of M2 less that of M1 is -2.989" in usual
    assert "32 minutes clicking" in usual
    assert probes == pytest.approx(250)

    longer, probes = answers("longer", {"trials": {"general": 730}})
    assert "62 minutes clicking" in longer
    assert probes == pytest.approx(850)
