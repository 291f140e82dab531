"""Simulated cohorts, read from their session files, who give their choices only by drawing."""

import pytest

from occamlab.analysis.occam.findings import analyze_studies
from occamlab.analysis.sources import open_source
from occamlab.records.study import init_study
from occamlab.schema.protocols import preset
from occamlab.simulation.cohort import simulate

pytestmark = pytest.mark.slow
DRAWS = pytest.mark.parametrize("draws", ["", "-means"])


@pytest.fixture
def cohort(tmp_path):
    def analyzed(protocol, observer):
        init_study(tmp_path, preset(protocol).changed({"tasks": ["drawing"]}))
        simulate(tmp_path, participants=8, observer=observer)
        analysis = analyze_studies([open_source(tmp_path)])
        control = protocol == "occam-control"
        print(*(finding.answer for finding in analysis.report.findings[:4]), sep="\n")
        answer = analysis.report.findings[control].answer
        return analysis.results["control" if control else "main"], answer

    return analyzed


@DRAWS
@pytest.mark.parametrize(("protocol", "simpler"), [("occam", "M1"), ("occam-control", "M2")])
def test_bayesians_prefer_the_simpler_model_and_their_alpha_is_recovered(
    cohort, protocol, simpler, draws
):
    results, answer = cohort(protocol, f"bayesian{draws}")
    assert set(results["equal_error"].tests["preference"]) == {simpler}
    assert answer.startswith("Yes.")
    assert results["sensitivity"].alphas["alpha"].median() == pytest.approx(1, abs=0.15)


@DRAWS
def test_those_who_go_by_fit_alone_show_no_preference(cohort, draws):
    results, answer = cohort("occam", f"fit-only{draws}")
    assert answer.startswith("No preference was found.")
    assert results["equal_error"].tests["mean_p_m1"][0] == pytest.approx(0.5, abs=0.05)


@DRAWS
def test_lovers_of_smoothness_prefer_m1_in_the_control(cohort, draws):
    results, answer = cohort("occam-control", f"smoothness{draws}")
    assert results["equal_error"].tests["preference"][0] == "M1"
    assert answer.startswith("No, the more complex model was preferred.")


def test_one_in_between_length_scale_is_unclassifiable(cohort):
    results, answer = cohort("occam", "in-between")
    assert set(results["sessions"]["status"]) == {"unclassifiable"}
    assert results["equal_error"] is results["sensitivity"] is None
    assert answer.startswith("No conclusion")
