"""The people who might take part in an Occam study: assumed, or taken from a pilot."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ...analysis.occam.choices import Choices, read_choices
from ...analysis.occam.classifier import Classifier
from ...analysis.occam.dataset import ANALYSES, Experiment
from ...analysis.occam.study import read_experiment
from ...analysis.psychometric import fit_sigmoids
from ...analysis.sources import open_source
from ...records.study import init_study
from ...schema.base import Floats
from ...schema.errors import InputError, SettingsError
from ...schema.occam import MODELS, OccamProtocol
from ...schema.randomness import keyed_rng
from ...stimuli.curves import protocol_models
from ...stimuli.trials import check_targets
from ..cohort import simulate
from ..studies import find_observer
from .observers import OccamObserver
from .power import Hands, PlannedOccam

ALPHA_SPREAD = 0.5
"""The SD of log α across people (assumed)."""
WEIGHT_SPREAD = 0.5
"""The SD of their weights on complexity (assumed)."""
WOBBLES_S = (0.02, 0.045)
"""Steady and shaky hands: about 1 and 3 mm of motor noise."""

_POOL = 20_000


def plan_occam(
    protocol: OccamProtocol, lengths: Sequence[float], observer: str | None, pilot: Path | None
) -> PlannedOccam:
    mix = protocol.trials
    if not mix.equal_error:
        raise SettingsError("The sign test needs equal-error probes. Set trials.equal_error.")
    check_targets(protocol)
    difference = protocol_models(protocol).complexity_difference
    typical = find_observer(protocol, observer)
    assert isinstance(typical, OccamObserver)

    if pilot is None:
        sessions = []
        log_odds = _assumed_log_odds(typical, difference)
        assumptions = (
            f"Across people, α is log-normal with median {typical.alpha:g} and log SD"
            f" {ALPHA_SPREAD}, the weight on complexity is normal with mean"
            f" {typical.complexity_weight:g} and SD {WEIGHT_SPREAD}, and the bias to M1 is"
            f" {typical.bias:g}. These values are assumed."
        )
    else:
        experiment = _read(pilot)
        sessions = _classified(experiment)
        log_odds = difference * _pulls(experiment, sessions, pilot)
        assumptions = (
            f"People are drawn from the fits of α and the weight on complexity to {len(log_odds)}"
            f" {experiment.kind} sessions. Those fits' noise counts as variation between people."
        )

    hands = Hands.flawless()
    if "drawing" in protocol.tasks:
        drawn = [session for session in sessions if session.classification]
        hands = _hands(drawn or _simulated_drawers(protocol, typical))
        assumptions += (
            f" Drawings are misread as often as those of {len(hands.cued)}"
            f" {'people in the pilot' if drawn else 'simulated hands'}, and people who fail the"
            " cued trials are left out."
        )
    return PlannedOccam(
        tasks=protocol.tasks,
        levels=len(mix.error_levels),
        cued_trials=(mix.training + mix.standard) // 2,
        trial_counts=tuple(sorted({max(1, round(mix.equal_error * n)) for n in lengths})),
        log_odds=log_odds,
        hands=hands,
        assumptions=f"{assumptions} Trials are a session's equal-error probes. The sign test is"
        " two-sided. With no effect, each person's preference is reversed on the toss of a coin.",
    )


def _assumed_log_odds(typical: OccamObserver, complexity_difference: float) -> Floats:
    rng = keyed_rng("population")
    alpha = typical.alpha * rng.lognormal(0, ALPHA_SPREAD, _POOL)
    weight = rng.normal(typical.complexity_weight, WEIGHT_SPREAD, _POOL)
    return alpha * weight * complexity_difference + typical.bias


def _pulls(experiment: Experiment, sessions: Sequence[Choices], pilot: Path) -> Floats:
    """α times the weight on complexity, which carries over to models of another complexity."""
    models, pulls = experiment.design.models, []
    for session in sessions:
        shown = session.responses
        if session.usable and shown.participant not in experiment.excluded["psychometric"]:
            probes = (shown.kind != "standard") & (session.choice != "")
            fit = fit_sigmoids(
                models.log_bayes_factor(shown.dots, shown.ends)[probes],
                session.choice[probes] == "M1",
                bias=True,
                confusion=(session.confusion("M1"), session.confusion("M2")),
            )
            if fit.status == "ok":
                pulls.append(fit.alpha + fit.bias / models.complexity_difference)
    if not pulls:
        raise InputError(
            f"No session in {pilot} has enough usable probes to fit. Run more of them."
        )
    return np.array(pulls)


def _simulated_drawers(protocol: OccamProtocol, typical: OccamObserver) -> list[Choices]:
    """Whole drawing sessions, through the real classifier."""
    with TemporaryDirectory() as folder:
        init_study(folder, protocol.changed({"tasks": ["drawing"]}))
        for wobble_s in WOBBLES_S:
            for draws in ("samples", "means"):
                hand = replace(typical, wobble_s=wobble_s, draws=draws)
                simulate(folder, participants=1, observer=hand)
        return _classified(_read(Path(folder)))


def _hands(sessions: Sequence[Choices]) -> Hands:
    def rates(kind: str) -> Floats:
        known = [kind if kind in s.responses.kind else "standard" for s in sessions]
        return np.array(
            [[s.confusion(m, k) for m in MODELS] for s, k in zip(sessions, known, strict=True)]
        )

    return Hands(cued=rates("standard"), equal_error=rates("equal-error"))


def _read(folder: Path) -> Experiment:
    source = open_source(folder)
    if not isinstance(source.protocol, OccamProtocol):
        raise InputError(f"{folder} is not an Occam study, so it cannot be this one's pilot.")
    return read_experiment(source.with_exclusions(ANALYSES))[0]


def _classified(experiment: Experiment) -> list[Choices]:
    classifier = Classifier(experiment.design)
    return [read_choices(session, classifier) for session in experiment.sessions]
