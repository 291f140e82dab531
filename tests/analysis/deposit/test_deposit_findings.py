import json
import zipfile

import numpy as np
import pytest

from occamlab.analysis.deposit.findings import analyze_deposit
from occamlab.analysis.report.page import render_report
from occamlab.analysis.report.strict_json import to_json

DRAWN = "ClickingFirst - Session2/Subject1.mat"


def test_the_deposit_goes_through_the_analysis_of_a_study(synthetic, tmp_path):
    deposit = synthetic(people=1, controls=2)
    theirs = deposit.files[DRAWN]
    meant = theirs["ChosenModel"]
    theirs["ChosenModel"] = np.ones(600)
    theirs["YSubjectTrajectory"] = theirs["YSubjectTrajectory"].copy()
    theirs["YSubjectTrajectory"][0, 5] = np.nan
    del deposit.files["DrawingFirst - Session2/Subject1.mat"]
    with zipfile.ZipFile(deposit.write(tmp_path / "Data.zip")) as archive:
        archive.extractall(tmp_path / "Data")
    (tmp_path / "Data" / "exclusions.csv").write_text("participant,analysis,reason\ns02,all,asleep")

    analysis = analyze_deposit(tmp_path / "Data")

    trials = analysis.trials
    assert trials.groupby(["participant", "session"])["task"].first().to_dict() == {
        ("C01", 1): "clicking",
        ("C01", 2): "drawing",
        ("D01", 1): "drawing",
        ("S01", 1): "clicking",
        ("S02", 1): "clicking",
    }
    drawn = trials.query("participant == 'C01' and session == 2")
    assert (drawn["choice"] == np.where(meant == 1, "M1", "M2")).mean() > 0.98
    assert drawn["choice"].iloc[0] == ""
    assert ((drawn["kind"] == "equal-error") == ~np.isnan(deposit.level[DRAWN])).mean() > 0.99
    compared = analysis.results["deposit"]["main"].classification.set_index("participant")
    assert compared.loc["C01", "equal_error_m1_authors"] == 1
    assert compared.loc["C01", "agree_on_probes"] < 0.9 < compared.loc["D01", "agree_on_probes"]
    assert analysis.results["control"]["simpler_model"] == "M2"
    assert set(analysis.results["control"]["equal_error"].counts["participant"]) == {"S01"}
    assert analysis.report.sections[-1].blocks[0].rows["reason"].tolist() == ["asleep"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("recipe", "verdict"),
    [({}, "probes have equal errors"), ({"equal": 0}, "none is labelled equal-error")],
)
def test_the_report_has_both_figures_and_says_what_was_estimated(
    synthetic, tmp_path, recipe, verdict
):
    archive = synthetic(people=1, controls=2, **recipe).write(tmp_path / "Data.zip")
    analysis = analyze_deposit(archive, kind="simulated")
    files = render_report(analysis.report)
    assert {"figure2.pdf", "figure3.pdf"} <= set(files)
    assert verdict in analysis.report.findings[-1].answer
    assert json.loads(to_json(analysis.results))["deposit"]["main"]["conditioning"] == "none"
