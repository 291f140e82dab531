"""Every number of one experiment. A part is None where the data hold nothing for it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ...schema.progress import Track, untracked
from .choice_models import best_models, fit_choice_models
from .choices import Choices, read_choices, tabulate_confusion, tabulate_sessions, tabulate_trials
from .classifier import Classifier
from .comparisons import compare, meant_rates
from .dataset import Experiment
from .drawings import DrawingResults, analyze_drawings
from .preference import count_choices, recorded_rate, tabulate_tests
from .sensitivity import MIN_PROBES, SESSION, bin_choices, fit_alphas, predict, regress_bins


@dataclass(frozen=True)
class Preference:
    """On one kind of probe."""

    counts: pd.DataFrame
    tests: pd.DataFrame
    """The first row is over all tasks and levels."""


@dataclass(frozen=True)
class Sensitivity:
    """Over all probes."""

    alphas: pd.DataFrame
    bins: pd.DataFrame
    pooled_bins: pd.DataFrame
    regressions: pd.DataFrame
    model_fits: pd.DataFrame
    best_models: pd.DataFrame


@dataclass(frozen=True)
class Estimates:
    experiment: Experiment
    trials: pd.DataFrame
    sessions: pd.DataFrame
    equal_error: Preference | None
    equal_evidence: Preference | None
    sensitivity: Sensitivity | None
    comparisons: pd.DataFrame
    drawings: DrawingResults | None


# These matrices are small, and the thread pools of NumPy and torch would only fight over them.
@threadpool_limits.wrap(1)
def estimate(experiment: Experiment, *, track: Track = untracked) -> Estimates:
    classifier = Classifier(experiment.design)
    choices = [read_choices(s, classifier) for s in track(experiment.sessions, "Classifying")]
    sessions, trials = tabulate_sessions(choices), tabulate_trials(choices, experiment.design)
    trials["excluded_from"] = trials["participant"].map(
        {person: _exclusions(experiment, person) for person in sessions["participant"]}
    )
    probes = trials[trials["usable"] & (trials["kind"] != "standard")]
    probes = probes.assign(chose_m1=probes["choice"] == "M1")
    fitted = _included(probes, experiment, "psychometric")
    cued_rates = sessions[[*SESSION, "m1_as_m2", "m2_as_m1"]]
    sensitivity = _sensitivity(fitted.merge(cued_rates, on=SESSION), experiment)
    alphas = sensitivity.alphas if sensitivity else sessions[SESSION].assign(alpha=np.nan)

    probes = _included(probes, experiment, "preference").merge(tabulate_confusion(choices))
    equal_error = probes[probes["kind"] == "equal-error"]
    chance = recorded_rate(0.5, equal_error["m1_as_m2"], equal_error["m2_as_m1"])
    equal_evidence = predict(probes[probes["kind"] == "equal-evidence"], alphas)
    return Estimates(
        experiment=experiment,
        trials=trials,
        sessions=sessions,
        equal_error=_preference(equal_error.assign(expected=chance), ["group", "level"]),
        equal_evidence=_preference(equal_evidence.dropna(subset="expected"), ["task"]),
        sensitivity=sensitivity,
        comparisons=pd.DataFrame(
            compare("equal-error P(M1)", meant_rates(equal_error))
            + compare("α", alphas.assign(value=alphas["alpha"]))
        ),
        drawings=_drawings(choices, experiment, track),
    )


def _exclusions(experiment: Experiment, participant: str) -> str:
    return ", ".join(name for name, people in experiment.excluded.items() if participant in people)


def _included(table: pd.DataFrame, experiment: Experiment, analysis: str) -> pd.DataFrame:
    return table[~table["participant"].isin(experiment.excluded.get(analysis, ()))]


def _preference(probes: pd.DataFrame, by: list[str]) -> Preference | None:
    if probes.empty:
        return None
    return Preference(count_choices(probes, [*by, "participant"]), tabulate_tests(probes))


def _sensitivity(probes: pd.DataFrame, experiment: Experiment) -> Sensitivity | None:
    probes = probes[probes.groupby(SESSION)["trial"].transform("size") >= MIN_PROBES]
    if probes.empty:
        return None
    alphas = fit_alphas(probes)
    predicted = predict(probes, alphas).query("fitted")
    bins = bin_choices(predicted, SESSION)
    fits = fit_choice_models(probes, experiment.design.models.complexity_difference)
    return Sensitivity(
        alphas=alphas,
        bins=bins,
        pooled_bins=bin_choices(predicted, ["group", "session", "task"]),
        regressions=regress_bins(bins),
        model_fits=fits,
        best_models=best_models(fits),
    )


def _drawings(
    choices: list[Choices], experiment: Experiment, track: Track
) -> DrawingResults | None:
    sessions = [
        session
        for session in choices
        if session.status in ("classified", "unclassifiable")
        and session.responses.participant not in experiment.excluded.get("drawings", ())
    ]
    return analyze_drawings(sessions, experiment.design, track=track) if sessions else None
