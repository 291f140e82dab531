"""Every number of one experiment. A part is None where the data hold nothing for it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

from ...schema.occam import ModelName
from ...schema.progress import Track, untracked
from .choices import (
    Choices,
    read_choices,
    tabulate_flaws,
    tabulate_sessions,
    tabulate_trials,
)
from .comparisons import compare
from .dataset import Experiment
from .drawings import DrawingResults, analyze_drawings
from .preference import count_choices, tabulate_tests
from .sensitivity import MIN_PROBES, SESSION, bin_choices, fit_alphas, predict, regress_bins


@dataclass(frozen=True)
class Preference:
    """On the equal-error probes."""

    counts: pd.DataFrame
    """By group, by level of fit error (or by condition, if there are several) and by person."""
    tests: pd.DataFrame
    """The first row is over all tasks and levels."""


@dataclass(frozen=True)
class Sensitivity:
    """Over all probes."""

    alphas: pd.DataFrame
    bins: pd.DataFrame
    pooled_bins: pd.DataFrame
    regressions: pd.DataFrame


@dataclass(frozen=True)
class Estimates:
    experiment: Experiment
    trials: pd.DataFrame
    sessions: pd.DataFrame
    flaws: pd.DataFrame
    probes: pd.DataFrame
    """Those that the population is fitted to, as `tabulate_probes` gives them."""
    equal_error: Preference | None
    sensitivity: Sensitivity | None
    comparisons: pd.DataFrame
    choices: list[Choices]
    track: Track = untracked

    @cached_property
    def drawings(self) -> DrawingResults | None:
        """They bear on nobody's choices and take time, so they wait until they are asked for."""
        experiment = self.experiment
        if not experiment.like_the_paper:
            return None
        left_out = experiment.excluded.get("drawings", ())
        kept = [s for s in self.choices if s.reading and s.responses.participant not in left_out]
        return analyze_drawings(kept, experiment.design, track=self.track)

    @cached_property
    def conditions(self) -> pd.DataFrame:
        """A row a condition, in order of ΔC: its mean dots, ΔC and prior odds."""
        terms = self.trials.groupby("condition")[["dots", "complexity_difference", "prior_odds"]]
        return terms.mean().sort_values("complexity_difference").reset_index()

    @property
    def simpler(self) -> ModelName | None:
        """None where it differs between conditions."""
        m1 = self.conditions["complexity_difference"] >= 0
        return "M1" if m1.all() else None if m1.any() else "M2"

    @property
    def plain(self) -> bool:
        """Whether it has one condition like the paper's, at even odds."""
        return self.experiment.like_the_paper and self.conditions["prior_odds"].tolist() == [1]


# These matrices are small, and the thread pools of NumPy and torch would only fight over them.
@threadpool_limits.wrap(1)
def estimate(experiment: Experiment, *, track: Track = untracked) -> Estimates:
    """Read the drawings, and run the paper's own analyses. `fit_population` goes on from here."""
    design = experiment.design
    choices = read_choices(experiment.sessions, design, track)
    sessions, trials = tabulate_sessions(choices), tabulate_trials(choices, design)
    trials["excluded_from"] = trials["participant"].map(
        {person: _exclusions(experiment, person) for person in sessions["participant"]}
    )
    probes = tabulate_probes(experiment, choices, trials)
    fitted = _included(probes, experiment, "psychometric")
    fitted = fitted[fitted.groupby(SESSION)["trial"].transform("size") >= MIN_PROBES]
    sensitivity = _sensitivity(fitted)
    alphas = sensitivity.alphas if sensitivity else sessions[SESSION].assign(alpha=np.nan)

    equal_error = _included(probes, experiment, "preference").query("kind == 'equal-error'")
    equal_error = equal_error.assign(expected=expit(equal_error["log_posterior_odds"]))
    rates = count_choices(equal_error, SESSION)
    return Estimates(
        experiment=experiment,
        trials=trials,
        sessions=sessions,
        flaws=tabulate_flaws(choices),
        probes=_included(fitted, experiment, "preference"),
        equal_error=_preference(equal_error),
        sensitivity=sensitivity,
        comparisons=pd.DataFrame(
            compare("equal-error P(M1)", rates.assign(value=rates["p_m1"].round(2)))
            + compare("α", alphas.assign(value=alphas["alpha"]))
        ),
        choices=choices,
        track=track,
    )


def tabulate_probes(
    experiment: Experiment, choices: list[Choices], trials: pd.DataFrame
) -> pd.DataFrame:
    """The answered probes of usable sessions, with `chose_m1` and the models' differences.

    Idle traces stay in. They say next to nothing, whereas dropping whatever looks straight would
    drop M1's drawings more often than M2's.
    """
    log_odds = np.concatenate([np.where(s.usable, s.log_odds, np.nan) for s in choices])
    probes = trials.assign(
        experiment=experiment.name,
        study=experiment.study or experiment.name,
        control=experiment.control,
        chose_m1=expit(log_odds),
        fit_difference=(trials["error_m2"] - trials["error_m1"]).round(6),
        log_posterior_odds=trials["log_bayes_factor"] + np.log(trials["prior_odds"]),
    )
    return probes[~np.isnan(log_odds) & (trials["kind"] != "standard")]


def _exclusions(experiment: Experiment, participant: str) -> str:
    return ", ".join(name for name, people in experiment.excluded.items() if participant in people)


def _included(table: pd.DataFrame, experiment: Experiment, analysis: str) -> pd.DataFrame:
    return table[~table["participant"].isin(experiment.excluded.get(analysis, ()))]


def _preference(probes: pd.DataFrame) -> Preference | None:
    if probes.empty:
        return None
    by = "condition" if probes["condition"].nunique() > 1 else "level"
    counts = count_choices(probes, ["group", by, "participant"])
    return Preference(counts, tabulate_tests(probes, by))


def _sensitivity(probes: pd.DataFrame) -> Sensitivity | None:
    if probes.empty:
        return None
    alphas = fit_alphas(probes)
    predicted = predict(probes, alphas).query("fitted")
    bins = bin_choices(predicted, SESSION)
    return Sensitivity(
        alphas=alphas,
        bins=bins,
        pooled_bins=bin_choices(predicted, ["group", "session", "task"]),
        regressions=regress_bins(bins),
    )
